"""`train` and `resume`: rounds without a screen."""

from pathlib import Path
from typing import Any

from tuiconsole.boards.fleet import Fleet
from tuiconsole.cli.headless import open_some, run_until_signal
from tuiconsole.cli.output import BoardOptions, Json, Units, emit, tell
from tuiconsole.cli.round_options import USUAL_ROUNDS, RoundOptions
from tuiconsole.commands.opening import NO_BOARDS
from tuiconsole.federation import training
from tuiconsole.federation.plan import Watcher
from tuiconsole.federation.resume import resume as resume_run
from tuiconsole.profiles.models import load_model, parse_settings
from tuiconsole.wording import duration, size


def train(
    *,
    boards: BoardOptions = NO_BOARDS,
    model: str | None = None,
    data: Path | None = None,
    test: Path | None = None,
    validation: float | Path | None = None,
    share: str = "console",
    rounds: RoundOptions = USUAL_ROUNDS,
    units: Units = (),
    json: Json = False,
) -> None:
    """Train boards, merge their weights after each round, and score the result.

    Args:
        model: A model's name or file. By default, the one that the first board has.
        data: Recordings, IDX files, an .npz or a table. By default, boards use their own sensor.
        test: Other such data to score on.
        validation: Data to check merges on, or the fraction of the data to hold out for that.
        share: How weights travel: console (the default), ble or off.
    """
    named, reading = load_model(model) if model else None, parse_settings(units)

    async def work() -> None:
        async with Fleet() as fleet:
            await open_some(boards, fleet)
            plan = rounds.plan(
                named or fleet.boards[0].model,
                data=data,
                test=test,
                validation=validation,
                share=share,
                units=reading,
            )
            result = await training.train(fleet.boards, plan, telling())
            emit(json, result, describe(result))

    run_until_signal(work())


def resume(
    run: str | None = None,
    /,
    *,
    boards: BoardOptions = NO_BOARDS,
    data: Path | None = None,
    test: Path | None = None,
    validation: Path | None = None,
    json: Json = False,
) -> None:
    """Continue a run from its last checkpoint. It opens its boards where they were.

    Args:
        run: Its folder, or a part of its name. By default, the newest.
        data: Where the data is now, if it has moved.
        test: Where the test set is now.
        validation: Where the validation data is now.
    """
    moved = {"data": data, "test": test, "validation": validation}

    async def work() -> None:
        async with Fleet() as fleet:
            await boards.open(fleet)
            result = await resume_run(fleet, run, telling(), moved)
            emit(json, result, describe(result))

    run_until_signal(work())


def telling() -> Watcher:
    def round_ended(metrics: dict[str, Any]) -> None:
        parts = [f"round {metrics['round']}/{metrics['rounds']}: {metrics['samples']:,} samples"]
        if "loss" in metrics:
            parts.append(f"loss {metrics['loss']:.4g}")
        tell(", ".join(filter(None, [*parts, metrics.get("score")])))

    return Watcher(note=tell, round_ended=round_ended)


def describe(result: dict[str, Any]) -> str:
    lines = [_board(board) for board in result["boards"]]
    if result["tested_on"] and result["accuracy"] is None:
        lines.append(f"On the {result['tested_on']}: {result['score']}")
    elif result["tested_on"]:
        figures = ("accuracy", "balanced_accuracy", "precision", "f1")
        listed = ", ".join(f"{name.replace('_', ' ')} {result[name]:.1%}" for name in figures)
        lines.append(f"On the {result['tested_on']}: {listed}")
    else:
        lines.append("Not scored: the run began without --test.")
    lines += [f"Site {site['name']}: {_site(site)}" for site in result.get("sites", ())]
    if "run" in result:
        moved = f", {size(result['bytes'])} moved" if "bytes" in result else ""
        lines += [f"Took {duration(result['seconds'])}{moved}", f"Run: {result['run']}"]
    return "\n".join(lines)


def _site(site: dict[str, Any]) -> str:
    if not site["finished"]:
        return "out of reach"
    return "not scored" if site["accuracy"] is None else f"accuracy {site['accuracy']:.1%}"


def _board(board: dict[str, Any]) -> str:
    digest, missed = board["weights_sha256"], len(board.get("missed_rounds", ()))
    return (
        (f"{board['site']}, " if "site" in board else "")
        + f"{board['name']}{' (simulated)' * board['simulated']}: {board['samples']:,} samples, "
        + (f"weights {digest[:12]}" if digest else "out of reach")
        + (f", missed {missed} of the rounds" if missed else "")
    )
