"""Turns the board's profile into PROFILE_* defines, for the port and the libraries alike.

PlatformIO runs this, perhaps in a Python of its own, so it uses only the standard library.
"""

import json
import tomllib
from pathlib import Path

# For a plain `pio run` only. A test holds them to those of tuiconsole's `Profile`.
DEFAULTS = {"sensor": "none", "pins": {}, "serial": {"baud": 115_200, "buffer": 256}}


def read_profile(project, environment):
    """The one that tuiconsole left in its copy of the project, or else the shipped one."""
    given = project / "profile.json"
    if given.is_file():
        return json.loads(given.read_text("utf-8"))
    for path in sorted(project.parent.glob("profiles/boards/*.toml")):
        table = tomllib.loads(path.read_text("utf-8"))
        if table.get("environment") == environment:
            return DEFAULTS | {"name": path.stem} | table
    raise SystemExit(f'Error: no profile has `environment = "{environment}"`.')


def defines(profile):
    serial = DEFAULTS["serial"] | profile["serial"]
    pins = {"lit_when_low": False} | profile["pins"]
    # Octal escapes pass through SCons and the shell whatever the name holds.
    name = "".join(
        chr(byte) if chr(byte).encode().isalnum() or chr(byte) in "-_." else f"\\\\{byte:03o}"
        for byte in profile["name"].encode()
    )
    return {
        "PROFILE_NAME": f'\\"{name}\\"',
        "PROFILE_ARENA": profile["arena"],
        "PROFILE_STORAGE": profile["storage"],
        "PROFILE_SERIAL_BAUD": serial["baud"],
        "PROFILE_SERIAL_BUFFER": serial["buffer"],
        f"PROFILE_SENSOR_{profile['sensor'].upper()}": 1,
    } | {f"PROFILE_PINS_{key.upper()}": int(pin) for key, pin in pins.items() if pin is not None}


if __name__ == "SCons.Script":
    from SCons.Script import DefaultEnvironment

    env = DefaultEnvironment()
    profile = read_profile(Path(env.subst("$PROJECT_DIR")), env["PIOENV"])
    env.Append(CPPDEFINES=list(defines(profile).items()))
