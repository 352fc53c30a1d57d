"""What reaches the terminal, as an independent emulator sees it, and when."""

import random
import time

import numpy as np
import pyte
import pytest
from rich.segment import Segment
from terminal_session import Session

from tuiconsole.ui import theme
from tuiconsole.ui.cells import ink
from tuiconsole.ui.shades import SCALE, painted
from tuiconsole.ui.terminal.grid import Grid
from tuiconsole.ui.terminal.look import Look, Wishes
from tuiconsole.ui.terminal.output import _LAST_ANSWER_SECONDS
from tuiconsole.ui.terminal.pace import QUESTION, Pace


def shown(*outputs):
    screen = pyte.Screen(40, 6)
    pyte.Stream(screen).feed("".join(outputs))
    return [[screen.buffer[y][x] for x in range(40)] for y in range(6)]


def any_row(dice) -> list[Segment]:
    if dice.random() < 0.5:
        return painted(np.array([dice.choices(range(-1, len(SCALE)), k=40) for _ in "ab"]))[0]
    words, colours = ("ab  ", "歩く", "e\u0301t  ", "━⠤●×"), (theme.RED, theme.LINE, theme.TEXT)
    words = [word + " " * (4 - Segment(word).cell_length) for word in words]
    return [ink(dice.choice(words), dice.choice(colours), bold=n % 3 == 0) for n in range(10)]


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("colours", ["truecolor", "256", "16", "none"])
def test_dropped_and_partial_frames_end_in_the_newest_picture(colours, plain):
    dice, look, sent = random.Random(1), Look(colours, plain), []
    grid, fresh = Grid(look, 40, 6), Grid(look, 40, 6)
    for step in range(120):
        row, y = any_row(dice), step if step < 6 else dice.randrange(6)
        grid.put(0, y, row)
        fresh.put(0, y, row)
        if dice.random() < 0.4:
            sent.append(grid.changes(dice.choice((0, 100))))
    sent.append(grid.changes(10**6))
    assert shown(*sent) == shown(fresh.changes(10**6))
    assert "".join(sent).isascii() == plain
    grid.put(0, y, row)
    assert grid.changes(10**6) == ""


@pytest.mark.parametrize(
    ("environment", "look"),
    [
        ("TERM=xterm-256color COLORTERM=truecolor", Look("truecolor")),
        ("TERM=xterm-256color COLORTERM=truecolor SSH_TTY=1", Look("256", frugal=True)),
        ("TERM=tmux-256color NO_COLOR=", Look("256")),
        ("TERM=screen LANG=de_DE.UTF-8 LC_ALL=C", Look("16", ascii=True)),
        ("TERM=xterm-256color NO_COLOR=1 LANG=en_GB.utf8", Look("none")),
        ("TERM=vt100", Look("none", ascii=True)),
    ],
)
def test_the_look_follows_the_environment_unless_it_is_chosen(environment, look):
    variables = dict(pair.split("=") for pair in environment.split())
    assert Wishes().look(variables) == look
    assert Wishes(colours="16", ascii=False, frugal=False).look(variables) == Look("16")


def test_output_waits_for_the_terminal_and_survives_a_lost_answer():
    pace = Pace(frugal=False)
    assert pace.sending(10, 0) and not pace.sending(10, 0)
    pace.answered()
    assert pace.sending(9000, 0) and pace.room(1) is None
    pace.keyed(1)
    assert pace.room(1) == 0
    assert not pace.asks_again(1) and pace.asks_again(3) and not pace.asks_again(3)
    pace.answered()
    assert pace.room(3)


def test_frugal_output_keeps_to_its_rate_without_answers():
    pace, sent = Pace(frugal=True), 0
    for tick in range(1000):
        if room := pace.room(tick / 100):
            pace.sending(room, tick / 100)
            sent += room
    assert 200_000 < sent <= 240_000


def test_a_row_from_before_the_terminal_shrank_is_cut_at_its_edge():
    grid = Grid(Look(), 40, 6)
    grid.put(0, 0, [ink("a" * 40, theme.TEXT)])
    grid.put(30, 0, [ink("b" * 25, theme.TEXT)])
    sent = grid.changes(10**6)
    assert "".join(cell.data for cell in shown(sent)[0]) == "a" * 30 + "b" * 10
    assert sent.count("b") == 10


@pytest.mark.parametrize("text", ["कि कि", "กำ กำ", "a\u200db", "\u200d"])
def test_letters_of_disputed_width_move_no_border_and_leave_nothing_behind(text):
    grid, sent = Grid(Look("256"), 40, 6), []
    for line in ("", text, ""):
        padding = Segment(" " * (30 - Segment(line).cell_length))
        grid.put(0, 0, [Segment(line), padding, ink("│", theme.LINE)])
        sent.append(grid.changes(10**6))
        assert shown(*sent)[0][30].data == "│"
    assert "".join(cell.data for cell in shown(*sent)[0]).strip() == "│"
    assert "\u200d" not in "".join(sent)


def test_sigterm_waits_for_the_answers_that_are_under_way():
    with Session() as session:
        session.sees(QUESTION)
        session.sees(QUESTION, "\x1b[1;1R\x0c")
        session.process.terminate()
        asked = time.monotonic()
        session.sees("\x1b[?1049l")
        assert time.monotonic() - asked >= _LAST_ANSWER_SECONDS
