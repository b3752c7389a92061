"""Hard views: the detector copes, or it says that it cannot."""

from random import Random

import cv2
import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_video, assert_follows_script, names

import footfall
from footfall import Scene, Zone
from footfall.video.synthetic import bodies
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.film import film
from footfall.video.synthetic.solids import Canvas, Pinhole, placed
from footfall.video.synthetic.stage import SCENE

ACTORS = DEMO_ACTORS[:4]
LEAVES = np.random.default_rng(0).normal([0, 0, 0], [14, 30, 1], (90, 3))


def posts(_, picture):
    for left in (90, 330):
        picture[:, left : left + 50] = (110, 115, 120)
    return picture


def plant(time, picture):
    for x, y, phase in LEAVES:
        sway = (70 - y) / 14 * np.sin(2.2 * time + 0.5 * phase) + 2 * np.sin(7 * time + 9 * phase)
        cv2.circle(picture, (round(605 + x + sway), round(150 + y)), 4, (40, round(110 + 30 * phase), 50), -1)
    return picture


def clock(time, picture):
    return cv2.putText(picture, f"02-01-27 10:15:{time:05.2f}", (20, 350), 0, 0.9, (255, 255, 255), 2)


def dusk(time, picture):
    return (picture * np.linspace(1 - time / 45, 1 - time / 90, 640)[:, None]).astype(np.uint8)


def cloud(time, picture):
    return (
        picture * np.interp(np.arange(640) - 130 * (time - 7), [-420, -300, -120, 0], [1, 0.65, 0.65, 1])[:, None]
    ).astype(np.uint8)


