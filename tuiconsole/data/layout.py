"""Finds the files of a folder of recordings, and their labels and wearers."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tuiconsole.data import limits
from tuiconsole.data.labels import commonest_spellings, composed, has_control
from tuiconsole.data.notes import Notes, printable
from tuiconsole.errors import InputError

_SYSTEM_PREFIXES = (".", "~$", "__MACOSX", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Source:
    path: Path
    label: str
    wearer: str


def has_id(path: Path) -> bool:
    return "." in path.stem


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turns the system's refusal to read at or below `path` into an input error."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from error


def entries(folder: Path) -> list[Path]:
    """Sorted, without hidden and system files."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith(_SYSTEM_PREFIXES))


def find_sources(root: Path, suffixes: Collection[str], notes: Notes) -> list[Source]:
    """The recordings at `root`, in an order that is the same on every file system."""
    with readable(root):
        if root.is_dir():
            sources = list(_sources_in(root, suffixes, notes))
        else:
            sources = [_source(root, root.resolve().parent.name)]
        _check_sizes(root, sources)
    if not sources:
        raise InputError(f"{root} holds no recordings, which are files named <label>.<id>.csv.")
    sources = _unify_letter_case(sources, notes)
    return sorted(sources, key=lambda s: (s.wearer, s.label, composed(s.path.name), s.path))


def _sources_in(root: Path, suffixes: Collection[str], notes: Notes) -> Iterator[Source]:
    own_name = root.resolve().name
    for path in _walk(root):
        if path.suffix.lower() not in suffixes:
            notes.add("Passed over, not a recording", path)
            continue
        *folders, _ = path.relative_to(root).parts
        if folders and folders[0].lower() in ("test", "testing"):
            notes.add("A test folder was read as a wearer", root / folders[0])
        yield _source(path, folders[0] if folders else own_name)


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


def _source(path: Path, wearer: str) -> Source:
    label = path.name.partition(".")[0].strip()
    if not label:
        raise InputError(f"{printable(path)} has no label; name it <label>.<id>.csv.")
    if has_control(label + wearer):
        raise InputError(
            f"{printable(path)} has a control character in its label or wearer; rename it."
        )
    return Source(path, composed(label), composed(wearer))


def _check_sizes(root: Path, sources: list[Source]) -> None:
    total = 0
    for source in sources:
        size = source.path.stat().st_size
        if not source.path.is_file():
            raise InputError(f"{source.path} is not an ordinary file.")
        if size > limits.MAX_FILE_BYTES:
            raise InputError(
                f"{source.path} is larger than the limit of {limits.MAX_FILE_BYTES:,} bytes."
            )
        total += size
    if total > limits.MAX_TOTAL_BYTES:
        raise InputError(f"{root} holds more than the limit of {limits.MAX_TOTAL_BYTES:,} bytes.")


def _unify_letter_case(sources: list[Source], notes: Notes) -> list[Source]:
    spellings = commonest_spellings(Counter(source.label for source in sources))
    unified = []
    for source in sources:
        label = spellings[source.label]
        if label != source.label:
            notes.add(f"Label {source.label} was read as {label}", source.path)
        unified.append(replace(source, label=label))
    return unified
