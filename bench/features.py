"""Each feature, as it is asked for through the API, the command line and the console."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from made_up import BOARDS, Inputs

from tuiconsole import api
from tuiconsole.api import Fleet, Plan, load_model
from tuiconsole.boards.streams import Data
from tuiconsole.runs import compare, loading
from tuiconsole.runs.export import export
from tuiconsole.runs.history import History
from tuiconsole.runs.listing import list_runs
from tuiconsole.runs.snapshot import LAST, Snapshot
from tuiconsole.runs.transfer import write_head

Use = Callable[[Fleet], Awaitable[object]]


@dataclass(frozen=True)
class Step:
    """A palette command. `defaults` is how many further questions take their first answer."""

    command: str
    arguments: Sequence[object]
    done: str  # a part of the message with which it ends
    defaults: int = 0


@dataclass(frozen=True)
class Feature:
    """Without `words`, the command line runs the `steps` as a script."""

    name: str
    grows: str
    boards: int
    use: Use
    steps: Sequence[Step] = ()
    words: Sequence[object] = ()
    prepare: Use | None = None  # what all steps but the last do
    keys: tuple[str, str] | None = None  # in place of steps: what is typed, and what then shows
    needs_runs: bool = False


# The console would choose the radio, whose simulation would be most of what is timed.
_BY_CABLE = Step("select mode", ["usb"], " confirmed ")


def features(inputs: Inputs) -> Iterator[Feature]:
    yield Feature("start-up", "", 0, _nothing, words=["runs"], keys=("", "Boards"))
    yield from _learning(inputs)
    yield from _rounds(inputs)
    yield from (replace(feature, needs_runs=True) for feature in _past(inputs))


def _learning(inputs: Inputs) -> Iterator[Feature]:
    recordings, images = inputs.recordings, inputs.images
    for model in ("posture", "posture-sgd", "posture-cnn", "mlp", "cnn-small", "tifed-small"):
        data = images if load_model(model).input else recordings
        steps = [_selecting(model), Step("train", [data], " learned ")]
        use, prepare = partial(_train, data), partial(_select, model)
        yield Feature(f"train `{model}`", "data", 1, use, steps, prepare=prepare)
    for model, data in (("posture", recordings), ("mlp", images)):
        steps = [_selecting(model), Step("train", [data], " learned ")]
        steps.append(Step("validate", [data], "Balanced accuracy on"))
        use, prepare = partial(_validate, data), partial(_select, model, data=data)
        yield Feature(f"validate `{model}`", "data", 1, use, steps, prepare=prepare)
    for kind, data in (("recordings", recordings), ("images", images)):
        words = ["data", "show", data]
        yield Feature(f"data show, {kind}", "data", 0, partial(_show, data), words=words)
    seconds = 3 * inputs.times
    steps = [Step("record", ["sitting", seconds, "takes"], " Hz: ", defaults=1)]
    yield Feature("record", "seconds", 1, partial(_record, seconds), steps)
    steps = [_BY_CABLE, _selecting(inputs.roomy), Step("train", ["all"], " learned ")]
    steps.append(Step("share weights", ["all"], " agree on "))
    prepare = partial(_sense, inputs.roomy)
    yield Feature("share all", "boards", inputs.boards, _share, steps, prepare=prepare)


def _rounds(inputs: Inputs) -> Iterator[Feature]:
    few = Inputs(inputs.folder.parent, 1, inputs.scale)
    for model, grows, boards, data in (
        ("posture", "data", BOARDS, inputs.recordings),
        ("mlp", "data", BOARDS, inputs.images),
        ("tifed-small", "data", BOARDS, inputs.images),
        ("posture", "boards", inputs.boards, few.recordings),
        ("mlp", "boards", inputs.boards, few.images),
    ):
        plan = Plan(load_model(model), data)
        words = ["train", "--model", model, "--data", data]
        steps = [_BY_CABLE, _selecting(model)]
        steps.append(Step("federate", [data], " done: ", 1 if plan.model.has_ledger else 2))
        yield Feature(f"rounds of `{model}`", grows, boards, partial(_federate, plan), steps, words)
    # The console's wearers move slowly enough to watch, so it is left out.
    use = partial(_federate, Plan(load_model("posture-sgd"), rounds=inputs.rounds))
    words = ["train", "--model", "posture-sgd", "--rounds", inputs.rounds]
    yield Feature("rounds on sensors", "rounds", 2, use, words=words)


def _past(inputs: Inputs) -> Iterator[Feature]:
    steps = [Step("resume", ["cut"], " done: ")]
    yield Feature("resume", "rounds", 0, partial(api.resume, run="cut"), steps, ["resume", "cut"])
    yield Feature("runs", "runs", 0, _list, words=["runs"], keys=("e", "copy-"))
    yield Feature("runs compare", "rounds", 0, _compare, words=["runs", "compare", "long", "cut"])
    for run, file, grows in (("long", "out.html", "rounds"), ("wide", "out.h", "boards")):
        steps = [Step("export", [run, file], "Wrote ", defaults=1)]
        words, use = ["export", run, "--out", file], partial(_export, run, file)
        yield Feature(f"export `{Path(file).suffix}`", grows, 0, use, steps, words)
    steps = [Step("load", ["wide"], " is on ", defaults=1)]
    yield Feature("load", "boards", 1, _load, steps, ["runs", "load", "wide"])
    steps = [Step("restore", [inputs.backup], "Restored")]
    yield Feature("restore", "boards", 1, lambda f: f.boards[0].restore(inputs.backup), steps)
    words = ["quantise", "convolutions", "--out", "head.toml"]
    yield Feature("quantise", "data", 0, _quantise, words=words)


def _selecting(model: str | Path) -> Step:
    return Step("select model", [model], "Model ")


def _read(data: Path) -> Data:
    if data.is_dir():
        return [(each.label, each.samples) for each in api.read_recordings(data).recordings]
    examples, _ = api.read_examples(data)
    return api.Labelled(examples.x, examples.y)


async def _nothing(fleet: Fleet) -> None:
    """Importing the API is all that there is to time."""


async def _select(model: str | Path, fleet: Fleet, data: Path | None = None) -> None:
    for board in fleet.boards:
        await board.select_model(load_model(str(model)))
    if data:
        await _train(data, fleet)


async def _sense(model: Path, fleet: Fleet) -> None:
    await _select(model, fleet)
    for board in fleet.boards:
        for label in board.model.labels:
            await board.sense(api.Job.TRAIN, label)


async def _train(data: Path, fleet: Fleet) -> None:
    await fleet.boards[0].train(_read(data))


async def _validate(data: Path, fleet: Fleet) -> None:
    await fleet.boards[0].validate(_read(data))


async def _show(data: Path, fleet: Fleet) -> None:
    _read(data)


async def _record(seconds: int, fleet: Fleet) -> None:
    async with api.Capture(fleet.boards[0], Path("takes")) as capture:
        capture.set_countdown(0)
        capture.set_seconds(seconds)
        await capture.record("sitting")


async def _share(fleet: Fleet) -> None:
    await api.share_all(fleet.boards, by_radio=False)


async def _federate(plan: Plan, fleet: Fleet) -> None:
    await api.train(fleet.boards, plan)


async def _list(fleet: Fleet) -> None:
    list_runs()


async def _compare(fleet: Fleet) -> None:
    histories = [History("long"), History("cut")]
    compare.side_by_side([history.figures for history in histories])
    compare.charts(histories)


async def _export(run: str, file: str, fleet: Fleet) -> None:
    await asyncio.to_thread(export, [run], Path(file))


async def _load(fleet: Fleet) -> None:
    await loading.load(Snapshot(History("wide"), LAST), fleet.boards)


async def _quantise(fleet: Fleet) -> None:
    write_head("convolutions", Path("head.toml"), None, None)
