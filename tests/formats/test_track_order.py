"""The compiled counting sort against a slow, plain sort."""

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from support.generators import randoms

from footfall.formats.track_order import sort_into_tracks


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
