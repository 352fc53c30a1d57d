"""What the runs screen has chosen: a run, those marked, a checkpoint, a layer and a curve."""

from functools import lru_cache

from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.runs.compare import Chart, charts
from tuiconsole.runs.history import History
from tuiconsole.runs.listing import Entry
from tuiconsole.runs.snapshot import LAST, Snapshot


class RunBrowser:
    """`problem` says why the selected run has no snapshot."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.position = self.layer = self.curve = 0
        self.compared: list[Entry] = []
        self.charts: list[Chart] = []
        self.snapshot: Snapshot | None = None
        self.problem = ""
        self._marked: list[str] = []
        self._when = LAST
        # An entry changes with every round, so a running run is read again.
        self._history = lru_cache(64)(lambda entry: History(entry.folder))

    @property
    def entry(self) -> Entry | None:
        return self.entries[self.position] if self.entries else None

    def is_marked(self, entry: Entry) -> bool:
        return entry.name in self._marked

    def take(self, entries: list[Entry]) -> None:
        """The selection stays with its run."""
        if entries != self.entries:
            names, selected = [entry.name for entry in entries], self.entry
            self.position = names.index(selected.name) if selected and selected.name in names else 0
            self.entries = entries
            self._read()

    def move(self, step: int) -> None:
        self.position = max(0, min(self.position + step, len(self.entries) - 1))
        self._when, self.layer = LAST, 0
        self._read()

    def toggle_mark(self) -> None:
        if self.entry:
            change = self._marked.remove if self.is_marked(self.entry) else self._marked.append
            change(self.entry.name)
            self._read()

    def step_round(self, step: int) -> None:
        if kept := self.rounds():
            at = kept.index(int(self._when)) if self._when in map(str, kept) else len(kept) - 1
            self._when = str(kept[max(0, at + step)]) if at + step < len(kept) - 1 else LAST
            self._read()

    def rounds(self) -> list[int]:
        """Those with a checkpoint."""
        try:
            return list(self._history(self.entry).run.checkpoints()) if self.entry else []
        except InputError:
            return []

    def _read(self) -> None:
        by_name, histories = {entry.name: entry for entry in self.entries}, {}
        marked = [by_name[name] for name in self._marked if name in by_name]
        self.snapshot, self.problem = None, ""
        for entry in dict.fromkeys([*marked, *filter(None, [self.entry])]):
            try:
                histories[entry] = self._history(entry)
                if entry is self.entry:
                    snapshot = Snapshot(histories[entry], self._when)
                    snapshot.tensors()  # so that damage shows here, and not while drawing
                    self.snapshot = snapshot
            except TuiconsoleError as error:
                self.problem = str(error) if entry is self.entry else self.problem
        self.compared, self.charts = list(histories), charts(list(histories.values()))
