"""`report`: opening hours, missing footage, comparisons and sales."""

import subprocess
import sys
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from support.report_pages import cells, opened
from support.scripted_sources import as_tracks
from support.trade_days import steady_day, write_recording

import footfall
from footfall.measures.hours import parse_hours
from footfall.video.synthetic.scripts import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

MONDAY = datetime(2027, 3, 1, 9)
LISBON = "Europe/Lisbon"


def busy_at_noon(hour):
    return 12 if hour in (12, 13) else 2


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """The same trade from 9 to 17 on three days. York's camera lost Tuesday, and Wednesday's busy hours."""
    folder = tmp_path_factory.mktemp("shops")
    wednesday = MONDAY + timedelta(2)
    recordings = {
        "leeds": [(MONDAY + timedelta(day), 8) for day in range(3)],
        "york": [(MONDAY, 8), (wednesday, 3), (wednesday.replace(hour=14), 3)],
    }
    for name, spans in recordings.items():
        files = [steady_day(folder / "in" / name, start, hours, busy_at_noon) for start, hours in spans]
        footfall.analyze(files, scene=SCENE, timezone=LISBON, out=folder / name)
    return folder


def test_missing_footage_does_not_skew_a_comparison(shops):
    table = footfall.report(shops / "leeds", shops / "york").table
    assert table["name", "hours_seen", "hours_missing", "entered"].rows() == [
        ("leeds", 24, 0, 108),
        ("york", 14, 10, 48),
    ]
    assert table["entered_per_hour"].to_list() == pytest.approx([48 / 14] * 2)
    assert table["matched_capture_rate"].to_list() == [0.25, 0.25]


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


def test_only_opening_hours_count(shops):
    row = footfall.report(shops / "leeds", hours="Mon 12-14, Tue 16:30-18:00").table.row(0, named=True)
    assert (row["entered"], row["hours_seen"], row["hours_missing"]) == (25, 2.5, 1)
    shut = footfall.report(shops / "leeds", shops / "york", hours="Sun 10-16")
    assert shut.table["entered"].to_list() == [None, None]


def test_different_weekdays_are_matched_by_the_time_of_day(tmp_path):
    days = [steady_day(tmp_path, MONDAY, 8, busy_at_noon), steady_day(tmp_path, MONDAY + timedelta(1), 3, busy_at_noon)]
    made = footfall.report([footfall.analyze(day, scene=SCENE) for day in days])
    assert made.table["entered_per_hour"].to_list() == pytest.approx([2, 2])


def test_a_few_minutes_of_one_shop_do_not_change_the_others_rates(shops, tmp_path):
    brief = write_recording(tmp_path, MONDAY.replace(hour=12), 540, [("enters", 60.0)])
    footfall.analyze(brief, scene=SCENE, timezone=LISBON, out=tmp_path / "hull")
    footfall.analyze(as_tracks(DEMO_ACTORS), scene=SCENE, out=tmp_path / "unclocked")
    made = footfall.report(shops / "leeds", shops / "york", tmp_path / "hull", tmp_path / "unclocked")
    assert made.table["entered_per_hour"][:3].to_list() == pytest.approx([48 / 14, 48 / 14, 60 / 9])
    assert ("hull has only 9 min" in made.notes[0], "unclocked has no clock" in made.html) == (True, True)
    assert footfall.report(shops / "leeds", tmp_path / "hull").table["entered_per_hour"][0] == 4.5


def test_the_terminal_shows_each_shops_own_rate_beside_the_matched_one(shops, tmp_path):
    words = [sys.executable, "-m", "footfall", "report", shops / "leeds", shops / "york", "--out", tmp_path / "a.html"]
    run = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "leeds 24 h 0 s 108 324 25.0% 4.5 3.4" in [" ".join(line.split()) for line in run.stdout.splitlines()]
    assert "that all of them saw (14 h of each)" in run.stderr


