"""The panes of the runs screen."""

from rich.cells import cell_len
from rich.segment import Segment

from tuiconsole.runs.listing import CUT_SHORT, HEADINGS, RUNNING, UNREADABLE, Entry
from tuiconsole.ui import theme
from tuiconsole.ui.braille import Plot
from tuiconsole.ui.cells import (
    Row,
    clipped,
    fit,
    highlighted,
    ink,
    muted,
    notice,
    spread,
    window_around,
)
from tuiconsole.ui.panes.layers import layers_of
from tuiconsole.ui.panes.pane import Canvas
from tuiconsole.ui.run_browser import RunBrowser
from tuiconsole.ui.shades import legend

_STATE_COLOURS = {RUNNING: theme.GREEN, CUT_SHORT: theme.ORANGE, UNREADABLE: theme.RED}
_WIDEST_CELL = 24
_WIDTH_FOR_ALL_COLUMNS = 112


class _View(Canvas):
    def __init__(self, browser: RunBrowser) -> None:
        super().__init__()
        self.browser = browser


class RunList(_View):
    def draw(self, width: int, height: int) -> list[Row]:
        browser, entries = self.browser, self.browser.entries
        self.caption("Runs", f"{browser.position + 1:,} of {len(entries):,}" if entries else "")
        if not entries:
            return notice("There is no run yet: `federate` makes one.", width, height)
        shown = [entries[at] for at in window_around(browser.position, len(entries), height - 1)]
        # A run's name tells when it began.
        spare = () if width >= _WIDTH_FOR_ALL_COLUMNS else ("when", "boards")
        table = [
            [cell for heading, cell in zip(HEADINGS, cells, strict=True) if heading not in spare]
            for cells in (HEADINGS, *(entry.cells() for entry in shown))
        ]
        widths = [
            min(_WIDEST_CELL, max(map(cell_len, cells))) for cells in zip(*table, strict=True)
        ]
        lines = [
            [fit(c, w) + "  " for c, w in zip(row[:-1], widths, strict=False)] for row in table
        ]
        rows = [[muted(f"  {''.join(lines[0])}{table[0][-1]}")]]
        for entry, (*cells, state), (*_, score) in zip(shown, lines[1:], table[1:], strict=True):
            row = [self._sign(entry), ink("".join(cells))]
            row.append(ink(state, _STATE_COLOURS.get(entry.state, theme.MUTED)))
            row = clipped(
                [*row, ink(score.replace("balanced accuracy ", "") if spare else score)], width
            )
            rows.append(highlighted(row, width) if entry is browser.entry else row)
        return rows

    def _sign(self, entry: Entry) -> Segment:
        if entry not in self.browser.compared:
            return ink("  ")
        sign = "● " if self.browser.is_marked(entry) else "▌ "
        return ink(sign, _colour(self.browser.compared.index(entry)))


class RunCurves(_View):
    def draw(self, width: int, height: int) -> list[Row]:
        browser = self.browser
        if not browser.charts or height < 3:
            self.caption("Curves")
            return notice("No round has been recorded.", width, height)
        chart = browser.charts[browser.curve % len(browser.charts)]
        self.caption(chart.measure.title, f"rounds {chart.first:,} to {chart.last:,}")
        key: list[Row] = []
        for place in list(chart.lines)[: height // 2]:
            entry, last = browser.compared[place], chart.tick(chart.lines[place][-1][1])
            name = fit(f"{entry.model} {entry.name.rpartition('-')[2]}", width - len(last) - 3)
            key.append([ink("─ ", _colour(place)), muted(f"{name} "), ink(last, _colour(place))])
        ticks = chart.ticks(height - len(key))
        plot = Plot(max(1, width - len(ticks[0]) - 1), len(ticks))
        for place, line in chart.lines.items():
            plot.line(line, _colour(place))
            if browser.snapshot and browser.compared[place] == browser.entry:
                at = chart.across(browser.snapshot.round)
                plot.mark([point for point in line if point[0] == at], _colour(place))
        axis = ([muted(tick), ink("┤" if tick.strip() else "│", theme.LINE)] for tick in ticks)
        return [[*left, *row] for left, row in zip(axis, plot.rows(), strict=True)] + key


class RunWeights(_View):
    def draw(self, width: int, height: int) -> list[Row]:
        snapshot, room = self.browser.snapshot, height - 1
        layers = layers_of(snapshot.model if snapshot else None)
        layer = layers[self.browser.layer % len(layers)]
        margin = layer.margin(room)
        if not snapshot or room < 1 or width <= margin:
            self.caption("Weights")
            return notice(self.browser.problem, width, height)
        heatmap = snapshot.tensors()[layer.position].heatmap(*layer.wanted(width, room))
        title = f"Round {snapshot.round} of {snapshot.history.entry.rounds}"
        best = " (best)" * (snapshot.round == snapshot.history.best)
        self.caption(
            " · ".join(filter(None, (title + best, layer.name))), layer.shape(heatmap, width, room)
        )
        rows = layer.draw(heatmap, width, room)
        gap: list[Row] = [[] for _ in range(room - len(rows))]
        key = legend(heatmap.scale, width - margin) if heatmap.scale else [muted("all zero")]
        return [*rows, *gap, spread([], key, width)]


def _colour(place: int) -> str:
    return theme.BOARD_COLOURS[place % len(theme.BOARD_COLOURS)]
