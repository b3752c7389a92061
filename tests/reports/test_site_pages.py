"""Sites and periods, on the page and in the terminal."""

from datetime import date, timedelta

import pytest
from support.report_pages import cells, opened, printed
from support.scripted_sources import as_tracks
from support.trade_days import LISBON, MONDAY, steady_day
from support.two_doors import CUSTOMERS, HOURS, analysed_chain, receipts, shop_day, two_shops

import footfall
from footfall.cli.display import show_report, show_summary
from footfall.measures.date_range import cut_to_period, without_tracks
from footfall.reports.pages import render_report
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

WEEK = {"first_day": "2027-03-08", "last_day": "2027-03-14"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    two_shops(folder := tmp_path_factory.mktemp("chain"))
    (folder / "sales.csv").unlink()
    return folder / "out"


def test_sites_come_first_and_a_day_with_a_door_down_has_no_counts(out, browser):
    page = opened(browser, out / "report.html")
    assert page.locator("h2").all_inner_texts()[:4] == ["leeds", "york", "Cameras", "leeds front"]
    assert [row[:5] for row in cells(page, "#sites")] == [
        ["leeds", "220", "5 of 6", "50.0%", "4"],
        ["york", "264", "6 of 6", "–", "4"],
    ]
    assert cells(page, "#s1 .days")[4][:4] == ["Tue 9 Mar", "Door down for 2 h", "12", "50.0%"]
    assert "A door was down on Tue 9 Mar" in page.inner_text("#s1 .note")
    assert page.locator("#s1 .calendar .missing").count() == 2
    assert "Busiest hour: Mon 1 Mar, 09:00 to 10:00 (12 entered)" in page.inner_text("#s1 .busiest")
    assert "Busiest quarter hour: Mon 1 Mar, 09:00 to 09:15 (3 entered)" in page.inner_text("#s1 .busiest")
    assert "In the shop" not in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_terminal_begins_with_the_sites(out, capsys):
    show_summary(footfall.load(out))
    lines = printed(capsys)
    assert lines[0].startswith("site entries exits conversion most inside mean visit imbalance")
    assert lines[1].startswith("leeds 220 220 50.0% 4")
    assert "york front: all 6 198 0 288 0 0 41%" in lines


def test_a_week_is_compared_with_the_one_before_like_for_like(out, browser, tmp_path, capsys):
    made = footfall.report(out, out=tmp_path / "a.html", **WEEK)
    assert made.sites["entering", "days_down", "conversion"].rows() == [(88, 1, 0.5), (132, 0, None)]
    assert made.table["entered"].to_list() == [99, 28, 99, 33]
    page = opened(browser, made.path)
    assert page.inner_text("#period") == "Mon 8 Mar to Sun 14 Mar 2027, against Mon 1 Mar to Sun 7 Mar 2027"
    assert cells(page, "#s1 .changes")[:2] == [
        ["Entries", "88", "132", "+0% like for like"],
        ["Conversion", "50.0%", "50.0%", "+0.0 points"],
    ]
    assert cells(page, "#camera2 .changes")[0] == ["Entered", "28", "33", "+0% like for like"]
    show_report(made)
    assert "york entries 132 132 +0%" in printed(capsys)

    result = footfall.load(out)
    before = cut_to_period(without_tracks(result), date(2027, 3, 1), date(2027, 3, 7))
    assert render_report(cut_to_period(result, date(2027, 3, 8), date(2027, 3, 14)), before) == made.html


def test_a_change_is_a_share_of_the_period_before(tmp_path):
    shop_day(tmp_path / "a", MONDAY)
    shop_day(tmp_path / "a", MONDAY + timedelta(1), back_until=7200)
    result = footfall.analyze(tmp_path / "a" / "back", scene=SCENE, timezone=LISBON)
    ((entered, *_),) = footfall.report(result, first_day=date(2027, 3, 2)).changes.values()
    assert entered.cells == ["entered", "6", "11", "+0% like for like"]
    shop_day(tmp_path / "b", MONDAY)
    shop_day(tmp_path / "b", MONDAY + timedelta(1))
    (tmp_path / "sales.csv").write_text("date,transactions\n2027-03-01,22\n2027-03-02,11\n")
    shop = analysed_chain(tmp_path, footfall.Site("b", "9-13"))
    changes = footfall.report(shop, first_day="2027-03-02", sales=tmp_path / "sales.csv").changes["site", "b"]
    assert changes[1].cells == ["conversion", "25.0%", "50.0%", "−25.0 points"]


def test_the_first_period_has_nothing_before_it(out):
    made = footfall.report(out, last_day="2027-03-02")
    assert (made.sites["entering"].to_list(), made.changes) == ([88, 88], {})
    assert "cannot be compared, as there is no footage of Sat 27 Feb to Sun 28 Feb 2027" in made.notes[-1]
    assert footfall.report(out, first_day="0001-01-01", last_day="9999-12-31").sites["entering"].to_list() == [220, 264]


@pytest.mark.parametrize(
    ("days", "message"),
    [
        ({"first_day": "8/3/2027"}, "is not a date"),
        ({"first_day": "2027-03-09", "last_day": "2027-03-08"}, "before the first day"),
        ({"first_day": "2027-04-01"}, "Choose days from 2027-03-01 to 2027-03-10"),
        ({"first_day": "2027-03-04", "last_day": "2027-03-07"}, "no footage from 2027-03-04"),
    ],
)
def test_a_bad_period_is_refused(out, days, message):
    with pytest.raises(footfall.FootfallError, match=message):
        footfall.report(out, **days)


def test_a_period_needs_a_clock():
    with pytest.raises(footfall.FootfallError, match="--start"):
        footfall.report(footfall.analyze(as_tracks(DEMO_ACTORS), scene=SCENE), **WEEK)


def test_sales_that_are_given_to_the_report_go_to_the_site_and_to_no_door(tmp_path):
    shop_day(tmp_path / "leeds", MONDAY)
    sales = receipts(tmp_path / "sales.csv", [0])
    made = footfall.report(analysed_chain(tmp_path, footfall.Site("leeds", HOURS)), sales=sales)
    assert made.sites["entering", "sales", "conversion"].rows() == [(CUSTOMERS, 22, 0.5)]
    assert made.table["conversion"].null_count() == 2
    doors = [footfall.analyze(tmp_path / "leeds" / door, scene=SCENE) for door in ("front", "back")]
    for given in (sales, [sales, sales]):
        with pytest.raises(footfall.FootfallError, match="give them one site"):
            footfall.report(doors, sales=given)


def test_each_site_gets_its_own_rows_of_the_sales(out, tmp_path):
    (sales := tmp_path / "sales.csv").write_text("shop,date,transactions\nYork,2027-03-01,11\nLeeds,2027-03-01,33\n")
    assert footfall.report(out, sales=sales).sites["conversion"].to_list() == [0.75, 0.25]


def test_stored_sales_are_not_set_against_other_hours(out):
    made = footfall.report(out, hours="9-10")
    assert made.sites["visitors", "conversion"].row(0) == (72, None)
    assert "The stored sales are of other hours" in made.notes[-1]


def test_a_phone_keeps_a_tables_headings_and_figures_in_view(browser, tmp_path):
    name = "a_site_with_a_very_long_name_that_has_no_space_in_it"
    for day in range(30):
        shop_day(tmp_path / name, MONDAY + timedelta(day))
    analysed_chain(tmp_path, footfall.Site(name), out=tmp_path / "out")
    page = opened(browser, tmp_path / "out" / "report.html")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#cameras td").nth(2).evaluate("cell => cell.getBoundingClientRect().right") < 390
    corner = """table => {
        const box = table.parentElement, cell = table.rows[0].cells[0];
        box.scrollTo(9999, 9999);
        const [inner, outer] = [cell, box].map(one => one.getBoundingClientRect());
        return [box.scrollTop > 0, Math.round(inner.top - outer.top), Math.round(inner.left - outer.left)];
    }"""
    assert page.locator(".days").evaluate(corner) == [True, 0, 0]


def test_many_cameras_share_the_pages_room_and_keep_their_figures(browser, tmp_path):
    files = [steady_day(tmp_path / str(number), MONDAY, 2, lambda _, more=number: 15 + more) for number in range(8)]
    cameras = [footfall.Camera(f"door {number}", file, SCENE) for number, file in enumerate(files)]
    footfall.analyze(footfall.Project(cameras), timezone=LISBON, out=tmp_path / "out")
    page = opened(browser, tmp_path / "out" / "report.html")
    assert page.inner_text("#camera1 [data-stage=everyone]") == "120"
    assert page.locator("#camera1 .all .path").count() == 60
