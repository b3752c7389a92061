"""Whether two sets of tracks are of the same moments."""

import numpy as np
import pytest

from footfall.batch.alignment import EXACT_S, align_tracks
from footfall.types import Tracks


def short_walk(aside):
    """Someone 60 pixels tall goes 80 pixels, nearly straight up the picture."""
    time = np.arange(25) / 5
    feet = np.column_stack([300 + aside + time, 150 - 16 * time])
    return Tracks(["1"], np.array([0, 25]), time, feet, np.tile(feet, 2) + np.array([-12, -60, 12, 0]))


@pytest.mark.parametrize(("aside", "match"), [(1.5, "same"), (30, "different")])
def test_one_short_walk_matches_itself_in_spite_of_a_detectors_error(aside, match):
    assert align_tracks(short_walk(0), short_walk(aside), 0.0, EXACT_S, (0, 5)).match == match
