"""A line for each run, from as little of its folder as that takes."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec

from tuiconsole.errors import InputError
from tuiconsole.runs.record import Run, run_folders

FINISHED, RUNNING, CUT_SHORT, UNREADABLE = "finished", "running", "cut short", "unreadable"
HEADINGS = ("run", "when", "model", "boards", "rounds", "state", "score")


class Entry(msgspec.Struct, frozen=True):
    name: str
    folder: str
    state: str
    started: Annotated[float, msgspec.Meta(ge=0, le=1e11)] | None = None
    model: str = ""
    boards: int = 0
    done: int = 0
    rounds: int = 0
    score: str | None = None
    problem: str | None = None

    def cells(self) -> tuple[str, ...]:
        """Under HEADINGS."""
        if self.problem:
            return (self.name, "", "", "", "", self.state, self.problem)
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.started)) if self.started else ""
        figures = (str(self.boards), f"{self.done}/{self.rounds}")
        return (self.name, when, self.model, *figures, self.state, self.score or "")


def list_runs() -> list[Entry]:
    """Newest first. A run that cannot be read says why, and hides no other."""
    entries = []
    for folder in run_folders():
        try:
            with reading(folder):
                entries.append(entry_of(Run(folder)))
        except InputError as error:
            entries.append(Entry(folder.name, str(folder), UNREADABLE, problem=str(error)))
    return entries


def entry_of(run: Run) -> Entry:
    with reading(run.folder):
        settings, result = run.settings, run.result
        latest = result or _last_round(run.folder)
        fields = {
            "name": run.folder.resolve().name,
            "folder": str(run.folder),
            "state": FINISHED if result else RUNNING if run.running else CUT_SHORT,
            "started": settings.get("started") or _time_in(run.folder.name),
            "model": settings["model"]["name"],
            "boards": sum(place.get("boards", 1) for place in settings["boards"]),  # or a site's
            "done": settings["rounds"] if result else latest.get("round", 0),
            "rounds": settings["rounds"],
            "score": latest.get("score"),
        }
        return msgspec.convert(fields, Entry)


@contextmanager
def reading(folder: object) -> Iterator[None]:
    """A run's files are plain, and may have been edited into any shape."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or folder} cannot be read: {error.strerror}.") from error
    except KeyError as error:
        raise InputError(f"{folder} is damaged: {error} is missing.") from error
    except (AttributeError, TypeError, ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{folder} is damaged: {error}.") from error


def _last_round(folder: Path) -> Any:
    path = folder / "metrics.jsonl"
    whole_lines = path.read_bytes().rsplit(b"\n", 2)[:-1] if path.exists() else []
    return json.loads(whole_lines[-1]) if whole_lines else {}


def _time_in(name: str) -> float | None:
    with suppress(ValueError):
        return time.mktime(time.strptime(name[:15], "%Y%m%d-%H%M%S"))
    return None
