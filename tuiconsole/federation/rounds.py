"""A training run: rounds of learning on every board, merging, checks and checkpoints."""

import asyncio
import statistics
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from tuiconsole.boards.board import Board
from tuiconsole.boards.together import together
from tuiconsole.boards.views import Evaluation, shaped
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.federation import guard, seating, settings
from tuiconsole.federation.central import Central
from tuiconsole.federation.course import Course
from tuiconsole.federation.guard import Approved
from tuiconsole.federation.pairwise import Pairwise
from tuiconsole.federation.plan import Plan, Watcher
from tuiconsole.federation.roster import Member, Roster
from tuiconsole.federation.team import Team, read_outline, read_state
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.runs.record import Run
from tuiconsole.wording import duration, size

# Checkpoints take at most about this part of a run's time.
_CHECKPOINT_SHARE = 0.1
_TIDY_SECONDS = 5


async def train(
    boards: Sequence[Board], plan: Plan, watcher: Watcher | None = None
) -> dict[str, Any]:
    """Runs the plan, and returns the result that `tuiconsole train --json` prints."""
    if not boards:
        raise InputError("There is no board to train: name one with --port, or use --sim N.")
    watcher, started = watcher or Watcher(), time.monotonic()
    watcher.progress(0, "reading")
    course = await asyncio.to_thread(Course, plan, len(boards))
    for note in course.notes:
        watcher.note(note)
    await seating.give_model(boards, course.model, watcher.note)
    if plan.merges_centrally:
        await seating.pool_learning(boards)
    states = await together(map(read_outline if plan.merges_centrally else read_state, boards))
    weights = (await boards[0].weights()).ravel()
    with Run.create(settings.describe(course, boards)) as run:
        start = Checkpoint(0, weights, {b.id: s for b, s in zip(boards, states, strict=True)})
        return await Rounds(course, run, watcher, started).go(boards, start, saved=False)


async def summary(board: Board) -> dict[str, object]:
    """Of a board that is out of reach, only what was last seen."""
    status = await board.refresh() if board.connected else board.seen.status
    return {
        "id": board.id,
        "name": board.name,
        "simulated": board.simulated,
        "samples": status.samples if status else 0,
        "weights_sha256": await board.weights_sha256() if board.connected else None,
    }


