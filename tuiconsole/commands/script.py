"""Scripts: palette commands, one a line."""

import difflib
import re
from dataclasses import dataclass

from tuiconsole.commands.command import Command, Outcome
from tuiconsole.commands.runner import Runner, complete
from tuiconsole.commands.table import BY_NAME
from tuiconsole.errors import InputError

_WORD = re.compile(r"""["“„]([^"”“]*)["”“]|['\u2018]([^'\u2019]*)['\u2019]|(\S+)""")


@dataclass(frozen=True)
class Step:
    line: int
    command: Command
    arguments: list[str]
    boards: list[str]  # empty for all

    async def run(self, runner: Runner) -> Outcome:
        boards = list(dict.fromkeys(runner.fleet[name] for name in self.boards))
        return await runner.run(self.command, self.arguments, boards or None)


def parse(text: str, source: str = "script") -> list[Step]:
    """Every line is checked before any runs."""
    steps = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if words := _words(line):
                steps.append(_step(number, words))
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from error
    return steps


def _words(line: str) -> list[str]:
    """Unlike a shell's words, these keep the backslashes, # and apostrophes of paths."""
    words = []
    for match in _WORD.finditer(line):
        double, single, bare = match.groups()
        if bare and bare[0] == "#":
            break
        if bare and bare[0] in "\"'":
            raise InputError("a quotation mark is not closed.")
        words.append(bare or double or single or "")
    return words


def _step(number: int, words: list[str]) -> Step:
    length = next((n for n in (3, 2) if " ".join(words[:n]).casefold() in BY_NAME), 1)
    name, rest = " ".join(words[:length]).casefold(), words[length:]
    if name not in BY_NAME:
        close = difflib.get_close_matches(name, BY_NAME, 1)
        hint = f"did you mean `{close[0]}`?" if close else f"use one of: {', '.join(BY_NAME)}."
        raise InputError(f"unknown command '{words[0]}'; {hint}")
    split = next((i for i, word in enumerate(rest[:-1]) if word.lower() == "on"), len(rest))
    boards = [name for word in rest[split + 1 :] for name in word.split(",") if name]
    command = BY_NAME[name]
    return Step(
        number,
        command,
        complete(command, rest[:split]),
        [] if list(map(str.lower, boards)) == ["all"] else boards,
    )
