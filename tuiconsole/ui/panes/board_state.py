"""A board's LED and state, in colours and words."""

from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.ui import theme
from tuiconsole.ui.cells import Row, ink, muted
from tuiconsole.wire.messages import Job, Led, Mode, ShareStep, Status

_LEDS = {
    Led.OFF: ink("○", theme.MUTED),
    Led.USB: ink("●", theme.RED),
    Led.BLE: ink("●", theme.BLUE),
    Led.BOTH: ink("●", theme.VIOLET),
    Led.SUCCESS: ink("●", theme.GREEN),
    Led.FAILURE: ink("×", theme.RED, bold=True),
}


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
    if not board.connected or status is None:
        return [muted("disconnected" if status else "connecting")]
    work = board.activity or _own_work(status, fleet)
    row = [ink(work, theme.ORANGE) if work else ink("ready", theme.GREEN)]
    if status.share_step in (ShareStep.FAILED, ShareStep.UNCONFIRMED) and not work:
        row.append(ink(f" · share {status.share_step.name.lower()}", theme.RED))
    labels = board.seen.model.labels if board.seen.model else ()
    if status.predictions and status.prediction < len(labels):
        row += [muted(" · saw "), ink(labels[status.prediction])]
    if status.pooled and not status.saved:
        row.append(muted(" · unsaved"))
    if status.mode is not Mode.BOTH:
        row.append(muted(f" · {status.mode.name.lower()} only"))
    return row


def _own_work(status: Status, fleet: Fleet) -> str:
    """What the board does without the console, after a text command for instance."""
    if status.job is not Job.NONE:
        return f"{status.job.name.lower()}, {status.job_windows} windows"
    if ShareStep.NONE < status.share_step < ShareStep.CONFIRMED:
        peer = fleet.name_of(status.share_peer)
        return f"share with {peer}: {status.share_step.name.lower()} {status.share_percent}%"
    return ""
