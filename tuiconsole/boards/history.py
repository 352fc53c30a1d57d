"""The recent past of the log, kept as the blocks in which it arrived."""

import heapq
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Container, Iterator
from itertools import islice
from operator import attrgetter
from typing import Literal, NamedTuple

from tuiconsole.boards.device_text import cleaned, harmless

Kind = Literal["board", "sent", "note", "error"]

KEPT_BYTES = 16 << 20
_BLOCK_OVERHEAD = 256  # what Python spends on a block besides its data
_FIRST, _END = attrgetter("first"), attrgetter("end")


class Line(NamedTuple):
    time: float
    source: str
    kind: Kind
    text: str


class Block(NamedTuple):
    """Whole lines that arrived together. Lines are numbered across all sources."""

    time: float
    source: str
    kind: Kind
    data: bytes  # exactly as it came
    first: int
    end: int

    def cleaned(self) -> bytes:
        if self.kind == "board":
            return cleaned(self.data, self.end - self.first)
        return harmless(self.data.decode(errors="replace")).encode() + b"\n"

    def texts(self) -> list[str]:
        return self.cleaned().decode().replace("\t", " ").split("\n")[:-1]

    def lines(self) -> list[Line]:
        return [Line(self.time, self.source, self.kind, text) for text in self.texts()]


class History:
    """Reads like a list of lines. A source that floods pushes out only its own."""

    def __init__(self) -> None:
        self._blocks: dict[str, deque[Block]] = {}
        self._sizes: dict[str, int] = {}
        self._size = 0

    def append(self, block: Block) -> None:
        self._blocks.setdefault(block.source, deque()).append(block)
        self._weigh(block, 1)
        while self._size > KEPT_BYTES:
            largest = max(self._sizes, key=self._sizes.__getitem__)
            self._weigh(self._blocks[largest].popleft(), -1)

    def copy(self) -> "History":
        twin = History()
        twin._blocks = {source: blocks.copy() for source, blocks in self._blocks.items()}
        twin._sizes, twin._size = self._sizes.copy(), self._size
        return twin

    def forwards(self, start: int = 0, sources: Container[str] | None = None) -> Iterator[Block]:
        """The blocks with line `start` or later ones. Use them up before the next `append`."""
        runs = [islice(b, bisect_right(b, start, key=_END), None) for b in self._of(sources)]
        return heapq.merge(*runs, key=_FIRST)

    def backwards(self, end: float, sources: Container[str] | None = None) -> Iterator[Block]:
        """The blocks with lines before line `end`, the newest first."""
        runs = [
            islice(reversed(blocks), len(blocks) - bisect_left(blocks, end, key=_FIRST), None)
            for blocks in self._of(sources)
        ]
        return heapq.merge(*runs, key=_FIRST, reverse=True)

    def __iter__(self) -> Iterator[Line]:
        return (line for block in list(self.forwards()) for line in block.lines())

    def __reversed__(self) -> Iterator[Line]:
        blocks = list(self.backwards(float("inf")))
        return (line for block in blocks for line in reversed(block.lines()))

    def __len__(self) -> int:
        return sum(block.end - block.first for blocks in self._of(None) for block in blocks)

    def __getitem__(self, index: int) -> Line:
        lines, skipped = (iter(self), index) if index >= 0 else (reversed(self), ~index)
        if (line := next(islice(lines, skipped, None), None)) is None:
            raise IndexError("the log has no such line")
        return line

    def _of(self, sources: Container[str] | None) -> list[deque[Block]]:
        return [b for source, b in self._blocks.items() if sources is None or source in sources]

    def _weigh(self, block: Block, sign: int) -> None:
        weight = sign * (len(block.data) + _BLOCK_OVERHEAD)
        self._sizes[block.source] = self._sizes.get(block.source, 0) + weight
        self._size += weight
