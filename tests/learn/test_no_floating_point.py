"""The integer learner's object code holds no floating point, in hardware or in software."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

LEARN = Path(__file__).parents[2] / "firmware" / "lib" / "learn" / "src"
INTEGER_SOURCES = ["learn/dfa*.cpp", "learn/extractor*.cpp", "learn/stages.cpp"]

COMPILER = "arm-none-eabi-g++"
NO_FPU = ["-mcpu=cortex-m4", "-mfloat-abi=soft"]
FPU = ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
NO_DSP = ["-mcpu=cortex-m0plus", "-mfloat-abi=soft"]
# Any other call to the outside might compute in floating point, so it counts as a find.
INTEGER_CALLS = re.compile(
    r"mem(set|cpy|move)|__aeabi_(u?[il]div(mod)?|lmul|lls[lr]|lasr)|__clzsi2"
)

pytestmark = pytest.mark.skipif(not shutil.which(COMPILER), reason=f"needs {COMPILER}")


def floating_point_in(sources, flags, folder):
    """The FPU's instructions, and the calls that are not known to use integers alone."""

    def output(*command):
        return subprocess.check_output(command, cwd=folder, text=True)

    common = ["-std=c++11", "-mthumb", "-fno-exceptions", "-Wall", "-Wextra", "-Werror"]
    output(COMPILER, *common, *flags, f"-I{LEARN}", *sources, "-r", "-nostdlib", "-o", "all.o")
    code = output("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", "all.o")
    mnemonics = set(re.findall(r"^ *[0-9a-f]+:\t(\S+)", code, re.MULTILINE))
    assert mnemonics
    calls = re.findall(r"\w (\S+)", output("arm-none-eabi-nm", "-u", "all.o"))
    instructions = {name for name in mnemonics if name.startswith("v")}
    return instructions | {name for name in calls if not INTEGER_CALLS.fullmatch(name)}


# Without optimisation, floating point that would be folded away shows too.
@pytest.mark.parametrize("flags", [[*NO_FPU, "-O2"], [*NO_FPU, "-O0"], [*NO_DSP, "-O2"]], ids=str)
def test_the_integer_sources_hold_none(flags, tmp_path):
    sources = [path for pattern in INTEGER_SOURCES for path in sorted(LEARN.glob(pattern))]
    assert floating_point_in(sources, flags, tmp_path) == set()


@pytest.mark.parametrize(
    ("expression", "flags", "found"),
    [
        ("learn::Random(x).uniform(9.0f)", NO_FPU, "__aeabi_fmul"),
        ("x * 0.3", NO_FPU, "__aeabi_dmul"),
        ("__builtin_sqrtf(x)", NO_FPU, "sqrtf"),
        ("x * 0.3f", FPU, "vmul.f32"),
    ],
)
def test_the_check_finds_what_is_planted(expression, flags, found, tmp_path):
    source = tmp_path / "planted.cpp"
    source.write_text(f'#include "learn/random.h"\nint f(int x) {{ return {expression}; }}\n')
    assert found in floating_point_in([source], [*flags, "-O2"], tmp_path)
