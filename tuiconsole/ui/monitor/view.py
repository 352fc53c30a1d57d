"""Which lines of the log are on offer: whose, which, and up to when."""

from collections.abc import Iterator
from typing import NamedTuple

from tuiconsole.boards.history import Block, History
from tuiconsole.boards.log import Log


class Entry(NamedTuple):
    number: int
    block: Block
    text: str


class Pattern:
    """Text in any case. `a|b` wants either, and a leading `!` wants the lines without."""

    def __init__(self, typed: str = "") -> None:
        self.typed, self.excludes = typed, typed.startswith("!")
        self.words = [word for word in typed.removeprefix("!").casefold().split("|") if word]

    def __bool__(self) -> bool:
        return bool(self.words)

    def passes(self, text: str) -> bool:
        has = text.casefold().__contains__
        return not self.words or any(map(has, self.words)) != self.excludes

    def passes_any(self, block: Block) -> bool:
        if self.excludes:
            return any(map(self.passes, block.texts()))
        return self.passes(block.cleaned().decode().replace("\t", " "))


class View:
    def __init__(self, log: Log) -> None:
        self.sources: frozenset[str] | None = None
        self.filter = Pattern()
        self.floor = 0  # earlier lines have been cleared away
        self._log = log
        self._frozen: History | None = None
        self._frozen_count = 0
        # With a filter, each block is examined once, and a flood cannot push the matches out.
        self._matching = History()
        self._examined = 0

    @property
    def paused(self) -> bool:
        return self._frozen is not None

    @property
    def count(self) -> int:
        return self._frozen_count if self.paused else self._log.count

    @property
    def newer(self) -> int:
        return self._log.count - self.count

    def pause(self) -> None:
        if not self.paused:
            self._frozen, self._frozen_count = self._log.lines.copy(), self._log.count

    def follow(self) -> None:
        self._frozen = None

    def set_filter(self, pattern: Pattern) -> None:
        self.filter, self._matching, self._examined = pattern, History(), 0

    def entries(self, start: int, step: int, wanted: Pattern | None = None) -> Iterator[Entry]:
        """From line `start` on, towards the newest or, with a step of -1, the oldest."""
        history, start = self._history(), max(start, self.floor) if step > 0 else start
        if step > 0:
            blocks = history.forwards(start, self.sources)
        else:
            blocks = history.backwards(start + 1, self.sources)
        for block in blocks:
            if block.end <= self.floor:
                return
            if not wanted or wanted.passes_any(block):
                numbers = range(max(block.first, self.floor), block.end)[::step]
                texts = block.texts()
                for number in numbers[max(0, (start - numbers[0]) * step) :]:
                    text = texts[number - block.first]
                    if self.filter.passes(text) and (not wanted or wanted.passes(text)):
                        yield Entry(number, block, text)

    def prompts(self) -> list[Entry]:
        blocks = [] if self.paused else self._log.unfinished()
        entries = (Entry(block.first, block, block.texts()[0]) for block in blocks)
        shown = (e for e in entries if self.sources is None or e.block.source in self.sources)
        return [entry for entry in shown if self.filter.passes(entry.text)]

    def _history(self) -> History:
        whole = self._log.lines if self._frozen is None else self._frozen
        if not self.filter:
            return whole
        for block in whole.forwards(self._examined):
            if self.filter.passes_any(block):
                self._matching.append(block)
        self._examined = self.count
        return self._matching
