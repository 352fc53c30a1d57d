"""A run's data: what the board in each seat learns in each round, and what is held back."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuiconsole.boards.board import Board
from tuiconsole.boards.drill import Drill
from tuiconsole.boards.streams import Data, Labelled, Progress
from tuiconsole.errors import InputError
from tuiconsole.federation import lessons
from tuiconsole.federation.lesson import Lesson
from tuiconsole.federation.plan import MAX_ROUNDS, Plan
from tuiconsole.wire.messages import Job

DEFAULT_ROUNDS = 4
# Enough to see a clear drop, and cheap on a real link.
_MOST_VALIDATED = 1000
_SKEWED = 0.25
_OVERLAP = 0.25

Hand = NDArray[np.intp]


class Part(NamedTuple):
    """A site's part in a larger run. Sites that have the same data deal it out among them."""

    first_seat: int = 0
    first_hand: int = 0
    hands: int | None = None
    fitted: bool = False  # the model stays as it is


WHOLE = Part()


class Course:
    """Reads and checks everything, so that no board is touched if something is wrong."""

    def __init__(self, plan: Plan, seats: int, part: Part = WHOLE) -> None:
        self.plan, self.model, self._first_seat = plan, plan.model, part.first_seat
        if plan.share != "off" and not part.fitted:
            self.model = self.model.changed({"origins": max(self.model.origins, seats)})
        if plan.layers == "fixed" and part is WHOLE and seats < len(self.model.layers):
            raise InputError(f"Fixed layers need a board for each of {len(self.model.layers)}.")
        self.data: Lesson | None = None
        self.test: Lesson | None = None
        if plan.data:
            self._read(plan.data, part.fitted)
        elif plan.test:
            self.test = lessons.read_for(self.model, plan.test, plan.units)
        self.sources = {"data": self.data, "test": self.test}
        self.notes = [note for lesson in self.sources.values() if lesson for note in lesson.notes]
        self.validation = self._validation()
        self.test_name = self._name_test()
        dealt: list[Hand] = (
            self.data.deal(part.hands or seats, plan.split, self.model.seed) if self.data else []
        )
        self._skewed = _is_skewed(self.data, dealt, self.model.labels)
        if self._skewed and plan.rule == "median":
            self.notes.append("The boards' labels differ much, and then a median learns badly.")
        self._hands = dealt[part.first_hand :][:seats]
        self._drills = [self._drill(hand) for hand in self._hands] if self.model.dfa else []
        self.rounds = plan.rounds or min(self._usual_rounds(dealt), MAX_ROUNDS)

    @property
    def is_live(self) -> bool:
        """Whether boards learn from their sensors, and are scored on them."""
        return not (self.data or self.test or self.plan.sites)

    def add_seat(self) -> None:
        """A newcomer takes every other item of the largest hand, so what is left is halved."""
        if not self._hands:
            return
        largest = max(range(len(self._hands)), key=lambda seat: len(self._hands[seat]))
        hand = self._hands[largest]
        if len(hand) < 2:
            raise InputError("there is too little data to give it any")
        self._hands[largest] = hand[::2]
        self._hands.append(hand[1::2])
        if self._drills:
            self._drills[largest] = self._drill(hand[::2])
            self._drills.append(self._drill(hand[1::2]))

    def layer(self, seat: int, index: int) -> int | None:
        """The only layer that a seat trains in a round."""
        if self.plan.layers == "all":
            return None
        # A small hand sits some rounds out, and must not meet the same layer each time.
        turn = min(index, self._part(self._drills[seat].points, index).start)
        return (self._first_seat + seat + turn * (self.plan.layers == "single")) % len(
            self.model.layers
        )

    def look_ahead(self, index: int, seats: int) -> int:
        """It harms a lone board and single layers, and the last round has nothing to lead to."""
        helps = seats > 1 and self.plan.layers == "all" and index + 1 < self.rounds
        return self.model.dfa.look_ahead if self.model.dfa and helps else 0

    def bytes_a_round(self, seat: int) -> float:
        return (
            self.data.size(self._hands[seat]) * self.model.epochs / self.rounds if self.data else 0
        )

    def forget_buffer(self, seat: int) -> None:
        if self._drills:
            self._drills[seat].held = None

    async def teach(self, board: Board, seat: int, index: int, progress: Progress) -> int:
        """Has the board learn its part of a round, and returns how many samples that was."""
        if self._drills:
            drill, chunk = self._drills[seat], board.connection.chunk
            points = self._part(drill.points, index)
            layer = self.layer(seat, index)
            await board.stream(Job.TRAIN, drill.requests(points, layer, chunk, progress))
            return drill.samples(points)
        before = await board.refresh()
        if self.data:
            hand = self._hands[seat]
            portion = self._order(hand, self._part(len(hand) * self.model.epochs, index))
            await board.feed(Job.TRAIN, self.data.pick(portion), progress)
        else:
            await lessons.train_from_sensor(board, board.sensor_labels(), progress)
        return ((await board.refresh()).tried - before.tried) % 2**32

    def _read(self, data: Path, fitted: bool) -> None:
        given, plan = self.model, self.plan
        labels = (lambda _: given.labels) if fitted else tuple
        self.model, self.data, self.test = lessons.fit_model(
            given, data, plan.test, plan.units, labels
        )
        if fitted and (differences := given.differences(self.model)):
            raise InputError(f"{data} does not suit the run's model: {'; '.join(differences)}.")

    def _usual_rounds(self, dealt: list[Hand]) -> int:
        if not (self.model.dfa and dealt):
            return max(DEFAULT_ROUNDS, self.model.epochs if self.data else 0)
        points, every = self._drill(max(dealt, key=len)).points, self.model.dfa.average_every
        # Boards with different labels drift apart sooner.
        every = -(-every // 2) if self._skewed else every
        return max(-(-points // every), min(points, DEFAULT_ROUNDS))

    def _part(self, count: int, index: int) -> range:
        return range(*(-(-count * i // self.rounds) for i in (index, index + 1)))

    def _order(self, hand: Hand, part: range) -> Hand:
        """A part of all the epochs. Each epoch after the first has an order of its own."""
        first = part.start // len(hand)
        epochs = [
            np.random.default_rng([self.model.seed, epoch]).permutation(hand) if epoch else hand
            for epoch in range(first, part.stop // len(hand) + 1)
        ]
        return np.concatenate(epochs)[part.start - first * len(hand) :][: len(part)]

    def _drill(self, hand: Hand) -> Drill:
        assert self.data and self.data.x is not None
        order = self._order(hand, range(len(hand) * self.model.epochs))
        return Drill(self.model, Labelled(self.data.x, self.data.y), order)

    def _name_test(self) -> str | None:
        """The name goes wherever the score does, so it also says if that is too high."""
        plan, test = self.plan, self.test
        if test is None:
            return None
        if plan.test is None:
            return f"test set of {plan.data}"
        name = f"test set {plan.test}"
        spread = np.linspace(0, len(test) - 1, min(len(test), _MOST_VALIDATED), dtype=np.intp)
        if (learned := test.only(spread).part_in(self.data)) > _OVERLAP:
            self.notes.append(f"The {name} is in the training data, so it scores too high.")
            name += f" ({learned:.0%} of it is training data)"
        return name

    def _validation(self) -> Data | None:
        wanted = self.plan.validation
        random = np.random.default_rng(self.model.seed)
        if isinstance(wanted, Path):
            lesson = lessons.read_for(self.model, wanted, self.plan.units, to_test=False)
            self.sources["validation"] = lesson
            sample = lesson.only(np.sort(random.permutation(len(lesson))[:_MOST_VALIDATED]))
            tested, learned = (sample.part_in(other) for other in (self.test, self.data))
            # Where examples repeat by nature, they are in the training data as well.
            if tested > max(_OVERLAP, learned):
                raise InputError(f"{wanted} is in the test set, which must not guide the run.")
            if learned > _OVERLAP:
                self.notes.append(f"{wanted} is in the training data, so it scores too high.")
            self.notes += lesson.notes
            return sample.pick(slice(None))
        if wanted is None or self.data is None:
            return None
        count = max(1, round(wanted * len(self.data)))
        held, kept = np.split(random.permutation(len(self.data)), [count])
        validation = self.data.pick(held[:_MOST_VALIDATED])
        self.data = self.data.only(np.sort(kept))
        return validation


def _is_skewed(data: Lesson | None, hands: list[Hand], labels: tuple[str, ...]) -> bool:
    """By how much of a hand would have to change for it to have the common mix of labels."""
    if data is None or data.y is None:
        return False
    y = data.y.astype(np.intp)  # bincount takes nothing wider
    common = np.bincount(y, minlength=len(labels)) / len(y)
    mixes = [np.bincount(y[hand], minlength=len(common)) / len(hand) for hand in hands]
    # A site that lacks a label is skewed, whatever its boards have among them.
    return bool(np.abs(mixes - common).sum(axis=1).mean() / 2 > _SKEWED or not common.all())
