"""Projects of several cameras, each with its own sources, scene and calibration."""

import json
from dataclasses import replace

import cv2
import httpx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.scripted_sources import as_tracks, as_video

import footfall
from footfall import Camera, FootfallError, Project, Scene, Site, Zone
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import HEIGHT, SCENE, WIDTH

TABLES = ("activities", "segments", "counts", "tracks", "actions", "funnel", "dwell", "occupancy", "flows")
UPSIDE_DOWN = replace(
    SCENE, zones=tuple(replace(zone, points=tuple((x, HEIGHT - y) for x, y in zone.points)) for zone in SCENE.zones)
)


@pytest.fixture
def shop(tmp_path):
    """Two cameras whose files have one name. The second is upside down, and sees fewer people."""
    files = {"front": as_tracks(DEMO_ACTORS), "back": as_tracks(DEMO_ACTORS[:6]).with_columns(y=HEIGHT - pl.col("y"))}
    for name, tracks in files.items():
        (tmp_path / name).mkdir()
        tracks.write_csv(tmp_path / name / "20270104_090000.csv")
    (tmp_path / "back.json").write_text(json.dumps(scene_as_json(UPSIDE_DOWN)))
    front = Camera("front", tmp_path / "front", SCENE, site="leeds")
    return Project([front, Camera("back", [tmp_path / "back"], tmp_path / "back.json")])


def test_each_camera_is_counted_as_it_would_be_alone(shop):
    result = footfall.analyze(shop)
    assert [footage.name for footage in result.footage] == ["front/20270104_090000.csv", "back/20270104_090000.csv"]
    for camera in shop.cameras:
        alone = footfall.analyze(camera.sources, scene=camera.scene)
        assert result.totals(camera=camera.name) == alone.totals()
        assert alone.totals().entered
        for name in TABLES:
            own, labels = getattr(result, name).filter(camera=camera.name), ("id", "source", "camera", "site")
            assert set(own["site"]) <= {camera.site}
            expected = getattr(alone, name)
            if name == "occupancy" and camera.site:  # who is inside is the site's figure
                expected = expected.filter(place="in view")
            assert_frame_equal(own.drop(labels, strict=False), expected.drop(labels, strict=False))


def test_a_result_stores_its_cameras_and_no_path(shop, tmp_path):
    result = footfall.analyze(replace(shop, sites=[Site("leeds", "9-18")]), out=tmp_path / "out")
    stored = footfall.load(tmp_path / "out")
    assert list(stored.cameras) == list(result.cameras)
    doors = [camera.name for camera in shop.cameras if camera.site]
    assert [(site.name, site.hours, list(site.doors)) for site in stored.project.sites] == [("leeds", "9-18", doors)]
    assert [camera.scene for camera in stored.cameras] == [SCENE, UPSIDE_DOWN]
    for name in TABLES:
        assert_frame_equal(getattr(stored, name), getattr(result, name))
    assert str(tmp_path) not in (tmp_path / "out" / "run.json").read_text()
    again = footfall.analyze(tmp_path / "out", scene=SCENE)
    assert {camera.name: camera.site for camera in again.cameras} == {"front": "leeds", "back": None}


def test_another_scene_for_one_camera_is_a_different_run(shop, tmp_path):
    footfall.analyze(shop, out=tmp_path / "out")
    with pytest.raises(FootfallError, match="not the same cameras"):
        footfall.analyze(Project([shop.cameras[0], replace(shop.cameras[1], scene=SCENE)]), out=tmp_path / "out")


def test_a_sites_measures_keep_to_its_hours(shop):
    result = footfall.analyze(replace(shop, sites=[Site("leeds", "10-18")]))
    assert result.funnel["camera", "entered"].rows() == [
        ("front", None),
        ("back", result.totals(camera="back").entered),
    ]
    assert "Opening hours" in footfall.report(result).notes[0]


