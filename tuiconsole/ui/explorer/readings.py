"""Exact copies of the boards' tensors: the newest, and the one that a change is counted from."""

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


class Track:
    def __init__(self, first: Reading) -> None:
        self.newest, self.base, self.since = first, first.values, "it was first read"
        self._earlier: list[Reading] = []  # the last reading of each of the newest rounds

    def add(self, reading: Reading) -> None:
        """A round's change is what that round did; a share's is what has happened after it."""
        last, self.newest = self.newest, reading
        if reading.round is None:
            self._earlier = []
            if last.round is None and reading.merges != last.merges:
                self.base, self.since = reading.values, "the last share"
        elif reading.round != last.round:
            # Between a round's end and a pause, the next round seems to have begun.
            earlier = [r for r in (*self._earlier, last) if (r.round or 0) < reading.round]
            self._earlier = earlier[-2:]
            if earlier:
                self.base, done = earlier[-1].values, earlier[-1].round
                self.since = f"round {done}" if done else "the rounds began"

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
            self._tracks[key] = Track(reading)
        elif self._tracks[key].newest is not reading:
            self._tracks[key].add(reading)

    def _drop_outdated(self) -> None:
        held = {(b, b.seen.status.model) for b in self._pane.fleet if b.seen.status}
        self._tracks = {key: track for key, track in self._tracks.items() if key[:2] in held}
