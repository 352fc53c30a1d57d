import re

import numpy as np
import pytest
from helpers import tiny

from tuiconsole.api import Job, TuiconsoleError
from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault

# Out of the IMU's order, to show that channels are found by name.
CHANNELS = [sensor + axis for sensor in ("gyr", "mag", "acc") for axis in "XYZ"]


def motion(rows, rate_hz):
    """What the fake measures: all small, because the neurons take the values unscaled."""
    climb = np.outer(np.arange(rows) / rate_hz, [1, 2, 3])
    return np.hstack([-0.2 * climb, np.tile([0.3, -0.6, 0.9], (rows, 1)), 0.1 * climb])


@pytest.mark.parametrize("name", ["nano33", "nano33-rev2"])
@pytest.mark.parametrize("rate_hz", [50, 200])
async def test_the_imu_is_resampled_to_the_models_rate(plug_in, twin, name, rate_hz):
    board, _ = await plug_in(name)
    model = tiny("posture-sgd", channels=CHANNELS, rate_hz=rate_hz, window=32, hop=32)
    await board.select_model(model)
    await board.sense(Job.TRAIN, model.labels[0])
    sensed = await board.weights()
    await twin.select_model(model)

    async def distance_to(samples):
        await twin.reset()
        await twin.train([(model.labels[0], samples)])
        return np.linalg.norm(await twin.weights() - sensed)

    rows = model.window * model.batch
    exact = motion(rows, rate_hz)
    unmagnetic = exact * [not channel.startswith("mag") for channel in CHANNELS]
    wrong = [motion(rows, rate_hz * 0.97), motion(rows, rate_hz * 1.03), unmagnetic]
    assert 3 * await distance_to(exact) < min([await distance_to(other) for other in wrong])


async def test_a_long_job_does_not_rouse_the_watchdog(plug_in):
    board, process = await plug_in("nano33")
    await board.select_model(tiny(window=128, hop=128))
    await board.sense(Job.TRAIN, "moving", batches=2)  # 41 s on the board
    assert (board.seen.status.samples, process.events("reset")) == (16, [])


@pytest.mark.parametrize(
    ("name", "options", "fault"),
    [
        ("portenta", {}, Fault.NO_SENSOR),
        ("nano33", {"imu": "bmi270"}, Fault.NO_SENSOR),
        ("nano33", {"fault": "silent-imu"}, Fault.BAD_SAMPLE),
    ],
)
async def test_a_missing_or_silent_imu_ends_the_job(plug_in, name, options, fault):
    board, _ = await plug_in(name, **options)
    with pytest.raises(TuiconsoleError, match=re.escape(fault.text)):
        await board.sense(Job.TRAIN, "moving")
    assert not board.trained


async def test_a_console_reads_the_imu_by_sample_number(plug_in):
    board, _ = await plug_in("nano33")
    await board.select_model(tiny("posture-sgd", channels=CHANNELS, window=128, hop=128))
    await board.connection.ask(wire.Listen(0))
    while len((reply := await board.connection.ask(wire.GetSamples(0))).data) < 72:
        pass
    rows = np.frombuffer(reply.data, "<f4").reshape(-1, 9)
    exact = motion(reply.first + len(rows), 50)[reply.first :]
    np.testing.assert_allclose(rows - rows[0], exact - exact[0], atol=0.005)
