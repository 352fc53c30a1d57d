import re

import numpy as np
import pytest

from tuiconsole.data import lines
from tuiconsole.data.folder import read_recordings
from tuiconsole.errors import InputError

HEADER = "timestamp,accX,accY,accZ"
BODY = "980,0.125,-0.25,1\n1000,0.5,0,0.875\n1020,-0.125,0.25,1.125\n"
CLEAN = f"{HEADER}\n{BODY}"
VALUES = [[0.125, -0.25, 1], [0.5, 0, 0.875], [-0.125, 0.25, 1.125]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def quoted(text, delimiter=","):
    return re.sub(f"[^{delimiter}\n]+", r'"\g<0>"', text)


def with_column(name, cell):
    return f"{HEADER},{name}\n" + BODY.replace("\n", f",{cell}\n")


FORMS = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "quoted decimal commas": quoted(EUROPEAN, ";").replace(";", ","),
    "thousands points": EUROPEAN.replace("\n10", "\n1.0"),
    "thousands commas": quoted(CLEAN).replace('"10', '"1,0'),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": quoted(CLEAN),
    "titles": "Walk, left pocket\nRate,50\n\n" + CLEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "comments": f"# {CLEAN}# stopped\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n1020", f"\n{HEADER}\n1020"),
    "units row": f"{HEADER}\nms,g,g,g\n{BODY}",
    "cut short": CLEAN + "1040,0.2",
    "cut in a number": CLEAN + "1040,0.2,0,-",
    "no last line end": CLEAN.rstrip(),
    "upper case": CLEAN.upper(),
    "spellings": f"Time [ms],Accelerometer X (g),a_y,z-axis acceleration\n{BODY}",
    "full-width brackets": f"time,accX\uff08g\uff09,accY,accZ\n{BODY}",
    "minus signs": CLEAN.replace("-", "\u2212"),
    "reversed": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.split()),
    "extra numbers": with_column("accX_std", "NaN"),
    "extra text": with_column("remark", '"left, then\nright"'),
    "clock times": re.sub(
        r"\n(\d+)", lambda m: f"\n2024-05-01T12:00:{int(m[1]) / 1e3:06.3f}Z", CLEAN
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_saved_form_reads_like_the_clean_file(tmp_path, form, encoding):
    (tmp_path / "walk.1.csv").write_text(FORMS[form], encoding, newline="\r\n")
    dataset = read_recordings(tmp_path)
    assert (dataset.channels, dataset.rate_hz) == (("accX", "accY", "accZ"), 50)
    assert [recording.samples.tolist() for recording in dataset.recordings] == [VALUES]


@pytest.mark.parametrize("form", FORMS)
def test_the_size_of_a_block_changes_nothing(tmp_path, monkeypatch, form):
    monkeypatch.setattr(lines, "BLOCK_CHARACTERS", 9)
    (tmp_path / "walk.1.csv").write_text(FORMS[form], "utf-8")
    assert [each.samples.tolist() for each in read_recordings(tmp_path).recordings] == [VALUES]


def test_a_logger_may_leave_zeros_at_the_end(tmp_path):
    (tmp_path / "walk.1.csv").write_text(CLEAN + "1040,0" + "\0" * 500)
    assert read_recordings(tmp_path).recordings[0].samples.tolist() == VALUES


def test_columns_that_are_not_read_are_named(tmp_path):
    (tmp_path / "walk.1.csv").write_text(with_column("heat", "21"))
    assert "(heat): walk.1.csv" in str(read_recordings(tmp_path).notes)


def test_units_survive_a_windows_code_page(tmp_path):
    text = "time (µs);accZ (m/s²);gyrX (°/s);magX (µT)\n0;9,80665;2;30\n20000;9,80665;2;30\n"
    (tmp_path / "still.1.csv").write_text(text, "cp1252")
    dataset = read_recordings(tmp_path)
    assert dataset.rate_hz == 50
    np.testing.assert_allclose(dataset.recordings[0].samples, [[1, 2, 30]] * 2, rtol=1e-6)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1040,NaN,0,1", "not a finite number"),
        ("1040,0,-inf,1", "not a finite number"),
        ("1040,0,2e6,1", "past the limit"),
        ("1040,0,,1", "'accY' is empty"),
        ("1040,0,1_0,1", "not a number"),
        ("#DIV/0!,0,0,1", "not a number"),
        ("1040,0,1", "this row has 3"),
        ("1040,0,5,0,1", "this row has 5"),
        ("0,0,0,1", "time runs backwards"),
    ],
)
@pytest.mark.parametrize("block", [30, 1000])
def test_a_bad_row_is_named_by_file_and_line(tmp_path, monkeypatch, block, row, cause):
    monkeypatch.setattr(lines, "BLOCK_CHARACTERS", block)
    (tmp_path / "walk.1.csv").write_text(f"Title\n{CLEAN}\n{row}\n1060,0,0,1\n")
    with pytest.raises(InputError, match=f"walk.1.csv, line 7: .*{cause}"):
        read_recordings(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        (BODY, "no header"),
        (f"{HEADER}\nNaN,NaN,NaN,NaN\n{BODY}", "line 2"),
        (with_column("acc_x", "0"), "both name accX"),
        (with_column("temperature", "21").replace("0.5,", ""), "line 3.*this row has 4"),
        ("timestamp;load\n0;1,234\n20;1,250\n", "decimals or thousands"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "walk.1.csv").write_text(text)
    with pytest.raises(InputError, match=f"walk.1.csv.*{cause}"):
        read_recordings(tmp_path)
