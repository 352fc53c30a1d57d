"""What the terminal can show, and whether the way to it is narrow."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

Colours = Literal["truecolor", "256", "16", "none"]

_WITHOUT_COLOURS = ("dumb", "vt52", "vt100", "vt102", "vt220", "vt320")
# The fonts of the kernel's console have no braille.
_WITHOUT_UNICODE = (*_WITHOUT_COLOURS, "linux", "ansi")


class Look(NamedTuple):
    colours: Colours = "truecolor"
    ascii: bool = False
    frugal: bool = False


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """How to draw.

    Attributes:
        colours: By default, what TERM, COLORTERM and NO_COLOR say.
        ascii: Draw with ASCII only. The default unless the locale is UTF-8.
        frugal: Send at most 24 kB/s, in at most 256 colours. The default over SSH.
    """

    colours: Colours | None = None
    ascii: bool | None = None
    frugal: bool | None = None

    def look(self, environment: Mapping[str, str] = os.environ) -> Look:
        remote = any(map(environment.get, ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY")))
        frugal = remote if self.frugal is None else self.frugal
        plain = _needs_ascii(environment) if self.ascii is None else self.ascii
        return Look(self.colours or _colours(environment, frugal), plain, frugal)


RICHEST, NO_WISHES = Look(), Wishes()


def _colours(environment: Mapping[str, str], frugal: bool) -> Colours:
    term = environment.get("TERM", "")
    if environment.get("NO_COLOR") or term in _WITHOUT_COLOURS or term.endswith(("-m", "-mono")):
        return "none"
    direct = environment.get("COLORTERM") in ("truecolor", "24bit") or term.endswith("-direct")
    if direct or (not term and "WT_SESSION" in environment):  # Windows Terminal sets no other
        return "256" if frugal else "truecolor"
    known = ("256", "kitty", "alacritty", "foot", "ghostty", "wezterm")
    return "256" if any(word in term for word in known) else "16"


def _needs_ascii(environment: Mapping[str, str]) -> bool:
    chosen = environment.get("LC_CTYPE", "")
    # In the C locale, Python itself sets LC_CTYPE to this.
    if sys.flags.utf8_mode and chosen == "C.UTF-8":
        chosen = ""
    name = environment.get("LC_ALL") or chosen or environment.get("LANG") or "utf8"
    return environment.get("TERM") in _WITHOUT_UNICODE or "utf8" not in name.lower().replace(
        "-", ""
    )
