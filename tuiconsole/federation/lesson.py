"""Data in a model's terms, ready to be dealt to boards."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tuiconsole.boards.streams import Data, Labelled
from tuiconsole.data import splits
from tuiconsole.data.examples import Examples
from tuiconsole.data.recordings import Dataset, Recording


@dataclass
class Lesson:
    """A list of takes, or an array of examples."""

    source: Dataset | Examples
    takes: list[Recording] = field(default_factory=list)
    x: NDArray[np.generic] | None = None
    y: NDArray[np.int64] | None = None
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.notes += self.source.notes

    def __len__(self) -> int:
        return len(self.takes if self.x is None else self.x)

    def only(self, chosen: NDArray[np.intp]) -> "Lesson":
        if self.x is None:
            return replace(self, takes=[self.takes[index] for index in chosen])
        return replace(self, x=self.x[chosen], y=None if self.y is None else self.y[chosen])

    def part_in(self, other: "Lesson | None") -> float:
        """The fraction of these takes or examples that the other has too."""
        theirs = set(other._digests()) if other else set()
        return sum(digest in theirs for digest in self._digests()) / len(self)

    def _digests(self) -> list[int]:
        items = (take.samples for take in self.takes) if self.x is None else self.x
        return [hash(np.asarray(item, np.float32).tobytes()) for item in items]

    def size(self, chosen: NDArray[np.intp]) -> int:
        """In bytes."""
        if self.x is None:
            return sum(self.takes[index].samples.nbytes for index in chosen)
        return self.x[:1].nbytes * len(chosen)

    def whole(self) -> Data:
        if isinstance(self.source, Dataset):
            return [(recording.label, recording.samples) for recording in self.source.recordings]
        return self.pick(slice(None))

    def pick(self, chosen: NDArray[np.intp] | slice) -> Data:
        if self.x is not None:
            return Labelled(self.x[chosen], None if self.y is None else self.y[chosen])
        indices = np.arange(len(self.takes))[chosen]
        return [(self.takes[i].label, self.takes[i].samples) for i in indices]

    def deal(self, boards: int, split: str | None, seed: int) -> list[NDArray[np.intp]]:
        """The shuffled indices that each board learns from."""
        if self.x is not None:
            return splits.deal_examples(self.y, len(self.x), boards, split, seed)
        index = {id(take): i for i, take in enumerate(self.takes)}
        hands = splits.deal(self.takes, boards, split, seed)
        return [np.array([index[id(take)] for take in hand]) for hand in hands]
