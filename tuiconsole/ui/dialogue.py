"""The questions that lead from a key or the palette to a command that is ready to run."""

import math
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from textual.fuzzy import FuzzySearch

from tuiconsole.boards.board import Board
from tuiconsole.commands.command import Choice, Command, Scope
from tuiconsole.commands.learning import names
from tuiconsole.commands.table import BY_NAME, COMMANDS
from tuiconsole.errors import InputError
from tuiconsole.ui.selection import Selection


@dataclass(frozen=True)
class Question:
    title: str
    choices: Sequence[Choice]
    free_text: str = ""  # what may be typed in place of a choice
    detail: str = ""
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    keys: Mapping[str, str] = field(default_factory=dict)

    def offers(self, typed: str) -> list[Choice]:
        """The choices that match what has been typed, best first."""
        if not (typed := typed.strip()):
            return list(self.choices)
        scored = [(self._score(typed.casefold(), choice), choice) for choice in self.choices]
        matches = [choice for score, choice in sorted(scored, key=lambda s: -s[0]) if score]
        if not self.free_text or any(choice.value == typed for choice in matches):
            return matches
        # Someone who types 3 or ttyACM1 does not mean 30 or ttyACM10.
        as_typed = [Choice(typed, self.free_text)]
        return as_typed + matches if typed[-1].isdigit() else matches + as_typed

    def _score(self, typed: str, choice: Choice) -> float:
        words = [word.casefold() for word in (choice.value, *self.aliases.get(choice.value, ()))]
        if typed in words:
            return math.inf
        if self.free_text:
            return max(word.startswith(typed) + (typed in word) for word in words)
        return max(FuzzySearch().match(typed, word)[0] for word in words)


class Order(NamedTuple):
    command: Command
    arguments: Sequence[str]
    boards: Sequence[Board]


# It yields questions and is sent their answers; it returns None if the operator declines.
Dialogue = Generator[Question, str, Order | None]


def from_palette(selection: Selection) -> Dialogue:
    fleet = selection.fleet
    offered = [command for command in COMMANDS if command.applies(fleet)]
    name = yield Question(
        "Commands",
        [Choice(command.name, command.help) for command in offered],
        aliases={command.name: command.aliases for command in offered},
        keys={command.name: command.key for command in offered},
    )
    return (yield from begun(BY_NAME[name.casefold()], selection))


def begun(command: Command, selection: Selection, *given: str) -> Dialogue:
    """The palette's remaining questions, once a command and its first arguments are chosen."""
    fleet = selection.fleet
    boards = _required(command, selection, selection.targets or fleet.reachable)
    arguments = yield from _arguments(command, selection, boards, *given)
    if command.scope is Scope.CONNECTED and len(fleet.boards) > 1:
        groups = _target_groups(selection)
        choices = [Choice(group, names(members)) for group, members in groups.items()]
        boards = groups[(yield Question(f"{command.name} › Which boards", choices))]
    return (yield from _confirmed(Order(command, arguments, boards)))


def from_key(command: Command, selection: Selection) -> Dialogue:
    everyone = command.for_all and not selection.marked
    boards = _required(
        command, selection, selection.fleet.connected if everyone else selection.targets
    )
    if not command.applies(selection.fleet):
        raise InputError(f"`{command.name}` does not apply yet: connect or train boards first.")
    arguments = yield from _arguments(command, selection, boards)
    return (yield from _confirmed(Order(command, arguments, boards)))


def _required(command: Command, selection: Selection, boards: list[Board]) -> list[Board]:
    if command.scope is Scope.NONE:
        # One marked board is no group: a share then takes all.
        return selection.targets if len(selection.targets) > 1 else []
    if not boards:
        raise InputError(f"`{command.name}` needs a connected board: select one, or press c.")
    return boards


def _arguments(
    command: Command, selection: Selection, boards: Sequence[Board], *given: str
) -> Generator[Question, str, list[str]]:
    picked = list(given)
    while asked := command.next_argument(selection.fleet, boards, picked):
        argument, choices = asked
        title = " › ".join([command.name, *picked, argument.prompt])
        picked.append((yield Question(title, choices, argument.free_text)))
    return picked


def _target_groups(selection: Selection) -> dict[str, list[Board]]:
    groups = {
        "marked": selection.marked,
        "this board": [selection.board] if selection.board else [],
        "all": selection.fleet.boards,
    }
    connected = {name: [b for b in boards if b.connected] for name, boards in groups.items()}
    return {name: boards for name, boards in connected.items() if boards}


def _confirmed(order: Order) -> Dialogue:
    if not order.command.confirm:
        return order
    action = " ".join([order.command.name, *order.arguments])
    choices = [Choice("no", "change nothing"), Choice("yes", f"{action} on {names(order.boards)}")]
    answer = yield Question(action, choices, detail=order.command.confirm)
    return order if answer == "yes" else None
