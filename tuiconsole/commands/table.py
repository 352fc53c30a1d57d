"""Every operator command. The palette, keys, help, scripts and the reference all come from here."""

from collections.abc import Callable

from tuiconsole.boards import backups
from tuiconsole.boards.board import Board
from tuiconsole.boards.fleet import Fleet
from tuiconsole.commands import (
    capturing,
    federating,
    firmware,
    learning,
    past_runs,
    plain,
    serial_line,
    upkeep,
)
from tuiconsole.commands.command import ALL, SENSOR, Argument, Command, Scope
from tuiconsole.runs.record import LATEST

_FOLDER = "the path of recordings or examples"


def _sensing(fleet: Fleet) -> list[Board]:
    return [b for b in fleet.connected if b.seen.model and not b.seen.model.input]


def _rounds_running(fleet: Fleet) -> bool:
    return fleet.control.running


def _any_trained(fleet: Fleet) -> bool:
    return any(board.trained for board in fleet.connected)


def _any_reachable(fleet: Fleet) -> bool:
    return bool(fleet.reachable)


def _or_by_text(
    command: str, ours: Callable[[Fleet], object] = lambda fleet: fleet.connected
) -> Callable[[Fleet], bool]:
    return lambda fleet: bool(ours(fleet) or plain.able(fleet, command))


