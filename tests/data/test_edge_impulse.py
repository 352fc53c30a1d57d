import json
import unicodedata

import numpy as np
import pytest

from tuiconsole.data.folder import read_recordings
from tuiconsole.errors import InputError

ROWS = [[0.125, -0.25, 1], [0.5, 0, 0.875], [-0.125, 0.25, 1.125], [0, 0, 1]]


def sensors(names=("accX", "accY", "accZ"), units="g"):
    return [{"name": name, "units": units} for name in names]


def payload(**changes):
    return {"device_type": "T", "interval_ms": 16, "sensors": sensors(), "values": ROWS} | changes


def signed(indent=None, **changes):
    document = {"protected": {"ver": "v1"}, "signature": "0", "payload": payload(**changes)}
    return json.dumps(document, indent=indent)


def write(folder, name, text=None):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text or signed())


def listing(*files):
    entries = [dict(zip(("path", "category", "label"), file, strict=True)) for file in files]
    return json.dumps({"version": 1, "files": entries})


def label(name):
    return {"type": "label", "label": name}


def stretches(*bounds):
    return [dict(zip(("startIndex", "endIndex", "label"), b, strict=True)) for b in bounds]


FORMS = {
    "nested": signed(),
    "indented": signed(2),
    "flat": signed(values=np.ravel(ROWS).tolist()),
    "no envelope": json.dumps(payload()),
    "m/s2": signed(values=np.multiply(ROWS, 9.80665).tolist(), sensors=sensors(units="m/s²")),
    "no units": signed(values=np.multiply(ROWS, 9.80665).tolist(), sensors=sensors(units="N/A")),
    "bare names": signed(sensors=["accX", "accY", "accZ"]),
    "quoted numbers": signed(values=np.array(ROWS).astype(str).tolist(), interval_ms="16"),
    "upper case": signed().upper(),
    "reordered": signed(values=np.fliplr(ROWS).tolist(), sensors=sensors()[::-1]),
    "extra sensor": signed(values=[[None, *r] for r in ROWS], sensors=["heat", *sensors()]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_saved_form_reads_like_the_clean_file(tmp_path, form, encoding):
    (tmp_path / "wave.3r7u.ingestion-5c4b.json").write_text(FORMS[form], encoding, newline="\r\n")
    dataset = read_recordings(tmp_path)
    assert (dataset.labels, dataset.rate_hz) == (("wave",), 62.5)
    assert dataset.channels == ("accX", "accY", "accZ")
    np.testing.assert_allclose(dataset.recordings[0].samples, ROWS, rtol=1e-6)


def test_one_sensor_has_flat_values(tmp_path):
    write(tmp_path, "bent.1.json", signed(sensors=sensors(["flex"], "N/A"), values=[1, 2, 3]))
    dataset = read_recordings(tmp_path)
    assert dataset.channels == ("flex",)
    assert (dataset.recordings[0].samples.tolist(), dataset.notes) == ([[1], [2], [3]], ())


def test_json_and_csv_give_the_same_data(tmp_path, write_recording):
    write(tmp_path, "a/walk.1.json")
    write_recording(ROWS, "b/walk.1.csv", step=16)
    first, second = (read_recordings(tmp_path / name, rate_hz=50) for name in "ab")
    assert (first.fingerprint, first.rate_hz) == (second.fingerprint, 50)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([0, 1], "this row has 2 values"),
        (7, "no list"),
        ([0, "x", 1], "'accY' holds 'x'"),
        ([0, True, 1], "'accY' holds True"),
        ([0, None, 1], "not a finite number"),
        ([0, float("nan"), 1], "not a finite number"),
        ([0, 2e6, 1], "past the limit"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tmp_path, row, cause):
    write(tmp_path, "walk.1.json", signed(values=[*ROWS, row]).replace("], ", "],\n"))
    with pytest.raises(InputError, match=f"walk.1.json, line 6, row 5 of `values`: .*{cause}"):
        read_recordings(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (signed()[:-20], "line 1: .*cut short"),
        ("[1, 2]", "no Edge Impulse recording"),
        ("[" * 100_000, "nested too deeply"),
        (signed(values=[]), "no list of readings"),
        (signed(values=[1, 2, 3, 4]), "do not fill rows of 3"),
        (signed(sensors=[]), "no column holds"),
        (signed(sensors=[{"units": "g"}]), "name"),
        (signed(interval_ms=0), "gives no rate"),
        (signed(interval_ms=None), "--read rate="),
        (signed(interval_ms=0.02), "--units time=s"),
        (signed(sensors=sensors(units="m/s2")), "--units acc=g"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    write(tmp_path, "walk.1.json", text)
    with pytest.raises(InputError, match=f"walk.1.json.*{cause}"):
        read_recordings(tmp_path)


def test_an_export_has_its_labels_and_its_test_set(tmp_path):
    files = [
        ("training/a.1.ingestion-x.json", "training", label("v1.2 walk")),
        ("training/caf\u00e9.2.json", "training", label("sit")),
        ("training/b.3.json", "training", {"type": "unlabeled"}),
        ("training/moved.4.json", "testing", label("sit")),
        ("testing/sit.5.json", "testing", None),
    ]
    for name, *_ in files:
        write(tmp_path, unicodedata.normalize("NFD", name))
    write(tmp_path, "info.labels", listing(*files, ("gone.json", "training", label("x"))))
    write(tmp_path, "metadata.json", '{"project": 7}')
    write(tmp_path, "training/sit.6.cbor")
    dataset = read_recordings(tmp_path)
    assert [r.label for r in dataset.recordings] == ["sit", "v1.2 walk"]
    assert [r.path.name for r in dataset.test.recordings] == ["moved.4.json", "sit.5.json"]
    assert dataset.wearers == (tmp_path.name,)
    assert all(n in str(dataset.notes) for n in ["gone.json", "metadata.json", "cbor", "b.3.json"])
    assert read_recordings(tmp_path, units={"label": "name"}).labels == ("a", "b", "café")


def test_the_test_folder_of_an_export_can_be_read_alone(tmp_path):
    write(tmp_path, "testing/a.1.json")
    write(tmp_path, "testing/info.labels", listing(("a.1.json", "testing", label("sit"))))
    for path in (tmp_path / "testing", tmp_path / "testing/a.1.json"):
        dataset = read_recordings(path)
        assert (dataset.labels, dataset.test) == (("sit",), None)


@pytest.mark.parametrize("name", ["info.labels", "structured_labels.labels"])
def test_stretches_of_one_file_have_their_own_labels(tmp_path, name):
    def read(labels):
        several = listing(("a.1.json", "training", {"type": "multi-label", "labels": labels}))
        structured = json.dumps({"version": 1, "structuredLabels": {"a.1.json": labels}})
        write(tmp_path, name, several if name == "info.labels" else structured)
        return read_recordings(tmp_path).recordings

    write(tmp_path, "a.1.json")
    found = read(stretches((0, 1, "sit"), (2, 3, "walk")))
    assert [(r.label, r.samples.tolist()) for r in found] == [("sit", ROWS[:2]), ("walk", ROWS[2:])]
    with pytest.raises(InputError, match="outside its 4 rows"):
        read(stretches((0, 64, "sit")))


def test_a_newer_listing_is_refused(tmp_path):
    write(tmp_path, "a.1.json")
    write(tmp_path, "info.labels", '{"version": 2}')
    with pytest.raises(InputError, match="version 2"):
        read_recordings(tmp_path)
