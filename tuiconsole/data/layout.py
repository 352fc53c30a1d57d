"""Finds the files of a folder of recordings, within the limits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tuiconsole.data import limits
from tuiconsole.data.labels import composed
from tuiconsole.errors import InputError

_SYSTEM_PREFIXES = (".", "~$", "__MACOSX", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")


def has_id(path: Path) -> bool:
    return "." in path.stem


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turns the system's refusal to read at or below `path` into an input error."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from error


def is_system(path: Path) -> bool:
    return path.name.startswith(_SYSTEM_PREFIXES)


def entries(folder: Path) -> list[Path]:
    """Sorted, without hidden and system files."""
    return sorted(path for path in folder.iterdir() if not is_system(path))


def files_at(root: Path) -> list[Path]:
    """`root` or the files below it, in an order that is the same on every file system."""
    return sorted(_walk(root), key=lambda path: composed(str(path))) if root.is_dir() else [root]


def _walk(root: Path) -> Iterator[Path]:
    pending = [root]
    visited = {root.resolve()}  # Links can form a loop.
    seen = 0
    while pending:
        for path in entries(pending.pop()):
            seen += 1
            if seen > limits.MAX_FOLDER_ENTRIES:
                raise InputError(
                    f"{root} holds more than the limit of {limits.MAX_FOLDER_ENTRIES:,} files."
                )
            if not path.is_dir():
                yield path
            elif path.resolve() not in visited:
                visited.add(path.resolve())
                pending.append(path)


def check_sizes(root: Path, paths: Sequence[Path]) -> None:
    total = 0
    for path in paths:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        if size > limits.MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {limits.MAX_FILE_BYTES:,} bytes.")
        total += size
    if total > limits.MAX_TOTAL_BYTES:
        raise InputError(f"{root} holds more than the limit of {limits.MAX_TOTAL_BYTES:,} bytes.")
