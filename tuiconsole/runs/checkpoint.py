"""A checkpoint: all that a run needs to go on after a round, as one `.npz` file."""

import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from tuiconsole.boards.state import State
from tuiconsole.boards.views import Weights
from tuiconsole.data.npz import read_arrays
from tuiconsole.errors import InputError

FORMAT = 1
_PIECES = ("description", "origins", "numbers", "private")


class DamagedError(InputError):
    pass


class _Pieces(msgspec.Struct):
    """The names of the arrays that hold a board's state."""

    generation: Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
    description: str
    origins: str
    numbers: str
    private: str
    momentum: str


class _Index(msgspec.Struct):
    round: Annotated[int, msgspec.Meta(ge=0)]
    boards: dict[str, _Pieces]
    notes: dict[str, Any]
    others: dict[str, str]


@dataclass
class Checkpoint:
    """Data position, generators and layer rotation all follow from the seed and the round."""

    round: int
    weights: Weights  # the run's model, flat; the first board's where nothing is shared
    states: dict[str, State]  # by board id
    momentum: dict[str, bytes] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)
    # Other flat weights: the `mean` before a look-ahead, and what a check last `approved`.
    others: dict[str, Weights] = field(default_factory=dict)

    def encode(self) -> bytes:
        arrays = {"weights": self.weights}
        names = {self.weights.tobytes(): "weights"}

        def keep(content: bytes) -> str:
            """Boards mostly hold the same, which is stored once."""
            if content not in names:
                names[content] = f"piece{len(names)}"
                arrays[names[content]] = np.frombuffer(content, np.uint8)
            return names[content]

        boards = {
            board: {piece: keep(getattr(state, piece)) for piece in _PIECES}
            | {"generation": state.generation, "momentum": keep(self.momentum.get(board, b""))}
            for board, state in self.states.items()
        }
        index = {"format": FORMAT, "round": self.round, "boards": boards, "notes": self.notes}
        index["others"] = {name: keep(kept.tobytes()) for name, kept in self.others.items()}
        archive = io.BytesIO()
        np.savez(archive, allow_pickle=False, index=np.bytes_(json.dumps(index)), **arrays)
        return archive.getvalue()

    @staticmethod
    def read(path: Path) -> "Checkpoint":
        try:
            arrays = read_arrays(path)
            table = json.loads(arrays["index"].tobytes())
            require_format(path, table["format"], FORMAT)
            index, weights = msgspec.convert(table, _Index), arrays["weights"]
            pieces = {name: array.tobytes() for name, array in arrays.items()}
            states = {
                board: State(
                    generation=at.generation, **{p: pieces[getattr(at, p)] for p in _PIECES}
                )
                for board, at in index.boards.items()
            }
            if not all(state.is_well_formed for state in states.values()):
                raise ValueError("a state is malformed")
            momentum = {board: pieces[at.momentum] for board, at in index.boards.items()}
            others = {n: np.frombuffer(pieces[at], weights.dtype) for n, at in index.others.items()}
            return Checkpoint(index.round, weights, states, momentum, index.notes, others)
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise DamagedError(f"{path} is damaged, or is not a checkpoint.") from error


def require_format(path: Path, found: object, known: int) -> None:
    if not isinstance(found, int) or found > known:
        raise InputError(f"{path} has format {found}, which needs a newer tuiconsole.")
