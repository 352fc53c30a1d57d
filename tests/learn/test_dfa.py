"""The integer learner equals its oracle bit for bit."""

import io
import shutil
import subprocess
from pathlib import Path

import pytest
from dfa_cases import Case, activation_case, extreme_cases, published_case, random_case, words

HERE = Path(__file__).parent
FIRMWARE = HERE.parents[1] / "firmware"
LEARN = FIRMWARE / "lib" / "learn" / "src"
BUILD = [
    *["-std=c++11", "-O2", "-Wall", "-Wextra", "-Werror", "-fno-exceptions", f"-I{LEARN}"],
    *[HERE / "dfa_driver.cpp", *sorted(LEARN.glob("learn/dfa*.cpp")), "-o", "driver"],
]
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CORTEX = ["arm-none-eabi-g++", "-mcpu=cortex-m4", "-mthumb", "--specs=rdimon.specs"]
# The heap follows the data, so that goes into the board's 16 MB.
STARTUP = ["-Wl,--section-start=.vectors=0,-Tdata=0x21000000", HERE / "semihosted.cpp"]
QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-nographic", "-semihosting", "-kernel"]
PROCESSORS = {
    "host": (["c++", *SANITIZE], ["./driver"]),
    "cortex": ([*CORTEX, *STARTUP], [*QEMU, "driver"]),
}


@pytest.fixture(scope="module", params=PROCESSORS)
def run(request, tmp_path_factory):
    """Checks each case against the oracle, and gives its arena bytes: 0 if it was refused."""
    folder = tmp_path_factory.mktemp("dfa")
    compiler, command = PROCESSORS[request.param]
    tools = [compiler[0], *command[:-1][:1]]
    if not all(map(shutil.which, tools)):
        pytest.skip(f"needs {tools}")
    subprocess.run([*compiler, *BUILD], cwd=folder, check=True)

    def run(cases):
        (folder / "cases").write_bytes(words(len(cases)) + b"".join(map(Case.request, cases)))
        subprocess.run(command, cwd=folder, check=True, timeout=60, stdin=subprocess.DEVNULL)
        results, sizes = io.BytesIO((folder / "results").read_bytes()), []
        for case in cases:
            sizes.append(int.from_bytes(results.read(8), "little"))
            equal = results.read(len(case.expected)) == case.expected
            assert equal, case.settings
        assert not results.read()
        return sizes

    return run


@pytest.fixture(scope="module")
def cases():
    return [activation_case(), *map(random_case, range(120)), *extreme_cases()]


def test_any_shape_and_setting_equals_the_oracle(run, cases):
    assert all(run(cases))


def test_the_published_network_equals_the_oracle_in_little_memory(run):
    assert 0 < run([published_case()])[0] < 355_000


def test_only_configs_within_the_limits_are_laid_out(run):
    def case(inputs=4, hidden=(3, 1, 0), last=(2, 1, 0), depth=2, batch=1, target=1):
        return Case(inputs, [*[hidden] * (depth - 1), last], batch, target=target)

    refused = [
        *[case(inputs=0), case(batch=0), case(batch=4097), case(target=0), case(target=128)],
        *[case(hidden=(0, 1, 0)), case(hidden=(3, 0, 0)), case(hidden=(3, 1, 32768))],
        *[case(last=(257, 1, 0)), case(depth=9), Case(4, [], 1)],
        case(inputs=65535, hidden=(65535, 1, 0)),
    ]
    assert not any(run(refused))
    assert all(run([case(depth=8, batch=4096, target=127), case(last=(256, 65535, 65535))]))
