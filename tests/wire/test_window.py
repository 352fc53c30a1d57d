import heapq
import itertools
import random

import pytest

from tuiconsole.wire import messages as wire
from tuiconsole.wire.faults import Fault
from tuiconsole.wire.frames import Frame, Splitter
from tuiconsole.wire.window import Window


def transfer(sizes, bytes_a_second, loss, stall=0):
    """A board on a line of this rate, in made-up time. Returns the share of bytes sent again."""
    window, dice, order = Window(65_500), random.Random(1), itertools.count()
    window.size, now, line_free, expected = 2048, 0.0, 0.0, 65_500
    replies, applied, sent = [], [], 0
    for token, (code, size) in enumerate(sizes):
        window.submit(code, bytes([1]) * size, token)
    while True:
        for encoded in window.outgoing(now):
            sent += len(encoded)
            line_free = max(now, line_free) + len(encoded) / bytes_a_second
            if stall and dice.random() < 0.02:
                line_free += stall
            (frame,) = Splitter().feed(encoded)
            if dice.random() < loss:
                continue
            reply = Frame(frame.code | wire.REPLY_FLAG, frame.id, b"")
            if frame.id == expected:
                applied.append(len(frame.payload))
                expected = (expected + 1) % 65_536
            elif (frame.id - expected) % 65_536 < 100:
                gap = wire.Failure(Fault.OUT_OF_ORDER, expected).encode()
                reply = Frame(wire.FAILURE_CODE, frame.id, gap)
            if dice.random() >= loss:
                heapq.heappush(replies, (line_free + 0.001, next(order), reply))
        if (deadline := window.deadline()) is None:
            break
        if replies and replies[0][0] <= deadline:
            now, _, reply = heapq.heappop(replies)
            window.receive(reply, now)
        else:
            now = deadline
    assert applied == [size for _, size in sizes]
    return sent / sum(size + 13 for _, size in sizes) - 1


@pytest.mark.parametrize("rate", [960, 11_520, 92_160])
@pytest.mark.parametrize("code", [1, 2])
def test_a_slow_line_is_not_flooded_with_repeats(rate, code):
    assert transfer([(1, 0)] * 30 + [(code, 1000)] * 300, rate, loss=0) < 0.1


@pytest.mark.parametrize("loss", [0.05, 0.3])
def test_every_request_is_applied_once_and_in_order_under_loss(loss):
    assert transfer([(2, size) for size in range(1, 300)], 92_160, loss) > 0


def test_a_board_that_often_stalls_is_not_sent_its_window_again_each_time():
    assert transfer([(2, 200)] * 2000, 1e7, loss=0, stall=0.2) < 0.01
