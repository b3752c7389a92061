"""Scripted queues: each wait is the script's, and nobody else is in the queue."""

import numpy as np
import polars as pl
import pytest
from support.queues import AREA, Walker, queue_scene, queue_tracks, shoppers, walkers_through

import footfall

PASSING = np.arange(5, 400, 37)
SCRIPTS = {
    "walkers through": lambda: shoppers(14) + walkers_through(PASSING),
    "slow shuffle": lambda: shoppers(16, every=18, shuffle=0.25, give_up=(6, 11, 15)),
    "short waits at an empty till": lambda: shoppers(10, every=40, service=(3, 6)) + walkers_through(PASSING),
    "two tills": lambda: shoppers(30, every=12, tills=2, give_up=(14, 20, 25), seed=1),
    "nearly everyone stands": lambda: shoppers(9, every=5, service=(60, 90), give_up=(5,)),
}
TRACKERS = {
    "points": {},
    "points at 1 a second": {"rate": 1, "jitter": 0.05},
    "boxes": {"boxes": True, "jitter": 0.03},
    "boxes at 2 a second": {"boxes": True, "rate": 2, "jitter": 0.05},
}


def analyse(tracks, **options):
    return footfall.analyze(tracks, scene=queue_scene("left" in tracks.columns), **options)


def assert_waits(result, walkers, tolerance, gave_up=True):
    waiting = sorted((one for one in walkers if one.waits), key=Walker.stay)
    np.testing.assert_allclose(result.visits["start", "end"], [one.stay() for one in waiting], atol=tolerance)
    if gave_up:
        assert result.visits["abandoned"].to_list() == [one.gives_up for one in waiting]


@pytest.mark.parametrize("tracker", TRACKERS)
@pytest.mark.parametrize("script", SCRIPTS)
def test_waits_are_the_scripts(script, tracker):
    walkers, options = SCRIPTS[script](), TRACKERS[tracker]
    assert_waits(analyse(queue_tracks(walkers, **options)), walkers, 0.2 + 0.5 / options.get("rate", 10))


@pytest.mark.parametrize("unit", ["_m", ""])
def test_a_view_of_nothing_but_the_queue(unit):
    walkers = shoppers(9, every=5, service=(60, 90), shuffle=0.25, give_up=(5,))
    tracks = queue_tracks(walkers, jitter=0.02).filter(pl.col("x").is_between(-7.8, 0.8), pl.col("y") < 1.4)
    assert_waits(analyse(tracks.rename({"x": f"x{unit}", "y": f"y{unit}"})), walkers, 0.2)


def test_someone_who_is_hidden_for_a_while_waits_once():
    walkers = shoppers(5, every=5, service=(40, 41))
    hidden = (pl.col("track_id") == 4) & pl.col("time").is_between(55, 75)
    assert_waits(analyse(queue_tracks(walkers, jitter=0.02).filter(~hidden)), walkers, 0.2)


def test_a_queue_that_creeps_and_never_stands():
    walkers = [Walker.at(6 * n, -12, 0).go(-7.4, 0).go(0.4, 0, 0.15).go(4, 0) for n in range(8)]
    for one in walkers:
        one.waits = True
    assert_waits(analyse(queue_tracks(walkers + walkers_through([3, 20, 40]), jitter=0.02)), walkers, 0.5)


@pytest.mark.parametrize("boxes", [False, True])
def test_one_who_stops_just_as_the_next_moves_off_keeps_their_own_wait(boxes):
    walkers = []
    for number, lag in enumerate(np.linspace(-0.8, 0.8, 9)):
        ahead, behind = Walker.at(60 * number, -10, 0).go(0, 0), Walker.at(60 * number + 23, -10, 0).go(-0.55, 0)
        ahead.stand(behind.now + lag - ahead.now).go(5, 0).waits = True
        behind.stand(3).go(0, 0, 0.6).stand(9).go(5, 0).waits = True
        walkers += [ahead, behind]
    assert_waits(analyse(queue_tracks(walkers, jitter=0.01, boxes=boxes)), walkers, 0.2)


def test_a_bystander_does_not_make_everyone_give_up():
    walkers, bystander = shoppers(14), Walker.at(0, -5, 4).go(-5, 0.9).stand(500).go(-5, 4)
    result = analyse(queue_tracks([bystander, *walkers]))
    assert result.visits["abandoned"].to_list() == [True] + [False] * 14


def test_the_end_of_the_recording_is_not_giving_up():
    walkers = shoppers(6, every=5, service=(30, 31))
    result = analyse(queue_tracks(walkers).filter(pl.col("time") < 90))
    assert result.visits["abandoned"].to_list() == [False, False, None, None, None, None]


def test_length_and_waits_in_bins():
    walkers = SCRIPTS["slow shuffle"]()
    bins = analyse(queue_tracks(walkers), bin_minutes=2).zone_counts
    starts, ends = np.array([one.stay() for one in walkers]).T
    assert len(bins) > 2
    for row in bins.to_dicts():
        moments = np.linspace(row["start"], row["end"], 2000)[:, None]
        length, joined = ((starts <= moments) & (moments < ends)).sum(axis=1), (starts >= row["start"])
        joined &= starts < row["end"]
        assert (row["visits"], row["max_people"]) == (joined.sum(), length.max())
        assert row["abandoned"] == sum(one.gives_up for one, here in zip(walkers, joined, strict=True) if here)
        assert row["mean_people"] == pytest.approx(length.mean(), abs=0.02)
        waits = np.quantile((ends - starts)[joined], [0.5, 0.9]) if joined.any() else [None, None]
        assert [row["median_stay_s"], row["p90_stay_s"]] == pytest.approx(waits, abs=0.15)


def test_those_who_walk_through_visit_a_plain_zone_but_not_a_queue():
    scene = queue_scene()
    scene["zones"].append({"kind": "plain", "name": "floor", "polygon": AREA})
    result = footfall.analyze(queue_tracks(walkers_through(PASSING)), scene=scene)
    assert result.visits["zone"].to_list() == ["floor"] * len(PASSING)
    assert result.zone_counts["zone", "visits"].rows() == [("till", 0), ("floor", len(PASSING))]


def test_a_recording_in_which_everyone_is_ignored():
    scene = queue_scene()
    scene["zones"].append({"kind": "ignore", "polygon": [[-20, -9], [9, -9], [9, 9], [-20, 9]]})
    scene["zones"].append({"kind": "line", "line": [[0, -2], [0, 2]], "inside": [1, 0]})
    result = footfall.analyze(queue_tracks(shoppers(3)).rename({"x": "x_m", "y": "y_m"}), scene=scene)
    assert result.zone_counts["visits", "crossings", "mean_density"].rows() == [(0, None, 0), (None, 0, None)]
