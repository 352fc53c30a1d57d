"""Fuzzes the firmware's parsers under ASan and UBSan. See docs/reliability.md."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from host_build import FLAGS, LIBRARIES, ROOT

HARNESS = ROOT / "tests" / "fuzz"
TARGETS = ("models", "messages", "storage", "frames", "text")
LONGEST = {"models": 600, "text": 400, "frames": 2000}
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
COUNTERS = ["-fprofile-instr-generate", "-fcoverage-mapping"]
# The harness stands between the firmware and these two.
WRAPPED = ("_ZN4node5crc32ENS_5BytesEj", "_ZN4node5benchERNS_4PortERNS_5ModelEtPKvRNS_6TimingE")


def build(program: Path, flags: list[str]) -> Path:
    """Frames are small, so that inputs reach their limit. Only the firmware guides the fuzzer."""
    usual = [flag for flag in FLAGS if "PAYLOAD" not in flag]
    compiler = ["clang++", f"-I{HARNESS / 'guarded'}", *usual, "-DNODE_PAYLOAD_BYTES=600", *flags]
    folder = program.with_suffix(".objects")
    folder.mkdir(exist_ok=True)

    def compiled(source: Path) -> Path:
        guides = ["-fsanitize=fuzzer-no-link"] if source.parent != HARNESS else []
        output = folder / f"{source.parent.name}-{source.stem}.o"
        subprocess.run([*compiler, *guides, "-c", source, "-o", output], check=True)
        return output

    sources = [path for place in (HARNESS, *LIBRARIES) for path in sorted(place.rglob("*.cpp"))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compiled, sources))
    wraps = [f"-Wl,--wrap={name}" for name in WRAPPED]
    subprocess.run([*compiler, "-fsanitize=fuzzer", *wraps, *objects, "-o", program], check=True)
    return program


def write_seeds(folder: Path) -> None:
    environment = {"PYTHONPATH": str(HARNESS.parent), "TUICONSOLE_HOME": str(folder / "home")}
    command = [sys.executable, str(HARNESS / "seeds.py")]
    subprocess.run(command, cwd=folder, env=os.environ | environment, check=True)


def run(program: Path, target: str, *options: str) -> str:
    """Returns the fuzzer's log. A finding ends this command, and stays beside the log."""
    log = program.with_name(f"{target}.log")
    limits = [f"-max_len={LONGEST.get(target, 12000)}", "-timeout=20", "-print_final_stats=1"]
    with log.open("w") as output:
        failed = subprocess.run(
            [program, *limits, f"-artifact_prefix={target}-", *options, target],
            cwd=program.parent,
            env=os.environ | {"FUZZ_TARGET": target, "LLVM_PROFILE_FILE": f"{target}.profraw"},
            stderr=output,
        ).returncode
    text = log.read_text(errors="replace")
    if failed:
        sys.exit(f"{text[-6000:]}\nThe {target} fuzzer failed; see {log}.")
    return text


def lines_covered(program: Path, targets: list[str]) -> str:
    """Of the firmware's libraries, by the inputs that these fuzzers have kept."""
    merged = program.with_suffix(".profdata")
    counts = [program.with_name(f"{target}.profraw") for target in targets]
    subprocess.run(["llvm-profdata", "merge", *counts, "-o", merged], check=True)
    export = ["llvm-cov", "export", "-summary-only", f"-instr-profile={merged}", str(program)]
    report = subprocess.check_output([*export, *map(str, LIBRARIES)])
    lines = json.loads(report)["data"][0]["totals"]["lines"]
    return f"{lines['covered']:,} of {lines['count']:,} lines"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the corpus, which grows from run to run")
    parser.add_argument("--only", action="append", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=600, help="for each fuzzer")
    parser.add_argument("--runs", type=int, help="a seeded run of this many inputs instead")
    parser.add_argument("--coverage", action="store_true", help="only measure the corpus")
    asked = parser.parse_args()
    folder, targets = asked.folder.resolve(), asked.only or list(TARGETS)
    folder.mkdir(parents=True, exist_ok=True)
    write_seeds(folder)
    if asked.coverage:
        program = build(folder / "counter", ["-O0", *COUNTERS])
        for target in targets:
            run(program, target, "-runs=0")
            print(f"{target}: {lines_covered(program, [target])}")
        print(f"together: {lines_covered(program, targets)}")
        return
    # A short run is mostly its build, which is quickest without optimising.
    program = build(folder / "fuzzer", [*SANITIZERS, *(["-O0"] if asked.runs else ["-O1", "-g"])])
    length = (
        [f"-runs={asked.runs}", "-seed=1"] if asked.runs else [f"-max_total_time={asked.seconds}"]
    )
    for target in targets:
        inputs, edges = re.findall(r"#(\d+)\s+DONE\s+cov: (\d+)", run(program, target, *length))[-1]
        print(f"{target}: {int(inputs):,} inputs, {int(edges):,} edges, no finding", flush=True)


if __name__ == "__main__":
    main()
