"""Counting lines and entrances, against a plain geometric count."""

import numpy as np
import polars as pl
import pytest
from support.lines import counted, geometric_count, line, read_petrack, scene_of
from support.queues import Walker, queue_tracks

import footfall

WEST, EAST = line("west", [0, -2], [0, 2], [9, 0]), line("east", [4, 2], [4, -2], [-9, 0])
ZARA = line("a", [240, 0], [240, 576], [720, 300]), line("b", [480, 0], [480, 576], [0, 300])


def crossings(walkers, *zones, **options):
    result = footfall.analyze(queue_tracks(walkers, **options), scene=scene_of(*zones))
    return result.crossings["person_id", "line", "direction", "time"].rows()


@pytest.mark.parametrize("kind", ["line", "entrance"])
def test_each_line_counts_apart_in_its_own_direction(kind):
    walkers = [Walker.at(0, -6, 0).go(10, 0, 1), Walker.at(20, 10, 1).go(-6, 1, 1)]
    found = crossings(walkers, WEST | {"kind": kind}, EAST | {"kind": kind})
    assert [row[:3] for row in found] == [(1, "west", "in"), (1, "east", "out"), (2, "east", "in"), (2, "west", "out")]
    assert [row[3] for row in found] == pytest.approx([6, 10, 26, 30], abs=0.01 if kind == "line" else 0.2)


def test_a_line_has_ends_and_may_bend():
    bent = WEST | {"line": [[0, -2], [0, 2], [4, 2]], "inside": [3, 0]}
    walkers = [Walker.at(0, -4, 3).go(8, 3), Walker.at(20, 2, 6).go(2, 0).go(-4, 0)]
    assert [row[:3] for row in crossings(walkers, bent)] == [(2, "west", "in"), (2, "west", "out")]


def test_someone_who_stands_on_a_line_crosses_once():
    walker = Walker.at(0, -5, 0).go(0, 0).stand(30).go(5, 0)
    assert [row[2] for row in crossings([walker], WEST, jitter=0.05)] == ["in"]


def test_swaying_on_a_line_is_no_crossing_but_turning_back_is():
    swaying, turning = Walker.at(0, -5, 0), Walker.at(40, -5, 0).go(0.2, 0).go(-5, 0)
    for _ in range(8):
        swaying.go(0.1, 0, 1).stand(1).go(-0.1, 0).stand(1)
    assert [row[:3] for row in crossings([swaying.go(-5, 0), turning], WEST)] == [(2, "west", "in"), (2, "west", "out")]


def test_a_line_changes_no_activity_and_is_summed_in_bins():
    tracks = queue_tracks([Walker.at(25 * n, -6, 0).go(6, 0, 1) for n in range(5)]).rename({"x": "x_m", "y": "y_m"})
    result = footfall.analyze(tracks, scene=scene_of(WEST), bin_minutes=1)
    assert set(result.activities["activity"]) == {"other"}
    bins = result.zone_counts
    assert bins["crossings", "crossings_in", "crossings_out"].rows() == [(3, 3, 0), (2, 2, 0)]
    assert bins["flow_per_metre"][0] == pytest.approx(3 / 60 / 4)


@pytest.mark.parametrize(
    ("file", "kind", "tolerance"),
    [("tracks.csv", "line", 0), ("tracks.csv", "entrance", 1), ("as_tracked.csv", "line", 1)],
)
def test_two_lines_across_a_real_pavement(shared, file, kind, tolerance):
    folder, lines = shared / "tracks" / "zara02", [one | {"kind": kind} for one in ZARA]
    result = footfall.analyze(folder / file, scene=scene_of(*lines))
    truth = [geometric_count(pl.read_csv(folder / "tracks.csv"), one) for one in lines]
    assert np.min(truth) > 80
    np.testing.assert_allclose([counted(result, one["name"]) for one in lines], truth, atol=tolerance)


def test_lines_across_a_bottleneck_and_the_crowd_before_it(shared):
    file = shared / "tracks" / "formats" / "petrack_bottleneck.txt"
    gap, crowd = line("gap", [-0.4, 0], [0.4, 0], [0, -1]), line("crowd", [-3, 1], [3, 1], [0, -1])
    result = footfall.analyze(file, scene=scene_of(gap, crowd))
    assert counted(result, "gap") == geometric_count(read_petrack(file), gap) == (75, 0)
    # Heads sway across this one, so only the balance is the same.
    assert np.subtract(*counted(result, "crowd")) == np.subtract(*geometric_count(read_petrack(file), crowd))


def test_lines_that_share_a_name_count_apart():
    lines = [line(name, [x, -2], [x, 2], [9, 0]) for x, name in enumerate(["a", "a", "a 2"])]
    assert [row[1] for row in crossings([Walker.at(0, -5, 0).go(8, 0)], *lines)] == ["a", "a 3", "a 2"]


def test_an_inside_that_names_no_side_is_refused():
    with pytest.raises(footfall.FootfallError, match='"inside" of "west" is in a row with its ends'):
        crossings([Walker.at(0, -5, 0).go(8, 0)], WEST | {"inside": [0, 5]})
