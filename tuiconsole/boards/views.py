"""What a board reports, in the forms that callers and panes use."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Evaluation:
    """Computed by a board. Precision, recall and F1 are means over the classes that occurred."""

    labels: tuple[str, ...]
    confusion: NDArray[np.uint32]  # true class x predicted class
    windows: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    source: str = ""  # what it was scored on

    @property
    def balanced_accuracy(self) -> float:
        return self.recall

    def figures(self) -> dict[str, object]:
        names = ("accuracy", "balanced_accuracy", "precision", "recall", "f1")
        return {name: round(getattr(self, name), 6) for name in names} | {
            "labels": self.labels,
            "confusion": self.confusion.tolist(),
        }


@dataclass(frozen=True)
class Heatmap:
    """The weights, shrunk by the board. A row is a class unless rows were shrunk too."""

    cells: NDArray[np.float32]
    scale: float  # the largest absolute weight
    full_shape: tuple[int, int]


class CurvePoint(NamedTuple):
    """`train` is the running accuracy on windows just before they were learned."""

    samples: int
    accuracy: float
    kind: Literal["train", "validate"]
