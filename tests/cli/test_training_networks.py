import numpy as np
from helpers import call, objects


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
