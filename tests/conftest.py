import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from serial.tools import list_ports

from tuiconsole.api import Fleet
from tuiconsole.build.process import PREFIX_VARIABLE
from tuiconsole.home import home
from tuiconsole.wire import window

# These go first, so that no worker is left alone with one at the end.
LONGEST = ("emulated", "flower", "building", "runs", "arduino", "board", "cli")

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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's fixture stay on one worker, which makes it once."""
    for item in items:
        made = (makers[-1] for makers in item._fixtureinfo.name2fixturedefs.values())
        if any(maker.scope == "module" for maker in made):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    order = {folder: place for place, folder in enumerate(LONGEST)}
    items.sort(key=lambda item: order.get(item.path.parent.name, len(order)))


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """The same for all workers, for builds that take a lock."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture
def emulator_built_once(_apart_from_the_machine, shared_folder):
    (builds := shared_folder / "builds").mkdir(exist_ok=True)
    (home() / "builds").symlink_to(builds)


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
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TUICONSOLE_HOME", str(folder))
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={folder}/no-bus")
    monkeypatch.setattr(list_ports, "comports", list)


@pytest.fixture
async def fleet():
    async with Fleet() as fleet:
        yield fleet


@pytest.fixture
def no_resends(monkeypatch):
    """For counting bytes: on a busy machine a late answer has its request sent twice."""
    for wait in ("_SHORTEST_WAIT", "_LONGEST_WAIT"):
        monkeypatch.setattr(window, wait, 5.0)
