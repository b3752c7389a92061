"""The report in a real browser."""

import json
from dataclasses import replace
from itertools import pairwise

import cv2
import polars as pl
import pytest
from IPython.core.formatters import DisplayFormatter
from support.report_pages import cells, opened
from support.scripted_sources import as_tracks, as_video

import footfall
from footfall.activity.explanation import BY_MODEL
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE, backdrop

MARKUP = "<img src=x onerror=alert(1)>"
SQUARE = ((0, 0), (100, 0), (100, 100), (0, 100))


@pytest.fixture(scope="module")
def filmed(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filmed")
    result = footfall.analyze(as_video(folder / "a.mp4", DEMO_ACTORS[:4]), scene=SCENE, out=folder / "out")
    return result, opened(browser, folder / "out" / "report.html")


def report_of(browser, folder, tracks, **options):
    result = footfall.analyze(tracks, out=folder / "out", **options)
    return result, opened(browser, folder / "out" / "report.html")


def walks(*people):
    """Each is a list of a time and a place; the path between them is straight."""
    rows = [
        (person, t0 + step / 10, x0 + (x1 - x0) * step / (10 * (t1 - t0)), 50.0)
        for person, stops in enumerate(people)
        for (t0, x0), (t1, x1) in pairwise(stops)
        for step in range(10 * (t1 - t0))
    ]
    return pl.DataFrame(rows, ["track_id", "time", "x", "y"], orient="row")


def test_the_report_shows_counts_paths_switches_and_a_timeline_offline(filmed):
    result, page = filmed
    assert [page.inner_text(f"[data-count={name}]") for name in ("entering", "exiting", "passing", "browsing")] == list(
        "1121"
    )
    assert page.locator("[data-stage]").all_inner_texts() == ["3", "1", "1"]
    assert page.inner_text("#capture-rate") == "33%"
    assert "= 1 ÷ (1 + 2)" in page.inner_text("body")
    assert page.locator(".all image").is_visible()
    assert page.locator(".all .line:not(.path)").count() == page.locator(".timeline .bar").count() == 5
    assert page.locator(".all circle").count() == len(result.segments) - 4 > 0
    assert page.locator(".heat").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    zone, stop = (page.locator(f".all {part}").bounding_box() for part in (".window", ".browsing:not(.path)"))
    assert zone["x"] < stop["x"] < zone["x"] + zone["width"]
    assert zone["y"] < stop["y"] + stop["height"] / 2 < zone["y"] + zone["height"]


def test_each_person_has_a_thumbnail_a_path_and_reasons(filmed):
    result, page = filmed
    assert page.locator(".person img").evaluate_all("all => all.map(one => one.naturalWidth)") == [32] * 4
    page.select_option("[name=activity]", "entering")
    (person,) = result.activities.filter(activity="entering")["person_id"]
    assert page.locator(".person h4").all_inner_texts() == [f"Person {person}"]
    assert page.locator(".person .switch").count() == len(result.segments.filter(person_id=person)) - 1 == 3
    reasons = footfall.explain(result, person).activities["reason"]
    assert [reason.split("”")[0] for reason in reasons] == ["Stood in “window", "Crossed into “entrance"]
    assert all(reason in page.inner_text(".person") for reason in reasons)


def test_dwell_occupancy_and_flows(browser, tmp_path):
    zones = [
        footfall.Zone(name, "plain", tuple((x + at, y) for x, y in SQUARE)) for name, at in (("a", 100), ("b", 300))
    ]
    through, stopping = [(0, 0), (10, 500)], [(1, 0), (4, 150), (14, 150), (17, 0)]
    staff = [(0, 140), (100, 160)]
    tracks = walks(through, stopping, [(30, 500), (40, 0)], staff)
    _, page = report_of(browser, tmp_path, tracks, scene=footfall.Scene(tuple(zones)), staff_after_minutes=1)

    def figures(table):
        return [(name, int(people), float(mean[:-2] or 0)) for name, people, _, mean, *_ in cells(page, table)][:2]

    assert figures(".stay") == [("a", 3, pytest.approx(16 / 3, abs=0.2)), ("b", 2, pytest.approx(2, abs=0.2))]
    assert figures(".stop") == [("a", 1, pytest.approx(10, abs=0.6)), ("b", 0, 0)]
    assert [row[:2] for row in cells(page, "table.whole")] == [["a", "2"], ["b", "1"], ["Anywhere in view", "2"]]
    assert sorted(cells(page, ".flows")) == [
        ["Left side", "a", "2"],
        ["Right side", "b", "1"],
        ["a", "Left side", "2"],
        ["a", "b", "1"],
        ["b", "Right side", "1"],
        ["b", "a", "1"],
    ]


def test_real_tracks_give_flows_that_agree_with_the_counts_and_pages_of_people(browser, shared, tmp_path):
    zara = shared / "tracks" / "zara01"
    result, page = report_of(browser, tmp_path, zara / "tracks.csv", scene=zara / "zones.json")
    totals = result.totals()
    assert page.inner_text("[data-stage=everyone]") == str(totals.entered + totals.went_by)
    assert sum(int(people) for _, to, people in cells(page, ".flows") if to == "entrance") >= totals.entered
    page.click("[name=on]")
    assert page.inner_text("[role=status]") == f"13 to 24 of {result.activities['person_id'].n_unique()}"
    page.select_option("[name=order]", "confidence")
    assert f"{result.activities['confidence'].min():.2f}." in page.inner_text(".person")
    page.fill("[name=person]", "77")
    assert page.locator(".person h4").all_inner_texts() == ["Person 77"]


def test_those_in_the_shop_are_entries_less_exits(browser, tmp_path):
    _, page = report_of(browser, tmp_path, as_tracks(DEMO_ACTORS), scene=SCENE)
    assert page.locator("[data-peak]").all_inner_texts() == ["3", "2"]  # an exit comes before the first entry


def test_names_stay_text(browser, tmp_path):
    as_tracks(DEMO_ACTORS).write_csv(source := tmp_path / f"{MARKUP}.csv")
    scene = replace(SCENE, zones=(replace(SCENE.zones[0], name=(name := f"</script>{MARKUP}")),))
    result, page = report_of(browser, tmp_path, source, scene=scene)
    assert page.inner_text("h2") == source.name
    assert page.text_content(".paths text") == name
    assert f"Crossed into “{name}”" in page.inner_text(".people")
    compared = opened(browser, footfall.report(result, result, names=[name, "b"], out=tmp_path / "a.html").path)
    assert name in compared.inner_text("#totals")
    assert page.locator("img").count() == compared.locator("img").count() == 0


def test_a_result_shows_in_a_notebook_and_styles_nothing_else(filmed, browser):
    shown, _ = DisplayFormatter().format(filmed[0])
    page = browser.new_page()
    page.set_content(f"<table><td id=other>x</table>{shown['text/html']}")
    assert page.locator(".footfall .line:not(.path)").count() == 5
    assert [row[2] for row in cells(page, ".footfall > .scroll:last-child")] == filmed[0].activities[
        "activity"
    ].to_list()
    border = "cell => getComputedStyle(cell).borderBottomStyle"
    assert [page.locator(cell).first.evaluate(border) for cell in ("#other", ".footfall td")] == ["none", "solid"]
    page.set_content(DisplayFormatter().format(footfall.report(filmed[0]))[0]["text/html"])
    assert page.frame_locator("iframe").locator(".person h4").first.inner_text() == "Person 1"


def test_a_reason_tells_a_definition_and_a_model_from_the_built_in_rules():
    own = {"name": "lingered", "steps": [{"regime": "stopped", "in": "window"}]}
    tracks = as_tracks(DEMO_ACTORS)
    result = footfall.analyze(tracks, scene=scene_as_json(SCENE) | {"activities": [own]})
    assert "Fits the scene file's definition: stopped in window." in footfall.explain(result, 3).activities["reason"]
    labels = pl.DataFrame({"track_id": [1, 2, 5, 8, 4, 9, 10], "label": ["entering"] * 4 + ["leaving"] * 3})
    result = footfall.analyze(tracks, scene=SCENE, model=footfall.train(tracks, labels=labels))
    for person, activity in ((1, "entering"), (4, "leaving")):
        assert (activity, BY_MODEL) in footfall.explain(result, person).activities["activity", "reason"].rows()


def test_a_browsers_whole_walk_has_the_colour_of_browsing(filmed):
    result, page = filmed
    (person,) = result.activities.filter(activity="browsing")["person_id"]
    walk = page.locator(f".all .path:has(title:text-is('Person {person}'))")
    assert walk.evaluate("line => getComputedStyle(line).stroke") == "rgb(230, 159, 0)"


def test_stored_tracks_keep_the_picture_of_their_scene(browser, tmp_path):
    cv2.imwrite(tmp_path / "view.png", backdrop())
    shape = {"label": "entrance", "shape_type": "polygon", "points": SCENE.zones[0].points}
    labelme = {"shapes": [shape], "imagePath": "view.png", "imageWidth": 640, "imageHeight": 360}
    (tmp_path / "scene.json").write_text(json.dumps(labelme))
    footfall.analyze(as_tracks(DEMO_ACTORS), scene=tmp_path / "scene.json", out=tmp_path / "out")
    (tmp_path / "view.png").unlink()
    for folders in ([tmp_path / "out"], [tmp_path / "out"] * 2):
        page = opened(browser, footfall.report(folders, out=tmp_path / "a.html").path)
        assert page.locator("image[href^='data:image/jpeg']").count() == len(folders)
