"""Rounds and TIFeD on the screen, by keys, on simulated boards."""

import re
from pathlib import Path

import pytest
from console_driver import LARGE, SMALL, console, digits, start_paused

from tuiconsole.boards.control import Row
from tuiconsole.ui.panes.rounds import chosen


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_rounds_are_stepped_undone_and_finished(
    size: tuple[int, int], tmp_path: Path
) -> None:
    async with console(2, size) as operator:
        await start_paused(operator, digits(tmp_path, 1200))
        operator.press("n")
        await operator.sees("paused   round 1/", "Rounds · tifed", "dense 1/2", "━ 0 ━")
        for board, layer in (("sim1", 1), ("sim2", 2)):
            assert re.search(
                rf"{board} +waiting +{layer} +[\d.]+ +[\d.]+% +\d+ kB", operator.screen
            )
        operator.press("u", "right")
        await operator.sees("│ The last merge is undone.", "10 classes × 200 inputs")
        await operator.does("g", outcome=" done: ")
        await operator.until(lambda: "Rounds · " not in operator.screen)
        operator.press("z", "z", "z", "z")
        rounds = operator.fleet.control.rounds
        await operator.sees(f"finished round {rounds}/{rounds}", "saved")
        assert not [line for line in operator.fleet.log.lines if line.kind == "error"]


async def test_boards_join_and_leave_and_a_cancelled_run_is_resumed(tmp_path: Path) -> None:
    async with console(2, SMALL) as operator:
        await start_paused(operator, digits(tmp_path, 1200))
        await operator.does("a", "c", *"sim", "enter", outcome="Connected to sim3")
        operator.press("up")
        await operator.sees("sim3   not in the rounds")
        await operator.does(":", *"join", "enter", "enter", outcome="sim3 joins at round 1")
        await operator.does("up", "d", outcome="Disconnected sim2")
        operator.press("n", "z")
        await operator.sees("paused   round 1/", "sim2   left out: disconnected")
        assert "Weights" not in operator.screen
        assert operator.screen.index("sim2  ") < operator.screen.index("sim1  ")
        await operator.does("escape", outcome="Cancelled federate")
        await operator.sees("stopped  round 1/")
        await operator.does(":", *"resume", "enter", "enter", outcome=" done: ")


async def test_a_large_fleet_is_summed_up_below_its_boards_in_trouble() -> None:
    async with console(size=SMALL) as operator:
        control = operator.fleet.control
        control.rows = [Row(f"sim{n}", distance=n / 1000) for n in range(1, 129)]
        control.rows[99].state, control.rows[99].trouble = "left out", "[b]its update has NaN"
        control.running, control.done, control.rounds, control.seconds_left = True, 7, 750, 600
        control.on_change()
        await operator.sees(
            "running  round   7/750",
            "10 min left",
            "sim100  left out: [b]its update has NaN",
            "125 more · farthest sim128, 12.80% · 125 waiting",
            "Weights",
        )


@pytest.mark.parametrize("troubled", [0, 2, 60, 128])
def test_the_selected_board_is_shown_however_many_are_in_trouble(troubled: int) -> None:
    seats = [Row(str(n), trouble="slow" * (n < troubled)) for n in range(128)]
    for selected in seats:
        shown = chosen(seats, selected.name, 4)
        assert selected in shown and len(shown) == 3
        assert all(seat.trouble for seat in shown[: min(2, troubled)])


async def test_integer_weights_are_trained_scored_and_compared(tmp_path: Path) -> None:
    data = digits(tmp_path, 200)
    async with console(2) as operator:
        await operator.does("a", "m", *"tifed", "enter", outcome="tifed is on")
        await operator.does("t", *data, "enter", outcome="learned 200 examples")
        await operator.does("v", *data, "enter", outcome="alanced accuracy")
        await operator.sees("full network", "200 units × 784 inputs", "━ 0 ━", "─ train", "F1")
        await operator.does("s", "enter", outcome="agree on weights")
        operator.press("w", "w", "w")
        await operator.sees("change in the last share", "━ 0 ━")
