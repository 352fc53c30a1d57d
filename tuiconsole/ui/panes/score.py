"""The selected board's last validation: confusion matrix and figures."""

import math
from collections.abc import Hashable

from rich.cells import cell_len, set_cell_size

from tuiconsole.boards.views import Evaluation
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, fit, ink, muted, notice
from tuiconsole.ui.panes.pane import Pane

_WIDEST_LABEL = 10
_NARROWEST_CELL = 3
_SHADES = 8
_SHORT_NAMES = {"accuracy": "acc.", "precision": "prec."}
_ROWS_AROUND_MATRIX = 3
_FEWEST_CLASSES = 3
_ROWS_LEFT_FOR_CURVE = 7
_ROWS_LEFT_WHEN_ENLARGED = 4


class ScorePane(Pane):
    def inputs(self) -> Hashable:
        board = self.selection.board
        if board is None:
            return ()
        # The curve gains a point with every evaluation.
        curve = board.seen.curve
        return board.name, id(board.seen.evaluation), curve[-1] if curve else None, self._room()

    def draw(self, width: int, height: int) -> list[Row]:
        board = self.selection.board
        evaluation = board.seen.evaluation if board else None
        if evaluation is None or not evaluation.labels:
            self.caption(self.titled("Validation"))
            self.want_rows(_FEWEST_CLASSES + _ROWS_AROUND_MATRIX)
            return notice("Validate a trained board to see its confusion matrix.", width, height)
        tested_on = (evaluation.source, f"{evaluation.windows:,} windows")
        self.caption(self.titled("Validation"), " · ".join(filter(None, tested_on)))
        rows = _matrix(evaluation, width, self._room()) + _figures(evaluation, width)
        self.want_rows(len(rows))
        return rows

    def _room(self) -> int:
        """The most rows that the matrix may take from the curve above it."""
        enlarged = self.outer_size.width == self.screen.size.width
        curve = _ROWS_LEFT_WHEN_ENLARGED if enlarged else _ROWS_LEFT_FOR_CURVE
        return max(_FEWEST_CLASSES, self.column_height - _ROWS_AROUND_MATRIX - curve)


def _matrix(evaluation: Evaluation, width: int, room: int) -> list[Row]:
    labels = evaluation.labels
    margin = min(_WIDEST_LABEL, max(len("true ↓"), *map(cell_len, labels)))
    cell = (width - margin - 1) // len(labels)
    if len(labels) > room or cell < max(_NARROWEST_CELL, len(str(evaluation.confusion.max()))):
        return _weakest_classes(evaluation, width, room)
    tall = 3 if room >= 5 * len(labels) else 1
    # Columns with room for a word show where it was cut; narrower ones are initials anyway.
    shorten = fit if cell > 2 * _NARROWEST_CELL else set_cell_size
    heads = (shorten(label, cell - 1).strip() for label in labels)
    rows = [[muted(fit("true ↓", margin, True) + " "), *(muted(_centred(h, cell)) for h in heads)]]
    for true, counts in enumerate(evaluation.confusion.tolist()):
        for y in range(tall):
            worded = y == tall // 2
            row = [ink(fit(labels[true] if worded else "", margin, right=True) + " ")]
            for predicted, count in enumerate(counts):
                share = math.ceil(_SHADES * count / max(1, sum(counts))) / _SHADES
                hue = theme.ACCENT if predicted == true else theme.ORANGE
                shade = theme.blend(theme.SURFACE, hue, 0.2 + 0.7 * share if count else 0)
                colour = theme.BACKGROUND if share > 0.5 else theme.TEXT if count else theme.MUTED
                text = _centred(str(count or "·") if worded else "", cell)
                row.append(ink(text, colour, on=shade, bold=bool(count)))
            rows.append(row)
    return [*rows, []] if tall > 1 else rows


def _weakest_classes(evaluation: Evaluation, width: int, room: int) -> list[Row]:
    """Stands in for a matrix that does not fit."""
    totals = evaluation.confusion.sum(axis=1).tolist()
    right = evaluation.confusion.diagonal().tolist()
    classes = zip(evaluation.labels, right, totals, strict=True)
    recalls = sorted((hits / total, label) for label, hits, total in classes if total)
    return [
        [muted("lowest recall (z for the matrix)")],
        *([ink(fit(label, width - 5)), ink(f"{share:5.0%}")] for share, label in recalls[:room]),
    ]


def _figures(evaluation: Evaluation, width: int) -> list[Row]:
    figures = {
        "accuracy": evaluation.accuracy,
        "precision": evaluation.precision,
        "recall": evaluation.recall,
        "F1": evaluation.f1,
    }
    size = (width + 1) // len(figures)
    names = (name if size > len("precision") else _SHORT_NAMES.get(name, name) for name in figures)
    return [
        [muted(_centred(name, size)) for name in names],
        [ink(_centred(f"{value:.1%}", size), bold=True) for value in figures.values()],
    ]


def _centred(text: str, width: int) -> str:
    return fit(" " * ((width - cell_len(text)) // 2) + text, width)
