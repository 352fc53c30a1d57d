"""The Arduino port as a process, and what can be seen of it from outside."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from tuiconsole.api import Board, Fleet
from tuiconsole.sim.process import SimulatedBoard
from tuiconsole.wire import gatt


def id_of(serial: int) -> int:
    """Boards keep their names only while every firmware derives the id in this way."""
    return int.from_bytes(hashlib.sha256(serial.to_bytes(48, "little")).digest()[:8], "little")


@dataclass(kw_only=True)
class FakeArduino(SimulatedBoard):
    """`options` may name a `fault`: see the calls of `suffers` in the fakes."""

    program: Path
    serial: int

    def command(self) -> list[str]:
        self._trace.unlink(missing_ok=True)
        button = self.profile.pins.button
        options = {
            "serial": self.serial,
            "storage": self.storage,
            "trace": self._trace,
            "esp32": int(self.profile.environment == "esp32"),
            "imu": self.profile.sensor,
            "service": gatt.SERVICE,
            "to_board": gatt.TO_BOARD,
            "from_board": gatt.FROM_BOARD,
            **({} if button is None else {"button": button}),
        } | self.options
        return [str(self.program), *(f"{key}={value}" for key, value in options.items())]

    def events(self, kind: str) -> list[str]:
        """What the fakes have traced since power-on, without the first word."""
        lines = self._trace.read_text().split("\n")[:-1] if self._trace.exists() else []
        return [line[len(kind) + 1 :] for line in lines if line.split()[0] == kind]

    def lamps(self) -> list[set[str]]:
        """The lit lamps, after each change."""
        pins, lit, history = self.profile.pins, set(), []
        names = {getattr(pins, name): name for name in ("red", "green", "blue", "led")}
        for pin, level in (map(int, event.split()) for event in self.events("pin")):
            lit = lit | {names[pin]} if level != pins.lit_when_low else lit - {names[pin]}
            history.append(lit)
        return history

    def restart(self, **options: object) -> None:
        self.power_off()
        self.options = options
        self.power_on()

    async def join(self, fleet: Fleet) -> Board:
        """Plugs it in, within range of the fleet's simulated boards."""
        fleet.simulated.append(self)
        fleet.air.attach(self)
        return await fleet.add_port(self.port, self.profile)

    @property
    def _trace(self) -> Path:
        return self.storage.with_suffix(".trace")
