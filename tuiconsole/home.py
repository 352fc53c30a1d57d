"""Where state is kept, and where the shipped files are."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from tuiconsole import system

DRAFT = ".draft"
_PACKAGE = Path(__file__).parent
# A wheel carries the firmware and the profiles inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def home() -> Path:
    return Path(os.environ.get("TUICONSOLE_HOME") or platformdirs.user_data_dir("tuiconsole"))


def write_whole(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Leaves the old file or the new one, whatever happens. By default only its owner reads it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}{DRAFT}")
    try:
        if sys.platform == "linux":
            # Where a file can be written before it has a name, not even a draft is ever half done.
            with suppress(OSError):
                descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode)
                with _written(descriptor, content):
                    os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        if not draft.exists():
            with _written(os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode), content):
                pass
        system.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _written(descriptor: int, content: bytes) -> Iterator[None]:
    with os.fdopen(descriptor, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(descriptor)
        yield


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


def expanded(path: str | Path) -> Path:
    """As in a shell, `~name` stays as it is if there is no such user. pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
