"""What the demo does by itself."""

from tuiconsole.boards.fleet import Fleet
from tuiconsole.commands.table import BY_NAME
from tuiconsole.ui.dialogue import Order

ROUNDS = 3


def script(fleet: Fleet) -> list[Order]:
    boards = fleet.connected
    by_radio = [board for board in boards if board.has_radio][-1:]
    return [
        Order(BY_NAME["federate"], [str(ROUNDS)], boards),
        *(Order(BY_NAME["select mode"], ["ble"], [board]) for board in by_radio),
    ]
