"""A run's model as it was after one round."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from tuiconsole import system
from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.state import State
from tuiconsole.boards.views import Heatmap, Weights
from tuiconsole.data.npz import read_arrays
from tuiconsole.errors import InputError
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.runs.history import History
from tuiconsole.runs.listing import reading

T = TypeVar("T")

BEST, LAST = "best", "last"


class Tensor(NamedTuple):
    """A layer's weights: a row for each unit, class or kernel."""

    kind: str
    weights: Weights
    biases: Weights | None = None

    def heatmap(self, rows: int, columns: int) -> Heatmap:
        return Heatmap.of(self.weights.reshape(len(self.weights), -1), rows, columns)


class Snapshot:
    """`when` is a round's number, `best` or `last`. `board` is an id or a name."""

    def __init__(self, history: History, when: str = LAST, board: str | None = None) -> None:
        self.history, self.model = history, history.model
        kept = history.run.checkpoints()
        self.round = self._round(when.strip().lower(), list(kept) or self._final_round())
        self.is_last = self.round == max(kept, default=self.round)
        with reading(history.run.folder):
            self.checkpoint = Checkpoint.read(kept[self.round]) if kept else None
        held = list(self.checkpoint.states if self.checkpoint else history.boards)
        behind = self.checkpoint.notes.get("behind", ()) if self.checkpoint else ()
        self._leader = next((one for one in held if one not in behind), held[0] if held else "")
        self.named = bool(board)
        self.board = self._board(board, held) if board else self._leader

    @property
    def state(self) -> State:
        if self.checkpoint is None:
            raise InputError(f"Run {self.history.entry.name} kept only weights, and no checkpoint.")
        return self.checkpoint.states[self.board]

    @property
    def moving_average(self) -> Weights | None:
        """An echo state network's, if the run kept it. Empty for a model that has none."""
        if not (self.model.echo_state and self.model.echo_state.ema_rate):
            return np.zeros(0, "<f4")
        return np.frombuffer(self.state.private, "<f4") if self.checkpoint else None

    @cached_property
    def weights(self) -> Weights:
        """Flat."""
        model, folder = self.model, self.history.run.folder
        with reading(folder):
            weights = self._read_weights()
        if model.echo_state:
            fits = weights.size and not weights.size % len(model.labels)
        else:
            fits = weights.size == model.spans[-1].stop
        if not (fits and weights.dtype == model.weight_type and np.isfinite(weights).all()):
            raise InputError(f"{folder} is damaged: its weights are not those of {model.name}.")
        return weights

    def tensors(self) -> dict[int, Tensor]:
        """By the layer's position among all of the model's, pools too."""
        model, found = self.model, {}
        if model.echo_state:
            return {0: Tensor("readout", self.weights.reshape(len(model.labels), -1))}
        for position, (layer, span) in enumerate(zip(model.layers, model.spans, strict=True)):
            if layer.has_weights:
                units = layer.gives[2]
                row = (*layer.size, layer.takes[2]) if layer.kind == "conv" else (layer.fan_in,)
                weights, biases = np.split(self.weights[span], [-units])
                found[position] = Tensor(layer.kind, weights.reshape(units, *row), biases)
        return found

    def _read_weights(self) -> Weights:
        if self.checkpoint is None:
            return np.ravel(read_arrays(self.history.run.folder / "weights.npz")[self.board])
        if not self.model.has_ledger:
            return np.frombuffer(self.state.numbers, self.model.weight_type)
        if self.state.numbers == self.checkpoint.states[self._leader].numbers:
            return self.checkpoint.weights

        async def solve(board: Board) -> Weights:
            await board.load(self.state.encode())
            return (await board.weights()).ravel()

        return ask_firmware(solve)

    def _final_round(self) -> list[int]:
        if not self.history.result:
            raise InputError(f"Run {self.history.entry.name} has no checkpoint and no weights.")
        return [self.history.entry.rounds]

    def _round(self, when: str, kept: list[int]) -> int:
        name = self.history.entry.name
        if when == LAST:
            return kept[-1]
        if when == BEST:
            if (best := self.history.best) is None:
                raise InputError(f"Run {name} has no best round: no checkpoint of it was scored.")
            return best
        if when.lstrip("0") not in (str(done).lstrip("0") for done in kept) or not when:
            rounds = ", ".join(map(str, kept))
            raise InputError(f"Run {name} has no round '{when}'; use {BEST}, {LAST} or {rounds}.")
        return int(when)

    def _board(self, wanted: str, held: list[str]) -> str:
        names = {one: self.history.boards.get(one, "") for one in held}
        for one, name in names.items():
            if wanted.lower() == one or wanted == name:
                return one
        listed = ", ".join(f"{name} ({one})" for one, name in names.items())
        raise InputError(f"Round {self.round} had no board '{wanted}', but {listed}.")


def ask_firmware(question: Callable[[Board], Awaitable[T]]) -> T:
    """For what only the firmware works out. It starts a simulated board, in a loop of its own."""
    if system.WINDOWS:
        raise system.needs_posix("This takes a simulated board's help, and simulated boards")

    async def ask() -> T:
        async with Fleet() as fleet:
            (board,) = await fleet.add_simulated(1)
            return await question(board)

    return asyncio.run(ask())
