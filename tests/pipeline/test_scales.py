"""Tracks in other units than the zones."""

from dataclasses import replace

import cv2
import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_tracks

import footfall
from footfall import FootfallError
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

ACTORS = [Actor.at(9 * n, (LEFT, RIGHT)[n % 2], 260 + 4 * n).pass_by() for n in range(14)]
ACTORS += [Actor.at(4 + 20 * n, LEFT, 270).walk(480, 250).walk(480, BACK) for n in range(4)]
TRACKS, TRUTH = as_tracks(ACTORS, jitter=1), {"entering": 4, "exiting": 0, "passing": 14, "browsing": 0, "other": 0}
GROUND = tuple(((x, y), (x / 50, -y / 25)) for x in (0, 640) for y in (200, 360))


def scaled(by_x, by_y=None, origin=0):
    return TRACKS.with_columns(pl.col("x") * by_x + origin, pl.col("y") * (by_y or by_x) + origin)


@pytest.mark.parametrize("sized", [True, False], ids=["sized", "unsized"])
@pytest.mark.parametrize(
    "tracks", [scaled(0.5), scaled(2 / 3), scaled(0.02), scaled(0.02, origin=150), scaled(1, origin=500_000)]
)
def test_tracks_that_are_plainly_at_another_scale_are_refused(tracks, sized):
    with pytest.raises(FootfallError, match=r"its tracks cover x .* --size"):
        footfall.analyze(tracks, scene=SCENE if sized else replace(SCENE, size=None))


@pytest.mark.parametrize("factor", [1.5, 3])
def test_tracks_of_a_larger_picture_are_refused(factor):
    with pytest.raises(FootfallError, match="picture of 640x360"):
        footfall.analyze(scaled(factor), scene=SCENE)


def test_shares_of_a_picture_of_no_known_size_are_refused():
    with pytest.raises(FootfallError, match="--size"):
        footfall.analyze(scaled(1 / 640, 1 / 360).filter(track_id=1), scene=replace(SCENE, size=None))


@pytest.mark.parametrize(("width", "height"), [(320, 180), (1920, 1080), (416, 416)])
def test_tracks_of_a_stated_size_are_rescaled(width, height):
    result = footfall.analyze(scaled(width / 640, height / 360), scene=SCENE, size=(width, height))
    assert result.totals().counts == TRUTH


@pytest.mark.parametrize(
    "tracks",
    [
        TRACKS.filter(pl.col("x") < 300, track_id=1),
        TRACKS.filter(pl.col("y") > 255),
        scaled(0.001, origin=20)
        .sample(fraction=1, shuffle=True, seed=0)
        .with_columns(time=pl.int_range(pl.len()) / 10),
    ],
    ids=["one short walk", "nobody near a zone", "a thing in the corner"],
)
def test_tracks_that_only_use_part_of_the_picture_are_taken(tracks):
    assert footfall.analyze(tracks, scene=SCENE).notes == ()


@pytest.mark.parametrize(("unit", "per_metre"), [("m", 1), ("cm", 100)])
def test_metres_are_put_on_the_picture_by_the_scenes_ground(unit, per_metre):
    tracks = scaled(per_metre / 50, -per_metre / 25).rename({"x": f"x ({unit})", "y": f"y ({unit})"})
    assert footfall.analyze(tracks, scene=replace(SCENE, ground=GROUND)).totals().counts == TRUTH


@pytest.mark.parametrize(("header", "per_metre"), [("x/m y/m z/m", 1), ("x/cm y/cm z/cm", 100)])
def test_petracks_metres_give_metres_per_second(tmp_path, header, per_metre):
    rows = "".join(f"1 {frame} {1.2 * frame / 25 * per_metre:.4f} 0.5 1.7\n" for frame in range(26))
    (tmp_path / "a.txt").write_text(f"# framerate: 25 fps\n# id frame {header}\n{rows}")
    first = footfall.analyze(tmp_path / "a.txt", out=tmp_path / "a", size="640x360")
    for result in (first, footfall.analyze(tmp_path / "a")):
        assert result.segments["metres_per_s"].to_list() == pytest.approx([1.2], rel=0.02)
        assert result.tracks["x_m"].max() == pytest.approx(1.2)


def test_the_studio_puts_shares_on_its_picture(tmp_path):
    scaled(1 / 640, 1 / 360).write_csv(tmp_path / "a.csv")
    cv2.imwrite(tmp_path / "view.png", np.zeros((360, 640, 3), np.uint8))
    options = {"out": tmp_path / "out", "picture": tmp_path / "view.png", "browser": False, "wait": False}
    with footfall.studio(tmp_path / "a.csv", **options):
        assert footfall.analyze(tmp_path / "out", scene=SCENE).totals().counts == TRUTH


@pytest.mark.parametrize("factor", [1 / 2, 2 / 3, 3 / 4])
@pytest.mark.parametrize("name", ["zara01", "zara02"])
def test_a_real_shop_front_on_a_smaller_picture(shared, name, factor):
    tracks, scene = pl.read_csv(shared / "tracks" / name / "tracks.csv"), shared / "tracks" / name / "zones.json"
    smaller = tracks.with_columns(pl.col("x", "y") * factor)
    with pytest.raises(FootfallError, match="--size"):
        footfall.analyze(smaller, scene=scene)
    assert (
        footfall.analyze(smaller, scene=scene, size=(round(720 * factor), round(576 * factor))).totals()
        == footfall.analyze(tracks, scene=scene).totals()
    )
