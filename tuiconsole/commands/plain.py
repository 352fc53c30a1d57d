"""Commands on boards that run other firmware, and on fleets that mix them with ours."""

from collections.abc import Sequence
from dataclasses import replace

from tuiconsole.boards import plain_talk
from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.boards.plain import PlainBoard
from tuiconsole.boards.plain_talk import Words, fill, recipe_of
from tuiconsole.boards.together import together
from tuiconsole.commands.command import ALL, SENSOR, Call, Choice, Command, Outcome
from tuiconsole.errors import InputError
from tuiconsole.profiles.boards import load_profile, text_profiles


def among(boards: Sequence[Board]) -> list[PlainBoard]:
    return [board for board in boards if isinstance(board, PlainBoard)]


def able(fleet: Fleet, command: str) -> list[PlainBoard]:
    return [board for board in among(fleet.reachable) if command in board.text.commands]


def profile_choices(fleet: Fleet, boards: Sequence[Board], picked: Sequence[str]) -> list[Choice]:
    return [Choice(name, profile.description) for name, profile in text_profiles().items()]


async def select_profile(call: Call) -> Outcome:
    profile = load_profile(call.arguments[0])
    if profile.text is None:
        raise InputError(f"Profile {profile.name} has no [text] section.")
    if not (boards := among(call.boards)):
        raise InputError("`select profile` is for boards that run other firmware.")
    for board in boards:
        await call.fleet.give_profile(board, profile)
    return Outcome(f"Profile {profile.name} is used for {', '.join(b.name for b in boards)}")


async def run_mixed(command: Command, call: Call) -> Outcome:
    """Boards that cannot do the command are skipped, unless none can."""
    ours = [board for board in call.boards if board.speaks_frames]
    labels: dict[PlainBoard, Sequence[str]] = {}
    refusals = []
    for board in among(call.boards):
        try:
            labels[board] = _labels(board, command.name, call.arguments)
        except InputError as error:
            refusals.append(error)
    if not ours and not labels:
        raise refusals[0]
    work = [_perform(board, command.name, chosen) for board, chosen in labels.items()]
    outcomes = await together([command.run(replace(call, boards=ours)), *work] if ours else work)
    for refusal in refusals:
        call.note(str(refusal))
    return noting_skipped(_merged(outcomes), [b for b in among(call.boards) if b not in labels])


async def share(central: Board, peripheral: Board) -> Outcome:
    if not (isinstance(central, PlainBoard) and isinstance(peripheral, PlainBoard)):
        raise InputError(
            f"{central.name} and {peripheral.name} run different firmware, and cannot share."
        )
    said = await plain_talk.share(central, peripheral)
    pairs = zip((central, peripheral), said, strict=True)
    return _merged([_outcome(board, plain_talk.SHARE, words) for board, words in pairs])


def noting_skipped(outcome: Outcome, skipped: Sequence[Board]) -> Outcome:
    if not (names := [board.name for board in skipped]):
        return outcome
    message = f"{outcome.message}; skipped {', '.join(names)} (other firmware)"
    return Outcome(message, outcome.data | {"skipped": names})


def _labels(board: PlainBoard, command: str, arguments: Sequence[str]) -> Sequence[str]:
    known, source = board.text.labels, arguments[0] if arguments else ALL
    takes_labels = bool(recipe_of(board, command).each_label)
    if source in (ALL, SENSOR):
        return known if takes_labels else ()
    if takes_labels and source in known:
        return [source]
    listed = f": use {', '.join(known)} or all" if takes_labels else ""
    raise InputError(
        f"{board.name} can `{command}` only on its own sensor, not '{source}'{listed}."
    )


async def _perform(board: PlainBoard, command: str, labels: Sequence[str]) -> Outcome:
    return _outcome(board, command, await plain_talk.perform(board, command, labels))


def _outcome(board: PlainBoard, command: str, words: Words) -> Outcome:
    recipe = recipe_of(board, command)
    data = {"reported": {board.name: words}, "caveats": [recipe.caveat] if recipe.caveat else []}
    return Outcome(f"{board.name} {fill(recipe.says, words)}", data)


def _merged(outcomes: Sequence[Outcome]) -> Outcome:
    data = {key: value for outcome in outcomes for key, value in outcome.data.items()}
    reported = {k: v for outcome in outcomes for k, v in outcome.data.get("reported", {}).items()}
    caveats = list(dict.fromkeys(c for o in outcomes for c in o.data.get("caveats", ())))
    message = ". ".join(["; ".join(outcome.message for outcome in outcomes), *caveats])
    return Outcome(message, data | {"reported": reported, "caveats": caveats})
