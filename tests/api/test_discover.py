"""`discover` in metres."""

import re

import numpy as np
import polars as pl
import pytest
from support.lines import scene_of
from support.queues import AREA, Walker, on_picture, queue_tracks

import footfall

GROUND = [{"pixel": pixel, "metres": at} for pixel, at in zip(on_picture(AREA)[0].tolist(), AREA, strict=True)]
SCENE = scene_of(ground=GROUND, size=[1920, 1080])


def two_routes(**options):
    """The far route looks the slower in the picture, but is the faster."""
    near = [Walker.at(20 * n, -10, -3 + n / 50).go(2, -3 + n / 50, 1.0) for n in range(12)]
    far = [Walker.at(20 * n + 5, 2, 8 + n / 50).go(-6, 8 + n / 50, 1.6) for n in range(8)]
    return queue_tracks(near + far, jitter=0.005, **options)


def assert_in_metres(found):
    assert found.in_metres
    np.testing.assert_allclose(found.regimes["vx", "vy"], [(1, 0), (-1.6, 0)], atol=0.03)
    routes = [(12, -10, -2.9, 12), (8, 2, 8.1, 8)]
    np.testing.assert_allclose(found.routes["tracks", "from_x", "from_y", "metres"], routes, atol=0.25)


def test_a_scenes_ground_and_a_results_own(tmp_path):
    assert_in_metres(footfall.discover(two_routes(boxes=True), tmp_path / "found", scene=SCENE))
    page = (tmp_path / "found" / "report.html").read_text("utf-8")
    assert "1 m/s" in page
    assert re.search(r"<td>(11\.[89]|12\.0) m</td>", page)
    footfall.analyze(two_routes(boxes=True), scene=SCENE, out=tmp_path / "result")
    assert_in_metres(footfall.discover(tmp_path / "result"))
    with pytest.raises(footfall.FootfallError, match="different run"):
        footfall.discover(two_routes(boxes=True), tmp_path / "found", scene=scene_of(ground=GROUND[::-1]))


@pytest.mark.parametrize("scene", [None, SCENE])
def test_tracks_that_state_their_unit(scene):
    centimetres = two_routes().with_columns(pl.col("x", "y") * 100).rename({"x": "x (cm)", "y": "y (cm)"})
    assert_in_metres(footfall.discover(centimetres, scene=scene))


def test_pixels_stay_pixels():
    found = footfall.discover(two_routes(boxes=True))
    assert not found.in_metres
    assert "metres" not in found.routes.columns
    assert found.routes["from_x"].min() > 300
