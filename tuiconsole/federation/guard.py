"""Scores the merged model on validation data a few times a run, and spots a clear drop."""

import math
from dataclasses import dataclass

from tuiconsole.boards.views import Evaluation, Weights

_CHECKS = 5
_CLEAR_DROP = 0.05
_STANDARD_ERRORS = 3
_CLEAR_RISE = 1.5  # of a reconstruction error


def is_due(done: int, rounds: int) -> bool:
    return done * _CHECKS // rounds > (done - 1) * _CHECKS // rounds


def merit(evaluation: Evaluation) -> float:
    """Higher is better."""
    return evaluation.balanced_accuracy if evaluation.labels else -evaluation.loss


@dataclass(frozen=True)
class Approved:
    """The best model that a check has seen."""

    round: int
    merit: float
    weights: Weights

    def clearly_beats(self, evaluation: Evaluation) -> bool:
        now = merit(evaluation)
        if not evaluation.labels:
            return now < _CLEAR_RISE * self.merit
        variance = (now * (1 - now) + self.merit * (1 - self.merit)) / evaluation.windows
        return self.merit - now > max(_CLEAR_DROP, _STANDARD_ERRORS * math.sqrt(variance))
