"""The frame-to-frame tracker and its post-processing, fed detections that are made up, with no network or video."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from footfall.detection.parameters import DetectionParameters
from footfall.tracking.imported import repair_tracks
from footfall.tracking.parameters import LinkingParameters, TrackingParameters
from footfall.tracking.postprocess import link_tracklets, smooth_tracklet
from footfall.tracking.tracker import Tracker
from footfall.tracking.tracklets import BOX, FEET, SCORE
from footfall.types import Detections, Frame, Tracks

SIZE, RATE, SPEED = (640, 360), 10, 80  # pixels, frames a second, and pixels a second
BLANK = np.zeros(SIZE[::-1], np.uint8)  # so optical flow has nothing to follow
RED, BLUE = (2.0, 0.0), (0.0, 2.0)  # appearance features


def walker(start=50, speed=SPEED, colour=RED, unseen=(0, 0), score=lambda time: 0.9):
    """A function from a time to the x, appearance and score of someone's detection, or to None."""
    return lambda time: None if unseen[0] <= time < unseen[1] else (start + speed * time, *colour, score(time))


def detections_of(people, time):
    x, *colours, scores = np.reshape([seen for person in people if (seen := person(time))], (-1, 4)).T
    feet = np.column_stack([x, np.full_like(x, 300)])
    boxes = np.tile(feet, 2) + np.array([-20, -100, 20, 0])
    motion = np.zeros_like(x)
    return Detections(time, boxes, feet, scores, np.column_stack(colours), motion, np.eye(3), BLANK, BLANK, 1.0)


def new_tracker(**changes):
    return Tracker(SIZE, lambda frame, box: b"jpeg", params=TrackingParameters(**changes))


def pushed(tracker, people, start=0, end=6):
    """The tracklets that end while the tracker is shown these seconds."""
    times = (np.arange(start * RATE, end * RATE) / RATE).tolist()
    return [one for time in times for one in tracker.push(detections_of(people, time), Frame(time, BLANK, BLANK))]


def tracklets_of(*people, **changes):
    tracker = new_tracker(**changes)
    return pushed(tracker, people) + tracker.flush()


def spans_of(tracklets):
    return [(one.time[0], one.time[-1]) for one in tracklets]


def test_one_walker_is_one_tracklet_of_their_detections():
    (tracklet,) = tracklets_of(walker())
    np.testing.assert_array_equal(tracklet.time, np.arange(60) / RATE)
    np.testing.assert_allclose(tracklet.rows[:, FEET], [(50 + SPEED * time, 300) for time in tracklet.time])
    assert tracklet.rows[0, BOX].tolist() == [30, 200, 70, 300]
    assert (tuple(tracklet.appearance), tracklet.thumbnail) == (RED, b"jpeg")


@pytest.mark.parametrize("colour", [BLUE, RED], ids=["unlike", "dressed alike"])
def test_two_who_cross_keep_their_own_tracks(colour):
    rightward, leftward = tracklets_of(walker(), walker(534, -SPEED, colour))
    assert spans_of([rightward, leftward]) == [(0, 5.9)] * 2
    np.testing.assert_allclose(np.diff(rightward.rows[:, FEET], axis=0), [(SPEED / RATE, 0)] * 59)
    np.testing.assert_allclose(np.diff(leftward.rows[:, FEET], axis=0), [(-SPEED / RATE, 0)] * 59)


def test_a_short_gap_does_not_end_a_track():
    (tracklet,) = tracklets_of(walker(unseen=(2, 2.4)))
    assert len(tracklet.rows) == 56


def test_a_long_gap_ends_a_track_and_linking_joins_the_two_parts():
    tracklets = tracklets_of(walker(unseen=(2, 3)))
    assert spans_of(tracklets) == [(0, 1.9), (3, 5.9)]
    people, (members,) = link_tracklets([smooth_tracklet(one) for one in tracklets])
    assert (people.ids, spans_of(members)) == (["1"], spans_of(tracklets))


def test_a_faint_detection_continues_a_track_but_cannot_start_one():
    (fading,) = tracklets_of(walker(score=lambda time: 0.9 if time < 2 else 0.2))
    (emerging,) = tracklets_of(walker(score=lambda time: 0.2 if time < 2 else 0.9))
    assert spans_of([fading, emerging]) == [(0, 5.9), (2, 5.9)]
    assert fading.rows[-1, SCORE] == 0.2


def test_a_track_with_no_clear_detection_gives_no_tracklet():
    assert tracklets_of(walker(score=lambda time: 0.35)) == []


def test_peek_gives_what_flush_would_and_changes_nothing():
    peeked, flushed, people = new_tracker(), new_tracker(), [walker()]
    assert pushed(peeked, people, end=3) == pushed(flushed, people, end=3) == []
    np.testing.assert_array_equal(peeked.peek()[0].rows, flushed.flush()[0].rows)
    assert flushed.peek() == flushed.flush() == []
    pushed(peeked, people, start=3)
    np.testing.assert_array_equal(peeked.flush()[0].rows, tracklets_of(*people)[0].rows)


def test_the_trackers_parameters_decide_how_long_it_waits():
    assert len(tracklets_of(walker(unseen=(2, 3)), max_lost_s=1.5, max_occluded_s=1.5)) == 1
    assert len(tracklets_of(walker(unseen=(2, 2.4)), max_lost_s=0.2)) == 2


def test_the_parameters_decide_what_is_linked():
    people, _ = link_tracklets(tracklets_of(walker(unseen=(2, 3))), params=TrackingParameters(max_gap_s=0.5))
    assert people.ids == ["1", "2"]


def test_what_never_moves_is_tracked_but_is_nobody():
    tracklets = tracklets_of(walker(speed=0))
    assert (len(link_tracklets(tracklets)[0]), len(link_tracklets(tracklets, keep_unconfirmed=True)[0])) == (0, 1)


def broken_walk(*ids):
    """One walk in a straight line, which another tracker gave these ids in turn."""
    time = np.arange(30 * len(ids)) / RATE
    return Tracks(ids, 30 * np.arange(len(ids) + 1), time, np.column_stack([SPEED * time, 0 * time]))


def test_ids_with_spaces_stay_whole_when_they_are_joined():
    assert repair_tracks(broken_walk("person 1", "person 2", "person 1")).ids == ["person 1 person 2"]


def test_the_linking_parameters_decide_what_is_repaired():
    assert repair_tracks(broken_walk("a", "b")).ids == ["a b"]
    assert repair_tracks(broken_walk("a", "b"), LinkingParameters(max_link_cost=-99)).ids == ["a", "b"]


@pytest.mark.parametrize("kind", [DetectionParameters, TrackingParameters, LinkingParameters])
def test_parameters_survive_json(kind):
    assert replace(kind(), **json.loads(json.dumps(asdict(kind())))) == kind()