class Rounds:
    team: Team

    def __init__(self, course: Course, run: Run, watcher: Watcher, started: float) -> None:
        def note(text: str) -> None:
            run.log("console", text)
            watcher.note(text)

        self.course, self.run, self.control = course, run, watcher.control
        self.watcher, self.note = replace(watcher, note=note), note
        self.roster = Roster(course.plan, self.watcher)
        self._started = started
        self._approved: Approved | None = None
        self._evaluation: Evaluation | None = None
        self._checkpoint_due = 0.0
        self._moved: dict[Member, int] = {}

    async def go(self, boards: Sequence[Board], start: Checkpoint, saved: bool) -> dict[str, Any]:
        """The boards hold the checkpoint's states."""
        self._take_up(boards, start)
        try:
            with self.run.logging(boards[0].connection.log, self.roster.names):
                if not saved:
                    await self._save()
                self._estimate()
                while await self._steer():
                    await self._round(self.control.done)
                return await self._finish()
        except (TuiconsoleError, asyncio.CancelledError) as error:
            await self._tidy_up(error)
            raise
        finally:
            self.control.running = self.control.resting = False
            self.control.on_change()
            await self.roster.close()

    def _take_up(self, boards: Sequence[Board], start: Checkpoint) -> None:
        plan, control = self.course.plan, self.control
        control.rows.clear()
        control.title = f"{self.course.model.name}, {plan.rule if plan.share != 'off' else 'alone'}"
        control.folder, control.done, control.rounds = (
            self.run.folder,
            start.round,
            self.course.rounds,
        )
        control.moved, control.running = start.notes.get("bytes", 0), True
        self._started -= start.notes.get("seconds", 0)
        seats = [board["id"] for board in self.run.settings["boards"]]
        for board in sorted(boards, key=lambda board: seats.index(board.id)):
            done = start.notes.get("behind", {}).get(board.id, start.round)
            self._seat(board, seats.index(board.id), start.states[board.id], done)
        self.roster.seats = len(seats)
        kind = Central if plan.merges_centrally else Pairwise
        self.team = kind(self.course, self.roster, start)
        if "approved" in start.others:
            self._approved = Approved(**start.notes["approved"], weights=start.others["approved"])

    def _seat(self, board: Board, *place: Any) -> Member:
        member = self.roster.seat(board, *place)
        self._moved[member] = board.connection.bytes_moved
        return member

    def _estimate(self) -> None:
        left, weights = self.course.rounds - self.control.done, self.team.bytes_a_round()
        loads = {
            m: left * (weights + self.course.bytes_a_round(m.seat)) for m in self.roster.members
        }
        seconds = {m: load / m.board.connection.bytes_per_second for m, load in loads.items()}
        slowest = max(seconds, key=lambda member: seconds[member])
        # Simulated boards share one machine; real links work side by side.
        shared = sum(t for m, t in seconds.items() if m.board.simulated and not m.board.emulated)
        self.control.seconds_left = max(seconds[slowest], shared)
        self.note(
            f"{left:,} rounds will move about {size(sum(loads.values()))}, which takes "
            f"{duration(self.control.seconds_left)} on these links, plus the time to learn."
        )

    async def _steer(self) -> bool:
        """Carries out the operator's requests. False once all rounds are done."""
        control = self.control
        while control.done < self.course.rounds:
            control.woken.clear()
            while control.joining:
                await self._admit(control.joining.pop(0))
            if control.undoing:
                await self._undo()
            if control.allowed != 0:
                control.allowed, control.resting = control.allowed and control.allowed - 1, False
                return True
            if not control.resting:
                await self._save()
            control.resting = True
            self.watcher.progress(control.done / control.rounds, "paused")
            await control.woken.wait()
        return False

    async def _undo(self) -> None:
        undone = await self.team.undo()
        self.control.undoing = False
        self._tell("The last merge is undone." if undone else "There is no merge to undo.")
        await self._save()

    async def _admit(self, board: Board) -> None:
        course, seat = self.course, self.roster.seats
        try:
            if any(member.board is board for member in self.roster.members):
                raise InputError("it takes part already")
            model = course.model.changed({"origins": max(course.model.origins, seat + 1)})
            present = [member.board for member in self.roster.present]
            await together(each.fitting_layout(model) for each in present)
            await seating.give_model([board], model, self.note)
            state = await read_state(board)
            course.add_seat()
        except TuiconsoleError as error:
            self._tell(f"{board.name} cannot join: {str(error).removesuffix('.')}.")
            return
        if model != course.model:
            course.model = model
            for member in self.roster.present:
                member.state, member.adrift = (await self.team.state_of(member))[0], True
        self._seat(board, seat, state, self.control.done)
        self._tell(f"{board.name} joins at round {self.control.done + 1}.")
        self.run.change_settings(boards=[*self.run.settings["boards"], settings.place_of(board)])
        await self._save()

    async def _round(self, index: int) -> None:
        course, control, started = self.course, self.control, time.monotonic()

        def report(fraction: float, stage: str) -> None:
            name = f"round {index + 1}/{course.rounds}: {stage}"
            self.watcher.progress((index + fraction) / course.rounds, name)

        scored_by_sensor = not (course.data or course.test)
        room = 0.7 if scored_by_sensor else 1
        took_part = await self.team.play(index, lambda done, stage: report(room * done, stage))
        metrics: dict[str, Any] = {"round": index + 1, "rounds": course.rounds}
        if course.validation is not None and guard.is_due(index + 1, course.rounds):
            metrics |= await self._check(index + 1, lambda _: report(room, "checking"))
        if scored_by_sensor:
            self._evaluation = await self.team.score(
                None, lambda done: report(room + (1 - room) * done, "validating"), each=True
            )
            metrics |= _headline(self._evaluation)
        metrics |= self._figures(index, took_part, time.monotonic() - started)
        control.done = index + 1
        control.seconds_left = metrics["seconds"] * (course.rounds - control.done)
        self.run.add_round(metrics)
        checked = "validation" in metrics or scored_by_sensor
        if checked or control.done == course.rounds or time.monotonic() > self._checkpoint_due:
            await self._save()
        self.watcher.round_ended(metrics)

    def _figures(self, index: int, took_part: list[Member], seconds: float) -> dict[str, Any]:
        members, team = self.roster.members, self.team
        for member in members:
            moved = member.board.connection.bytes_moved
            member.row.bytes, self._moved[member] = moved - self._moved[member], moved
            if member not in took_part:
                member.missed.append(index + 1)
        moved = sum(member.row.bytes for member in members)
        self.control.moved += moved
        losses = [member.row.loss for member in took_part if member.row.loss is not None]
        figures = {
            "samples": sum(m.board.seen.status.samples for m in members if m.board.seen.status),
            "loss": statistics.fmean(losses) if losses else None,
            "train_accuracy": team.right / team.tried
            if team.tried and self.course.model.classifies
            else None,
            "bytes": moved,
            "seconds": round(seconds, 4),
            "left_out": {m.board.name: m.row.trouble for m in members if m not in took_part}
            or None,
            "boards": [
                {k: v for k, v in asdict(m.row).items() if k not in ("state", "trouble")}
                for m in took_part
            ],
        }
        return {name: value for name, value in figures.items() if value is not None}

    async def _check(self, done: int, progress: Any) -> dict[str, Any]:
        plan, model, best = self.course.plan, self.course.model, self._approved
        evaluation = await self.team.score(self.course.validation, progress, plan.share == "off")
        found = f"Round {done}, on the validation data: {evaluation.headline}"
        averaged = plan.share != "off" and not model.has_ledger
        may_roll_back = averaged and (model.dfa is None or model.dfa.roll_back)
        if best and may_roll_back and best.clearly_beats(evaluation):
            await self.team.replace_weights(best.weights)
            self._tell(f"{found}, a clear drop. The model of round {best.round} is back.")
            return {"validation": best.merit, "rejected": guard.merit(evaluation)}
        if not best or guard.merit(evaluation) >= best.merit:
            self._approved = Approved(done, guard.merit(evaluation), self.team.weights)
        self._tell(f"{found}.")
        return {"validation": guard.merit(evaluation)}

    async def _save(self) -> None:
        started, best = time.monotonic(), self._approved
        checkpoint = await self.team.checkpoint(self.control.done)
        checkpoint.notes |= {"bytes": self.control.moved, "seconds": started - self._started}
        if best:
            checkpoint.notes["approved"] = {"round": best.round, "merit": best.merit}
            checkpoint.others["approved"] = best.weights
        self.run.add_checkpoint(checkpoint)
        self._checkpoint_due = started + (time.monotonic() - started) / _CHECKPOINT_SHARE

    async def _finish(self) -> dict[str, Any]:
        course, members = self.course, self.roster.members
        self.watcher.progress(1, "saving")
        self.control.before_merge = await self.team.finish()
        evaluation, alone = self._evaluation, course.plan.share == "off"
        # Streaming the test set is the dearest step on a real link, so it is done once.
        if course.test:
            evaluation = await self.team.score(
                course.test.whole(), lambda done: self.watcher.progress(done, "testing"), alone
            )
        found = await self.roster.attend(lambda member: summary(member.board))
        self.control.moved += sum(m.board.connection.bytes_moved - self._moved[m] for m in members)
        result = (
            evaluation.figures() if evaluation else {"accuracy": None, "balanced_accuracy": None}
        ) | {
            "tested_on": evaluation.source if evaluation else None,
            "score": evaluation.headline if evaluation else None,
            "model": course.model.name,
            "rounds": course.rounds,
            "seconds": round(time.monotonic() - self._started, 3),
            "bytes": self.control.moved,
            "run": str(self.run.folder),
            "boards": [
                (found.get(m) or await summary(m.board)) | {"missed_rounds": m.missed}
                for m in members
            ],
        }
        merged = shaped(self.team.weights.tobytes(), course.model)
        weights = {m.board.id: await m.board.weights() if alone else merged for m in found}
        self.run.finish(result, weights)
        return result

    async def _tidy_up(self, error: BaseException) -> None:
        """A board that was left out may hold junk, and the others have work that is not saved."""

        async def tidy(member: Member) -> None:
            with suppress(TuiconsoleError):
                if member.adrift:
                    await self.team.ready(member)
                await member.board.persist()

        with suppress(TimeoutError):
            async with asyncio.timeout(_TIDY_SECONDS):
                await together(tidy(m) for m in self.roster.members if m.board.connected)
        cause = "Stopped." if isinstance(error, asyncio.CancelledError) else str(error)
        self.run.log("console", cause)
        if self.run.checkpoints():
            self._tell(f"`resume {self.run.folder.name}` goes on from the last checkpoint.")

    def _tell(self, event: str) -> None:
        self.control.event = event
        self.note(event)


def _headline(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "score": evaluation.headline,
        "balanced_accuracy": evaluation.figures()["balanced_accuracy"],
    }
