"""A board whose replies are well framed, and wrong."""

import asyncio
import random
from contextlib import suppress

import pytest
from damage import EFFORT, EXTREMES
from seeds import data_for, small_models

from tuiconsole.api import Job, TuiconsoleError, bench, share
from tuiconsole.boards import exchange
from tuiconsole.federation import seating
from tuiconsole.wire import messages as wire
from tuiconsole.wire.frames import Frame, Splitter

TRIES = 3 * EFFORT


class Liar:
    """A link that alters some of a real board's replies."""

    kind, reliable = "usb", False

    def __init__(self, link, dice):
        self.address, self.write, self.close = link.address, link.write, link.close
        self.link, self.dice, self.rate, self.lies = link, dice, 0, 0

    async def open(self, on_data, on_lost):
        splitter = Splitter()

        def relay(data):
            for item in splitter.feed(data):
                if isinstance(item, Frame):
                    on_data(self.altered(item).encode())

        await self.link.open(relay, on_lost)

    def altered(self, frame):
        dice, payload = self.dice, frame.payload
        if dice.random() >= self.rate:
            return frame
        self.lies += 1
        at, piece = dice.randint(0, len(payload)), dice.choice([*EXTREMES, dice.randbytes(2)])
        payload = payload[:at] + piece + payload[at + len(piece) :] * (dice.random() < 0.9)
        return frame._replace(payload=payload, code=0xFF if dice.random() < 0.05 else frame.code)


@pytest.mark.parametrize("model", small_models()[::2], ids=lambda model: model.name)
async def test_nonsense_gives_our_own_errors(fleet, model, monkeypatch):
    monkeypatch.setattr(exchange, "PATIENCE_SECONDS", 1.0)
    board, peer = await fleet.add_simulated(2)
    await peer.install(model)
    await board.disconnect()
    liar = board.connection.link = Liar(board.connection.link, random.Random(model.name))
    data = data_for(model, 0)
    uses = [
        board.connect,
        lambda: board.select_model(model.changed({"origins": 5})),
        lambda: board.train(data),
        lambda: board.validate(data),
        lambda: board.predict(data.x[0] if model.input else data[0][1]),
        lambda: board.sense(Job.TRAIN, model.labels[0]),
        lambda: board.heatmap(4, 4),
        lambda: share(board, peer, by_radio=False),
        lambda: seating.read_state(board),
        lambda: bench(board, model),
        *(board.weights, board.holdings, board.reset),
    ]
    for use in uses:
        for _ in range(TRIES):
            liar.rate, board.connection.welcome = 0, None
            await board.connection.open()
            await board.connection.ask(wire.Stop())
            await board.install(model)
            await board.train(data)
            liar.rate = 0.4
            async with asyncio.timeout(20):
                with suppress(TuiconsoleError):
                    await use()
                    await use()
    assert liar.lies > len(uses) * TRIES / 2
