"""Writes runs to one file, of the kind that its suffix names."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tuiconsole.errors import InputError
from tuiconsole.home import expanded, write_whole
from tuiconsole.runs import export_header, export_report, export_tables
from tuiconsole.runs.history import History
from tuiconsole.runs.snapshot import LAST, Snapshot

KINDS = {
    "html": "a report with curves, confusion matrix and heatmaps",
    "csv": "the metrics of each round",
    "npz": "the weights, for NumPy",
    "h": "the model, as a header for the learning library",
}
_OF_WEIGHTS: dict[str, Callable[[Snapshot], bytes]] = {
    "npz": export_tables.tensors,
    "h": export_header.header,
}
_ORDINARY_PERMISSIONS = 0o666


def export(
    runs: Sequence[str | Path],
    out: Path,
    when: str | None = None,
    board: str | None = None,
    kind: str | None = None,
    overwrite: bool = False,
) -> dict[str, object]:
    """With no `runs`, the newest. Returns what `tuiconsole export --json` prints."""
    kind, out = (kind or out.suffix).lower().removeprefix("."), expanded(out)
    if kind not in KINDS:
        raise InputError(f"{out} is of no known kind; use .{', .'.join(KINDS)}.")
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a regular file.")
    if out.exists() and not overwrite:
        raise InputError(
            f"{out} is already there; choose another name, or use `tuiconsole export --force`."
        )
    histories = [History(name) for name in runs] or [History()]
    result: dict[str, object] = {"file": str(out), "format": kind}
    result["runs"] = [history.entry.name for history in histories]
    if kind in _OF_WEIGHTS:
        if histories[1:]:
            raise InputError(f"A .{kind} file holds the weights of one run.")
        snapshot = Snapshot(histories[0], when or LAST, board)
        content = _OF_WEIGHTS[kind](snapshot)
        result |= {"round": snapshot.round, "board": snapshot.board}
    elif kind == "html":
        content = export_report.report(histories, when, board)
    elif when or board:
        raise InputError("A .csv file holds every round and board; name neither.")
    else:
        content = export_tables.metrics(histories)
    try:
        write_whole(out.resolve(), content, _ORDINARY_PERMISSIONS)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}.") from error
    return result | {"bytes": len(content)}
