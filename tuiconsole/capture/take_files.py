"""Takes as `<label>.<id>.csv`, in Edge Impulse's form."""

import csv
import io
import secrets
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tuiconsole import system
from tuiconsole.capture.source import Rows
from tuiconsole.data.columns import TIME, quantity_of
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.labels import label_key
from tuiconsole.data.layout import entries, is_system
from tuiconsole.data.naming import name_of
from tuiconsole.data.quantities import STANDARD
from tuiconsole.errors import InputError
from tuiconsole.home import write_whole
from tuiconsole.textfile import has_control

# A label ends at the first dot, and Windows refuses the others in a file's name.
_NOT_IN_A_LABEL = './\\:*?"<>|'
_LONGEST_LABEL_BYTES = 200


def check_labels(labels: Sequence[str]) -> None:
    """Refuses those that would not read back from a file's name as themselves."""
    for label in labels:
        if unfit := next((sign for sign in label if sign in _NOT_IN_A_LABEL), ""):
            raise InputError(f"The label {label!r} cannot name a file, as it holds {unfit}")
        path = Path(f"{label}.1.csv")
        if system.names_a_device(path.name):
            raise InputError(f"The label {label!r} cannot name a file, as it names a device.")
        unreadable = has_control(label) or is_system(path) or name_of(path) != label
        if unreadable or len(label.encode()) > _LONGEST_LABEL_BYTES:
            raise InputError(f"The label {label!r} would not read back from a file's name.")
    if len(set(map(label_key, labels))) < len(labels):
        raise InputError("Two labels are the same, or differ only in letter case.")


def as_csv(rows: Rows, channels: Sequence[str], rate_hz: float) -> bytes:
    # Beyond these rates, a reader would take the times for another unit.
    header = [TIME if 1 <= rate_hz <= 1000 else f"{TIME} (ms)"]
    for channel in channels:
        quantity = quantity_of(channel)
        header.append(f"{channel} ({STANDARD[quantity]})" if quantity else channel)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    # NumPy prints the fewest digits that give the same 32-bit float again.
    writer.writerows([f"{i * 1000 / rate_hz:.10g}", *map(str, row)] for i, row in enumerate(rows))
    return text.getvalue().encode()


def read_back(content: bytes, channels: Sequence[str], rate_hz: float) -> Rows:
    """What a model with these channels and this rate will get from the file."""
    with tempfile.TemporaryDirectory(prefix="tuiconsole-") as folder:
        path = Path(folder) / "take.1.csv"
        path.write_bytes(content)
        try:
            return read_recordings(path, rate_hz=rate_hz, channels=channels).recordings[0].samples
        except InputError as error:
            cause = str(error).removeprefix(f"{path}: ").partition(";")[0].rstrip(".")
            raise InputError(f"The take was dropped: {cause}. Check the axes' units.") from error


def keep(folder: Path, label: str, content: bytes, simulated: bool) -> Path:
    """Under a new name. Names sort in the order of the takes."""
    now = time.time()
    stamp = f"{time.strftime('%Y%m%d-%H%M%S', time.localtime(now))}{int(now % 1 * 1000):03}"
    mark = "-simulated" if simulated else ""
    while (path := folder / f"{label}.{stamp}-{secrets.token_hex(2)}{mark}.csv").exists():
        pass
    write_whole(path, content)
    return path


def count_in(folder: Path) -> Counter[str]:
    """The takes that a folder holds, by `label_key`."""
    return Counter(label_key(name_of(path)) for path in entries(folder) if path.suffix == ".csv")
