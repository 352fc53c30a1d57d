"""Finds a board again after it has restarted, perhaps on another port."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence

from tuiconsole.boards.board import Board
from tuiconsole.boards.connection import Connection, SilentError
from tuiconsole.boards.log import Log
from tuiconsole.errors import TuiconsoleError
from tuiconsole.links.serial_link import SerialLink, find_ports
from tuiconsole.wire.messages import Welcome

_MOST_SILENCES = 5


class PortSearch:
    """Make it while the board is still there: other devices present then are never opened."""

    def __init__(
        self, link: SerialLink, boards: Sequence[Board], usb_ids: Iterable[str] = ()
    ) -> None:
        self._link, self._boards = link, boards
        present = {port.device: port.usb_id for port in find_ports()}
        own_id = present.pop(link.device, None)
        self._usb_ids = {*usb_ids, *filter(None, [own_id])}
        self._bystanders = set(present)
        self._silences: Counter[str] = Counter()

    async def look(
        self, number: int | None, at_home: bool = True
    ) -> tuple[SerialLink, Welcome] | None:
        """One pass, for the board with this id, or with None for any that runs our firmware."""
        first = [self._link.address] if at_home else []
        for address in dict.fromkeys(first + await self._new_ports()):
            link = self._link.moved_to(address)
            connection = Connection(link, address, Log(), lambda: None)
            try:
                welcome = await connection.open()
            except TuiconsoleError as error:
                self._silences[address] += isinstance(error, SilentError)
                continue
            await connection.close()
            if number in (None, welcome.board):
                return link, welcome
        return None

    async def _new_ports(self) -> list[str]:
        if not self._usb_ids:
            return []
        ports = await asyncio.to_thread(find_ports)
        present = {port.device for port in ports}
        # Two boards may come back on each other's ports.
        self._bystanders &= present - set(map(port_of, self._boards))
        self._silences = Counter({device: self._silences[device] for device in present})
        in_use = {
            port_of(b) for b in self._boards if b.connected and b.connection.link.kind == "usb"
        }
        barred = self._bystanders | in_use
        return [
            port.device
            for port in ports
            if port.usb_id in self._usb_ids
            and port.device not in barred
            and self._silences[port.device] < _MOST_SILENCES
        ]


class Follower:
    """Reconnects a lost board, wherever it now is. Make it while the board is connected."""

    def __init__(self, board: Board, boards: Sequence[Board]) -> None:
        self._board, self._boards = board, boards
        self._search = self._new_search()

    async def reconnect(self) -> None:
        board = self._board
        try:
            await board.connect()
        except TuiconsoleError:
            if not (self._search and board.connection.link.kind == "usb"):
                raise
            found = await self._search.look(board.number, at_home=False)
            if not (found and board.connection.problem):
                raise
            await move(board, found[0])
        self._search = self._new_search()

    def _new_search(self) -> PortSearch | None:
        link = self._board.links.get("usb")
        # Listing ports is slow, and a board that this console started keeps its own.
        may_move = self._board.speaks_frames and not self._board.connection.known_to_answer
        return PortSearch(link, self._boards) if may_move and isinstance(link, SerialLink) else None


def port_of(board: Board) -> str:
    link = board.links.get("usb")
    return link.device if isinstance(link, SerialLink) else ""


async def move(board: Board, link: SerialLink) -> None:
    await board.connection.close()
    board.links["usb"] = board.connection.link = link
    await board.connect()
