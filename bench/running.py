"""Runs the command line as a user would, with a home of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any

COMMAND = [sys.executable, "-m", "tuiconsole"]


def train(*arguments: object) -> dict[str, Any]:
    """The result, whose `seconds` are those of the whole command."""
    with tempfile.TemporaryDirectory() as home:
        started = time.monotonic()
        done = subprocess.run(
            [*COMMAND, "train", *map(str, arguments), "--json"],
            capture_output=True,
            env=os.environ | {"TUICONSOLE_HOME": home},
        )
        seconds = time.monotonic() - started
    if done.returncode:
        sys.exit(done.stderr.decode())
    result: dict[str, Any] = json.loads(done.stdout)
    if len({board["weights_sha256"] for board in result["boards"]}) != 1:
        sys.exit(f"The boards disagree: {arguments}.")
    return result | {"seconds": seconds}
