"""Cuts recordings into takes, and deals takes or examples to boards."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tuiconsole.data.recordings import Recording
from tuiconsole.errors import InputError

Hands = list[list[Recording]]
_Groups = dict[str, list[int]]  # The indices of each class or wearer, in order of name.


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
    labels, wearers = [take.label for take in takes], [take.wearer for take in takes]
    hands = _deal(labels, wearers, boards, split, seed, "takes")
    return [[takes[index] for index in hand] for hand in hands]


def deal_examples(
    y: NDArray[np.int64] | None, count: int, boards: int, split: str | None, seed: int
) -> list[NDArray[np.intp]]:
    """Gives every index to one board, and every board at least one, in shuffled order."""
    split = "iid" if split is None else split
    kind, _ = _parse(split)
    if kind == "folders":
        raise InputError(
            "The split folders needs recordings in a folder for each wearer; "
            "use iid, classes:K or dirichlet:A."
        )
    if y is None and kind != "iid":
        raise InputError(f"The split {split} needs labels, which the data lacks; use iid.")
    labels = [""] * count if y is None else [f"number {index}" for index in y.tolist()]
    hands = _deal(labels, [], boards, split, seed, "examples")
    return [np.array(hand, np.intp) for hand in hands]


def _deal(
    labels: Sequence[str], wearers: Sequence[str], boards: int, split: str, seed: int, noun: str
) -> list[list[int]]:
    kind, parameter = _parse(split)
    if not 1 <= boards <= len(labels):
        raise InputError(
            f"The data makes {len(labels)} {noun}, which cannot be dealt to {boards} boards."
        )
    random = np.random.default_rng(seed % 2**64)
    groups = _grouped(
        _shuffled(range(len(labels)), random), wearers if kind == "folders" else labels
    )
    if kind == "folders":
        hands = _by_wearer(groups, boards)
    elif kind == "classes":
        hands = _by_class(groups, boards, int(parameter), noun)
    elif kind == "dirichlet":
        hands = _by_dirichlet(groups, boards, parameter, random)
    else:
        # Dealing class after class gives every board the same mix.
        by_label = [index for members in groups.values() for index in members]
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


def _shuffled(indices: Sequence[int], random: "np.random.Generator") -> list[int]:
    return [indices[place] for place in random.permutation(len(indices)).tolist()]


def _grouped(indices: Iterable[int], names: Sequence[str]) -> _Groups:
    groups: _Groups = {name: [] for name in sorted(set(names))}
    for index in indices:
        groups[names[index]].append(index)
    return groups


def _by_wearer(groups: _Groups, boards: int) -> list[list[int]]:
    wearers = list(groups.values())
    if len(wearers) < boards:
        raise InputError(
            f"The split folders needs a wearer for each of {boards} boards, but the data has "
            f"{len(wearers)}; use fewer boards or --split iid."
        )
    return [[take for own in wearers[board::boards] for take in own] for board in range(boards)]


def _by_class(classes: _Groups, boards: int, each: int, noun: str) -> list[list[int]]:
    if not each <= len(classes) <= each * boards:
        raise InputError(
            f"The split classes:{each} cannot deal {len(classes)} classes to {boards} boards; "
            f"K must be from {-(-len(classes) // boards)} to {len(classes)}."
        )
    hands: list[list[int]] = [[] for _ in range(boards)]
    for index, (label, members) in enumerate(classes.items()):
        holders = [slot // each for slot in range(index, boards * each, len(classes))]
        if len(members) < len(holders):
            raise InputError(
                f"The split classes:{each} gives class {label} to {len(holders)} "
                f"boards, but it has only {len(members)} {noun}."
            )
        for turn, board in enumerate(holders):
            hands[board] += members[turn :: len(holders)]
    return hands


def _by_dirichlet(
    classes: _Groups, boards: int, alpha: float, random: "np.random.Generator"
) -> list[list[int]]:
    hands: list[list[int]] = [[] for _ in range(boards)]
    for members in classes.values():
        shares = random.dirichlet([alpha] * boards)
        ends = np.rint(np.cumsum(shares[:-1]) * len(members)).astype(int).tolist()
        for hand, start, end in zip(hands, [0, *ends], [*ends, len(members)], strict=True):
            hand += members[start:end]
    # A small alpha often leaves a board with nothing to learn from.
    for hand in hands:
        if not hand:
            hand.append(max(hands, key=len).pop())
    return hands
