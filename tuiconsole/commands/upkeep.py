"""Commands that connect boards, set them up, and look after what they have learned."""

import re
from collections.abc import Sequence
from pathlib import Path

from tuiconsole.boards import backups, keys
from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.plain import PlainBoard
from tuiconsole.boards.together import together
from tuiconsole.commands import plain
from tuiconsole.commands.command import Call, Choice, Outcome
from tuiconsole.commands.learning import names
from tuiconsole.errors import InputError
from tuiconsole.home import expanded
from tuiconsole.links.gatt_link import GattLink
from tuiconsole.links.serial_link import find_ports
from tuiconsole.profiles.boards import load_profile
from tuiconsole.profiles.models import load_model, model_names
from tuiconsole.runs.record import LATEST
from tuiconsole.wire.messages import Mode

NEW_SIMULATED = "sim"
DETECT = "auto"
# Fast enough to watch a batch go by in about a second.
WATCHABLE_PACE = 20.0

# macOS gives UUIDs in place of addresses.
_BLUETOOTH_ADDRESS = re.compile(r"(\w\w:){5}\w\w|\w{8}(-\w{4}){3}-\w{12}")
_UUID = re.compile(r"[0-9a-f]{4}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_MODES = {"both": "USB and Bluetooth", "usb": "USB only: the radio is off", "ble": "Bluetooth only"}


def model_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    def about(name: str) -> str:
        try:
            return load_model(name).description
        except InputError as error:
            return str(error)

    return [Choice(name, about(name)) for name in model_names()]


def mode_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [Choice(*mode) for mode in _MODES.items()]


def port_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    known = {board.connection.link.address for board in fleet}
    return [
        *(Choice(board.name, "reconnect") for board in fleet if not board.connected),
        *(Choice(b.name, "probe again") for b in plain.among(fleet.reachable) if not b.profile),
        *(Choice(p.device, p.description) for p in find_ports() if p.device not in known),
        Choice(NEW_SIMULATED, "start a simulated board"),
    ]


def firmware_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    """Only a new port is probed, so only there must a profile be chosen beforehand."""
    target = picked[0]
    if target == NEW_SIMULATED or _known(fleet, target) or _BLUETOOTH_ADDRESS.match(target):
        return []
    detect = Choice(DETECT, "our firmware, or else a plain terminal")
    return [detect, *plain.profile_choices(fleet, boards, picked)]


def backup_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    older = [Choice(path.name) for path in backups.backups()[:50]]
    return [Choice(LATEST, "each board's newest backup"), *older]


def origin_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [Choice(board.name, board.id) for board in fleet]


async def connect(call: Call) -> Outcome:
    target, detail = call.arguments
    if _BLUETOOTH_ADDRESS.match(target) and " " in target:  # both typed at one palette prompt
        target, detail = target.split(maxsplit=1)
    by_radio = _BLUETOOTH_ADDRESS.fullmatch(target)
    characteristic = detail if by_radio and _UUID.fullmatch(detail) else None
    profile = None if characteristic or detail in ("", DETECT) else load_profile(detail)
    if board := _known(call.fleet, target):
        call.require_free([board])
        if isinstance(board, PlainBoard):
            if profile:
                await call.fleet.give_profile(board, profile)
            if characteristic and isinstance(link := board.connection.link, GattLink):
                await board.disconnect()
                link.characteristic = characteristic
        board = await call.fleet.reconnect(board)
    elif target == NEW_SIMULATED:
        pace = WATCHABLE_PACE * call.interactive
        (board,) = await call.fleet.add_simulated(1, profile, pace=pace)
    elif by_radio:
        # A board that is known already would move to the radio, and lose its work.
        heard = (await call.fleet.bluetooth_of(target).find(target)).board
        call.require_free([board for board in call.fleet if board.number == heard])
        board = await call.fleet.add_address(target, profile, characteristic)
    else:
        board = await call.fleet.add_port(target, profile)
    kind = "" if board.speaks_frames else ", as a plain terminal"
    return Outcome(f"Connected to {board.name}{kind}")


async def disconnect(call: Call) -> Outcome:
    await together(board.disconnect() for board in call.boards)
    return Outcome(f"Disconnected {names(call.boards)}")


async def select_model(call: Call) -> Outcome:
    model = load_model(call.arguments[0])
    kept = await together(board.select_model(model) for board in call.boards)
    return with_backups(f"Model {model.name} is on {names(call.boards)}", kept)


async def select_mode(call: Call) -> Outcome:
    mode = call.arguments[0].lower()
    if mode not in _MODES:
        raise InputError(f"Unknown mode '{mode}': use {', '.join(_MODES)}.")
    await together(board.select_mode(Mode[mode.upper()]) for board in call.boards)
    return Outcome(f"Mode {mode} confirmed by {names(call.boards)}")


async def persist(call: Call) -> Outcome:
    await together(board.persist() for board in call.boards)
    return Outcome(f"Saved on {names(call.boards)}")


async def reset(call: Call) -> Outcome:
    kept = await together(board.reset() for board in call.boards)
    return with_backups(f"Reset {names(call.boards)}", kept)


async def restore(call: Call) -> Outcome:
    paths = {board: _find_backup(call.arguments[0], board) for board in call.boards}
    kept = await together(board.restore(path) for board, path in paths.items())
    return with_backups(f"Restored {names(call.boards)}", kept)


async def forget(call: Call) -> Outcome:
    (name,) = call.arguments
    origin = name if re.fullmatch("[0-9a-fA-F]{16}", name) else call.fleet[name].id
    held = await together(board.holdings() for board in call.boards)
    holders = [
        board
        for board, holdings in zip(call.boards, held, strict=True)
        if any(holding.origin == int(origin, 16) for holding in holdings)
    ]
    if not holders:
        raise InputError(f"There is no data from {name} on {names(call.boards)}.")
    kept = await together(board.forget(origin) for board in holders)
    return with_backups(f"Data from {name} is gone from {names(holders)}", kept)


async def give_key(call: Call) -> Outcome:
    await together(keys.give(board) for board in call.boards)
    return Outcome(f"The fleet key is on {names(call.boards)}")


async def rotate_key(call: Call) -> Outcome:
    given = await keys.rotate(call.fleet.connected)
    message = f"The new fleet key is on {names(given) or 'no board yet'}"
    return Outcome(f"{message}; the others get it when plugged in, or by `give key`")


async def send(call: Call) -> Outcome:
    resets = call.arguments[0].upper().split()[:1] == ["RESET"]
    kept = await together(b.back_up() for b in call.boards if resets and b.speaks_frames)
    for board in call.boards:
        board.send_text(call.arguments[0])
    # The link keeps order, so the answer to this request comes after the line was read.
    await together(board.refresh() for board in call.boards if board.speaks_frames)
    await together(board.settle() for board in plain.among(call.boards))
    return with_backups(f"Sent to {names(call.boards)}", kept)


def _known(fleet: Fleet, target: str) -> Board | None:
    return next((b for b in fleet if target in (b.name, b.connection.link.address)), None)


def _find_backup(name: str, board: Board) -> Path:
    kept = backups.backups()
    if name != LATEST:
        return next((path for path in kept if path.name == name), expanded(name))
    if own := [path for path in kept if board.id in path.name]:
        return max(own, key=lambda path: path.stat().st_mtime_ns)
    raise InputError(f"There is no backup of {board.name}.")


def with_backups(message: str, kept: Sequence[Path | None]) -> Outcome:
    paths = [str(path) for path in kept if path]
    hint = "; `restore` brings back what was there" if paths else ""
    return Outcome(message + hint, {"backups": paths})
