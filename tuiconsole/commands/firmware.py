"""Commands that build firmware and flash it. Each goes on after a failure, and sums up."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tuiconsole.boards import flashing
from tuiconsole.boards.board import Board
from tuiconsole.boards.flash_targets import board_at, buildable, identify, recognised
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.port_search import port_of
from tuiconsole.build import platformio
from tuiconsole.build.platformio import Built, OnProgress
from tuiconsole.build.version import firmware_version
from tuiconsole.commands.command import ALL, Call, Choice, Outcome
from tuiconsole.commands.upkeep import DETECT
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.profiles import files
from tuiconsole.profiles.boards import Profile, load_profile

Result = dict[str, Any]  # has `ok` and `message`, and after a failure `status`


def build_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    profiles = (Choice(name, profile.description) for name, profile in buildable().items())
    return [*profiles, Choice(ALL, "every profile")]


def target_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    sure, bridges = recognised(fleet)
    return [
        *(Choice(b.name if (b := board_at(fleet, port)) else port, port) for port in sure),
        *(Choice(port, "a USB bridge: is it a board?") for port in bridges),
        *([Choice(ALL, "every board recognised by its USB id")] if sure else []),
    ]


def profile_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    real = (Choice(name, p.description) for name, p in buildable().items() if not p.emulator)
    return [Choice(DETECT, "what the board, or its USB id, says"), *real]


async def build(call: Call) -> Outcome:
    (name,) = call.arguments
    return _summed_up(call, await build_each(call, list(buildable()) if name == ALL else [name]))


async def flash(call: Call) -> Outcome:
    target, profile = call.arguments
    targets = [board.name for board in call.named] if target == ALL else [target]
    return _summed_up(call, await flash_each(call, targets, None if profile == DETECT else profile))


async def build_each(call: Call, names: Sequence[str]) -> list[Result]:
    results = []
    for name, profile in [(name, load_profile(name)) for name in names]:
        try:
            built = await _build(call, profile, _folder_of(name))
            result = _succeeded(f"Built {profile.name}: {_totals(built)}", built)
        except TuiconsoleError as error:
            result = _failed(error)
        results.append({"profile": profile.name} | result)
    return results


async def flash_each(call: Call, targets: Sequence[str], profile_name: str | None) -> list[Result]:
    """Targets are ports or boards' names. With none, it takes the boards that it recognises."""
    profile = load_profile(profile_name) if profile_name else None
    beside = _folder_of(profile_name) if profile_name else None
    ports = [_port(call.fleet, name) for name in targets] or _found_ports(call, profile)
    found, results = [], []
    for port in dict.fromkeys(ports):
        try:
            call.progress(0, f"{port}: connecting")
            call.require_free(list(filter(None, [board_at(call.fleet, port)])))
            target = await identify(call.fleet, port, profile)
            runs = target.board.profile if target.board and target.board.speaks_frames else ""
            if profile and not targets and runs not in ("", profile.name):
                call.note(f"Left out {port}: it runs profile {runs}, so name it with --port")
            elif target.board and not (runs or targets or call.interactive):
                # The console has asked its operator; here nobody has agreed to lose it.
                raise InputError(
                    f"{port} runs other firmware, of which no backup can be kept; "
                    f"to replace it, name the board with --port {port}."
                )
            else:
                found.append(target)
        except TuiconsoleError as error:
            results.append({"port": port} | _failed(error))
    if profile and not found and not results:
        raise InputError(
            f"Every board found runs another profile than {profile.name}; name one with --port."
        )
    for target in found:
        try:
            built = await _build(call, target.profile, beside)
            call.require_free([target.board] if target.board else [])
            call.fleet.workshop.show(f"Flash · {target.port}", _totals(built))
            done = await flashing.flash(call.fleet, target, _named(call, target.port), beside)
            result = _flashed(done, built)
        except TuiconsoleError as error:
            result = _failed(error)
        results.append({"port": target.port, "profile": target.profile.name} | result)
    return results


def require_all(results: Sequence[Result]) -> None:
    if failed := [result for result in results if not result["ok"]]:
        names = ", ".join(result.get("port") or result["profile"] for result in failed)
        several = f"{len(failed)} of {len(results)} failed: {names}."
        error = TuiconsoleError(several if len(results) > 1 else failed[0]["message"])
        error.exit_status = min(result["status"] for result in failed)
        raise error


async def _build(call: Call, profile: Profile, beside: Path | None) -> Built:
    workshop, title = call.fleet.workshop, f"Build · {profile.name}"
    workshop.show(title)
    built = await platformio.build(profile, workshop.add, _named(call, profile.name), beside)
    workshop.show(title, _totals(built))
    return built


def _named(call: Call, name: str) -> OnProgress:
    return lambda fraction, stage: call.progress(fraction, f"{name}: {stage}")


def _folder_of(profile_name: str) -> Path:
    return files.locate("boards", profile_name).parent


def _port(fleet: Fleet, target: str) -> str:
    board = next((board for board in fleet if target in (board.name, board.id)), None)
    if board and not port_of(board):
        raise InputError(f"{board.name} is not on USB; plug it in to flash it.")
    return port_of(board) if board else target


def _found_ports(call: Call, profile: Profile | None) -> list[str]:
    sure, bridges = recognised(call.fleet, profile)
    left = f"{', '.join(bridges)}: a USB bridge could be anything, so name it with --port"
    if not sure:
        hint = left if bridges else "plug one in, or name its port with --port"
        raise InputError(f"No board is recognised by its USB id; {hint}.")
    if bridges:
        call.note(f"Left out {left}")
    return sure


def _totals(built: Built) -> str:
    return f"RAM {built.ram}, flash {built.flash}"


def _succeeded(message: str, built: Built) -> Result:
    paths = {"program": str(built.program), "log": str(built.log)}
    return {"ok": True, "message": message} | asdict(built) | paths


def _flashed(done: flashing.Flashed, built: Built) -> Result:
    board, backup = done.board, done.kept.backup if done.kept else ""
    restored = ["its model and weights are back"] if backup else []
    head = f"{board.name} runs firmware {firmware_version()} on {port_of(board)} ({_totals(built)})"
    return _succeeded("; ".join([head, *restored, *done.notes]), built) | {
        "id": board.id,
        "name": board.name,
        "new_port": port_of(board),
        "firmware": firmware_version(),
        "backup": backup or None,
        "log": str(done.log),
    }


def _failed(error: TuiconsoleError) -> Result:
    return {"ok": False, "message": str(error), "status": error.exit_status}


def _summed_up(call: Call, results: Sequence[Result]) -> Outcome:
    if len(results) > 1:
        for result in results:
            call.fleet.log.add("console", "note" if result["ok"] else "error", result["message"])
    require_all(results)
    message = f"All {len(results)} succeeded" if len(results) > 1 else results[0]["message"]
    return Outcome(message, {"results": results})
