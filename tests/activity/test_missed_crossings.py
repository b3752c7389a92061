"""People who are first seen just past a counting line."""

import numpy as np
import polars as pl
import pytest
from support.scripted_sources import names

import footfall
from footfall import Scene, Zone

DOOR = Scene((Zone("door", "entrance", ((200, 200), (400, 200)), line=True, inside=(300, 100)),), (640, 480))


def walk(track, start, place, velocity, seconds=3.0):
    time = np.arange(0, seconds, 0.1)
    x, y = (np.array(place) + time[:, None] * velocity).T
    box = {"left": x - 20, "top": y - 100, "right": x + 20, "bottom": y}
    return pl.DataFrame({"track_id": track, "time": start + time} | box)


def analyze(*walks):
    return footfall.analyze(pl.concat([walk(99, 0, (20, 450), (80, 0), 7), *walks]), scene=DOOR)


@pytest.mark.parametrize(
    ("place", "velocity", "activity"),
    [
        ((300, 220), (0, 60), "exiting"),
        ((300, 180), (0, -40), "entering"),
        ((300, 270), (0, 60), "passing"),
        ((300, 220), (60, 0), "passing"),
        ((500, 220), (0, 60), "passing"),
    ],
    ids=["out", "in", "too-far", "along", "beside-the-line"],
)
def test_only_a_path_that_leads_back_through_the_line_is_a_crossing(place, velocity, activity):
    assert names(analyze(walk(1, 20, place, velocity))) == ["passing", activity]


def test_the_crossing_is_dated_back_and_is_less_sure():
    row = analyze(walk(1, 20, (300, 230), (0, 60))).activities.row(1, named=True)
    assert (row["time"], row["confidence"], row["zone"]) == (pytest.approx(19.5, abs=0.05), 0.6, "door")


def test_someone_who_was_there_when_the_recording_began_did_not_cross():
    assert "exiting" not in names(analyze(walk(1, 0, (300, 220), (0, 60))))


def test_a_track_that_breaks_just_past_the_line_crosses_once():
    before, after = walk(1, 18, (300, 90), (0, 60), 2.3), walk(2, 20.3, (300, 228), (45, 45))
    assert names(analyze(before, after)).count("exiting") == 1
