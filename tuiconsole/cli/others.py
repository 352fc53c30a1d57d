"""The commands that open no screen."""

import pkgutil
from typing import Any

_PLACES = {
    "train": "training:train",
    "resume": "training:resume",
    "run": "headless:run",
    "sim": "headless:sim",
    "bench": "headless:bench",
    "scan": "listings:scan",
    "profiles": "listings:profiles",
    "build": "firmware:build",
    "flash": "firmware:flash",
    "doctor": "doctor:doctor",
    "runs": "runs:app",
    "export": "runs:export",
    "quantise": "quantise:quantise",
    "credentials": "credentials:credentials",
    "key": "keys:app",
    "data": "data:app",
    "hub": "sites:hub",
    "site": "sites:site",
}


def commands_for(word: str) -> list[Any]:
    """Imports only the command of this name or, for help and for mistakes, all of them."""
    places = [_PLACES[word]] if word in _PLACES else _PLACES.values()
    return [pkgutil.resolve_name(f"tuiconsole.cli.{place}") for place in places]
