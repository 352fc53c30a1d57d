"""Commands that only show things."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec

from tuiconsole import system
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.log import harmless
from tuiconsole.cli.output import Json, complain, emit
from tuiconsole.errors import InputError
from tuiconsole.links.bluetooth import Sighting, ordered
from tuiconsole.profiles.boards import load_profile, profile_names
from tuiconsole.profiles.models import Model, load_model, model_names

T = TypeVar("T")


def profiles(*, json: Json = False) -> None:
    """List the board profiles and the models, and the bytes that each model leaves spare."""
    mistakes: list[InputError] = []

    def readable(load: Callable[[str], T], names: Iterable[str]) -> Iterator[T]:
        for name in names:
            try:
                yield load(name)
            except InputError as error:
                mistakes.append(error)

    every = list(readable(load_profile, profile_names()))
    boards, others = [b for b in every if not b.text], [b for b in every if b.text]
    models = list(readable(load_model, model_names()))
    needs = asyncio.run(_measure(models))
    spare = {b.name: {name: b.arena - need for name, need in needs.items()} for b in boards}

    width = max(map(len, (*needs, *(b.name for b in every)))) + 2
    lines = ["Arena bytes to spare", " " * width + "".join(f"{m.name:>{width}}" for m in models)]
    for board in boards:
        cells = (f"{left:,}" if left >= 0 else "too large" for left in spare[board.name].values())
        lines.append(f"{board.name:{width}}" + "".join(f"{cell:>{width}}" for cell in cells))
    lines += ["", *(f"{b.name:{width}}{b.description}; arena {b.arena:,}" for b in boards)]
    lines += ["", *(f"{m.name:{width}}{m.description}" for m in models)]
    lines += ["", "For other firmware", *(f"{b.name:{width}}{b.description}" for b in others)]
    listing = {
        "profiles": [msgspec.to_builtins(b) | {"spare": spare[b.name]} for b in boards],
        "text_profiles": msgspec.to_builtins(others),
        "models": [msgspec.to_builtins(m) | {"bytes": needs[m.name]} for m in models],
    }
    emit(json, listing, "\n".join(lines))
    for mistake in mistakes[:-1]:
        complain(str(mistake))
    if mistakes:
        raise mistakes[-1]


def scan(*, seconds: float = 5, sim: int = 0, json: Json = False) -> None:
    """List Bluetooth LE devices, our boards first. It connects to none.

    Args:
        seconds: How long to listen; 5 by default.
        sim: Start this many simulated boards, and scan the simulated radio.
    """

    async def listen() -> list[Sighting]:
        async with Fleet() as fleet:
            await fleet.add_simulated(sim)
            return await (fleet.simulated_bluetooth if sim else fleet.bluetooth).scan_for(seconds)

    found = ordered(asyncio.run(listen()))
    devices = [
        {key: getattr(sighting, key) for key in ("address", "name", "rssi", "simulated")}
        | {"board": None if sighting.board is None else f"{sighting.board:016x}"}
        for sighting in found
    ]
    lines = [
        f"{s.address}  {s.rssi:4} dBm  {harmless(s.name)}"
        + (f"  board {s.board:016x}" if s.board else "")
        + " (simulated)" * s.simulated
        for s in found
    ]
    emit(json, {"devices": devices}, "\n".join(lines) or "No device was heard.")


async def _measure(models: Iterable[Model]) -> dict[str, int]:
    """The firmware lays each model out, so the figures are a board's own."""
    if system.WINDOWS:
        raise system.needs_posix("Models are measured on simulated boards, which")
    async with Fleet() as fleet:
        (board,) = await fleet.add_simulated(1)
        return {model.name: (await board.layout(model)).needed for model in models}
