"""The theme's colours on a terminal with all colours, 256, 16 or none."""

import colorsys
from typing import NamedTuple

from rich.color import Color
from rich.color_triplet import ColorTriplet
from rich.style import Style

from tuiconsole.ui import theme
from tuiconsole.ui.terminal.look import Colours

BOLD, DIM, ITALIC, UNDERLINE, REVERSE = "1", "2", "3", "4", "7"

_CUBE = (0, 95, 135, 175, 215, 255)
_BLACK, _BLUE, _WHITE, _BRIGHT = 0, 4, 7, 8
# Where each of red, yellow, green, cyan, blue, magenta and red again ends, in degrees.
_HUES = ((15, 1), (70, 3), (150, 2), (195, 6), (245, 4), (345, 5), (361, 1))


class Pen(NamedTuple):
    """The parameters of the escape sequences that choose it."""

    colour: str = ""
    backdrop: str = ""
    effects: tuple[str, ...] = ()

    def after(self, other: "Pen | None") -> str:
        """The shortest way here from another pen."""
        if other is None or other.effects != self.effects:
            parts: tuple[str, ...] = ("0", *self.effects, self.colour, self.backdrop)
        else:
            parts = (
                self.colour * (self.colour != other.colour),
                self.backdrop * (self.backdrop != other.backdrop),
            )
        return f"\x1b[{';'.join(filter(None, parts))}m" if any(parts) else ""


def triplet(colour: Color | str) -> ColorTriplet:
    return (Color.parse(colour) if isinstance(colour, str) else colour).get_truecolor()


def code(colour: ColorTriplet | int, behind: bool = False) -> str:
    """Of a colour, or of a place in the terminal's palette."""
    if not isinstance(colour, int):
        return "{};2;{};{};{}".format(38 + 10 * behind, *colour)
    if colour < 2 * _BRIGHT:
        return str((30 if colour < _BRIGHT else 82) + colour + 10 * behind)
    return f"{38 + 10 * behind};5;{colour}"


def pen_for(style: Style, colours: Colours) -> Pen:
    front, back = triplet(style.color or theme.TEXT), triplet(style.bgcolor or theme.BACKGROUND)
    if style.reverse:
        front, back = back, front
    wanted = ((BOLD, style.bold), (DIM, style.dim), (ITALIC, style.italic))
    effects = tuple(effect for effect, on in (*wanted, (UNDERLINE, style.underline)) if on)
    if colours == "truecolor":
        return Pen(code(front), code(back, True), effects)
    if colours == "256":
        return Pen(code(_among_256(front)), code(_among_256(back), True), effects)
    lit, chosen = max(back) > 140, back == triplet(theme.HIGHLIGHT)
    if colours == "none":
        added = (REVERSE,) if lit or chosen else ()
        return Pen(effects=tuple(sorted({*effects, *added, *_emphasis(front, bool(added))})))
    if lit:
        return Pen(code(_BLACK), code(_hue(back), True), tuple(set(effects) - {BOLD}))
    colour = _BRIGHT if max(front) < 110 else _hue(front) + _BRIGHT * (max(front) > 180)
    return Pen(code(colour), code(_BLUE if chosen else _BLACK, True), effects)


def _emphasis(colour: ColorTriplet, reversed_: bool) -> tuple[str, ...]:
    """What takes the place of a colour that means something."""
    if colour == triplet(theme.RED):
        return BOLD, UNDERLINE
    if colour in (triplet(theme.ACCENT), triplet(theme.ORANGE)):
        return (BOLD,)
    return (DIM,) if max(colour) < 110 and not reversed_ else ()


def _hue(colour: ColorTriplet) -> int:
    hue, saturation, _ = colorsys.rgb_to_hsv(*colour.normalized)
    return _WHITE if saturation < 0.28 else next(n for end, n in _HUES if hue * 360 < end)


def _among_256(colour: ColorTriplet) -> int:
    """The nearest in the cube or among the greys. The first 16 differ between terminals."""
    red, green, blue = (min(range(6), key=lambda n: abs(_CUBE[n] - part)) for part in colour)
    grey = min(23, max(0, round((sum(colour) / 3 - 8) / 10)))
    near = {
        16 + 36 * red + 6 * green + blue: (_CUBE[red], _CUBE[green], _CUBE[blue]),
        232 + grey: (8 + 10 * grey,) * 3,
    }
    return min(near, key=lambda n: sum((a - b) ** 2 for a, b in zip(near[n], colour, strict=True)))
