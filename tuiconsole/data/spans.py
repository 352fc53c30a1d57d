"""Cuts a table that holds several recordings where its label, wearer or trial changes."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data import limits
from tuiconsole.data.labels import MISSING, label_fault, label_key, tidied
from tuiconsole.data.readings import Span
from tuiconsole.data.table import Table, Words

# Time that steps back sooner than this is out of order, not the start of another recording.
_ROWS_BEFORE_RESTART = 16


def cut(
    table: Table,
    times: NDArray[np.float64] | None,
    label: Words | None,
    wearer: Words | None,
    trial: Words | None,
) -> tuple[NDArray[np.intp] | slice, list[Span]]:
    """An order of the rows that brings each wearer's together, and spans in that order."""
    label, wearer = (words and _tidied(table, words) for words in (label, wearer))
    if label and not any(label.names):
        label = None
    order = np.argsort(wearer.codes, kind="stable") if wearer else slice(None)
    marks = [_classes(words)[order] for words in (label, wearer, trial) if words]
    if not marks:
        _check_order(table, times, order, np.array([], np.intp))
        return order, []
    changes = np.logical_or.reduce([codes[1:] != codes[:-1] for codes in marks])
    starts = np.flatnonzero(changes) + 1
    if times is not None:
        starts = _with_restarts(times[order], starts)
    if len(starts) >= limits.MAX_RECORDINGS:
        raise table.header_error(
            f"the rows fall into more than the limit of {limits.MAX_RECORDINGS:,} recordings; "
            "if each row is an example, pass --read rows=examples"
        )
    _check_order(table, times, order, starts)
    rows = np.arange(len(marks[0]))[order]

    def name(words: Words | None, start: int) -> str | None:
        return words.names[words.codes[rows[start]]] if words else None

    bounds = pairwise([0, *starts.tolist(), len(rows)])
    return order, [Span(a, b, name(label, a), name(wearer, a)) for a, b in bounds]


def _tidied(table: Table, words: Words) -> Words:
    """With one spelling of each number, and "" for a cell that says nothing."""
    places: dict[str, int] = {}
    moved = []
    for code, name in enumerate(map(tidied, words.names)):
        name = "" if name.lower() in MISSING else name
        moved.append(places.setdefault(name, len(places)))
        fault = label_fault(name)
        if len(places) > limits.MAX_CLASSES:
            fault = f"the names pass the limit of {limits.MAX_CLASSES:,} in one column"
        if fault:
            remedy = "if that column holds no labels, pass --read label=name, folder or a column"
            raise table.error(int(np.argmax(words.codes == code)), f"{fault}; {remedy}")
    return Words(list(places), np.array(moved)[words.codes])


def _classes(words: Words) -> NDArray[np.intp]:
    """Codes under which Walk and walk are the same."""
    places: dict[str, int] = {}
    moved = [places.setdefault(label_key(name), len(places)) for name in words.names]
    return np.array(moved, np.intp)[words.codes]


def _with_restarts(times: NDArray[np.float64], starts: NDArray[np.intp]) -> NDArray[np.intp]:
    every = np.union1d(starts, np.flatnonzero(times[1:] < times[:-1]) + 1)
    return np.union1d(starts, every[np.diff(every, prepend=0) >= _ROWS_BEFORE_RESTART])


def _check_order(
    table: Table,
    times: NDArray[np.float64] | None,
    order: NDArray[np.intp] | slice,
    starts: NDArray[np.intp],
) -> None:
    if times is None:
        return
    times = times[order]
    backwards = np.flatnonzero(times[1:] < times[:-1]) + 1
    if len(backwards) and len(backwards := np.setdiff1d(backwards, starts)):
        row = backwards[0]
        raise table.error(
            int(np.arange(len(times))[order][row]),
            f"time runs backwards, from {times[row - 1]:.15g} to {times[row]:.15g}; "
            "sort the rows by time, or save each recording in its own file",
        )
