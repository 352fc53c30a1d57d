"""The selected board's last validation: confusion matrix and figures."""

import math
from collections.abc import Hashable
from itertools import chain

from rich.cells import cell_len

from tuiconsole.boards.views import Evaluation
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, distinct, fit, ink, meter, muted, notice, spread, width_of
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.ui.panes.readings import sample_word

_WIDEST_LABEL = 10
_NARROWEST_CELL = 3
_SHADES = 16
_SHORT_NAMES = {"accuracy": "acc.", "precision": "prec."}
_ROWS_AROUND_MATRIX = 3
_FEWEST_CLASSES = 3
_ROWS_WHEN_EMPTY = _FEWEST_CLASSES + _ROWS_AROUND_MATRIX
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
        if board is None or evaluation is None:
            self.caption(self.titled("Validation"))
            self.want_rows(2 if self.screen.has_class("rounds") else _ROWS_WHEN_EMPTY)
            return notice("Validate a trained board to see its scores.", width, height)
        word = sample_word(board)
        source = "" if evaluation.source == word else evaluation.source
        tested_on = (source, f"{evaluation.windows:,} {word}")
        self.caption(self.titled("Validation"), " · ".join(filter(None, tested_on)))
        if evaluation.labels:
            figures = _figures(evaluation, width)
            room = self._room() + (len(figures) == 1)
            rows = _matrix(evaluation, width, room)
            rows = (rows or _weakest_classes(evaluation, width, room, self._enlarged)) + figures
        else:
            rows = _reconstruction(evaluation, width)
        self.want_rows(len(rows))
        return rows

    @property
    def _enlarged(self) -> bool:
        return self.outer_size.width == self.screen.size.width

    def _room(self) -> int:
        """The most rows that the matrix may take from the curve above it."""
        curve = _ROWS_LEFT_WHEN_ENLARGED if self._enlarged else _ROWS_LEFT_FOR_CURVE
        return max(_FEWEST_CLASSES, self.column_height - _ROWS_AROUND_MATRIX - curve)


def _reconstruction(evaluation: Evaluation, width: int) -> list[Row]:
    error = ink(f"{evaluation.loss:.4g}", bold=True)
    auc = [muted("needs labelled anomalies")]
    if evaluation.auc is not None:
        figure = ink(f" {evaluation.auc:.3f}", bold=True)
        auc = [*meter(evaluation.auc, width - len("AUC ") - figure.cell_length), figure]
    return [
        spread([muted("reconstruction error")], [error], width),
        spread([muted("AUC")], auc, width),
    ]


def _matrix(evaluation: Evaluation, width: int, room: int) -> list[Row]:
    """No rows if it does not fit."""
    labels = evaluation.labels
    margin = min(_WIDEST_LABEL, max(len("true ↓"), *map(cell_len, labels)))
    cell = (width - margin - 1) // len(labels)
    if len(labels) > room or cell < max(_NARROWEST_CELL, len(str(evaluation.confusion.max()))):
        return []
    tall = 3 if room >= 5 * len(labels) else 1
    heads, labels = distinct(labels, cell - 1), distinct(labels, margin)
    rows = [[muted(fit("true ↓", margin, True) + " "), *(muted(_centred(h, cell)) for h in heads)]]
    for true, counts in enumerate(evaluation.confusion.tolist()):
        for y in range(tall):
            worded = y == tall // 2
            row = [ink(fit(labels[true] if worded else "", margin, right=True) + " ")]
            for predicted, count in enumerate(counts):
                # By square root: among many classes, the common mistakes are still small shares.
                share = math.ceil(_SHADES * math.sqrt(count / max(1, sum(counts)))) / _SHADES
                hue = theme.ACCENT if predicted == true else theme.ORANGE
                shade = theme.blend(theme.SURFACE, hue, 0.9 * share)
                colour = theme.BACKGROUND if share > 0.6 else theme.TEXT if count else theme.MUTED
                text = _centred(str(count or "·") if worded else "", cell)
                row.append(ink(text, colour, on=shade, bold=bool(count)))
            rows.append(row)
    return [*rows, []] if tall > 1 else rows


def _weakest_classes(evaluation: Evaluation, width: int, room: int, enlarged: bool) -> list[Row]:
    """Stands in for a matrix that does not fit."""
    totals = evaluation.confusion.sum(axis=1).tolist()
    right = evaluation.confusion.diagonal().tolist()
    classes = zip(distinct(evaluation.labels, _WIDEST_LABEL), right, totals, strict=True)
    recalls = sorted((hits / total, label) for label, hits, total in classes if total)
    widest = min(_WIDEST_LABEL, max(map(cell_len, evaluation.labels)))
    across = max(1, (width + 2) // (widest + len(":100%  ")))
    entries = [
        [muted(fit(label, widest, right=True) + ":"), ink(f"{share:4.0%}  ")]
        for share, label in recalls[: across * max(1, room - 2)]
    ]
    return [
        [muted("lowest recall" + ("" if enlarged else " (z: the matrix)"))],
        *(list(chain(*entries[at : at + across])) for at in range(0, len(entries), across)),
    ]


def _figures(evaluation: Evaluation, width: int) -> list[Row]:
    figures = {
        "accuracy": evaluation.accuracy,
        "precision": evaluation.precision,
        "recall": evaluation.recall,
        "F1": evaluation.f1,
    }
    line = [
        part
        for name, value in figures.items()
        for part in (muted(f"  {name} "), ink(f"{value:.1%}", bold=True))
    ]
    if width_of(line) <= width:
        return [spread([], line, width)]
    size = (width + 1) // len(figures)
    names = (name if size > len("precision") else _SHORT_NAMES.get(name, name) for name in figures)
    return [
        [muted(_centred(name, size)) for name in names],
        [ink(_centred(f"{value:.1%}", size), bold=True) for value in figures.values()],
    ]


def _centred(text: str, width: int) -> str:
    return fit(" " * ((width - cell_len(text)) // 2) + text, width)
