"""Exact copies of the boards' tensors: the newest, and the one that a change is counted from."""

from dataclasses import dataclass
from typing import NamedTuple

from tuiconsole.boards.board import Board
from tuiconsole.boards.views import Weights
from tuiconsole.ui.explorer.tensors import Tensor
from tuiconsole.ui.panes.fetched import Fetched
from tuiconsole.ui.panes.pane import Pane


class Reading(NamedTuple):
    tensor: Tensor
    values: Weights
    round: int | None  # None outside rounds
    merges: tuple[int, int]  # moves with every share, and with weights that the console sends


@dataclass
class Track:
    newest: Reading
    base: Weights
    since: str

    def add(self, reading: Reading) -> None:
        """A round's change is what that round did; a share's is what has happened after it."""
        last, self.newest = self.newest, reading
        if reading.round is not None and reading.round != last.round:
            self.base = last.values
            self.since = f"round {last.round}" if last.round else "the rounds began"
        elif reading.round is None and last.round is None and reading.merges != last.merges:
            self.base, self.since = reading.values, "the last share"

    def mark(self) -> None:
        self.base, self.since = self.newest.values, "the mark"


class Readings:
    def __init__(self, pane: Pane) -> None:
        self._pane = pane
        self._fetched: dict[Board, Fetched[Reading]] = {}
        self._tracks: dict[tuple[Board, int, Tensor], Track] = {}

    def of(self, board: Board, tensor: Tensor, live: bool = True) -> Track | None:
        """Unless `live`, it is read again only after a round or a share."""
        if (status := board.seen.status) is None:
            return None
        control = self._pane.fleet.control
        round_ = control.done + (not control.resting) if control.running else None
        merges = (status.shares, status.round)

        async def read() -> Reading:
            return Reading(tensor, await tensor.read(board), round_, merges)

        fetched = self._fetched.setdefault(board, Fetched(self._pane))
        moment = (round_, control.resting, merges, status.revision if live else None)
        reading = fetched.get(board, read, lambda _: moment, wish=(tensor, live))
        if reading:
            self._keep((board, status.model, reading.tensor), reading)
        return self._tracks.get((board, status.model, tensor))

    def _keep(self, key: tuple[Board, int, Tensor], reading: Reading) -> None:
        if key not in self._tracks:
            self._drop_outdated()
            self._tracks[key] = Track(reading, reading.values, "it was first read")
        elif self._tracks[key].newest is not reading:
            self._tracks[key].add(reading)

    def _drop_outdated(self) -> None:
        held = {(b, b.seen.status.model) for b in self._pane.fleet if b.seen.status}
        self._tracks = {key: track for key, track in self._tracks.items() if key[:2] in held}
