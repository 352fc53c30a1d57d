"""Scores the merged model on validation data a few times a run, and spots a clear drop."""

import math
from typing import Any

from tuiconsole.boards.streams import Progress
from tuiconsole.boards.views import Evaluation
from tuiconsole.federation.team import Team
from tuiconsole.runs.checkpoint import Checkpoint

_CHECKS = 5
_CLEAR_DROP = 0.05
_STANDARD_ERRORS = 3
_CLEAR_RISE = 1.5  # of a reconstruction error


class Guard:
    """It remembers the best model that a check has seen."""

    def __init__(self, team: Team[Any], start: Checkpoint) -> None:
        self._team, self._course = team, team.course
        self._best: dict[str, Any] | None = start.notes.get("approved")
        self._weights = start.others.get("approved", start.weights)

    def is_due(self, done: int) -> bool:
        before, now = (count * _CHECKS // self._course.rounds for count in (done - 1, done))
        return self._course.validation is not None and now > before

    def add_to(self, checkpoint: Checkpoint) -> None:
        if self._best:
            checkpoint.notes["approved"], checkpoint.others["approved"] = self._best, self._weights

    async def check(self, done: int, progress: Progress) -> tuple[dict[str, float], str]:
        """The round's metrics, and what to tell the operator."""
        evaluation, best = await self._team.score(self._course.validation, progress), self._best
        merit = evaluation.balanced_accuracy if evaluation.labels else -evaluation.loss
        found = f"Round {done}, on the validation data: {evaluation.headline}"
        if best and self._may_roll_back() and _is_clear_drop(best["merit"], merit, evaluation):
            await self._team.replace_weights(self._weights)
            told = f"{found}, a clear drop. The model of round {best['round']} is back."
            return {"validation": best["merit"], "rejected": merit}, told
        if not best or merit >= best["merit"]:
            self._best, self._weights = {"round": done, "merit": merit}, self._team.weights
        return {"validation": merit}, f"{found}."

    def _may_roll_back(self) -> bool:
        model = self._course.model
        averaged = self._course.plan.share != "off" and not model.has_ledger
        return averaged and (model.dfa is None or model.dfa.roll_back)


def _is_clear_drop(best: float, now: float, evaluation: Evaluation) -> bool:
    if not evaluation.labels:
        return now < _CLEAR_RISE * best
    variance = (now * (1 - now) + best * (1 - best)) / evaluation.windows
    return best - now > max(_CLEAR_DROP, _STANDARD_ERRORS * math.sqrt(variance))
