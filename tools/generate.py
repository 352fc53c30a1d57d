"""Writes the C++ messages and the reference tables from their Python definitions.

With --check it writes nothing, and fails if a file is out of date.
"""

import re
import sys
from enum import IntEnum
from pathlib import Path
from typing import Any

from tuiconsole.commands.table import COMMANDS
from tuiconsole.wire import messages
from tuiconsole.wire.codec import Field, Record, fields
from tuiconsole.wire.faults import Fault

ROOT = Path(__file__).parents[1]
HEADER = ROOT / "firmware/lib/node/src/node/messages.h"
MARKER = "<!-- Below is written by tools/generate.py. -->\n"

_NUMBERS = {"B": "uint8_t", "H": "uint16_t", "I": "uint32_t", "Q": "uint64_t", "f": "float"}


def defined(base: type) -> list[Any]:
    found = (value for value in vars(messages).values() if isinstance(value, type))
    return [v for v in found if issubclass(v, base) and v not in (base, messages.Request)]


def constant(name: str) -> str:
    return "k" + name.title().replace("_", "")


def cpp_type(field: Field) -> str:
    if field.packing is None:
        return "Bytes"
    return _NUMBERS[field.packing.format[1]] if field.kind in (int, float) else field.kind.__name__


def cpp_record(record: type[Record]) -> list[str]:
    lines = [f"struct {record.__name__} {{"]
    if issubclass(record, messages.Request):
        lines.append(f"  static constexpr uint8_t kCode = {record.code};")
    lines += [f"  {cpp_type(field)} {field.name};" for field in fields(record)]
    visits = "".join(f" visit({field.name});" for field in fields(record))
    parameter = "Visitor& visit" if visits else "Visitor&"
    return [*lines, f"  template <class Visitor> void fields({parameter}) {{{visits} }}", "};", ""]


def header() -> str:
    lines = ["// Written by tools/generate.py from tuiconsole/wire/messages.py. Do not edit."]
    lines += ["// clang-format off", "#pragma once", "", '#include "node/bytes.h"', ""]
    lines += ["namespace node {", ""]
    for name, value in vars(messages).items():
        if name.isupper() and isinstance(value, int):
            lines.append(f"constexpr uint32_t {constant(name)} = {value};")
    lines.append("")
    for kind in defined(IntEnum):
        members = [f"  {constant(member.name)} = {member.value}," for member in kind]
        lines += [f"enum class {kind.__name__} : uint8_t {{", *members, "};", ""]
    for record in defined(Record):
        lines += cpp_record(record)
    repeatable = [r for r in defined(messages.Request) if r.repeatable]
    tests = " ||\n         ".join(f"code == {request.__name__}::kCode" for request in repeatable)
    lines += ["inline bool repeatable(uint8_t code) {", f"  return {tests};", "}", ""]
    lines += ["inline const char* fault_text(Fault fault) {", "  switch (fault) {"]
    lines += [f'    case Fault::{constant(f.name)}: return "{f.text}";' for f in Fault]
    lines += ["  }", '  return "unknown fault";', "}", "", "}  // namespace node", ""]
    return "\n".join(lines)


def table(title: str, heading: str, rows: list[list[object]]) -> str:
    lines = [
        "| " + " | ".join(" ".join(str(c).split()).replace("|", "\\|") for c in row) + " |"
        for row in rows
    ]
    rule = "|---" * (heading.count("|") + 1) + "|"
    return "\n".join(["", f"## {title}", "", f"| {heading} |", rule, *lines, ""])


def field_list(record: type[Record]) -> str:
    def kind(field: Field) -> str:
        name = field.kind.__name__ if field.packing is None else cpp_type(field)
        return re.sub(r"uint(\d+)_t", r"u\1", name)

    return ", ".join(f"`{field.name}` {kind(field)}" for field in fields(record))


def protocol_tables() -> str:
    requests = defined(messages.Request)
    asked = [
        [r.code, r.__name__ + " ↻" * r.repeatable, field_list(r), reply.__name__, r.__doc__]
        for r in requests
        for reply in [messages.reply_type(r)]
    ]
    others = [[r.__name__, field_list(r), r.__doc__] for r in defined(Record) if r not in requests]
    kinds = [
        [kind.__name__, ", ".join(f"{m.value} {m.name.lower()}" for m in kind)]
        for kind in defined(IntEnum)
        if kind is not Fault
    ]
    return (
        table("Requests", "code | request | fields | reply | meaning", asked)
        + table("Replies and records", "record | fields | meaning", others)
        + table("Enumerations", "name | values", kinds)
        + table("Faults", "code | meaning", [[fault.value, fault.text] for fault in Fault])
    )


def command_table() -> str:
    rows: list[list[object]] = [
        [f"`{c.usage}`", f"`{c.key}`" * bool(c.key), c.help, ", ".join(f"`{a}`" for a in c.aliases)]
        for c in COMMANDS
    ]
    return table("Palette and script commands", "command | key | what it does | also", rows)


def outputs() -> dict[Path, str]:
    pages = {"protocol.md": protocol_tables(), "commands.md": command_table()}
    return {HEADER: header()} | {
        path: path.read_text("utf-8").partition(MARKER)[0] + MARKER + tables
        for name, tables in pages.items()
        for path in [ROOT / "docs" / name]
    }


if __name__ == "__main__":
    for path, text in outputs().items():
        if "--check" not in sys.argv:
            path.write_text(text, "utf-8")
        elif path.read_text("utf-8") != text:
            sys.exit(f"{path.relative_to(ROOT)} is out of date: run tools/generate.py")
