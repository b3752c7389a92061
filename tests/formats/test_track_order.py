"""The compiled passes over a table's rows, against slow and plain ones."""

import math

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from support.generators import randoms

from footfall.formats.track_order import (
    BLANK,
    RECENT_SECONDS,
    UNTRACKED,
    number_tracks,
    sort_into_tracks,
    whole_seconds,
)


@given(randoms, st.integers(1, 40), st.sampled_from([3, 7]))
def test_sort_into_tracks(random, count, width):
    ids, track = list("abcde"), random.integers(0, 5, count, np.int32)
    rows = np.column_stack([random.integers(0, 9, count), random.random((count, width - 1))])
    table = pl.DataFrame(rows, ["time", "x", "y", "left", "top", "right", "bottom"][:width], orient="row")
    tracks, repeats = sort_into_tracks(ids, track, table)
    order = sorted(range(count), key=lambda row: (track[row], rows[row, 0]))
    keys = [(track[row], rows[row, 0]) for row in order]
    assert [tracks.ids[owner] for owner in tracks.owner] == [ids[number] for number, _ in keys]
    boxes = [] if tracks.boxes is None else [tracks.boxes]
    np.testing.assert_array_equal(np.column_stack([tracks.time, tracks.points, *boxes]), rows[order])
    assert repeats.tolist() == [row for row in range(1, count) if keys[row] == keys[row - 1]]


@given(st.lists(st.integers(-1, 12) | st.sampled_from([None, -5]), max_size=20), st.sampled_from([pl.Int8, pl.Int64]))
def test_number_tracks(codes, dtype):
    ids, track = number_tracks(pl.Series(codes, dtype=dtype))
    assert ids == sorted({str(code) for code in codes if code not in (None, -1)}, key=lambda name: (len(name), name))
    unnumbered = {None: BLANK, -1: UNTRACKED}
    assert track.tolist() == [unnumbered[code] if code in unnumbered else ids.index(str(code)) for code in codes]


def test_an_id_too_large_for_a_signed_integer_is_kept():
    assert number_tracks(pl.Series([2**64 - 1, 0], dtype=pl.UInt64))[0] == ["0", str(2**64 - 1)]


@given(st.lists(st.tuples(st.integers(-2, 2), st.floats(-3, 3))))
def test_whole_seconds(parts):
    times = [lap * RECENT_SECONDS + seconds for lap, seconds in parts]
    assert whole_seconds(pl.Series([None, *times], dtype=float)).tolist() == sorted(set(map(math.floor, times)))
