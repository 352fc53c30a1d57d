"""Writes the fuzzers' first inputs into the current folder, by recording the product at work."""

import asyncio
import random
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from gradient_check import ENDINGS, examples, random_network
from helpers import reboot, small_tifed, takes, tiny

from tuiconsole.api import Fleet, Job, Labelled, Mode, load_model
from tuiconsole.boards.state import State
from tuiconsole.profiles.extractor import frozen_size, place_frozen
from tuiconsole.profiles.network import Layer
from tuiconsole.wire import messages as wire
from tuiconsole.wire.frames import Frame, Splitter

MARK = b"<|>"
CRAMPED, BLIND = 1, 2
SHARE, WAIT, RESTART, SECOND_BOARD = 100, 101, 102, 128
KEY = wire.SetKey(0, bytes([7]).ljust(32, b"\0"))
TYPED = [
    "HELP", "TRAIN sitting", "TRAIN", "1", "VALIDATE 0", "VALIDATE_DONE", "INFER", "PERSIST",
    "SHARE 0000000000000002", "CMD_SHARE_WEIGHTS", "", "STOP", "RESEX\bT",
]  # fmt: skip


def small_models():
    dice = random.Random(0)
    small = {"batch": 2, "origins": 3}
    layers = (Layer("conv", units=2, size=3, activation="tanh"), Layer("pool", size=2))
    weights = dice.randbytes(frozen_size(place_frozen(layers, (6, 6, 1))))
    head = [{"units": 4, "rate_divisor": 64, "divisor": 64}, {"rate_divisor": 64, "divisor": 64}]
    along_time = [
        {"kind": "conv", "units": 2, "size": [3, 1]},
        {"kind": "dense", "activation": "softmax"},
    ]
    return [
        tiny(**small),
        tiny("posture-sgd", **small),
        small_tifed(input=[5], labels=list("abc"), **small),
        random_network("cpd", ENDINGS[0], "relu", dice).changed({"momentum": 0.5} | small),
        random_network("d", ENDINGS[3], "tanh", dice).changed(small),
        random_network("cc", ENDINGS[1], "sigmoid", dice).changed(small),
        load_model("posture-cnn").changed({"window": 8, "layers": along_time} | small),
        small_tifed(
            input=[6, 6, 1],
            labels=list("abc"),
            layers=head,
            extractor={"layers": layers, "weights": weights},
            **small,
        ),
    ]


def data_for(model, seed):
    if model.dfa:
        x, y = examples(model, 4, seed)
        return Labelled((x * 255).astype(np.uint8), y)
    return examples(model, 2, seed) if model.input else takes(model, 1, seed)


async def recorded(board, work):
    """The frames that the console sends in the course of some work."""
    link, sent = board.connection.link, []
    write = link.write
    link.write = lambda data: (sent.append(data), write(data))
    await work
    del link.write
    return list({frame.id: frame for frame in Splitter().feed(b"".join(sent))}.values())


async def learn(board, model, seed):
    await board.layout(model)
    await board.install(model)
    await board.feed(Job.TRAIN, data_for(model, seed))


async def look_after(board, model):
    await board.validate(data_for(model, 2))
    await board.heatmap(4, 4)
    await board.holdings()
    if not model.has_ledger:
        weights = await board.connection.get(wire.Part.WEIGHTS)
        await board.connection.stage(wire.Part.WEIGHTS, weights)
        await board.connection.ask(wire.Adopt(1, True, zlib.crc32(weights)))
    await board.select_mode(Mode.BOTH)
    await board.persist()


def blinded(raw, model):
    """With the checksums that a blind fuzzer expects: 0."""
    if model.dfa and model.dfa.extractor:
        return raw.replace(struct.pack("<I", zlib.crc32(model.dfa.extractor.weights)), bytes(4))
    return raw


def blind_state(raw, model):
    state = State.decode(blinded(raw, model))
    rows = np.frombuffer(state.origins, "<u4").reshape(-1, 10).copy()
    rows[:, 5] = 0  # the digest of the origin's sums
    return replace(state, origins=rows.tobytes()).encode()


