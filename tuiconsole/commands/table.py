"""Every operator command. The palette, keys, help, scripts and the reference all come from here."""

from tuiconsole.boards import backups
from tuiconsole.boards.fleet import Fleet
from tuiconsole.commands import learning, upkeep
from tuiconsole.commands.command import Argument, Choice, Command, Scope

_FOLDER = "the path of a folder of recordings"


def _any_trained(fleet: Fleet) -> bool:
    return any(board.trained for board in fleet.connected)


COMMANDS = (
    Command(
        "train",
        "Learn from the board's sensor, or from recordings",
        learning.train,
        (Argument("LABEL|all|PATH", "Train on", learning.label_choices, learning.ALL, _FOLDER),),
        key="t",
        in_footer=True,
    ),
    Command(
        "validate",
        "Score the model without changing it",
        learning.validate,
        (
            Argument(
                "sensor|PATH", "Validate on", learning.sensor_choices, learning.SENSOR, _FOLDER
            ),
        ),
        key="v",
        applies=_any_trained,
        in_footer=True,
    ),
    Command(
        "infer",
        "Predict a batch of windows from the board's sensor",
        learning.infer,
        key="i",
        applies=_any_trained,
    ),
    Command(
        "share weights",
        "Merge what two boards, or all of them, have learned",
        learning.share_weights,
        (
            Argument("A|all", "Share from", learning.peer_choices, learning.ALL),
            Argument("B", "Share with", learning.peer_choices, ""),
        ),
        key="s",
        aliases=("share", "CMD_SHARE_WEIGHTS"),
        scope=Scope.NONE,
        applies=lambda fleet: len(fleet.connected) > 1,
        in_footer=True,
    ),
    Command(
        "federate",
        "Run rounds of train, share and validate on the boards' sensors",
        learning.federate,
        (
            Argument(
                "ROUNDS",
                "Rounds",
                lambda *_: [Choice(count, "rounds") for count in ("4", "10", "30")],
                "4",
                "a number",
            ),
        ),
        key="f",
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
    Command("persist", "Save the model to the board's storage", upkeep.persist, key="p"),
    Command(
        "reset",
        "Clear what the board has learned, after keeping a backup",
        upkeep.reset,
        key="r",
        confirm="Clear what has been learned? A backup is kept.",
    ),
    Command(
        "restore",
        "Load a backup onto the board",
        upkeep.restore,
        (Argument("latest|FILE", "Backup", upkeep.backup_choices, upkeep.LATEST, "a path"),),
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
        interrupts=True,
    ),
    Command(
        "connect",
        "Open a port, reconnect a board, or start a simulated one",
        upkeep.connect,
        (Argument("PORT|BOARD|sim", "Connect to", upkeep.port_choices, None, "a port or URL"),),
        key="c",
        scope=Scope.NONE,
        applies=lambda fleet: True,
    ),
    Command(
        "disconnect",
        "Close the link to the board",
        upkeep.disconnect,
        key="d",
        interrupts=True,
    ),
)

BY_NAME = {name.casefold(): c for c in COMMANDS for name in (c.name, *c.aliases)}
