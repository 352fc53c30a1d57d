import asyncio
import zlib

import pytest
from helpers import RawPort, boards_with, eventually, recording, takes, tiny

from tuiconsole.api import Job, LinkError, share
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.frames import Frame


@pytest.fixture
async def raw(fleet):
    (board,) = await boards_with(fleet, tiny(), 3)
    await board.disconnect()
    port = RawPort(fleet.simulated[0])
    port.ask(wire.Hello())
    yield port
    port.close()


def damaged(stream):
    for at in range(len(stream)):
        yield stream[:at]
        yield stream[:at] + stream[at + 1 :]
        yield stream[:at] + bytes([stream[at] ^ 0x40]) + stream[at + 1 :]


def test_a_frame_cut_or_corrupted_at_any_byte_is_applied_once_when_retried(raw):
    feed = wire.Feed(Job.TRAIN, 0, True, recording("moving", 8, 0).tobytes())
    for index in range(3 * len(Frame(feed.code, 1, feed.encode()).encode())):
        before = raw.ask(wire.GetStatus()).samples
        frame = raw.frame(feed)
        reply = raw.exchange(list(damaged(frame))[index] + frame + frame)
        assert reply.code == feed.code | wire.REPLY_FLAG
        assert raw.ask(wire.GetStatus()).samples == before + 1


def test_a_new_model_cut_or_corrupted_at_any_byte_leaves_the_old_one(raw):
    description, before = tiny(seed=4).encode(), raw.ask(wire.GetDigest())
    commit = wire.Commit(wire.Part.DESCRIPTION, len(description), zlib.crc32(description))
    for content in damaged(description):
        raw.ask(wire.Put(wire.Part.DESCRIPTION, 0, content))
        assert raw.ask(commit).fault is Fault.BAD_TRANSFER
    assert raw.ask(wire.GetDigest()) == before


def test_a_state_cut_at_any_byte_is_refused_even_with_a_matching_checksum(raw):
    state = raw.ask(wire.Get(wire.Part.STATE, 0)).data
    for size in range(len(state)):
        raw.ask(wire.Put(wire.Part.STATE, 0, state[:size]))
        reply = raw.ask(wire.Commit(wire.Part.STATE, size, zlib.crc32(state[:size])))
        assert reply.fault is Fault.BAD_TRANSFER
    assert raw.ask(wire.Get(wire.Part.STATE, 0)).data == state


def test_the_inside_of_a_damaged_frame_is_never_a_typed_command(raw):
    before = raw.ask(wire.GetDigest())
    frame = raw.frame(wire.Put(wire.Part.DESCRIPTION, 0, b"\nRESET\n"))
    for stream in damaged(frame):
        raw.exchange(stream + frame)
    assert raw.ask(wire.GetDigest()) == before
    assert raw.ask(wire.GetStatus()).bad_frames > 0


def test_requests_out_of_order_or_of_another_version_are_refused(raw):
    skipped = raw.frame(wire.GetStatus())
    assert raw.ask(wire.Reset()).fault is Fault.OUT_OF_ORDER
    raw.next_id -= 1
    assert wire.Status.decode(raw.exchange(skipped).payload).samples == 24
    raw.next_id += 5
    reply = raw.exchange(Frame(wire.Hello.code, raw.next_id, b"", version=9).encode())
    assert wire.Failure.decode(reply.payload) == wire.Failure(Fault.VERSION, wire.VERSION, 9)


async def test_lossy_links_give_the_same_weights_as_sound_ones(fleet):
    digests = []
    for loss in (0, 0.25):
        a, b = await fleet.add_simulated(2, loss=loss)
        for seed, board in enumerate((a, b)):
            await board.train(takes(board.model, 3, seed))
        await share(a, b)
        digests.append(await b.weights_sha256())
    assert digests[0] == digests[1]


async def test_a_restart_is_reported_and_the_board_comes_back(fleet):
    (board,) = await boards_with(fleet, tiny(), 3)
    await board.persist()
    fleet.simulated[0].power_off()
    fleet.simulated[0].power_on()
    watching = asyncio.create_task(fleet.watch())
    with pytest.raises(LinkError, match="has restarted"):
        await board.refresh()
    await eventually(lambda: board.connected and board.trained)
    watching.cancel()


@pytest.mark.parametrize("zero_every", [1, 2, 253, 254, 255, 256, 1000])
def test_runs_of_any_length_between_zeros_are_decoded(raw, zero_every):
    for size in (*range(235, 262), *range(495, 515)):
        content = bytes(0 if at % zero_every == 0 else 7 for at in range(1, size))
        assert raw.ask(wire.Put(wire.Part.DESCRIPTION, 0, content)) == wire.Done()