def test_two_cameras_of_one_result_are_kept_apart(tmp_path):
    files = []
    for camera, rate in (("back", 1), ("front", 3)):
        for day in range(2):
            file = steady_day(tmp_path, MONDAY + timedelta(day), 1, lambda _, rate=rate: rate)
            files.append(file.rename(file.with_name(file.name.replace("door", camera))))
    table = footfall.report(footfall.analyze(files, scene=SCENE)).table
    assert table["name", "hours_seen", "entered"].rows() == [("back", 2, 2), ("front", 2, 6)]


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


@pytest.mark.parametrize(
    ("text", "monday", "sunday"),
    [
        ("9-18", [(9, 18)], [(9, 18)]),
        ("Mon-Fri 09:00 – 13:00, 14:00-17:30; Sunday closed", [(9, 13), (14, 17.5)], []),
        ("daily 9am to 5pm, sat & sun 10-16", [(9, 17)], [(10, 16)]),
        ("Sat-Sun 18:00-02:00", [(0, 2)], [(0, 2), (18, 24)]),
        ("0-24", [(0, 24)], [(0, 24)]),
    ],
)
def test_opening_hours(text, monday, sunday):
    zone = ZoneInfo(LISBON)
    for day, expected in ((date(2027, 3, 1), monday), (date(2027, 3, 7), sunday)):
        midnight = datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()
        assert ((parse_hours(text).on([day], zone) - midnight) / 3600).tolist() == [list(span) for span in expected]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Mon-Sat 9am-1pm 2-6pm", "Mon-Sat 09:00-13:00 14:00-18:00"),
        ("Sun 1-5pm", "Sun 13:00-17:00"),
        ("9-12 2-6", "daily 09:00-12:00 14:00-18:00"),
        ("9-13 2-6", "daily 09:00-13:00 14:00-18:00"),
        ("9-1, 2-5:30", "daily 09:00-13:00 14:00-17:30"),
        ("12-3 7-11", "daily 12:00-15:00 19:00-23:00"),
        ("14-18 9-12", "daily 14:00-18:00 09:00-12:00"),
        ("Mon-Fri 9-5, Sat 10-4, Sun 1-5", "Mon-Fri 09:00-17:00, Sat 10:00-16:00, Sun 13:00-17:00"),
        ("9-5pm", "daily 09:00-17:00"),
        ("9-9pm", "daily 09:00-21:00"),
        ("11-2pm", "daily 11:00-14:00"),
        ("9-12pm 02:00-06:00pm", "daily 09:00-12:00 14:00-18:00"),
        ("9am-5", "daily 09:00-17:00"),
        ("6pm-11", "daily 18:00-23:00"),
        ("8-2am", "daily 20:00-02:00"),
        ("9 a.m. to 5:30 p.m.", "daily 09:00-17:30"),
        ("Sat noon-midnight", "Sat 12:00-24:00"),
        ("6-12", "daily 06:00-12:00"),
        ("02:00-06:00", "daily 02:00-06:00"),
        ("5-14", "daily 05:00-14:00"),
        ("Fri 16-6", "Fri 16:00-06:00"),
        ("Mon-Fri 9-12, Mon-Fri 14-18", "Mon-Fri 09:00-12:00 14:00-18:00"),
        ("daily 9-13, Sun 14-18", "Mon-Sat 09:00-13:00, Sun 14:00-18:00"),
    ],
)
def test_hours_on_either_clock(text, meant):
    assert parse_hours(text).text == meant
    assert parse_hours(text) == parse_hours(meant)


@pytest.mark.parametrize(
    "text",
    ["", "9", "5-9", "Mon-Thu 10-23, Fri 10-2", "9-13 12-18", "9-25", "Mon", "9-18 Mon", "Funday 9-18", "9:75-18"],
)
def test_unclear_hours_are_refused(text):
    with pytest.raises(footfall.FootfallError, match="hours"):
        parse_hours(text)


