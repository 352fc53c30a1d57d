"""One board, as a typed asynchronous object."""

import asyncio
import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuiconsole.boards import backups, streams
from tuiconsole.boards.device import Device
from tuiconsole.boards.drill import Drill
from tuiconsole.boards.exchange import RefusedError
from tuiconsole.boards.state import State
from tuiconsole.boards.streams import Data, Labelled, Progress
from tuiconsole.boards.views import (
    WHOLE,
    Evaluation,
    Heatmap,
    Weights,
    Window,
    area_under_curve,
    shaped,
)
from tuiconsole.errors import InputError
from tuiconsole.profiles.models import Model
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.messages import Job, Part

_AFTER_DIVERGING = (
    "It has the weights from before again. Lower the learning rate, or scale the input."
)


class Board(Device):
    """What a device can do with a model: hold it, learn, score, and give its weights."""

    async def layout(self, model: Model) -> wire.Layout:
        """The bytes that a model would need, by the firmware's own layout code."""
        await self.connection.stage(Part.DESCRIPTION, model.encode())
        return await self.connection.ask(wire.Plan())

    async def fitting_layout(self, model: Model) -> wire.Layout:
        layout = await self.layout(model)
        if layout.needed > layout.free:
            failure = wire.Failure(Fault.MODEL_TOO_LARGE, layout.needed, layout.free)
            raise RefusedError(f"{self.name}, model {model.name}", failure)
        return layout

    async def select_model(self, model: Model) -> Path | None:
        """Keeps what has been learned if the fingerprint allows, or else returns its backup."""
        await self.refresh()
        description, backup = model.encode(), None
        if self.seen.model and self.seen.model.encode() == description:
            return None
        old = await self.layout(self.model) if self.trained else None
        new = await self.fitting_layout(model)
        if old and old.fingerprint == new.fingerprint:
            if (held := len(await self.holdings())) > model.origins:
                description = model.changed({"origins": held}).encode()
            state = State.decode(await self.connection.get(Part.STATE))
            await self.load(replace(state, description=description).encode())
        else:
            backup = await self.back_up()
            await self.install(model)
        return backup

    async def install(self, model: Model) -> None:
        """Replaces the model by an untrained one, and keeps no backup."""
        if model.dfa and model.dfa.extractor:
            await self.load(State.blank(model, model.dfa.extractor.weights).encode())
        else:
            await self.connection.put(Part.DESCRIPTION, model.encode())
            await self.refresh()

    async def load(self, state: bytes, outranks: bool = False) -> None:
        """Replaces the model by a state, and keeps no backup."""
        await self.connection.put(Part.STATE, state, outranks)
        await self.refresh()

    async def feed(self, job: Job, data: Data, progress: Progress | None = None) -> None:
        """Streams takes or examples to the board. All are checked before any is sent."""
        model, chunk = self.model, self.connection.chunk
        if model.dfa and job is Job.TRAIN and isinstance(data, Labelled):
            streams.shows(model, job, data, chunk, None)  # checks them
            drill = Drill(model, data, np.arange(len(np.asarray(data.x))))
            await self.stream(job, drill.requests(range(drill.points), None, chunk, progress))
        else:
            await self.stream(job, streams.requests(model, job, data, chunk, progress))

    async def stream(self, job: Job, requests: Iterable[wire.Request[Any]]) -> None:
        async with self.doing(f"{job.name.lower()} (streamed)"):
            await self.connection.ask_each(requests)
        await self.refresh()

    async def sense(
        self, job: Job, label: str = "", batches: int = 1, progress: Progress | None = None
    ) -> None:
        """Runs a job on the board's own sensor, and waits for its end."""
        if self.model.input:
            raise InputError(f"Model {self.model.name} learns from examples: name a file of them.")
        index = self.model.label_index(label) if job is not Job.INFER and self.model.labels else 0

        def ended(status: wire.Status) -> bool:
            if progress and batches:
                progress(status.job_windows / (batches * self.model.batch))
            return status.job is Job.NONE

        async with self.doing(f"{job.name.lower()} {label}".strip()):
            await self.connection.ask(wire.Sense(job, index, batches))
            status = await self.until(ended)
        if status.job_fault is not Fault.NONE:
            origins = self.model.origins
            failure = wire.Failure(status.job_fault, origins + 1, origins)
            raise RefusedError(f"{self.name}, after {status.job_windows} windows", failure)

    async def train(self, data: Data, progress: Progress | None = None) -> None:
        """A network that diverges goes back to the weights that it had before this call."""
        # Its last finite weights are of no use, and the board has no room for a second set.
        before = await self.connection.get(Part.STATE) if self.model.network else b""
        try:
            await self.feed(Job.TRAIN, data, progress)
        except RefusedError as error:
            if error.fault is Fault.DIVERGED:
                await self.load(before)
                error.args = (f"{error} {_AFTER_DIVERGING}",)
            raise

    async def validate(
        self, data: Data | None = None, progress: Progress | None = None
    ) -> Evaluation:
        """Scores the model on data, or on a batch of each class from the board's sensor."""
        await self.connection.ask(wire.ClearScore())
        if data is None:
            for done, label in enumerate(self.sensor_labels(), 1):
                await self.sense(Job.VALIDATE, label)
                if progress:
                    progress(done / len(self.sensor_labels()))
            return await self.seen.evaluate(self.sensor)
        if not isinstance(data, Labelled):
            await self.feed(Job.VALIDATE, data, progress)
            return await self.seen.evaluate("recordings")
        if self.model.classifies or data.y is None:
            await self.feed(Job.VALIDATE, data, progress)
            return await self.seen.evaluate("examples")
        errors = await self.reconstruction_errors(data.x, progress)
        return await self.seen.evaluate(
            "examples", area_under_curve(errors, np.asarray(data.y) != 0)
        )

    async def reconstruction_errors(
        self, x: ArrayLike, progress: Progress | None = None
    ) -> NDArray[np.float32]:
        """An autoencoder's loss on each example."""
        chunk, data = self.connection.chunk, Labelled(x)
        requests = streams.shows(self.model, Job.VALIDATE, data, chunk, progress, apart=True)
        async with self.doing("validate (streamed)"):
            replies = await self.connection.ask_each(requests)
        # The last reply for each example has its loss.
        losses = np.array([reply.loss for reply in replies], np.float32)
        return losses.reshape(len(np.asarray(x)), -1)[:, -1]

    async def predict(self, samples: ArrayLike) -> str:
        """The class of one example, or of the last whole window of a recording."""
        model = self.model
        if not model.classifies:
            raise InputError(f"Model {model.name} reconstructs its input, and names no class.")
        if model.input:
            await self.feed(Job.INFER, Labelled(np.asarray(samples)[np.newaxis]))
        elif len(streams.checked_rows(model, samples)) < model.window:
            raise InputError(f"A prediction needs at least {model.window} samples.")
        else:
            await self.feed(Job.INFER, [(model.labels[0], samples)])
        if (prediction := (await self.refresh()).prediction) >= len(model.labels):
            raise self.connection.nonsense("class")
        return model.labels[prediction]

    def sensor_labels(self) -> tuple[str, ...]:
        """What the wearer is asked to do in turn; one nameless batch for a model with no labels."""
        return self.model.labels or ("",)

    async def persist(self) -> None:
        await self._command(wire.Persist())

    async def reset(self) -> Path | None:
        """Clears what the board has learned, and returns the backup of it."""
        backup = await self.back_up()
        await self._command(wire.Reset())
        return backup

    async def forget(self, origin: str) -> Path | None:
        backup = await self.back_up()
        await self._command(wire.Forget(int(origin, 16)))
        return backup

    async def back_up(self) -> Path | None:
        await self.refresh()
        if not self.trained:
            return None
        return backups.keep(self.id, await self.connection.get(Part.STATE))

    async def restore(self, path: Path) -> Path | None:
        """Loads a backup, and returns the backup of what it replaced."""
        return await self.go_back_to(backups.read(path))

    async def go_back_to(self, state: bytes) -> Path | None:
        """Loads a state that later shares will not undo. Returns the backup of what it replaced."""
        backup = await self.back_up()
        await self.load(state, outranks=True)
        return backup

    async def weights(self) -> Weights:
        """A readout as classes x inputs; a network flat, each layer's weights then its biases."""
        return shaped(await self.connection.get(Part.WEIGHTS), self.model)

    async def weights_sha256(self) -> str:
        return (await self.connection.ask(wire.GetDigest())).sha256.hex()

    async def holdings(self) -> list[wire.Holding]:
        """Whose data the model holds."""
        return wire.Holding.decode_all(await self.connection.get(Part.HOLDINGS))

    async def weights_from(self, first: int, count: int) -> Weights:
        """Some of the flat weights, exactly. The board may go on learning while they are read."""
        kind = self.model.weight_type
        start, size = first * kind.itemsize, count * kind.itemsize
        head = (await self.connection.ask(wire.Get(Part.WEIGHTS, start))).data
        offsets = range(start + len(head), start + size, len(head) or size)
        rest = await self.connection.ask_each(wire.Get(Part.WEIGHTS, at) for at in offsets)
        raw = b"".join([head, *(chunk.data for chunk in rest)])[:size]
        return np.frombuffer(raw, kind, len(raw) // kind.itemsize)

    async def heatmap(
        self, rows: int, columns: int, layer: int = 0, window: Window = WHOLE
    ) -> Heatmap:
        """A layer's weights, or a window of them, shrunk on the board to at most so many cells."""
        parts = [heat := await self.connection.ask(wire.GetHeat(layer, rows, columns, 0, *window))]
        if heat.rows > rows or heat.columns > columns or not math.isfinite(heat.scale):
            raise self.connection.nonsense("picture of its weights")
        offsets = range(len(heat.cells), heat.rows * heat.columns, len(heat.cells) or 1)
        asked = (
            self.connection.ask(wire.GetHeat(layer, rows, columns, at, *window)) for at in offsets
        )
        parts += await asyncio.gather(*asked)
        cells = np.concatenate([np.frombuffer(p.cells, np.int8) * (p.scale / 127) for p in parts])
        # The model may have been replaced between two parts.
        grid = np.resize(cells, (heat.rows, heat.columns)).astype(np.float32)
        return Heatmap(grid, max(p.scale for p in parts), (heat.full_rows, heat.full_columns))