def slot(body, sequence):
    return struct.pack("<4sIII16x", b"TCST", 1, sequence, len(body)) + body


def step(request, board=0):
    payload = request.payload if isinstance(request, Frame) else request.encode()
    return bytes([request.code | board]) + payload


def write(target, flags, steps):
    content = bytes([flags]) + MARK.join(steps)
    Path(target).mkdir(exist_ok=True)
    Path(target, f"seed-{zlib.crc32(content):08x}").write_bytes(content)


def write_messages(model, first, second, upkeep):
    asked = (wire.GetStatus.code, wire.Get.code)
    start = [step(frame) for frame in first if frame.code not in asked]
    start += [step(frame, SECOND_BOARD) for frame in second if frame.code not in asked]
    keys = [step(KEY), step(KEY, SECOND_BOARD)]
    others = [
        *(wire.Sense(Job.TRAIN, 1, 1), wire.Stop(), wire.Listen(1), wire.GetSamples(0)),
        *(wire.Put(wire.Part.MOMENTUM, 0, bytes(8)), wire.Conclude(), wire.Forget(2)),
        *(wire.GetDigest(), wire.Reset(), wire.Bench(1)),
    ]
    endings = [
        [bytes([SHARE]), *map(step, upkeep)],
        [bytes([SHARE, 5, 30, 1]), bytes([RESTART]), bytes([SHARE | SECOND_BOARD])],
        [*keys, step(wire.StartShare(2, True, 0)), bytes([WAIT, 1])],
        [*keys, step(wire.SetAutoShare(1, 1)), *[bytes([WAIT, 6])] * 3],
        [bytes([SHARE]), *map(step, others), bytes([SHARE])],
    ]
    for number, ending in enumerate(endings):
        write("messages", number % 2 * CRAMPED, start + ending)
    write("messages", BLIND, [blinded(each, model) for each in start + endings[0]])


def write_frames(frames):
    frames = [Frame(wire.Hello.code, 0, b""), *frames[:12]]
    frames = [frame._replace(id=number) for number, frame in enumerate(frames)]
    write("frames", 0, [b"\0" + frame.encode() + b"HELP\n" for frame in frames])
    write("frames", 0, [b"\1" + frame.pack() for frame in frames])
    write("frames", 0, [b"\4\0", *(b"\2" + frame.pack() for frame in frames), b"\5\1"])
    opening = Frame(wire.ShareOpen.code, 1, wire.ShareOpen(2, 1, 0, 200, 72).encode())
    write("frames", 0, [b"\4\2", b"\2" + opening.pack(), b"\3\4\xc0\0\0\0\0\2\x43ab", b"\5\xff"])


async def main():
    Path("states").mkdir(exist_ok=True)
    for window in (8, 64):
        gait = tiny("posture-large", window=window, direct=4, batch=2, origins=2)
        write("models", 0, [gait.encode()])
    async with Fleet(simulated_ids=0) as fleet:
        boards = a, b = await fleet.add_simulated(2)
        for board, process in zip(boards, fleet.simulated, strict=True):
            process.options["payload"] = 600
            await reboot(fleet, board)
        for number, model in enumerate(small_models()):
            first = await recorded(a, learn(a, model, 0))
            second = await recorded(b, learn(b, model, 1))
            upkeep = await recorded(a, look_after(a, model))
            states = [await board.connection.get(wire.Part.STATE) for board in boards]
            Path("states", str(number)).write_bytes(states[0])
            write_messages(model, first, second, upkeep)
            write_frames(upkeep)
            write("text", number * 8, [f"{line}\r\n".encode() for line in TYPED])
            write("models", number % 2, [blinded(model.encode(), model)])
            mine, theirs = (blind_state(state, model) for state in states)
            settings = slot(struct.pack("<BBHH", 0, 1, 0, 0) + KEY.key, 1)
            write("storage", number * 5, [b"", slot(mine, 2), settings, b"", theirs])


if __name__ == "__main__":
    asyncio.run(main())
