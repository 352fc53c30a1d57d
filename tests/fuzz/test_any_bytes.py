"""Any bytes give a value or one of our own errors: no other exception, hang or huge allocation."""

import gzip
import io
import json
import re
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from damage import WORDS, briefly, damaged, value_or_our_error
from hypothesis import given
from hypothesis import strategies as st
from seeds import small_models

from tuiconsole.api import (
    InputError,
    Model,
    load_model,
    load_profile,
    read_examples,
    read_recordings,
)
from tuiconsole.boards import backups
from tuiconsole.boards.state import State
from tuiconsole.commands import script
from tuiconsole.commands.table import BY_NAME
from tuiconsole.home import SHIPPED
from tuiconsole.runs.checkpoint import Checkpoint
from tuiconsole.wire import messages as wire
from tuiconsole.wire.codec import Record
from tuiconsole.wire.frames import Frame, Splitter

STORED = Path(__file__).parents[1] / "stored"
RECORDS = [r for r in vars(wire).values() if isinstance(r, type) and issubclass(r, Record)]
MODELS = small_models()
STATES = [State(model.encode(), 1, bytes(range(40)), bytes(8)).encode() for model in MODELS]
ROWS = [[20 * i, i % 3 / 10, 0.5, 1.0] for i in range(12)]
LINES = "".join(f"{','.join(map(str, row))}\n" for row in ROWS)
SENSORS = [{"name": f"acc{axis}", "units": "g"} for axis in "XYZ"]
TEXTS = {
    "still.1.csv": [
        f"timestamp,accX (g),accY,accZ\n{LINES}",
        f"time (ms);accX;accY;accZ\n{LINES.replace(',', ';').replace('.', ',')}",
        "a,b,label\n" + '1,2.5,"x"\n3,4,y\n' * 3,
    ],
    "still.1.json": [
        json.dumps(
            {"payload": {"interval_ms": 20, "sensors": SENSORS, "values": [r[1:] for r in ROWS]}}
        ),
        json.dumps(
            [dict(zip(["timestamp", "accX", "accY", "accZ"], r, strict=True)) for r in ROWS]
        ),
    ],
}
IDX = struct.pack(">HBB3I", 0, 8, 3, 2, 2, 2) + bytes(8)
JSON_VALUES = st.recursive(
    st.none() | st.integers(-2, 3) | st.floats() | st.sampled_from(["", "weights", "piece1"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=3,
)


@st.composite
def reworded(draw, texts):
    """One of the texts, damaged anywhere, or with one of its values replaced."""
    samples = [text.encode() for text in texts]
    if draw(st.booleans()):
        return draw(damaged(samples, WORDS))
    text = draw(st.sampled_from(samples))
    value = draw(st.sampled_from(list(re.finditer(rb'"[^"\n]*"|[\d.]+|\[[^][]*\]', text))))
    return text[: value.start()] + draw(st.sampled_from(WORDS)) + text[value.end() :]


@st.composite
def damaged_archive(draw, raw):
    """Damaged as a file, or in one member under a checksum that is right."""
    if draw(st.booleans()):
        return draw(damaged([raw]))
    members = members_of(raw)
    name = draw(st.sampled_from(sorted(members)))
    head, rest = members[name][:70], members[name][70:]
    huge = head.replace(b"(", b"(" + b"9" * draw(st.sampled_from([9, 30])))
    changed = draw(damaged([head], WORDS[:8]) | st.just(huge))
    return archive_of(members | {name: changed + rest})


def members_of(raw):
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def archive_of(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def saved(save, **arrays):
    save(file := io.BytesIO(), **arrays)
    return file.getvalue()


CHECKPOINT = archive_of(
    members_of(Checkpoint(1, np.zeros(2, "f4"), {"1": State.decode(STATES[0])}).encode())
)
NPZ = archive_of(members_of(saved(np.savez, x=np.ones((4, 2, 2)), y=np.array(list("abab")))))


def written(path, content):
    path.write_bytes(content)
    return path


@briefly
@given(damaged([Frame(3, 9, bytes(300)).encode() * 2 + b"text\n"]), st.integers(1, 50))
def test_a_damaged_stream_gives_no_frame_that_was_not_sent(stream, size):
    splitter = Splitter()
    items = [i for at in range(0, len(stream), size) for i in splitter.feed(stream[at : at + size])]
    assert {item for item in items if isinstance(item, Frame)} <= {Frame(3, 9, bytes(300))}


@briefly
@given(damaged([bytes(120)]) | st.binary())
def test_messages(raw):
    for record in RECORDS:
        with value_or_our_error():
            record.decode(raw).encode()


@briefly
@given(st.lists(damaged([model.encode() for model in MODELS]), min_size=5, max_size=5))
def test_descriptions(raws):
    for raw in raws:
        with value_or_our_error():
            Model.decode(raw).encode()


@briefly
@given(damaged(STATES) | st.binary(max_size=12))
def test_states(raw):
    with value_or_our_error():
        state = State.decode(raw)
        assert state.encode() == raw
        state.with_news_of(State.decode(STATES[0])).with_origins_of([state])
        assert state.model.name


@briefly
@given(content=damaged([b"TCSTATE\1" + struct.pack("<I", 0x352441C2) + b"abc"]))
def test_backups(tmp_path, content):
    with value_or_our_error():
        assert backups.read(written(tmp_path / "a.state", content)) in (b"abc", b"")


def read_checkpoint(path, content):
    with value_or_our_error():
        checkpoint = Checkpoint.read(written(path, content))
        assert checkpoint.round >= 0 and checkpoint.notes.keys() is not None
        assert Checkpoint.read(written(path, checkpoint.encode())).states == checkpoint.states
        for state in checkpoint.states.values():
            state.encode()


@briefly
@given(content=damaged_archive(CHECKPOINT))
def test_checkpoints(tmp_path, content):
    read_checkpoint(tmp_path / "round.npz", content)


@briefly
@given(data=st.data(), value=JSON_VALUES)
def test_checkpoints_with_another_index(tmp_path, data, value):
    members = members_of(CHECKPOINT)
    whole = {"index": json.loads(np.load(io.BytesIO(members["index.npy"])).item())}
    table = data.draw(st.sampled_from([whole, whole["index"], whole["index"]["boards"]["1"]]))
    table[data.draw(st.sampled_from(sorted(table)))] = value
    index = saved(np.save, arr=np.bytes_(json.dumps(whole["index"])))
    read_checkpoint(tmp_path / "round.npz", archive_of(members | {"index.npy": index}))


@pytest.mark.parametrize("name", TEXTS)
@briefly
@given(data=st.data())
def test_tables_and_recordings(tmp_path, name, data):
    path = written(tmp_path / name, data.draw(reworded(TEXTS[name])))
    with value_or_our_error():
        assert all(np.isfinite(take.samples).all() for take in read_recordings(path).recordings)
    with value_or_our_error():
        assert np.isfinite(read_examples(path)[0].x).all()


def test_half_a_character_in_json_is_refused(tmp_path):
    text = TEXTS["still.1.json"][0].replace("sensors", "\\ud800")
    with pytest.raises(InputError, match="half of a character"):
        read_recordings(written(tmp_path / "still.1.json", text.encode()))


@briefly
@given(content=damaged([IDX, gzip.compress(IDX, mtime=0)]))
def test_idx_files(tmp_path, content):
    with value_or_our_error():
        read_examples(written(tmp_path / "train-images-idx3-ubyte", content))


@briefly
@given(content=damaged_archive(NPZ))
def test_npz_archives(tmp_path, content):
    with value_or_our_error():
        read_examples(written(tmp_path / "data.npz", content))


@pytest.mark.parametrize(("kind", "load"), [("models", load_model), ("boards", load_profile)])
@briefly
@given(data=st.data())
def test_profiles(tmp_path, kind, load, data):
    texts = [path.read_text() for path in sorted((SHIPPED / "profiles" / kind).glob("*.toml"))]
    with value_or_our_error():
        load(written(tmp_path / "mine.toml", data.draw(reworded(texts))))


@briefly
@given(
    st.sampled_from(sorted(BY_NAME)),
    st.lists(
        st.sampled_from([*(w.decode("latin-1") for w in WORDS), "on"]) | st.text(), max_size=4
    ),
)
def test_scripts(command, words):
    with value_or_our_error():
        script.parse(" ".join([command, *words]))
