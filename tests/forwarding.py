"""Other firmware on a pty, which prints a reading a line among lines of its own."""

import asyncio
import os
import time
import tty
from contextlib import asynccontextmanager

from tuiconsole.api import load_profile


class Printer:
    """The first axis counts the readings, in thousandths; the third feels gravity, in m/s2."""

    def __init__(self, rate_hz, separator=",", burst=4):
        self.rate_hz, self.separator, self.burst = rate_hz, separator, burst
        self.near, self.far = os.openpty()
        tty.setraw(self.far)
        os.set_blocking(self.near, False)
        self.port, self.muted = os.ttyname(self.far), False

    def say(self, text):
        os.write(self.near, text.encode())

    async def run(self):
        self.say("7,9.81\r\n")
        began, sent = time.monotonic(), 0
        while True:
            await asyncio.sleep(self.burst / self.rate_hz)
            due = int((time.monotonic() - began) * self.rate_hz)
            for number in range(sent, 0 if self.muted else due):
                self.say(self.separator.join([f"{number / 1000:.3f}", "-0.5", "9.81"]) + "\r\n")
                self.say("" if number % 40 else "battery 3.7 V\r\n42\r\n")
            sent = due


@asynccontextmanager
async def forwarding(fleet, *settings):
    printer = Printer(*settings)
    printing = asyncio.create_task(printer.run())
    try:
        # Any profile of other firmware spares the wait for a greeting.
        yield printer, await fleet.add_port(printer.port, load_profile("posture-text"))
    finally:
        printing.cancel()
        os.close(printer.near)
        os.close(printer.far)
