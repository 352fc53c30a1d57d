import asyncio
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tuiconsole.links.bluetooth import Bluetooth

CONFIGURATION = """<busconfig>
  <listen>unix:path={folder}/bus</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>"""


@pytest.fixture
def private_bus(_apart_from_the_machine, monkeypatch):
    """A dbus-daemon that bleak takes for the system's. It has the attribute `address`."""
    if not shutil.which("dbus-daemon"):
        pytest.skip("dbus-daemon is not installed")
    # Not tmp_path, which can be too long for a socket's name.
    with tempfile.TemporaryDirectory() as folder:
        configuration = Path(folder, "bus.conf")
        configuration.write_text(CONFIGURATION.format(folder=folder))
        command = ["dbus-daemon", f"--config-file={configuration}", "--nofork", "--print-address"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
            try:
                daemon.address = daemon.stdout.readline().strip()
                assert daemon.address, "dbus-daemon did not start"
                monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", daemon.address)
                yield daemon
            finally:
                daemon.terminate()


@pytest.fixture
async def bluez(private_bus, monkeypatch):
    from bleak.backends.bluezdbus.version import BlueZFeatures
    from fake_bluez import FakeBlueZ

    # Or bleak would run the machine's own bluetoothctl.
    monkeypatch.setattr(BlueZFeatures, "checked_bluez_version", True)
    fake = FakeBlueZ(private_bus.address)
    await fake.start()
    yield fake
    await fake.vanish()


@pytest.fixture
def bluetooth(bluez):
    return Bluetooth()


@pytest.fixture
async def scanning(bluetooth):
    task = asyncio.create_task(bluetooth.scan())
    yield task
    assert not task.done()
    task.cancel()
    await asyncio.wait([task])
