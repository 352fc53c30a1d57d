"""A run's settings as they are recorded: enough to resume it, and to repeat it next year."""

import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tuiconsole.boards.board import Board
from tuiconsole.errors import InputError
from tuiconsole.federation.course import Course
from tuiconsole.federation.plan import Plan
from tuiconsole.profiles import files
from tuiconsole.profiles.models import Model

_AS_GIVEN = ("share", "split", "layers", "merge", "quorum", "timeout", "sites")


def describe(course: Course, places: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    plan = course.plan
    paths = {"data": plan.data, "test": plan.test, "validation": plan.validation}
    described: dict[str, Any] = {
        "versions": {"python": platform.python_version(), "numpy": np.__version__},
        "seed": course.model.seed,
        "model": msgspec.to_builtins(course.model),
        "rounds": course.rounds,
        **{key: getattr(plan, key) for key in _AS_GIVEN},
        "units": dict(plan.units),
        "held_out": plan.validation if isinstance(plan.validation, float) else None,
        "seats": len(places),
        "boards": places,
    }
    for key, lesson in course.sources.items():
        if lesson and isinstance(path := paths[key], Path):
            described[key] = {"path": str(path.resolve()), "fingerprint": lesson.source.fingerprint}
    return described


def place_of(board: Board) -> dict[str, Any]:
    link, welcome = board.connection.link, board.connection.welcome
    return {
        "id": board.id,
        "name": board.name,
        "profile": board.profile,
        "firmware": welcome.firmware if welcome else "",
        "simulated": board.simulated,
        "emulated": board.emulated,
        "link": link.kind,
        "address": link.address,
    }


def plan_of(settings: Mapping[str, Any], moved: Mapping[str, Path | None]) -> Plan:
    """`moved` has the places of data that is no longer where it was."""

    def path(key: str) -> Path | None:
        if moved.get(key) and key not in settings:
            raise InputError(f"The run began without --{key}, and cannot be given one now.")
        found = (moved.get(key) or Path(settings[key]["path"])) if key in settings else None
        if found and not found.exists():
            raise InputError(f"{found} is gone; say where it is now, with --{key}.")
        return found

    return Plan(
        files.validate(settings["model"], Model, "The run's model"),
        path("data"),
        path("test"),
        rounds=settings["rounds"],
        units=settings["units"],
        validation=settings["held_out"] or path("validation"),
        **{key: settings[key] for key in _AS_GIVEN},
    )
