"""Runs the demo without a terminal, and saves its screen as the README's picture."""

import argparse
import asyncio
import os
import re
import tempfile
from pathlib import Path

from tuiconsole.boards.fleet import Fleet
from tuiconsole.commands.opening import Boards
from tuiconsole.ui.app import ConsoleApp

PICTURE = Path(__file__).parent.parent / "docs" / "screenshot.svg"
# The picture is taken while the demo trains, this far through its rounds.
FRACTION = 0.63
PACE = 60.0


async def capture(columns: int, rows: int) -> str:
    async with Fleet() as fleet:
        app = ConsoleApp(fleet, Boards(sim=3), demo=True, pace=PACE)
        async with app.run_test(size=(columns, rows)), asyncio.timeout(120):
            while not any((work.fraction or 0) >= FRACTION for work in app.runner.running):
                if app.status.message:
                    raise SystemExit(f"The demo ended early: {app.status.message}")
                await asyncio.sleep(0.02)
            return app.export_screenshot(title="tuiconsole demo", simplify=True)


def self_contained(svg: str) -> str:
    """Drops the web fonts and the comment that link to other sites."""
    return re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default=PICTURE)
    parser.add_argument("--size", nargs=2, type=int, default=(120, 40), metavar=("COLUMNS", "ROWS"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["TUICONSOLE_HOME"] = home
        os.environ.pop("NO_COLOR", None)
        svg = asyncio.run(capture(*options.size))
    options.output.write_text(self_contained(svg), encoding="utf-8")


if __name__ == "__main__":
    main()
