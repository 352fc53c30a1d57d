"""The fleet key on disk. Retired keys are kept, to recognise the boards that still have them."""

import hmac
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from tuiconsole.errors import InputError
from tuiconsole.home import home, write_whole
from tuiconsole.textfile import read_text

_HEADING = "tuiconsole-key-1"
_KEY_BYTES = 32


def tag(key: bytes) -> int:
    """Names a key without giving it away. Boards report the same."""
    return int.from_bytes(hmac.digest(key, b"key tag", "sha256")[:4], "little") | 1


def all_keys() -> list[bytes]:
    """The fleet key, made on first use, and then the retired ones."""
    if not _path().exists():
        # Another console may be making one too; the first to finish wins.
        with suppress(FileExistsError):
            _write_new(_path(), secrets.token_bytes(_KEY_BYTES))
    return _read(_path())


def current() -> bytes:
    return all_keys()[0]


def adopt(key: bytes) -> None:
    write_whole(_path(), _text(list(dict.fromkeys([key, *all_keys()]))))


def renew() -> None:
    adopt(secrets.token_bytes(_KEY_BYTES))


def export(path: Path) -> None:
    key = current()
    try:
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(_text([key]))
    except FileExistsError as error:
        raise InputError(f"{path} exists already; name a new file.") from error


def read_exported(path: Path) -> bytes:
    return _read(path)[0]


def _path() -> Path:
    return home() / "fleet.key"


def _text(keys: list[bytes]) -> bytes:
    return "".join(f"{_HEADING} {key.hex()} {tag(key):08x}\n" for key in keys).encode()


def _read(path: Path) -> list[bytes]:
    keys = []
    for line in filter(str.strip, read_text(path, 1_000_000).split("\n")):
        match = re.fullmatch(rf"\s*{_HEADING}\s+([0-9a-f]{{64}})\s+([0-9a-f]{{8}})\s*", line, re.I)
        if not match or tag(bytes.fromhex(match[1])) != int(match[2], 16):
            raise InputError(f"{path} is not a fleet key, or is damaged.")
        keys.append(bytes.fromhex(match[1]))
    if not keys:
        raise InputError(f"{path} is empty, and should hold a fleet key.")
    return keys


def _write_new(path: Path, key: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    write_whole(draft, _text([key]))
    try:
        path.hardlink_to(draft)
    finally:
        draft.unlink()
