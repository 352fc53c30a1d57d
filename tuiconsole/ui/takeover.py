"""Offers to take over a job that has carried on since its terminal went away."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from textual.app import App

from tuiconsole.commands.command import Choice
from tuiconsole.runs.orphans import Orphan, orphans
from tuiconsole.runs.record import Run
from tuiconsole.ui.dialogue import Question
from tuiconsole.ui.palette import Palette


async def offer(app: App[None], report: Callable[[str], None]) -> Path | None:
    """Returns the run to resume, once its boards are free."""
    found = {f"take over {orphan.summary}": orphan for orphan in orphans()}
    if not found:
        return None
    choices = [Choice(name, _how(orphan)) for name, orphan in found.items()]
    question = Question(
        "Still running",
        [*choices, Choice("leave it", "it keeps its boards, and ends when it is done")],
        detail="This has carried on since its terminal went away.",
    )
    answers: list[str] = []
    closed = asyncio.Event()
    await app.push_screen(Palette(question, answers.append), lambda _: closed.set())
    await closed.wait()
    if not (answers and (orphan := found.get(answers[0]))):
        return None
    report(f"Waiting for {orphan.summary} to let go of its boards")
    await orphan.take_over()
    return orphan.run


def _how(orphan: Orphan) -> str:
    if orphan.run is None or not (orphan.run / "settings.json").exists():
        return "when it has ended"
    run = Run(orphan.run)
    return f"at its next checkpoint; {len(run.metrics())} of {run.settings['rounds']} rounds done"
