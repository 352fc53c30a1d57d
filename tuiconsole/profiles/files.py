"""Finds and validates TOML files: the shipped ones, the user's own, or any by path."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from tuiconsole.errors import InputError
from tuiconsole.home import SHIPPED, expanded, home
from tuiconsole.textfile import read_text

StructT = TypeVar("StructT", bound=msgspec.Struct)

LIMIT = 2_000_000  # bytes: a model may carry an extractor
# Besides its own error, tomllib lets out those of endless numbers and of deep nesting.
NOT_TOML = (ValueError, RecursionError)


def catalogue(kind: str) -> dict[str, Path]:
    """Files by name, for `models` or `boards`. The user's own win."""
    folders = (SHIPPED / "profiles" / kind, home() / "profiles" / kind)
    paths = (path for folder in folders for path in folder.glob("[!.]*.toml"))
    return dict(sorted({path.stem: path for path in paths}.items()))


def locate(kind: str, name: str | Path) -> Path:
    known = catalogue(kind)
    if str(name) in known:
        return known[str(name)]
    path = expanded(name)
    if path.suffix or path.is_file():
        return path
    raise InputError(f"'{name}' is neither a file nor one of the {kind}: {', '.join(known)}.")


def read_table(path: Path) -> dict[str, Any]:
    try:
        return {"name": path.stem} | tomllib.loads(read_text(path, LIMIT))
    except NOT_TOML as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error


def validate(table: dict[str, Any], shape: type[StructT], source: object) -> StructT:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        problem = re.sub("^Object (contains )?", "", problem).replace("field", "key")
        where = f"{source}, key `{place}" if place else f"{source}"
        raise InputError(f"{where}: {problem[0].lower()}{problem[1:]}.") from error


def require_one_of(key: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"`{key}` is '{value}', expected one of {', '.join(choices)}")


def as_typed(record: msgspec.Struct) -> dict[str, Any]:
    """The record's values, each 32-bit float as the shortest decimal that gives it."""
    values = msgspec.structs.asdict(record)
    return {k: float(str(np.float32(v))) if isinstance(v, float) else v for k, v in values.items()}
