"""Results go to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Mapping
from typing import Annotated

from cyclopts import Parameter

from tuiconsole.boards.log import harmless
from tuiconsole.commands.opening import Boards

BoardOptions = Annotated[Boards, Parameter(name="*", group="Boards")]
Json = Annotated[bool, Parameter(help="Print JSON only, one object a line.")]
Units = Annotated[
    tuple[str, ...],
    Parameter(
        name=("--units", "--read"),
        negative=(),
        help="How to read the data, such as acc=m/s2, label=folder or rate=50. May be repeated.",
    ),
]


def emit(as_json: bool, data: Mapping[str, object], text: str) -> None:
    print(json.dumps(data) if as_json else _safe(text), flush=True)


def tell(text: str) -> None:
    print(_safe(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    tell(f"tuiconsole: {text}")


def _safe(text: str) -> str:
    return "\n".join(map(harmless, text.split("\n")))
