"""What every reader of recordings returns."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Recording:
    """Evenly spaced samples of one wearer doing one thing."""

    label: str
    wearer: str
    path: Path
    samples: NDArray[np.float32]  # rows x channels, C order, finite, in g, deg/s and uT


@dataclass(frozen=True)
class Dataset:
    """Recordings with the same channels and rate."""

    recordings: tuple[Recording, ...]
    channels: tuple[str, ...]
    rate_hz: float
    notes: tuple[str, ...] = ()
    test: "Dataset | None" = None  # what the source sets aside for testing

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({recording.label for recording in self.recordings}))

    @property
    def wearers(self) -> tuple[str, ...]:
        return tuple(sorted({recording.wearer for recording in self.recordings}))

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of the content, which stays the same when the folder is moved or renamed."""
        digest = hashlib.sha256(json.dumps([self.channels, float(self.rate_hz)]).encode())
        # Wearers count by rank, because loose files take their wearer's name from the folder.
        rank = {wearer: index for index, wearer in enumerate(self.wearers)}
        for recording in self.recordings:
            heading = [recording.label, rank[recording.wearer], len(recording.samples)]
            digest.update(json.dumps(heading).encode())
            digest.update(recording.samples.astype("<f4", copy=False).tobytes())
        return digest.hexdigest()
