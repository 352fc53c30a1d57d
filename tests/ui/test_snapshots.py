"""Each colour mode's whole screen. `UPDATE_SNAPSHOTS=1` stores them anew, and `cat` shows one."""

import asyncio
import os
from pathlib import Path

import numpy as np
import pytest
from console_driver import SMALL, console

from tuiconsole.boards.streams import Labelled
from tuiconsole.boards.views import CurvePoint
from tuiconsole.profiles.models import load_model
from tuiconsole.ui.terminal.look import Look

STORED = Path(__file__).parent / "snapshots"
LOOKS = {
    "truecolor": Look(),
    "256": Look("256"),
    "16": Look("16"),
    "no-color": Look("none"),
    "ascii": Look("256", ascii=True),
    "ascii-no-color": Look("none", ascii=True),
}
LABELS = ("walking up", "walking down", "sitting", "standing")


def examples(seed: int) -> Labelled:
    y = np.arange(320) % len(LABELS)
    x = np.random.default_rng(seed).integers(0, 160, (len(y), 28, 28), np.uint8)
    for image, label in zip(x, y, strict=True):
        image[7 * label : 7 * label + 2] += 60
    return Labelled(x, y)


async def matches(operator, name: str) -> None:
    stored, grid = STORED / f"{name}.ansi", operator.app.grid
    if os.environ.get("UPDATE_SNAPSHOTS"):
        await asyncio.sleep(1)
        stored.write_text(grid.page(), encoding="utf-8")
    await operator.until(lambda: grid.page() == stored.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", LOOKS)
async def test_the_screen_is_as_stored(name, monkeypatch):
    # These are the host's timings.
    monkeypatch.setattr("tuiconsole.ui.panes.curve.readings", lambda *_: "")
    async with console(2, SMALL, look=LOOKS[name]) as operator:
        for seed, board in enumerate(operator.fleet):
            await board.select_model(load_model("cnn").changed({"labels": LABELS}))
            await board.train(examples(seed))
            await board.validate(examples(9))
            board.seen.curve.clear()
            board.seen.curve.extend(CurvePoint(n * 40, 1 - 0.8**n, "train") for n in range(1, 9))
        operator.press("L", "c", "escape", "left", "space")
        await operator.sees("4 classes × 32 inputs", "✓ ", "true ↓")
        operator.app.status.show("sim2 has another model", failed=True)
        operator.fleet.changed()
        await matches(operator, f"{name}-panes")
        operator.press("W", "[", "[", "w", "w", *"+++++++", "down", "right")
        await operator.sees("side by side", "unit 1")
        await matches(operator, f"{name}-explorer")
        assert operator.app.grid.page().isascii() == LOOKS[name].ascii
