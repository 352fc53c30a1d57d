import json

import numpy as np
from helpers import call, objects


def motion(label, rows=600):
    time = np.arange(rows) / 62.5
    swing = np.sin(time * 12) * (0.5 if label == "shake" else 0.01)
    return np.column_stack([swing, swing / 2, np.ones(rows)]).round(4)


def test_an_export_is_learned_and_scored_on_its_own_test_set(tmp_path):
    sensors = [{"name": f"acc{axis}", "units": "m/s2"} for axis in "XYZ"]
    for name in ["training/rest", "training/shake", "testing/shake", "testing/testing"]:
        values = (motion(name.split("/")[1]) * 9.81).tolist()
        path = tmp_path / f"export/{name}.1.ingestion-x.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        payload = {"interval_ms": 16, "sensors": sensors, "values": values}
        path.write_text(json.dumps({"payload": payload}))
    done = call("train", "--sim", 1, "--data", tmp_path / "export", "--json")
    result = objects(done)[-1]
    assert (result["labels"], result["accuracy"]) == (["rest", "shake"], 1)
    assert np.sum(result["confusion"], axis=1)[0] == 0
    assert "lacks these labels: testing" in done.stderr

    lines = [f"{verb} {tmp_path}/export" for verb in ("train", "validate")]
    *_, scored, _ = objects(call("run", "-", "--sim", 1, "--json", stdin="\n".join(lines)))
    assert scored["scores"]["sim1"]["accuracy"] == 1
    refused = call("run", "-", "--sim", 1, stdin=f"train sitting\n{lines[0]}")
    assert (refused.returncode, "line 2" in refused.stderr) == (2, True)


def test_the_option_that_a_message_names_works_on_show_and_train(tmp_path):
    rows = [f"{x},{y},{z},{name}" for name in ("rest", "shake") for x, y, z in motion(name)]
    (path := tmp_path / "study.csv").write_text("\n".join(["p,q,r,label", *rows]))
    refused = call("train", "--sim", 1, "--data", path)
    assert (refused.returncode, "--read rows=samples" in refused.stderr) == (2, True)
    options = ["--read", "rows=samples", "--read", "rate=62.5", "--json"]
    shown = objects(call("data", "show", path, *options))[-1]
    assert (shown["samples"], shown["rate_hz"]) == (1200, 62.5)
    result = objects(call("train", "--sim", 1, "--data", path, "--test", path, *options))[-1]
    assert (result["labels"], result["accuracy"]) == (["rest", "shake"], 1)


def test_a_table_with_other_columns_is_noticed_in_a_later_command(tmp_path):
    rows = "".join(f"\n{n},{n * n},{n % 2}" for n in range(40))
    for name, header in [("a", "size,mass"), ("b", "Mass,Size"), ("c", "size,speed")]:
        (tmp_path / f"{name}.csv").write_text(f"{header},label{rows}")
    lines = ["model mlp", f"train {tmp_path}/a.csv"]
    lines += [f"validate {tmp_path}/{name}.csv" for name in "bc"]
    done = call("run", "-", "--sim", 1, stdin="\n".join(lines))
    assert done.returncode != 0
    assert "c.csv has speed in place of mass" in done.stderr
