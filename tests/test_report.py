"""The report in a real browser."""

from dataclasses import replace

import pytest
from staging import as_tracks, as_video

import footfall
from footfall.synthetic.scripts import DEMO_ACTORS
from footfall.synthetic.stage import SCENE

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page(viewport={"width": 390, "height": 800})


def test_the_report_shows_counts_paths_switches_and_a_timeline_offline(page, tmp_path):
    result = footfall.analyze(as_video(tmp_path / "a.mp4", DEMO_ACTORS[:4]), scene=SCENE, out=tmp_path / "out")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url := (tmp_path / "out" / "report.html").as_uri())
    assert [one for one in requests if not one.startswith("data:")] == [url]
    assert [page.inner_text(f"[data-count={name}]") for name in ("entering", "exiting", "passing", "browsing")] == list(
        "1121"
    )
    assert page.inner_text("#capture-rate") == "33%"
    assert "= 1 ÷ (1 + 2)" in page.inner_text("body")
    assert page.locator(".all image").is_visible()
    assert page.locator(".all .line:not(.path)").count() == page.locator(".timeline .bar").count() == 5
    assert page.locator(".all circle").count() == len(result.segments) - 4 > 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    zone, stop = (page.locator(f".all {part}").bounding_box() for part in (".window", ".browsing"))
    assert zone["x"] < stop["x"] < zone["x"] + zone["width"]
    assert zone["y"] < stop["y"] + stop["height"] / 2 < zone["y"] + zone["height"]


def test_names_stay_text(page, tmp_path):
    as_tracks(DEMO_ACTORS).write_csv(source := tmp_path / f"{MARKUP}.csv")
    scene = replace(SCENE, zones=(replace(SCENE.zones[0], name=MARKUP),))
    footfall.analyze(source, scene=scene, out=tmp_path / "out")
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert page.inner_text("h2") == source.name
    assert page.text_content(".paths text") == MARKUP
    assert page.locator("img").count() == 0
