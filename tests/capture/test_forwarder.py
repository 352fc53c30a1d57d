import asyncio

import numpy as np
import pytest
from forwarding import forwarding
from helpers import eventually, tiny

from tuiconsole.api import Capture, InputError, read_recordings
from tuiconsole.capture import forwarder
from tuiconsole.capture.forwarder import rate_of, reading_in
from tuiconsole.capture.session import DroppedError, Phase


@pytest.mark.parametrize("line", ["1,-2.5,3e2", "1\t-2.5\t300", " 1  -2.50 +300.", "1, -2.5, 300,"])
def test_readings_are_split_by_commas_tabs_or_spaces(line):
    assert reading_in(line) == [1, -2.5, 300]


@pytest.mark.parametrize("line", ["", "x: 1, 2", "1,,2", "1.2.3", "1_0 2", "١ ٢", "12:30 4"])
def test_other_lines_are_no_readings(line):
    assert reading_in(line) == []


@pytest.mark.parametrize("rate_hz", [10, 62.5, 104, 1000])
@pytest.mark.parametrize("burst_seconds", [0.001, 0.016, 0.1])
def test_the_rate_survives_bursts_a_backlog_and_a_pause(rate_hz, burst_seconds):
    made = np.arange(0, 10, 1 / rate_hz)
    made = made[(made < 4) | (made > 4.7)]
    bursts = np.ceil(made / burst_seconds).astype(int)
    jitter = np.random.default_rng(0).uniform(0, 0.001, bursts.max() + 1)
    arrivals = np.maximum(bursts * burst_seconds + jitter[bursts], 1)
    assert rate_of(arrivals) == pytest.approx(rate_hz, rel=0.01)


async def test_forwarded_lines_are_kept_and_train_a_board_of_ours(fleet, tmp_path, monkeypatch):
    monkeypatch.setattr(forwarder, "MEASURING_SECONDS", 1)
    board, twin = await fleet.add_simulated(2)
    await board.select_model(tiny(window=16, hop=16))
    async with (
        forwarding(fleet, 200, "\t") as (printer, device),
        Capture(device, tmp_path, learner=board) as capture,
    ):
        assert capture.source.description == "forwarded lines in m/s2"
        for axes in (["a", "b"], ["a", "A", "b"], ["=a", "b", "c"], ["t", "a", "b"]):
            with pytest.raises(InputError, match=r"ax[ie]s"):
                capture.source.name_axes(axes)
        capture.set_countdown(0)
        capture.set_seconds(0.32)
        take = await capture.record("sitting")
        assert (take.windows, board.model.channels) == (1, ("accX", "accY", "accZ"))
        counted = np.loadtxt(take.path, delimiter=",", skiprows=1)[:, 1] * 9806.65
        np.testing.assert_allclose(np.diff(counted), 1, atol=0.01)

        capture.set_seconds(30)
        for fault in ("nan", "silence"):
            taking = asyncio.create_task(capture.record("moving"))
            await eventually(lambda: capture.phase is Phase.RECORDING and capture.fraction)
            if fault == "nan":
                printer.say("nan\t0\t0\n")
            else:
                printer.muted = True
                await asyncio.sleep(0.5)
                printer.muted = False
            with pytest.raises(DroppedError, match="lost"):
                await taking
    (kept,) = read_recordings(tmp_path, rate_hz=50).recordings
    await twin.select_model(board.model)
    await twin.train([(kept.label, kept.samples)])
    assert await twin.weights_sha256() == await board.weights_sha256()
