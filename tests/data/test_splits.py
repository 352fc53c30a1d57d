from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuiconsole.data.recordings import Recording
from tuiconsole.data.splits import check_split, deal, deal_examples, takes
from tuiconsole.errors import InputError


def recording(label="sit", wearer="al", rows=1):
    return Recording(label, wearer, Path(), np.arange(rows, dtype=np.float32)[:, None])


TAKES = [recording(label, wearer) for label in "abcd" for wearer in "wxyz" for _ in range(6)]


def identities(hands):
    return [[id(take) for take in hand] for hand in hands]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 80), st.integers(1, 12), st.integers(1, 12), st.integers(1, 6))
def test_takes_hold_every_window_once(rows, window, hop, batch):
    whole = recording(rows=rows)
    starts = []
    for take in takes([whole], window, hop, batch):
        further_windows, spare_rows = divmod(len(take.samples) - window, hop)
        assert 0 <= further_windows < batch
        assert spare_rows == 0
        assert np.shares_memory(take.samples, whole.samples)
        starts += take.samples[: further_windows * hop + 1 : hop, 0].tolist()
    assert starts == list(range(0, rows - window + 1, hop))


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from([None, "iid", "folders", "classes:2", "dirichlet:0.001", "dirichlet:5"]),
    st.integers(2, 4),
    st.integers(),
)
def test_every_take_goes_to_one_board_and_the_seed_decides(split, boards, seed):
    hands = identities(deal(TAKES, boards, split, seed))
    assert len(hands) == boards
    assert all(hands)
    assert Counter(take for hand in hands for take in hand) == Counter(map(id, TAKES))
    assert hands == identities(deal(TAKES, boards, split, seed))
    assert hands != identities(deal(TAKES, boards, split, seed + 1))


def test_the_default_is_folders_while_there_are_enough_wearers():
    wearers = [{take.wearer for take in hand} for hand in deal(TAKES, 3, None, 0)]
    assert wearers == [{"w", "z"}, {"x"}, {"y"}]
    for hand in deal(TAKES, 6, None, 0):
        assert Counter(take.label for take in hand) == dict.fromkeys("abcd", 4)


@pytest.mark.parametrize("each", [2, 3, 4])
def test_each_board_gets_k_classes(each):
    hands = deal(TAKES, 3, f"classes:{each}", 0)
    assert [len({take.label for take in hand}) for hand in hands] == [each] * 3


def test_a_small_alpha_concentrates_classes():
    def largest_share(alpha):
        hands = deal(TAKES, 4, f"dirichlet:{alpha}", 0)
        return max(sum(take.label == "a" for take in hand) for hand in hands)

    assert largest_share(0.01) >= 20
    assert largest_share(1000) <= 7


@pytest.mark.parametrize(
    ("split", "boards"),
    [("folders", 5), ("classes:1", 3), ("classes:5", 3), ("classes:4", 30), ("iid", 97)],
)
def test_impossible_splits_are_refused(split, boards):
    with pytest.raises(InputError, match="boards"):
        deal(TAKES, boards, split, 0)


@pytest.mark.parametrize(
    "split", ["", "iid:2", "classes", "classes:0", "classes:1.5", "dirichlet:0", "dirichlet:nan"]
)
def test_malformed_splits_are_refused(split):
    with pytest.raises(InputError, match="is not iid"):
        check_split(split)


@pytest.mark.parametrize("split", [None, "classes:2", "dirichlet:0.1"])
def test_examples_are_dealt_once_and_repeatably(split):
    y = np.arange(600) % 6
    hands = deal_examples(y, len(y), 3, split, 1)
    assert np.sort(np.concatenate(hands)).tolist() == list(range(600))
    assert all(map(np.array_equal, hands, deal_examples(y, len(y), 3, split, 1)))
    counts = [sorted(np.bincount(y[hand], minlength=6)) for hand in hands]
    if split is None:
        assert counts == [[33, 33, 33, 33, 34, 34]] * 3
    if split == "classes:2":
        assert counts == [[0, 0, 0, 0, 100, 100]] * 3


def test_unlabelled_examples_are_only_dealt_evenly():
    assert [len(hand) for hand in deal_examples(None, 5, 2, None, 0)] == [3, 2]
    for split, message in [("folders", "needs recordings"), ("classes:1", "needs labels")]:
        with pytest.raises(InputError, match=message):
            deal_examples(None, 5, 2, split, 0)
