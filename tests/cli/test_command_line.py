import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, call, objects, write_recordings

from tuiconsole.home import SHIPPED, home

POSTURE = (SHIPPED / "profiles/models/posture.toml").read_text()


def test_train_ends_in_agreement_and_the_seed_decides_the_result(tmp_path):
    data, test = write_recordings(tmp_path / "a", 3), write_recordings(tmp_path / "b", 1, 50)
    arguments = ["train", "--sim", 3, "--data", data, "--test", test, "--json", "--seed"]
    first, again, other = (objects(call(*arguments, seed))[-1] for seed in (1, 1, 2))
    assert first["boards"] == again["boards"] != other["boards"]
    assert [board["samples"] for board in first["boards"]] == [30] * 3
    assert len({board["weights_sha256"] for board in first["boards"]}) == 1
    assert first["balanced_accuracy"] > 0.6
    assert np.sum(first["confusion"]) == 30
    run = Path(first["run"])
    assert json.loads((run / "result.json").read_text()) == first
    assert np.load(run / "weights.npz")[first["boards"][0]["id"]].shape == (3, 21)


def test_without_sharing_boards_differ_and_the_wearer_is_called_simulated():
    result = objects(call("train", "--sim", 2, "--share", "off", "--rounds", 1, "--json"))[-1]
    assert len({board["weights_sha256"] for board in result["boards"]}) == 2
    assert result["tested_on"] == "simulated wearer"


def test_a_script_saved_on_windows_runs_every_command(tmp_path):
    data = write_recordings(tmp_path / "my data#2", 2)
    lines = [
        *["# comment", "select model posture-sgd", "Select Model posture", "train sitting on sim1"],
        *[f'train "{data}"', "CMD_SHARE_WEIGHTS sim1 sim2", f'validate "{data}" on sim2', "infer"],
        *["select mode usb", "persist", "reset on sim1", "restore on sim1", "federate 1"],
        *[
            "disconnect on sim2",
            "connect sim2",
            "send HELP me  # twice",
            "forget sim2",
            "share all",
        ],
    ]
    (tmp_path / "day.txt").write_text("\r\n".join(lines), "utf-16", newline="")
    *steps, result = objects(call("run", tmp_path / "day.txt", "--sim", 2, "--json"))
    assert [step["line"] for step in steps] == list(range(2, len(lines) + 1))
    assert [board["samples"] for board in result["boards"]] == [8 + 30 + 24, 0]


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "message"),
    [
        ("train --port /no/such/port", "", 1, "no such port"),
        ("trian", "", 2, "no command 'trian'; did you mean `train`?"),
        ("train", "", 2, "no board to work on"),
        ("train --sim 1 --model nothing", "", 2, "one of the models: autoencoder, cnn"),
        ("train --sim 1 --set neurons=0", "", 2, "key `echo_state.neurons`: expected `int` >= 1"),
        ("train --sim 1 --set nuerons=3", "", 2, "unknown key `nuerons`"),
        ("train --sim 1 --profile esp32 --model posture-large", "", 2, "96000 are free"),
        ("train --sim 1 --data /no/such/folder", "", 2, "/no/such/folder"),
        ("train --sim many", "", 2, "--sim"),
        ("run - --sim 2", "train\ntrian", 2, "line 2: unknown command 'trian'; did you mean"),
        ("run - --sim 2", "train lying", 2, "line 1: Unknown label 'lying'"),
        ("run - --sim 2", "share sim1 sim2", 1, "neither board has been trained"),
        ("run - --sim 2", "train on sim9", 2, "no board 'sim9'"),
        ("demo", "", 2, "needs a terminal"),
    ],
)
def test_bad_input_names_its_cause(arguments, stdin, status, message):
    done = call(*arguments.split(), stdin=stdin)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_a_share_leaves_out_boards_that_are_not_named():
    result = objects(call("run", "-", "--sim", 3, "--json", stdin="train\nshare on sim1,sim2"))[-1]
    first, second, third = (board["weights_sha256"] for board in result["boards"])
    assert first == second != third


def test_federate_refuses_boards_with_different_models():
    done = call("run", "-", "--sim", 2, stdin="train\nmodel posture-sgd on sim1\nfederate")
    assert done.returncode == 1
    assert "line 3: sim1 and sim2: the boards have different models (name" in done.stderr


def test_an_unknown_test_label_stops_the_run_before_it_starts(tmp_path):
    data, test = write_recordings(tmp_path / "a", 1), write_recordings(tmp_path / "b", 1)
    (test / "w0/sitting.1.csv").rename(test / "w0/lying.1.csv")
    done = call("train", "--sim", 1, "--data", data, "--test", test)
    assert done.returncode == 2
    assert "lying.1.csv: Unknown label 'lying'" in done.stderr
    assert not (home() / "runs").exists()


def test_profiles_lists_the_users_models_and_their_mistakes():
    folder = home() / "profiles/models"
    folder.mkdir(parents=True)
    (folder / "mine.toml").write_text(POSTURE.replace("neurons = 20", "neurons = 40"))
    (listing,) = objects(call("profiles", "--json"))
    spare = next(p["spare"] for p in listing["profiles"] if p["name"] == "esp32")
    assert spare["mine"] < 0 < spare["posture"]
    (folder / "mine.toml").write_text(POSTURE.replace("leak = 0.7", 'leak = "high"'))
    done = call("profiles")
    assert done.returncode == 2
    assert "mine.toml, key `echo_state.leak`: expected `float`, got `str`" in done.stderr


def test_sim_prints_a_port_that_works_until_it_is_interrupted():
    arguments = [*COMMAND, "sim", "--pace", "0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as sim:
        try:
            port = sim.stdout.readline().strip()
            done = call("train", "--port", port, "--sim", 1, "--rounds", 1, "--json")
        finally:
            sim.send_signal(signal.SIGTERM)
    assert [board["samples"] for board in objects(done)[-1]["boards"]] == [24, 24]
    assert sim.returncode == 130


def test_a_headless_command_never_loads_textual():
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*COMMAND, "profiles"], env=environment, capture_output=True, text=True)
    assert "tuiconsole.cli" in done.stderr
    assert "textual" not in done.stderr


def test_a_label_that_the_terminal_cannot_show_is_escaped(tmp_path, monkeypatch):
    data = write_recordings(tmp_path, 1)
    (data / "w0/sitting.1.csv").rename(data / "w0/assisë.1.csv")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "assis\\xeb" in call("data", "show", data).stdout


def test_a_score_names_its_test_set_and_says_if_that_was_learned_from(tmp_path):
    data, test = write_recordings(tmp_path / "a", 1), write_recordings(tmp_path / "b", 1, 50)
    train = ["train", "--sim", 1, "--rounds", 1, "--data", data, "--test"]
    assert f"On the test set {test}: accuracy" in call(*train, test).stdout
    assert f"On the test set {data} (100% of it is training data): " in call(*train, data).stdout
    assert objects(call("resume", "latest", "--json"))[-1]["tested_on"].endswith("training data)")
