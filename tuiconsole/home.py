"""Where state is kept, and where the shipped files are."""

import os
import tempfile
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries the firmware and the profiles inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def home() -> Path:
    return Path(os.environ.get("TUICONSOLE_HOME") or platformdirs.user_data_dir("tuiconsole"))


def write_whole(path: Path, content: bytes) -> None:
    """Leaves the old file or the new one, whatever happens. Only the owner can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def append_whole(path: Path, content: bytes) -> None:
    """Adds all of it or, when the disk is full, none."""
    with open(
        path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)
    ) as file:
        end = file.tell()
        try:
            while content:
                content = content[file.write(content) :]
        except OSError:
            file.truncate(end)
            raise
