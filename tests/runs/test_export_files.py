import asyncio
import csv
import json
import os
import re
import stat
from hashlib import sha256
from html.parser import HTMLParser

import msgspec
import numpy as np
import pytest
from helpers import call, objects, tiny, write_images
from past_runs import AWKWARD, cut_short, edit, result_of, run_of, to_earliest_form

from tuiconsole.api import load_model
from tuiconsole.errors import InputError
from tuiconsole.federation.plan import Plan
from tuiconsole.federation.training import train
from tuiconsole.runs.export import export
from tuiconsole.runs.history import History
from tuiconsole.runs.snapshot import Snapshot


async def written(runs, out, **options):
    await asyncio.to_thread(export, runs, out, **options)
    return out


@pytest.fixture
async def awkward_run():
    run = await run_of(tiny(), rounds=2)
    model = tiny().changed({"labels": AWKWARD, "name": "-2+3", "description": AWKWARD[1]})
    edit(run / "settings.json", model=msgspec.to_builtins(model))
    edit(run / "result.json", labels=AWKWARD, tested_on=AWKWARD[1])
    line = {"round": 3, "score": " \t=cmd", "loss": -1.5, "left_out": {AWKWARD[0]: "+x\n@y"}}
    with (run / "metrics.jsonl").open("a") as file:
        print(json.dumps(line), file=file)
    return run.rename(run.with_name("@<img src=x>"))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes).keys()

    def handle_data(self, data):
        self.texts.append(data)


async def test_a_report_is_text_and_needs_nothing_else(awkward_run, tmp_path):
    other = await run_of(tiny(neurons=5), rounds=3)
    page = Page(await written([awkward_run, other], tmp_path / "report.html"))
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert not re.search(r"url\(|@import", (tmp_path / "report.html").read_text())
    assert {*AWKWARD, "Settings that differ", "model.echo_state.neurons"} <= set(page.texts)
    assert page.tags.count("polyline") == 5


async def test_no_cell_is_a_formula(awkward_run, tmp_path):
    lines = (await written([awkward_run], tmp_path / "m.csv")).read_text().splitlines()
    rows = list(csv.DictReader(lines))
    assert [row["round"] for row in rows] == ["1", "2", "3"]
    assert (rows[2]["model"], rows[2]["loss"]) == ("'-2+3", "-1.5")
    assert float(rows[0]["distance[sim2]"]) > 0
    for separator in ",;\t":
        cells = {cell.strip() for row in csv.reader(lines, delimiter=separator) for cell in row}
        assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] in ([], ["-1.5"])


async def test_an_archive_holds_names_without_pickle(awkward_run, tmp_path):
    archive = dict(np.load(await written([awkward_run], tmp_path / "w.npz"), allow_pickle=False))
    assert tuple(archive["labels"]) == AWKWARD
    assert json.loads(archive["model"].item())["name"] == "-2+3"
    assert archive["readout"].shape == (3, 4)


async def test_tensors_are_the_boards_layers(fleet, tmp_path):
    boards, data = await fleet.add_simulated(2), write_images(tmp_path / "d.npz", 60, side=28)
    await train(boards, Plan(load_model("cnn-small"), data))
    archive = np.load(await written([], tmp_path / "w.npz"))
    names = [name for name in archive if name.endswith(("_weights", "_biases"))]
    flat = np.concatenate([archive[name].ravel() for name in names])
    assert flat.tolist() == (await boards[0].weights()).tolist()
    assert archive["conv1_weights"].shape[1:] == (*boards[0].model.layers[0].size, 1)
    for position, tensor in Snapshot(History()).tensors().items():
        ours, theirs = tensor.heatmap(2, 7), await boards[0].heatmap(2, 7, position)
        assert ours.full_shape == theirs.full_shape
        np.testing.assert_allclose(ours.cells, theirs.cells, atol=ours.scale / 127)

    await train(boards, Plan(load_model("tifed-head"), data))
    archive = np.load(await written([], tmp_path / "head.npz"))
    assert (archive["frozen1_weights"].dtype, archive["dense1_weights"].dtype) == ("i1", "i2")
    assert archive["frozen1_weights"].shape[0] == len(archive["frozen1_gains"])


@pytest.mark.parametrize("name", ["posture", "posture-sgd"])
async def test_boards_that_trained_alone_export_their_own(name, tmp_path):
    run = await run_of(tiny(name), rounds=2, share="off")
    digests = {board["name"]: board["weights_sha256"] for board in result_of(run)["boards"]}
    assert len(set(digests.values())) == 2
    for board, digest in digests.items():
        archive = np.load(await written([run], tmp_path / f"{board}.npz", board=board))
        assert sha256(archive["readout"]).hexdigest() == digest


async def test_the_earliest_form_and_a_run_cut_short_export(tmp_path):
    old, unfinished = await run_of(tiny(), rounds=2), await run_of(tiny(), rounds=2)
    digest = result_of(old)["boards"][0]["weights_sha256"]
    to_earliest_form(old)
    cut_short(unfinished)
    for run in (old, unfinished):
        for kind in ("npz", "h", "csv", "html"):
            assert (await written([run], tmp_path / f"{run.name}.{kind}")).stat().st_size > 100
    assert sha256(np.load(tmp_path / f"{old.name}.npz")["readout"]).hexdigest() == digest

    to_earliest_form(await run_of(tiny("posture-sgd"), rounds=1))
    with pytest.raises(InputError, match="no moving average"):
        await written([], tmp_path / "wrong.h")


async def test_a_mistake_writes_nothing(tmp_path):
    run = await run_of(tiny(), rounds=2)
    (tmp_path / "folder.csv").mkdir()
    for runs, name, options, complaint in [
        ([run], "x.txt", {}, "no known kind"),
        ([run], "folder.csv", {"overwrite": True}, "not a regular file"),
        ([run, run], "x.h", {}, "one run"),
        ([run], "x.npz", {"when": "7"}, "use best, last or 0, 1, 2"),
        ([run], "x.npz", {"board": "sim9"}, "no board 'sim9'"),
        ([run], "x.csv", {"when": "1"}, "every round"),
        (["nothing"], "x.csv", {}, "no run 'nothing'"),
    ]:
        with pytest.raises(InputError, match=complaint):
            await written(runs, tmp_path / name, **options)
    (run / "checkpoints" / "round-000002.npz").write_bytes(b"PK")
    with pytest.raises(InputError, match="damaged"):
        await written([run], tmp_path / "x.npz")
    assert [path.name for path in tmp_path.iterdir()] == ["folder.csv"]


async def test_a_file_is_ordinary_and_never_replaced_unasked(tmp_path):
    await run_of(tiny(), rounds=2)
    out = tmp_path / "weights.bin"
    out.write_text("mine")
    arguments = ("export", "--out", out, "--format", "npz", "--round", "1", "--json")
    with pytest.raises(InputError, match="already there"):
        await written([], out, kind="npz")
    assert out.read_text() == "mine"
    assert objects(call(*arguments, "--force"))[0]["round"] == np.load(out)["round"] == 1
    os.umask(mask := os.umask(0))
    assert stat.S_IMODE(out.stat().st_mode) == 0o666 & ~mask


async def test_a_run_whose_weights_were_deleted_still_gives_a_report(tmp_path):
    run = await run_of(tiny(), rounds=2)
    to_earliest_form(run)
    (run / "weights.npz").unlink()
    text = "".join(Page(await written([run], tmp_path / "report.html")).texts)
    assert "Confusion matrix" in text and "A row is a unit" not in text
