"""What a hub and its sites exchange, apart from how Flower carries it."""

import json
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from tuiconsole import system
from tuiconsole.errors import InputError


class Parcel(NamedTuple):
    """Fields that JSON can hold, and arrays that keep their dtypes and bits."""

    fields: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    @property
    def size(self) -> int:
        """Bytes of content, without Flower's framing."""
        return len(json.dumps(self.fields)) + sum(array.nbytes for array in self.arrays.values())


Handler = Callable[[str, Parcel], Awaitable[Parcel]]
"""Answers a kind of parcel. A TuiconsoleError that it raises reaches the asker with its text."""


class Switchboard(Protocol):
    """The hub's end of the carriage."""

    address: str
    """HOST:PORT as bound."""

    async def nodes(self) -> set[int]:
        """The nodes that are online now."""

    async def ask(self, node: int, kind: str, parcel: Parcel) -> Parcel:
        """Returns the node's reply, or raises LinkError once the node is gone."""


def require_flower() -> None:
    if system.WINDOWS:
        raise system.needs_posix("Hubs and sites")
    if find_spec("flwr") is None:
        raise InputError(
            "hubs and sites need Flower, which is an optional extra: "
            'run pip install ".[flower]" in a clone of tuiconsole'
        )
