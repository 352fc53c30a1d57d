"""The real program on a pseudo-terminal."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time

from helpers import COMMAND, write_images


class Session:
    """Only the process that a terminal controls is sent SIGHUP."""

    def __init__(self, *arguments, signalled=True, stdout=None):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            stdin=slave,
            stdout=stdout or slave,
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
