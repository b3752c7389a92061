"""Pages of several days, cameras or shops, and the command that writes them."""

import subprocess
import sys
from datetime import datetime

import pytest
from support.report_pages import cells, opened
from support.trade_days import LISBON, MONDAY, analysed_shops, busy_at_noon, steady_day, write_recording

import footfall
from footfall.video.synthetic.stage import SCENE


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return analysed_shops(tmp_path_factory.mktemp("shops"))


def test_missing_footage_is_shown_as_missing(shops, browser):
    page = opened(browser, shops / "york" / "report.html")
    monday, tuesday, wednesday = cells(page, "details[data-by=day]")
    assert (monday[:3], monday[-1]) == (["Mon 1 Mar", "36", "108"], "8 h")
    assert tuesday == ["Tue 2 Mar", "No footage"]
    assert (wednesday[:2], wednesday[-1]) == (["Wed 3 Mar (part)", "12"], "6 h of 8 h")
    assert cells(page, "figure[data-by=hour]")[2] == ["Wed 3 Mar", "2", "2", "2", "", "", "2", "2", "2"]
    assert page.locator("figure[data-by=hour] td.missing").count() == 10
    assert page.locator("figure[data-by='15 minutes'] td.missing").count() == 40
    assert page.locator(".plot[aria-label='People at once'] .missing").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_weekday_whose_busy_hours_were_lost_has_no_average(shops, browser, tmp_path):
    page = opened(browser, footfall.report(shops / "leeds", shops / "york", out=tmp_path / "a.html").path)
    rows = cells(page, "figure:has(h4:text-is('Entered, per hour, by weekday'))")
    assert rows == [["Mon", "4.5", "4.5"], ["Tue", "4.5", "–"], ["Wed", "4.5", "–"]]
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_terminal_shows_each_shops_own_rate_beside_the_matched_one(shops, tmp_path):
    words = [sys.executable, "-m", "footfall", "report", shops / "leeds", shops / "york", "--out", tmp_path / "a.html"]
    run = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "leeds 24 h 0 s 108 324 25.0% 4.5 3.4" in [" ".join(line.split()) for line in run.stdout.splitlines()]
    assert "that all of them saw (14 h of each)" in run.stderr


def test_the_hour_that_autumn_repeats(tmp_path, browser):
    visits = [("enters", 3600.0 * hour + 60) for hour in range(4)]
    file = write_recording(tmp_path, datetime(2027, 10, 31), 4 * 3600, visits)
    footfall.analyze(file, scene=SCENE, timezone=LISBON, out=tmp_path / "out")
    page = opened(browser, tmp_path / "out" / "report.html")
    rows = [row[:2] for row in cells(page, "details[data-by=hour]") if row[1] != "No footage"]
    assert rows == [["00:00", "1"], ["01:00", "1"], ["01:00", "1"], ["02:00", "1"]]
    assert [text[:17] for text in page.locator(".person p:has(b)").all_inner_texts()] == [
        f"entering at 0{hour}:01" for hour in (0, 1, 1, 2)
    ]


def test_the_command_replaces_only_a_report(shops, tmp_path):
    command = [sys.executable, "-m", "footfall", "report", shops / "leeds", shops / "york", "--hours", "9-12"]
    footfall.report(shops / "leeds", out=(out := tmp_path / "a.html"))
    printed = subprocess.run([*command, "--out", out], capture_output=True, text=True, check=True).stdout
    assert "york 6 h 3 h 12 36 25.0% 2.0" in [" ".join(line.split()) for line in printed.splitlines()]
    assert "Like for like" in out.read_text("utf-8")
    out.write_text("mine")
    with pytest.raises(footfall.FootfallError, match="--overwrite"):
        footfall.report(shops / "leeds", out=out)
    assert out.read_text() == "mine"


def test_changes_are_against_the_first(browser, tmp_path):
    days = [steady_day(tmp_path / str(rate), MONDAY, 1, lambda _, rate=rate: rate) for rate in (4, 3)]
    made = footfall.report([footfall.analyze(day, scene=SCENE) for day in days], out=tmp_path / "a.html")
    assert opened(browser, made.path).locator("[data-row=entered] .quiet").all_inner_texts() == ["−25%"]


def at_sites(folder, *sites):
    """The result of a camera at each site, which saw the same day of trade."""
    days = [steady_day(folder / site.name, MONDAY, 5, busy_at_noon) for site in sites]
    cameras = [footfall.Camera(site.name, day, SCENE, site=site.name) for site, day in zip(sites, days, strict=True)]
    return footfall.analyze(footfall.Project(cameras, sites), timezone=LISBON)


@pytest.mark.parametrize("names", [["leeds"], ["leeds", "york"]])
@pytest.mark.parametrize("hours", ["11-13", "Sun 10-16"])
def test_a_sites_hours_give_the_same_pages_as_the_option(tmp_path, names, hours):
    plain, own = (at_sites(tmp_path, *(footfall.Site(name, text) for name in names)) for text in (None, hours))
    assert footfall.report(own).html == footfall.report(plain, hours=hours).html != footfall.report(plain).html
    assert footfall.report(own, own).html == footfall.report(plain, plain, hours=hours).html


def test_hours_that_differ_are_given_with_their_sites(tmp_path):
    result = at_sites(tmp_path, footfall.Site("leeds", "11-13"), footfall.Site("york"))
    made = footfall.report(result)
    assert made.table["entered"].to_list() == [14, 30]
    assert made.notes[0] == "Opening hours: daily 11:00-13:00 at leeds."
    assert "within opening hours, daily 11:00-13:00 at leeds." in made.html
    assert footfall.report(result, hours="9-10").table["entered"].to_list() == [2, 2]
