"""Accuracy floors on real footage and tracks."""

import subprocess
import sys
from dataclasses import replace

import av
import numpy as np
import polars as pl
import pytest
from support.paths import ROOT
from support.scores import missed_and_false, mota_and_idf1

import footfall
from footfall.scene.files import read_scene
from footfall.video.writer import write_video


def test_crossings_and_people_in_view_at_eight_doors(shared):
    errors, within = {}, []
    for events in sorted((shared / "video" / "doors").glob("*/events.csv")):
        (video,) = events.parent.glob(f"{events.parent.name}.*")
        scene = read_scene(events.with_name("scene.json"))
        picture = footfall.Zone("picture", "plain", ((0, 0), (1, 0), (1, 1), (0, 1))).scaled(*scene.size)
        result = footfall.analyze(video, scene=replace(scene, zones=(*scene.zones, picture)))
        missed, false = missed_and_false(result, events, ("entering", "exiting"))
        errors[video.stem] = len(missed) + len(false)
        for time, least, most in pl.read_csv(events.with_name("heads.csv")).rows():
            in_view = result.occupancy.filter(pl.col("time") <= time, place="in view")["people"].last() or 0
            in_zone = len(result.visits.filter(pl.col("start") <= time, pl.col("end") > time, zone="picture"))
            within.append([least <= in_view <= most, least <= in_zone <= most])
    assert (len(errors), errors["car_park_no_people"]) == (8, 0)
    assert sum(errors.values()) <= 4, errors
    assert np.mean(within, axis=0).min() >= 0.9


def test_the_shop_clips_as_they_are_and_mirrored_enlarged_and_slowed(shared, tmp_path):
    shop = shared / "video" / "caviar_shop"
    plain = footfall.analyze(shop, scene=shop / "zones.json")
    assert missed_and_false(plain, shop / "events.csv") == ([], [])

    for clip in shop.glob("*.mp*"):
        with av.open(clip) as video:
            chosen = ((n / 25, frame) for n, frame in enumerate(video.decode(video=0)) if n % 5 in (0, 3) and n < 1000)
            pictures = (
                (time, f.to_ndarray(width=1152, height=864, format="bgr24")[:, ::-1].copy()) for time, f in chosen
            )
            write_video(tmp_path / f"{clip.stem}.mp4", pictures, 10)
    scene = read_scene(shop / "zones.json")
    zones = tuple(replace(zone, points=tuple((384 - x, y) for x, y in zone.points)) for zone in scene.zones)
    changed = footfall.analyze(tmp_path, scene=replace(scene, zones=zones))
    assert missed_and_false(changed, shop / "events.csv") == ([], [])


def test_every_format_is_read_whole_and_a_passing_cloud_is_nobody(shared):
    result = footfall.analyze(shared / "video" / "formats")
    assert [round(footage.seconds_seen) for footage in result.footage] == [9, 5, 5, 1, 1, 1]
    assert result.activities.is_empty()


@pytest.mark.parametrize(("video", "visits"), [("cdnet_office/video.mp4", 1), ("one_by_one.mp4", 6)])
def test_each_long_stand_is_one_person_and_one_stop(shared, video, visits):
    activities = footfall.analyze(shared / "video" / video, preset="paper").activities
    assert activities["person_id"].n_unique() == len(activities.filter(activity="browsing")) == visits


@pytest.mark.parametrize("name", ["zara01", "zara02"])
def test_damaged_tracks_of_a_real_shop_front(shared, name):
    folder = shared / "tracks" / name
    person = dict(pl.read_csv(folder / "as_tracked_people.csv").rows())
    truth = set(pl.read_csv(folder / "labels.csv").rows())
    judged = {0} | {someone for someone, _ in truth}
    result = footfall.analyze(folder / "as_tracked.csv", scene=folder / "zones.json")
    found = [
        (person[int(ids.split()[0])], label) for ids, label in result.activities.select("track_ids", "activity").rows()
    ]
    found = [row for row in found if row[0] in judged]
    assert 2 * len(truth & set(found)) / (len(truth) + len(found)) >= 0.98, truth ^ set(found)


@pytest.mark.parametrize(("name", "examples", "floor"), [("vru", 5, 0.98), ("labomni", 2, 0.95)])
def test_a_few_examples_are_enough_and_confidence_is_calibrated(shared, name, examples, floor):
    folder = shared / "tracks" / name
    scored = footfall.evaluate(folder / "tracks.csv", labels=folder / "labels.csv", examples_per_class=examples)
    assert scored.accuracy >= floor
    assert scored.calibration_error < 0.06


def test_the_papers_method_alone_names_every_whole_shop_track(shared, tmp_path):
    script = ROOT / "examples" / "first_paper.py"
    printed = subprocess.check_output([sys.executable, script, tmp_path, shared], encoding="utf-8")
    assert "| shop | 1 of 1 | 4 of 4 | 1 of 1 | none | 6 of 6 |" in printed


@pytest.mark.parametrize(
    ("video", "fps", "given", "floors"),
    [
        ("pets09_s2l1/video.avi", 7, False, (80, 80)),
        ("pets09_s2l1/video.avi", 7, True, (75, 68)),
        ("adl_rundle_6/video.mp4", None, False, (55, 60)),
        ("adl_rundle_6/video.mp4", None, True, (52, 65)),
        ("kitti_17/video.mp4", None, False, (55, 68)),
        ("cdnet_office/video.mp4", None, False, (95, 95)),
    ],
)
def test_tracking_accuracy(shared, tmp_path, video, fps, given, floors):
    video = shared / "video" / video
    footfall.track(video, tmp_path / "t.txt", fps=fps, detections=video.parent / "det" / "det.txt" if given else None)
    scores = mota_and_idf1(video.parent / "gt" / "gt.txt", tmp_path / "t.txt")
    assert np.greater_equal(scores, floors).all(), scores
