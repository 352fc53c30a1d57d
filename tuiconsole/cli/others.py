"""The commands that open no screen."""

import pkgutil

from cyclopts import App, Group

# By the headings of `--help`, in its order.
_PLACES = {
    "Training": {
        "train": "training:train",
        "resume": "training:resume",
        "run": "headless:run",
        "data": "data:app",
    },
    "Results": {
        "runs": "runs:app",
        "export": "runs:export",
        "quantise": "quantise:quantise",
        "bench": "headless:bench",
    },
    "Boards and firmware": {
        "scan": "listings:scan",
        "profiles": "listings:profiles",
        "sim": "headless:sim",
        "key": "keys:app",
        "build": "firmware:build",
        "flash": "firmware:flash",
        "doctor": "doctor:doctor",
    },
    "Many machines": {
        "hub": "sites:hub",
        "site": "sites:site",
        "credentials": "credentials:credentials",
    },
}


def add_commands(app: App, word: str) -> None:
    """Imports only the command of this name or, for help and for mistakes, all of them."""
    is_known = any(word in places for places in _PLACES.values())
    for order, (heading, places) in enumerate(_PLACES.items(), 1):
        group = Group(heading, sort_key=order)
        for name, place in places.items():
            if name == word or not is_known:
                app.command(pkgutil.resolve_name(f"tuiconsole.cli.{place}"))
                app[name].group = group
