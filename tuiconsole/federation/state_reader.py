"""Reads boards' states, without the ledger entries that have been read from any of them before."""

import zlib
from collections import defaultdict, deque
from dataclasses import replace

from tuiconsole.boards.board import Board
from tuiconsole.boards.state import State
from tuiconsole.federation.seating import read_outline, read_state
from tuiconsole.wire.messages import Part

# Until the next share, an origin's own board is one version ahead of the others.
_VERSIONS = 2


class StateReader:
    """For boards with one model. Otherwise a round would read every entry from every board."""

    def __init__(self) -> None:
        self._known: defaultdict[int, deque[tuple[bytes, bytes]]] = defaultdict(
            lambda: deque(maxlen=_VERSIONS)
        )
        self._entry_bytes = 0

    async def read(self, board: Board) -> State:
        if self._entry_bytes and (state := await self._from_known(board)):
            return state
        state = await read_state(board)
        if board.model.has_ledger:
            for origin, (_, row, sums) in state.entries().items():
                if sums and self._sums(origin, row) is None:
                    self._known[origin].append((row, sums))
                    self._entry_bytes = len(sums)
        return state

    async def _from_known(self, board: Board) -> State | None:
        """None if more than one entry is new, or if that one has changed meanwhile."""
        outline = await read_outline(board)
        holders = outline.holders()
        found = [self._sums(origin, row) for origin, _, row in holders]
        if found.count(None) > 1:
            return None
        if None in found:
            place = found.index(None)
            origin, digest, row = holders[place]
            start = len(outline.encode()) - len(outline.private) + place * self._entry_bytes
            found[place] = sums = await board.connection.get(
                Part.STATE, start, start + self._entry_bytes
            )
            if zlib.crc32(sums) != digest:
                return None
            self._known[origin].append((row, sums))
        return replace(outline, numbers=b"".join(filter(None, found)))

    def _sums(self, origin: int, row: bytes) -> bytes | None:
        """A row has the version of its sums, and their CRC."""
        for known, sums in self._known[origin]:
            if known == row:
                return sums
        return None
