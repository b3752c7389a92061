"""Lines, entrances, zones and queues on the page and in the terminal, and a camera that is at no shop front."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support.lines import line, scene_of
from support.queues import queue_scene, queue_tracks, shoppers, walkers_through
from support.report_pages import cells, opened, printed
from support.scripted_sources import as_tracks

import footfall
from footfall.cli.display import show_report, show_summary
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE
from footfall.wording import duration

SHOP_WORDS = re.compile(r"capture|brows(ing|ed)|enter(ing|ed)|passing|went by", re.IGNORECASE)
WAITING = shoppers(16, every=18, shuffle=0.25, give_up=(6, 11, 15))
THROUGH = walkers_through(np.arange(5, 400, 37))


@pytest.fixture(scope="module")
def indoors(tmp_path_factory):
    out = tmp_path_factory.mktemp("indoors") / "out"
    aisle = {"kind": "plain", "name": "aisle", "polygon": [[-11, -2], [-8, -2], [-8, 2], [-11, 2]]}
    scene = scene_of(*queue_scene()["zones"], line("way out", [2, -3], [2, 3], [3, 0]), aisle)
    footfall.analyze(queue_tracks(WAITING + THROUGH), scene=scene, start="2027-03-01 09:00", timezone="UTC", out=out)
    return out


def test_a_queue_has_its_length_its_waits_and_those_who_left(indoors, browser):
    page, waits = opened(browser, indoors / "report.html"), np.diff([one.stay() for one in WAITING])
    row = footfall.report(indoors).zones.filter(zone="till").row(0, named=True)
    assert (row["median_stay_s"], row["p90_stay_s"]) == pytest.approx(np.quantile(waits, (0.5, 0.9)), abs=0.3)
    left = sum(one.gives_up for one in WAITING)
    shown = ["16", str(left), duration(row["median_stay_s"]), duration(row["p90_stay_s"])]
    assert page.locator("[data-queue]").all_inner_texts()[:4] == shown
    assert cells(page, "table.lines") == [["way out", str(16 - left + len(THROUGH[1::3])), "0"]]
    assert [row[0] for row in cells(page, ".stay")] == ["aisle", "Anywhere in view"]
    assert page.locator(".stay th").all_inner_texts()[2:5] == ["Median", "Mean", "90th percentile"]


def test_with_no_entrance_or_window_nothing_speaks_of_a_shop(indoors, browser, tmp_path, capsys):
    page = opened(browser, indoors / "report.html")
    assert page.inner_text("[data-people=all]") == str(len(WAITING + THROUGH))
    compared = opened(browser, footfall.report(indoors, indoors, out=tmp_path / "a.html").path)
    for one in (page, compared):
        one.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        assert not SHOP_WORDS.findall(one.inner_text("body"))
    show_summary(footfall.load(indoors))
    show_report(footfall.report(indoors))
    lines = printed(capsys)
    assert not SHOP_WORDS.findall(" ".join(lines))
    assert lines.count("queue waited abandoned median wait 90th percentile longest queue") == 2
    (tmp_path / "sales.csv").write_text("date,transactions\n2027-03-01,5\n")
    with pytest.raises(footfall.FootfallError, match="no camera has an entrance"):
        footfall.report(indoors, sales=tmp_path / "sales.csv")


def test_several_entrances_count_apart(browser, tmp_path):
    halves = [(name, ((a, 100), (b, 100), (b, 200), (a, 200))) for name, a, b in (("side", 0, 100), ("main", 390, 570))]
    scene = replace(SCENE, zones=tuple(footfall.Zone(name, "entrance", points) for name, points in halves))
    counts = footfall.analyze(as_tracks(DEMO_ACTORS), scene=scene, out=tmp_path / "out").totals().counts
    rows = cells(opened(browser, tmp_path / "out" / "report.html"), ".entrances")
    assert rows == [["side", "0", "0"], ["main", "2", str(counts["exiting"])]]
