from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiconsole.federation.merge import RULES, Update, flaw, merge

INT16 = st.integers(-32768, 32767)
BOARDS = st.lists(st.tuples(INT16, st.integers(1, 10**6)), min_size=1, max_size=128)


def updates(boards, dtype=np.int16):
    return [Update(seat, 0, np.array([w], dtype), n) for seat, (w, n) in enumerate(boards)]


@given(BOARDS)
def test_integer_rules_are_exact(boards):
    def merged(rule):
        return merge(rule, updates(boards), np.zeros(1, np.int16))[0]

    assert merged("integer") == int(Fraction(sum(w for w, _ in boards), len(boards)))
    mean = Fraction(sum(w * n for w, n in boards), sum(n for _, n in boards))
    assert abs(int(merged("weighted")) - mean) <= Fraction(1, 2)
    ordered = sorted(w for w, _ in boards)
    assert merged("median") == int(
        Fraction(ordered[len(boards) // 2] + ordered[~(len(boards) // 2)], 2)
    )


@pytest.mark.parametrize("rule", RULES)
def test_the_order_of_answers_changes_no_bit(rule):
    # Even in double precision, the sum of these depends on their order.
    given_in = updates([(2.0**60, 2), (1.0, 3), (-(2.0**60), 2), (5.0, 1)], np.float32)
    model = np.zeros(1, np.float32)
    assert len({merge(rule, order, model).tobytes() for order in permutations(given_in)}) == 1


def test_ten_samples_against_five_weigh_two_thirds():
    merged = merge("weighted", updates([(3, 10), (9, 5)], np.float32), np.zeros(1, np.float32))
    assert merged.tolist() == [5]


def test_each_layer_is_merged_over_those_who_trained_it():
    def update(seat, start, value, samples=1):
        return Update(seat, start, np.full(2, value, np.int16), samples)

    given_in = [update(0, 0, 2), update(1, 2, 7), update(2, 0, 4), update(3, 4, 99, samples=0)]
    assert merge("integer", given_in, np.ones(6, np.int16)).tolist() == [3, 3, 7, 7, 1, 1]


def test_flaws_are_named():
    model, span = np.zeros(4, np.float32), slice(0, 4)
    assert "NaN" in flaw(Update(0, 0, np.float32([0, np.inf, 0, 0]), 1), span, model)
    assert "3 weights, not 4" in flaw(Update(0, 0, model[:3], 1), span, model)
    assert not flaw(Update(0, 0, model, 1), span, model)
