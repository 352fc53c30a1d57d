"""All that a board holds of a model, in the form in which it is sent and saved."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire
from tuiconsole.wire.codec import decoding

_LENGTH = struct.Struct("<H")
_POOL = struct.Struct("<IH")
_COUNTS = [(name, "<u4") for name in ("epoch", "samples", "batches", "digest")]
_ORIGIN = np.dtype([("id", "<u8"), *_COUNTS, ("rest", "V16")])
# A version, a row of the list of origins, and its sums.
_Entry = tuple[tuple[int, int], bytes, bytes]


@dataclass(frozen=True)
class State:
    """`numbers` are a ledger's sums, or else the weights. `private` is never shared."""

    description: bytes
    generation: int = 0
    origins: bytes = b""
    numbers: bytes = b""
    private: bytes = b""

    @classmethod
    @decoding("A board's state")
    def of_outline(cls, raw: bytes) -> Self:
        """An outline is a state without its numbers."""
        (length,) = _LENGTH.unpack_from(raw)
        pool = _LENGTH.size + length
        generation, count = _POOL.unpack_from(raw, pool)
        start = pool + _POOL.size
        end = start + count * _ORIGIN.itemsize
        if end > len(raw):
            raise ValueError("it is cut short")
        return cls(raw[_LENGTH.size : pool], generation, raw[start:end], private=raw[end:])

    @classmethod
    def decode(cls, raw: bytes, private_bytes: int = 0) -> Self:
        """Without `private_bytes`, the private part stays at the end of the numbers."""
        whole = cls.of_outline(raw)
        split = len(whole.private) - private_bytes
        return replace(whole, numbers=whole.private[:split], private=whole.private[split:])

    @classmethod
    def blank(cls, model: Model, frozen: bytes) -> Self:
        """TIFeD's weights start at zero."""
        return cls(model.encode(), numbers=bytes(2 * model.spans[-1].stop), private=frozen)

    def encode(self) -> bytes:
        pool = _POOL.pack(self.generation, len(self._rows))
        head = _LENGTH.pack(len(self.description)) + self.description
        return b"".join((head, pool, self.origins, self.numbers, self.private))

    @property
    def model(self) -> Model:
        return Model.decode(self.description, self.private)

    @property
    def trained(self) -> bool:
        return bool(self._rows["samples"].any())

    @property
    def is_well_formed(self) -> bool:
        return len(self.origins) % _ORIGIN.itemsize == 0

    def with_origins_of(self, states: Iterable["State"]) -> Self:
        """For averaged weights that hold the data of all these, as far as there is room."""
        states = [self, *states]
        rows = np.frombuffer(b"".join(state.origins for state in states), _ORIGIN)
        rows = rows[np.argsort(rows["samples"], kind="stable")[::-1]]
        _, newest = np.unique(rows["id"], return_index=True)
        kept = rows[np.sort(newest)[: wire.Description.decode(self.description).origins]]
        origins = kept[np.argsort(kept["id"])].tobytes()
        return replace(self, generation=max(s.generation for s in states), origins=origins)

    def news_for(self, other: "State") -> Self:
        """Of a ledger: only the entries that the other lacks, or has an older version of."""
        theirs = other.entries()
        return self._of(
            {k: e for k, e in self.entries().items() if k not in theirs or e[0] > theirs[k][0]}
        )

    def with_news_of(self, other: "State") -> Self:
        """Of a ledger: the newer version of each entry."""
        return self._of(self.entries() | other.news_for(self).entries())

    def holders(self) -> list[tuple[int, int, bytes]]:
        """Of a ledger: the origin, the CRC and the row of each entry that has sums, in order."""
        rows = self._rows[self._rows["samples"] > 0]
        raw = rows.view(f"V{_ORIGIN.itemsize}")
        return list(zip(rows["id"].tolist(), rows["digest"].tolist(), raw.tolist(), strict=True))

    def entries(self) -> dict[int, _Entry]:
        rows = self._rows
        size = len(self.numbers) // max(1, int(np.count_nonzero(rows["samples"])))
        at, entries = 0, {}
        for row in rows:
            sums = self.numbers[at : (at := at + size * bool(row["samples"]))]
            entries[int(row["id"])] = (
                (int(row["epoch"]), int(row["samples"])),
                row.tobytes(),
                sums,
            )
        return entries

    def _of(self, entries: dict[int, _Entry]) -> Self:
        ordered = [entries[origin] for origin in sorted(entries)]
        origins = b"".join(row for _, row, _ in ordered)
        return replace(self, origins=origins, numbers=b"".join(sums for *_, sums in ordered))

    @property
    def _rows(self) -> NDArray[Any]:
        return np.frombuffer(self.origins, _ORIGIN)
