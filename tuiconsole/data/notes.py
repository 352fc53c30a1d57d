"""Tells the user what was done to their files, one line for each kind of thing."""

from pathlib import Path


def printable(name: object) -> str:
    """A name that cannot send control codes to a terminal."""
    text = str(name)
    return text if text.isprintable() else repr(text)


class Notes:
    def __init__(self) -> None:
        self._paths: dict[str, dict[Path, None]] = {}

    def add(self, what: str, path: Path) -> None:
        self._paths.setdefault(what, {})[path] = None

    def lines(self) -> tuple[str, ...]:
        lines = []
        for what, (first, *others) in self._paths.items():
            more = f" and {len(others)} more" if others else ""
            lines.append(f"{what}: {printable(first.name)}{more}")
        return tuple(lines)
