"""The serial monitor, driven by its keys."""

import os
import re
from contextlib import asynccontextmanager

from console_driver import SMALL, console

from tuiconsole.boards import history
from tuiconsole.boards.log import harmless
from tuiconsole.profiles.boards import load_profile
from tuiconsole.ui.monitor.chart import chart
from tuiconsole.ui.monitor.view import Pattern


class Quiet:
    """A link that takes anything and says nothing."""

    kind, reliable = "usb", False

    def __init__(self, address):
        self.address, self.written = address, b""

    async def open(self, on_data, on_lost):
        self.say = on_data

    def write(self, data):
        self.written += data

    async def close(self):
        pass


@asynccontextmanager
async def monitor(*names):
    async with console(size=SMALL) as operator:
        links = list(map(Quiet, names))
        for link in links:
            await operator.fleet.add_link(link, load_profile("terminal"))
        operator.press("L")
        await operator.sees("f filter")
        yield operator, *links


def numbered(numbers):
    return b"".join(b"line %d.\r\n" % number for number in numbers)


async def test_one_board_or_all_and_a_filter_that_outlasts_a_flood(monkeypatch):
    monkeypatch.setattr(history, "KEPT_BYTES", 20_000)
    async with monitor("uno", "due") as (operator, uno, due):
        uno.say(b"WARN cold\nfine\n")
        due.say(b"error hot\n")
        await operator.sees("uno     WARN cold", "due     error hot")
        operator.press("o", "right")
        await operator.sees("only due", "error hot")
        assert "cold" not in operator.screen
        operator.press("o", "f", *"warn|ERROR", "enter")
        await operator.sees("filter warn|ERROR", "cold", "hot")
        assert "fine" not in operator.screen
        for _ in range(50):
            uno.say(numbered(range(100)))
        uno.say(b"warn again\n")
        await operator.sees("WARN cold", "warn again")
        operator.press("f", "ctrl+u", *"!line", "enter")
        await operator.sees("filter !line", "error hot", "warn again")
        assert "line 99" not in operator.screen


async def test_a_pause_outlasts_a_flood_and_search_moves_and_copies(monkeypatch):
    monkeypatch.setattr(history, "KEPT_BYTES", 20_000)
    async with monitor("uno") as (operator, uno):
        uno.say(numbered(range(300)))
        operator.press("space")
        await operator.sees("paused", "line 299.")
        for _ in range(50):
            uno.say(b"flood\n" * 200)
        await operator.sees("10,000 newer", "line 299.")
        for keys, copied in [
            (["/", *"17.", "enter"], "line 217."),
            (["n", "n"], "line 17."),
            (["n"], "line 217."),
            (["N", "N", "v", "up", "up"], "line 115.\nline 116.\nline 117."),
            (["x"], b"line 115.\r\n".hex(" ")),
        ]:
            operator.press(*keys, "y")
            await operator.until(lambda copied=copied: operator.app.clipboard == copied)
        await operator.sees("6c 69 6e 65 20 31 31 35")
        operator.press("x", "/", *"nowhere", "enter")
        await operator.sees("No line matches 'nowhere'")
        operator.press("end")
        await operator.sees("flood")
        operator.press("c")
        await operator.until(lambda: "flood" not in operator.screen)


async def test_a_line_taller_than_the_pane_can_be_read_from_end_to_end():
    async with monitor("uno") as (operator, uno):
        uno.say(b"first " + b"word " * 700 + b"last\n")
        await operator.sees("last")
        operator.press("home")
        await operator.sees("first")
        operator.press(*["pagedown"] * 8)
        await operator.until(lambda: "last" in operator.screen and "paused" not in operator.screen)


async def test_history_line_ending_and_times():
    async with monitor("uno") as (operator, uno):
        await operator.does("e", *"crlf", "enter", outcome="Line ending crlf")
        operator.press("i", *"one", "enter", *"two", "enter", "up", "up", "enter")
        operator.press(*"dra", "up", "down", *"ft", "enter", "escape", "t")
        await operator.until(lambda: uno.written == b"one\r\ntwo\r\none\r\ndraft\r\n")
        await operator.until(lambda: re.search(r":\d\d\.\d{3} uno +› draft", operator.screen))
        operator.press("escape")
        await operator.sees("Weights", "q quit")


async def test_numbers_are_plotted():
    async with monitor("uno") as (operator, uno):
        operator.press("p")
        await operator.sees("No numbers to plot")
        uno.say(b"7\n")
        await operator.sees("#1 7")
        uno.say(b"".join(b"up:%d,[b]:-%d\nnoise\n" % (n, n) for n in range(41)))
        await operator.sees("up 40", "[b] -40", " 40┤", "-40┤", "42 samples")
        assert re.search("[\u2801-\u28ff]", operator.screen)


async def test_hostile_text_and_names_are_only_text_everywhere():
    name = "[/x]\x1b[2J\u202e" + os.fsdecode(b"\xff")
    hostile = b"[/b][@click=app.quit]\x1b]0;t\x07\x9b\xc2\x9b\0\xe2\x80\xae:1\r" + b"\xcc\x81" * 900
    async with monitor(name, "due") as (operator, uno, _):
        uno.say(hostile + b"\n" + hostile)
        for keys, sign in [
            (["home"], "[/b][@click=app.quit]"),
            (["end", "x"], "cc 81 cc 81"),
            (["x", "o", "p", "/", *"[/b](", "enter"], "No line matches '[/b]('"),
            (["Y"], "Sent 3 lines"),
            (["e", "enter"], "Line ending lf for [/x]"),
            (["escape", "c"], "Connect to"),
            (["escape"], "Weights"),
            ([":", *"disconnect", "enter"], "Which boards"),
        ]:
            operator.press(*keys)
            await operator.sees(sign)
            if keys == ["escape"]:
                await operator.back_at_the_panes()
            for line in (operator.screen + operator.app.clipboard).split("\n"):
                assert harmless(line) == line


def test_a_filter_ignores_the_case_of_any_script():
    assert Pattern("ΟΔΟΣ").passes("ΟΔΟΣΑ") and Pattern("STRASSE").passes("Straße")


def test_a_plot_names_the_newest_value_in_full_and_its_middle_exactly():
    rows = ["".join(part.text for part in row) for row in chart(["-16777217", "16777217"], 60, 12)]
    assert rows[5].split("┤")[0].strip() == "0" and "#1 16777217 " in rows[-1]