def conversions(shops, text, *names, **options):
    (file := shops / "sales.csv").write_text(text, encoding="utf-8")
    return footfall.report([shops / name for name in names], sales=file, **options).table["sales", "conversion"].rows()


def test_sales_made_without_footage_are_left_out(shops):
    receipts = "".join(f"2027-03-0{day} {hour}:17,9.50\n" for day in (1, 2, 3) for hour in (10, 12, 13, 20))
    assert conversions(shops, "time,amount\n" + receipts, "york") == [(4, pytest.approx(4 / 48, abs=1e-6))]
    daily = "date,transactions\n2027-03-01,9\n2027-03-02,30\n2027-03-03,30\n"
    assert conversions(shops, daily, "york") == [(9, 0.25)]
    hourly = "date,hour,transactions\n2027-03-03,11,3\n2027-03-03,12,50\n"
    assert conversions(shops, hourly, "york") == [(3, 0.25)]


def test_days_without_sales_are_left_out(shops):
    assert conversions(shops, "date,sales\n2027-03-02,18\n2027-03-03,\n", "leeds") == [(18, 0.5)]
    assert conversions(shops, "date,transactions\n2026-03-02,18\n", "leeds") == [(None, None)]


def test_takings_that_lack_a_day_are_not_given(shops):
    (file := shops / "sales.csv").write_text("date,orders,amount\n2027-03-01,9,90\n2027-03-02,27,\n")
    assert footfall.report(shops / "leeds", sales=file).table["sales", "takings"].rows() == [(36, None)]


def test_a_day_of_sales_is_not_set_against_an_hour_of_footage(tmp_path):
    footfall.analyze(steady_day(tmp_path, MONDAY, 1, busy_at_noon), scene=SCENE, out=tmp_path / "short")
    assert conversions(tmp_path, "date,transactions\n2027-03-01,40\n", "short") == [(None, None)]


def test_each_shop_gets_its_own_sales(shops):
    text = "Store,Date,Orders\nYork,2027-03-01,9\nLeeds,2027-03-01,18\nHull,2027-03-01,5\n"
    assert conversions(shops, text, "leeds", "york") == [(18, 0.5), (9, 0.25)]
    with pytest.raises(footfall.FootfallError, match="Add a shop column"):
        conversions(shops, "date,orders\n2027-03-01,9\n", "leeds", "york")
    with pytest.raises(footfall.FootfallError, match="--name"):
        conversions(shops, text, "leeds", "york", names=["a", "b"])
    with pytest.raises(footfall.FootfallError, match="may be money"):
        conversions(shops, "date,sales\n2027-03-01,1250\n", "leeds")


def test_one_shops_sales_are_not_credited_to_another(shops):
    text = "Store,Date,Orders\nYork,2027-03-01,9\n"
    with pytest.raises(footfall.FootfallError, match='--name "York"'):
        conversions(shops, text, "leeds")
    assert conversions(shops, text, "leeds", "york") == [(None, None), (9, 0.25)]
    assert conversions(shops, text, "leeds", names="week 9") == [(9, 0.25)]
    assert conversions(shops, text + "YORK.,2027-03-02,27\n", "leeds", names="york") == [(36, 0.5)]
    assert conversions(shops, text.replace("York", "Leeds Briggate"), "leeds") == [(9, 0.25)]


@pytest.mark.parametrize("days", [("01/03/2027", "02/03/2027"), ("03/01/2027", "03/02/2027"), ("1-3-27", "2-3-27")])
def test_the_footage_settles_whether_the_day_or_the_month_comes_first(shops, days):
    assert conversions(shops, "date,orders\n{},9\n{},27\n".format(*days), "leeds") == [(36, 0.5)]


def test_hours_need_a_clock():
    result = footfall.analyze(as_tracks(DEMO_ACTORS), scene=SCENE)
    with pytest.raises(footfall.FootfallError, match="--start"):
        footfall.report(result, hours="9-18")
    assert footfall.report(result, result).table["entered"].to_list() == [2, 2]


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
