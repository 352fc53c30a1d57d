"""A profile's own copy of the firmware project, so that nothing is written among shipped files."""

import asyncio
import hashlib
import json
import os
import re
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import msgspec
import platformio

from tuiconsole import system
from tuiconsole.errors import InputError
from tuiconsole.home import SHIPPED, home, write_whole
from tuiconsole.profiles.boards import Profile
from tuiconsole.textfile import read_text

COMPILER = "arm-none-eabi-g++"
_LOCK_POLL_SECONDS = 0.1


class Workspace:
    """`beside` is the folder of a profile that was given as a file."""

    def __init__(self, profile: Profile, beside: Path | None = None) -> None:
        if not profile.environment:
            raise InputError(f"Profile {profile.name} names no PlatformIO `environment` to build.")
        self.profile = profile
        self.folder = home().absolute() / "builds" / re.sub(r"[^\w-]", "_", profile.name)
        self.project = self.folder / "firmware"
        self.output = self.folder / "work" / "build" / profile.environment
        # Toolchains are large, so all profiles share them.
        self._packages = home().absolute() / "platformio-packages"
        self._files = _shipped_files() | _own_environment(profile, beside)
        self._files["profile.json"] = msgspec.json.encode(profile)

    @property
    def units(self) -> int:
        """About how many files a whole build compiles."""
        return sum(name.startswith("lib/") and name.endswith(".cpp") for name in self._files)

    def key(self) -> str:
        """Changes whenever a build with the system's compiler might."""
        compiler = shutil.which(COMPILER)
        stat = Path(compiler).stat() if compiler else None
        digest = hashlib.sha256(repr(stat and (compiler, stat.st_size, stat.st_mtime_ns)).encode())
        for name, content in sorted(self._files.items()):
            digest.update(f"{name}\0{len(content)}\0".encode() + content)
        return digest.hexdigest()[:20]

    @asynccontextmanager
    async def held(self, on_wait: Callable[[], None]) -> AsyncIterator[None]:
        """Keeps other consoles out. The system frees the lock however this one ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        while (lock := system.lock(self.folder / "lock")) is None:
            on_wait()
            await asyncio.sleep(_LOCK_POLL_SECONDS)
        try:
            yield
        finally:
            os.close(lock)

    def prepare(self) -> None:
        for name, path in _tree(self.project).items():
            if name not in self._files:
                path.unlink()
        for name, content in self._files.items():
            path = self.project / name
            if not path.is_file() or path.read_bytes() != content:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        self._supply_scons()

    def variables(self) -> dict[str, str]:
        """PlatformIO's environment: our folders, and nothing sent to its makers."""
        kept = {key: value for key, value in os.environ.items() if "PLATFORMIO_" not in key}
        return kept | {
            # In a core folder that an older version used, it would look for updates.
            "PLATFORMIO_CORE_DIR": str(self.folder / f"core-{platformio.__version__}"),
            "PLATFORMIO_PACKAGES_DIR": str(self._packages),
            "PLATFORMIO_WORKSPACE_DIR": str(self.folder / "work"),
            "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
            "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
            "PLATFORMIO_NO_ANSI": "true",
            "PYTHONUNBUFFERED": "1",
            "PYTHONIOENCODING": "utf-8",
            "LANGUAGE": "en",  # failures are recognised by their words
        }

    def _supply_scons(self) -> None:
        """Offers the installed SCons as the package that PlatformIO would otherwise download."""
        from platformio.dependencies import get_core_dependencies  # slow to load

        version = get_core_dependencies()["tool-scons"].lstrip("~^")
        package = {"name": "tool-scons", "version": version}
        spec = {"owner": "platformio", "name": "tool-scons"}
        files = {
            "scons.py": "import SCons.Script\n\nSCons.Script.main()\n",
            ".piopm": json.dumps(package | {"type": "tool", "spec": spec}),
            "package.json": json.dumps(package),
        }
        for name, text in files.items():
            if not (path := self._packages / f"tool-scons@{version}" / name).is_file():
                write_whole(path, text.encode())


def _tree(root: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        paths = (Path(folder, name) for name in names if not name.startswith("."))
        found |= {path.relative_to(root).as_posix(): path for path in paths}
    return found


def _shipped_files() -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in _tree(SHIPPED / "firmware").items()}


def _own_environment(profile: Profile, beside: Path | None) -> dict[str, bytes]:
    """The user's .ini that defines the environment. Others stay out, so they cannot break it."""
    for folder in filter(None, (beside, home() / "profiles" / "boards")):
        for path in sorted(folder.glob("*.ini")):
            if f"[env:{profile.environment}]" in (text := read_text(path)):
                # PlatformIO reads a pattern's files in no fixed order, and this one must win.
                return {"own.ini": text.encode()}
    return {}
