import asyncio
import json
import sys
from types import SimpleNamespace

import pytest
from posture_fake import OnPty, OverBluetooth

from tuiconsole.boards import connection
from tuiconsole.commands import script
from tuiconsole.commands.opening import Boards
from tuiconsole.commands.runner import Runner
from tuiconsole.commands.table import BY_NAME
from tuiconsole.errors import InputError, TuiconsoleError
from tuiconsole.profiles import files
from tuiconsole.profiles.boards import load_profile
from tuiconsole.ui.app import ConsoleApp

SHIPPED = files.locate("boards", "posture-text").read_text()


@pytest.fixture
async def plug():
    air, made = {}, []

    def plug(kind=OnPty):
        made.append(kind(f"{len(made):04x}C615-F25C-41D1-8292-AA39BD2E3387", air))
        return made[-1]

    yield plug
    for fake in made:
        fake.unplug()


@pytest.fixture
def quick(tmp_path, monkeypatch):
    """The shipped profile, without its wait for a real board."""
    monkeypatch.setattr(connection, "_GREETING_SECONDS", 0.2)
    path = tmp_path / "quick.toml"
    path.write_text(SHIPPED.replace("pause = 1.5", "pause = 0"))
    return path


async def run(fleet, text):
    return [await step.run(Runner(fleet)) for step in script.parse(text)][-1]


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.mark.parametrize("kind", [OnPty, OverBluetooth])
async def test_every_command_of_the_profile(fleet, plug, quick, kind):
    fake = plug(kind)
    if kind is OnPty:
        await run(fleet, f"connect {fake.port} {quick}")
    else:
        await fleet.add_link(fake, load_profile(quick))
    _, choices = BY_NAME["train"].next_argument(fleet, fleet.boards, [])
    assert [choice.value for choice in choices] == ["all", "sitting", "standing", "moving"]
    assert BY_NAME["validate"].applies(fleet)
    assert not BY_NAME["federate"].applies(fleet)
    await run(fleet, "train standing\ntrain all")
    assert fake.trained == [1, 0, 1, 2]
    fake.scored.append(0)  # left by an abandoned run
    assert "accuracy 33.33%" in (await run(fleet, "validate")).message
    assert "saw moving" in (await run(fleet, "infer")).message
    assert "even if" in (await run(fleet, "persist")).message
    assert "no backup" in (await run(fleet, "reset")).message
    assert b"\0" not in fake.received


async def test_failures_are_the_boards_own_words(fleet, plug, quick):
    fake = plug()
    await run(fleet, f"connect {fake.port} {quick}")
    fake.rejects_labels = fake.storage_fails = True
    for line, cause in {
        "train moving": "Bad input",
        "persist": "FAILED TO PERSIST",
        "train flying": "sitting, standing",
        "federate": "cannot `federate`",
        "share": "in pairs",
    }.items():
        with pytest.raises(TuiconsoleError, match=cause):
            await run(fleet, line)


async def test_silence_is_not_success(fleet, plug, quick):
    quick.write_text(SHIPPED.replace("RESET\\]: DONE'", "RESET\\]: DONE', seconds = 0.05"))
    fake = plug()
    fake.waits_for_button = True
    with pytest.raises(TuiconsoleError, match=r"not confirmed.*button"):
        await run(fleet, f"connect {fake.port} {quick}\nreset")


async def test_share_needs_both_boards_to_merge(fleet, plug, quick):
    a, b = plug(), plug()
    with pytest.raises(TuiconsoleError, match="n_a: 0, n_b: 0"):
        await run(fleet, f"connect {a.port} {quick}\nconnect {b.port} {quick}\nshare")
    await until(lambda: a.waits_for_button and b.waits_for_button)
    a.waits_for_button = b.waits_for_button = False
    outcome = await run(fleet, f"train all on {a.port}\nshare {b.port} {a.port}")
    assert "its 0 batches with 3" in outcome.message
    assert "its 3 batches with 0" in outcome.message
    assert "never checks" in outcome.message


