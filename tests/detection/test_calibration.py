"""The scales at which a camera is searched, given the sizes of its people."""

import numpy as np
import pytest

from footfall.detection.calibration import ScaleCalibration
from footfall.detection.motion_gate import windows_round
from footfall.detection.parameters import DETECTION


def calibrated(*heights):
    """A 960×540 camera, after it has seen upright people of each height, all over the picture."""
    scale, corners = ScaleCalibration((960, 540), DETECTION), np.random.default_rng(0).uniform(0, (900, 400), (60, 2))
    scale.learn(np.hstack([corners, corners + np.resize(heights, (60, 1)) * (0.4, 1)]))
    return scale


@pytest.mark.parametrize(("height", "shown"), [(400, 130), (200, 92), (150, 84), (90, 61), (60, 50), (45, 43)])
def test_the_usual_person_is_shown_smaller_as_that_costs_more(height, shown):
    assert height * calibrated(height).levels[0].zoom == pytest.approx(shown, abs=1)


def test_one_larger_scale_is_taken_where_a_smaller_would_need_a_second_for_those_far_away():
    usual, *others = calibrated(90, 45).levels
    assert 90 * usual.zoom == pytest.approx(DETECTION.fair_size)
    assert all(level.zoom < usual.zoom for level in others)


def test_there_is_no_scale_for_people_who_would_be_larger_than_the_picture():
    assert [len(calibrated(height).levels) for height in (90, 300)] == [2, 1]


def test_a_window_round_part_of_someone_has_room_for_the_rest_and_their_shape():
    scale = calibrated(100)
    (window,) = windows_round(np.array([[500.0, 200, 510, 210]]), scale.levels[0], scale.usual_size, scale.usual_shape)
    assert (window[2:] - window[:2]).tolist() == pytest.approx([100, 160])
