"""Settles the units of a dataset, and converts it to g, deg/s, uT and ms."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from tuiconsole.data import evidence
from tuiconsole.data.columns import TIME, quantity_of
from tuiconsole.data.notes import Notes, printable
from tuiconsole.data.quantities import SCALES, STANDARD, is_unconverted
from tuiconsole.data.readings import Readings
from tuiconsole.errors import InputError

_NAMES = {
    "time": "time",
    "acc": "acceleration",
    "gyr": "rotation",
    "mag": "magnetic field",
}
_EVIDENCE: dict[str, Callable[[Readings], str | None]] = {
    "time": evidence.time_unit,
    "acc": evidence.acceleration_unit,
    "gyr": evidence.rotation_unit,
    "mag": lambda _: None,
}
_LIVELIEST_G = 4  # Root mean square. Running reaches about 2.
_WIDEST_RANGE_G = 16
_LIVELIEST_RAD_S = 8


def standardise(
    files: Sequence[Readings],
    channels: Sequence[str],
    options: Mapping[str, str],
    notes: Notes,
) -> None:
    """Converts in place. Files that state no unit are all taken to share one."""
    wanted = {"time", *map(quantity_of, channels)}
    for quantity in filter(wanted.__contains__, _NAMES):
        present = [file for file in files if _columns(file, quantity)]
        option = options.get(quantity)
        unstated = []
        for file in present:
            if not option:
                _check_unknown_units(file, quantity, notes)
            stated = _stated_unit(file, quantity)
            if stated is None:
                unstated.append(file)
            else:
                _convert(file, quantity, _check_stated(file, quantity, stated, option), notes)
        if unstated:
            unit = option or _infer(unstated, quantity, notes)
            for file in unstated:
                _convert(file, quantity, unit, notes)


def _columns(file: Readings, quantity: str) -> list[str]:
    if quantity == "time":
        return [] if file.times is None else [TIME]
    return file.channels_of(quantity)


def _as_stated(file: Readings, quantity: str) -> set[str]:
    return {unit for name in _columns(file, quantity) if (unit := file.stated_units.get(name))}


def _check_unknown_units(file: Readings, quantity: str, notes: Notes) -> None:
    for unknown in sorted(_as_stated(file, quantity) - SCALES[quantity].keys()):
        # Only gravity is a yardstick. Other evidence merely chooses among the known units.
        measured = quantity == "acc" and evidence.acceleration_unit(file)
        if is_unconverted(unknown) and not measured:
            raise InputError(
                f"{file.path}: the header gives {_NAMES[quantity]} in {unknown[:40]!r}, which is "
                f"not converted; save it in {STANDARD[quantity]} or, if the header is wrong, "
                f"{_remedy(quantity, *SCALES[quantity])}."
            )
        what = f"'{printable(unknown[:40])}' is no known unit of {_NAMES[quantity]}"
        notes.add(f"{what}, and was passed over", file.path)


def _stated_unit(file: Readings, quantity: str) -> str | None:
    stated = _as_stated(file, quantity) & SCALES[quantity].keys()
    if len(stated) > 1:
        raise InputError(
            f"{file.path}: the header gives {_NAMES[quantity]} in both "
            f"{' and '.join(sorted(stated))}; use one unit for all axes."
        )
    return stated.pop() if stated else None


def _check_stated(file: Readings, quantity: str, stated: str, option: str | None) -> str:
    shown = _EVIDENCE[quantity](file)
    # A header that the values bear out outranks an option meant for other files.
    if shown == stated:
        return stated
    if option:
        return option
    # Slow clocks and slow turns in small units look like fast ones in larger units.
    plausible = stated in ("us", "ns", "mdps") and shown not in ("s", "rad/s")
    if shown is None or plausible or (stated == "ms" and shown != "s"):
        return stated
    raise InputError(
        f"{file.path}: the header gives {_NAMES[quantity]} in {stated}, but the values look like "
        f"{shown}; {_remedy(quantity, stated, shown)}."
    )


def _infer(files: Sequence[Readings], quantity: str, notes: Notes) -> str:
    witnesses = _witnesses(files, quantity)
    if len(witnesses) > 1:
        (unit, file), (other_unit, other), *_ = witnesses.items()
        raise InputError(
            f"{file.path} seems to give {_NAMES[quantity]} in {unit}, but {other.path} in "
            f"{other_unit}; write the unit in each header, as in "
            f"'{_columns(other, quantity)[0]} ({other_unit})', or, if they are the same, "
            f"{_remedy(quantity, unit, other_unit)}."
        )
    unit = next(iter(witnesses), STANDARD[quantity])
    if quantity == "acc":
        _check_acceleration(files, unit, _WIDEST_RANGE_G if witnesses else _LIVELIEST_G)
    if quantity == "gyr" and unit == "deg/s":
        _check_rotation(files, bool(witnesses), notes)
    if not witnesses and quantity != "mag":
        for file in files:
            what = f"Nothing shows the unit of {_NAMES[quantity]}, so {unit} was assumed"
            notes.add(f"{what} (--units {quantity}=UNIT changes that)", file.path)
    return unit


def _witnesses(files: Sequence[Readings], quantity: str) -> dict[str, Readings]:
    """For each unit that the values show, the first file that does."""
    shown = [(unit, file) for file in files if (unit := _EVIDENCE[quantity](file))]
    # Fast turns prove deg/s. Beside them in one folder, a fit to rad/s is a coincidence.
    in_degrees = {file.path.parent for unit, file in shown if unit == "deg/s"}
    witnesses: dict[str, Readings] = {}
    for unit, file in shown:
        if unit != "rad/s" or file.path.parent not in in_degrees:
            witnesses.setdefault(unit, file)
    if "mdps" in witnesses:
        witnesses.pop("deg/s", None)
    return witnesses


def _check_acceleration(files: Sequence[Readings], unit: str, most_g: float) -> None:
    for file in files:
        size = _root_mean_square(file, "acc")
        if size * SCALES["acc"][unit] > most_g:
            raise InputError(
                f"{file.path}: acceleration is typically {size:.3g}, which is too much for {unit} "
                f"and does not match gravity in any unit; {_remedy('acc', *SCALES['acc'])}."
            )


def _check_rotation(files: Sequence[Readings], proven: bool, notes: Notes) -> None:
    proven = proven or any(_root_mean_square(file, "gyr") > _LIVELIEST_RAD_S for file in files)
    for file in filter(evidence.could_be_radians, files):
        if not proven:
            raise InputError(
                f"{file.path}: rotation is so slow for a moving sensor that it could be in rad/s "
                f"or deg/s; {_remedy('gyr', 'rad/s', 'deg/s')}."
            )
        notes.add("Rotation is slow enough for rad/s, but was read as deg/s", file.path)


def _root_mean_square(file: Readings, quantity: str) -> float:
    axes = file.axes(quantity)
    return float(np.sqrt(np.square(axes).sum(dtype=np.float64) / len(axes)))


def _remedy(quantity: str, *units: str) -> str:
    return "pass " + " or ".join(f"--units {quantity}={unit}" for unit in units)


def _convert(file: Readings, quantity: str, unit: str, notes: Notes) -> None:
    if unit == STANDARD[quantity]:
        return
    scale = SCALES[quantity][unit]
    if quantity == "time" and file.times is not None:
        file.times = (file.times - file.times[0]) * scale
    else:
        file.values[:, file.indices(file.channels_of(quantity))] *= scale
    what = f"{_NAMES[quantity].capitalize()} was converted from {unit} to {STANDARD[quantity]}"
    notes.add(what, file.path)
