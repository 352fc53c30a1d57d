import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from serial.tools import list_ports

from tuiconsole.api import Fleet
from tuiconsole.build.process import PREFIX_VARIABLE

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Tests start hundreds of Pythons. Where bytecode is off, each would compile all it imports."""
    if sys.dont_write_bytecode:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(config.cache.mkdir("bytecode"))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def network_shut_off():
    """Whether PlatformIO runs where there is no network. Tests that might download need that."""
    tried = ["unshare", "-n", "true"]
    works = shutil.which("unshare") and not subprocess.run(tried, capture_output=True).returncode
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(PREFIX_VARIABLE, "unshare -n" if works else "")
        yield bool(works)


@pytest.fixture(autouse=True)
def _apart_from_the_machine(tmp_path_factory, monkeypatch):
    """A contributor may have boards plugged in, and runs of their own."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TUICONSOLE_HOME", str(home))
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={home}/no-bus")
    monkeypatch.setattr(list_ports, "comports", list)


@pytest.fixture
async def fleet():
    async with Fleet() as fleet:
        yield fleet
