import itertools
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiconsole.wire import messages as wire
from tuiconsole.wire.codec import MalformedError
from tuiconsole.wire.frames import MAX_ENCODED, OPENING, Corrupt, Frame, Splitter

frames = st.builds(
    Frame, st.integers(0, 255), st.integers(0, 65535), st.binary(max_size=600), st.just(1)
)
lines = st.text(st.characters(codec="utf-8", exclude_characters="\0")).map(str.encode)


@given(st.lists(frames | lines), st.integers(1, 300))
def test_frames_and_text_come_apart_however_the_stream_is_cut(items, size):
    stream = b"".join(item.encode() if isinstance(item, Frame) else item for item in items)
    splitter = Splitter()
    pieces = (stream[at : at + size] for at in range(0, len(stream), size))
    found = list(itertools.chain.from_iterable(map(splitter.feed, pieces)))
    assert [f for f in found if isinstance(f, Frame)] == [i for i in items if isinstance(i, Frame)]
    text = b"".join(item for item in items if isinstance(item, bytes))
    assert b"".join(item for item in found if isinstance(item, bytes)) == text


def test_damage_to_any_byte_loses_that_frame_alone():
    first, second = Frame(1, 2, bytes(range(40))), Frame(3, 4, b"next")
    for at, flip in itertools.product(range(len(first.encode())), (1, 0x80, 0xFF)):
        stream = bytearray(first.encode() + second.encode())
        stream[at] ^= flip
        found = [item for item in Splitter().feed(bytes(stream)) if isinstance(item, Frame)]
        assert found in ([second], [first, second])


def test_a_short_record_is_refused_and_a_longer_one_is_read():
    welcome = wire.Welcome(1, 9, wire.Home.SIMULATED, 2, 3, 4, True, 5, "0.1", "näme")
    assert wire.Welcome.decode(welcome.encode() + b"more") == welcome
    for size in range(len(welcome.encode())):
        with pytest.raises(MalformedError):
            wire.Welcome.decode(welcome.encode()[:size])


def test_generated_files_are_current():
    script = Path(__file__).parents[2] / "tools" / "generate.py"
    result = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_frame_that_never_ends_is_given_up_and_text_goes_on():
    splitter = Splitter()
    assert splitter.feed(OPENING + b"x" * MAX_ENCODED) == [Corrupt(MAX_ENCODED)]
    assert splitter.feed(b"a line\n") == [b"a line\n"]
