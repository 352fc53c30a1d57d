"""Well-framed nonsense. Under the sanitizers, any slip in a parser stops the board."""

import random
import zlib

import numpy as np
import pytest
from gradient_check import examples, random_network
from helpers import RawPort, small_tifed, takes, tiny

from tuiconsole.api import Labelled
from tuiconsole.wire import messages as wire
from tuiconsole.wire.frames import Frame, unpack

STEPS = 400


def mutated(content, dice):
    changed = bytearray(content)
    for _ in range(dice.randint(1, 3) if changed else 0):
        changed[dice.randrange(len(changed))] = dice.choice([0, 1, 2, 255, dice.randrange(256)])
    return bytes(changed)


def commit(port, part, content):
    for at in range(0, len(content), 3000):
        port.ask(wire.Put(part, at, content[at : at + 3000]))
    return port.ask(wire.Commit(part, len(content), zlib.crc32(content), True))


def share(central, peripheral, peer, dice):
    """Carries a share in which some frames are altered, but keep a valid checksum."""
    central.ask(wire.StartShare(peer, False, 600))
    frame = b""
    for port in (central, peripheral) * 12:
        if frame and dice.random() < 0.15:
            inner = unpack(frame)
            frame = inner._replace(payload=mutated(inner.payload, dice)).pack()
        if not (frame := getattr(port.ask(wire.Carry(frame)), "frame", b"")):
            break
    central.ask(wire.Stop())
    peripheral.ask(wire.Stop())


@pytest.mark.parametrize("name", ["posture", "posture-sgd", "cpd", "tifed"])
async def test_altered_models_states_shares_and_requests_never_stop_a_board(fleet, name):
    dice = random.Random(name)
    ending = ("cross-entropy", "softmax", False)
    if name == "tifed":
        model, data = small_tifed(input=[4]), Labelled(np.eye(4, dtype=np.uint8) * 200, range(4))
    elif name == "cpd":
        data = examples(model := random_network(name, ending, "relu", dice), 5)
    else:
        model = tiny(name)
    boards = await fleet.add_simulated(2)
    states = []
    for seed, board in enumerate(boards):
        await board.select_model(model)
        await board.train(data if model.input else takes(model, 2, seed))
        states.append(await board.connection.get(wire.Part.STATE))
        await board.disconnect()
    ports = a, b = [RawPort(process) for process in fleet.simulated]
    for port in ports:
        port.ask(wire.Hello())
    uses = [
        wire.Feed(wire.Job.TRAIN, 1, True, bytes(960)),
        wire.Show(wire.Job.TRAIN, True, 3, bytes(1200)),
        wire.Show(wire.Job.VALIDATE, False, 2, bytes(3000)),
        wire.Show(wire.Job.KEEP, True, 10, bytes(50)),
        wire.Learn(2, 7, True, bytes([1, 0, 0, 0] * 2)),
        *(wire.Put(part, 0, bytes(200)) for part in (wire.Part.WEIGHTS, wire.Part.MOMENTUM)),
        *(wire.Adopt(1, True, 0), wire.Conclude()),
        *(wire.Listen(1), wire.Listen(2), wire.GetSamples(0), wire.GetSamples(5)),
        *(wire.Get(part, 0) for part in wire.Part),
        *(wire.GetHeat(0, 9, 9, 0), wire.GetScore(), wire.Forget(boards[1].number)),
    ]
    for step in range(STEPS):
        for port, state in zip(ports, states, strict=True):
            assert commit(port, wire.Part.STATE, state) == wire.Done()
        if step % 3 == 0:
            commit(a, wire.Part.DESCRIPTION, mutated(model.encode(), dice))
        elif step % 3 == 1:
            commit(a, wire.Part.STATE, mutated(states[0], dice))
        share(*dice.choice([(a, b, boards[1].number), (b, a, boards[0].number)]), dice)
        for use in dice.sample(uses, 8):
            a.next_id += 1
            payload = mutated(use.encode(), dice) if dice.random() < 0.3 else use.encode()
            assert a.exchange(Frame(use.code, a.next_id, payload).encode())
    for port in ports:
        port.close()
