"""Headers, compiled with the library's example, against the boards that they came from."""

import asyncio
import shutil
import subprocess
from pathlib import Path

import msgspec
import numpy as np
import pytest
from helpers import LABELS, recording, small_tifed, tiny, write_images
from past_runs import AWKWARD, edit, run_of, write_measurements

from tuiconsole.api import load_model
from tuiconsole.federation.plan import Plan
from tuiconsole.federation.training import train
from tuiconsole.runs.export import export

LEARN = Path(__file__).parents[2] / "firmware" / "lib" / "learn"
EXAMPLE = LEARN / "examples" / "Predict"
COMPILER = ["c++", "-std=c++11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-ffp-contract=off"]
COMPILER += [f"-I{LEARN}/src"]
ARDUINO = r"""
#include <stdio.h>
static struct {
  void begin(int) {}
  int read() { return getchar(); }
  void println(const char* text) { puts(text); }
  void println(float value, int) { printf("%.9g\n", value); }
} Serial;
#include "Predict.ino"
int main() {
  for (setup(); ready && !feof(stdin);) loop();
  return !ready;
}
"""
CONVOLVING = [
    {"kind": "conv", "units": 3, "size": 2, "activation": "tanh"},
    {"kind": "pool", "size": 2},
    {"kind": "dense", "activation": "softmax"},
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learn")
    subprocess.run([*COMPILER, "-c", *LEARN.glob("src/learn/*.cpp")], cwd=folder, check=True)
    return list(folder.glob("*.o"))


@pytest.fixture
def sketch(library, tmp_path):
    """Its answers to each input, with a run's header or else with the one that it ships with."""

    async def answers(run, inputs, **options):
        shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
        if run:
            await asyncio.to_thread(export, [run], tmp_path / "model.h", overwrite=True, **options)
        (tmp_path / "main.cpp").write_text(ARDUINO)
        subprocess.run([*COMPILER, "main.cpp", *library], cwd=tmp_path, check=True)
        sent = "".join(f"!{', '.join(map(str, np.ravel(values)))}\n" for values in inputs)
        done = subprocess.run(tmp_path / "a.out", input=sent.encode(), capture_output=True)
        assert done.returncode == 0
        return done.stdout.decode().splitlines()

    return answers


def blends(examples, count=60):
    """Mixtures lie near the borders between classes, where a small fault changes the answer."""
    random = np.random.default_rng(1)
    a, b = examples[random.integers(len(examples), size=(2, count))].astype(np.float32)
    part = random.random((count, *[1] * (a.ndim - 1)), np.float32)
    return (a * part + b * (1 - part)).astype(examples.dtype)


@pytest.mark.parametrize(
    "model",
    [
        tiny(window=16, hop=6, neurons=8),
        tiny(features="gait", window=32, direct=5, discriminant=True),
        tiny("posture-sgd", neurons=20, ema_rate=0.02, learning_rate=0.1),
        load_model("posture-cnn").changed({"hop": 100}),
    ],
    ids=["ridge", "gait", "sgd", "network"],
)
async def test_a_model_of_windows_predicts_as_its_board(fleet, sketch, model):
    board, _ = boards = await fleet.add_simulated(2)
    run = (await train(boards, Plan(model, rounds=4)))["run"]
    takes = np.array([recording(label, model.window + 2 * model.stride, 3) for label in LABELS])
    inputs = blends(np.concatenate([takes, np.roll(takes, 1, 2), takes / 30]), 30)
    ends = [model.window + hops * model.stride for hops in range(3)]
    expected = [await board.predict(rows[:end]) for rows in inputs for end in ends]
    assert len(set(expected)) > 1
    assert await sketch(run, inputs) == expected


@pytest.mark.parametrize(
    ("model", "write"),
    [
        (load_model("cnn-small").changed({"layers": CONVOLVING, "epochs": 3}), write_measurements),
        (load_model("mlp").changed({"epochs": 2}), write_images),
        (small_tifed(), write_images),
        (small_tifed(), write_measurements),
        (load_model("tifed-head"), lambda path: write_images(path, side=28)),
    ],
    ids=["convolutions", "dense", "tifed", "tifed-scaled", "tifed-head"],
)
async def test_a_model_of_examples_predicts_as_its_board(fleet, sketch, tmp_path, model, write):
    data, boards = write(tmp_path / "data.npz"), await fleet.add_simulated(2)
    run = (await train(boards, Plan(model, data)))["run"]
    inputs = blends(next(iter(np.load(data).values())))
    expected = [await boards[0].predict(example) for example in inputs]
    assert len(set(expected)) == 3
    assert await sketch(run, inputs) == expected


async def test_an_autoencoder_gives_its_boards_errors(fleet, sketch, tmp_path):
    x = np.random.default_rng(0).normal(3, 2, (80, 12)).astype(np.float32)
    np.savez(tmp_path / "data.npz", x=x, y=np.arange(80) > 70)
    boards = await fleet.add_simulated(2)
    run = (await train(boards, Plan(load_model("autoencoder"), tmp_path / "data.npz")))["run"]
    expected = await boards[0].reconstruction_errors(x[:20])
    assert np.array(await sketch(run, x[:20]), np.float32).tolist() == expected.tolist()


async def test_names_stay_text(sketch, tmp_path):
    run = await run_of(tiny(window=128, neurons=20), rounds=2)
    model = tiny(window=128, neurons=20).changed({"labels": AWKWARD, "name": "*/ x??/"})
    edit(run / "settings.json", model=msgspec.to_builtins(model))
    run = run.rename(run.with_name('a"\n#error ??) \\'))
    inputs = [recording(label, 128, 0) for label in LABELS]
    answers = await sketch(run, inputs)
    assert set(answers) <= set(AWKWARD) and len(answers) == 3
    header = (tmp_path / "model.h").read_text("ascii")
    assert "??" not in header and "#error" not in header and "<script" not in header
    printer = '#include <stdio.h>\n#include "model.h"\nint main() {'
    printer += "for (auto l = exported::kLabels; *l; ++l) puts(*l); puts(exported::kRun); }"
    (tmp_path / "names.cpp").write_text(printer)
    subprocess.run([*COMPILER, "names.cpp"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "a.out").decode()
    assert printed == "".join(f"{text}\n" for text in (*AWKWARD, run.name))


async def test_the_example_works_as_shipped(sketch):
    assert await sketch(None, [recording("moving", 128, 0)]) == ["moving"]
