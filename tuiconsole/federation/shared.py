"""The model that rounds carry forward, and the step back from its last merge."""

import random
import zlib

import numpy as np

from tuiconsole.boards.views import Weights


class Shared:
    """`tag` is new with every change, and names the round that an update belongs to."""

    def __init__(self, weights: Weights, mean: Weights | None = None) -> None:
        self.replace(weights)
        self.mean = weights if mean is None else mean

    def replace(self, weights: Weights) -> None:
        self.weights, self.mean, self.raw = weights, weights, weights.tobytes()
        self.crc, self.tag = zlib.crc32(self.raw), random.getrandbits(32) | 1
        self.before: Weights | None = None

    def advance(self, mean: Weights, look_ahead: int) -> None:
        """Integer weights go `look_ahead` per cent further than the mean has moved."""
        before, weights = self.weights, mean
        if look_ahead:
            further = ((mean.astype(np.int32) - self.mean) * look_ahead + 50) // 100
            weights = (mean + further).clip(-32768, 32767).astype(mean.dtype)
        self.replace(weights)
        self.before, self.mean = before, mean

    def undo(self) -> bool:
        if (before := self.before) is not None:
            self.replace(before)
        return before is not None
