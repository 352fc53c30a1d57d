import asyncio
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np
import pytest
from toy_site import EMPTY, joined, toy_site

from tuiconsole.errors import InputError, LinkError, TuiconsoleError
from tuiconsole.federation import carriage
from tuiconsole.federation.carriage import Parcel
from tuiconsole.federation.flower import credentials
from tuiconsole.federation.flower.hub_end import switchboard
from tuiconsole.federation.flower.program import free_port
from tuiconsole.federation.flower.relay import Relay
from tuiconsole.federation.flower.sockets import trusting
from tuiconsole.federation.flower.task import acquire


def random_bits(seed):
    noise = np.random.default_rng(seed).bytes(4800)
    kinds = ("int16", "int64", "float32", "float64", "uint8")
    arrays = {kind: np.frombuffer(noise, kind).reshape(3, -1).T for kind in kinds}
    arrays |= {"none": np.zeros((0, 2), "int16"), "scalar": np.array(-0.0)}
    return Parcel({"seed": seed, "wide": 2**70, "labels": ["é\n", None]}, arrays)


def described(arrays):
    return [(name, a.dtype, a.shape, a.tobytes()) for name, a in arrays.items()]


def programs_in(folder):
    listing = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
    return [line for line in listing.splitlines() if str(folder) in line]


async def test_two_sites_through_errors_a_kill_and_a_new_hub(tmp_path, capfd):
    port = free_port()
    hub = f"127.0.0.1:{port}"
    lasting = asyncio.create_task(toy_site(hub))
    async with switchboard(port) as board:
        [survivor] = await joined(board, 1)
        doomed = await asyncio.create_subprocess_exec(
            *("env", f"TMPDIR={tmp_path}", sys.executable),
            *(Path(__file__).with_name("toy_site.py"), hub),
            stdout=subprocess.PIPE,
        )
        try:
            with pytest.raises(TuiconsoleError, match=r"^No \[b\]oard é\.$") as raised:
                await board.ask(survivor, "fail", Parcel({"text": "No [b]oard é."}, {}))
            assert not isinstance(raised.value, LinkError)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(board.ask(survivor, "late", random_bits(0)), 0.1)

            nodes = await joined(board, 2)
            replies = await asyncio.gather(*(board.ask(n, "echo", random_bits(n)) for n in nodes))
            for node, reply in zip(nodes, replies, strict=True):
                assert reply.fields == {"kind": "echo", **random_bits(node).fields}
                assert described(reply.arrays) == described(random_bits(node).arrays)

            asking = asyncio.create_task(board.ask(nodes[1], "sleep", Parcel({"seconds": 99}, {})))
            assert await doomed.stdout.readline() == b"asleep\n"
            assert programs_in(tmp_path)
        finally:
            doomed.kill()
            await doomed.wait()
        with pytest.raises(LinkError, match="gone"):
            await asking
        assert await board.nodes() == {survivor}
        assert not programs_in(tmp_path)
        assert not list(tmp_path.iterdir())

        credentials.issue("lab", tmp_path / "lab")
        with pytest.raises(LinkError, match="does not use TLS"):
            await toy_site(hub, tmp_path / "lab")

    async with switchboard(port) as board:
        [node] = await joined(board, 1)
        assert (await board.ask(node, "finish", EMPTY)).fields == {"kind": "finish"}
    await lasting
    assert capfd.readouterr() == ("", "")


async def test_only_sites_with_credentials_are_served(tmp_path, monkeypatch):
    with monkeypatch.context() as other_hub:
        other_hub.setenv("TUICONSOLE_HOME", str(tmp_path / "other"))
        credentials.issue("stranger", tmp_path / "stranger")
    async with switchboard(0, "127.0.0.1") as board:
        with pytest.raises(LinkError, match="refuses sites without credentials"):
            await toy_site(board.address)
        with pytest.raises(LinkError, match="not the hub that made these credentials"):
            await toy_site(board.address, tmp_path / "stranger")

        async with httpx.AsyncClient(verify=trusting(credentials.authority())) as web:
            for route, status in {
                "v1/control/start-run": 404,
                "v1/control/register-node": 404,
                "v1/runtime/acquire-task": 404,
                "v1/fleet/%2e%2e/control/start-run": 404,
                "v1/fleet/register-node": 410,
            }.items():
                assert (await web.post(f"https://{board.address}/{route}")).status_code == status

        guessing = replace(board._link, secret=b"not the secret")
        with pytest.raises(LinkError, match=r"(?i)authentication"):
            await acquire(guessing, "flwr-serverapp", credentials.authority())

        credentials.issue("lab", tmp_path / "lab")
        by_name = board.address.replace("127.0.0.1", "localhost")
        site = asyncio.create_task(toy_site(by_name, tmp_path / "lab"))
        [node] = await joined(board, 1)
        assert (await board.ask(node, "echo", EMPTY)).fields == {"kind": "echo"}

        credentials.revoke("lab")
        with pytest.raises(LinkError):
            await board.ask(node, "echo", EMPTY)
        with pytest.raises(LinkError, match="revoked"):
            await site


async def test_a_site_gives_up_on_a_hub_that_stays_away():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(LinkError, match="No hub has answered"):
            await toy_site(f"127.0.0.1:{deaf.getsockname()[1]}", patience=0.2)


@pytest.mark.parametrize("hub", ["hub.invalid:1", "127.0.0.1.invalid:1", "localhost.invalid:1"])
def test_nothing_leaves_the_machine_in_the_clear(hub):
    with pytest.raises(InputError, match="needs credentials"):
        Relay(hub, None)


@pytest.mark.parametrize("hub", ["", "localhost", ":1", "localhost:99999", "localhost:1/x", "[:1"])
def test_a_malformed_address_is_refused(hub):
    with pytest.raises(InputError, match="HOST:PORT"):
        Relay(hub, None)


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "flwr", None)
    with pytest.raises(InputError, match=r'pip install "\.\[flower\]"'):
        carriage.require_flower()
