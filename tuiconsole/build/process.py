"""Runs PlatformIO as a process group, and reads its output as lines."""

import asyncio
import os
import re
import shlex
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from tuiconsole import system

# Words that go before every command here. The tests use it to shut the network off.
PREFIX_VARIABLE = "TUICONSOLE_PLATFORMIO_PREFIX"
_PROBE_SECONDS = 8
# Any answer will do. Like PlatformIO, this goes through the user's proxy.
_PROBE = """
import platformio, requests
for host in platformio.__registry_mirror_hosts__:
    try:
        requests.head(f"https://api.{host}", timeout=3.5)
        break
    except requests.ConnectionError:
        pass
else:
    raise SystemExit(1)
"""


@asynccontextmanager
async def python(
    arguments: Sequence[str], variables: dict[str, str]
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Leaving ends the process, and the compilers and uploaders that it started."""
    process = await asyncio.create_subprocess_exec(
        *shlex.split(os.environ.get(PREFIX_VARIABLE, "")),
        sys.executable,
        "-P",  # or a folder called platformio where the user stands would be imported
        *arguments,
        env=variables,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        system.kill_with_children(process)
        await process.communicate()


async def lines(process: asyncio.subprocess.Process) -> AsyncIterator[str]:
    """Uploaders redraw their progress with carriage returns, so those end a line too."""
    rest = b""
    while process.stdout and (block := await process.stdout.read(1 << 14)):
        *whole, rest = re.split(rb"[\r\n]+", rest + block)
        for line in filter(None, whole):
            yield line.decode(errors="replace")
    if rest:
        yield rest.decode(errors="replace")


async def registry_answers(variables: dict[str, str]) -> bool:
    """Offline, PlatformIO takes a minute to give up, and then does not say why."""
    async with python(["-c", _PROBE], variables) as probe:
        with suppress(TimeoutError):
            await asyncio.wait_for(probe.wait(), _PROBE_SECONDS)
        # A slow network is PlatformIO's to judge.
        return probe.returncode != 1
