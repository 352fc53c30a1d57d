"""The fuzzers and the soak, seeded and brief. docs/reliability.md has the long commands."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / "tools"


def run(tool, *arguments):
    command = [sys.executable, TOOLS / tool, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-6000:]
    return done.stdout


def has_libfuzzer():
    if not shutil.which("clang++"):
        return False
    folder = subprocess.check_output(["clang++", "-print-resource-dir"], text=True).strip()
    return any(Path(folder).rglob("libclang_rt.fuzzer*"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a linker with --wrap")
def test_the_fuzzers_reach_far_and_find_nothing(tmp_path):
    if not has_libfuzzer():
        pytest.skip("needs clang and its libFuzzer: on Debian, clang and libclang-rt-dev")
    edges = re.findall(r"([\d,]+) edges, no finding", run("fuzz.py", tmp_path, "--runs", 150))
    # A board that refused every seed would find nothing either.
    assert len(edges) == 5 and all(int(count.replace(",", "")) > 1000 for count in edges)


@pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")
def test_a_short_soak_ends_with_the_right_weights():
    result = json.loads(run("soak.py", "--boards", 3, "--rounds", 2, "--minutes", 0))
    assert result["exact_runs"] == 4 and result["corruptions"]
    assert result.get("resets") or result.get("unpluggings")
