import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import call, objects
from oracles.extractor import extract

from tuiconsole.api import InputError, Plan, load_model, load_profile, train
from tuiconsole.runs.transfer import write_head


def stripes(path, seed, directions):
    """Noisy colour images, each striped at any phase in the direction that its label names."""
    rng, (y, x) = np.random.default_rng(seed), np.indices((14, 16))
    labels = rng.integers(0, len(directions), 500)
    waves = np.array([np.sin(y * a + x * b + rng.uniform(0, 7)) for a, b in directions[labels]])
    images = (128 + 70 * waves[..., None] + rng.normal(0, 15, (500, 14, 16, 3))).clip(0, 255)
    images = images.astype(np.uint8)
    np.savez(path, x=images[:400], y=labels[:400], x_test=images[400:], y_test=labels[400:])
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    data = stripes(folder / 'say "a".npz', 0, np.array([(1, 0), (0, 1), (1, 1), (1, -1)]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(os.environ, "TUICONSOLE_HOME", str(folder))
        done = call("train", "--sim", 1, "--model", "cnn-features", "--data", data, "--json")
    return Path(objects(done)[-1]["run"])


@pytest.fixture
def run(trained, tmp_path):
    return Path(shutil.copytree(trained, tmp_path / "run"))


def edit(run, change):
    settings = json.loads((run / "settings.json").read_text())
    change(settings)
    (run / "settings.json").write_text(json.dumps(settings))


def test_a_head_learns_other_classes_under_a_quantised_network(run, tmp_path):
    out = tmp_path / "head.toml"
    (result,) = objects(call("quantise", run, "--out", out, "--json"))
    assert result["features"] == 1 * 2 * 8
    assert 0 < result["feature_error"] < 0.05
    model = load_model(out)
    assert (model.name, model.input) == ("head", (14, 16, 3))
    assert model.dfa.extractor.trained_on == 'say "a".npz'

    data = stripes(tmp_path / "other.npz", 1, np.array([(0.9, 0.2), (0.2, 0.9), (0.8, -0.9)]))
    learned = objects(call("train", "--sim", 2, "--model", out, "--data", data, "--json"))[-1]
    assert learned["accuracy"] > 0.9


def test_a_file_is_never_overwritten(run, tmp_path):
    (out := tmp_path / "head.toml").write_text("mine")
    done = call("quantise", run, "--out", out)
    assert (done.returncode, "already there" in done.stderr, out.read_text()) == (2, True, "mine")


def test_data_that_has_moved_can_be_named(run, tmp_path):
    data = Path(json.loads((run / "settings.json").read_text())["data"]["path"])
    write_head(run, tmp_path / "before.toml", trained_on='"""\n\\ é')
    edit(run, lambda settings: settings["data"].update(path=str(tmp_path / "gone.npz")))
    with pytest.raises(InputError, match=r"gone\.npz, is gone.*--data"):
        write_head(run, tmp_path / "after.toml")
    write_head(run, tmp_path / "after.toml", data, '"""\n\\ é')
    assert (tmp_path / "after.toml").read_text() == (tmp_path / "before.toml").read_text()
    assert load_model(tmp_path / "after.toml").dfa.extractor.trained_on == '"""\n\\ é'


def only_dense(settings):
    del settings["model"]["network"]["layers"][:-1]


def save_weights(change):
    def damage(run):
        with np.load(run / "weights.npz") as archive:
            weights = {board: change(archive[board]) for board in archive}
        np.savez(run / "weights.npz", **weights)

    return damage


def save_data(x):
    def damage(run):
        np.savez(run / "x.npz", x=x)
        edit(run, lambda settings: settings["data"].update(path=str(run / "x.npz")))

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "There is no run"),
        (lambda run: (run / "settings.json").write_text("{"), "settings.json is damaged"),
        (lambda run: edit(run, only_dense), "has no convolution"),
        (lambda run: (run / "weights.npz").unlink(), "did not finish"),
        (lambda run: (run / "weights.npz").write_bytes(b"PK"), "weights.npz is damaged"),
        (save_weights(lambda weights: weights[1:]), "finite weights"),
        (save_weights(lambda weights: weights * np.nan), "finite weights"),
        (save_data(np.zeros((3, 9, 9), np.uint8)), "the run's were 14 x 16 x 3"),
    ],
)
def test_a_run_that_cannot_be_quantised_says_why(run, tmp_path, damage, cause):
    damage(run)
    with pytest.raises(InputError, match=cause):
        write_head(run, tmp_path / "head.toml")
    assert not (tmp_path / "head.toml").exists()


async def test_the_shipped_head_fits_an_esp32_and_learns_from_the_oracles_features(fleet, tmp_path):
    model = load_model("tifed-head")
    frozen, rng = model.dfa.extractor, np.random.default_rng(0)
    images, labels = rng.integers(0, 256, (80, 28, 28), np.uint8), np.arange(80) % 10
    features = extract(frozen.place(model.shape), frozen.weights, images)
    assert features.shape == (80, 200)
    bare, learned = model.changed({"extractor": None}), []
    boards = await fleet.add_simulated(2, load_profile("esp32"))
    for chosen, x in ((model, images), (bare, features)):
        np.savez(tmp_path / "x.npz", x=x, y=labels)
        await train(boards, Plan(chosen, tmp_path / "x.npz"))
        learned.append(await boards[0].weights())
    assert learned[0].any()
    assert np.array_equal(*learned)
