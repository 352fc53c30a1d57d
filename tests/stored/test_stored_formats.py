"""Never remake these samples: a new format gets new ones beside them."""

import json
from pathlib import Path

import msgspec
import pytest
from helpers import reboot

from tuiconsole.api import Mode, load_profile
from tuiconsole.boards import keyring

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "expected.json").read_text())
SAMPLE_KEY = bytes(range(32))


@pytest.mark.parametrize("kind", ["state", "flash"])
@pytest.mark.parametrize("name", EXPECTED)
async def test_what_was_stored_opens_whole(fleet, name, kind):
    profile = msgspec.structs.replace(load_profile("portenta"), storage=1024)
    (board,) = await fleet.add_simulated(1, profile)
    if kind == "state":
        await board.restore(HERE / f"{name}.state")
    else:
        await reboot(fleet, board, (HERE / f"{name}.flash").read_bytes())
        assert board.seen.status.mode is Mode.USB
        assert board.connection.welcome.key_tag == keyring.tag(SAMPLE_KEY)
    samples = [holding.samples for holding in await board.holdings()]
    assert {"weights_sha256": await board.weights_sha256(), "samples": samples} == EXPECTED[name]
