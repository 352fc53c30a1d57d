import pytest
from console_driver import SMALL, console
from terminal_session import Session
from textual import events

from tuiconsole.ui.terminal.escape import EscapeParser


@pytest.mark.parametrize(
    ("typed", "keys"),
    [
        ("\x1b:tb", ["escape", "colon", "t", "b"]),
        ("\x1bf\x1b\r", ["escape", "f", "escape", "enter"]),
        ("\x1b\x1b[A\x1bOB\x1b[5~", ["escape", "up", "down", "pageup"]),
        ("\x1bq\x1b[3;4R", ["escape", "q"]),
        ("\x1b[200~abc\x1b[201~x", ["x"]),
    ],
)
def test_escape_and_the_next_key_are_two_keys_however_they_arrive(typed, keys):
    for pieces in ([typed], list(typed)):
        parser = EscapeParser()
        found = [event for piece in pieces for event in parser.feed(piece)]
        assert [event.key for event in found if isinstance(event, events.Key)] == keys


@pytest.mark.parametrize(
    "before", [(":", "x", "escape"), ("?", "escape"), ("e", "escape"), ("Z", *"log", "enter")]
)
async def test_keys_after_a_screen_closes_reach_the_panes(before):
    async with console(1, SMALL) as operator:
        await operator.does(*before, "c", *"sim", "enter", outcome="Connected to sim2")


def test_a_terminal_may_deliver_escape_with_the_next_keys():
    with Session() as session:
        session.sees("No board is connected")
        session.sees("Connected to sim1", ":x\x1bcsim\r")
