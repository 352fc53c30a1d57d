"""Decides for every stretch of rows its label, its wearer, and whether it is for testing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tuiconsole.data.labels import commonest_spellings, composed, label_key, text_fault
from tuiconsole.data.layout import has_id
from tuiconsole.data.manifest import Entry
from tuiconsole.data.naming import Place, labels_of, name_of, without_counter
from tuiconsole.data.notes import Notes, printable
from tuiconsole.data.numerals import is_numeral
from tuiconsole.data.options import LABELS_IN_PATHS, Options
from tuiconsole.data.readings import Readings, Span
from tuiconsole.errors import InputError

_TRAINING = ("train", "training")
_TESTING = ("test", "testing")
_FEWEST_ROWS = 10
_NEITHER = ("val", "valid", "validation", "post-processing")


@dataclass(frozen=True)
class Source:
    readings: Readings
    label: str
    wearer: str
    is_test: bool


def without_other_parts(root: Path, paths: Sequence[Path], notes: Notes) -> list[Path]:
    """Validation data that lies beside a training folder must not be learned from."""
    if not any(_top(root, path) in _TRAINING for path in paths):
        return list(paths)
    for path in paths:
        if _top(root, path) in _NEITHER:
            notes.add("Passed over, neither for training nor for testing", path)
    return [path for path in paths if _top(root, path) not in _NEITHER]


def sources_of(
    root: Path,
    files: Sequence[Readings],
    entries: Mapping[Path, Entry],
    options: Options,
    known: Collection[str],
    notes: Notes,
) -> list[Source]:
    """In an order that is the same on every file system."""
    if options.label is None:
        _settle_label_columns([file for file in files if file.has_labels], notes)
    for file in files:
        if (entry := entries.get(file.path)) and options.label not in LABELS_IN_PATHS:
            file.spans = entry.spans(len(file.values)) or file.spans
    places = {file.path: Place(file.path, _folders(root, file.path)) for file in files}
    unnamed = [places[file.path] for file in files if not file.has_labels]
    labels = labels_of(unnamed, options.label, known, notes) if unnamed else []
    named = {place.path: label for place, label in zip(unnamed, labels, strict=True)}

    own_name = (root if root.is_dir() else root.parent).resolve().name
    sources = []
    for file in files:
        entry = entries.get(file.path)
        is_test = entry.is_test if entry else None
        if is_test is None:
            is_test = _top(root, file.path) in _TESTING
        for span in _labelled_spans(file, notes):
            label = span.label or named[file.path]
            wearer = span.wearer or _wearer(places[file.path], label) or composed(own_name)
            if fault := text_fault(label + wearer):
                raise InputError(
                    f"{printable(file.path)} {fault} in its label or wearer; rename it."
                )
            sources.append(Source(file.part(span), label, wearer, is_test))
    if not sources:
        raise InputError(f"{root} has no labelled rows; pass --read label=name or label=folder.")
    sources = _unify_letter_case(sources, notes)
    _note_rare_labels(sources, notes)
    return sorted(
        sources,
        key=lambda s: (s.wearer, s.label, composed(s.readings.path.name), s.readings.path),
    )


def _below(root: Path, path: Path) -> tuple[str, ...]:
    return path.parts[len(root.parts) : -1]


def _top(root: Path, path: Path) -> str:
    return "".join(_below(root, path)[:1]).lower()


def _folders(root: Path, path: Path) -> tuple[str, ...]:
    return _below(root, path)[_top(root, path) in (*_TRAINING, *_TESTING) :]


def _wearer(place: Place, label: str) -> str | None:
    """A folder that is named after the label is no wearer."""
    for folder in map(composed, place.folders):
        if label_key(label) not in map(label_key, (folder, without_counter(folder))):
            return folder
    return None


def _settle_label_columns(files: Sequence[Readings], notes: Notes) -> None:
    """A column outranks <label>.<id> names, unless it only numbers them or never changes."""
    found = defaultdict[str, set[str]](set)
    for file in files:
        found[name_of(file.path)] |= {span.label or "" for span in file.spans}
    labels = set().union(*found.values())
    adds_nothing = all(len(each) == 1 for each in found.values()) and (
        all(map(is_numeral, labels)) or len(labels) == 1 < len(found)
    )
    names_win = adds_nothing and all(has_id(file.path) for file in files)
    for file in files:
        if names_win:
            file.spans = [replace(span, label=None) for span in file.spans]
            notes.add(
                "The name outranks a label column (--read label=COLUMN changes that)", file.path
            )
        elif found[name_of(file.path)] != {name_of(file.path)}:
            notes.add("Labels come from a column (--read label=name changes that)", file.path)


def _labelled_spans(file: Readings, notes: Notes) -> Iterator[Span]:
    for span in file.spans or [Span(0, len(file.values))]:
        if span.label == "":
            notes.add("Rows without a label were passed over", file.path)
        else:
            yield span


def _unify_letter_case(sources: list[Source], notes: Notes) -> list[Source]:
    spellings = commonest_spellings(Counter(source.label for source in sources))
    unified = []
    for source in sources:
        label = spellings[source.label]
        if label != source.label:
            notes.add(f"Label {source.label} was read as {label}", source.readings.path)
        unified.append(replace(source, label=label))
    return unified


def _note_rare_labels(sources: Sequence[Source], notes: Notes) -> None:
    rows: Counter[str] = Counter()
    for source in sources:
        rows[source.label] += len(source.readings.values)
    for source in sources:
        if rows[source.label] < _FEWEST_ROWS <= max(rows.values()):
            what = f"The label {source.label} has under {_FEWEST_ROWS} rows, and may be mistyped"
            notes.add(what, source.readings.path)
