"""The Bluetooth pane and the view of a share, by keys, over the simulated radio."""

import os
import time
from typing import Any

import pytest
from console_driver import LARGE, SMALL, Operator, console
from helpers import eventually

from tuiconsole.boards.plain import PlainBoard
from tuiconsole.links.bluetooth import Sighting
from tuiconsole.links.serial_link import SerialLink
from tuiconsole.wire.messages import Mode


def addresses(operator: Operator) -> list[str]:
    return [board.links["ble"].address for board in operator.fleet]


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_scan_filter_connect_and_disconnect(size: tuple[int, int]) -> None:
    async with console(2, size) as operator:
        first, second = operator.fleet
        other, chosen = addresses(operator)
        operator.press("b")
        await operator.sees("simulated radio", other, chosen, "now")
        assert [board.connection.link.kind for board in operator.fleet] == ["usb", "usb"]
        operator.press("/", *"quad")
        await operator.sees("filter quad", "No device matches")
        operator.press("escape", "/", *chosen.lower(), "enter")
        await operator.sees("1 listed")
        await operator.does("enter", outcome="Connected to sim2")
        await operator.sees(" connected", "ble simulated")
        await operator.does("d", outcome="Disconnected sim2")
        assert first.connected and not second.connected
        assert not operator.fleet.bluetooth.problem, "the adapter was never asked for"
        operator.press("escape")
        await operator.sees("q quit", "Serial log")


async def test_a_hidden_pane_does_not_scan() -> None:
    async with console(1, SMALL) as operator:
        await operator.does("t", "enter", outcome="learned")
        assert not operator.fleet.simulated_bluetooth.sightings


async def test_a_problem_is_shown_in_full_and_serial_goes_on() -> None:
    async with console(1, SMALL) as operator:
        operator.press("b", "a")
        await operator.until(lambda: operator.fleet.bluetooth.problem)
        words = [word for word in operator.fleet.bluetooth.problem.split() if len(word) < 30]
        await operator.sees("and adapter", *words)
        await operator.does("escape", "t", "enter", outcome="learned")


async def test_a_name_is_only_text_and_a_wavering_signal_stands_still() -> None:
    async with console(1) as operator:
        radio, device = operator.fleet.simulated_bluetooth, Any

        def hear(name: str, rssi: int) -> None:
            radio.sightings["A"] = Sighting("A", name, rssi, time.monotonic(), None, True, device)
            radio.on_change()

        hear("[/b]\x1b[2J", -91)
        await operator.sees("[/b]", "-91")
        assert "\x1b" not in operator.screen
        hear("renamed", -93)
        await operator.sees("renamed", "-91")


async def test_a_share_shows_its_steps_its_outcome_and_the_weights_around_it() -> None:
    async with console(2) as operator:
        await operator.does("down", "t", *"sit", "enter", outcome="sim2 learned")
        operator.press("up")
        await operator.sees("Weights · sim1", "nothing learned yet", "·■")
        operator.fleet.air.real_time = True
        operator.press("s", "enter")
        await operator.sees("↔ sim2", "%")
        operator.fleet.air.real_time = False
        await operator.sees("✓ shared with sim1", "sim1 holds data from sim2 8", "agree on")
        operator.press("w")
        await operator.sees("before the last share", "nothing learned yet")
        for view in ("after the last share", "change in the last share"):
            operator.press("w")
            await operator.sees(view, "━ 0 ━")
        await operator.does("m", *"large", "enter", outcome="posture-large is on sim1")
        await eventually(lambda: "shared with sim2" not in operator.screen)
        await operator.sees("✓ shared with sim1")
        await operator.fleet["sim2"].reset()
        await eventually(lambda: "shared with" not in operator.screen)


async def test_a_failed_share_shows_its_fault_and_auto_share_its_period() -> None:
    async with console(2) as operator:
        await operator.does("m", *"large", "enter", outcome="posture-large is on sim1")
        await operator.does("t", *"sit", "enter", outcome="sim1 learned")
        await operator.does("s", *"sim1", "enter", *"sim2", "enter", outcome="Share of")
        await operator.sees("share with sim2 failed: ")
    async with console(1) as operator:
        await operator.fleet["sim1"].auto_share(seconds=30)
        await operator.sees("auto-share 30 s")


async def test_every_pane_copes_with_a_plain_terminal() -> None:
    far_end, port = os.openpty()
    try:
        async with console() as operator:
            fleet = operator.fleet
            board = PlainBoard(SerialLink(os.ttyname(port)), None, fleet.log, fleet.changed)
            fleet.boards.append(board)
            await board.connect()
            os.write(far_end, b"Label? ")
            await operator.sees("plain terminal", "does not report its weights", "Label?")
            operator.press("w", "/", "1", "enter")
            await operator.sees("› 1")
            await operator.does("escape", "d", outcome="Disconnected")
            await operator.sees("disconnected")
    finally:
        os.close(far_end)
        os.close(port)


async def test_the_demo_ends_with_a_board_on_bluetooth(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("tuiconsole.ui.demo.ROUNDS", 1)
    async with console(2, demo=True) as operator:
        await operator.sees("Mode ble confirmed by sim2", "ble simulated", " connected")
        assert (await operator.fleet["sim2"].refresh()).mode is Mode.BLE
