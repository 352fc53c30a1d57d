"""The lines of a long text, split a block at a time: a list of all takes twice the memory."""

from collections.abc import Iterator

BLOCK_CHARACTERS = 1_000_000


class Lines:
    """Without the empty ones at the end. Lines are counted from 1."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._blocks: list[tuple[int, slice]] = []  # each with the number of lines above it
        self._split: tuple[int, list[str]] = (-1, [])  # the block that was last asked for
        self.count = start = 0
        end = len(text)
        while end and text[end - 1] in "\n\x1a":  # DOS ends a file with Ctrl-Z.
            end -= 1
        self.last_is_open = end == len(text)
        while start < end:
            stop = text.find("\n", start + BLOCK_CHARACTERS, end)
            stop = end if stop < 0 else stop
            self._blocks.append((self.count, slice(start, stop)))
            self.count += text.count("\n", start, stop) + 1
            start = stop + 1

    def drop_last(self) -> None:
        self.count -= 1

    def blocks(self, below: int) -> Iterator[tuple[int, list[str]]]:
        """The lines after line `below`, and for each block the number of its first."""
        ends = [*(above for above, _ in self._blocks[1:]), self.count]
        for (above, characters), end in zip(self._blocks, ends, strict=False):
            if end > below:
                if self._split[0] != above:
                    self._split = above, self._text[characters].split("\n")
                skipped = max(below - above, 0)
                yield above + skipped + 1, self._split[1][skipped : end - above]

    def numbered(self, below: int) -> Iterator[tuple[int, str]]:
        for first, lines in self.blocks(below):
            yield from enumerate(lines, first)
