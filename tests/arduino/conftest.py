import pytest
from arduino_board import FakeArduino, id_of
from arduino_build import COMPILER, program_for
from msgspec.structs import replace

from tuiconsole.api import load_profile

SHIELD_BUTTON = 13


@pytest.fixture(scope="session")
def build_folder(shared_folder):
    if not COMPILER:
        pytest.skip("needs a system C++ compiler")
    folder = shared_folder / "arduino"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def power_up(build_folder, tmp_path, fleet):
    """Starts a board with a profile's firmware. The Rev2 sits on a shield that has a button."""
    started = []

    def start(name, **options):
        profile, serial = load_profile(name), len(started) + 1
        if name == "nano33-rev2":
            profile = replace(profile, pins=replace(profile.pins, button=SHIELD_BUTTON))
        setup = (id_of(serial), profile, tmp_path / f"{serial}.flash")
        program = program_for(profile, build_folder)
        started.append(FakeArduino(*setup, options=options, program=program, serial=serial))
        return started[-1]

    yield start
    for process in started:
        if process not in fleet.simulated:
            process.close()
    assert [failure for process in started for failure in process.events("failure")] == []


@pytest.fixture
async def twin(fleet):
    """A simulated board. It also sets the simulated radio going."""
    fleet.air.interval_ms = 2
    (board,) = await fleet.add_simulated(1)
    return board


@pytest.fixture
def plug_in(power_up, fleet, twin):
    """Gives the console's board, and the process behind it."""

    async def plug(name, **options):
        process = power_up(name, **options)
        return await process.join(fleet), process

    return plug
