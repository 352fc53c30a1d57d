"""Commands that only show things."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from tuiconsole.boards.fleet import Fleet
from tuiconsole.cli.output import Json, Units, complain, emit
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.summary import describe, summarise
from tuiconsole.errors import InputError
from tuiconsole.profiles.boards import load_profile, profile_names
from tuiconsole.profiles.models import Model, load_model, model_names, parse_settings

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

    boards = list(readable(load_profile, profile_names()))
    models = list(readable(load_model, model_names()))
    needs = asyncio.run(_measure(models))
    spare = {b.name: {name: b.arena - need for name, need in needs.items()} for b in boards}

    width = max(map(len, (*spare, *needs))) + 2
    lines = ["Arena bytes to spare", " " * width + "".join(f"{m.name:>{width}}" for m in models)]
    for board in boards:
        cells = (f"{left:,}" if left >= 0 else "too large" for left in spare[board.name].values())
        lines.append(f"{board.name:{width}}" + "".join(f"{cell:>{width}}" for cell in cells))
    lines += ["", *(f"{b.name:{width}}{b.description}; arena {b.arena:,}" for b in boards)]
    lines += ["", *(f"{m.name:{width}}{m.description}" for m in models)]
    listing = {
        "profiles": [msgspec.to_builtins(b) | {"spare": spare[b.name]} for b in boards],
        "models": [msgspec.to_builtins(m) | {"bytes": needs[m.name]} for m in models],
    }
    emit(json, listing, "\n".join(lines))
    for mistake in mistakes[:-1]:
        complain(str(mistake))
    if mistakes:
        raise mistakes[-1]


def show(path: Path, /, *, units: Units = (), json: Json = False) -> None:
    """Say what is read from a folder of recordings: classes, channels, rate, units and means."""
    summary = summarise(read_recordings(path, units=parse_settings(units)))
    emit(json, msgspec.to_builtins(summary), describe(summary))


async def _measure(models: Iterable[Model]) -> dict[str, int]:
    """The firmware lays each model out, so the figures are a board's own."""
    async with Fleet() as fleet:
        (board,) = await fleet.add_simulated(1)
        return {model.name: (await board.layout(model)).needed for model in models}
