import os

import numpy as np
import pytest

from tuiconsole.data.folder import read_recordings
from tuiconsole.data.notes import Notes
from tuiconsole.data.npz import read_npz
from tuiconsole.errors import InputError


def test_labels_of_bytes_are_never_merged_by_decoding(tmp_path):
    path, labels = tmp_path / "x.npz", np.array(["pré", "prè"])
    np.savez(path, x=np.eye(2), y=np.char.encode(labels, "utf-8"))
    assert sorted(read_npz(path, Notes())[0].classes.names) == ["prè", "pré"]
    np.savez(path, x=np.eye(2), y=np.char.encode(labels, "cp1252"))
    with pytest.raises(InputError, match=r"index 0: .* not UTF-8"):
        read_npz(path, Notes())


def test_a_file_name_in_another_encoding_is_called_that(write_recording):
    path = write_recording([[0, 0, 1]] * 9, os.fsdecode(b"caf\xe9.1.csv"))
    with pytest.raises(InputError, match=r"not UTF-8 .* rename it"):
        read_recordings(path)
