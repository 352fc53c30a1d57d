import shutil
import subprocess
from hashlib import sha256

import numpy as np
import pytest
from gradient_check import BODIES, check_gradients
from helpers import reboot, takes
from oracles.tifed import noise, published_scheme

from tuiconsole.api import Job, Plan, bench, load_model, load_profile, share, train
from tuiconsole.home import SHIPPED

TOOLS = ("arm-none-eabi-g++", "qemu-system-arm")
pytestmark = [
    pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason=f"needs {TOOLS}"),
    pytest.mark.usefixtures("emulator_built_once"),
]

NINE_AXES = [sensor + axis for sensor in ("acc", "gyr", "mag") for axis in "XYZ"]


@pytest.mark.parametrize("name", ["posture", "posture-sgd", "posture-large"])
async def test_an_emulated_and_a_simulated_board_end_with_the_same_bits(fleet, name):
    model = load_model(name).changed({"labels": ("moving", "sitting", "standing"), "batch": 2})
    mixed = [*await fleet.add_simulated(1, emulated=True), *await fleet.add_simulated(1)]
    simulated = await fleet.add_simulated(2)
    for pair in (mixed, simulated):
        for seed, board in enumerate(pair):
            await board.select_model(model)
            await board.train(takes(model, 3, seed))
        await share(*pair)
    ours, theirs, expected = [await board.weights() for board in (*mixed, simulated[0])]
    assert mixed[0].emulated
    assert ours.tobytes() == theirs.tobytes()
    np.testing.assert_allclose(ours, expected, atol=1e-3 * abs(expected).max())


async def test_it_takes_a_profiles_arena_senses_and_outlasts_a_power_cut(fleet):
    (board,) = await fleet.add_simulated(1, load_profile("esp32"), emulated=True)
    assert board.connection.welcome.arena == load_profile("esp32").arena
    await board.sense(Job.TRAIN, "moving")
    await board.persist()
    learned = await board.weights_sha256()
    await reboot(fleet, board)
    assert (board.seen.status.samples, await board.weights_sha256()) == (8, learned)


async def test_a_posture_sgd_step_meets_its_instruction_budget(fleet):
    (board,) = await fleet.add_simulated(1, emulated=True)
    model = load_model("posture-sgd").changed({"channels": NINE_AXES})
    first, second = await bench(board, model), await bench(board, model)
    # It cannot take fewer instructions than it has multiply-adds.
    assert 820 < first["infer_instructions"] < first["train_instructions"] <= 2900
    assert first["train_instructions"] == pytest.approx(second["train_instructions"], abs=3)
    assert first["ram_bytes"] == (await board.layout(model)).needed + first["stack_bytes"]
    assert 100 < first["stack_bytes"] < 3000


@pytest.mark.parametrize(
    ("name", "budget"),
    [
        ("autoencoder", (21_000, 8_000, 28_000)),
        ("cnn", (550_000, 275_000, 280_000)),
        ("cnn-nano", (float("inf"), 275_000, 150_000)),
    ],
)
async def test_networks_meet_their_instruction_and_memory_budgets(fleet, name, budget):
    (board,) = await fleet.add_simulated(1, emulated=True)
    result = await bench(board, load_model(name))
    found = [result[key] for key in ("train_instructions", "infer_instructions", "ram_bytes")]
    assert np.less_equal(found, budget).all(), found


@pytest.mark.parametrize("body", BODIES)
async def test_the_arm_kernels_pass_the_gradient_check(fleet, body):
    (board,) = await fleet.add_simulated(1, emulated=True)
    await check_gradients(board, body, seed="arm")


def test_the_librarys_examples_compile_and_link_by_themselves(tmp_path):
    library = SHIPPED / "firmware/lib/learn"
    calls = (
        f"template <class... T> void {name}(T...) {{}}" for name in ("begin", "print", "println")
    )
    (tmp_path / "Arduino.h").write_text(
        f"#pragma once\nstruct {{ {' '.join(calls)} int read() {{ return -1; }} }} static Serial;"
    )
    (tmp_path / "main.cpp").write_text("void setup(); void loop(); int main() { setup(); loop(); }")
    compiler = ["arm-none-eabi-g++", "-std=c++11", "-Os", "-Wall", "-Wextra", "-Werror", "-mthumb"]
    compiler += ["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=softfp", f"-I{library}/src"]
    subprocess.run(
        [*compiler, "-c", *library.glob("src/**/*.cpp"), "main.cpp"], cwd=tmp_path, check=True
    )
    sketches = list(library.glob("examples/*/*.ino"))
    for sketch in sketches:
        sources = [*tmp_path.glob("*.o"), "-include", "Arduino.h", "-x", "c++", sketch]
        linked = [*compiler, "-I.", "--specs=nosys.specs", "-Wl,--no-fatal-warnings", *sources]
        subprocess.run([*linked, "-o", f"{sketch.stem}.elf"], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("*.elf"))) == len(sketches) >= 2


# The emulated UART takes minutes over the full width.
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("layers", "units"),
    [("single", 5), *(pytest.param(m, 200, marks=pytest.mark.slow) for m in ("all", "single"))],
)
async def test_tifed_paper_equals_the_oracle_over_five_averages(fleet, tmp_path, layers, units):
    x, y = noise(tmp_path / "x.npz", 100)
    boards = await fleet.add_simulated(2, emulated=True)
    model = load_model("tifed-paper").changed({"layers": [{"units": units}, {}]})
    await train(boards, Plan(model, tmp_path / "x.npz", layers=layers))
    oracle, _ = published_scheme(x, y, 2, layers, "epoch", units)
    assert await boards[1].weights_sha256() == sha256(oracle.parameters).hexdigest()
