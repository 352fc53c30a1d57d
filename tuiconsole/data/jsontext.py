"""JSON as people save it, checked against a type."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tuiconsole.data.notes import printable
from tuiconsole.errors import InputError

T = TypeVar("T")


def parse_json(path: Path, text: str) -> Any:
    try:
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError:
            # Slower, but it knows the line, and reads the NaN that Python writes.
            value = json.loads(text)
            msgspec.json.encode(value)  # refuses an escape that is half of a character
            return value
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "it is cut short" if cut_short else f"{error.msg.lower()}, column {error.colno}"
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({cause}).") from error
    except UnicodeEncodeError as error:
        raise InputError(
            f"{path}: not valid JSON (a \\u escape is half of a character)."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{path} is nested too deeply, or holds an endless number.") from error


def plain_keys(value: Any) -> Any:
    """An object whose keys `intervalMs` and `INTERVAL_MS` both read `intervalms`."""
    if not isinstance(value, dict):
        return value
    return {re.sub(r"[\s_\-]", "", key).lower(): item for key, item in value.items()}


def typed(path: Path, value: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        cause = printable(str(error).replace(" - at `$.", " at `"))
        raise InputError(f"{path}: {cause[0].lower()}{cause[1:]}.") from error
