"""Runs the demo without a terminal, and saves its screen as the README's picture."""

import argparse
import asyncio
import html
import io
import os
import re
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tuiconsole.boards.fleet import Fleet
from tuiconsole.commands.opening import Boards
from tuiconsole.ui import braille
from tuiconsole.ui.app import ConsoleApp
from tuiconsole.ui.panes.pane import Pane

PICTURE = Path(__file__).parent.parent / "docs" / "screenshot.svg"
# The picture is taken during a share, at least this far through the demo's rounds.
FRACTION = 0.87
PACE = 60.0
# The grid of Rich's SVG export.
CELL_WIDTH, CELL_HEIGHT, BASELINE = 12.2, 24.4, 18.5

Box = tuple[float, float, float, float]  # left, top, width and height, as parts of a cell
_UP, _DOWN = (0.44, 0, 0.12, 0.53), (0.44, 0.47, 0.12, 0.53)
_LEFT, _RIGHT = (0, 0.47, 0.56, 0.06), (0.44, 0.47, 0.56, 0.06)
_LINES: dict[str, list[Box]] = {
    "─": [(0, 0.47, 1, 0.06)],
    "━": [(0, 0.38, 1, 0.24)],
    "▀": [(0, 0, 1, 0.52)],
    "▌": [(0, 0, 0.5, 1)],
    "■": [(0.1, 0.32, 0.8, 0.4)],
    **{bar: [(0.1, 0.85 - n * 0.18, 0.8, n * 0.18)] for n, bar in enumerate("▂▄▆█", 1)},
    "│": [_UP, _DOWN],
    "┤": [_UP, _DOWN, _LEFT],
    "╭": [_DOWN, _RIGHT],
    "╮": [_DOWN, _LEFT],
    "╰": [_UP, _RIGHT],
    "╯": [_UP, _LEFT],
}
_TEXT = re.compile(
    r'<text class="(?P<style>[^"]+-r\d+)" x="(?P<x>[^"]+)" y="(?P<y>[^"]+)"[^>]*>'
    r"(?P<text>[^<]*)</text>"
)
_DRAWN = "".join(_LINES) + "\u2800-\u28ff"
_PIECE = re.compile(rf"─+|━+|[{_DRAWN}]|[^\s{_DRAWN}]+")


def worth_showing(app: ConsoleApp) -> bool:
    statuses = filter(None, (board.seen.status for board in app.fleet))
    midway = sum(status.sharing and status.share_percent > 30 for status in statuses) > 1
    return midway and any((work.fraction or 0) >= FRACTION for work in app.runner.running)


async def capture(columns: int, rows: int) -> str:
    async with Fleet() as fleet:
        fleet.air.real_time = True
        app = ConsoleApp(fleet, Boards(sim=3), demo=True, pace=PACE)
        async with app.run_test(size=(columns, rows)) as pilot, asyncio.timeout(120):
            while not worth_showing(app):
                if app.status.message:
                    raise SystemExit(f"The demo ended early: {app.status.message}")
                await asyncio.sleep(0.02)
            for pane in app.query(Pane):
                pane.sync()
            await pilot.pause()
            return picture(app.grid.page(), columns, "tuiconsole demo")


def picture(page: str, columns: int, title: str) -> str:
    console = Console(width=columns, record=True, file=io.StringIO(), color_system="truecolor")
    console.print(Text.from_ansi(page.rstrip()), no_wrap=True)
    return console.export_svg(title=title)


def self_contained(svg: str) -> str:
    """Drops the web fonts, and lays the picture out so that it does not depend on a font."""
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    return _TEXT.sub(_place, svg)


def _place(run: re.Match[str]) -> str:
    """Gives each word its own position, and draws lines and braille as shapes."""
    style, left, top = run["style"], float(run["x"]), float(run["y"]) - BASELINE
    shapes = []
    for piece in _PIECE.finditer(html.unescape(run["text"])):
        text, x = piece[0], left + piece.start() * CELL_WIDTH
        if boxes := _boxes(text[0]):
            further = len(text) - 1
            path = "".join(
                f"M{x + a * CELL_WIDTH:.1f} {top + b * CELL_HEIGHT:.1f}"
                f"h{(w + further) * CELL_WIDTH:.1f}v{h * CELL_HEIGHT:.1f}"
                f"h{-(w + further) * CELL_WIDTH:.1f}z"
                for a, b, w, h in boxes
            )
            shapes.append(f'<path class="{style}" d="{path}"/>')
        else:
            place = f'x="{x:.1f}" y="{run["y"]}" textLength="{len(text) * CELL_WIDTH:.1f}"'
            shapes.append(f'<text class="{style}" {place}>{html.escape(text)}</text>')
    return "".join(shapes)


def _boxes(character: str) -> list[Box]:
    if 0 < (bits := ord(character) - braille.BLANK) < 256:
        return [
            (column / 2 + 0.08, row / 4 + 0.04, 0.34, 0.17)
            for row, pair in enumerate(braille.DOTS)
            for column, dot in enumerate(pair)
            if bits & dot
        ]
    return _LINES.get(character, [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default=PICTURE)
    parser.add_argument("--size", nargs=2, type=int, default=(120, 40), metavar=("COLUMNS", "ROWS"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["TUICONSOLE_HOME"] = home
        svg = asyncio.run(capture(*options.size))
    options.output.write_text(self_contained(svg), encoding="utf-8")


if __name__ == "__main__":
    main()
