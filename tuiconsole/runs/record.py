"""A run's folder: its settings, a line of metrics a round, and the final weights."""

import io
import json
import tempfile
import time
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tuiconsole.home import home, write_whole

FORMAT = 1


class Run:
    def __init__(self, settings: Mapping[str, object]) -> None:
        runs = home() / "runs"
        runs.mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=runs))
        heading = {"format": FORMAT, "tuiconsole": version("tuiconsole")}
        self._write_json("settings.json", heading | dict(settings))

    def add_round(self, metrics: Mapping[str, object]) -> None:
        with (self.folder / "metrics.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(metrics) + "\n")

    def finish(
        self, result: Mapping[str, object], weights: Mapping[str, NDArray[np.float32]]
    ) -> None:
        """`weights` are by board id."""
        archive = io.BytesIO()
        np.savez(archive, allow_pickle=False, **weights)
        write_whole(self.folder / "weights.npz", archive.getvalue())
        self._write_json("result.json", result)

    def _write_json(self, name: str, content: Mapping[str, object]) -> None:
        write_whole(self.folder / name, json.dumps(content, indent=2).encode() + b"\n")
