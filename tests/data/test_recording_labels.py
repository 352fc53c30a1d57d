import numpy as np
import pytest

from tuiconsole.data import limits
from tuiconsole.data.examples import holds_examples, read_examples
from tuiconsole.data.folder import read_recordings
from tuiconsole.errors import InputError

STILL = [[0, 0, 1]] * 4


def found(path, **options):
    """Wearer and label of each recording; the folder's own name is left out."""
    recordings = read_recordings(path, **options).recordings
    return " ".join(f"{r.wearer}/{r.label}".removeprefix(f"{path.name}/") for r in recordings)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("walk/1 walk/2 sit/1", "sit walk walk"),
        ("left/rec_1 right/rec_1", "left right"),
        ("left/sample.1 right/sample.1", "left right"),
        ("left/left.1 right/right.1", "left right"),
        ("left/left_a right/right_b", "left right"),
        ("walk/al sit/al walk/bo", "sit walk walk"),
        ("al/walk al/sit bo/walk", "al/sit al/walk bo/walk"),
        ("user1/left user2/right", "user1/left user2/right"),
        ("al/left/1 al/right/1 bo/left/1", "al/left al/right bo/left"),
        ("walk/al/1 sit/al/1 sit/bo/1", "al/sit al/walk bo/sit"),
        ("wlk_7/sub_1 wlk_8/sub_1 dws_1/sub_1", "dws wlk wlk"),
        ("al/0.1 al/1.1 bo/0.1", "al/0 al/1 bo/0"),
        ("al/left.1 bo/left.1", "al/left bo/left"),
        ("left_01 left_02 right-1", "left left right"),
        ("left left(2) right", "left left right"),
        ("gesture1 gesture2", "gesture1 gesture2"),
        ("digit1 digit2 none", "digit1 digit2 none"),
        ("train/walk/1 train/sit/1 test/sit/2 val/sit/3", "sit walk"),
    ],
)
def test_labels_are_found_in_the_names_of_files_or_folders(
    tmp_path, write_recording, names, expected
):
    for name in names.split():
        write_recording(STILL, f"{name}.csv")
    assert found(tmp_path) == expected


def test_where_either_could_be_the_label_an_option_or_the_model_decides(tmp_path, write_recording):
    for name in ["left/al.csv", "right/bo.csv"]:
        write_recording(STILL, name)
    with pytest.raises(InputError, match=r"al.csv .*--read label=name or --read label=folder"):
        found(tmp_path)
    assert found(tmp_path, units={"label": "name"}) == "left/al right/bo"
    assert found(tmp_path, units={"Label": "Folder"}) == "left right"
    assert found(tmp_path, labels=["Left", "right", "up"]) == "left right"
    (tmp_path / "tuiconsole.toml").write_text('label = "folder"\r\n', "utf-16")
    assert found(tmp_path) == "left right"
    assert found(tmp_path, units={"label": "name"}) == "left/al right/bo"


def series(*stretches, header="time,accX,accY,accZ,label", restart=True):
    """20 rows for each stretch, whose accX counts the stretches in eighths."""
    lines = [header]
    for number, cells in enumerate(stretches):
        start = 0 if restart else number * 400
        lines += [f"{start + row * 20},{number / 8},0,1,{cells}" for row in range(20)]
    return "\n".join(lines) + "\n"


def contents(dataset):
    return [(r.label, len(r.samples), r.samples[:, 0].mean() * 8) for r in dataset.recordings]


TABLE = series("walk", "café", "walk", restart=False)
FORMS = {
    "one clock": TABLE,
    "a clock for each": series("walk", "café", "walk"),
    "decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "tabs": TABLE.replace(",", "\t"),
    "titles and blank rows": "Study 3\n\n" + TABLE.replace("\n", "\n,,,,\n"),
    "quoted": TABLE.replace("walk", ' "walk"'),
    "padded": TABLE.replace("walk\n", " walk \n", 3),
    "letter case": TABLE.replace("label", "Activity")
    .replace("walk", "Walk", 3)
    .replace("Walk", "walk", 1),
    "decomposed accents": TABLE.replace("é", "e\u0301", 5),
    "label first": "\n".join(",".join(line.split(",")[::-1]) for line in TABLE.split()),
    "commented row": TABLE.replace("\n400,", "\n# 390,0,0,1,other\n400,"),
    "cut short": TABLE + "1200,0.2",
    "cut before the label": TABLE + "1200,0.2,0,1,",
}


@pytest.mark.parametrize("form", FORMS)
def test_one_table_is_cut_where_its_label_changes(tmp_path, form):
    (path := tmp_path / "study.csv").write_text(FORMS[form], "utf-16", newline="\r\n")
    assert not holds_examples(path)
    dataset = read_recordings(path)
    assert contents(dataset) == [("café", 20, 1), ("walk", 20, 0), ("walk", 20, 2)]
    assert (dataset.rate_hz, dataset.channels) == (50, ("accX", "accY", "accZ"))


def test_trials_restarts_and_unlabelled_rows_end_a_recording(tmp_path):
    (path := tmp_path / "study.csv").write_text(series("sit", "sit", "", "1.0", "1"))
    dataset = read_recordings(path)
    assert contents(dataset) == [("1", 20, 3), ("1", 20, 4), ("sit", 20, 0), ("sit", 20, 1)]
    assert "without a label" in str(dataset.notes)
    path.write_text(series("sit,1", "sit,2", header="t,ax,ay,az,class,Trial", restart=False))
    assert contents(read_recordings(path)) == [("sit", 20, 0), ("sit", 20, 1)]


