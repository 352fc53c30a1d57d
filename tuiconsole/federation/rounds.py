"""The loop of a run: rounds, the operator's requests, checks, metrics and checkpoints."""

import asyncio
import statistics
import time
from collections import deque
from dataclasses import asdict, replace
from typing import Any

from tuiconsole.boards.views import Evaluation
from tuiconsole.errors import TuiconsoleError
from tuiconsole.federation.course import Course
from tuiconsole.federation.guard import Guard
from tuiconsole.federation.plan import Watcher
from tuiconsole.federation.roster import Member, Peer
from tuiconsole.federation.team import Team
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.runs.record import Run
from tuiconsole.wording import duration, size

# Checkpoints take at most about this part of a run's time.
_CHECKPOINT_SHARE = 0.1
_ROUNDS_FOR_THE_PACE = 20


class Rounds:
    team: Team[Any]
    _guard: Guard

    def __init__(self, course: Course, run: Run, watcher: Watcher, started: float) -> None:
        def note(text: str) -> None:
            run.log("console", text)
            watcher.note(text)

        self.course, self.run, self.control = course, run, watcher.control
        self.watcher = replace(watcher, note=note)
        self._started = started
        self._evaluation: Evaluation | None = None
        self._checkpoint_due = 0.0
        self._paces: deque[float] = deque(maxlen=_ROUNDS_FOR_THE_PACE)

    async def go(self, team: Team[Any], start: Checkpoint) -> dict[str, Any]:
        plan, control = self.course.plan, self.control
        self.team, self._guard = team, Guard(team, start)
        self._started -= start.notes.get("seconds", 0)
        control.title = f"{self.course.model.name}, {plan.rule if plan.share != 'off' else 'alone'}"
        control.folder, control.running = self.run.folder, True
        control.done, control.rounds = start.round, self.course.rounds
        control.moved = start.notes.get("bytes", 0)
        try:
            if not self.run.checkpoints():
                await self._save()
            self._estimate()
            while await self._steer():
                await self._round(control.done)
            return await self._finish()
        except (TuiconsoleError, asyncio.CancelledError) as error:
            self.run.log("console", str(error) or "Stopped.")
            await team.abandon()
            if self.run.checkpoints():
                self._tell(f"`resume {self.run.folder.name}` goes on from the last checkpoint.")
            raise
        finally:
            control.running = control.resting = False
            control.on_change()

    def _estimate(self) -> None:
        left, (moved, seconds) = self.course.rounds - self.control.done, self.team.estimate()
        self.control.seconds_left = left * seconds
        self.watcher.note(
            f"{left:,} round{'s' * (left != 1)} will move about {size(left * moved)}, which takes "
            f"{duration(left * seconds)} on these links, plus the time to learn."
        )

    async def _steer(self) -> bool:
        """Carries out the operator's requests. False once all rounds are done."""
        control = self.control
        while control.done < self.course.rounds:
            control.woken.clear()
            if self.run.wanted:
                await self._save()
                raise TuiconsoleError("Another console takes the run over.")
            while control.joining:
                await self._admit(control.joining.pop(0))
            if control.undoing:
                undone = await self.team.undo()
                self._tell("The last merge is undone." if undone else "There is no merge to undo.")
            if control.allowed == 0 or control.undoing:
                await self.team.rest()
                await self._save()
                control.undoing = False
            if control.allowed != 0:
                control.allowed, control.resting = control.allowed and control.allowed - 1, False
                return True
            control.resting = True
            self.watcher.progress(control.done / control.rounds, "paused")
            await control.woken.wait()
        return False

    async def _admit(self, peer: Peer) -> None:
        try:
            place = await self.team.admit(peer, self.control.done)
        except TuiconsoleError as error:
            self._tell(f"{peer.name} cannot join: {str(error).removesuffix('.')}.")
            return
        self._tell(f"{peer.name} joins at round {self.control.done + 1}.")
        # In this order, the settings never name one whom the checkpoint lacks.
        await self._save()
        if place:
            self.run.change_settings(boards=[*self.run.settings["boards"], place])

    async def _round(self, index: int) -> None:
        course, control, started = self.course, self.control, time.monotonic()

        def report(fraction: float, stage: str) -> None:
            name = f"round {index + 1}/{course.rounds}: {stage}"
            self.watcher.progress((index + fraction) / course.rounds, name)

        room = 0.7 if course.is_live else 1
        took_part = await self.team.play(index, lambda done, stage: report(room * done, stage))
        metrics: dict[str, Any] = {"round": index + 1, "rounds": course.rounds}
        if checked := self._guard.is_due(index + 1):
            found, told = await self._guard.check(index + 1, lambda _: report(room, "checking"))
            metrics |= found
            self._tell(told)
        if course.is_live:
            self._evaluation = score = await self.team.score(
                None, lambda done: report(room + (1 - room) * done, "validating")
            )
            metrics["score"] = score.headline
            metrics["balanced_accuracy"] = score.figures()["balanced_accuracy"]
        self._paces.append(time.monotonic() - started)
        metrics |= self._figures(index, took_part)
        control.done = index + 1
        control.seconds_left = statistics.fmean(self._paces) * (course.rounds - control.done)
        self.run.add_round(metrics)
        is_due = control.done == course.rounds or time.monotonic() > self._checkpoint_due
        if is_due or checked or course.is_live:
            await self._save()
        self.watcher.round_ended(metrics)

    def _figures(self, index: int, took_part: list[Member[Peer]]) -> dict[str, Any]:
        team, members = self.team, self.team.roster.members
        absent = [member for member in members if member not in took_part]
        for member in absent:
            member.missed.append(index + 1)
        losses = [member.row.loss for member in took_part if member.row.loss is not None]
        classified = team.tried and self.course.model.classifies
        figures = {
            "samples": sum(member.peer.samples for member in members),
            "loss": statistics.fmean(losses) if losses else None,
            "train_accuracy": team.right / team.tried if classified else None,
            "bytes": self._count_bytes(),
            "seconds": round(self._paces[-1], 4),
            "left_out": {member.peer.name: member.row.trouble for member in absent} or None,
            "boards": [
                {k: v for k, v in asdict(member.row).items() if k not in ("state", "trouble")}
                for member in took_part
            ],
        }
        return {name: value for name, value in figures.items() if value is not None}

    def _count_bytes(self) -> int:
        members = self.team.roster.members
        for member in members:
            moved = member.peer.bytes_moved
            member.row.bytes, member.moved = moved - member.moved, moved
        self.control.moved += (total := sum(member.row.bytes for member in members))
        return total

    async def _save(self) -> None:
        started = time.monotonic()
        checkpoint = await self.team.checkpoint(self.control.done)
        checkpoint.notes |= {"bytes": self.control.moved, "seconds": started - self._started}
        self._guard.add_to(checkpoint)
        self.run.add_checkpoint(checkpoint)
        self._checkpoint_due = started + (time.monotonic() - started) / _CHECKPOINT_SHARE

    async def _finish(self) -> dict[str, Any]:
        self.watcher.progress(1, "saving")
        ending = await self.team.end(self.watcher.progress)
        self.control.moved += sum(m.peer.bytes_moved - m.moved for m in self.team.roster.members)
        result = scores(ending.evaluation or self._evaluation, self.course.test_name) | {
            "model": self.course.model.name,
            "rounds": self.course.rounds,
            "seconds": round(time.monotonic() - self._started, 3),
            "bytes": self.control.moved,
            "run": str(self.run.folder),
            **ending.listed,
        }
        self.run.finish(result, ending.weights)
        return result

    def _tell(self, event: str) -> None:
        self.control.event = event
        self.watcher.note(event)


def scores(evaluation: Evaluation | None, test_name: str | None = None) -> dict[str, Any]:
    if evaluation is None:
        return dict.fromkeys(("accuracy", "balanced_accuracy", "tested_on", "score"))
    tested_on = test_name or evaluation.source
    return evaluation.figures() | {"tested_on": tested_on, "score": evaluation.headline}
