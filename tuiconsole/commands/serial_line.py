"""Commands on a serial line itself: its speed, its control lines, and what ends a line."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.commands import plain
from tuiconsole.commands.command import Argument, Call, Choice, Command, Outcome
from tuiconsole.commands.learning import names
from tuiconsole.errors import InputError
from tuiconsole.links.serial_link import SerialLink

ENDINGS = {"lf": "\n", "crlf": "\r\n", "cr": "\r", "none": ""}

_USUAL_BAUDS = (9600, 19_200, 38_400, 57_600, 74_880, 115_200, 230_400, 460_800, 921_600, 2_000_000)
_LEVELS = {"assert": "make it active", "release": "make it inactive", "pulse": "flip it for 0.1 s"}
_PULSE_SECONDS = 0.1


def serial_link_of(board: Board | None) -> SerialLink | None:
    link = board.connection.link if board else None
    return link if isinstance(link, SerialLink) else None


def _links(call: Call) -> list[SerialLink]:
    links = {board.name: serial_link_of(board) for board in call.boards}
    if by_radio := [name for name, link in links.items() if link is None]:
        raise InputError(f"{', '.join(by_radio)}: a Bluetooth link is no serial line.")
    return [link for link in links.values() if link]


async def _baud(call: Call) -> Outcome:
    (text,) = call.arguments
    if not (text.isdecimal() and len(text) < 10):
        raise InputError(f"A baud rate is a whole number, such as 115200, not '{text}'.")
    for link in _links(call):
        await link.set_baud(int(text))
    return Outcome(f"{names(call.boards)} at {int(text)} baud")


async def _ending(call: Call) -> Outcome:
    if (name := call.arguments[0].lower()) not in ENDINGS:
        raise InputError(f"Unknown line ending '{name}': use {', '.join(ENDINGS)}.")
    if not (boards := plain.among(call.boards)):
        raise InputError("Our firmware's lines always end with LF; `ending` is for other firmware.")
    for board in boards:
        board.line_ending = ENDINGS[name]
    return Outcome(f"Line ending {name} for {names(boards)}")


async def _hex(call: Call) -> Outcome:
    try:
        data = bytes.fromhex(call.arguments[0])
    except ValueError:
        raise InputError(
            f"'{call.arguments[0]}' is not pairs of hex digits, such as 1b 5b 41."
        ) from None
    if not (boards := plain.among(call.boards)):
        raise InputError("`hex` is for other firmware: ours could take the bytes for a frame.")
    for board in boards:
        board.send_bytes(data)
    return Outcome(f"Sent {data.hex(' ')} to {names(boards)}")


def _control_line(line: Literal["dtr", "rts"]) -> Command:
    async def run(call: Call) -> Outcome:
        if (level := call.arguments[0].lower()) not in _LEVELS:
            raise InputError(f"Unknown level '{level}': use {', '.join(_LEVELS)}.")
        for link in _links(call):
            if level != "pulse":
                await link.set_line(line, level == "assert")
                continue
            before = link.lines[line]
            await link.set_line(line, not before)
            try:
                await asyncio.sleep(_PULSE_SECONDS)
            finally:
                await link.set_line(line, before)
        return Outcome(f"{line.upper()} {level.removesuffix('e')}ed on {names(call.boards)}")

    choices = [Choice(*level) for level in _LEVELS.items()]
    argument = Argument("|".join(_LEVELS), line.upper(), lambda *_: choices)
    summary = f"Set the port's {line.upper()} line, which resets some boards"
    return Command(line, summary, run, (argument,), applies=_any_port, any_firmware=True)


def _baud_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    now = {link.baud for link in map(serial_link_of, boards) if link}
    return [Choice(str(baud), "now" * (baud in now)) for baud in sorted({*_USUAL_BAUDS, *now})]


def _any_port(fleet: Fleet) -> bool:
    return any(serial_link_of(board) and not board.simulated for board in fleet.reachable)


def _any_terminal(fleet: Fleet) -> bool:
    return bool(plain.among(fleet.reachable))


COMMANDS = (
    Command(
        "baud",
        "Change the port's speed, without closing it",
        _baud,
        (Argument("RATE", "Baud rate", _baud_choices, None, "a number"),),
        applies=_any_port,
        any_firmware=True,
    ),
    _control_line("dtr"),
    _control_line("rts"),
    Command(
        "ending",
        "Choose what ends the lines sent to other firmware",
        _ending,
        (Argument("|".join(ENDINGS), "Line ending", lambda *_: list(map(Choice, ENDINGS))),),
        applies=_any_terminal,
        any_firmware=True,
    ),
    Command(
        "hex",
        "Send exact bytes to other firmware, such as 03 for Ctrl-C",
        _hex,
        (Argument("BYTES", "Send", lambda *_: [], None, "bytes in hex"),),
        joins_words=True,
        applies=_any_terminal,
        any_firmware=True,
        interrupts=True,
    ),
)