def test_plain_sources_are_a_project_of_as_many_cameras_as_they_show(tmp_path):
    for number, name in enumerate(("door_20270104_090000", "door_20270105_090000", "till_20270104_090000")):
        as_tracks(DEMO_ACTORS[number:]).write_csv(tmp_path / f"{name}.csv")
    result = footfall.analyze(tmp_path, scene=SCENE)
    assert [(one.name, len(one.sources), one.inferred) for one in result.cameras] == [
        ("door", 2, True),
        ("till", 1, True),
    ]
    assert all(source.startswith(camera) for source, camera in result.activities["source", "camera"].rows())


def test_a_camera_that_cannot_be_read_is_a_failure_and_the_rest_are_kept(shop, tmp_path):
    broken = Camera("side", tmp_path / "gone.csv")
    with pytest.raises(footfall.IncompleteError):
        footfall.analyze(Project([*shop.cameras, broken]), out=tmp_path / "out")
    result = footfall.load(tmp_path / "out")
    assert ([one.source for one in result.failures], len(result.cameras)) == (["gone.csv"], 2)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Project([Camera("a", "a.csv"), Camera("a", "b.csv")]), 'more than one camera called "a"'),
        (lambda: footfall.analyze(Project([Camera("a")])), "has no sources"),
        (lambda: footfall.analyze(Project([Camera("a", "a.csv")]), "b.csv"), "the only source"),
        (lambda: footfall.analyze(Project([Camera("a", "a.csv")], [Site("s", "soon")])), "not a day of the week"),
        (lambda: footfall.analyze(as_tracks(DEMO_ACTORS)).totals(camera="x"), 'none called "x"'),
    ],
)
def test_mistakes(make, words):
    with pytest.raises(FootfallError, match=words):
        make()


def test_the_calibration_has_the_view_the_size_of_people_and_their_pace(tmp_path):
    footfall.analyze(as_video(tmp_path / "a.mp4", DEMO_ACTORS[:2], scale=1), scene=SCENE, out=tmp_path / "out")
    result = footfall.load(tmp_path / "out")
    learnt, heights = result.cameras[0].calibration, result.tracks["bottom"] - result.tracks["top"]
    assert (learnt.view, learnt.size) == (result.footage[0].view, (WIDTH, HEIGHT))
    assert learnt.person_height == pytest.approx(heights.median(), abs=0.1)
    assert 0.45 < learnt.walking_speed[0] < 1.3


def test_a_line_keeps_its_inferred_side_until_it_is_moved():
    def door(y):
        return Scene((Zone("door", "entrance", ((300, y), (400, y)), line=True),))

    street, upside_down = as_tracks(DEMO_ACTORS), as_tracks(DEMO_ACTORS).with_columns(y=440 - pl.col("y"))
    (first,) = footfall.analyze(Project([Camera("a", street, door(220))])).cameras
    assert first.calibration.lines[0].inside[1] < 220
    kept, moved = (
        footfall.analyze(Project([Camera("a", upside_down, door(y), calibration=first.calibration)])).scene
        for y in (220, 221)
    )
    assert kept.zones[0].inside[1] < 220 < moved.zones[0].inside[1]


def test_tracks_keep_their_picture_blurred(tmp_path):
    sharp = np.random.default_rng(0).integers(0, 255, (HEIGHT, WIDTH, 3), np.uint8)
    scene = replace(SCENE, picture=cv2.imencode(".png", sharp)[1].tobytes())
    footfall.analyze(as_tracks(DEMO_ACTORS), scene=scene, out=tmp_path / "out")
    (kept,) = (tmp_path / "out" / "views").iterdir()
    assert cv2.imread(str(kept)).std() < sharp.std() / 4
    assert "data:image/jpeg" in footfall.report(tmp_path / "out").html


def test_the_studio_leaves_the_other_cameras_their_own_scenes(shop, tmp_path):
    before = footfall.analyze(shop, out=tmp_path / "out")
    with footfall.studio(tmp_path / "out", browser=False, wait=False) as studio:
        origin = {"Origin": "/".join(studio.url.split("/")[:3])}
        httpx.post(f"{studio.url}api/update", json={"zones": []}, headers=origin, timeout=60).raise_for_status()
    after = footfall.load(tmp_path / "out")
    assert [camera.scene.zones for camera in after.cameras] == [(), UPSIDE_DOWN.zones]
    assert after.totals(camera="back") == before.totals(camera="back")
