import numpy as np
import pytest


@pytest.fixture
def write_recording(tmp_path):
    """Writes rows as a clean CSV file under tmp_path."""

    def write(rows, name="walk.1.csv", *, step=20, times=None, header=None):
        rows = np.asarray(rows, float)
        axes = ["accX", "accY", "accZ", "gyrX", "gyrY", "gyrZ"][: rows.shape[1]]
        times = np.arange(len(rows)) * step if times is None else times
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        header = header or ",".join(["timestamp", *axes])
        table = np.column_stack([times, rows])
        np.savetxt(path, table, "%.15g", ",", header=header, comments="", encoding="utf-8")
        return path

    return write
