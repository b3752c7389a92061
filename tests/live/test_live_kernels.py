"""The kernels of a live run, each against a slow, plain version of itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.generators import randoms

from footfall.boxes import longer_sides
from footfall.live.matches import SAMPLES, distance_at, similarity_of
from footfall.storage.database_rows import BOX, FEET, TIME


def random_track(random, count):
    rows = random.uniform(0, 30, (count, FEET.stop))
    rows[:, TIME] = random.uniform(0, 4) + random.uniform(0.1, 1, count).cumsum()
    return rows


def naive_distance(first, second, time):
    ours, theirs = ([np.interp(time, rows[:, TIME], axis) for axis in rows[:, FEET].T] for rows in (first, second))
    box = next((row for row in first if row[TIME] >= time), first[-1])[BOX]
    return np.hypot(*np.subtract(ours, theirs)) / max(longer_sides(box), 1)


@given(randoms, st.integers(1, 12), st.integers(1, 12))
def test_distance_and_similarity(random, ours, theirs):
    first, second = random_track(random, ours), random_track(random, theirs)
    for time in random.uniform(-1, 12, 5):
        assert distance_at(first, second, time) == pytest.approx(naive_distance(first, second, time))
    start, end = max(first[0, TIME], second[0, TIME]), min(first[-1, TIME], second[-1, TIME])
    times = start + (end - start) * np.arange(SAMPLES) / (SAMPLES - 1)
    close = np.mean([max(1 - naive_distance(first, second, time) / 2, 0) for time in times]) if end > start else 0
    assert similarity_of(first, second, 2.0) == pytest.approx((close, end - start), abs=1e-6)
