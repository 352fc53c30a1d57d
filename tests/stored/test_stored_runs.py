"""Never remake these samples: a new format gets new ones beside them."""

import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest

from tuiconsole.api import resume
from tuiconsole.runs.export import KINDS, export
from tuiconsole.runs.history import History
from tuiconsole.runs.listing import CUT_SHORT, FINISHED
from tuiconsole.runs.loading import load
from tuiconsole.runs.snapshot import Snapshot

HERE = Path(__file__).parent / "runs"
# Each was cut after round 2 of 4: its data, and each board's samples in the unbroken run.
CUT = {
    "ridge-1": ("recordings", 18),
    "network-1": ("images.npz", 30),
    "tifed-1": ("images.npz", 30),
}
# Only integer arithmetic ends the same on every machine.
UNBROKEN = {"tifed-1": "0246a0d855e5aaef50604fe362682d8bd668b994be8ef4fb3f93e7639c7aad57"}
STORED_WEIGHTS = {
    "ridge-1": "655c656807e363e3e6e3c8c9aee8124acd3583c7ef1f27afe20d743d734a2ef6",
    "network-1": "5c5c3f5c4bf1d368e394da19783dbd84abc8c5cfb7f38b804244a4624c83521a",
    "tifed-1": "fa12d111f3e58b842c3366d70348aec1d124ed19100031f8d9f206d3964c55e1",
    "minimal-1": "50a1ab51e84acff7532722d21fcf87dabc150dcc65d03cffb90c0120d9c6c606",
}


@pytest.mark.parametrize("name", STORED_WEIGHTS)
def test_a_stored_run_opens_and_exports(name, tmp_path):
    history = History(HERE / name)
    assert history.entry.state == (CUT_SHORT if name in CUT else FINISHED)
    assert [row["round"] for row in history.metrics] == [1, 2]
    assert hashlib.sha256(Snapshot(history).weights).hexdigest() == STORED_WEIGHTS[name]
    for kind in KINDS:
        assert export([HERE / name], tmp_path / f"out.{kind}")["bytes"]


@pytest.mark.parametrize("name", CUT)
async def test_every_stored_checkpoint_loads_onto_a_board(fleet, name):
    (board,) = await fleet.add_simulated(1)
    for done in "210":
        snapshot = Snapshot(History(HERE / name), done)
        await load(snapshot, [board])
        # A ledger's readout is solved anew, in floats.
        np.testing.assert_allclose((await board.weights()).ravel(), snapshot.weights, atol=1e-4)


@pytest.mark.parametrize("name", CUT)
async def test_a_stored_run_resumes(fleet, name, tmp_path):
    (data, samples), folder = CUT[name], shutil.copytree(HERE / name, tmp_path / name)
    boards = (await resume(fleet, folder, moved={"data": HERE / data}))["boards"]
    assert [board["samples"] for board in boards] == [samples] * 2
    assert [row["round"] for row in History(folder).metrics] == [1, 2, 3, 4]
    (digest,) = {board["weights_sha256"] for board in boards}
    assert name not in UNBROKEN or digest == UNBROKEN[name]
