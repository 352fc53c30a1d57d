"""Jobs that carry on after their terminal has gone, and how a later console takes one over."""

import asyncio
import json
import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tuiconsole import system
from tuiconsole.home import home, write_whole
from tuiconsole.runs.record import HELD, WANTED

_LOOK_SECONDS = 0.1
_UPDATE_SECONDS = 0.5


@dataclass(frozen=True)
class Orphan:
    lock: Path
    doing: str
    run: Path | None

    @property
    def summary(self) -> str:
        return f"{self.doing} (process {self.lock.stem})"

    async def take_over(self) -> None:
        """Returns once its process has let go of the boards: at the next checkpoint, or its end."""
        wanted = self.run / WANTED if self.run else None
        try:
            if wanted:
                wanted.touch()
            while system.is_locked(self.lock):
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            if wanted:
                wanted.unlink(missing_ok=True)


def orphans() -> list[Orphan]:
    found = []
    for notice in sorted((home() / "jobs").glob("[0-9]*.json")):
        with suppress(OSError, ValueError, KeyError):
            if system.is_locked(lock := notice.with_suffix(".lock")):
                told = json.loads(notice.read_bytes())
                found.append(Orphan(lock, told["doing"], told["run"] and Path(told["run"])))
            else:
                notice.unlink()
                lock.unlink()
    return found


async def announce(doing: Callable[[], str]) -> None:
    """Until cancelled. The lock stays until the process ends, since its ports may too."""
    lock, told = home() / "jobs" / f"{os.getpid()}.lock", b""
    with suppress(OSError):  # the job matters more than its notice
        lock.parent.mkdir(parents=True, exist_ok=True)
        system.lock(lock, math.inf)
        while True:
            run = next((str(folder.resolve()) for folder in HELD), None)
            if (now := json.dumps({"doing": doing(), "run": run}).encode()) != told:
                write_whole(lock.with_suffix(".json"), told := now)
            await asyncio.sleep(_UPDATE_SECONDS)
