"""The newest rounds: how far they are, and what each board did in the last."""

from collections import Counter
from collections.abc import Sequence

from tuiconsole.boards.control import Control
from tuiconsole.boards.control import Row as Seat
from tuiconsole.commands.table import BY_NAME
from tuiconsole.ui import theme
from tuiconsole.ui.cells import (
    Row,
    clipped,
    figure,
    fit,
    highlighted,
    ink,
    meter,
    muted,
    notice,
    spread,
    width_of,
    window_around,
)
from tuiconsole.ui.panes.pane import Pane
from tuiconsole.wording import duration, size

_HEADINGS = ("layer", "loss", "distance", "bytes", "time")
# Fixed, so that nothing moves while the figures change.
_WIDTHS = (6, 9, 9, 9, 9)
_WIDEST_NAME = 16
_LONGEST_METER = 40
_ROWS_ABOVE_BOARDS = 3
_OUTSIDE = "not in the rounds"


class RoundsPane(Pane):
    def draw(self, width: int, height: int) -> list[Row]:
        control, enlarged = self.fleet.control, self.enlarged
        if not control.rows:
            self.caption("Rounds", _hints(control))
            return notice("No round has begun.", width, height)
        single = any(seat.layer is not None for seat in control.rows)
        title = ("Rounds", control.title, "single layer" if single else "")
        self.caption(" · ".join(filter(None, title)), _hints(control))
        room = height - _ROWS_ABOVE_BOARDS if enlarged else max(4, self.screen.size.height // 5)
        rows = [_progress(control, width), [ink(fit(control.event, width), theme.ACCENT)]]
        rows += self._table(width, max(2, room), single)
        if enlarged:
            self.styles.height = "1fr"
        else:
            self.want_rows(len(rows))
        return rows

    def _table(self, width: int, room: int, single: bool) -> list[Row]:
        seats, board = self.fleet.control.rows, self.selection.board
        selected = board.name if board else ""
        if board and all(seat.name != selected for seat in seats):
            seats = [*seats, Seat(selected, _OUTSIDE)]
        shown = chosen(seats, selected, room)
        margin = min(_WIDEST_NAME, max([len("board"), *(len(seat.name) for seat in seats)]))
        heading = muted(f"  {'board':{margin}}  state")
        rows = [spread([heading], [muted(_columns(_HEADINGS, single))], width)]
        marked = {board.name for board in self.selection.marked}
        for seat in shown:
            current = seat.name == selected
            row = [
                ink("▌" if current else " ", theme.ACCENT),
                ink("✓" if seat.name in marked else " ", theme.ORANGE),
                ink(fit(seat.name, margin) + "  ", self.selection.colour_of(seat.name), bold=True),
            ]
            row = clipped(row + _doing(seat, width - width_of(row), single), width)
            rows.append(highlighted(row, width) if current else row)
        names = {seat.name for seat in shown}
        if rest := [seat for seat in seats if seat.name not in names]:
            rows.append(clipped(_summary(rest), width))
        return rows


def chosen(seats: Sequence[Seat], selected: str, room: int) -> list[Seat]:
    """Those in trouble, then those around the selected one. One row is left to sum up the rest."""
    troubled = [seat for seat in seats if seat.trouble]
    well = [seat for seat in seats if not seat.trouble]
    if len(seats) <= room:
        return troubled + well

    def around(group: list[Seat], count: int) -> list[Seat]:
        at = next((index for index, seat in enumerate(group) if seat.name == selected), 0)
        return [group[index] for index in window_around(at, len(group), count)]

    first = around(troubled, room - 1 - any(seat.name == selected for seat in well))
    return first + around(well, room - 1 - len(first))


def _progress(control: Control, width: int) -> Row:
    if not control.running:
        phase = ink("finished" if control.done == control.rounds else "stopped", bold=True)
    elif control.paused:
        phase = ink("paused" if control.resting else "pausing", theme.ORANGE, bold=True)
    else:
        phase = ink("running", theme.GREEN, bold=True)
    total = f"{control.rounds:,}"
    count = f"round {control.done:{len(total)},}/{total} "
    left = [phase, ink(" " * (9 - phase.cell_length) + count)]
    left += meter(control.done / max(1, control.rounds), min(_LONGEST_METER, width // 5))
    right = [ink(size(control.moved)), muted(" moved")]
    if control.running and control.seconds_left:
        right[:0] = [ink(duration(control.seconds_left)), muted(" left · ")]
    return clipped(spread(left, right, width), width)


def _hints(control: Control) -> str:
    if not control.running:
        return "z next view"
    meanings = {"pause": "go on" if control.paused else "pause", "step": "step"}
    if control.resting:
        meanings["undo"] = "undo"
    keys = [f"{BY_NAME[name].key} {meaning}" for name, meaning in meanings.items()]
    return " · ".join([*keys, "z zoom", "esc cancel"])


def _doing(seat: Seat, width: int, single: bool) -> Row:
    """A board that is left out has no figures of this round, so the reason takes their place."""
    if seat.trouble:
        return [ink(f"{seat.state}: {seat.trouble}", theme.RED)]
    figures = (
        "" if seat.layer is None else str(seat.layer + 1),
        "" if seat.loss is None else figure(seat.loss),
        "" if seat.distance is None else f"{seat.distance:.2%}",
        size(seat.bytes) if seat.bytes else "",
        duration(seat.seconds) if seat.seconds else "",
    )
    colour = theme.MUTED if seat.state in ("waiting", "saved", _OUTSIDE) else theme.ORANGE
    return spread([ink(seat.state, colour)], [ink(_columns(figures, single))], width)


def _columns(texts: Sequence[str], single: bool) -> str:
    cells = [fit(text, width, right=True) for text, width in zip(texts, _WIDTHS, strict=True)]
    return "".join(cells if single else cells[1:])


def _summary(seats: Sequence[Seat]) -> Row:
    row = [muted(f"  {len(seats)} more")]
    if troubled := sum(bool(seat.trouble) for seat in seats):
        row += [muted(" · "), ink(f"{troubled} left out", theme.RED)]
    well = [seat for seat in seats if not seat.trouble]
    if distances := [(seat.distance, seat.name) for seat in well if seat.distance]:
        distance, name = max(distances)
        row.append(muted(f" · farthest {name}, {distance:.2%}"))
    states = sorted(Counter(seat.state for seat in well).items())
    return row + [muted(f" · {count} {state}") for state, count in states]
