"""The commands under `tuiconsole data`."""

from pathlib import Path

import msgspec
from cyclopts import App

from tuiconsole.cli.output import Json, Units, emit, tell
from tuiconsole.data.download import download
from tuiconsole.data.examples import holds_examples, read_examples
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.overview import describe_examples, survey
from tuiconsole.data.summary import describe, summarise
from tuiconsole.profiles.models import parse_settings

app = App(name="data", help="Look at data, or download it.")


@app.command
def show(path: Path, /, *, units: Units = (), json: Json = False) -> None:
    """Say what is read from recordings, IDX files, an .npz archive or a table."""
    stated = parse_settings(units)
    if holds_examples(path, stated):
        overview = survey(*read_examples(path, stated))
        emit(json, msgspec.to_builtins(overview), describe_examples(overview))
    else:
        summary = summarise(read_recordings(path, units=stated))
        emit(json, msgspec.to_builtins(summary), describe(summary))


@app.command
def get(name: str, /, *, mirror: str | None = None, json: Json = False) -> None:
    """Download a data set, check it, and print its folder.

    Args:
        name: mnist or fashion-mnist.
        mirror: The URL of a folder with the original files, in place of the usual mirrors.
    """
    told = ""

    def progress(file: str, done: int, total: int) -> None:
        nonlocal told
        # A line for each tenth reads as well in a log as on a terminal.
        amount = (
            f"{done * 10 // total * 10}% of {total:,} bytes" if total else f"{done // 10**6} MB"
        )
        if told != (line := f"{file}: {amount}"):
            tell(told := line)

    folder = download(name, progress, mirror)
    emit(json, {"folder": str(folder)}, str(folder))
