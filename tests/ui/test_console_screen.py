"""The log, the input line, the palette and the help."""

import re

import pytest
from console_driver import LARGE, SMALL, console

from tuiconsole.commands.command import Choice
from tuiconsole.commands.table import COMMANDS
from tuiconsole.ui.cells import wrap
from tuiconsole.ui.dialogue import Question
from tuiconsole.ui.keys import COMMAND_KEYS, CONSOLE_KEYS


async def test_the_input_line_sends_text_and_takes_the_command_keys() -> None:
    async with console(1) as operator:
        lines = operator.fleet.log.lines
        operator.press("/", *"quax: [b] d?", "enter")
        await operator.sees("› quax: [b] d?")
        await operator.until(lambda: lines[-1].kind == "board")
        operator.press("escape")
        await operator.sees("q quit")
        operator.press("q")
        await operator.until(lambda: operator.app.return_code == 0)


async def test_the_log_shows_prompts_holds_its_place_and_follows_again() -> None:
    async with console(size=SMALL) as operator:
        log = operator.fleet.log
        log.feed("uno", b"".join(b"line %d.\n" % n for n in range(200)) + b"Label? ")
        await operator.sees("line 199.", "Label?")
        operator.press("home")
        await operator.sees("line 0.")
        log.feed("uno", b"later\n")
        await operator.sees("line 0.", "newer")
        operator.press("end", "z")
        await operator.sees("Label? later", "line 186.")
        assert "Weights" not in operator.screen


async def test_the_palette_offers_only_what_applies() -> None:
    async with console(1) as operator:
        operator.press(":")
        await operator.sees("select model", "persist")
        assert "share weights" not in operator.screen
        operator.press(*"quiz")
        await operator.sees("Nothing that applies now matches")
        operator.press("escape")
        await operator.back_at_the_panes()


async def test_escape_does_not_overtake_what_was_typed() -> None:
    async with console(1) as operator:
        operator.press("/", *"onx", "backspace", "e", "enter", *"two", "enter", "escape")
        await operator.sees("› one", "› two", "q quit")


async def test_the_status_line_follows_a_share_of_two_boards() -> None:
    async with console(2) as operator:
        await operator.does("a", "t", *"all", "enter", outcome="learned")
        operator.fleet.air.real_time = True
        operator.press("s", "enter")
        await operator.until(lambda: re.search(r"share weights ━+ +[1-9]\d?%", operator.screen))


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_help_lists_every_command(size: tuple[int, int]) -> None:
    async with console(size=size) as operator:
        operator.press("?")
        await operator.sees("─ Help", "validate")
        operator.app.animation_level, seen = "none", operator.screen
        page = operator.app.screen.query_one("Page")

        def in_page() -> list[str]:
            left, top, right, bottom = page.content_region.corners
            return [line[left : right - 1] for line in operator.screen.split("\n")[top:bottom]]

        while "Quit" not in operator.screen:
            before, seen = in_page(), seen + operator.screen
            operator.press("space")
            await operator.until(lambda before=before: in_page() != before)
        seen += operator.screen
        wanted = ("CMD_SHARE_WEIGHTS", "Mark all", "Quit", *(c.name for c in COMMANDS))
        assert [text for text in wanted if text not in seen] == []
        operator.press("escape")
        await operator.back_at_the_panes()


def test_no_key_is_bound_twice_or_taken_by_tmux() -> None:
    keys = [key for binding in CONSOLE_KEYS + COMMAND_KEYS for key in binding.key.split(",")]
    assert len(keys) == len(set(keys))
    assert "ctrl+b" not in keys


def test_a_typed_number_comes_before_a_longer_choice() -> None:
    question = Question("Rounds", [Choice("4"), Choice("30")], free_text="a number")
    assert [choice.value for choice in question.offers("3")] == ["3", "30"]


def test_wrapping_counts_cells_and_loses_no_text() -> None:
    assert wrap("one two three", 8) == ["one two", "three"]
    assert wrap("歩く歩く歩", 4) == ["歩く", "歩く", "歩"]
