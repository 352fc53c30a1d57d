"""What every link offers."""

from collections.abc import Callable
from typing import Protocol


class Link(Protocol):
    @property
    def reliable(self) -> bool:
        """Whether the link itself resends what is lost."""

    @property
    def kind(self) -> str:
        """`usb` or `ble`."""

    @property
    def address(self) -> str: ...

    async def open(self, on_data: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        """Raises LinkError. The callbacks run on the event loop, and never after `close`."""

    def write(self, data: bytes) -> None:
        """Queues the bytes and returns at once."""

    async def close(self) -> None: ...
