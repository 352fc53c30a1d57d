import gzip
import struct
import zipfile

import numpy as np
import pytest

from tuiconsole.data import limits
from tuiconsole.data.examples import Examples, align, holds_examples, read_examples
from tuiconsole.errors import InputError

IMAGES = np.arange(18, dtype=np.uint8).reshape(3, 2, 3)
ROWS = np.array([[1.5, 2], [3, 4], [5, 6]])


def idx(values):
    values = np.asarray(values, np.uint8)
    return struct.pack(f">HBB{values.ndim}I", 0, 8, values.ndim, *values.shape) + values.tobytes()


@pytest.fixture
def npz(tmp_path):
    def write(**arrays):
        np.savez_compressed(tmp_path / "set.npz", **arrays)
        return tmp_path / "set.npz"

    return write


@pytest.fixture
def table(tmp_path):
    def write(text, name="set.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("ending", ["-idx{}-ubyte", ".idx{}-ubyte", "-idx{}-ubyte.gz"])
def test_idx_folder_and_file(tmp_path, ending):
    pack = gzip.compress if ending.endswith(".gz") else bytes
    for name, images, labels in [("train", IMAGES, [10, 2, 9]), ("t10k", IMAGES[:1], [9])]:
        (tmp_path / f"{name}-images{ending.format(3)}").write_bytes(pack(idx(images)))
        (tmp_path / f"{name}-labels{ending.format(1)}").write_bytes(pack(idx(labels)))
    assert holds_examples(tmp_path)
    data, test = read_examples(tmp_path)
    assert data.x.dtype == np.uint8
    assert data.x.tolist() == IMAGES[..., None].tolist()
    assert data.labels == test.labels == ("2", "9", "10")
    assert (data.y.tolist(), test.y.tolist()) == ([2, 0, 1], [1])
    alone, none = read_examples(tmp_path / f"train-images{ending.format(3)}")
    assert (alone.fingerprint, none) == (data.fingerprint, None)
    assert test.fingerprint != data.fingerprint


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (idx(IMAGES)[:-2], "cut short by at least 2 bytes"),
        (gzip.compress(idx(IMAGES))[:-5], "cut short or damaged"),
        (idx(IMAGES) + b"!", "longer than its header"),
        (idx(IMAGES[:2]), "3 labels for 2 examples"),
        (idx(IMAGES[:0]), "no examples"),
        (b"<html>", "does not begin as an IDX file"),
        (gzip.compress(struct.pack(">4I", 0x803, 2**31, 28, 28)), "past the limit"),
    ],
    ids=range(7),
)
def test_bad_idx(tmp_path, content, message):
    (tmp_path / "a-images-idx3-ubyte").write_bytes(content)
    (tmp_path / "a-labels-idx1-ubyte").write_bytes(idx([1, 2, 3]))
    with pytest.raises(InputError, match=message):
        read_examples(tmp_path)


@pytest.mark.parametrize(
    ("x", "y", "labels", "names"),
    [
        ("x", "label", [1, 0, 1], ("0", "1")),
        ("X", "y", [[1.0], [-1.0], [1.0]], ("-1", "1")),
        ("X_train", "Y_train", [[0, 1], [1, 0], [0, 1]], ("0", "1")),
        ("images", "labels", ["dog", "cat", "dog"], ("cat", "dog")),
        ("x", "y", [b"dog", b"cat", b"dog"], ("cat", "dog")),
    ],
)
def test_npz_names_and_labels(npz, x, y, labels, names):
    data, test = read_examples(npz(**{x: np.asfortranarray(ROWS), y: labels}))
    assert data.x.dtype == np.float32 and data.x.flags.c_contiguous
    assert data.x.tolist() == ROWS.tolist()
    assert (data.labels, data.y.tolist(), test) == (names, [1, 0, 1], None)


def test_npz_with_a_test_set_and_channels_first(npz):
    x = np.arange(2 * 3 * 5 * 6, dtype=np.uint8).reshape(2, 3, 5, 6)
    data, test = read_examples(npz(x_train=x, y_train=[3, 7], x_test=x[:1], y_test=[7]))
    assert data.x[1, 4, 2].tolist() == x[1, :, 4, 2].tolist()
    assert (test.x.shape, test.y.tolist(), test.labels) == ((1, 5, 6, 3), [1], ("3", "7"))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": [[1], [np.nan]]}, "set.npz, array x, index 1: the value nan"),
        ({"x": [[1e300]]}, "index 0: the value 1e.300"),
        ({"x": ROWS, "y": [0, 1, np.nan]}, "array y, index 2: the label is missing"),
        ({"x": ROWS, "y": [0, 0.5, 1]}, "index 1: the label 0.5"),
        ({"x": ROWS, "y": [[0, 1], [1, 1], [1, 0]]}, "index 1: the label is not one 1"),
        ({"x": ROWS, "y": np.array([1, 2, None])}, "pickled"),
        ({"x": ROWS, "x_test": ROWS.T}, "are 3 float32, but the others are 2 float32"),
        ({"x": np.ones(1001), "y": np.arange(1001)}, "limit of 1,000 classes"),
        ({"x": ["a"]}, "not real numbers"),
        ({"weights": ROWS}, "it holds weights"),
    ],
)
def test_bad_npz(npz, arrays, message):
    with pytest.raises(InputError, match=message):
        read_examples(npz(**arrays))


