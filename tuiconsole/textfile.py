"""Users' text files, in whichever encoding their editor or spreadsheet chose."""

import stat
import unicodedata
from contextlib import suppress
from pathlib import Path

from tuiconsole.errors import InputError

DEFAULT_LIMIT = 16_000_000

_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
_WINDOWS_CODE_PAGES = [f"cp{page}" for page in (1252, 1250, 1251, *range(1253, 1259), 874, 932)]
_ENCODINGS = [*_WINDOWS_CODE_PAGES, "gb18030", "cp949", "cp950"]
_ENCODINGS += ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def read_text(path: Path, limit: int = DEFAULT_LIMIT) -> str:
    """The text of a file of at most `limit` bytes."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{path} is a folder, not a file.")
        raw = b""
        if status.st_size <= limit:
            with path.open("rb") as file:
                # A pipe reports no size, so the read is bounded too.
                raw = file.read((status.st_size or limit) + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if max(status.st_size, len(raw)) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
    try:
        return decode(raw)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def decode(raw: bytes) -> str:
    """Text with \\n line ends and no byte-order mark."""
    text = _characters(raw).lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


def _characters(raw: bytes) -> str:
    # UTF-16 without a byte-order mark can be valid UTF-8, but is full of NULs.
    # A logger that loses power leaves some at the end only.
    if b"\0" not in (written := raw.rstrip(b"\0")):
        with suppress(UnicodeDecodeError):
            return written.decode()

    # Slow to import, and UTF-8 does without it.
    from charset_normalizer import from_bytes

    matches = from_bytes(raw, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    # Short Latin texts fit several code pages equally well, and the Western one is the commonest.
    western = (m for m in matches if "cp1252" in m.could_be_from_charset)
    match = next((m for m in western if m.chaos <= matches[0].chaos), matches.best())
    if match is None or "\0" in str(match):
        raise InputError("The content is not text; save it as plain text in UTF-8.")
    return str(match)


def has_control(text: str) -> bool:
    return any(
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
        for character in text
    )
