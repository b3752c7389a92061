"""`figures`: what is drawn is what the tables hold, and the files are sound."""

import subprocess
import sys
from datetime import timedelta
from xml.etree import ElementTree

import cv2
import matplotlib
import numpy as np
import polars as pl
import pytest
from matplotlib import dates
from support.lines import line, scene_of
from support.queues import AREA, Walker, on_picture, queue_scene, queue_tracks, shoppers
from support.trade_days import LISBON, MONDAY, busy_at_noon, steady_day
from typer.testing import CliRunner

import footfall
from footfall.cli.main import app
from footfall.video.synthetic.stage import SCENE

WALKERS = shoppers(8, every=10, give_up=(5,))


def in_metres(walkers):
    return queue_tracks(walkers, rate=5).rename({"x": "x_m", "y": "y_m"})


def levels(axes, label=None):
    return next(one for one in axes.lines if label in (None, one.get_label())).get_xydata()


def total(heat):
    left, right, bottom, top = heat.get_extent()
    return heat.get_array().filled(0).mean() * abs((right - left) * (top - bottom))


def svg_text(path):
    return ["".join(node.itertext()) for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture(scope="module")
def queue():
    """Boxes in pixels, with a ground."""
    scene = queue_scene(boxes=True)
    scene["ground"] = [{"pixel": a, "metres": b} for a, b in zip(scene["zones"][0]["polygon"], AREA, strict=True)]
    start, end, inside = on_picture([[1.5, -2], [1.5, 2], [3, 0]])[0].tolist()
    scene["zones"].append(line("way out", start, end, inside))
    result = footfall.analyze(queue_tracks(WALKERS, rate=5, boxes=True), scene=scene)
    return result, footfall.figures(result).drawn


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk") / "result"
    footfall.analyze(in_metres([Walker.at(0, 0, 0).go(6, 3)]), out=folder)
    return folder


def test_a_queue_and_a_line_show_the_script(queue):
    (length, waits), stays = queue[1]["queue-till"].axes, np.array([one.stay() for one in WALKERS])
    gave_up = np.array([one.gives_up for one in WALKERS])
    arrivals = np.column_stack([stays[:, 0], np.diff(stays)])
    np.testing.assert_allclose(levels(waits, "served: 7"), arrivals[~gave_up], atol=0.3)
    np.testing.assert_allclose(levels(waits, "gave up: 1"), arrivals[gave_up], atol=0.3)
    time, people = levels(length).T
    assert np.trapezoid(people, time) == pytest.approx(np.diff(stays).sum(), rel=0.01)
    assert levels(queue[1]["line-way-out"].axes[0], "in: 7")[-1, 1] == 7


def test_maps_are_in_metres_with_a_true_scale(queue):
    result, drawn = queue
    (paths,) = drawn["paths"].axes
    assert (paths.get_xlabel(), paths.get_ylabel(), paths.get_aspect()) == ("x (m)", "y (m)", 1)
    np.testing.assert_allclose(paths.lines[0].get_xydata()[:4], AREA, atol=0.01)
    (bar,) = paths.artists
    assert bar.txt_label.get_text() == f"{bar.size_bar.get_children()[0].get_width():g} m"

    (heat,) = drawn["where-people-stood"].axes[0].images
    left, right, bottom, top = heat.get_extent()
    grid, stops = heat.get_array(), result.segments.filter(regime="stopped")
    assert total(heat) == pytest.approx((stops["end"] - stops["start"]).sum(), rel=0.02)
    row, column = np.unravel_index(grid.argmax(), grid.shape)
    hottest = left + (right - left) * (column + 0.5) / grid.shape[1], top + (bottom - top) * (row + 0.5) / len(grid)
    assert hottest == pytest.approx((0, 0), abs=0.15)


def test_the_map_of_walking_adds_up_to_the_distance_whatever_the_jitter():
    tracks = queue_tracks([Walker.at(9 * n, 0, n).go(20, n) for n in range(5)], rate=25, jitter=0.03)
    drawn = footfall.figures(footfall.analyze(tracks.rename({"x": "x_m", "y": "y_m"}))).drawn
    assert total(drawn["where-people-walked"].axes[0].images[0]) == pytest.approx(100, rel=0.02)


def test_every_panel_names_its_axes(queue):
    assert {"density-till", "fundamental-diagram-till", "occupancy", "flows", "timeline", "dwell"} < set(queue[1])
    for name, figure in queue[1].items():
        panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
        assert all(axes.get_ylabel() for axes in figure.axes), name
        assert panels[-1].get_xlabel(), name


def test_the_fundamental_diagram_of_a_stream_that_slows_as_it_thickens():
    streams = [(0, 2.0, 1.25), (400, 1.0, 1.0), (800, 0.8, 0.5)]  # when it starts, s between people, and m/s
    walkers = [Walker.at(at + gap * n, -1, 0).go(11, 0, speed) for at, gap, speed in streams for n in range(120)]
    area = {"kind": "plain", "name": "hall", "polygon": [[0, -1], [10, -1], [10, 1], [0, 1]]}
    drawn = footfall.figures(footfall.analyze(in_metres(walkers), scene=scene_of(area))).drawn
    speeds, flows = (levels(axes, "mean in a band of density") for axes in drawn["fundamental-diagram-hall"].axes)
    for _, gap, speed in streams:
        density = 1 / (gap * speed * 2)
        band = np.abs(speeds[:, 0] - density).argmin()
        assert [*speeds[band], flows[band, 1]] == pytest.approx([density, speed, density * speed], rel=0.06)


def test_a_site_is_summed_by_the_clock_and_a_day_with_a_door_down_is_a_gap(tmp_path):
    cameras = []
    for name, days in (("front", (0, 1, 2)), ("back", (0, 2))):
        files = [steady_day(tmp_path / name, MONDAY + timedelta(day), 4, busy_at_noon) for day in days]
        cameras.append(footfall.Camera(name, files, scene=SCENE, site="leeds"))
    project = footfall.Project(cameras, [footfall.Site("leeds", hours="9-13")])
    drawn = footfall.figures(footfall.analyze(project, timezone=LISBON)).drawn
    time, entries = levels(drawn["site-by-day-leeds"].axes[0], "entering")[::2].T
    np.testing.assert_array_equal(entries, [36, np.nan, 36])
    assert [dates.num2date(day).day for day in time] == [1, 2, 3]
    assert np.nansum(levels(drawn["site-leeds"].axes[0], "entering")[:, 1]) / 2 == 72
    np.testing.assert_array_equal(levels(drawn["counts-by-day-back"].axes[0], "entering")[::2, 1], [18, np.nan, 18])
    assert drawn["busy-times-front"].axes[0].collections[0].get_array()[1, 9:13].tolist() == [2, 2, 2, 12]
    assert drawn["paths-front"].axes[0].get_xlabel() == "x (px)"
    assert drawn["paths-front"].axes[0].yaxis_inverted()


def test_names_stay_text_in_figures_and_in_files(tmp_path):
    names = [r"$\frac{5$ to $10$", "../<b>&\x07", "Gate", "gate", "é" * 300]
    zones = [line(name, [x, -2], [x, 2], [9, 0]) for x, name in enumerate(names)]
    result = footfall.analyze(in_metres([Walker.at(0, -5, 0).go(8, 0)]), scene=scene_of(*zones))
    with matplotlib.rc_context({"text.usetex": True}):
        made = footfall.figures(result, tmp_path / "out")
    assert {file.parent for file in made.files} == {tmp_path / "out"}
    stems = ["line-frac-5-to-10", "line-b", "line-gate", "line-gate-2", f"line-{'é' * 30}"]
    assert [name for name in made.drawn if name.startswith("line")] == stems
    assert {names[0], "../<b>& ", "x (m)"} < set(svg_text(tmp_path / "out" / "paths.svg"))


def test_formats_lie_side_by_side_and_nothing_else_is_replaced(walk, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "mine.svg").write_text("mine")
    for format in ("svg", "pdf", "png"):
        run = CliRunner().invoke(app, ["figures", str(walk), "--out", str(out), "--format", format])
        assert str(out / f"paths.{format}") in run.stdout.split()
    assert (out / "paths.pdf").read_bytes().startswith(b"%PDF")
    assert cv2.imread(out / "paths.png").shape[1] == 1950
    before = {file: file.read_bytes() for file in out.iterdir()}
    footfall.figures(walk, out)
    with pytest.raises(footfall.FootfallError, match="different run"):
        footfall.figures(footfall.analyze(in_metres([Walker.at(0, 0, 0).go(3, 6)])), out)
    assert {file: file.read_bytes() for file in out.iterdir()} == before
    assert before[out / "mine.svg"] == b"mine"


def test_mistakes_get_one_message(walk, tmp_path):
    with pytest.raises(footfall.FootfallError, match="Choose svg, pdf or png"):
        footfall.figures(walk, tmp_path / "out", format="jpg")
    with pytest.raises(footfall.FootfallError, match="not a result folder"):
        footfall.figures(tmp_path, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_result_with_nobody_in_it():
    blip = pl.DataFrame({"track_id": 1, "time": [0.0, 0.1], "x": 1.0, "y": 1.0})
    made = footfall.figures(footfall.analyze(blip))
    assert (made.drawn, made.notes) == ({}, ("Nobody was seen, so there is nothing to draw.",))


def test_no_other_verb_loads_matplotlib():
    code = "import sys, footfall; [getattr(footfall, name) for name in footfall.__all__]; print(*sys.modules)"
    assert "matplotlib" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
