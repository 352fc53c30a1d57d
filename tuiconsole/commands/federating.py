"""Commands that start rounds and steer them."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from tuiconsole.boards.board import Board
from tuiconsole.boards.control import Control
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.together import together
from tuiconsole.commands.command import Call, Choice, Outcome
from tuiconsole.commands.learning import names
from tuiconsole.commands.upkeep import with_backups
from tuiconsole.errors import InputError
from tuiconsole.federation import resume as resuming
from tuiconsole.federation import training
from tuiconsole.federation.merge import RULES
from tuiconsole.federation.plan import LAYER_MODES, Plan, Watcher
from tuiconsole.federation.share import can_use_radio, check_same_model
from tuiconsole.federation.sites.hub import DEFAULT_PORT, Venue, host
from tuiconsole.home import expanded
from tuiconsole.profiles.models import Model, load_model, model_names
from tuiconsole.runs.record import run_folders

USUAL = "usual"
_SPLITS = {
    USUAL: "by wearer where there are enough, or else evenly",
    "iid": "the same mix of labels for every board",
    "folders": "a board for each wearer",
    "classes:2": "two classes a board",
    "dirichlet:0.5": "uneven shares of each label",
}


def source_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    if boards[0].seen.model and boards[0].seen.model.input:
        return []
    return [Choice(count, f"rounds on the {boards[0].sensor}") for count in ("4", "10", "30")]


def split_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    model = boards[0].seen.model
    splits = [split for split in _SPLITS if split != "folders" or not (model and model.input)]
    return [] if picked[0].isdecimal() else [Choice(split, _SPLITS[split]) for split in splits]


def rule_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    model = boards[0].seen.model
    if model is None or model.has_ledger:
        return []
    fitting = [name for name, rule in RULES.items() if model.dfa or not rule.integers_only]
    return [Choice(USUAL, "the model's own rule"), *(Choice(n, RULES[n].help) for n in fitting)]


def mode_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [Choice(*mode) for mode in LAYER_MODES.items()]


def site_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [Choice(count, "sites; more may join later") for count in ("2", "4", "8")]


def venue_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    everywhere = Choice(f"0.0.0.0:{DEFAULT_PORT}", "other machines, with TLS and credentials")
    return [Choice(str(DEFAULT_PORT), "this machine only"), everywhere]


def outsiders(fleet: Fleet) -> list[Board]:
    taking_part = {row.name for row in fleet.control.rows}
    return [b for b in fleet.connected if fleet.control.running and b.name not in taking_part]


def outsider_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [Choice(board.name) for board in outsiders(fleet)]


def unfinished_choices(
    fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]
) -> list[Choice]:
    return [Choice(run.name) for run in run_folders() if not (run / "result.json").exists()][:50]


async def federate(call: Call) -> Outcome:
    source, split, rule = ("" if word == USUAL else word for word in call.arguments)
    data = None if source.isdecimal() else expanded(source)
    if data and not data.exists():
        raise InputError(f"'{source}' is neither a whole number of rounds nor the path of data.")
    model = _with_epochs(call.boards[0].model)
    by_radio = model.echo_state and not rule and can_use_radio(call.boards)
    plan = Plan(
        model,
        data,
        split=split or None,
        share="ble" if by_radio else "console",
        rounds=None if data else int(source),
        layers=call.fleet.layers if model.dfa else "all",
        merge=rule or None,
    )

    async def start(watcher: Watcher) -> dict[str, Any]:
        # Only now, so that a `pause` that is typed ahead finds the rounds running.
        await check_same_model(call.boards)
        return await training.train(call.boards, plan, watcher)

    return await _conduct(call, start)


async def resume(call: Call) -> Outcome:
    call.require_free(call.fleet.connected)
    run = call.arguments[0] or None
    return await _conduct(call, lambda watcher: resuming.resume(call.fleet, run, watcher))


async def hub(call: Call) -> Outcome:
    count, name, where = call.arguments
    listen, _, port = where.rpartition(":")
    if not (count.isdecimal() and port.isdecimal()):
        raise InputError("A hub takes a number of sites, a model, and PORT or ADDRESS:PORT.")
    model = load_model(name)
    plan = Plan(model, layers=call.fleet.layers if model.dfa else "all", sites=int(count) or -1)
    venue = Venue(int(port), listen.strip("[]") or None)
    return await _conduct(call, lambda watcher: host(call.fleet, plan, venue, watcher))


async def pause(call: Call) -> Outcome:
    control = _running(call)
    if control.paused:
        control.proceed()
        return Outcome("The rounds go on")
    control.pause()
    return Outcome(f"Pausing after round {control.done + 1}")


async def step(call: Call) -> Outcome:
    control = _running(call)
    control.step()
    return Outcome(f"Pausing after round {control.done + 1}")


async def join(call: Call) -> Outcome:
    board = call.fleet[call.arguments[0]]
    if board not in outsiders(call.fleet):
        raise InputError(f"{board.name} cannot join: it takes part already, or nothing is running.")
    call.require_free([board])
    call.fleet.control.join(board)
    return Outcome(f"{board.name} joins before the next round")


async def undo(call: Call) -> Outcome:
    fleet = call.fleet
    if fleet.control.running:
        fleet.control.undo()
        return Outcome(f"Undoing the merge of round {fleet.control.done}")
    if not (before := fleet.before_merge):
        raise InputError("There is no merge to undo.")
    call.require_free(list(before))
    if away := [board for board in before if not board.connected]:
        raise InputError(f"{names(away)} took part in the merge; connect first.")
    kept = await together(board.go_back_to(state) for board, state in before.items())
    fleet.before_merge = {}
    return with_backups(f"The last merge is undone on {names(list(before))}", kept)


async def select_training(call: Call) -> Outcome:
    mode = call.arguments[0].lower()
    if mode not in LAYER_MODES:
        raise InputError(f"Unknown training mode '{mode}': use {', '.join(LAYER_MODES)}.")
    call.fleet.layers = mode
    return Outcome(f"In the next rounds, {LAYER_MODES[mode]}")


async def _conduct(call: Call, start: Callable[[Watcher], Awaitable[dict[str, Any]]]) -> Outcome:
    fleet = call.fleet
    if fleet.control.running:
        raise InputError("Rounds are running already; `join` brings a board into them.")
    fleet.control = control = Control(fleet.changed, running=True)
    try:
        result = await start(Watcher(call.progress, call.note, control=control))
    finally:
        control.running = False
    fleet.before_merge = control.before_merge
    score = f"{result['score']} on the {result['tested_on']}" if result["score"] else "not scored"
    missed = "".join(
        f"; {board['name']} missed {len(board['missed_rounds'])} of them"
        for board in result["boards"]
        if board.get("missed_rounds")
    )
    return Outcome(f"Round {control.done} of {control.rounds} done: {score}{missed}", result)


def _running(call: Call) -> Control:
    if not call.fleet.control.running:
        raise InputError("No rounds are running.")
    return call.fleet.control


def _with_epochs(model: Model) -> Model:
    """A board is not told the number of epochs, but the file of its model's name has it."""
    with suppress(InputError):
        if model.name in model_names():
            return model.changed({"epochs": load_model(model.name).epochs})
    return model
