"""A board's own figures about its learning, in words."""

from tuiconsole.boards.board import Board
from tuiconsole.ui.cells import figure

_TIMES = ((1e9, "s"), (1e6, "ms"), (1e3, "µs"), (1, "ns"))
_COUNTS = ((1e9, "G"), (1e6, "M"), (1e3, "k"), (1, ""))


def sample_word(board: Board) -> str:
    return "examples" if board.seen.model and board.seen.model.input else "windows"


def readings(board: Board, width: int) -> str:
    """Loss, the cost of a sample and memory, in the fullest wording that fits."""
    status, welcome = board.seen.status, board.connection.welcome
    if not (status and welcome and status.model):
        return ""
    loss = f"loss {figure(status.loss)}" if status.loss else ""
    memory = f"{status.arena_used / 1024:,.0f}/{welcome.arena / 1024:,.0f} KB"
    cost = each = ""
    if status.sample_ns:
        # An emulated board's clock counts instructions.
        amount, unit = _scaled(status.sample_ns, _COUNTS if board.emulated else _TIMES)
        cost = f"{amount}{unit} instr." if board.emulated else f"{amount} {unit}"
        each = f"{cost}/sample"
    wordings = (
        (loss, each, f"arena {memory}"),
        (loss, each, memory),
        (loss, cost, memory),
        (each, memory),
        (cost, memory),
    )
    lines = [" · ".join(filter(None, parts)) for parts in wordings]
    return next((line for line in lines if len(line) <= width), lines[-1])


def _scaled(value: float, units: tuple[tuple[float, str], ...]) -> tuple[str, str]:
    value = float(f"{value:.3g}")  # first, so that 999.7 moves up a unit
    size, unit = next((pair for pair in units if value >= pair[0]), units[-1])
    return f"{value / size:g}", unit
