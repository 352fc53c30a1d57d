"""Networks on the screen, by keys, on simulated boards."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from console_driver import LARGE, SMALL, console, digits
from helpers import reboot

from tuiconsole.ui import tiles
from tuiconsole.ui.panes.readings import readings
from tuiconsole.ui.shades import BLANK


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_a_classifier_shows_its_layers_loss_and_ten_classes(
    size: tuple[int, int], tmp_path: Path
) -> None:
    data = digits(tmp_path)
    async with console(1, size) as operator:
        await operator.does("m", *"cnn", "enter", outcome="cnn is on sim1")
        await operator.sees("conv 1/4", "16 kernels, 3×3×1", "←→ layer", " KB")
        operator.press("right")
        await operator.sees("dense 3/4", "32 units × 1,024 inputs")
        operator.press("left", "left")
        await operator.sees("dense 4/4", "10 classes × 32 inputs", "│ 9 ")
        await operator.does(":", *"train", "enter", *data, "enter", outcome="learned 60 examples")
        await operator.sees("─ train", "─ loss", "s/sample" if size == LARGE else " KB")
        await operator.does("v", *data, "enter", outcome="Balanced accuracy")
        await operator.sees(" 60 examples", "true ↓" if size == LARGE else "lowest recall")
        assert "windows" not in operator.screen
        operator.press("z", "z", "z")
        await operator.sees("true ↓", "F1")


async def test_an_autoencoder_shows_error_and_auc_but_no_accuracy(tmp_path: Path) -> None:
    x, y = np.random.default_rng(0).normal(size=(80, 29)), np.arange(80) % 10 == 0
    np.savez(data := tmp_path / "rows.npz", x=x + 9 * y[:, np.newaxis], y=y.astype(int))
    async with console(1, SMALL) as operator:
        await operator.does("m", *"autoencoder", "enter", outcome="is on sim1")
        await operator.does("t", *str(data), "enter", outcome="learned")
        await operator.does("v", *str(data), "enter", outcome="AUC")
        operator.press("left")
        await operator.sees("│ reconstruction error", "━ 1.000", "─ loss", "29 units × 30 inputs")
        assert "─ train" not in operator.screen and "100%" not in operator.screen


async def test_a_share_is_compared_on_the_layer_that_was_shown(tmp_path: Path) -> None:
    data = digits(tmp_path)
    async with console(2) as operator:
        await operator.does("a", "m", *"cnn", "enter", outcome="is on sim1, sim2")
        await operator.does("t", *data, "enter", outcome="learned")
        operator.press("left")
        await operator.sees("10 classes × 32 inputs")
        await operator.does("s", "enter", outcome="agree on weights")
        operator.press("right")
        await operator.sees("16 kernels", "w last share")
        operator.press("w", "w", "w")
        await operator.sees("change in the last share", "dense 4/4", "10 classes", "━ 0 ━")


async def test_streaming_can_be_cancelled(tmp_path: Path) -> None:
    data = digits(tmp_path, 8000)
    async with console(1) as operator:
        (board,) = operator.fleet
        # Over so narrow a link, the stream cannot end before the key arrives.
        operator.fleet.simulated[0].options = {"window": 128}
        await board.disconnect()
        await reboot(operator.fleet, board)
        await operator.does("m", *"cnn", "enter", outcome="is on sim1")
        operator.press("t", *data, "enter")
        await operator.until(lambda: board.trained)
        await operator.does("escape", outcome="Cancelled train")
        assert (await board.refresh()).samples < 8000


@pytest.mark.parametrize(("emulated", "cost"), [(False, "1.25 ms"), (True, "1.25M instr.")])
def test_instructions_are_not_shown_as_time(emulated: bool, cost: str) -> None:
    status = SimpleNamespace(model=1, loss=0.5, sample_ns=1.25e6, arena_used=2048)
    board: Any = SimpleNamespace(
        emulated=emulated,
        seen=SimpleNamespace(status=status),
        connection=SimpleNamespace(welcome=SimpleNamespace(arena=8192)),
    )
    assert readings(board, 80) == f"loss 0.5 · {cost}/sample · arena 2/8 KB"


def test_a_tile_has_its_channels_side_by_side() -> None:
    picture = tiles.tiled(np.arange(8)[np.newaxis], (2, 2, 2), 2, 5)
    assert picture.tolist() == [[0, 2, BLANK, 1, 3], [4, 6, BLANK, 5, 7]]


@pytest.mark.parametrize("kernel", [(3, 3, 1), (5, 5, 3), (9, 1, 6), (1, 1, 4)])
def test_tiles_never_cover_each_other(kernel: tiles.Kernel) -> None:
    kernels = np.arange(16 * np.prod(kernel)).reshape(16, -1)
    for height, width in ((9, 17), (14, 41), (20, 64), (60, 116)):
        shown = kernels[: tiles.capacity(kernel, height, width)]
        picture = tiles.tiled(kernels, kernel, height, width)
        assert set(picture.flat) - {BLANK} == set(shown.flat)
