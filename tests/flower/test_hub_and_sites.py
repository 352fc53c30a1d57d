"""The real commands, with a real SuperLink and real SuperNodes on loopback."""

import json
import re
import shutil
import subprocess
from contextlib import ExitStack

import numpy as np
import pytest
from helpers import COMMAND, call, objects, write_images, write_recordings

pytest.importorskip("flwr")


@pytest.fixture
def start():
    with ExitStack() as stack:

        def started(*arguments):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(
                subprocess.Popen([*COMMAND, *map(str, arguments), "--json"], **pipes)
            )
            stack.callback(process.kill)
            return process

        yield started


def told(process, pattern):
    return next(found for line in process.stderr if (found := re.search(pattern, line)))


def result_of(process):
    out, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return json.loads(out)


def open_hub(start, *options):
    hub = start("hub", "--port", 0, *options)
    return hub, told(hub, r"The hub is at (\S+)\.")[1]


def weights_of(result):
    return next(iter(np.load(f"{result['run']}/weights.npz").values()))


def test_posture_on_two_sites_of_four_is_posture_on_eight(start, tmp_path):
    data = write_recordings(tmp_path / "all", 8)
    for wearer in range(8):
        shutil.copytree(data / f"w{wearer}", tmp_path / "ab"[wearer // 4] / f"w{wearer}")
    hub, address = open_hub(start, "--sites", 2, "--model", "posture")
    sites = [
        start("site", "--hub", address, "--sim", 4, "--data", tmp_path / name, "--test", data)
        for name in "ab"
    ]
    alone = objects(call("train", "--sim", 8, "--data", data, "--test", data, "--json"))[-1]
    result, *own = map(result_of, [hub, *sites])
    pooled = weights_of(alone)
    np.testing.assert_allclose(weights_of(result), pooled, atol=1e-3 * np.abs(pooled).max())
    assert len(result["boards"]) == 8 and len({b["weights_sha256"] for b in result["boards"]}) == 1
    assert {at["accuracy"] for at in (result, *own)} == {alone["accuracy"]}
    assert call("export", result["run"], "--out", tmp_path / "model.h").returncode == 0


def test_an_integer_model_gives_the_same_bits(start, tmp_path):
    data, options = write_images(tmp_path / "x.npz"), ["--model", "tifed-small", "--rounds", 2]
    hub, address = open_hub(start, "--sites", 2, *options)
    sites = [start("site", "--hub", address, "--sim", 4, "--data", data) for _ in "ab"]
    alone = objects(call("train", "--sim", 8, "--data", data, *options, "--json"))[-1]
    for result in map(result_of, [hub, *sites]):
        assert {b["weights_sha256"] for b in result["boards"]} == {
            alone["boards"][0]["weights_sha256"]
        }


def test_a_site_killed_in_mid_round_does_not_stop_the_run(start, tmp_path):
    data = write_images(tmp_path / "x.npz")
    hub, address = open_hub(start, "--sites", 2, "--model", "tifed-small", "--rounds", 3)
    stays, dies = (
        start("site", "--hub", address, "--sim", 1, "--data", data, "--name", name) for name in "ab"
    )
    told(dies, "round 2/3")
    dies.kill()
    sites = result_of(hub)["sites"]
    assert [site["finished"] for site in sites] == [True, False] and 3 in sites[1]["missed_rounds"]
    assert result_of(stays)["accuracy"] == sites[0]["accuracy"]
