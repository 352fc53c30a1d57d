"""The runs screen, at the smallest size."""

import json
from hashlib import sha256
from pathlib import Path

import numpy as np
from console_driver import SMALL, console
from helpers import tiny

from tuiconsole.api import Fleet
from tuiconsole.federation.plan import Plan
from tuiconsole.federation.training import train


async def test_runs_are_compared_stepped_through_loaded_exported_and_resumed(tmp_path):
    async with Fleet() as fleet:
        boards = await fleet.add_simulated(1)
        await train(boards, Plan(tiny(name="posture-sgd"), rounds=2))
        newest = Path((await train(boards, Plan(tiny(), rounds=3)))["run"])
    (newest / "result.json").unlink()
    (newest / "checkpoints" / "round-000003.npz").unlink()
    (broken := newest.with_name("0-broken")).mkdir()
    (broken / "settings.json").write_text(json.dumps({"format": 99, "started": 0}))

    async with console(1, SMALL) as operator:
        operator.press("e", "end")
        await operator.sees("cut short", "finished", "unreadable", "3 of 3", "esc back")
        operator.press("up", "space", "home", "left")
        await operator.sees("─ posture-sgd ", "─ posture ", "Round 1 of 3", "sitting")

        for keys, outcome in (
            (("e", *str(tmp_path / "w.npz"), "enter"), "Wrote"),
            (("l", "down", "enter"), "Round 1 of"),
        ):
            operator.press(*keys)
            await operator.sees(f"✓ {outcome}")
        exported = np.load(tmp_path / "w.npz")["readout"]
        assert await operator.fleet.boards[0].weights_sha256() == sha256(exported).hexdigest()
        await operator.does("r", outcome="Round 3 of 3 done")
    assert (newest / "result.json").exists()


async def test_an_empty_list_takes_every_key():
    async with console(0, SMALL) as operator:
        operator.press("e", "down", "space", "left", "c", "w", "l", "r", "e")
        await operator.sees("`federate` makes one", "× There is no run yet.")
        operator.press("escape")
        await operator.back_at_the_panes()
