"""Puts the simulated board, the firmware sources and the profiles into the wheel."""

import runpy
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

# Hatchling loads this file by path, so its neighbour cannot be imported by name.
HOST = runpy.run_path(str(Path(__file__).with_name("host_build.py")))
SIMULATES = sys.platform != "win32"


class BuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        return ["ziglang"] if SIMULATES and not HOST["system_compiler"]() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if SIMULATES:
            HOST["build"]()
        if version == "editable":
            return
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{next(iter(platform_tags()))}"
        build_data["artifacts"].append("/tuiconsole/sim/tuiconsole-board")
        for folder in ("firmware", "profiles"):
            build_data["force_include"][folder] = f"tuiconsole/bundled/{folder}"
