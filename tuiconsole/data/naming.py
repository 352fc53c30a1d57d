"""Finds the labels of recordings in the names of their files or folders."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from tuiconsole.data.labels import composed, label_key
from tuiconsole.data.layout import has_id
from tuiconsole.data.notes import Notes, printable
from tuiconsole.errors import InputError

# walk_01, walk (2), walk - Copy, walk_2024-05-01_12-00-00
_COUNTER = re.compile(r"(?:[\d\s_\-()]|(?<=\d)T(?=\d)|(?<=[\s_\-])copy)+$", re.IGNORECASE)
_PEOPLE = re.compile(r"(?:wearer|subject|subj?|participant|user|person|[spu])[\s_\-]*\d+")
_NO_LABEL = re.compile(
    r"|data|samples?|rec|record|recording|take|trial|log|session|day|file|capture|imu|sensors?"
    r"|acc|accel|accelerometer|raw|output|export|untitled"
)
_MOVEMENT = re.compile(
    r"(?<![a-z])(?:(?:walk|wlk|run|runn|jog|jogg|sit|sitt|stand|std|lay|ly|lie|jump|cycl|wav|shak"
    r"|rest|fall|punch|lift|squat|knock|tap)(?:e|ing)?|idle|still|(?:up|down)?stairs|circle|snake"
    r"|updown|normal|anomaly|fault|faulty)(?![a-z])"
)


@dataclass(frozen=True)
class Place:
    path: Path
    folders: tuple[str, ...]  # below the root, and below a training or test folder


@dataclass(frozen=True)
class _Scheme:
    option: str
    labels: list[str]  # one for each file

    @property
    def keys(self) -> set[str]:
        return set(map(label_key, self.labels))

    def mostly(self, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.search(key)) for key in self.keys) >= len(self.keys)

    @property
    def says_nothing(self) -> bool:
        return all(_NO_LABEL.fullmatch(without_counter(key)) for key in self.keys)

    @property
    def names_people(self) -> bool:
        return all(map(_PEOPLE.fullmatch, self.keys))


def without_counter(name: str) -> str:
    return _COUNTER.sub("", name)


def name_of(path: Path) -> str:
    return composed(path.name.partition(".")[0].strip())


def labels_of(
    places: Sequence[Place], option: str | None, known: Collection[str], notes: Notes
) -> list[str]:
    """A label for each place. `known` labels, such as a model's, decide between readings."""
    name = _Scheme("name", [name_of(place.path) for place in places])
    prefix = _Scheme("prefix", [without_counter(label) or label for label in name.labels])
    folders = [_folders(places, level) for level in (-1, 0)]
    folder = max(folders, key=_merit)
    schemes = [name, prefix, folder]
    chosen = next((scheme for scheme in schemes if scheme.option == option), None)
    if chosen is None:
        with_ids = any(has_id(place.path) for place in places)
        in_file = prefix if not with_ids and _are_counted(name.labels) else name
        chosen = _guess(places, in_file, folder, with_ids)
        keys = set(map(label_key, known))
        fitting = [scheme for scheme in (*schemes, *folders) if scheme.keys <= keys]
        if fitting and chosen not in fitting:
            chosen = fitting[0]
        if chosen is None:
            raise InputError(
                f"{printable(places[0].path)} could have the label {in_file.labels[0]!r} or "
                f"{folder.labels[0]!r}; pass --read label={in_file.option} or --read label=folder."
            )
        for place, label, written in zip(places, chosen.labels, name.labels, strict=True):
            if label != written:
                source = "folders" if chosen.option == "folder" else "files, without their numbers"
                what = f"Labels are the names of the {source} (--read label=name changes that)"
                notes.add(what, place.path)
    for place, label in zip(places, chosen.labels, strict=True):
        if not label:
            raise InputError(f"{printable(place.path)} has no label; name it <label>.<id>.csv.")
    return chosen.labels


def _folders(places: Sequence[Place], level: int) -> _Scheme:
    names = [
        composed(place.folders[level] if place.folders else place.path.absolute().parent.name)
        for place in places
    ]
    if _are_counted(names):
        names = [without_counter(name) or name for name in names]
    return _Scheme("folder", names)


def _merit(scheme: _Scheme) -> tuple[bool, ...]:
    plausible = not scheme.names_people
    return scheme.mostly(_MOVEMENT), plausible, len(scheme.keys) > 1, not scheme.says_nothing


def _are_counted(names: Sequence[str]) -> bool:
    """walk_1, walk_2 and run_1 are two classes. gesture1 and gesture2 are two as well."""
    distinct = set(map(label_key, names))
    stems = Counter(map(without_counter, distinct))
    if len(stems) < 2 or "" in stems:
        return False
    return (
        distinct.isdisjoint(stems)
        or sum(count > 1 for count in stems.values()) > 1
        or any(count > 1 and stem in distinct for stem, count in stems.items())
    )


def _guess(
    places: Sequence[Place], in_file: _Scheme, folder: _Scheme, with_ids: bool
) -> _Scheme | None:
    """None where alice/walk.csv cannot be told from walk/alice.csv."""
    if len(folder.keys) < 2 or not all(place.folders for place in places):
        return in_file
    if list(map(label_key, in_file.labels)) == list(map(label_key, folder.labels)):
        return in_file
    moves, folders_move = in_file.mostly(_MOVEMENT), folder.mostly(_MOVEMENT)
    if folders_move and not (moves and with_ids):
        return folder
    if moves or folder.names_people:
        return in_file
    if with_ids:
        return folder if in_file.says_nothing and len(in_file.keys) == 1 else in_file
    pairs = zip(in_file.labels, folder.labels, strict=True)
    if (
        in_file.says_nothing
        or in_file.names_people
        or all(b.lower() in a.lower() for a, b in pairs)
    ):
        return folder
    return in_file if folder.says_nothing else None
