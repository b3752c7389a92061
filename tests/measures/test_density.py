"""Density, speed and flow in metres."""

import numpy as np
import polars as pl
import pytest
from support.lines import read_petrack, scene_of
from support.queues import Walker, on_picture, queue_tracks

import footfall


def box(left, bottom, right, top):
    return {"kind": "plain", "name": "area", "polygon": [[left, bottom], [right, bottom], [right, top], [left, top]]}


@pytest.mark.parametrize("corners", [(-0.4, 0.5, 0.4, 1.3), (-1, 0.5, 1, 2.5)])
def test_a_bottleneck_against_a_count_in_each_frame(shared, corners):
    file, (left, bottom, right, top) = shared / "tracks" / "formats" / "petrack_bottleneck.txt", corners
    dx, dy = ((pl.col(axis).shift(-5) - pl.col(axis).shift(5)).over("track_id") for axis in "xy")
    rows, area = read_petrack(file).with_columns(speed=(dx**2 + dy**2).sqrt() / 0.4), (right - left) * (top - bottom)
    inside = rows.filter(pl.col("x").is_between(left, right), pl.col("y").is_between(bottom, top))
    result = footfall.analyze(file, scene=scene_of(box(*corners)))
    whole = [len(inside) / rows["frame"].n_unique() / area, inside["speed"].mean()]
    assert result.zone_counts["mean_density", "mean_speed"].row(0) == pytest.approx(whole, rel=0.005)

    seconds = inside.group_by(pl.col("time").floor()).agg(pl.mean("speed"), density=pl.len() / 25 / area)
    both = result.density.join(seconds, "time")
    assert len(both) > 60
    for name in ("density", "speed"):
        assert (both[name] / both[f"{name}_right"] - 1).abs().median() < 0.01


@pytest.mark.parametrize("rate", [1.5, 10])
@pytest.mark.parametrize("boxes", [False, True])
def test_a_steady_stream_in_metres_or_through_a_ground(boxes, rate):
    """One person a second at 1.25 m/s, through an area that is 5 m long and 2 m wide."""
    walkers = [Walker.at(n, -12, 0.6 * (n % 3 - 1)).go(6, 0.6 * (n % 3 - 1), 1.25) for n in range(60)]
    tracks, scene = queue_tracks(walkers, rate, boxes=boxes), scene_of(zone := box(-6, -1, -1, 1))
    if boxes:
        pixels = on_picture(zone["polygon"])[0].tolist()
        ground = [{"pixel": pixel, "metres": place} for pixel, place in zip(pixels, zone["polygon"], strict=True)]
        scene = scene_of(zone | {"polygon": pixels}, ground=ground)
    result = footfall.analyze(tracks if boxes else tracks.rename({"x": "x_m", "y": "y_m"}), scene=scene)
    steady = result.density.filter(pl.col("time").is_between(10, 59))["density", "speed", "specific_flow"]
    assert steady.mean().row(0) == pytest.approx((0.4, 1.25, 0.5), rel=0.005)
    np.testing.assert_allclose(steady["density"], 0.4, rtol=0.1)


@pytest.mark.parametrize(
    ("walker", "speed"), [(Walker.at(0, -3, 0).stand(60), 0), (Walker.at(0, -9, 0).go(4, 0, 0.5), 0.5)]
)
def test_jitter_is_not_speed(walker, speed):
    tracks = queue_tracks([walker], jitter=0.05).rename({"x": "x_m", "y": "y_m"})
    result = footfall.analyze(tracks, scene=scene_of(box(-6, -1, -1, 1)))
    assert result.zone_counts["mean_speed"].item() == pytest.approx(speed, abs=0.01 if speed else 0.06)


def test_a_point_on_a_shared_edge_counts_once():
    time = np.arange(41) / 4
    zones = [box(2, -1, 5, 1), box(5, -1, 8, 1)]
    result = footfall.analyze(
        pl.DataFrame({"track_id": 1, "time": time, "x_m": time, "y_m": 0.0}), scene=scene_of(*zones)
    )
    assert result.zone_counts["median_stay_s", "mean_density"].rows() == [(3, 0.05)] * 2


def test_there_is_no_density_without_metres():
    result = footfall.analyze(queue_tracks([Walker.at(0, -12, 0).go(6, 0)]), scene=scene_of(box(-6, -1, -1, 1)))
    assert result.density.is_empty()
    assert result.zone_counts["visits", "mean_density", "mean_speed"].rows() == [(1, None, None)]
