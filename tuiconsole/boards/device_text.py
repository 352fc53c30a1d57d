"""Turns what a device sends into lines of mere text, a whole block of bytes at a time."""

import re

LONGEST_LINE = 4096

# Controls could drive a terminal, bidi marks reorder what it shows, and surrogates have no UTF-8.
_UNSAFE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u206f\ud800-\udfff"
    "\U00100000-\U0010ffff]"  # the screen draws heatmaps with these
)
_SAFE_BYTES = b"\t\n" + bytes(range(32, 127))
_COLOUR_CODE = re.compile("\x1b\\[[0-9;]{0,32}m")
# A line ends at LF, at a CR that follows text, or at the end of a character when it is too long.
_LINE = re.compile(
    rb"(?=.)\r{0,8}[^\r\n]{0,%d}[\x80-\xbf]{0,3}\r{0,8}\n?" % LONGEST_LINE, re.DOTALL
)


def harmless(text: str) -> str:
    """The text as one line that can do nothing to a terminal."""
    if text.isprintable():
        return text
    return _UNSAFE.sub("\ufffd", text.replace("\r", "").replace("\t", " ").replace("\n", "\ufffd"))


def raw_lines(data: bytes) -> list[bytes]:
    """Joined, they are the data again."""
    return _LINE.findall(data)


def whole_lines(data: bytes) -> tuple[int, int]:
    """How many lines have ended, and how many bytes they take."""
    if _only_line_feeds_end_lines(data):
        return data.count(b"\n"), data.rfind(b"\n") + 1
    lines = raw_lines(data)
    rest = b"" if data.endswith(b"\n") else lines.pop()
    return len(lines), len(data) - len(rest)


def cleaned(data: bytes, count: int) -> bytes:
    """`count` raw lines as harmless UTF-8. Each ends with LF, and keeps its tabs."""
    if not (data.endswith(b"\n") and data.count(b"\n") == count):
        data = b"".join(line.removesuffix(b"\n") + b"\n" for line in raw_lines(data))
    data = data.replace(b"\r", b"")
    if not data.translate(None, _SAFE_BYTES):
        return data
    return _UNSAFE.sub("\ufffd", _COLOUR_CODE.sub("", data.decode(errors="replace"))).encode()


def _only_line_feeds_end_lines(data: bytes) -> bool:
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n") + data.endswith(b"\r"):
        return False
    start = 0
    while len(data) - start > LONGEST_LINE:
        if not (start := data.rfind(b"\n", start, start + LONGEST_LINE) + 1):
            return False
    return True
