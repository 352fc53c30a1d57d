import numpy as np
from helpers import call, objects

from tuiconsole.home import SHIPPED


def test_boards_federate_a_network_on_a_table_with_columns_of_any_scale(tmp_path):
    generator = np.random.default_rng(0)
    for name in ("train", "test"):
        x = generator.normal(0, 1, (600, 2))
        rows = (f"{a * 1000 + 5000:.1f},{b / 1000:.6f},{'up' if a > b else 'down'}" for a, b in x)
        (tmp_path / f"{name}.csv").write_text("\n".join(["size,weight,label", *rows]))
    files = ["--data", tmp_path / "train.csv", "--test", tmp_path / "test.csv"]
    options = ["--sim", 2, "--model", "mlp", "--set", "learning_rate=0.02", "--json"]
    result = objects(call("train", *options, *files))[-1]
    assert (result["labels"], np.sum(result["confusion"])) == (["down", "up"], 600)
    assert result["accuracy"] > 0.9
    assert [board["samples"] for board in result["boards"]] == [900, 900]
    assert len({board["weights_sha256"] for board in result["boards"]}) == 1


def test_an_autoencoder_learns_from_the_normal_rows_and_is_scored_on_others(tmp_path):
    generator = np.random.default_rng(0)
    normal, odd = generator.normal(0, 1, (500, 4)), generator.normal(0, 6, (40, 4))
    np.savez(tmp_path / "rows.npz", x=np.vstack([odd, normal]), label=np.arange(540) < 40)
    options = ["--sim", 1, "--model", "autoencoder", "--set", "epochs=2", "--json"]
    result = objects(call("train", *options, "--data", tmp_path / "rows.npz"))[-1]
    assert (result["accuracy"], result["boards"][0]["samples"]) == (None, 800)
    assert result["auc"] > 0.9


def test_a_model_of_examples_asks_for_them():
    done = call("train", "--sim", 1, "--model", "cnn")
    assert (done.returncode, "learns from examples" in done.stderr) == (2, True)


def test_boards_trained_one_by_one_from_the_palette_share_one_scale(tmp_path):
    generator = np.random.default_rng(0)
    for name in "ab":
        np.savez(tmp_path / f"{name}.npz", x=generator.normal(5000, 1000, (200, 4)))
    lines = [
        "model autoencoder",
        f"train {tmp_path}/a.npz on sim1",
        f"train {tmp_path}/b.npz on sim2",
    ]
    lines += ["share all", f"validate {tmp_path}/a.npz on sim2"]
    *_, scored, _ = objects(call("run", "-", "--sim", 2, "--json", stdin="\n".join(lines)))
    assert scored["scores"]["sim2"]["reconstruction_error"] < 3


def script(*lines):
    return objects(call("run", "-", "--sim", 2, "--json", stdin="\n".join(lines)))


def table(path, header, *columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    path.write_text("\n".join([header, *rows]))
    return path


def test_the_order_of_a_tables_columns_never_matters(tmp_path):
    a, b = np.random.default_rng(0).normal(0, 1, (2, 900))
    first = table(tmp_path / "first.csv", "v2,v10,label", a, b, np.where(a > b, "up", "down"))
    second = table(tmp_path / "second.csv", "label,V10,V2", np.where(a > b, "up", "down"), b, a)
    steps = script("model mlp", f"train {first}", f"validate {first}", f"validate {second}")
    assert steps[2]["scores"] == steps[3]["scores"]


def test_an_autoencoder_remembers_its_normal_label(tmp_path):
    values = np.random.default_rng(0).normal(0, 1, (2, 400))
    normal = table(tmp_path / "normal.csv", "a,b,label", *values, ["ok"] * 400)
    labels = np.where(np.arange(400) < 100, "ok", "bad")
    mixed = table(tmp_path / "mixed.csv", "a,b,label", *values + 9 * (labels == "bad"), labels)
    steps = script("model autoencoder", f"train {normal}", f"validate {mixed}")
    assert steps[2]["scores"]["sim1"]["auc"] > 0.99
    options = ["--sim", 1, "--model", "autoencoder", "--set", "epochs=1", "--json"]
    assert objects(call("train", *options, "--data", normal, "--test", mixed))[-1]["auc"] > 0.99


def test_a_changed_model_of_the_same_name_is_not_replaced_by_a_peers(tmp_path):
    rows = table(tmp_path / "rows.csv", "a,b,label", range(9), range(9), "pqp" * 3)
    shipped = (SHIPPED / "profiles/models/mlp.toml").read_text()
    (tmp_path / "mlp.toml").write_text(shipped.replace("units = 24", "units = 5"))
    lines = ["model mlp", f"train {rows} on sim1", f"model {tmp_path}/mlp.toml on sim2"]
    done = call("run", "-", "--sim", 2, stdin="\n".join([*lines, f"train {rows} on sim2", "share"]))
    assert "line 5: sim1 and sim2: the boards have different models (layers" in done.stderr
