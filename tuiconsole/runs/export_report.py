"""A report in one HTML file, with no script and nothing from outside."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiconsole.boards.views import Heatmap
from tuiconsole.runs import compare
from tuiconsole.runs.history import History
from tuiconsole.runs.snapshot import LAST, Snapshot
from tuiconsole.runs.templating import filler

_MOST_CELLS = (64, 128)
_SHADES = 12


def report(histories: Sequence[History], when: str | None, board: str | None) -> bytes:
    from importlib.metadata import version  # slow to load

    settings = compare.side_by_side([history.settings for history in histories])
    page = filler("report.html", {})(
        version=version("tuiconsole"),
        histories=histories,
        figures=compare.side_by_side([history.figures for history in histories]),
        settings=settings,
        differing=compare.differing(settings),
        charts=compare.charts(histories),
        weights=[_weights(history, when, board) for history in histories],
    )
    return page.encode(errors="replace")


def _weights(history: History, when: str | None, board: str | None) -> dict[str, Any] | None:
    has_weights = history.run.checkpoints() or (history.run.folder / "weights.npz").exists()
    if not (when or board or has_weights):
        return None
    snapshot, model = Snapshot(history, when or LAST, board), history.model
    tensors, maps = snapshot.tensors(), []
    for position, tensor in tensors.items():
        heatmap = tensor.heatmap(*_MOST_CELLS)
        by_class = position == max(tensors) and len(heatmap.cells) == len(model.labels)
        maps.append(
            {
                "name": f"{tensor.kind} {position + 1}" if model.layers else tensor.kind,
                "shape": tensor.weights.shape,
                "heatmap": heatmap,
                "labels": model.labels if by_class and model.classifies else (),
                "shades": _shades(heatmap),
            }
        )
    return {"round": snapshot.round, "board": history.boards.get(snapshot.board), "maps": maps}


def _shades(heatmap: Heatmap) -> dict[float, list[list[int]]]:
    """The rows and columns of the cells of each signed strength, by square root."""
    cells = heatmap.cells / (heatmap.scale or 1)
    steps = np.rint(np.copysign(np.sqrt(np.abs(cells)), cells) * _SHADES)
    return {
        step / _SHADES: np.argwhere(steps == step).tolist() for step in np.unique(steps) if step
    }