def test_a_column_names_the_wearers_even_if_their_rows_alternate(tmp_path):
    header, *rows = series("sit,al", "sit,bo", header="t,ax,ay,az,label,Subject_ID").split()
    rows.sort(key=lambda row: int(row.split(",")[0]))
    (path := tmp_path / "study.csv").write_text("\n".join([header, *rows]))
    assert found(path) == "al/sit bo/sit"
    assert contents(read_recordings(path)) == [("sit", 20, 0), ("sit", 20, 1)]


def test_options_name_the_columns(tmp_path):
    (path := tmp_path / "study.csv").write_text(series("3,al", header="t,p,q,r,Phase,who"))
    stated = {"label": "phase", "wearer": "who"}
    assert found(path, units=stated) == "al/3"
    assert read_recordings(path, units=stated).channels == ("p", "q", "r")
    assert read_examples(path, stated)[0].features == ("t", "p", "q", "r")
    with pytest.raises(InputError, match="no column 'stage' among t, p"):
        found(path, units={"label": "stage"})


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(("1", "2"), "a b"), (("x", "x"), "a b"), (("", ""), "a b"), (("sit", "lie"), "lie sit")],
)
def test_a_column_outranks_the_name_unless_it_adds_nothing(tmp_path, cells, expected):
    for name, cell in zip("ab", cells, strict=True):
        (tmp_path / f"{name}.1.csv").write_text(series(cell, header="t,p,q,r,label"))
    assert found(tmp_path) == expected
    assert read_recordings(tmp_path).channels == ("p", "q", "r")
    assert found(tmp_path, units={"label": "name"}) == "a b"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("410,0,0,1,0.5", "--read label=name"),
        ("410,0,0,1,a\x07b", "control"),
        ("0,0,0,1,café", "backwards"),
    ],
)
def test_a_bad_row_of_a_labelled_table_is_named(tmp_path, row, cause):
    (tmp_path / "study.csv").write_text(TABLE.replace("\n420,", f"\n{row}\n420,"))
    with pytest.raises(InputError, match=f"study.csv, line 23: .*{cause}"):
        read_recordings(tmp_path)


def test_the_number_of_recordings_in_a_table_is_limited(tmp_path, monkeypatch):
    (tmp_path / "study.csv").write_text(TABLE)
    monkeypatch.setattr(limits, "MAX_RECORDINGS", 2)
    with pytest.raises(InputError, match=r"limit of 2 recordings.*--read rows=examples"):
        read_recordings(tmp_path)


def test_a_time_series_is_told_from_a_table_of_features(tmp_path):
    path = tmp_path / "study.csv"
    uneven = np.cumsum(np.random.default_rng(0).integers(0, 5, 40))
    for text, expected in [
        (series("a", "b", header="time,p,q,r,label"), False),
        (series("a", "b", header="n,accX,accY,accZ,label"), False),
        (series("a", "b", header="n,p,q,r,label"), True),
        ("Time,V1,Class\n" + "".join(f"{time},1,0\n" for time in uneven), True),
    ]:
        path.write_text(text)
        assert holds_examples(path) is expected
        assert holds_examples(path, {"rows": "examples"})
        assert not holds_examples(path, {"rows": "samples"})


def test_options_settle_the_decimal_mark_and_the_rate(tmp_path):
    (tmp_path / "press.1.csv").write_text("load;flex\n1,234;1\n1,250;2\n")
    with pytest.raises(InputError, match=r"line 2.*--read decimal=comma"):
        read_recordings(tmp_path)
    with pytest.raises(InputError, match=r"press.1.csv.*--read rate="):
        read_recordings(tmp_path, units={"decimal": "comma"})
    for mark, last in [("comma", 1.25), ("point", 1250)]:
        dataset = read_recordings(tmp_path, units={"decimal": mark, "rate": 62.5})
        assert (dataset.rate_hz, dataset.recordings[0].samples[1, 0]) == (62.5, last)


@pytest.mark.parametrize(
    "stated", [{"acc": 1}, {"rate": 0}, {"rate": "x"}, {"rows": ""}, {"a": "b"}]
)
def test_a_bad_option_is_refused(write_recording, stated):
    with pytest.raises(InputError, match="--read"):
        read_recordings(write_recording(STILL), units=stated)


def test_text_files_are_recordings_only_if_they_look_so(tmp_path, write_recording):
    write_recording(STILL, "sit.1.txt")
    (tmp_path / "notes.v2.txt").write_text("time spent\n3 days\nor so\n")
    assert found(tmp_path) == "sit"


def test_a_last_number_that_may_be_cut_is_noted(tmp_path):
    rows = "".join(f"\n{row * 20},0.125" for row in range(20))
    (tmp_path / "press.1.csv").write_text(f"time,load{rows[:-1]}")
    assert "may be cut" in str(read_recordings(tmp_path).notes)


def test_a_mistyped_label_is_noted(tmp_path):
    (tmp_path / "study.csv").write_text(TABLE.replace("walk", "walk.", 1), "utf-8")
    assert "label walk. has under 10 rows" in str(read_recordings(tmp_path).notes)
