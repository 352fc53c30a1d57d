"""A run's folder: settings, a line of metrics a round, a log, checkpoints, and the result."""

import io
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from tuiconsole import system
from tuiconsole.boards.log import Line, Log, harmless
from tuiconsole.boards.views import Weights
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.home import DRAFT, append_whole, expanded, home, write_whole
from tuiconsole.runs import thinning
from tuiconsole.runs.checkpoint import Checkpoint, DamagedError, require_format

FORMAT = 1
LATEST = "latest"
WANTED = ".wanted"  # a file by which another console asks for a run
HELD: set[Path] = set()  # the runs that this process is running
_LOCK_SECONDS = 0.1


class Run:
    """Anyone may read a run. To write to it, hold it with `with`."""

    def __init__(self, folder: Path, settings: dict[str, Any] | None = None) -> None:
        self.folder = folder
        self.settings = settings or self._read_json("settings.json")
        require_format(folder, self.settings.get("format", 0), FORMAT)
        self._lock, self._is_new = -1, settings is not None
        self._merits: dict[int, float] = {}

    @classmethod
    def create(cls, settings: Mapping[str, Any]) -> Self:
        """It is no run to others until its first checkpoint is in."""
        from importlib.metadata import version  # slow to load

        runs = home() / "runs"
        runs.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=runs))
        heading = {"format": FORMAT, "tuiconsole": version("tuiconsole"), "started": time.time()}
        return cls(folder, heading | dict(settings))

    def __enter__(self) -> Self:
        # Someone who asks whether it is running holds the lock for an instant.
        if (lock := system.lock(self.folder, _LOCK_SECONDS)) is None:
            raise TuiconsoleError(f"Run {self.folder.name} is still running.")
        self._lock = lock
        HELD.add(self.folder)
        (self.folder / WANTED).unlink(missing_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        HELD.discard(self.folder)
        os.close(self._lock)
        if self._is_new and not (self.folder / "settings.json").exists():
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def running(self) -> bool:
        return system.is_locked(self.folder)

    @property
    def wanted(self) -> bool:
        return (self.folder / WANTED).exists()

    @property
    def result(self) -> dict[str, Any] | None:
        return self._read_json("result.json") if (self.folder / "result.json").exists() else None

    def metrics(self) -> list[dict[str, Any]]:
        """A last line that a power cut left unfinished is none."""
        path = self.folder / "metrics.jsonl"
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        try:
            return [json.loads(line) for line in lines]
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}.") from error

    def checkpoints(self) -> dict[int, Path]:
        """By round, oldest first."""
        paths = (self.folder / "checkpoints").glob("round-[0-9]*.npz")
        numbered = ((path.stem.removeprefix("round-"), path) for path in paths)
        return dict(sorted((int(number), path) for number, path in numbered if number.isdecimal()))

    def best_round(self) -> int | None:
        """Of the checkpoints that were scored, but never on the test set."""
        merits = self._merits or _merits(self.metrics())
        scored = [done for done in self.checkpoints() if done in merits]
        return max(scored, key=lambda done: (merits[done], done), default=None)

    def add_round(self, metrics: dict[str, Any]) -> None:
        with self._writing():
            append_whole(self.folder / "metrics.jsonl", _line(metrics))
        self._merits |= _merits([metrics])

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        with self._writing():
            path = self.folder / "checkpoints" / f"round-{checkpoint.round:06}.npz"
            write_whole(path, checkpoint.encode())
            if not (self.folder / "settings.json").exists():
                self.change_settings()
        kept, best = self.checkpoints(), self.best_round() if self._merits else None
        for done in thinning.spare(list(kept), self.settings["rounds"], best):
            with suppress(PermissionError):  # Windows keeps it while it is read, so until next time
                kept[done].unlink()

    def rewind(self, note: Callable[[str], None]) -> Checkpoint:
        """The last checkpoint that is whole. Removes the metrics that were written after it."""
        for path in reversed(self.checkpoints().values()):
            try:
                checkpoint = Checkpoint.read(path)
                break
            except DamagedError as error:
                note(f"{error} It is set aside.")
                system.replace(path, path.with_suffix(".damaged"))
        else:
            raise InputError(f"Run {self.folder.name} has no checkpoint to go on from.")
        metrics = [line for line in self.metrics() if line["round"] <= checkpoint.round]
        self._merits = _merits(metrics)
        for draft in self.folder.rglob(f".*{DRAFT}"):
            draft.unlink()
        with self._writing():
            write_whole(self.folder / "metrics.jsonl", b"".join(map(_line, metrics)))
        return checkpoint

    def change_settings(self, **changes: object) -> None:
        self.settings |= changes
        self._write_json("settings.json", self.settings)

    def finish(self, result: Mapping[str, object], weights: Mapping[str, Weights]) -> None:
        """`weights` are by board id."""
        archive = io.BytesIO()
        np.savez(archive, allow_pickle=False, **weights)
        with self._writing():
            write_whole(self.folder / "weights.npz", archive.getvalue())
        self._write_json("result.json", result)

    def log(self, source: str, text: str) -> None:
        # A full disk is reported by the next checkpoint, which matters more.
        with suppress(OSError):
            line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {harmless(f'{source}: {text}')}\n"
            append_whole(self.folder / "log.txt", line.encode(errors="backslashreplace"))

    @contextmanager
    def logging(self, log: Log, sources: Callable[[], Container[str]]) -> Iterator[None]:
        def copy(line: Line) -> None:
            if line.source in sources():
                self.log(line.source, line.text)

        log.listeners.append(copy)
        try:
            yield
        finally:
            log.listeners.remove(copy)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kept = max(self.checkpoints(), default=None)
            safe = "" if kept is None else f" The checkpoint of round {kept} is intact."
            raise TuiconsoleError(
                f"Cannot write to {self.folder}: {error.strerror}.{safe}"
            ) from error

    def _read_json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{self.folder} is not a run, or its {name} is damaged.") from error

    def _write_json(self, name: str, content: Mapping[str, object]) -> None:
        with self._writing():
            write_whole(self.folder / name, json.dumps(content, indent=2).encode() + b"\n")


def run_folders() -> list[Path]:
    """Newest first."""
    return sorted((path.parent for path in (home() / "runs").glob("*/settings.json")), key=_age)


def _age(folder: Path) -> float:
    """By what the settings say, as a name may be changed, and is in local time."""
    try:
        return -float(json.loads((folder / "settings.json").read_bytes())["started"])
    except (OSError, ValueError, KeyError, TypeError):
        return -folder.stat().st_mtime


def find_run(name: str | Path | None = None) -> Run:
    """By its folder, its name, or a part of its name that no other has. By default the newest."""
    name = None if name == LATEST else name
    if name and (expanded(name) / "settings.json").exists():
        return Run(expanded(name))
    matches = [folder for folder in run_folders() if not name or str(name) in folder.name]
    matches = [folder for folder in matches if folder.name == name] or matches
    if not matches:
        raise InputError(f"There is no run '{name}'." if name else "There is no run yet.")
    if name and matches[1:]:
        raise InputError(f"'{name}' is in the names of {len(matches)} runs; give more of it.")
    return Run(matches[0])


def _line(metrics: Mapping[str, object]) -> bytes:
    return json.dumps(metrics).encode() + b"\n"


def _merits(metrics: list[dict[str, Any]]) -> dict[int, float]:
    found = {m["round"]: m.get("validation", m.get("balanced_accuracy")) for m in metrics}
    return {done: merit for done, merit in found.items() if merit is not None}