async def test_a_silent_port_becomes_a_terminal(fleet, plug, quick):
    fake = plug()
    await run(fleet, f"connect {fake.port}\nconnect {fake.port}")
    (board,) = fleet.boards
    with pytest.raises(InputError, match="select profile"):
        await run(fleet, "infer")
    await run(fleet, "send TRAIN")
    await until(lambda: fleet.log.prompts() == {board.name: "Label: "})
    await run(fleet, f"send 2\nselect profile {quick}\ntrain sitting")
    assert fake.trained == [2, 0]


async def test_a_slow_board_of_ours_is_found_by_connect(fleet, quick, monkeypatch):
    (old,) = await fleet.add_simulated(1)
    await old.disconnect()
    fleet.boards.clear()
    port = fleet.simulated[0].port
    monkeypatch.setattr(connection, "_GREETING_SECONDS", 0)
    assert not (await fleet.add_port(port)).speaks_frames
    monkeypatch.setattr(connection, "_GREETING_SECONDS", 10)
    await run(fleet, f"connect {port}")
    assert [board.speaks_frames for board in fleet] == [True]


async def test_a_lost_link_ends_the_command_and_comes_back(fleet, plug, quick):
    fake = plug(OverBluetooth)
    board = await fleet.add_link(fake, load_profile(quick))
    watching = asyncio.create_task(fleet.watch())
    fake.waits_for_button = True
    work = asyncio.create_task(run(fleet, "infer"))
    await until(lambda: board.activity)
    fake.lose("out of range")
    with pytest.raises(TuiconsoleError, match="out of range"):
        await work
    await until(lambda: board.connected)
    watching.cancel()


async def test_a_mixed_fleet(fleet, plug, quick):
    fake = plug()
    await fleet.add_simulated(2)
    await run(fleet, f"connect {fake.port} {quick}\ntrain all")
    assert fake.trained == [0, 1, 2]
    for line in ("share all", "select model posture"):
        assert (await run(fleet, line)).data["skipped"] == [fleet.boards[2].name]
    with pytest.raises(InputError, match="different firmware"):
        await run(fleet, f"share sim1 {fake.port}")


async def test_the_command_line(plug):
    options = ("--port", plug().port, "--profile", "posture-text", "--json")

    async def call(*words):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "tuiconsole", *words, *options, **pipes
        )
        return *await process.communicate(b"infer"), process.returncode

    out, _, status = await call("run", "-")
    assert (status, json.loads(out.splitlines()[-1])) == (0, {"boards": []})
    _, errors, status = await call("train")
    assert status == 1
    assert b"only a text terminal" in errors


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "arena"),
        ("[text.commands.reset]\nsteps = [{send = 'R'}]", "until"),
        ("[text.commands.reset]\nsteps = [{until = '('}]", "regular expression"),
        ("[text.commands.fly]\nsteps = [{until = 'ok'}]", "unknown command"),
    ],
)
def test_mistakes_in_a_profile(tmp_path, text, cause):
    path = tmp_path / "mine.toml"
    path.write_text(f"name = 'mine'\n{text}")
    with pytest.raises(InputError, match=cause):
        load_profile(path)


async def test_a_strange_bluetooth_device_is_never_greeted(fleet, plug, quick, monkeypatch):
    fake, asked = plug(OverBluetooth), []
    fake.ours = False

    async def find(address):
        return SimpleNamespace(address=address, board=None)

    monkeypatch.setattr(fleet.bluetooth, "find", find)
    monkeypatch.setattr("tuiconsole.boards.fleet.GattLink", lambda *a: asked.append(a[-1]) or fake)
    await run(fleet, f"connect {fake.address} ffe1\nselect profile {quick}\ntrain moving")
    assert (asked[-1], fake.trained) == ("ffe1", [2])
    with pytest.raises(InputError, match="only when connected by USB"):
        await run(fleet, f"connect {plug().port} {quick}\nshare")


async def test_from_the_palette(fleet, plug):
    fake = plug()
    app = ConsoleApp(fleet, Boards(port=(fake.port,), profile="posture-text"), False, 0)
    async with app.run_test(size=(120, 40)) as pilot:
        await until(lambda: fleet.reachable)
        await pilot.press("t", *"mov", "enter")
        await until(lambda: any("has trained" in line.text for line in fleet.log.lines))
    assert fake.trained == [2]
