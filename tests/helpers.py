"""Small models and made-up recordings. They test the machinery, and say nothing of accuracy."""

import asyncio
import json
import os
import select
import subprocess
import sys
import time

import numpy as np

from tuiconsole.api import load_model
from tuiconsole.wire import messages as wire
from tuiconsole.wire.frames import Frame, Splitter

LABELS = ("moving", "sitting", "standing")


COMMAND = [sys.executable, "-m", "tuiconsole"]


def call(*arguments, stdin=""):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr
    return done


def objects(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def tiny(name="posture", **changes):
    return load_model(name).changed({"neurons": 3, "window": 8, "origins": 6} | changes)


def recording(label, rows, seed):
    random = np.random.default_rng([seed, LABELS.index(label)])
    gravity = {"moving": (0, 1, 0), "sitting": (0, 0.3, 0.95), "standing": (0.1, 1, 0)}[label]
    spread = 30 if label == "moving" else 1
    acceleration = gravity + random.normal(0, 0.01 * spread, (rows, 3))
    return np.hstack([acceleration, random.normal(0, 2 * spread, (rows, 3))]).astype(np.float32)


def takes(model, batches, seed):
    """Takes of one batch each, the labels in turn."""
    rows = model.window + (model.batch - 1) * model.stride
    labels = [LABELS[(seed + i) % 3] for i in range(batches)]
    return [(label, recording(label, rows, seed * 1000 + i)) for i, label in enumerate(labels)]


def write_recordings(folder, wearers, seed=0):
    for wearer in range(wearers):
        (folder / f"w{wearer}").mkdir(parents=True)
        for label in LABELS:
            table = np.column_stack([np.arange(1300) * 20, recording(label, 1300, seed + wearer)])
            header = "timestamp,accX,accY,accZ,gyrX,gyrY,gyrZ"
            path = folder / f"w{wearer}" / f"{label}.1.csv"
            np.savetxt(path, table, "%.4f", ",", header=header, comments="")
    return folder


async def boards_with(fleet, model, *batches):
    """A simulated board for each number, trained on that many batches."""
    boards = await fleet.add_simulated(len(batches))
    for seed, (board, count) in enumerate(zip(boards, batches, strict=True)):
        await board.select_model(model)
        await board.train(takes(model, count, seed))
    return boards


async def hashes(boards):
    return [await board.weights_sha256() for board in boards]


async def reboot(fleet, board, storage=None):
    """Cuts the power. `storage` replaces what its flash holds."""
    process = fleet.simulated[fleet.boards.index(board)]
    process.power_off()
    if storage is not None:
        process.storage.write_bytes(storage)
    process.power_on()
    await board.connect()


async def eventually(condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)


class RawPort:
    """Speaks to a simulated board byte by byte, with none of the console's safeguards."""

    def __init__(self, process):
        self.process = process
        self.descriptor = os.open(process.port, os.O_RDWR | os.O_NOCTTY)
        self.next_id = 0
        self.text = b""

    def frame(self, request):
        self.next_id += 1
        return Frame(request.code, self.next_id, request.encode()).encode()

    def exchange(self, stream):
        """Writes a stream, and returns the reply to the newest id; None if the board died."""
        os.write(self.descriptor, stream)
        splitter, deadline = Splitter(), time.monotonic() + 20
        while time.monotonic() < deadline:
            if not select.select([self.descriptor], [], [], 0.001)[0]:
                if self.process.process.poll() is not None:
                    return None
                continue
            for item in splitter.feed(os.read(self.descriptor, 65536)):
                if isinstance(item, bytes):
                    self.text += item
                elif isinstance(item, Frame) and item.id == self.next_id:
                    return item
        raise TimeoutError

    def ask(self, request):
        if (reply := self.exchange(self.frame(request))) is None:
            return None
        failed = reply.code == wire.FAILURE_CODE
        return (wire.Failure if failed else wire.reply_type(type(request))).decode(reply.payload)

    def close(self):
        os.close(self.descriptor)


def write_images(path, count=240, side=6, classes=3, seed=0):
    """An .npz with a bright band for each class, and a test set."""
    random = np.random.default_rng(seed)
    y = np.arange(count + 60) % classes
    x = random.integers(0, 140, (len(y), side, side), np.uint8)
    x[np.arange(len(y)), y * side // classes] += 110
    np.savez(path, x_train=x[:count], y_train=y[:count], x_test=x[count:], y_test=y[count:])
    return path


def small_tifed(**changes):
    layers = [
        {"units": 9, "rate_divisor": 600, "divisor": 64, "feedback": 32},
        {"rate_divisor": 100, "divisor": 1024},
    ]
    settings = {"batch": 5, "buffer": 10, "buffer_epochs": 2, "average_every": 1, "layers": layers}
    return load_model("tifed").changed(settings | changes)
