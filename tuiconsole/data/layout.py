"""Finds the files of a folder of recordings, and their labels and wearers."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tuiconsole.data import limits
from tuiconsole.data.notes import Notes, printable
from tuiconsole.errors import InputError

_SYSTEM_PREFIXES = (".", "~$", "__MACOSX", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


@dataclass(frozen=True)
class Source:
    path: Path
    label: str
    wearer: str

    @property
    def has_id(self) -> bool:
        return "." in self.path.stem


def find_sources(root: Path, suffixes: Collection[str], notes: Notes) -> list[Source]:
    """The recordings at `root`, in an order that is the same on every file system."""
    try:
        if root.is_dir():
            sources = list(_sources_in(root, suffixes, notes))
        else:
            sources = [_source(root, root.resolve().parent.name)]
        _check_sizes(root, sources)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error
    if not sources:
        raise InputError(f"{root} holds no recordings, which are files named <label>.<id>.csv.")
    sources = _unify_letter_case(sources, notes)
    return sorted(sources, key=lambda s: (s.wearer, s.label, _composed(s.path.name), s.path))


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
    entries = 0
    while pending:
        for path in sorted(pending.pop().iterdir()):
            entries += 1
            if entries > limits.MAX_FOLDER_ENTRIES:
                raise InputError(
                    f"{root} holds more than the limit of {limits.MAX_FOLDER_ENTRIES:,} files."
                )
            if path.name.startswith(_SYSTEM_PREFIXES):
                continue
            if not path.is_dir():
                yield path
            elif path.resolve() not in visited:
                visited.add(path.resolve())
                pending.append(path)


def _source(path: Path, wearer: str) -> Source:
    label = path.name.partition(".")[0].strip()
    if not label:
        raise InputError(f"{printable(path)} has no label; name it <label>.<id>.csv.")
    if any(map(_is_control, label + wearer)):
        raise InputError(
            f"{printable(path)} has a control character in its label or wearer; rename it."
        )
    return Source(path, _composed(label), _composed(wearer))


def _is_control(character: str) -> bool:
    return (
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
    )


def _composed(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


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
    """Walking and walking are one class. The handwritten letters A and a are two."""

    def key(label: str) -> str:
        return label.lower() if len(label) > 1 else label

    counts = Counter(source.label for source in sources)
    commonest = {key(label): label for label in sorted(counts, key=lambda x: (counts[x], x))}
    unified = []
    for source in sources:
        label = commonest[key(source.label)]
        if label != source.label:
            notes.add(f"Label {source.label} was read as {label}", source.path)
        unified.append(replace(source, label=label))
    return unified
