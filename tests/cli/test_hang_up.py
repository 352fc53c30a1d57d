"""The real program on a pseudo-terminal, which then goes away."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time

import pytest
from helpers import COMMAND, call, objects, write_images

from tuiconsole.runs.orphans import orphans
from tuiconsole.runs.record import find_run, run_folders


class Session:
    """Only the process that a terminal controls is sent SIGHUP."""

    def __init__(self, *arguments, signalled=True):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if signalled else None,
        )
        os.close(slave)
        self.seen = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.seen[-3000:].decode(errors="replace")
            if self.master is None:
                time.sleep(0.01)
            elif select.select([self.master], [], [], 0.01)[0]:
                self.seen += os.read(self.master, 65536)

    def sees(self, text, keys=""):
        self.seen = b"" if keys else self.seen
        os.write(self.master, keys.encode())
        self.until(lambda: text.encode() in self.seen)

    def hang_up(self):
        os.close(self.master)
        self.master = None


def long_run(folder, rounds):
    """A model with a round for every example and epoch."""
    (folder / "slow.toml").write_text(
        'labels = ["a", "b"]\ninput = [4]\nbatch = 1\n[dfa]\nbuffer = 1\naverage = "epoch"\n'
        f"buffer_epochs = {rounds // 120}\nlayers = [{{ units = 4 }}, {{}}]\n"
    )
    return folder / "slow.toml", write_images(folder / "x.npz")


@pytest.mark.parametrize(("command", "signalled"), [((), True), ((), False), (("demo",), False)])
def test_an_idle_console_and_the_demo_just_exit(command, signalled):
    with Session(*command, "--sim", 1, signalled=signalled) as session:
        session.sees("sim1")
        session.hang_up()
        assert session.process.wait(30) == 0


@pytest.mark.parametrize("signalled", [True, False])
def test_train_carries_on_to_its_end(tmp_path, signalled):
    model, data = long_run(tmp_path, 240)
    with Session(
        "train", "--sim", 2, "--model", model, "--data", data, signalled=signalled
    ) as session:
        session.sees("round 1/")
        session.hang_up()
        assert session.process.wait(60) == 0
    assert find_run().result["rounds"] == 240


def test_the_next_console_takes_a_run_over_and_ends_as_the_unbroken_one(tmp_path):
    model, data = long_run(tmp_path, 1800)
    with Session("--sim", 2) as first:
        first.sees("sim2")
        first.sees("is on", f"am{model}\r")
        first.sees("dirichlet", f"f{data}\r")
        os.write(first.master, b"\r\r")
        first.until(lambda: run_folders() and find_run().metrics())
        first.hang_up()
        first.until(lambda: orphans() and orphans()[0].run)
        with Session() as second:
            second.sees("leave it")
            os.write(second.master, b"\r")
            second.until(lambda: first.process.poll() is not None)
            second.until(
                lambda: "goes on after round" in (find_run().folder / "log.txt").read_text()
            )
            second.hang_up()
            second.until(orphans)
            resumed = objects(call("resume", "--json"))[-1]
    assert [line["round"] for line in find_run().metrics()] == list(range(1, 1801))
    unbroken = objects(call("train", "--sim", 2, "--model", model, "--data", data, "--json"))[-1]
    assert resumed["boards"] == unbroken["boards"] and not orphans()
