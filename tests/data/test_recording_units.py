import numpy as np
import pytest

from tuiconsole.data.folder import read_recordings
from tuiconsole.errors import InputError

SECONDS = np.arange(400) / 50
ZERO = np.zeros_like(SECONDS)
WAVE = np.sin(2 * np.pi * SECONDS)
NOISE = np.random.default_rng(0).normal(size=(400, 6))
ANGLE = 0.8 * np.sin(2 * SECONDS)

STILL = [0, 0, 1, 0, 0, 0] + NOISE * [0.01, 0.01, 0.01, 0.3, 0.3, 0.3]
TILTING = np.column_stack(
    [ZERO, np.sin(ANGLE), np.cos(ANGLE), np.degrees(1.6 * np.cos(2 * SECONDS)), ZERO, ZERO]
)
WALKING = np.column_stack([ZERO, ZERO, 1 + 0.6 * WAVE, 120 * WAVE, ZERO, ZERO])
GRAVITY_FREE = WALKING - [0, 0, 1, 0, 0, 0]
VIBRATING = [0, 0, 1, 0, 0, 0] + NOISE * [0.5, 0.5, 0.5, 2, 2, 2]

METRES = np.array([9.80665] * 3 + [1] * 3)
RADIANS = np.array([1] * 3 + [np.pi / 180] * 3)


def assert_reads(path, *expected, **options):
    dataset = read_recordings(path, **options)
    assert dataset.rate_hz == 50
    for recording, values in zip(dataset.recordings, expected, strict=True):
        np.testing.assert_allclose(recording.samples, values, rtol=1e-5, atol=1e-6)
    return dataset


@pytest.mark.parametrize("values", [STILL, TILTING, WALKING, GRAVITY_FREE, VIBRATING, 0 * STILL])
def test_the_documented_units_are_left_alone(write_recording, values):
    assert_reads(write_recording(values), values)


def test_si_units_are_recognised_and_noted(write_recording):
    dataset = assert_reads(write_recording(TILTING * METRES * RADIANS, step=0.02), TILTING)
    assert all(f"from {unit} to" in str(dataset.notes) for unit in ["s", "m/s2", "rad/s"])


@pytest.mark.parametrize("step", [0.02, 20, 20_000, 20_000_000])
def test_clocks_in_any_unit_give_the_same_rate(write_recording, step):
    assert_reads(write_recording(STILL, times=(np.arange(400) + 1e6) * step), STILL)


def test_files_that_prove_nothing_follow_the_rest(tmp_path, write_recording):
    write_recording(GRAVITY_FREE * METRES * RADIANS, "fall.1.csv")
    write_recording(TILTING * METRES * RADIANS, "tilt.1.csv")
    assert_reads(tmp_path, GRAVITY_FREE, TILTING)


def test_one_axis_is_converted_by_what_all_three_show(write_recording):
    assert_reads(write_recording(STILL * METRES), STILL[:, :1], channels=["accX"])


def test_files_that_disagree_are_both_named(tmp_path, write_recording):
    write_recording(STILL, "sit.1.csv")
    write_recording(STILL * METRES, "sit.2.csv")
    with pytest.raises(InputError, match=r"sit.1.csv .* in g, but .*sit.2.csv in m/s2"):
        read_recordings(tmp_path)
    write_recording(STILL * METRES, "sit.2.csv", header="t,ax (m/s^2),ay,az,gx,gy,gz")
    assert_reads(tmp_path, STILL, STILL)


@pytest.mark.parametrize(
    ("values", "scale", "header", "option"),
    [
        (GRAVITY_FREE, METRES, None, "acc=m/s2"),
        (WALKING, RADIANS, None, "gyr=rad/s"),
        (STILL, METRES, "t,ax (g),ay (g),az (g),gx,gy,gz", "acc=m/s2"),
        (WALKING, 1, "t,ax,ay,az,gx_rad_s,gy_rad_s,gz_rad_s", "gyr=deg/s"),
        (STILL, 1, "t (s),ax,ay,az,gx,gy,gz", "time=ms"),
    ],
)
def test_doubt_names_the_option_that_settles_it(write_recording, values, scale, header, option):
    path = write_recording(values * scale, header=header)
    with pytest.raises(InputError, match=f"walk.1.csv.*--units {option}"):
        read_recordings(path)
    assert_reads(path, values, units=dict([option.split("=")]))


@pytest.mark.parametrize("units", [{"acc": "feet"}, {"speed": "g"}])
def test_unknown_options_are_refused(write_recording, units):
    with pytest.raises(InputError, match="--units"):
        read_recordings(write_recording(STILL), units=units)


@pytest.mark.parametrize(
    ("header", "unit", "option"),
    [
        ("time (min),ax,ay,az,gx,gy,gz", "min", "time=ms"),
        ("t,ax,ay,az,gx [rpm],gy [rpm],gz [rpm]", "rpm", "gyr=deg/s"),
        ("t,ax,ay,az,gx,gy,gz\nms,g,g,g,LSB,LSB,LSB", "LSB", "gyr=deg/s"),
        ("t,ax (ft/s²),ay,az,gx,gy,gz", "ft/s2", "acc=g"),
    ],
)
def test_a_unit_that_is_not_converted_is_not_taken_for_another(
    write_recording, header, unit, option
):
    path = write_recording(GRAVITY_FREE, header=header)
    with pytest.raises(InputError, match=f"walk.1.csv.* in '{unit}'.*--units {option}"):
        read_recordings(path)
    assert_reads(path, GRAVITY_FREE, units=dict([option.split("=")]))


def test_other_words_in_a_units_place_are_noted(write_recording):
    path = write_recording(WALKING * METRES, header="t (-),ax (raw),ay,az,gx (wrist),gy (N/A),gz")
    notes = [note for note in assert_reads(path, WALKING).notes if "no known unit" in note]
    assert [note.split("'")[1] for note in notes] == ["raw", "wrist"]


@pytest.mark.parametrize("a_second", [1, 1e3, 1e6, 1e9])
def test_unix_time_shows_its_unit_whatever_the_channels(write_recording, a_second):
    times = (1.7e9 + SECONDS) * a_second
    assert_reads(write_recording(STILL[:, :3], times=times, header="time,x,y,z"), STILL[:, :3])
