"""A long recording is resampled a block of people at a time, which changes no table."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.queues import queue_scene, queue_tracks, shoppers
from support.scripted_sources import as_tracks

import footfall
from footfall import samples
from footfall.formats.hints import Hints
from footfall.formats.read import read_tracks
from footfall.result import SOURCE_TABLES, person_runs
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE


def shop():
    scene = scene_as_json(SCENE) | {"activities": [{"name": "stood", "steps": [{"regime": "stopped"}]}]}
    scene["zones"].append({"kind": "line", "name": "a", "line": [[350, 200], [350, 360]], "inside": [640, 280]})
    scene["zones"].append({"kind": "staff", "name": "b", "polygon": [[500, 0], [560, 0], [560, 190], [500, 190]]})
    return as_tracks(DEMO_ACTORS, jitter=1, new_ids_at=(12,)), scene


def assert_same_in_blocks(monkeypatch, tracks, scene, size):
    whole = footfall.analyze(tracks, scene=scene)
    monkeypatch.setattr(samples, "BLOCK_SAMPLES", size)
    assert len(list(samples.SampledTracks(read_tracks(tracks, Hints()).tracks))) > 4
    blocked = footfall.analyze(tracks, scene=scene)
    for name in SOURCE_TABLES:
        assert_frame_equal(getattr(blocked, name), getattr(whole, name), check_exact=True)
    assert_frame_equal(footfall.explain(blocked, person_id=4).costs, footfall.explain(whole, person_id=4).costs)
    return whole


def test_a_shop(monkeypatch):
    result = assert_same_in_blocks(monkeypatch, *shop(), 70)
    assert (len(result.crossings) > 0, result.activities["staff"].any()) == (True, True)


@pytest.mark.parametrize("boxes", [False, True])
def test_a_queue(monkeypatch, boxes):
    tracks = queue_tracks(shoppers(8, give_up=(4,)), jitter=0.03, boxes=boxes)
    assert len(assert_same_in_blocks(monkeypatch, tracks, queue_scene(boxes), 300).visits) > 4


def test_groups_and_swaps_in_a_crowd(monkeypatch, shared):
    tracks = pl.read_csv(shared / "tracks" / "zara02" / "as_tracked.csv")
    rows = assert_same_in_blocks(monkeypatch, tracks, None, 1000).activities
    assert (rows["group_id"] != rows["person_id"]).sum() > 20


@pytest.mark.parametrize("people", [1, 2, 5, 6])
def test_the_usual_jitter_is_the_median_over_samples(people):
    sampled = samples.SampledTracks(read_tracks(as_tracks(DEMO_ACTORS[:people], jitter=1), Hints()).tracks)
    assert sampled.usual_jitter == np.median(sampled.jitter[sampled.whole.track_segment])


def test_runs_of_a_persons_rows():
    tracks = pl.DataFrame({"source": list("aaabba"), "person_id": [1, 1, 2, 2, 2, 1], "time": [1.0, 2, 3, 5, 4, 6]})
    runs = [("a", 1, 0, 2, 1, 2), ("a", 2, 2, 1, 3, 3), ("b", 2, 3, 2, 4, 5), ("a", 1, 5, 1, 6, 6)]
    assert (person_runs(tracks).rows(), person_runs(tracks.clear()).rows()) == (runs, [])
