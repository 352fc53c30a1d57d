import msgspec
import numpy as np
import pytest

from tuiconsole.data import limits
from tuiconsole.data.folder import read_recordings
from tuiconsole.data.summary import describe, summarise
from tuiconsole.errors import InputError

STILL = [[0, 0, 1, 1, 2, 3]] * 4


def test_sub_folders_are_wearers_and_strays_are_passed_over(tmp_path, write_recording):
    for name in ["bo/sit.1.csv", "bo/day2/Sit.2.CSV", "al/sit.1.csv", "al/cafe\u0301.1.csv"]:
        write_recording(STILL, name)
    for name in [".DS_Store", "al/._sit.1.csv", "README.txt"]:
        (tmp_path / name).write_bytes(b"\0\5\26\7")
    (tmp_path / "subjects.csv").write_text("name,age\nal,30\n")
    dataset = read_recordings(tmp_path)
    assert (dataset.wearers, dataset.labels) == (("al", "bo"), ("café", "sit"))
    assert len(dataset.recordings) == 4
    assert all(name in str(dataset.notes) for name in ["README.txt", "subjects.csv", "Sit"])


def test_channels_come_in_the_order_asked_for(write_recording):
    dataset = read_recordings(write_recording(STILL), channels=["gyrZ", "accZ"])
    samples = dataset.recordings[0].samples
    assert (dataset.channels, samples.tolist()) == (("gyrZ", "accZ"), [[3, 1]] * 4)
    assert samples.dtype == np.float32
    assert samples.flags.c_contiguous


def test_without_imu_channels_all_numeric_columns_are_read(tmp_path):
    (tmp_path / "a.1.csv").write_text("timestamp,flex,site,load\n0,1,arm,2\n10,3,arm,4\n")
    (tmp_path / "a.2.csv").write_text("timestamp,Load,Flex\n0,2,1\n10,4,3\n")
    dataset = read_recordings(tmp_path)
    assert (dataset.channels, dataset.rate_hz) == (("flex", "load"), 100)
    assert [each.samples.tolist() for each in dataset.recordings] == [[[1, 2], [3, 4]]] * 2


@pytest.mark.parametrize("channels", [None, ["accX", "gyrX"]])
def test_a_missing_channel_is_an_error(tmp_path, write_recording, channels):
    write_recording([[0, 0, 1]] * 4, "sit.1.csv")
    write_recording(STILL, "sit.2.csv")
    with pytest.raises(InputError, match=r"sit.1.csv.*no column for gyrX"):
        read_recordings(tmp_path, channels=channels)


def test_the_fingerprint_follows_content_and_not_place(write_recording):
    def fingerprint(*arguments, **options):
        return read_recordings(write_recording(*arguments, **options)).fingerprint

    original = fingerprint(STILL, "here/sit.1.csv")
    assert original == fingerprint(STILL, "there/sit.1.csv")
    assert original != fingerprint(STILL, "here/lie.1.csv")
    assert original != fingerprint(STILL, "here/sit.1.csv", step=10)
    assert original != fingerprint([[0, 0, 1, 1, 2, 4]] * 4, "here/sit.1.csv")


def test_a_label_with_a_control_character_is_refused(write_recording):
    with pytest.raises(InputError, match="control character") as refusal:
        read_recordings(write_recording(STILL, "sit\x1b[2J.1.csv"))
    assert str(refusal.value).isprintable()


def test_missing_and_empty_folders_are_refused(tmp_path):
    with pytest.raises(InputError, match="absent cannot be read"):
        read_recordings(tmp_path / "absent")
    with pytest.raises(InputError, match="no recordings"):
        read_recordings(tmp_path)


@pytest.mark.parametrize(
    "limit", ["MAX_FILE_BYTES", "MAX_TOTAL_BYTES", "MAX_FOLDER_ENTRIES", "MAX_VALUES"]
)
def test_limits_are_enforced(tmp_path, write_recording, monkeypatch, limit):
    write_recording(STILL, "al/sit.1.csv")
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="limit of 1 "):
        read_recordings(tmp_path)


def test_the_summary_counts_and_averages(tmp_path, write_recording):
    write_recording([[0, 0, 1]] * 6, "al/sit.1.csv")
    write_recording([[1, 0, 0]] * 2, "al/lie.1.csv")
    summary = summarise(read_recordings(tmp_path))
    shown = msgspec.to_builtins(summary)
    assert shown["classes"]["sit"] == {"recordings": 1, "samples": 6}
    assert shown["means"] == {"accX": 0.25, "accY": 0, "accZ": 0.75}
    assert ["accZ", "0.7500", "g"] in [line.split() for line in describe(summary).splitlines()]
