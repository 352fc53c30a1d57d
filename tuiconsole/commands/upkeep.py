"""Commands that connect boards, set them up, and look after what they have learned."""

import re
from collections.abc import Sequence
from pathlib import Path

from tuiconsole.boards import backups
from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.together import together
from tuiconsole.commands.command import Call, Choice, Outcome
from tuiconsole.commands.learning import names
from tuiconsole.errors import InputError
from tuiconsole.links.serial_link import find_ports
from tuiconsole.profiles.models import load_model, model_names
from tuiconsole.wire.messages import Mode

NEW_SIMULATED = "sim"
LATEST = "latest"
# Fast enough to watch a batch go by in about a second.
WATCHABLE_PACE = 20.0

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
        *(Choice(p.device, p.description) for p in find_ports() if p.device not in known),
        Choice(NEW_SIMULATED, "start a simulated board"),
    ]


def backup_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    older = [Choice(path.name) for path in backups.backups()[:50]]
    return [Choice(LATEST, "each board's newest backup"), *older]


def origin_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [Choice(board.name, board.id) for board in fleet]


async def connect(call: Call) -> Outcome:
    (target,) = call.arguments
    known = (b for b in call.fleet if target in (b.name, b.connection.link.address))
    if board := next(known, None):
        if not board.connected:
            await board.connect()
    elif target == NEW_SIMULATED:
        (board,) = await call.fleet.add_simulated(1, pace=WATCHABLE_PACE * call.interactive)
    else:
        board = await call.fleet.add_port(target)
    return Outcome(f"Connected to {board.name}")


async def disconnect(call: Call) -> Outcome:
    await together(board.disconnect() for board in call.boards)
    return Outcome(f"Disconnected {names(call.boards)}")


async def select_model(call: Call) -> Outcome:
    model = load_model(call.arguments[0])
    kept = await together(board.select_model(model) for board in call.boards)
    return _with_backups(f"Model {model.name} is on {names(call.boards)}", kept)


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
    return _with_backups(f"Reset {names(call.boards)}", kept)


async def restore(call: Call) -> Outcome:
    paths = {board: _find_backup(call.arguments[0], board) for board in call.boards}
    kept = await together(board.restore(path) for board, path in paths.items())
    return _with_backups(f"Restored {names(call.boards)}", kept)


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
    return _with_backups(f"Data from {name} is gone from {names(holders)}", kept)


async def send(call: Call) -> Outcome:
    for board in call.boards:
        board.send_text(call.arguments[0])
    # The link keeps order, so the answer to this request comes after the line was read.
    await together(board.refresh() for board in call.boards)
    return Outcome(f"Sent to {names(call.boards)}")


def _find_backup(name: str, board: Board) -> Path:
    kept = backups.backups()
    if name != LATEST:
        return next((path for path in kept if path.name == name), Path(name).expanduser())
    if own := [path for path in kept if board.id in path.name]:
        return max(own, key=lambda path: path.stat().st_mtime_ns)
    raise InputError(f"There is no backup of {board.name}.")


def _with_backups(message: str, kept: Sequence[Path | None]) -> Outcome:
    paths = [str(path) for path in kept if path]
    hint = "; `restore` brings back what was there" if paths else ""
    return Outcome(message + hint, {"backups": paths})