COMMANDS = (
    Command(
        "train",
        "Learn from the board's sensor, or from recordings",
        learning.train,
        (Argument("LABEL|all|PATH", "Train on", learning.label_choices, ALL, _FOLDER),),
        key="t",
        applies=_or_by_text("train"),
        in_footer=True,
    ),
    Command(
        "validate",
        "Score the model without changing it",
        learning.validate,
        (Argument("sensor|PATH", "Validate on", learning.sensor_choices, SENSOR, _FOLDER),),
        key="v",
        applies=_or_by_text("validate", _any_trained),
        in_footer=True,
    ),
    Command(
        "infer",
        "Predict a batch of windows from the board's sensor",
        learning.infer,
        key="i",
        applies=_or_by_text("infer", lambda fleet: any(b.trained for b in _sensing(fleet))),
    ),
    *capturing.COMMANDS,
    Command(
        "share weights",
        "Merge what two boards, or all of them, have learned",
        learning.share_weights,
        (
            Argument("A|all", "Share from", learning.peer_choices, ALL),
            Argument("B", "Share with", learning.peer_choices, ""),
        ),
        key="s",
        aliases=("share", "CMD_SHARE_WEIGHTS"),
        scope=Scope.NONE,
        applies=lambda fleet: len(fleet.connected) > 1 or len(plain.able(fleet, "share")) > 1,
        in_footer=True,
    ),
    Command(
        "auto-share",
        "Have boards find peers by radio and share, with or without a console",
        learning.auto_share,
        (
            Argument("N|off", "Share every", learning.auto_share_choices, None, "a number"),
            Argument("batches|seconds", "Counted in", learning.auto_share_choices, "batches"),
        ),
        applies=lambda fleet: any(board.has_radio for board in fleet.connected),
    ),
    Command(
        "federate",
        "Run rounds of training and merging, on the boards' sensors or on data",
        federating.federate,
        (
            Argument(
                "ROUNDS|PATH", "Rounds", federating.source_choices, "4", "a number, or a path"
            ),
            Argument("SPLIT", "Deal it", federating.split_choices, "", ""),
            Argument("RULE", "Merge by", federating.rule_choices, ""),
        ),
        key="f",
        for_all=True,
        runs_rounds=True,
    ),
    Command(
        "pause",
        "Pause the rounds after this one, or let them go on",
        federating.pause,
        key="g",
        scope=Scope.NONE,
        applies=_rounds_running,
    ),
    Command(
        "step",
        "Run one round, and pause",
        federating.step,
        key="n",
        scope=Scope.NONE,
        applies=_rounds_running,
    ),
    Command(
        "join",
        "Bring a board into the rounds that are under way",
        federating.join,
        (Argument("BOARD", "Bring in", federating.outsider_choices),),
        scope=Scope.NONE,
        applies=lambda fleet: bool(federating.outsiders(fleet)),
    ),
    Command(
        "undo",
        "Take back the last merge, of a round or of a share",
        federating.undo,
        key="u",
        scope=Scope.NONE,
        applies=lambda fleet: bool(fleet.control.running or fleet.before_merge),
    ),
    Command(
        "resume",
        "Continue a run that was cut short, from its last checkpoint",
        federating.resume,
        (Argument("RUN", "Resume", federating.unfinished_choices, "", "a run's folder"),),
        scope=Scope.NONE,
        applies=lambda fleet: not fleet.control.running,
        runs_rounds=True,
    ),
    Command(
        "hub",
        "Wait for sites on other machines, and run rounds among them",
        federating.hub,
        (
            Argument("SITES", "Wait for", federating.site_choices, None, "a number"),
            Argument("MODEL", "Model", upkeep.model_choices, "posture", "the path of a model file"),
            Argument(
                "PORT|ADDRESS:PORT", "Listen on", federating.venue_choices, "9092", "[address:]port"
            ),
        ),
        scope=Scope.NONE,
        applies=lambda fleet: not fleet.control.running,
        runs_rounds=True,
    ),
    Command(
        "load",
        "Put a run's checkpoint onto the board, after keeping a backup",
        past_runs.load,
        (
            Argument("RUN|latest", "Load", past_runs.run_choices, None, "a run's folder"),
            Argument("ROUND|best|last", "Round", past_runs.round_choices, "last"),
        ),
    ),
    Command(
        "export",
        "Write a run's report (.html), metrics (.csv) or weights (.npz, .h)",
        past_runs.export,
        (
            Argument("RUN|latest", "Export", past_runs.run_choices, None, "a run's folder"),
            Argument("FILE", "To", past_runs.file_choices, None, "a path"),
            Argument("ROUND|best|last", "Round", past_runs.round_choices, ""),
        ),
        scope=Scope.NONE,
        applies=lambda fleet: True,
    ),
    Command(
        "select training mode",
        "Choose the training mode of TIFeD's rounds: the full network, or a single layer a board",
        federating.select_training,
        (Argument("all|single|fixed", "Layers", federating.mode_choices),),
        aliases=("layers",),
        scope=Scope.NONE,
        applies=lambda fleet: any(b.seen.model and b.seen.model.dfa for b in fleet.connected),
    ),
    Command(
        "select model",
        "Send a model to the board, with no reflash",
        upkeep.select_model,
        (Argument("NAME|FILE", "Model", upkeep.model_choices, None, "the path of a model file"),),
        key="m",
        aliases=("model",),
        in_footer=True,
    ),
    Command(
        "select mode",
        "Choose the board's link: USB, BLE or both",
        upkeep.select_mode,
        (Argument("usb|ble|both", "Mode", upkeep.mode_choices),),
        key="o",
        aliases=("mode",),
    ),
    Command(
        "persist",
        "Save the model to the board's storage",
        upkeep.persist,
        key="p",
        applies=_or_by_text("persist"),
    ),
    Command(
        "reset",
        "Clear what the board has learned, after keeping a backup",
        upkeep.reset,
        key="r",
        applies=_or_by_text("reset"),
        confirm="Clear what has been learned? A backup is kept. Other firmware gives none.",
    ),
    Command(
        "restore",
        "Load a backup onto the board",
        upkeep.restore,
        (Argument("latest|FILE", "Backup", upkeep.backup_choices, LATEST, "a path"),),
        applies=lambda fleet: bool(fleet.connected and backups.backups()),
    ),
    Command(
        "forget",
        "Remove a retired or bad board's data; shares spread the removal",
        upkeep.forget,
        (Argument("BOARD|ID", "Forget", upkeep.origin_choices, None, "a board's id"),),
        applies=_any_trained,
        confirm="Remove that board's data from the model? A backup is kept.",
    ),
    Command(
        "send",
        "Send a line of text, as a serial monitor would",
        upkeep.send,
        (Argument("TEXT", "Send", lambda *_: [], None, "a line of text"),),
        joins_words=True,
        applies=_any_reachable,
        any_firmware=True,
        interrupts=True,
    ),
    *serial_line.COMMANDS,
    Command(
        "select profile",
        "Say which other firmware a plain terminal runs, so that commands work on it",
        plain.select_profile,
        (Argument("NAME|FILE", "Profile", plain.profile_choices, None, "the path of a profile"),),
        applies=lambda fleet: bool(plain.among(fleet.reachable)),
        any_firmware=True,
    ),
    Command(
        "give key",
        "Give the board this console's fleet key, in place of any other",
        upkeep.give_key,
        applies=lambda fleet: any(board.has_radio for board in fleet.connected),
        confirm="Send the fleet key over this link? The board leaves any other fleet.",
    ),
    Command(
        "rotate key",
        "Make a new fleet key, and give it to the boards on local ports",
        upkeep.rotate_key,
        scope=Scope.NONE,
        applies=lambda fleet: any(board.has_radio for board in fleet.connected),
        confirm="Make a new fleet key? Other consoles will need to import it.",
    ),
    Command(
        "connect",
        "Open a port or a Bluetooth address, reconnect a board, or start a simulated one",
        upkeep.connect,
        (
            Argument(
                "PORT|ADDRESS|BOARD|sim",
                "Connect to",
                upkeep.port_choices,
                None,
                "a port, URL or address",
            ),
            Argument("PROFILE|CHARACTERISTIC", "It runs", upkeep.firmware_choices, ""),
        ),
        key="c",
        scope=Scope.NONE,
        applies=lambda fleet: True,
    ),
    Command(
        "disconnect",
        "Close the link to the board",
        upkeep.disconnect,
        key="d",
        applies=_any_reachable,
        any_firmware=True,
        interrupts=True,
    ),
    Command(
        "build",
        "Build a profile's firmware with PlatformIO",
        firmware.build,
        (Argument("PROFILE|all", "Build", firmware.build_choices, None, "the path of a profile"),),
        scope=Scope.NONE,
        applies=lambda fleet: True,
    ),
    Command(
        "flash",
        "Put the firmware on a board, which keeps its model, weights and key",
        firmware.flash,
        (
            Argument("PORT|BOARD|all", "Flash", firmware.target_choices, ALL, "a port"),
            Argument("PROFILE|auto", "It is", firmware.profile_choices, upkeep.DETECT),
        ),
        scope=Scope.NONE,
        applies=lambda fleet: True,
        confirm="Replace the firmware? A backup of the model is kept. Other firmware is lost.",
    ),
)

BY_NAME = {name.casefold(): c for c in COMMANDS for name in (c.name, *c.aliases)}
