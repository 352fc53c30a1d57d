"""A site under a stock Flower ServerApp, whose strategy merges plain means."""

import numpy as np

from tuiconsole.boards.views import Weights
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.federation import merge
from tuiconsole.federation.carriage import Parcel
from tuiconsole.federation.course import Part
from tuiconsole.federation.sites.front import Front
from tuiconsole.profiles.models import Model


class StockFront:
    """A round is one pass over the site's data. No hub fixes the model, so it is taken as it is."""

    def __init__(self, front: Front, model: Model | None) -> None:
        self._front, self._model = front, model
        self.began = False

    async def answer(self, kind: str, parcel: Parcel) -> Parcel:
        if not kind.startswith("stock-"):
            return await self._front.answer(kind, parcel)
        if not self.began:
            await self._begin()
        team, weights = self._front.team, self._weights(parcel)
        if kind == "stock-evaluate":
            return await self._evaluate(weights)
        for member in team.roster.members:
            team.course.forget_buffer(member.seat)
        updates = await self._front.collect(weights, 0)
        mean = merge.merge("weighted", updates, weights)
        team.shared.replace(mean)
        samples = sum(update.samples for update in updates)
        return Parcel(
            {"num-examples": samples, "loss": self._front.loss() or 0.0},
            {"weights": mean.astype(np.float32)},
        )

    async def _begin(self) -> None:
        if self._model is None or self._model.has_ledger:
            raise InputError(
                "Under a stock ServerApp, a site needs --model, with averaged weights."
            )
        as_it_is = {"epochs": 1} | ({"standardise": False} if self._model.input else {})
        await self._front.form_team(self._model.changed(as_it_is), Part(fitted=True), rounds=1)
        self.began = True

    async def _evaluate(self, weights: Weights) -> Parcel:
        team = self._front.team
        if team.course.test is None:
            raise TuiconsoleError("This site has no test set; name one with --test.")
        team.shared.replace(weights)
        score = await team.score(team.course.test.whole(), lambda _: None)
        figures = {"accuracy": score.accuracy, "balanced-accuracy": score.balanced_accuracy}
        return Parcel({"num-examples": score.windows, "loss": score.loss, **figures}, {})

    def _weights(self, parcel: Parcel) -> Weights:
        own = self._front.team.weights
        values = parcel.arrays.get("weights", own)
        if flaw := merge.flaw(merge.Update(0, 0, values, 1), slice(None), own):
            raise TuiconsoleError(f"The server's model is refused: {flaw}.")
        whole = values.round().clip(-32768, 32767) if own.dtype.kind == "i" else values
        return whole.astype(own.dtype)
