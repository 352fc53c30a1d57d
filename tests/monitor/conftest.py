import pytest
from serial_devices import Gadget

from tuiconsole.boards import connection, watching


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(connection, "_GREETING_SECONDS", 0.15)
    monkeypatch.setattr(watching, "_IDLE_POLL_SECONDS", 0.02)


@pytest.fixture
async def gadget(tmp_path):
    gadget = Gadget(tmp_path / "uno")
    gadget.plug()
    yield gadget
    gadget.unplug()
