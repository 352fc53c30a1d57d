"""Strategies for bytes that are nearly right, and what any reader owes its caller."""

import os
import time
import tracemalloc
from contextlib import contextmanager, suppress

from hypothesis import settings
from hypothesis import strategies as st

from tuiconsole.errors import TuiconsoleError

# How many times the usual number of cases to try.
EFFORT = int(os.environ.get("FUZZ_EFFORT", 1))
briefly = settings(max_examples=30 * EFFORT)

EXTREMES = [b"\0", b"\1", b"\x7f", b"\x80", b"\xff", b"\xff" * 4, b"\0" * 4, b"\0\0\xc0\x7f"]
WORDS = [
    *(b"nan", b"inf", b"-1", b"0", b"1e999", b"1e-320", b"9" * 30, b"9" * 5000, b"null", b"true"),
    *(b"[]", b"{}", b"[" * 3000, b'""', b'"', b",", b"\n", b"\r", b"\0", b"\xff\xfe", b"\\ud800"),
]
MOST_BYTES = 64_000_000
MOST_CPU_SECONDS = 10  # only tells an answer from a hang


@st.composite
def damaged(draw, samples, pieces=EXTREMES):
    """One of the samples, with pieces put in, written over it or cut out."""
    content = draw(st.sampled_from(samples))
    # Hypothesis would favour the first bytes, which mostly name the format.
    dice = draw(st.randoms(use_true_random=True))
    for _ in range(dice.randint(1, 3)):
        at = dice.randint(0, len(content))
        piece = dice.choice([*pieces, dice.randbytes(1), dice.randbytes(3), b""])
        gone = dice.choice([len(piece)] * 6 + [0, 1, 2, len(content)])
        content = content[:at] + piece + content[at + gone :]
    return content


@contextmanager
def value_or_our_error():
    tracemalloc.start()
    began = time.process_time()
    try:
        with suppress(TuiconsoleError):
            yield
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES
        assert time.process_time() - began < MOST_CPU_SECONDS
    finally:
        tracemalloc.stop()
