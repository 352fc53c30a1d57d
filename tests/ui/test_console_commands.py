"""The demo's path, by keys, on simulated boards."""

from pathlib import Path

import pytest
from console_driver import LARGE, SMALL, console

from tuiconsole.profiles.models import load_model
from tuiconsole.wire.messages import Job, Mode


async def test_the_demo_starts_learning_and_can_be_cancelled() -> None:
    async with console(3, demo=True, pace=40) as operator:
        await operator.sees("round 1/3", "esc cancel", "3 classes × 21 inputs")
        await operator.until(lambda: all(board.trained for board in operator.fleet))
        operator.press("t", "enter")
        await operator.sees("sim1 is busy")
        await operator.back_at_the_panes()
        await operator.does("escape", outcome="Cancelled federate")
        assert not operator.app.runner.running
        assert [(await board.refresh()).job for board in operator.fleet] == [Job.NONE] * 3


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_train_validate_infer_and_share(size: tuple[int, int]) -> None:
    async with console(2, size) as operator:
        first, second = operator.fleet
        await operator.sees("usb simulated", "nothing learned yet", "t train", "q quit")
        await operator.does("t", "enter", outcome="sim1 learned 24 windows")
        assert first.trained and not second.trained
        await operator.does("v", "enter", outcome="Balanced accuracy")
        await operator.sees("recall", "simulated wearer", "standing", "validate ", "unsaved")
        await operator.does("i", outcome="Last window")
        await operator.sees("saw ")
        await operator.does("down", "t", *"sit", "enter", outcome="sim2 learned 8 windows")
        await operator.does(":", *"CMD_SHARE_WEIGHTS", "enter", "enter", outcome="agree on weights")
        assert await first.weights_sha256() == await second.weights_sha256()
        await operator.sees("sim2 holds data from sim1 24 · sim2 8", "Weights · sim2")


async def test_persist_and_reset_which_asks_first() -> None:
    async with console(1) as operator:
        (board,) = operator.fleet
        await operator.does("t", "enter", outcome="learned")
        await operator.does("p", outcome="Saved on sim1")
        assert (await board.refresh()).saved
        operator.press("r")
        await operator.sees("Clear what has been learned?")
        operator.press("enter")
        await operator.back_at_the_panes()
        assert (await board.refresh()).pooled == 24
        await operator.does("r", "y", "enter", outcome="Reset sim1")
        await operator.sees("nothing learned yet")


async def test_keys_act_on_marked_boards_and_the_palette_asks_which() -> None:
    async with console(3, SMALL) as operator:
        keys = ("space", "down", "down", "space", "m", *"large", "enter")
        await operator.does(*keys, outcome="posture-large is on sim1, sim3")
        await operator.sees("2 marked", "6 classes × 49 inputs", "downstairs", "walking")
        await operator.does(
            "ctrl+p", *"mode", "enter", *"usb", "enter", *"all", "enter", outcome="Mode usb"
        )
        assert [(await board.refresh()).mode for board in operator.fleet] == [Mode.USB] * 3
        await operator.does("a", "p", outcome="Saved on sim1, sim2, sim3")


async def test_a_matrix_that_does_not_fit_shows_when_enlarged() -> None:
    async with console(4, SMALL) as operator:
        await operator.does("m", *"large", "enter", outcome="posture-large is on sim1")
        await operator.does("space", "f", "1", "enter", outcome="balanced accuracy")
        await operator.sees("lowest recall")
        operator.press("z", "z", "z")
        await operator.sees("true ↓")


async def test_disconnect_and_connect() -> None:
    async with console(1) as operator:
        await operator.does("d", outcome="Disconnected sim1")
        await operator.sees("disconnected")
        await operator.does("t", outcome="needs a connected board")
        await operator.does("c", "enter", outcome="Connected to sim1")
        await operator.sees("ready")


async def test_with_no_boards_it_opens_nothing_until_asked() -> None:
    async with console() as operator:
        await operator.sees("No board is connected", "start a simulated board")
        assert not operator.fleet.boards
        await operator.does("c", *"sim", "enter", outcome="Connected to sim1")


async def test_a_missing_port_becomes_a_message(tmp_path: Path) -> None:
    async with console(port=(str(tmp_path / "absent"),)) as operator:
        await operator.sees("No board is connected", "× ")
        assert "absent" in operator.app.status.message


async def test_markup_in_a_label_or_an_error_is_shown_as_typed() -> None:
    async with console(1) as operator:
        (board,) = operator.fleet
        labels = ("[/b]", "[red]x", "[@click=")
        await board.select_model(load_model("posture").changed({"labels": labels, "name": "[/]"}))
        await operator.sees("[/]", *labels)
        operator.press("t")
        await operator.sees("Train on", *labels)
        await operator.does(*"[/i", "enter", outcome="cannot be read")
        await operator.sees("× [/i cannot be read")
