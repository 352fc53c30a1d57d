"""Records: little-endian fields in order, with a 16-bit length before bytes and text."""

import operator
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Annotated, Any, Self, get_args, get_type_hints

import msgspec

from tuiconsole.errors import TuiconsoleError

U8 = Annotated[int, "B"]
U16 = Annotated[int, "H"]
U32 = Annotated[int, "I"]
U64 = Annotated[int, "Q"]
F32 = Annotated[float, "f"]

_LENGTH = struct.Struct("<H")


class MalformedError(TuiconsoleError, ValueError):
    """The bytes are not the record that they should be."""


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """For bytes from outside, whose sizes may not add up and whose numbers may name nothing."""
    try:
        yield
    except (struct.error, ValueError, IndexError) as error:
        raise MalformedError(f"{what} is malformed, or from a newer firmware: {error}.") from error


@dataclass(frozen=True)
class Field:
    name: str
    kind: type
    packing: struct.Struct | None  # None for bytes and text


class Record(msgspec.Struct, frozen=True):
    def encode(self) -> bytes:
        if packing := _whole_packing(type(self)):
            return packing.pack(*msgspec.structs.astuple(self))
        parts = []
        for field in fields(type(self)):
            value = getattr(self, field.name)
            if field.packing:
                parts.append(field.packing.pack(value))
            else:
                raw = value.encode() if field.kind is str else value
                parts += [_LENGTH.pack(len(raw)), raw]
        return b"".join(parts)

    @classmethod
    def decode(cls, raw: bytes) -> Self:
        """Bytes after the last field are ignored, so that a record can grow."""
        return cls._read(raw, 0)[0]

    @classmethod
    def decode_all(cls, raw: bytes) -> list[Self]:
        records, offset = [], 0
        while offset < len(raw):
            record, offset = cls._read(raw, offset)
            records.append(record)
        return records

    @classmethod
    def _read(cls, raw: bytes, offset: int) -> tuple[Self, int]:
        values: list[Any] = []
        try:
            if whole := _whole_packing(cls):
                values = list(map(operator.call, _kinds(cls), whole.unpack_from(raw, offset)))
                return cls(*values), offset + whole.size
            for field in fields(cls):
                packing = field.packing or _LENGTH
                (value,) = packing.unpack_from(raw, offset)
                offset += packing.size
                if field.packing:
                    values.append(field.kind(value))
                    continue
                (content,) = struct.unpack_from(f"{value}s", raw, offset)
                offset += value
                values.append(content.decode(errors="replace") if field.kind is str else content)
        except (struct.error, ValueError) as error:
            raise MalformedError(f"malformed {cls.__name__}: {error}") from error
        return cls(*values), offset


@cache
def fields(record: type[Record]) -> tuple[Field, ...]:
    hints = get_type_hints(record, include_extras=True)
    return tuple(_field(name, hints[name]) for name in record.__struct_fields__)


@cache
def _whole_packing(record: type[Record]) -> struct.Struct | None:
    """A record without bytes or text is packed by one call."""
    codes = [field.packing.format[1:] for field in fields(record) if field.packing]
    return struct.Struct(f"<{''.join(codes)}") if len(codes) == len(fields(record)) else None


@cache
def _kinds(record: type[Record]) -> tuple[type, ...]:
    return tuple(field.kind for field in fields(record))


def _field(name: str, hint: Any) -> Field:
    if hint in (bytes, str):
        return Field(name, hint, None)
    kind, code = get_args(hint) or (hint, "B")
    assert kind in (int, float, bool) or issubclass(kind, IntEnum)
    return Field(name, kind, struct.Struct(f"<{code}"))
