import asyncio
import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import time

import msgspec
import pytest
from pretend_usb import needs_compiler, write_profile

from tuiconsole.build import failures, process, workspace
from tuiconsole.build.failures import BuildError
from tuiconsole.build.platformio import build
from tuiconsole.build.report import Report
from tuiconsole.home import SHIPPED, home
from tuiconsole.profiles.boards import Profile, load_profile

needs_arm = pytest.mark.skipif(
    not shutil.which(workspace.COMPILER), reason=f"there is no {workspace.COMPILER}"
)


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """A copy that the test may change."""
    for folder in ("firmware", "profiles"):
        shutil.copytree(SHIPPED / folder, tmp_path / folder, ignore=shutil.ignore_patterns(".*"))
    monkeypatch.setattr(workspace, "SHIPPED", tmp_path)
    return tmp_path


def macros(program):
    lines = (line.split(" ", 2) for line in program.read_text().splitlines() if "PROFILE_" in line)
    return {name.removeprefix("PROFILE_"): value for _, name, value in lines}


@needs_arm
async def test_the_emulated_board_builds_once_and_writes_nothing_among_shipped_files(shipped):
    def everything():
        return {path: path.stat().st_mtime_ns for path in shipped.rglob("*")}

    profile, before, lines, steps = load_profile("emulated-m4"), everything(), [], []
    first, second = await asyncio.gather(
        build(profile, lines.append, lambda *step: steps.append(step)), build(profile, lines.append)
    )
    assert first == second == await build(profile, lines.append)
    assert sum("[SUCCESS]" in line for line in lines) == 1
    assert not [line for line in lines if "warning" in line]
    assert first.program.read_bytes().startswith(b"\x7fELF")
    assert 0 < first.ram.used < first.ram.total and 0 < first.flash.used < first.flash.total
    assert steps == sorted(steps, key=lambda step: step[0]) and steps[-1][0] > 0.9
    assert everything() == before

    (shipped / "firmware/ports/qemu/wrong.cpp").write_text("int wrong = missing;\n")
    with pytest.raises(BuildError, match=r"not compile: .*wrong.cpp:1:13: error: .*missing") as e:
        await build(profile)
    assert "int wrong" in e.value.log.read_text()
    assert first.program.exists()


@needs_compiler
async def test_a_profile_and_an_ini_beside_it_make_a_board(tmp_path):
    extra = 'name = "my \\"é\\" $x"\nsensor = "bmi270"\n[pins]\nled = 0\n[serial]\nbaud = 9600'
    profile = load_profile(write_profile(tmp_path, extra=extra))
    with pytest.raises(BuildError, match=r"no environment gadget; put \[env:gadget\] in an .ini"):
        await build(profile)
    assert macros((await build(profile, beside=tmp_path)).program) == {
        "NAME": r'"my\040\042\303\251\042\040\044x"',
        "ARENA": "150000",
        "STORAGE": "155648",
        "SERIAL_BAUD": "9600",
        "SERIAL_BUFFER": "256",
        "SENSOR_BMI270": "1",
        "PINS_LED": "0",
        "PINS_LIT_WHEN_LOW": "0",
    }


@needs_compiler
def test_a_plain_pio_run_reads_the_profile(shipped):
    path = write_profile(shipped / "profiles/boards", extra="[pins]\nlit_when_low = true")
    path.with_suffix(".ini").rename(shipped / "firmware/environments/gadget.ini")
    space = workspace.Workspace(load_profile(path))
    space.prepare()
    command = [*shlex.split(os.environ[process.PREFIX_VARIABLE]), sys.executable, "-m"]
    command += ["platformio", "run", "-e", "gadget"]
    subprocess.run(command, cwd=shipped / "firmware", env=space.variables(), check=True)
    found = macros(space.output / "firmware.elf")
    assert (found["NAME"], found["PINS_LIT_WHEN_LOW"]) == ('"gadget"', "1")


def test_the_script_has_the_defaults_of_a_profile():
    script = runpy.run_path(str(SHIPPED / "firmware/scripts/profile_defines.py"))
    least = {"name": "least", "arena": 2048, "storage": 2048}
    whole = msgspec.to_builtins(Profile(**least))
    assert script["defines"](script["DEFAULTS"] | least) == script["defines"](whole)


@needs_compiler
def test_with_no_network_it_says_so_in_seconds_and_goes_on(network_shut_off, tmp_path):
    if not network_shut_off:
        pytest.skip("`unshare -n` does not work here, and PlatformIO must not call out")
    paths = [write_profile(tmp_path, "remote", platform="nordicnrf52"), write_profile(tmp_path)]
    began = time.monotonic()
    command = [sys.executable, "-m", "tuiconsole", "build", *paths, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert time.monotonic() - began < 30
    remote, local = json.loads(done.stdout)["builds"]
    assert f"Cannot build remote: {failures.NO_NETWORK}. Log: {home()}" in remote["message"]
    assert local["ok"] and local["flash"] == {"used": 20000, "total": 40000}
    assert done.returncode == 1 and "1 of 2 failed: remote." in done.stderr


async def test_a_missing_compiler_is_named(monkeypatch, tmp_path):
    for tool in filter(None, map(shutil.which, ("sh", "unshare"))):
        (tmp_path / tool.rpartition("/")[2]).symlink_to(tool)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BuildError, match=r"arm-none-eabi-g\+\+ is not installed; install it"):
        await build(load_profile("emulated-m4"))


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ("HTTPClientError: ", "there is no network"),
        (
            "UnknownPackageError: Could not find the package with 'platformio/toolchain-x @ ~1' "
            "requirements for your system 'linux_aarch64'",
            "has no platformio/toolchain-x @ ~1 for this computer",
        ),
        ("sh: /tools/bin/g++: Bad CPU type in executable", "does not run on this computer"),
        ("ld: region `RAM' overflowed by 12 bytes", "does not fit the board"),
        ("main.cpp:(.text+0x8): undefined reference to `f()'", "does not link"),
        (
            "could not open port PORT: [Errno 16] Device or resource busy",
            "another program has PORT",
        ),
        ("could not open port PORT: [Errno 13] Permission denied", "no permission to use PORT"),
        ("could not open port PORT: [Errno 2] No such file or directory", "PORT has gone"),
        ("dfu-util: Cannot open DFU device 2341:035b", "udev"),
        ("No device found on ttyACM0", "double-tap reset"),
        ("Error: something {new}", "PlatformIO says: something {new}"),
    ],
)
def test_each_failure_has_its_sentence(line, sentence):
    assert sentence in failures.explain(["Processing x", line, "*** [upload] Error 1"], "PORT")


def test_an_upload_reports_its_own_progress():
    report = Report(10)
    for line in ("Flash: [=  ] 90.0% (used 9 bytes from 10 bytes)", "Configuring upload protocol"):
        report.read(line)
    assert (report.stage, report.fraction) == ("uploading", 0)
    report.read("Writing at 0x00010000... (42 %)")
    assert report.fraction == 0.42
