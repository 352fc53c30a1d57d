"""Its program is the list of macros that a compiler was given, and the test does its uploads."""

import json
import os
import time
from pathlib import Path

from SCons.Script import AlwaysBuild, Default, DefaultEnvironment

env = DefaultEnvironment()
desk = Path(env.GetProjectOption("custom_desk"))


def upload(**_):
    (desk / "draft").write_text(json.dumps([env.subst("$UPLOAD_PORT"), os.getpid()]))
    (desk / "draft").replace(desk / "request")
    while not (desk / "answer").exists():
        time.sleep(0.02)
    complaint = (desk / "answer").read_text()
    (desk / "answer").unlink()
    print(complaint or "Writing (50 %)\rWriting (100 %)")
    return int(bool(complaint))


program = env.Command(
    "$BUILD_DIR/firmware.elf", [], "c++ -xc++ -E -dM $_CPPDEFFLAGS /dev/null -o $TARGET"
)
print("RAM:   [=         ]  10.0% (used 1000 bytes from 10000 bytes)")
print("Flash: [=====     ]  50.0% (used 20000 bytes from 40000 bytes)")
AlwaysBuild(env.Alias("upload", program, env.Action(upload, "Uploading")))
Default(program)
