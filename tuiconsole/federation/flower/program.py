"""Starts and ends Flower's SuperLink and SuperNode programs."""

import asyncio
import os
import re
import secrets
import socket
import sys
import sysconfig
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tuiconsole.errors import LinkError
from tuiconsole.federation.flower import LOOPBACK

START_SECONDS = 120
GRACE_SECONDS = 2
TETHER = Path(__file__).with_name("tether.py")


@dataclass
class Program:
    """Its own port is on loopback, and hands tasks only to whoever has the secret."""

    name: str
    port: int
    secret: bytes
    process: asyncio.subprocess.Process
    log: Path

    @property
    def address(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    def output(self) -> str:
        return re.sub(r"\x1b\[[\d;]*m", "", self.log.read_text(errors="replace"))

    def failure(self) -> LinkError:
        last_words = " ".join(self.output().split())[-400:]
        return LinkError(f"{self.name} failed. Its log ends: {last_words}")

    async def listening(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                while self.process.returncode is None:
                    with socket.socket() as probe:
                        if probe.connect_ex((LOOPBACK, self.port)) == 0:
                            return
                    await asyncio.sleep(0.05)
        raise self.failure()


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as holder:
        return int(holder.getsockname()[1])


def executable(name: str) -> Path:
    return Path(sysconfig.get_path("scripts"), name)


@asynccontextmanager
async def running(name: str, options: list[str], files: dict[str, str]) -> AsyncIterator[Program]:
    """`files` maps an option to the content of the file that it names."""
    port, secret = free_port(), secrets.token_hex(32)
    with TemporaryDirectory(prefix="tuiconsole-flower-") as scratch:
        options = [*options, "--isolation=process", f"--host={LOOPBACK}", f"--port={port}"]
        for option, content in {**files, "superexec-auth-secret-file": secret}.items():
            Path(scratch, option).write_text(content, "utf-8")
            options.append(f"--{option}={Path(scratch, option)}")
        log = Path(scratch, "log")
        with log.open("wb") as output:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", str(TETHER), scratch, str(executable(name)), *options),
                stdin=asyncio.subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=os.environ | {"FLWR_HOME": scratch, "FLWR_LOG_LEVEL": "INFO"},
                # Ctrl-C is for this process, which then ends the program in good order.
                start_new_session=True,
            )
        try:
            yield Program(name, port, secret.encode(), process, log)
        finally:
            try:
                with suppress(ProcessLookupError, TimeoutError):
                    process.terminate()
                    await asyncio.wait_for(process.wait(), GRACE_SECONDS)
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
