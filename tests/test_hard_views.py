"""Views that are hard for a detector with no weights: it copes, or it says that it cannot."""

import cv2
import numpy as np
import pytest
from staging import as_video, assert_follows_script, names

import footfall
from footfall import Scene, Zone
from footfall.synthetic.actors import Actor
from footfall.synthetic.film import film
from footfall.synthetic.scripts import BACK, DEMO_ACTORS, LEFT, RIGHT
from footfall.synthetic.stage import SCENE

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
    assert not result.footage[0].doubts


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
    """Head and shoulders on a plain floor, with the door along the top."""
    walks = [
        ((200, 400), (220, -40), 1),
        ((420, -40), (400, 400), 3),
        ((-40, 250), (680, 230), 6),
        ((250, 400), (250, -40), 13),
        ((315, 400), (315, -40), 13),
    ]
    floor = cv2.GaussianBlur(np.random.default_rng(0).normal(165, 25, (360, 640, 3)), (0, 0), 1.5).astype(np.uint8)

    def overhead(time, _):
        picture = floor.copy()
        for number, (start, end, when) in enumerate(walks):
            way = np.subtract(end, start)
            at = start + way / np.hypot(*way) * 130 * max(time - when, 0)
            turn = np.degrees(np.arctan2(*way[::-1])) + 8 * np.sin(6 * time)
            cv2.ellipse(picture, (at, (34, 58), turn), (40 + 30 * number, 60, 150 - 25 * number), -1)
            cv2.ellipse(picture, (at, (24, 22), turn), (30, 35, 45), -1)
        return picture

    scene = Scene((Zone("entrance", "entrance", ((0, 0), (640, 0), (640, 110), (0, 110))),), (640, 360))
    result = footfall.analyze(as_video(tmp_path / "a.mp4", [], seconds=18, effect=overhead), scene=scene)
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
        (pan(8), "moving camera", "Fix it firmly"),
    ],
    ids=["dark", "fast-pan", "slow-pan"],
)
def test_a_span_that_is_too_hard_is_marked_and_invents_nobody(tmp_path, effect, cause, advice):
    video = as_video(tmp_path / "a.mp4", [], seconds=24, effect=between(8, 16, effect))
    result = footfall.analyze(video, scene=SCENE, bin_minutes=0.2, out=tmp_path / "out")
    assert result.footage[0].doubts == ((pytest.approx(8, abs=2.1), pytest.approx(16, abs=2.1), cause),)
    assert result.counts["seconds_unreliable"].to_list() == pytest.approx([4, 4], abs=2.1)
    assert result.activities.is_empty()
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert f"Unreliable: {cause}" in report
    assert advice in report
    assert footfall.load(tmp_path / "out").footage == result.footage


def test_a_crowd_is_marked(tmp_path):
    random = np.random.default_rng(0)
    crowd = [
        Actor.at(22 + i / 9, (LEFT, RIGHT)[i % 2], random.uniform(215, 355))
        .pass_by()
        .dressed(random.integers(20, 235, 3).tolist())
        for i in range(70)
    ]
    result = footfall.analyze(
        as_video(tmp_path / "a.mp4", [Actor.at(1, RIGHT, 260).walk(480, 230).walk(480, BACK), *crowd]), scene=SCENE
    )
    ((start, end, cause),) = result.footage[0].doubts
    assert (22 < start < 29 < 31 < end, cause) == (True, "crowd")
    assert "--detector" in result.notes[0]
