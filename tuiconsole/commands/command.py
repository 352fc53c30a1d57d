"""The shape of an operator command."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.capture.session import Capture

ALL = "all"
SENSOR = "sensor"


class Choice(NamedTuple):
    value: str
    help: str = ""


class Scope(Enum):
    """Which boards a command takes."""

    NONE = "no board"
    CONNECTED = "connected boards"


@dataclass(frozen=True)
class Argument:
    name: str
    prompt: str
    # What the palette lists, given the boards acted on and the arguments picked so far.
    choices: Callable[[Fleet, Sequence[Board], Sequence[str]], list[Choice]]
    default: str | None = None  # None makes it required in a script
    free_text: str = ""  # when not empty, what may be typed in place of a choice


@dataclass
class Call:
    """One use of a command: what it acts on, and how it reports."""

    fleet: Fleet
    boards: Sequence[Board]
    arguments: Sequence[str]
    progress: Callable[[float, str], None] = lambda fraction, stage: None
    interactive: bool = False
    named: Sequence[Board] = ()  # the boards that the operator singled out, if any
    # For a command whose arguments name its boards: raises if another has one of them.
    require_free: Callable[[Sequence[Board]], None] = lambda boards: None
    # Shows a capture on the console's screen until the operator leaves it.
    show_capture: Callable[[Capture], Awaitable[None]] | None = None

    def note(self, text: str) -> None:
        self.fleet.log.add("console", "note", text)


@dataclass(frozen=True)
class Outcome:
    message: str
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    run: Callable[[Call], Awaitable[Outcome]]
    arguments: tuple[Argument, ...] = ()
    key: str = ""
    aliases: tuple[str, ...] = ()
    scope: Scope = Scope.CONNECTED
    applies: Callable[[Fleet], bool] = lambda fleet: bool(fleet.connected)
    confirm: str = ""  # the question that the console asks first
    for_all: bool = False  # its key acts on all boards unless some are marked
    needs_operator: bool = False  # so it ends when the terminal goes away
    runs_rounds: bool = False
    interrupts: bool = False  # may run on a board that is busy
    in_footer: bool = False
    joins_words: bool = False  # its one argument is all the words of the line
    any_firmware: bool = False  # needs neither our frames nor a profile's recipe

    @property
    def usage(self) -> str:
        names = [a.name if a.default is None else f"[{a.name}]" for a in self.arguments]
        return " ".join([self.name, *names])

    def next_argument(
        self, fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]
    ) -> tuple[Argument, list[Choice]] | None:
        """What the palette asks for next; an argument with nothing to choose ends the asking."""
        if len(picked) < len(self.arguments):
            argument = self.arguments[len(picked)]
            choices = argument.choices(fleet, boards, picked)
            if choices or argument.free_text:
                return argument, choices
        return None
