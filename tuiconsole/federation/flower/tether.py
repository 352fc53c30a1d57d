"""Runs a Python program until standard input closes, as it does however the parent ends."""

import os
import runpy
import shutil
import sys
import threading


def end_with_parent(scratch: str) -> None:
    os.read(0, 1)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def end_with_main_thread() -> None:
    """A SuperNode that has given up on its hub would live on in its server's thread."""
    threading.main_thread().join()
    os._exit(1)


if __name__ == "__main__":
    _, scratch, *sys.argv = sys.argv
    threading.Thread(target=end_with_parent, args=[scratch], daemon=True).start()
    threading.Thread(target=end_with_main_thread, daemon=True).start()
    runpy.run_path(sys.argv[0], run_name="__main__")
