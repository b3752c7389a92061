"""Accuracy floors on real footage and tracks."""

import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import av
import lap
import numpy as np
import polars as pl
import pytest

import footfall
from footfall.detection.boxes import overlaps
from footfall.scene.files import read_scene
from footfall.video.writer import write_video


def missed_and_false(result, events):
    found = [
        (name.rsplit(".")[0], *rest) for name, *rest in result.activities.select("source", "activity", "time").rows()
    ]
    found, missed = [row for row in found if row[1] != "other"], []
    for clip, activity, start, end, required in pl.read_csv(events).sort("required", descending=True).rows():
        fits = [row for row in found if row[:2] == (clip, activity) and start - 1.5 <= row[2] <= end + 1.5]
        if fits:
            found.remove(min(fits, key=lambda row: abs(row[2] - (start + end) / 2)))
        elif required == "yes":
            missed.append((clip, activity))
    return missed, found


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
    assert changed.totals().counts == plain.totals().counts


def test_every_format_is_read_whole_and_a_passing_cloud_is_nobody(shared):
    result = footfall.analyze(shared / "video" / "formats")
    assert [round(footage.seconds_seen) for footage in result.footage] == [9, 5, 5, 1, 1, 1]
    assert result.activities.is_empty()


@pytest.mark.parametrize(("video", "visits"), [("cdnet_office/video.mp4", 1), ("one_by_one.mp4", 6)])
def test_each_long_stand_is_one_person_and_one_stop(shared, video, visits):
    activities = footfall.analyze(shared / "video" / video).activities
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
    script = Path(__file__).parents[1] / "examples" / "first_paper.py"
    assert "shop: 6 of 6 right" in subprocess.check_output([sys.executable, script, tmp_path, shared], encoding="utf-8")


def mota_and_idf1(truth, found):
    """CLEAR's accuracy and the identity F1, matching boxes that overlap by half."""
    truth, found = (np.loadtxt(path, delimiter=",") for path in (truth, found))
    truth, errors, last, together = truth[truth[:, 6] != 0], 0, {}, Counter()
    for frame in range(1, int(truth[:, 0].max()) + 1):
        real, ours = truth[truth[:, 0] == frame], found[found[:, 0] == frame]
        fit = overlaps(*(np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]) for rows in (real, ours)))
        together.update((real[i, 1], ours[j, 1]) for i, j in np.argwhere(fit >= 0.5))
        kept = np.array([last.get(person, -1) for person in real[:, 1]])[:, None] == ours[:, 1]
        pairs = best_pairs((fit + 100 * kept) * (fit >= 0.5))
        errors += len(real) + len(ours) - 2 * len(pairs)
        errors += sum(last.get(real[i, 1], ours[j, 1]) != ours[j, 1] for i, j in pairs)
        last |= {real[i, 1]: ours[j, 1] for i, j in pairs}
    shared = np.array([[together[a, b] for b in np.unique(found[:, 1])] for a in np.unique(truth[:, 1])], float)
    return 100 - 100 * errors / len(truth), 200 * sum(shared[pair] for pair in best_pairs(shared)) / (
        len(truth) + len(found)
    )


def best_pairs(gains):
    partners = lap.lapjv(-gains, extend_cost=True)[1] if gains.size else []
    return [(i, j) for i, j in enumerate(partners) if j >= 0 and gains[i, j] > 0]


@pytest.mark.parametrize(
    ("video", "fps", "given", "floors"),
    [
        ("pets09_s2l1/video.avi", 7, False, (82, 80)),
        ("pets09_s2l1/video.avi", 7, True, (70, 68)),
        ("adl_rundle_6/video.mp4", None, True, (52, 62)),
        ("cdnet_office/video.mp4", None, False, (90, 95)),
    ],
)
def test_tracking_accuracy(shared, tmp_path, video, fps, given, floors):
    video = shared / "video" / video
    footfall.track(video, tmp_path / "t.txt", fps=fps, detections=video.parent / "det" / "det.txt" if given else None)
    scores = mota_and_idf1(video.parent / "gt" / "gt.txt", tmp_path / "t.txt")
    assert np.greater_equal(scores, floors).all(), scores
