"""Reads NumPy's .npz archives."""

import zlib
from math import prod
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

from numpy.lib import format as npy
from numpy.typing import NDArray

from tuiconsole.data.notes import Notes, printable
from tuiconsole.data.parts import Part, check_size, part_of_arrays
from tuiconsole.errors import InputError

_SAMPLES = ("x", "images", "data", "features")
_LABELS = ("label", "labels", "y", "target", "targets")
_TRAIN = ("{}_train", "train_{}", "{}")
_TEST = ("{}_test", "test_{}")
# RuntimeError is zipfile's answer to a password or an unknown compression.
_DAMAGE = (
    *(BadZipFile, EOFError, OverflowError, RuntimeError, SyntaxError, TokenError, TypeError),
    *(ValueError, zlib.error),
)


def read_npz(path: Path, notes: Notes) -> list[Part]:
    """The data and, if the archive holds one, the test set."""
    try:
        with ZipFile(path) as archive:
            return _parts(path, archive, notes)
    except _DAMAGE as error:
        raise InputError(
            f"{path} is cut short, damaged or no .npz archive; save it again with numpy.savez."
        ) from error


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """All that one of our own archives holds. Raises ValueError if it is damaged."""
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                return {
                    member.removesuffix(".npy"): _array(archive, member, member, is_data=False)
                    for member in archive.namelist()
                }
        except (*_DAMAGE, InputError, OSError) as error:
            raise ValueError(f"{path.name} is not whole") from error


def _parts(path: Path, archive: ZipFile, notes: Notes) -> list[Part]:
    unread = {name.lower().removesuffix(".npy"): name for name in archive.namelist()}

    def take(names: tuple[str, ...], forms: tuple[str, ...]) -> tuple[NDArray[Any] | None, str]:
        for key in (form.format(name) for form in forms for name in names):
            if member := unread.pop(key, None):
                where = f"{path}, array {member.removesuffix('.npy')}"
                return _array(archive, member, where), where
        return None, ""

    def others() -> str:
        return printable(", ".join(name.removesuffix(".npy") for name in unread.values())[:200])

    parts = []
    for forms in (_TRAIN, _TEST):
        x, where = take(_SAMPLES, forms)
        if x is not None:
            parts.append(part_of_arrays(path, x, where, *take(_LABELS, forms), notes))
    if not parts:
        raise InputError(
            f"{path} has no array named x, x_train or images; it holds {others() or 'nothing'}."
        )
    if unread:
        notes.add(f"Passed over the arrays {others()}", path)
    return parts


def _array(archive: ZipFile, member: str, where: str, is_data: bool = True) -> NDArray[Any]:
    with archive.open(member) as file:
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            raise InputError(
                f"{where} holds pickled objects, which could run code; "
                "save it with .astype(float) or .astype(str)."
            )
        size = check_size(where, shape, dtype) if is_data else abs(prod(shape)) * dtype.itemsize
        if size > archive.getinfo(member).file_size - file.tell():
            raise InputError(f"{where} is cut short.")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)
