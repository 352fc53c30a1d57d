"""One file's values as written, before units and rate are settled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data.columns import quantity_of


@dataclass(frozen=True)
class Span:
    """Rows that are one recording. A label of "" marks rows that have none."""

    start: int
    stop: int
    label: str | None = None
    wearer: str | None = None


@dataclass
class Readings:
    path: Path
    channels: tuple[str, ...]
    values: NDArray[np.float32]
    times: NDArray[np.float64] | None  # never decreasing within a span
    stated_units: Mapping[str, str]  # by channel, and for TIME; unknown ones as written
    spans: list[Span] = field(default_factory=list)  # none in a file that is one recording

    @property
    def has_labels(self) -> bool:
        return any(span.label is not None for span in self.spans)

    def part(self, span: Span) -> "Readings":
        rows = slice(span.start, span.stop)
        times = None if self.times is None else self.times[rows]
        if times is not None and len(self.spans) > 1 and times[0] == times[-1]:
            times = times[:1]  # Too brief for the clock to tick.
        return replace(self, values=self.values[rows], times=times, spans=[])

    def indices(self, channels: Sequence[str]) -> list[int]:
        keys = [channel.casefold() for channel in self.channels]
        return [keys.index(channel.casefold()) for channel in channels]

    def channels_of(self, quantity: str) -> list[str]:
        return sorted(channel for channel in self.channels if quantity_of(channel) == quantity)

    def axes(self, quantity: str) -> NDArray[np.float32]:
        return self.values[:, self.indices(self.channels_of(quantity))]
