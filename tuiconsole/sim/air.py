"""The simulated radio, run in lockstep with the boards so that machine load changes no result."""

import asyncio

from tuiconsole.sim.board_station import BoardStation, address_of
from tuiconsole.sim.medium import Medium
from tuiconsole.sim.process import SimulatedBoard

_IDLE_TICK_MS = 1000


class Air(Medium):
    address_of = staticmethod(address_of)
    # A board that takes longer over a tick is off the air until it answers.
    patience_seconds = 3.0

    def __init__(
        self,
        mtu: int = 23,
        interval_ms: int = 15,
        packets_per_event: int = 4,
        loss: float = 0.0,
        seed: int = 0,
        real_time: bool = False,
    ) -> None:
        super().__init__(mtu, interval_ms, packets_per_event, loss, seed)
        self.real_time = real_time
        self._boards: list[SimulatedBoard] = []
        self._stations: dict[int, BoardStation] = {}
        self._to_tick: set[BoardStation] = set()
        self._running = False
        self._tick_everyone()

    def attach(self, board: SimulatedBoard) -> None:
        if board.radio:
            self._boards.append(board)
            board.power_listeners.append(lambda: self._follow_power(board))
            self._follow_power(board)

    async def run(self) -> None:
        """Until cancelled."""
        self._set_running(True)
        try:
            while True:
                if self._to_tick:
                    await self._tick()
                elif self.only_boards_are_busy and not self.real_time:
                    self.clock.leap()
                    await asyncio.sleep(0)
                else:
                    await self.clock.flow()
        finally:
            self._set_running(False)
            self.drop_links()

    def _set_running(self, running: bool) -> None:
        self._running = running
        for board in self._boards:
            self._follow_power(board)

    def _follow_power(self, board: SimulatedBoard) -> None:
        if station := self._stations.pop(board.id, None):
            station.unplug()
        if self._running and board.powered:
            self._stations[board.id] = BoardStation(self, board.id, board.tether, self._want_tick)

    def _want_tick(self, station: BoardStation) -> None:
        self._to_tick.add(station)
        self.clock.wake()

    def _tick_everyone(self) -> None:
        self._to_tick.update(self._stations.values())
        self.clock.after(_IDLE_TICK_MS, self._tick_everyone)

    async def _tick(self) -> None:
        # A fixed order, whoever answers first, keeps a seeded run the same.
        stations = sorted((s for s in self._to_tick if s.ready), key=lambda s: s.address)
        self._to_tick.clear()
        if stations:
            await asyncio.wait([s.tick() for s in stations], timeout=self.patience_seconds)
        for station in stations:
            station.obey()
