"""A board's LED and state, in colours and words."""

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, ink, meter, muted
from tuiconsole.wire.messages import Job, Led, Mode, ShareStep, Status

_LEDS = {
    Led.OFF: ink("○", theme.MUTED),
    Led.USB: ink("●", theme.RED),
    Led.BLE: ink("●", theme.BLUE),
    Led.BOTH: ink("●", theme.VIOLET),
    Led.SUCCESS: ink("●", theme.GREEN),
    Led.FAILURE: ink("×", theme.RED, bold=True),
}
_METER_WIDTH = 8


def led(board: Board) -> Row:
    status = board.seen.status
    return [_LEDS[status.led if status and board.connected else Led.OFF]]


def link(board: Board) -> Row:
    row, welcome = [ink(board.connection.link.kind)], board.connection.welcome
    if welcome and board.simulated:
        row.append(muted(f" {welcome.home.name.lower()}"))
    return row


def state(board: Board, fleet: Fleet) -> Row:
    status = board.seen.status
    if board.connection.problem:
        return [ink(f"lost: {board.connection.problem}", theme.RED)]
    if board.connected and not board.speaks_frames:
        return [ink("plain terminal"), ink(board.activity and f" · {board.activity}", theme.ORANGE)]
    if not board.connected or status is None:
        if board.activity:  # The console lets go of a radio link that a share needs.
            return [ink(board.activity, theme.ORANGE), muted(" · link let go")]
        return [muted("disconnected" if status or not board.speaks_frames else "connecting")]
    work = _work(board, status, fleet)
    row = work or [ink("ready")]
    if failure := share_failure(board, fleet):
        row = [*work, muted(" · " if work else ""), ink(failure, theme.RED)]
    elif status.share_step is ShareStep.CONFIRMED and not work:
        row = [ink(f"✓ shared with {fleet.name_of(status.share_peer)}", theme.GREEN)]
    model = board.seen.model
    labels = model.labels if model and model.classifies else ()
    if status.predictions and status.prediction < len(labels):
        row += [muted(" · saw "), ink(labels[status.prediction])]
    return row + [muted(f" · {note}") for note in _notes(status)]


def share_failure(board: Board, fleet: Fleet) -> str:
    status = board.seen.status
    if status is None or status.share_step not in (ShareStep.FAILED, ShareStep.UNCONFIRMED):
        return ""
    peer = f" with {fleet.name_of(status.share_peer)}" if status.share_peer else ""
    fault = status.share_fault.explain(status.share_a, status.share_b)
    return f"share{peer} {status.share_step.name.lower()}: {fault}"


def _work(board: Board, status: Status, fleet: Fleet) -> Row:
    """A share or a job shows whether the console or the board itself started it."""
    if status.sharing:
        peer = fleet.name_of(status.share_peer) if status.share_peer else "a peer"
        step = f" {status.share_step.name.lower():10} {status.share_percent:3}% "
        bar = meter(status.share_percent / 100, _METER_WIDTH)
        return [ink(f"↔ {peer}", theme.BLUE, bold=True), ink(step, theme.ORANGE), *bar]
    # Streamed rounds change a board's activity many times a second; the rounds pane follows that.
    if fleet.control.running and status.job is Job.NONE and _takes_part(board, fleet):
        return [ink("in the rounds", theme.ORANGE)]
    if board.activity:
        return [ink(board.activity, theme.ORANGE)]
    if status.job is not Job.NONE:
        return [ink(f"{status.job.name.lower()}, {status.job_windows} windows", theme.ORANGE)]
    return []


def _takes_part(board: Board, fleet: Fleet) -> bool:
    return any(row.name == board.name for row in fleet.control.rows)


def _notes(status: Status) -> list[str]:
    periods = ((status.auto_batches, "batches"), (status.auto_seconds, "s"))
    every = " or ".join(f"{count} {unit}" for count, unit in periods if count)
    notes = {
        f"auto-share {every}": bool(every),
        f"{status.mode.name.lower()} only": status.mode is not Mode.BOTH,
        "unsaved": bool(status.pooled) and not status.saved,
    }
    return [note for note, applies in notes.items() if applies]
