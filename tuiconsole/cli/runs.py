"""`runs` and `export`: what past runs recorded."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from cyclopts import App, Parameter
from rich.cells import cell_len

from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.log import harmless
from tuiconsole.cli.headless import open_some, run_until_signal
from tuiconsole.cli.output import BoardOptions, Json, emit
from tuiconsole.commands.opening import NO_BOARDS
from tuiconsole.commands.past_runs import exported, load_onto
from tuiconsole.errors import InputError
from tuiconsole.runs import compare as comparing
from tuiconsole.runs import export as exporting
from tuiconsole.runs.history import History
from tuiconsole.runs.listing import HEADINGS, list_runs
from tuiconsole.runs.snapshot import LAST, Snapshot

_CHART_ROWS = 9
_WIDEST_CHART = 100
_NARROWEST_COLUMN = 16
_MARKS = "123456789abcdefghijklmnopqrstuvwxyz"

app = App(name="runs", help="List runs, show or compare them, or load one onto boards.")


@app.default
def listing(*, json: Json = False) -> None:
    """List the runs, newest first."""
    entries = list_runs()
    text = _aligned([HEADINGS, *(entry.cells() for entry in entries)])
    emit(json, {"runs": msgspec.to_builtins(entries)}, text if entries else "There is no run yet.")


@app.command
def show(run: str | None = None, /, *, json: Json = False) -> None:
    """Show a run's settings, figures, checkpoints and curves.

    Args:
        run: Its folder, or a part of its name. By default, the newest.
    """
    history = History(run)
    kept, best = list(history.run.checkpoints()), history.best
    rounds = ", ".join(f"{done}{' (best)' * (done == best)}" for done in kept) or "none"
    parts = [
        f"Run {history.entry.name}, in {history.entry.folder}",
        _aligned(history.settings.items()),
        _aligned([*history.figures.items(), ("checkpoints", rounds)]),
        *(_drawn(chart, "*") for chart in comparing.charts([history])),
    ]
    emit(json, _record(history) | {"checkpoints": kept, "best": best}, "\n\n".join(parts))


@app.command
def compare(*runs: str, json: Json = False) -> None:
    """Show the settings in which runs differ, their figures, and their curves together.

    Args:
        runs: Folders, or parts of names.
    """
    if not 2 <= len(runs) <= len(_MARKS):
        raise InputError(f"Name 2 to {len(_MARKS)} runs to compare; `tuiconsole runs` lists them.")
    histories = [History(run) for run in runs]
    differing = comparing.differing(comparing.side_by_side([h.settings for h in histories]))
    figures = comparing.side_by_side([history.figures for history in histories])

    def table(title: str, rows: comparing.Table) -> str:
        room = shutil.get_terminal_size().columns - max(map(len, (title, *rows)))
        width, lines = (
            max(_NARROWEST_COLUMN, room // len(runs) - 2),
            [(title, *_MARKS[: len(runs)])],
        )
        for key, values in rows.items():
            wrapped = (textwrap.wrap(value or "-", width) for value in values)
            lines += zip_longest([key], *wrapped, fillvalue="")
        return _aligned(lines)

    parts = [
        _aligned((m, h.entry.name, h.model.name) for m, h in zip(_MARKS, histories, strict=False)),
        table("Settings that differ", differing) if differing else "The settings are the same.",
        table("Figures", figures),
        *(_drawn(chart, _MARKS) for chart in comparing.charts(histories)),
    ]
    emit(json, {"runs": list(map(_record, histories)), "differing": differing}, "\n\n".join(parts))


@app.command
def load(
    run: str,
    /,
    *,
    boards: BoardOptions = NO_BOARDS,
    when: Annotated[str, Parameter(name="--round")] = LAST,
    board: str | None = None,
    json: Json = False,
) -> None:
    """Put a checkpoint onto any boards, after keeping a backup of what they have.

    Args:
        run: Its folder, or a part of its name.
        when: A round's number, best or last (the default).
        board: Whose weights to load, by id or name, where the run's boards differ.
    """
    snapshot = Snapshot(History(run), when, board)

    async def work() -> None:
        async with Fleet() as fleet:
            await open_some(boards, fleet)
            outcome = await load_onto(snapshot, fleet.boards)
            backups = (f"  restore {path}" for path in outcome.data["backups"])
            emit(json, outcome.data, "\n".join([outcome.message, *backups]))

    run_until_signal(work())


def export(
    *runs: str,
    out: Path,
    when: Annotated[str | None, Parameter(name="--round")] = None,
    board: str | None = None,
    kind: Annotated[str | None, Parameter(name="--format")] = None,
    force: bool = False,
    json: Json = False,
) -> None:
    """Write a run's weights (.npz, .h), its metrics (.csv) or a report (.html).

    Args:
        runs: Folders, or parts of names. By default, the newest. .csv and .html take several.
        out: The file to write.
        when: Whose weights: a round's number, best or last (the default).
        board: Whose weights, by id or name, where the run's boards differ.
        kind: npz, h, csv or html. By default, the file's suffix.
        force: Replace the file if it is there.
    """
    outcome = exported(exporting.export(runs, out, when, board, kind, force))
    emit(json, outcome.data, outcome.message)


def _record(history: History) -> dict[str, object]:
    recorded = {"settings": history.run.settings, "result": history.result or None}
    curves = {measure.key: points for measure, points in history.curves.items()}
    return msgspec.structs.asdict(history.entry) | recorded | {"curves": curves}


def _aligned(rows: Iterable[Sequence[str]]) -> str:
    cells = [list(map(harmless, row)) for row in rows]
    widths = [max(map(cell_len, column)) + 2 for column in zip(*cells, strict=True)]
    return "\n".join(
        "".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in cells
    )


def _drawn(chart: comparing.Chart, marks: str) -> str:
    """Each run has a mark and no colour, so that a pipe loses nothing."""
    ticks = chart.ticks(_CHART_ROWS)
    margin = len(ticks[0]) + 2
    width = max(20, min(_WIDEST_CHART, shutil.get_terminal_size().columns) - margin - 1)
    grid = np.full((_CHART_ROWS, width), " ")
    for place, line in chart.lines.items():
        x, y = np.transpose(sorted(line)) * [[width - 1], [_CHART_ROWS - 1]]
        columns = np.arange(round(x[0]), round(x[-1]) + 1)
        rows = _CHART_ROWS - 1 - np.rint(np.interp(columns, x, y)).astype(int)
        # Where lines coincide, they take turns.
        shown = (grid[rows, columns] == " ") | (columns % len(marks[: place + 1]) == 0)
        grid[rows[shown], columns[shown]] = marks[place]
    lines = (f"{tick} |{''.join(row)}".rstrip() for tick, row in zip(ticks, grid, strict=True))
    axis = f"{' ' * margin}{f'round {chart.first}':{width - 8}}{chart.last:>8}"
    return "\n".join([chart.measure.title, *lines, axis])
