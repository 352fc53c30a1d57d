"""The labels that Edge Impulse keeps beside its recordings, in info.labels and its like."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tuiconsole.data import limits
from tuiconsole.data.jsontext import parse_json, typed
from tuiconsole.data.labels import composed, tidied
from tuiconsole.data.notes import Notes, printable
from tuiconsole.data.readings import Span
from tuiconsole.errors import InputError
from tuiconsole.textfile import has_control, read_text

MANIFESTS = ("structured_labels.labels", "info.labels")


class _Stretch(msgspec.Struct, rename="camel"):
    start_index: int
    end_index: int  # inclusive
    label: str | int


class _Label(msgspec.Struct):
    type: str
    label: str | int | None = None
    labels: list[_Stretch] | dict[str, str] = []


class _File(msgspec.Struct):
    path: str
    category: str = ""
    label: _Label | None = None


class _Manifest(msgspec.Struct, rename="camel"):
    version: int = 1
    files: list[_File] = []
    structured_labels: dict[str, list[_Stretch]] = {}


@dataclass(frozen=True)
class Entry:
    manifest: Path
    file: _File

    @property
    def is_test(self) -> bool | None:
        return {"training": False, "testing": True}.get(self.file.category.lower())

    def spans(self, rows: int) -> list[Span]:
        """Empty where the entry leaves the label to the file's name."""
        label = self.file.label
        if label is None:
            return []
        if label.type == "unlabeled":
            return [Span(0, rows, "")]
        if label.type == "label" and label.label is not None:
            return [Span(0, rows, self._checked(label.label))]
        if label.type != "multi-label" or not isinstance(label.labels, list) or not label.labels:
            raise self._error(
                f"has no usable label of type {label.type!r}; "
                "pass --read label=name to go by the names of the files"
            )
        spans, done = [], 0
        for stretch in sorted(label.labels, key=lambda stretch: stretch.start_index):
            start, stop = stretch.start_index, stretch.end_index + 1
            if not done <= start < stop <= rows:
                raise self._error(
                    f"has a label for rows {start} to {stop - 1}, "
                    f"which overlaps another or lies outside its {rows} rows"
                )
            spans += [Span(done, start, ""), Span(start, stop, self._checked(stretch.label))]
            done = stop
        return [span for span in (*spans, Span(done, rows, "")) if span.start < span.stop]

    def _checked(self, label: str | int) -> str:
        if has_control(name := tidied(str(label))):
            raise self._error("has a control character in its label")
        return name

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self.manifest}: {printable(self.file.path)} {cause}.")


def read_manifests(root: Path, present: Sequence[Path], notes: Notes) -> dict[Path, Entry]:
    """The entry of each file that has one. The manifest nearest to a file wins."""
    if root.is_dir():
        manifests = [path for path in present if path.name.lower() in MANIFESTS]
    else:
        manifests = list(filter(Path.is_file, map(root.with_name, MANIFESTS)))
    paths = {_key(path): path for path in present}
    entries = {}
    for manifest in sorted(manifests, key=lambda path: (len(path.parts), path.name.lower())):
        for file in _listed(manifest):
            named = manifest.parent / file.path.replace("\\", "/")
            if path := paths.get(_key(named)):
                entries[path] = Entry(manifest, file)
            elif root.is_dir():
                notes.add(f"Listed in {manifest.name}, but not there", named)
    return entries


def _key(path: Path) -> str:
    return composed(os.path.normpath(path))


def _listed(path: Path) -> Iterator[_File]:
    manifest = typed(path, parse_json(path, read_text(path, limits.MAX_FILE_BYTES)), _Manifest)
    if manifest.version != 1:
        raise InputError(f"{path} has version {manifest.version}, but only version 1 is known.")
    yield from manifest.files
    for name, stretches in manifest.structured_labels.items():
        yield _File(name, label=_Label("multi-label", labels=stretches))
