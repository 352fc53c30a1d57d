"""Follows a profile's recipe with other firmware: lines out, prompts and verdicts in."""

import asyncio
import re
from collections.abc import Sequence

from tuiconsole.boards.log import harmless
from tuiconsole.boards.plain import PlainBoard
from tuiconsole.boards.together import together
from tuiconsole.errors import InputError, LinkError, TuiconsoleError
from tuiconsole.profiles.boards import Recipe, Step

SHARE = "share"

Words = dict[str, str]  # what a recipe's named groups caught


async def perform(board: PlainBoard, command: str, labels: Sequence[str] = ()) -> Words:
    """Returns only once the board has printed the recipe's last line."""
    talk = _Talk(board, command)
    async with board.doing(command):
        await talk.follow(talk.recipe.before)
        for label in labels:
            board.connection.log.add(board.name, "note", f"{command}: {label}, from now")
            await talk.follow(talk.recipe.each_label, label=str(board.text.labels.index(label)))
        await talk.follow(talk.recipe.steps)
    number = talk.words.get("label", "")
    names = {str(index): name for index, name in enumerate(board.text.labels)}
    return talk.words | ({"label": names[number]} if number in names else {})


async def share(central: PlainBoard, peripheral: PlainBoard) -> list[Words]:
    if central is peripheral:
        raise InputError(f"{central.name} cannot share with itself.")
    first, second = talks = _Talk(central, SHARE), _Talk(peripheral, SHARE)
    async with (
        central.doing(f"share with {peripheral.name}"),
        peripheral.doing(f"share with {central.name}"),
    ):
        # Both must answer before either gets a role: a peripheral may wait for ever.
        await together(talk.follow(talk.recipe.before) for talk in talks)
        await second.follow(second.recipe.peripheral, peer=first.words.get("id", ""))
        await first.follow(first.recipe.central, peer=second.words.get("id", ""))
        await together(talk.follow(talk.recipe.steps) for talk in talks)
    return [talk.words for talk in talks]


def recipe_of(board: PlainBoard, command: str) -> Recipe:
    if not board.profile:
        raise InputError(
            f"{board.name} runs other firmware: use `send`, or `select profile` for `{command}`."
        )
    if (recipe := board.text.commands.get(command)) is None:
        raise InputError(f"{board.name} cannot `{command}`: profile {board.profile} has no way to.")
    if recipe.usb_only and board.connection.link.kind != "usb":
        raise InputError(f"{board.name} can `{command}` only when connected by USB.")
    return recipe


def fill(template: str, words: Words) -> str:
    """Other braces stay, for firmware that takes JSON."""
    return re.sub(r"\{(\w+)\}", lambda field: words.get(field[1], field[0]), template)


class _Talk:
    def __init__(self, board: PlainBoard, command: str) -> None:
        self.recipe = recipe_of(board, command)
        self.words: Words = {}
        self._board, self._command = board, command
        self._begun = False  # earlier failures are not this command's
        if board.activity:
            raise TuiconsoleError(f"{board.name} is busy with `{board.activity}`.")

    async def follow(self, steps: Sequence[Step], **given: str) -> None:
        board = self._board
        for step in steps:
            await asyncio.sleep(step.pause)
            self._check()
            if step.send is not None:
                # What was printed before a line cannot be the answer to it.
                board.connection.heard = b""
                board.send_text(fill(step.send, self.words | given))
                self._begun = True
            if step.until:
                await self._expect(step)

    async def _expect(self, step: Step) -> None:
        board = self._board
        try:
            async with asyncio.timeout(step.seconds):
                while not (found := re.search(step.until, self._heard())):
                    await board.connection.news()
                    self._check()
        except TimeoutError:
            hint = f" {board.text.if_silent}".rstrip()
            raise TuiconsoleError(
                f"{board.name}: `{self._command}` was not confirmed in {step.seconds:g} s.{hint}"
            ) from None
        self.words |= {name: harmless(word) for name, word in found.groupdict("").items()}

    def _check(self) -> None:
        board = self._board
        for pattern in self.recipe.failed if self._begun else ():
            if found := re.search(pattern, self._heard()):
                said = harmless(found[0].strip())
                raise TuiconsoleError(f"{board.name}: `{self._command}` failed; it said '{said}'.")
        if not board.connected:
            cause = board.connection.problem or "disconnected"
            raise LinkError(f"{board.name}: `{self._command}` was not confirmed: {cause}.")

    def _heard(self) -> str:
        return self._board.connection.heard.decode(errors="replace").replace("\r", "")
