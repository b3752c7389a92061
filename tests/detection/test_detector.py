"""The detector on made-up frames, with given boxes in place of a network."""

import numpy as np
import pytest

from footfall.detection import background
from footfall.detection.detector import Detector
from footfall.detection.parameters import DetectionParameters
from footfall.detection.search import GivenBoxes
from footfall.types import Frame

WIDTH, HEIGHT, RATE = 320, 240, 5
FLOOR = np.random.default_rng(0).integers(90, 130, (HEIGHT, WIDTH), np.uint8)
STRIPES = np.tile(np.uint8([20, 20, 235, 235]), (80, 8))  # a person, with detail that blurring removes
TOP, BOTTOM = 100, 180


def frames_and_boxes(left_at, seconds, found_from=0.0):
    """`left_at` gives the person's left edge at a time, or None. They have a box from the time `found_from`."""
    frames, rows = [], []
    for number in range(round(seconds * RATE)):
        luma = FLOOR.copy()
        if (left := left_at(number / RATE)) is not None:
            luma[TOP:BOTTOM, left : left + 32] = STRIPES
            if number / RATE >= found_from:
                rows.append((number, left, TOP, left + 32, BOTTOM, 1))
        frames.append(Frame(number / RATE, luma, np.full((2, HEIGHT // 2, WIDTH // 2), 128, np.uint8), number))
    return frames, GivenBoxes(np.array(rows, float), (WIDTH, HEIGHT))


def views_of(left_at, seconds, found_from=0.0, blur=True):
    """The picture of the empty scene after each frame once there is one, and at the end."""
    frames, boxes = frames_and_boxes(left_at, seconds, found_from)
    detector = Detector(boxes, (WIDTH, HEIGHT), blur, every_frame=True)
    views = [detector.view.picture for frame in frames if detector.push(frame)]
    detector.flush()
    return [*views, detector.view.picture]


def detail(picture, left=100):
    return np.abs(np.diff(picture[TOP:BOTTOM, left : left + 32, 0].astype(int))).mean()


@pytest.fixture(autouse=True)
def the_network_misses_everyone(monkeypatch):
    monkeypatch.setattr(background, "find_anyone", lambda picture: np.empty((0, 4)))


@pytest.mark.parametrize(
    ("seconds", "leaves"), [(10, 99), (25, 99), (25, 19)], ids=["at the end", "at a retake", "just after they leave"]
)
def test_someone_who_stands_still_is_blurred_in_every_picture_of_the_empty_scene(seconds, leaves):
    def left_at(time):
        return 100 if time < leaves else None

    assert max(map(detail, views_of(left_at, seconds, blur=False))) > 100
    assert max(map(detail, views_of(left_at, seconds))) < 20


def test_someone_who_is_found_only_after_the_scene_has_learnt_them_is_blurred():
    assert max(map(detail, views_of(lambda time: 100 if time > 6 else None, 25, found_from=20))) < 20


def test_the_floor_is_not_blurred_where_someone_only_walks_by():
    *_, picture = views_of(lambda time: round(60 * (time - 17)) if 17 <= time < 21.5 else None, 25)
    assert min(detail(picture, left) for left in range(0, 288, 32)) > 10


def test_the_parameters_decide_how_long_frames_are_held_back_and_how_many_are_searched():
    def searched(**changes):
        frames, boxes = frames_and_boxes(lambda time: 100, 6)
        detector = Detector(boxes, (WIDTH, HEIGHT), True, False, DetectionParameters(**changes))
        return {frame.time: len(found) for frame in frames if (found := detector.push(frame))}

    assert (min(searched()), sum(searched().values())) == (4, 30)
    assert (min(searched(opening_s=1)), sum(searched(calm_rate=1).values())) == (1, 7)