def test_npz_cut_anywhere(npz):
    path = npz(x=ROWS)
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut short"):
            read_examples(path)


@pytest.mark.parametrize(("count", "message"), [(limits.MAX_VALUES + 1, "limit"), (9, "cut short")])
def test_npz_is_judged_by_its_header(tmp_path, count, message):
    header = {"descr": "|u1", "fortran_order": False, "shape": (count,)}
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("x.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match=message):
        read_examples(tmp_path / "a.npz")


@pytest.mark.parametrize(
    "text",
    [
        "a,b,label\n1.5,2,10\n3,4,9\n5,6,10\n",
        "My data\n\nID;Class;a;b\n1;10,0;1,5;2\n2;9,0;3;4\n\n3;10,0;5;6\n",
        ",a,b,TARGET\n0,1.5,2,1.0e+01\n1,3,4,9.0e+00\n2,5,6,1.0e+01\n",
        "a\tb\tremark\ty\n1.5\t2\tfine\t10\n3\t4\t\t9\n5\t6\todd\t10\n",
    ],
)
def test_table_forms(table, text):
    assert holds_examples(table(text))
    data, _ = read_examples(table(text))
    assert (data.x.tolist(), data.features) == (ROWS.tolist(), ("a", "b"))
    assert (data.labels, data.y.tolist()) == (("9", "10"), [1, 0, 1])


def test_table_labels_differ_only_in_case(table):
    data, _ = read_examples(table("a,label\n1,dog\n2,Dog\n3,cat\n4,ｄｏｇ\n"))
    assert (data.labels, data.y.tolist()) == (("cat", "dog"), [1, 1, 0, 1])
    assert data.notes == (
        "Label Dog was read as dog: set.csv",
        "Labels that occur only once may be mistyped (cat): set.csv",
    )


def test_an_axis_is_no_label(table):
    data, _ = read_examples(table("x,y,z\n1,2,3\n"))
    assert (data.x.tolist(), data.y, data.labels) == ([[1, 2, 3]], None, ())


@pytest.mark.parametrize("row", ["NaN,2,a", "1,,a", "1,2,", "1,2,NaN", "1,2,a,4", "1e39,2,a"])
def test_bad_rows_name_their_line(table, row):
    with pytest.raises(InputError, match=r"set\.csv, line 4: "):
        read_examples(table(f"p,q,label\n1,2,a\n\n{row}\n3,4,b\n"))


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("walk.1.csv", "p,q,r", False),
        ("walk.csv", "timestamp,q,r", False),
        ("walk.csv", "accX,accY,accZ", False),
        ("walk.csv", "timestamp,accX,label", False),
        ("cards.csv", "Time,V1,Class", True),
        ("cards.v2.csv", "p,q,label", True),
        ("cards.csv", "p,q,r", True),
    ],
)
def test_recordings_are_told_from_examples(table, tmp_path, name, header, expected):
    assert holds_examples(table(f"{header}\n1,2,3\n", name)) is expected
    assert not holds_examples(tmp_path)


def test_align():
    test = Examples(ROWS.astype("f4"), np.array([0, 1, 0]), ("b", "c"), (), ("q", "p"))
    data = Examples(test.x, np.array([0, 1, 2]), ("a", "b", "c"), (), ("P", "q"))
    aligned = align(test, data)
    assert (aligned.y.tolist(), aligned.labels) == ([1, 2, 1], data.labels)
    assert aligned.x.tolist() == ROWS[:, ::-1].tolist() and aligned.x.flags.c_contiguous
    assert align(test, ["c", "b"]).y.tolist() == [1, 0, 1]
    assert align(test, Examples(test.x, None, ())).labels == ("b", "c")
    with pytest.raises(InputError, match="label c, which is not among a, b"):
        align(test, ["a", "b"])
    with pytest.raises(InputError, match="no column for r"):
        align(test, Examples(test.x, None, (), (), ("p", "r")))


@pytest.mark.parametrize("units", ["-,$,", "kg,[cm],-"])
def test_a_row_of_units_is_no_example(table, units):
    data, _ = read_examples(table(f"a,b,species\n{units}\n1,2,cat\n3,4,dog\n"))
    assert (data.x.tolist(), data.labels) == ([[1, 2], [3, 4]], ("cat", "dog"))


@pytest.mark.parametrize(
    ("code", "letter"), [(0x09, "b"), (0x0B, "h"), (0x0C, "i"), (0x0D, "f"), (0x0E, "d")]
)
def test_every_type_of_idx_is_read_big_endian(tmp_path, code, letter):
    path = tmp_path / "a-images-idx2"
    path.write_bytes(struct.pack(f">HBB2I4{letter}", 0, code, 2, 2, 2, 1, -2, 100, 7))
    (tmp_path / "a-labels-idx1").write_bytes(idx([0, 1]))
    assert read_examples(path)[0].x.tolist() == [[1, -2], [100, 7]]
