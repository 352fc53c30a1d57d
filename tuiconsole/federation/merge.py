"""Merge rules. None depends on the order in which updates arrive."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tuiconsole.boards.views import Weights


class Rule(NamedTuple):
    """A mean, unless it has `combine`, which takes every update, one to a row."""

    help: str
    combine: Callable[[Weights], Weights] | None = None
    by_samples: bool = False
    integers_only: bool = False


RULES = {
    "weighted": Rule("the mean, weighted by the round's samples", by_samples=True),
    "integer": Rule("the plain mean, truncated", integers_only=True),
    "median": Rule("for a fleet with a bad board", lambda rows: np.median(rows, axis=0)),
}
# Boards merge ledgers themselves, so that rule is only a name here.
NAMES = (*RULES, "ledger")


class Update(NamedTuple):
    """What one board made of the flat weights from `start` on, by learning `samples`."""

    seat: int
    start: int
    values: Weights
    samples: int
    summed: bool = False  # a site's wide sum of updates, with `samples` as its divisor

    @property
    def weights(self) -> Weights:
        return self.values / self.samples if self.summed else self.values


def flaw(update: Update, span: slice, model: Weights) -> str:
    """Why an update of this span of the model cannot be merged; empty if it can."""
    if update.values.shape != model[span].shape:
        return f"its update has {update.values.size:,} weights, not {model[span].size:,}"
    if update.values.dtype.kind == "f" and not np.isfinite(update.values).all():
        return "its update holds NaN or infinity"
    return ""


def merge(rule: str, updates: Iterable[Update], model: Weights) -> Weights:
    """Each span is merged over the boards that trained it. One that none did stays as it is."""
    merged = model.copy()
    for start, group in by_span(updates).items():
        if combine := RULES[rule].combine:
            values = combine(np.stack([update.values for update in group]))
        else:
            values = divide(rule, *add_up(rule, group))
        merged[start : start + len(values)] = values  # to integers, toward zero
    return merged


def condense(rule: str, updates: Iterable[Update]) -> list[Update]:
    """As few updates as give the same merge. Only a mean can do with fewer."""
    groups = by_span(updates)
    if RULES[rule].combine:
        return [update for group in groups.values() for update in group]
    return [Update(g[0].seat, start, *add_up(rule, g), True) for start, g in groups.items()]


def by_span(updates: Iterable[Update]) -> dict[int, list[Update]]:
    groups: dict[int, list[Update]] = {}
    for update in sorted(updates, key=lambda update: update.seat):
        if update.samples:
            groups.setdefault(update.start, []).append(update)
    return groups


def add_up(rule: str, group: Sequence[Update]) -> tuple[Weights, int]:
    """A wide sum, and what to divide it by."""
    wide = np.int64 if group[0].values.dtype.kind == "i" else np.float64
    total: Weights = np.zeros(len(group[0].values), wide)
    count = 0
    for update in group:
        weight = update.samples if RULES[rule].by_samples else 1
        total += update.values if update.summed or weight == 1 else update.values * wide(weight)
        count += update.samples if update.summed else weight
    return total, count


def divide(rule: str, total: Weights, count: int) -> Weights:
    # Exact enough to truncate: a mean of 16-bit numbers is 1/count or more from a whole one.
    rounds = total.dtype.kind == "i" and RULES[rule].by_samples
    quotient: Weights = (total + count // 2) // count if rounds else total / count
    return quotient


def distance(values: Weights, merged: Weights) -> float:
    """Relative to the merged weights' length."""
    merged = merged.astype(np.float64)
    return float(np.sqrt(np.square(values - merged).sum() / (np.square(merged).sum() or 1)))
