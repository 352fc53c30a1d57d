"""Bytes into lines, the memory that they take, and the numbers in them."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from serial_devices import HOSTILE

from tuiconsole.boards import history
from tuiconsole.boards.device_text import LONGEST_LINE, harmless, raw_lines
from tuiconsole.boards.log import Log
from tuiconsole.boards.numeric_lines import MOST_SERIES, series_of, values_of
from tuiconsole.wire.frames import Frame, Splitter

awkward = st.sampled_from(
    [b"\n", b"\r", b"\r\n", b"\0", b"\x1b[1m", "é歩".encode(), b"x" * (LONGEST_LINE - 1), b"\x80"]
)
streams = st.lists(awkward | st.binary(max_size=6), max_size=20).map(b"".join)
BIDI = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def is_inert(text):
    return not any(
        unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") or unicodedata.bidirectional(c) in BIDI
        for c in text
    )


def fed(stream, size):
    log = Log()
    for at in range(0, len(stream), size):
        log.feed("uno", stream[at : at + size])
    log.finish_line("uno")
    return log


def texts(log):
    return [line.text for line in log.lines]


@given(streams | st.just(HOSTILE), st.sampled_from([1, 7, 4096, 5000]))
def test_the_lines_and_the_true_bytes_do_not_depend_on_the_reads(stream, size):
    log = fed(stream, size if len(stream) < 500 else size + 300)
    assert texts(log) == texts(fed(stream, 1 << 20))
    assert log.count == len(log.lines) == len(texts(log)) == len(raw_lines(stream))
    assert [raw for b in log.lines.forwards() for raw in raw_lines(b.data)] == raw_lines(stream)
    assert b"".join(raw_lines(stream)) == stream
    assert all(map(is_inert, texts(log)))


@pytest.mark.parametrize(
    ("stream", "lines"),
    [
        (b"a\r\nb\n\nc", ["a", "b", "", "c"]),
        (b"a\rb\r", ["a", "b"]),
        (b"a\n\rb\n\rc\r\r\n", ["a", "b", "c"]),
        (b"\x1b[0;32mI (5) boot\x1b[0m\n", ["I (5) boot"]),
        (b"\x1b[2Ja\0\xff\tb\n", ["\ufffd[2Ja\ufffd\ufffd b"]),
        ("é歩\n".encode(), ["é歩"]),
    ],
)
def test_how_lines_read(stream, lines):
    assert texts(fed(stream, 1)) == lines


def test_an_endless_line_is_broken_between_characters():
    lines = texts(fed("歩".encode() * 9000, 1000))
    assert "".join(lines) == "歩" * 9000
    assert max(map(len, lines)) < LONGEST_LINE


def test_every_character_is_made_harmless():
    assert is_inert(harmless("".join(map(chr, range(0x11000)))))


def test_a_flood_stays_bounded_and_pushes_out_only_its_own_lines(monkeypatch):
    monkeypatch.setattr(history, "KEPT_BYTES", 50_000)
    log = Log()
    log.feed("quiet", b"rare\n")
    for number in range(2000):
        log.feed("loud", b"%079d\n" % number * 10)
    assert sum(len(block.data) for block in log.lines.forwards()) <= 50_000
    assert (log.lines[0].text, int(log.lines[-1].text), log.count) == ("rare", 1999, 20_001)


def test_listeners_get_each_line_and_without_them_none_is_made(monkeypatch):
    log, heard = Log(), []
    with monkeypatch.context() as patch:
        patch.delattr(history.Block, "texts")
        log.feed("uno", b"unheard\n")
    log.listeners.append(heard.append)
    log.feed("uno", b"a\nb\nc")
    log.add("console", "note", "one\nline")
    assert [line[1:] for line in heard] == [
        ("uno", "board", "a"),
        ("uno", "board", "b"),
        ("console", "note", "one\ufffdline"),
    ]


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_a_nul_that_is_no_part_of_a_frame_stays_in_the_text(size):
    frame, splitter = Frame(1, 2, b"x"), Splitter()
    stream = b"a\0\0b\0" + frame.encode() * 2 + b"\0c"
    found = [i for at in range(0, len(stream), size) for i in splitter.feed(stream[at : at + size])]
    assert b"".join(item for item in found if isinstance(item, bytes)) == b"a\0\0b\0\0c"
    assert found.count(frame) == 2


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1 -2.5,+3e2", {"#1": 1, "#2": -2.5, "#3": 300}),
        ("x:1,y: .5 temp_2=7.", {"x": 1, "y": 0.5, "temp_2": 7}),
        ("nan ovf -inf 1e999 5", {"#5": 5}),
        ("booting 3", {}),
        ("12:30:05", {}),
        ("1.2.3", {}),
    ],
)
def test_numeric_lines(text, values):
    assert values_of(text) == values


def test_the_commonest_series_are_kept():
    series, samples = series_of([*(f"id{n}:1" for n in range(20)), "text", "x:1", "x:2"])
    assert (len(series), samples, series["x"]) == (MOST_SERIES, 22, [(20, 1), (21, 2)])
