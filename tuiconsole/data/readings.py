"""One file's values as written, before units and rate are settled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data.columns import quantity_of


@dataclass
class Readings:
    path: Path
    channels: tuple[str, ...]
    values: NDArray[np.float32]
    times: NDArray[np.float64] | None  # never decreasing
    stated_units: Mapping[str, str]  # by channel, and for TIME

    def indices(self, channels: Sequence[str]) -> list[int]:
        keys = [channel.casefold() for channel in self.channels]
        return [keys.index(channel.casefold()) for channel in channels]

    def channels_of(self, quantity: str) -> list[str]:
        return sorted(channel for channel in self.channels if quantity_of(channel) == quantity)

    def axes(self, quantity: str) -> NDArray[np.float32]:
        return self.values[:, self.indices(self.channels_of(quantity))]
