import numpy as np
import pytest

from tuiconsole.data.folder import read_recordings
from tuiconsole.errors import InputError

ROWS = np.arange(500)


def tone(hz, milliseconds):
    return np.sin(2 * np.pi * hz * milliseconds / 1000)[:, None]


@pytest.mark.parametrize(
    ("times", "rate_hz"),
    [
        (ROWS * 20, 50),
        (ROWS * 16, 62.5),
        (ROWS * 1000 // 119, 119),
        (np.rint(ROWS * 1.25), 800),
        (ROWS * 20 + 1_700_000_000_000 + np.random.default_rng(0).integers(-4, 5, 500), 50),
        (ROWS // 2 * 40, 50),
        (np.arange(501) // 5 * 100 + np.arange(501) % 5, 50),
    ],
    ids=["even", "fractional", "truncated", "rounded", "jittered", "shared", "bursts"],
)
def test_data_at_the_rate_stays_bit_identical(write_recording, times, rate_hz):
    values = tone(3, np.arange(len(times)) * 20).round(4)
    path = write_recording(values, times=times)
    for asked in (None, rate_hz):
        dataset = read_recordings(path, rate_hz=asked)
        assert dataset.rate_hz == rate_hz
        np.testing.assert_array_equal(dataset.recordings[0].samples, values.astype(np.float32))


@pytest.mark.parametrize("own_hz", [20, 62.5, 100, 119, 400])
def test_resampling_keeps_slow_motion_and_drops_what_would_alias(write_recording, own_hz):
    times = np.arange(int(own_hz * 6) + 1) * 1000 / own_hz
    values = tone(3, times) + (tone(29, times) if own_hz > 50 else 0)
    dataset = read_recordings(write_recording(values, times=times), rate_hz=50)
    samples = dataset.recordings[0].samples
    assert len(samples) == 301
    np.testing.assert_allclose(samples[40:-40], tone(3, ROWS[40:261] * 20), atol=0.004)
    assert f"Resampled from {own_hz} Hz to 50 Hz: walk.1.csv" in dataset.notes


def test_the_minority_is_resampled_to_the_rate_of_most_rows(tmp_path, write_recording):
    write_recording([[0, 0, 1]] * 50, "sit.1.csv")
    write_recording([[0, 0, 1]] * 3, "sit.2.csv", step=10)
    dataset = read_recordings(tmp_path)
    assert dataset.rate_hz == 50
    np.testing.assert_allclose(dataset.recordings[1].samples, [[0, 0, 1]] * 2, atol=1e-6)


def test_a_gap_splits_the_recording(write_recording):
    path = write_recording(tone(1, ROWS), times=ROWS * 20 + (ROWS >= 200) * 3000)
    dataset = read_recordings(path, rate_hz=50)
    assert [len(recording.samples) for recording in dataset.recordings] == [200, 300]
    assert "gaps" in str(dataset.notes)


def test_a_few_lost_samples_are_filled_in_and_noted(write_recording):
    times = np.delete(ROWS * 20, [100, 300, 301])
    dataset = read_recordings(write_recording(tone(0.5, times), times=times))
    np.testing.assert_allclose(dataset.recordings[0].samples, tone(0.5, ROWS * 20), atol=0.005)
    assert "interpolated" in str(dataset.notes)


def test_without_timestamps_the_rate_must_be_given(tmp_path):
    (tmp_path / "sit.1.csv").write_text("accX,accY,accZ\n0,0,1\n0,0,1\n")
    assert "50 Hz was assumed" in str(read_recordings(tmp_path, rate_hz=50).notes)
    with pytest.raises(InputError, match=r"sit.1.csv: the rate is unknown"):
        read_recordings(tmp_path)


@pytest.mark.parametrize(
    ("step", "rate_hz", "cause"),
    [(0, 50, "same timestamp"), (20, 0, "above 0"), (20, 1e9, "too far")],
)
def test_impossible_rates_are_refused(write_recording, step, rate_hz, cause):
    with pytest.raises(InputError, match=cause):
        read_recordings(write_recording([[0, 0, 1]] * 5, step=step), rate_hz=rate_hz)