def shiver(time, picture):
    by = 0.5 * np.sin([31 * time, 47 * time])
    return cv2.warpAffine(picture, np.column_stack([np.eye(2), by]), (640, 360), borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize("nuisance", [posts, plant, clock, dusk, cloud, shiver])
def test_a_nuisance_changes_nothing(tmp_path, nuisance):
    result = footfall.analyze(as_video(tmp_path / "a.mp4", ACTORS, effect=nuisance), scene=SCENE)
    assert_follows_script(result, ACTORS)
    assert result.activities["person_id"].n_unique() == len(ACTORS)
    assert not result.footage[0].unreliable


def test_a_polished_floor_doubles_nobody(tmp_path):
    (_, empty), *_ = film([], 0.1, 10)

    def reflect(time, picture):
        shown = picture.copy()
        for x, y in (np.round(actor.place(time)).astype(int) for actor in ACTORS if actor.present(time)):
            rows, columns = min(360 - y, y, 110), slice(max(x - 28, 0), max(x + 28, 0))
            above = (picture[y - rows : y, columns].astype(float) - empty[y - rows : y, columns])[::-1]
            shown[y : y + rows, columns] = (shown[y : y + rows, columns] + 0.3 * above).clip(0, 255)
        return shown

    assert_follows_script(footfall.analyze(as_video(tmp_path / "a.mp4", ACTORS, effect=reflect), scene=SCENE), ACTORS)


def test_people_seen_from_overhead(tmp_path):
    """Rendered bodies on a plain floor, with the door along the top. Places are in metres."""
    walks = [((-1, -3), (-0.8, 3), 1), ((1, 3), (0.9, -3), 3), ((-3, -0.8), (3, -0.7), 7)]
    walks += [((-0.4, -3), (-0.4, 3), 13), ((0.3, -3), (0.3, 3), 13)]
    floor = cv2.GaussianBlur(np.random.default_rng(0).normal(165, 25, (320, 320, 3)), (0, 0), 1.5).astype(np.uint8)
    camera, cast = Pinhole.aimed(np.pi / 2, 0, 3.5, 300, 320), [bodies.person(Random(seed)) for seed in range(5)]
    cloth = np.random.default_rng(0).normal(0, 0.3, (64, 64, 3)).astype(np.float32)

    def overhead(time, _):
        canvas = Canvas(camera, floor.copy())
        for body, (start, end, when) in zip(cast, walks, strict=True):
            way = np.subtract(end, start)
            x, y = start + way / np.hypot(*way) * 1.2 * max(time - when, 0)
            canvas.draw(placed(body, x, y, np.arctan2(*way[::-1])), np.array([0.3, 0.2, 0.93]), 0.5, cloth)
        return cv2.GaussianBlur(canvas.picture, (0, 0), 0.8)

    scene = Scene((Zone("entrance", "entrance", ((0, 0), (320, 0), (320, 110), (0, 110))),), (320, 320))
    result = footfall.analyze(as_video(tmp_path / "a.mp4", [], seconds=19, effect=overhead, scale=1), scene=scene)
    assert names(result) == ["entering", "exiting", "passing", "entering", "entering"]


def between(start, end, effect):
    return lambda time, picture: effect(time - start, picture) if start < time < end else picture


def pan(speed):
    return lambda time, picture: np.roll(picture, round(speed * time), axis=1)


@pytest.mark.parametrize(
    ("effect", "cause", "advice"),
    [
        (lambda _, picture: picture // 9, "darkness", "night mode"),
        (pan(80), "moving camera", "Fix it firmly"),
    ],
    ids=["dark", "pan"],
)
def test_a_span_that_is_too_hard_is_marked_and_invents_nobody(tmp_path, effect, cause, advice):
    video = as_video(tmp_path / "a.mp4", [], seconds=24, effect=between(8, 16, effect))
    result = footfall.analyze(video, scene=SCENE, bin_minutes=0.2, out=tmp_path / "out")
    assert result.footage[0].unreliable == ((pytest.approx(8, abs=2.1), pytest.approx(16, abs=2.1), cause),)
    assert result.counts["seconds_unreliable"].to_list() == pytest.approx([4, 4], abs=2.1)
    assert result.activities.is_empty()
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert f"Unreliable: {cause}" in report
    assert advice in report
    assert footfall.load(tmp_path / "out").footage == result.footage


def test_much_motion_that_is_nobody_is_marked(tmp_path):
    blots = cv2.resize(
        np.random.default_rng(0).integers(0, 2, (6, 40, 1), np.uint8) * 255, (1600, 120), interpolation=0
    )

    def conveyor(time, picture):
        picture[230:350, 100:500] = np.roll(blots, round(150 * time), axis=1)[:, :400, None]
        return picture

    result = footfall.analyze(
        as_video(tmp_path / "a.mp4", [], seconds=24, effect=between(8, 16, conveyor)), scene=SCENE
    )
    assert result.footage[0].unreliable == (
        (pytest.approx(8, abs=2.1), pytest.approx(16, abs=2.1), "unexplained motion"),
    )
    assert "not recognised as people" in result.notes[0]


def test_too_few_frames_are_marked(tmp_path):
    result = footfall.analyze(as_video(tmp_path / "a.mp4", ACTORS, seconds=20, rate=1), scene=SCENE)
    assert result.counts["seconds_unreliable"].sum() == pytest.approx(20, abs=1)
    assert "5 frames/s or more" in result.notes[0]


@pytest.mark.parametrize(
    "shift",
    [lambda time: (0.7 * time, -0.9 * time), lambda time: 5 * np.sin([9 * time, 13 * time])],
    ids=["drift", "shake"],
)
def test_a_camera_that_drifts_or_shakes_keeps_its_people_and_its_zones(tmp_path, shift):
    def moved(time, picture):
        matrix = np.column_stack([np.eye(2), shift(time)])
        return cv2.warpAffine(picture, matrix, (640, 360), borderMode=cv2.BORDER_REPLICATE)

    result = footfall.analyze(as_video(tmp_path / "a.mp4", ACTORS, effect=moved), scene=SCENE)
    assert_follows_script(result, ACTORS)
    for actor in ACTORS:  # their feet are where they would be on the first frame
        time = np.mean([actor.waypoints[0][0], actor.waypoints[-1][0]])
        near = result.tracks.filter((pl.col("time") - time).abs() < 0.11)
        assert np.hypot(*(near["x", "y"].to_numpy() / 0.6 - actor.place(time)).T).min() < 14
