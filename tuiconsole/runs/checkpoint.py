"""A checkpoint: all that a run needs to go on after a round, as one `.npz` file."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tuiconsole.boards.state import State
from tuiconsole.boards.views import Weights
from tuiconsole.errors import InputError

FORMAT = 1
_PIECES = ("description", "origins", "numbers", "private")


class DamagedError(InputError):
    pass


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
            with np.load(path) as archive:
                index = json.loads(archive["index"].item())
                require_format(path, index["format"], FORMAT)
                weights = archive["weights"]
                pieces = {name: archive[name].tobytes() for name in archive.files}
            boards = index["boards"]
            states = {
                board: State(generation=at["generation"], **{p: pieces[at[p]] for p in _PIECES})
                for board, at in boards.items()
            }
            momentum = {board: pieces[at["momentum"]] for board, at in boards.items()}
            others = {
                n: np.frombuffer(pieces[at], weights.dtype) for n, at in index["others"].items()
            }
            return Checkpoint(index["round"], weights, states, momentum, index["notes"], others)
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise DamagedError(f"{path} is damaged, or is not a checkpoint.") from error


def require_format(path: Path, found: object, known: int) -> None:
    if not isinstance(found, int) or found > known:
        raise InputError(f"{path} has format {found}, which needs a newer tuiconsole.")
