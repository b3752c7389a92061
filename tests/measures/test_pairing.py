"""Marks are paired with crossings as well as any assignment would pair them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall.measures.pairing import pair_times

TIMES = st.lists(st.floats(0, 12), max_size=5)


def best_worth(first, second):
    """Try every way to pair them."""
    if not first:
        return 0
    worths = [
        1 - ((first[0] - other) / 2) ** 2 + best_worth(first[1:], second[:place] + second[place + 1 :])
        for place, other in enumerate(second)
    ]
    return max([best_worth(first[1:], second), *worths])


@given(TIMES, TIMES.map(sorted))
def test_no_pairing_is_better(first, second):
    mine, theirs = pair_times(np.array(first), np.array(second), 2)
    gaps = np.array(first)[mine] - np.array(second)[theirs]
    assert len(set(mine)) == len(set(theirs)) == len(gaps)
    assert (1 - (gaps / 2) ** 2).sum() == pytest.approx(best_worth(first, second))


def test_a_miss_and_a_false_count_do_not_cancel_along_a_rush():
    assert len(pair_times(np.arange(10.0), np.arange(1.0, 11), 2)[0]) == 9
