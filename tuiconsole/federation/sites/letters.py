"""What a hub and a site say to each other. No letter holds a sample."""

from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from tuiconsole.boards.state import State
from tuiconsole.boards.views import Evaluation
from tuiconsole.errors import TuiconsoleError
from tuiconsole.federation.carriage import Parcel
from tuiconsole.federation.course import Part
from tuiconsole.profiles.models import Model, Name

VERSION = 1
LetterT = TypeVar("LetterT", bound=Struct)
Count = Annotated[int, Meta(ge=0, lt=2**40)]
Seconds = Annotated[float, Meta(ge=0, le=1e7)]


class Survey(Struct):
    """Asks what a site has for this model, or whether it has room for it."""

    version: int
    model: Model


class Offer(Struct):
    """`model` is fitted to the site's data, which has `labels` and `fingerprint`."""

    name: Name
    boards: Annotated[int, Meta(ge=1, le=1024)]
    model: Model
    labels: tuple[Name, ...]
    fingerprint: str
    columns: tuple[str, ...] = ()  # of a table


class Objection(Struct):
    """Why a site has no room for a model, or why the hub sends it away. Empty if there is none."""

    reason: str


class Setup(Struct):
    """Fixes the model and the boards' numbers. Its ledger holds `learned` rounds of the site."""

    model: Model
    part: Part
    options: dict[str, Any]
    rounds: int | None
    learned: int


class Ready(Struct):
    """`rounds` is what the site's data asks for. The seconds are what its links need."""

    rounds: Count
    run_seconds: Seconds
    test_seconds: Seconds


class Round(Struct):
    """Comes with the `weights`, or with the ledger."""

    index: int
    rounds: int
    model: Model | None = None  # if it has room for more origins now


class Piece(Struct):
    """An update, whose values are the array that is named by its place in the report."""

    seat: Count
    start: Count
    samples: Count
    summed: bool


class Report(Struct):
    """Comes with the pieces' arrays and the boards' `origins`, or with the ledger's news."""

    pieces: list[Piece]
    samples: Count
    tried: Count
    right: Count
    loss: float | None


class Score(Struct):
    labels: tuple[str, ...]
    confusion: list[list[Count]]
    figures: dict[str, float | None]
    windows: Count
    source: str

    @staticmethod
    def of(evaluation: Evaluation) -> "Score":
        names = ("accuracy", "precision", "recall", "f1", "loss", "auc")
        figures = {name: getattr(evaluation, name) for name in names}
        counts = evaluation.confusion.tolist()
        return Score(evaluation.labels, counts, figures, evaluation.windows, evaluation.source)

    def evaluation(self) -> Evaluation:
        figures: dict[str, Any] = self.figures
        counts = np.array(self.confusion, np.uint32).reshape(len(self.labels), len(self.labels))
        return Evaluation(self.labels, counts, self.windows, source=self.source, **figures)


class Outcome(Struct):
    boards: list[dict[str, Any]]
    score: Score | None


def pack(letter: Struct, **arrays: Any) -> Parcel:
    return Parcel(msgspec.to_builtins(letter), arrays)


def unpack(parcel: Parcel, kind: type[LetterT]) -> LetterT:
    try:
        return msgspec.convert(parcel.fields, kind)
    except msgspec.ValidationError as error:
        raise TuiconsoleError(
            f"its {kind.__name__.lower()} is not understood ({error}); "
            "do both ends run the same tuiconsole?"
        ) from error


def arrays_of(state: State) -> dict[str, Any]:
    return {key: np.frombuffer(getattr(state, key), np.uint8) for key in ("origins", "numbers")}


def state_in(parcel: Parcel) -> State:
    origins, numbers = (parcel.arrays.get(key, np.zeros(0)) for key in ("origins", "numbers"))
    return State(b"", origins=origins.tobytes(), numbers=numbers.tobytes())
