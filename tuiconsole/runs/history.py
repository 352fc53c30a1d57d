"""All that a run recorded but its weights, checked and ready to show."""

import math
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from tuiconsole.profiles import files
from tuiconsole.profiles.models import Model
from tuiconsole.runs.listing import entry_of, reading
from tuiconsole.runs.record import find_run
from tuiconsole.wording import duration, size


class Measure(NamedTuple):
    key: str
    title: str
    is_fraction: bool

    def written(self, value: float) -> str:
        return f"{value:.1%}" if self.is_fraction else f"{value:.4g}"


MEASURES = (
    Measure("balanced_accuracy", "Sensor: balanced accuracy", True),
    Measure("validation", "Validation: balanced accuracy", True),
    Measure("validation_error", "Validation: reconstruction error", False),
    Measure("train_accuracy", "Training: accuracy", True),
    Measure("loss", "Training: loss", False),
)
_FIGURES = (
    *(Measure(k, k, True) for k in ("accuracy", "precision", "recall")),
    Measure("balanced_accuracy", "balanced accuracy", True),
    Measure("f1", "F1", True),
    Measure("reconstruction_error", "reconstruction error", False),
    Measure("auc", "AUC", False),
)
# These say nothing of how a run learns.
_INCIDENTAL = ("format", "started", "boards", "seats", "model")


class Confusion(msgspec.Struct):
    labels: tuple[str, ...] = ()
    confusion: tuple[tuple[Annotated[int, msgspec.Meta(ge=0)], ...], ...] = ()

    def __post_init__(self) -> None:
        if {len(self.confusion), *map(len, self.confusion)} != {len(self.labels)}:
            raise ValueError("the confusion matrix does not fit the labels")


class History:
    def __init__(self, name: str | Path | None = None) -> None:
        """Finds the run as `find_run` does."""
        with reading(name or "The newest run"):
            self.run = run = find_run(name)
        self.entry = entry_of(run)
        with reading(run.folder):
            self.model = files.validate(run.settings["model"], Model, run.folder / "settings.json")
            self.result = run.result or {}
            self.scored = msgspec.convert(self.result, Confusion)
            self.boards = {
                str(b["id"]): str(b.get("name", b["id"])) for b in run.settings["boards"]
            }
            self.alone = run.settings["share"] == "off"
            self.metrics = [self._row(line) for line in run.metrics()]
            self.curves = {m: points for m in MEASURES if (points := self._curve(m.key))}
            self.best = run.best_round()
            self.figures = self._figures()
            self.settings = self._settings()

    def _row(self, line: dict[str, Any]) -> dict[str, Any]:
        """Flat. An autoencoder's checks are stored negated, so that higher is better."""
        row = {key: value for key, value in line.items() if key not in ("boards", "left_out")}
        row["round"] = int(row["round"])
        if not self.model.classifies:
            checks = [key for key in ("validation", "rejected") if key in row]
            row |= {f"{key}_error": -row.pop(key) for key in checks}
        for board in line.get("boards", ()):
            own = ((key, value) for key, value in board.items() if value is not None)
            row |= {f"{key}[{board['name']}]": value for key, value in own if key != "name"}
        return row | {f"left_out[{name}]": why for name, why in line.get("left_out", {}).items()}

    def _curve(self, key: str) -> list[tuple[int, float]]:
        known = ((row["round"], row[key]) for row in self.metrics if row.get(key) is not None)
        return [(done, value) for done, value in known if math.isfinite(value)]

    def _figures(self) -> dict[str, str]:
        entry, result = self.entry, self.result
        figures = {"state": entry.state, "rounds done": f"{entry.done} of {entry.rounds}"}
        if result.get("tested_on"):
            figures["tested on"] = str(result["tested_on"])
        figures |= {
            m.title: m.written(result[m.key]) for m in _FIGURES if result.get(m.key) is not None
        }
        for title, key, written in (("took", "seconds", duration), ("moved", "bytes", size)):
            if key in result:
                figures[title] = written(result[key])
        return figures

    def _settings(self) -> dict[str, str]:
        recorded, model = self.run.settings, msgspec.to_builtins(self.model)
        if self.model.dfa and (extractor := self.model.dfa.extractor):
            model["dfa"]["extractor"]["weights"] = f"CRC-32 {zlib.crc32(extractor.weights):08x}"
        del model["description"], model["seed"]
        for unused in ("channels", "rate_hz", "window", "hop") if self.model.input else ():
            del model[unused]
        simulated = sum(bool(place.get("simulated")) for place in recorded["boards"])
        settings = {
            "model": model.pop("name"),
            "seed": self.model.seed,
            "boards": f"{self.entry.boards}" + f" ({simulated} simulated)" * bool(simulated),
            **{key: value for key, value in recorded.items() if key not in _INCIDENTAL},
        }
        return dict(_flat(settings)) | dict(_flat(model, "model."))


def _flat(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif not isinstance(value, list | tuple):
            if value is not None:
                yield f"{prefix}{key}", str(value)
        elif value and isinstance(value[0], Mapping):
            for number, layer in enumerate(value, 1):
                parts = (f"{name} {setting}" for name, setting in layer.items() if setting)
                yield f"{prefix}{key}.{number}", ", ".join(parts)
        elif value:
            yield f"{prefix}{key}", ", ".join(map(str, value))
