"""Cuts recordings into takes, and deals those to boards."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tuiconsole.data.recordings import Recording
from tuiconsole.errors import InputError

Hands = list[list[Recording]]


def takes(recordings: Iterable[Recording], window: int, hop: int, batch: int) -> list[Recording]:
    """Views of up to `batch` windows each, which hold every window exactly once."""
    if min(window, hop, batch) < 1:
        raise InputError(f"Window {window}, hop {hop} and batch {batch} must each be at least 1.")
    cut = []
    for recording in recordings:
        windows = (len(recording.samples) - window) // hop + 1
        for first in range(0, windows, batch):
            last = min(first + batch, windows) - 1
            samples = recording.samples[first * hop : last * hop + window]
            cut.append(replace(recording, samples=samples))
    return cut


def check_split(split: str) -> None:
    _parse(split)


def deal(takes: Sequence[Recording], boards: int, split: str | None, seed: int) -> Hands:
    """Gives every take to one board, and every board at least one take, in shuffled order."""
    if split is None:
        split = "folders" if len({take.wearer for take in takes}) >= boards else "iid"
    kind, parameter = _parse(split)
    if not 1 <= boards <= len(takes):
        raise InputError(
            f"The recordings make {len(takes)} takes, which cannot be dealt to {boards} boards."
        )
    random = np.random.default_rng(seed % 2**64)
    shuffled = _shuffled(takes, random)
    if kind == "folders":
        hands = _by_wearer(shuffled, boards)
    elif kind == "classes":
        hands = _by_class(shuffled, boards, int(parameter))
    elif kind == "dirichlet":
        hands = _by_dirichlet(shuffled, boards, parameter, random)
    else:
        # Dealing class after class gives every board the same mix.
        by_label = sorted(shuffled, key=lambda take: take.label)
        hands = [by_label[board::boards] for board in range(boards)]
    return [_shuffled(hand, random) for hand in hands]


def _parse(split: str) -> tuple[str, float]:
    kind, colon, text = split.strip().lower().partition(":")
    if kind in ("iid", "folders") and not colon:
        return kind, 0
    with suppress(ValueError):
        if kind == "classes" and int(text) >= 1:
            return kind, int(text)
        if kind == "dirichlet" and 0 < float(text) <= 1e9:
            return kind, float(text)
    raise InputError(
        f"The split {split!r} is not iid, folders, classes:K with a whole K of at least 1, "
        "or dirichlet:A with A above 0 and at most 1e9."
    )


def _shuffled(takes: Sequence[Recording], random: np.random.Generator) -> list[Recording]:
    return [takes[index] for index in random.permutation(len(takes))]


def _grouped(takes: Iterable[Recording], key: Callable[[Recording], str]) -> Hands:
    groups: dict[str, list[Recording]] = {}
    for take in takes:
        groups.setdefault(key(take), []).append(take)
    return [groups[name] for name in sorted(groups)]


def _by_wearer(takes: Sequence[Recording], boards: int) -> Hands:
    wearers = _grouped(takes, lambda take: take.wearer)
    if len(wearers) < boards:
        raise InputError(
            f"The split folders needs a wearer for each of {boards} boards, but the data has "
            f"{len(wearers)}; use fewer boards or --split iid."
        )
    return [[take for own in wearers[board::boards] for take in own] for board in range(boards)]


def _by_class(takes: Sequence[Recording], boards: int, each: int) -> Hands:
    classes = _grouped(takes, lambda take: take.label)
    if not each <= len(classes) <= each * boards:
        raise InputError(
            f"The split classes:{each} cannot deal {len(classes)} classes to {boards} boards; "
            f"K must be from {-(-len(classes) // boards)} to {len(classes)}."
        )
    hands: Hands = [[] for _ in range(boards)]
    for index, members in enumerate(classes):
        holders = [slot // each for slot in range(index, boards * each, len(classes))]
        if len(members) < len(holders):
            raise InputError(
                f"The split classes:{each} gives class {members[0].label} to {len(holders)} "
                f"boards, but it has only {len(members)} takes."
            )
        for turn, board in enumerate(holders):
            hands[board] += members[turn :: len(holders)]
    return hands


def _by_dirichlet(
    takes: Sequence[Recording], boards: int, alpha: float, random: np.random.Generator
) -> Hands:
    hands: Hands = [[] for _ in range(boards)]
    for members in _grouped(takes, lambda take: take.label):
        shares = random.dirichlet([alpha] * boards)
        ends = np.rint(np.cumsum(shares[:-1]) * len(members)).astype(int).tolist()
        for hand, start, end in zip(hands, [0, *ends], [*ends, len(members)], strict=True):
            hand += members[start:end]
    # A small alpha often leaves a board with nothing to learn from.
    for hand in hands:
        if not hand:
            hand.append(max(hands, key=len).pop())
    return hands
