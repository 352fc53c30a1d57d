"""What a board reports, in the forms that callers and panes use."""

import statistics
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiconsole.profiles.models import Model
from tuiconsole.wire.codec import decoding

Weights = NDArray[Any]  # float32, or int16 for TIFeD


@dataclass(frozen=True)
class Evaluation:
    """Computed by a board. Precision, recall and F1 are means over the classes that occurred."""

    labels: tuple[str, ...]  # none for an autoencoder
    confusion: NDArray[np.uint32]  # true class x predicted class
    windows: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    source: str = ""  # what it was scored on
    loss: float = 0.0  # an autoencoder's reconstruction error
    auc: float | None = None  # of that error as a sign of anomaly

    @property
    def balanced_accuracy(self) -> float:
        return self.recall

    @property
    def headline(self) -> str:
        if self.labels:
            return f"balanced accuracy {self.balanced_accuracy:.1%}"
        auc = "" if self.auc is None else f", AUC {self.auc:.3f}"
        return f"reconstruction error {self.loss:.4g}{auc}"

    def figures(self) -> dict[str, object]:
        names = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "loss")
        if not self.labels:
            return dict.fromkeys(names[:2]) | {"reconstruction_error": self.loss, "auc": self.auc}
        return {name: round(getattr(self, name), 6) for name in names} | {
            "labels": self.labels,
            "confusion": self.confusion.tolist(),
        }


class Window(NamedTuple):
    """A part of a matrix; by default all of it."""

    top: int = 0
    left: int = 0
    rows: int = 0xFFFF
    columns: int = 0xFFFF


WHOLE = Window()


@dataclass(frozen=True)
class Heatmap:
    """The weights, shrunk by the board. A row is a class unless rows were shrunk too."""

    cells: NDArray[np.float32]
    scale: float  # the largest absolute weight
    full_shape: tuple[int, int]

    @staticmethod
    def of(matrix: Weights, rows: int, columns: int, window: Window = WHOLE) -> "Heatmap":
        """As on a board, a cell holds the weight of largest magnitude in its block."""
        cells = matrix[window.top :, window.left :][: window.rows, : window.columns]
        high = low = cells.astype(np.float32, copy=False)
        for most in (rows, columns):
            edges = np.arange(min(most, len(high)) + 1) * len(high) // min(most, len(high))
            # A block that is shorter than the longest repeats its last row.
            blocks = np.minimum(edges[:-1] + np.c_[: np.diff(edges).max()], edges[1:] - 1)
            high, low = high[blocks].max(0).T, low[blocks].min(0).T
        scale = max(float(matrix.max()), -float(matrix.min()))
        return Heatmap(np.where(high >= -low, high, low), scale, (len(matrix), matrix.shape[1]))


class CurvePoint(NamedTuple):
    """`train` is the running accuracy on windows just before they were learned."""

    samples: int
    accuracy: float
    kind: Literal["train", "validate"]
    loss: float = 0.0


@decoding("A board's list of weights")
def shaped(raw: bytes, model: Model) -> Weights:
    values = np.frombuffer(raw, model.weight_type)
    return values.reshape(len(model.labels), -1) if model.echo_state else values


def area_under_curve(scores: NDArray[np.float32], positive: NDArray[np.bool_]) -> float | None:
    """The chance that a positive scores above a negative; None unless there are both."""
    negatives, positives = np.sort(scores[~positive]), scores[positive]
    if not (len(negatives) and len(positives)):
        return None
    below, up_to = negatives.searchsorted(positives), negatives.searchsorted(positives, "right")
    return float((below + up_to).mean() / (2 * len(negatives)))


def mean_of(scores: list[Evaluation]) -> Evaluation:
    means: dict[str, Any] = {
        name: statistics.fmean(figures)
        for name in ("accuracy", "precision", "recall", "f1", "loss", "auc")
        if (figures := [getattr(s, name) for s in scores if getattr(s, name) is not None])
    }
    confusion = np.sum([score.confusion for score in scores], axis=0)
    windows = sum(score.windows for score in scores)
    return replace(scores[0], confusion=confusion, windows=windows, **means)
