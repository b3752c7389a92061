"""A result against a tally sheet or a clicker's log, as people save them."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.audited_days import DOOR, HOUR, result_with

import footfall
from footfall.errors import FootfallError
from footfall.scene.zones import Scene, Zone
from footfall.types import Footage, Part

NINE = datetime(2027, 3, 1, 9, tzinfo=ZoneInfo("Asia/Tokyo"))


def video(name="day.mp4", seconds=8 * HOUR, clock=NINE, camera="front", **more):
    return Footage(name, 0, seconds, clock=clock, parts=(Part(name, 0, ""),), camera=camera, **more)


def steady(*footage, scene=DOOR):
    """In each source, someone enters every 90 s and someone leaves every 3 minutes."""
    rows = [
        (one.name, float(at), name)
        for one in footage
        for name, step in (("entering", 90), ("exiting", 180))
        for at in range(45, int(one.end), step)
        if not any(start <= at < end for start, end in one.missing)
    ]
    return result_with(pl.DataFrame(rows, ["source", "time", "activity"], orient="row"), list(footage), scene)


DAY, CLIP = steady(video()), steady(video(seconds=HOUR, clock=None))


@pytest.fixture
def check(tmp_path):
    def check(text, result=DAY, **options):
        (tmp_path / "count.csv").write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
        return footfall.evaluate(result, labels=tmp_path / "count.csv", **options)

    return check


def rows(scored, *columns):
    return scored.comparison.select(columns or ("start", "end", "activity", "manual", "counted")).rows()


def says(scored, words):
    return any(words in note for note in scored.notes)


TWO_QUARTERS = [
    (0, 900, "entering", 11, 10), (0, 900, "exiting", 5, 5),
    (900, 1800, "entering", 9, 10), (900, 1800, "exiting", 0, 5)
]  # fmt: skip


@pytest.mark.parametrize(
    "text",
    [
        "start,end,in,out|0,900,11,5|900,1800,9,0",
        "Start (min),End (min),In,Out|0,15,11,5|15,30,9,0",
        "start,end,in,out|09:00,09:15,11,5|09:15,09:30,9,0",
        "start,end,in,out|0:00,0:15,11,5|0:15,0:30,9,0",
        "start,end,in,out|0:00,15:00,11,5|15:00,30:00,9,0",
        "start,end,in,out|00:00:00,00:15:00,11,5|00:15:00,00:30:00,9,0",
        "start,end,in,out|09:00,09:14,11,5|09:15,09:29,9,0",
        "start,end,in,out|0900,0915,11,5|0915,0930,9,0",
        "start,end,in,out|0.375,0.385416667,11,5|0.385416667,0.395833333,9,0",
        "start,end,in,out|46447.375,46447.385416667,11,5|46447.385416667,46447.395833333,9,0",
        "start,end,in,out|2027-03-01 09:00,09:15,11,5|2027-03-01 09:15,09:30,9,0",
        "start,end,in,out|2027-03-01T00:00:00Z,2027-03-01T00:15:00Z,11,5|2027-03-01T00:15:00Z,2027-03-01T00:30:00Z,9,0",
        "Door count, 1 March 2027;;;|;;;|From;To;Entries;Exits|9.00;9.15;11;5|9.15;9.30;9;0|Total;;20;5",
        "Date,Start,End,People in,People out,Total|01/03/2027,9:00 AM,9:15 AM,11,5,16|,9:15 AM,9:30 AM,9,0,9",
        "Time,IN,OUT|9:00-9:15,11,5|Subtotal,11,5|9:15 – 9:30,9,0|Morning total,20,5|Printed 2027-03-02,,",
        "# Exported: 2027-04-01|start,end,in,out|09:00,09:15,11,5|09:15,09:30,9,0",
        "time,entered,exited|09:00,11,5|09:15,9,0",
        "start,end,direction,count|0,900,In,11|0,900,Out,5|900,1800,in,9|900,1800,out,0",
        "site,camera,line,source,start,end,in,out|Our shop,Front,Door,day,0,900,11,5|,,,,900,1800,9,0",
    ],
)
def test_forms_of_one_tally(check, text):
    scored = check(text)
    assert rows(scored) == TWO_QUARTERS
    assert scored.accuracy == 24 / 31  # the one too many and the one too few do not cancel


def test_a_workbook_and_data_frames(tmp_path):
    table = {"Start": [time(9), time(9, 15)], "End": [time(9, 15), time(9, 30)], "In": [11, 9], "Out": [5, 0]}
    pl.DataFrame(table).write_excel(tmp_path / "a.xlsx", position="B3", column_totals=["In", "Out"])
    dated = table | {
        name: [datetime.combine(NINE, one, NINE.tzinfo) for one in table[name]] for name in ("Start", "End")
    }
    lengths = table | {"Start": pd.to_timedelta([0, 900], "s"), "End": pd.to_timedelta([900, 1800], "s")}
    for labels in (tmp_path / "a.xlsx", pl.DataFrame(table), pl.DataFrame(dated), *map(pd.DataFrame, (dated, lengths))):
        assert rows(footfall.evaluate(DAY, labels=labels)) == TWO_QUARTERS


@pytest.mark.parametrize(
    "text", ["start,end,in|12:00,1:00,40|1:00,2:00,40", "hour,in|12,40|13,40", "time,in|12-1,40|1-2,40",
             "time,in|12pm-1pm,40|1-2pm,40"]
)  # fmt: skip
def test_the_afternoon(check, text):
    assert rows(check(text), "start", "counted") == [(3 * HOUR, 40), (4 * HOUR, 40)]


def test_a_quiet_tally_with_no_ends_is_not_a_log(check):
    assert rows(check("start,in|0,1|60,1"), "start", "end") == [(0, 60), (60, 120)]


def test_past_midnight_and_whole_days(check):
    night = steady(video(clock=NINE.replace(hour=20)))
    scored = check("start,end,in|23:00,00:00,40|00:00,01:00,40", night)
    assert rows(scored, "start", "end") == [(3 * HOUR, 4 * HOUR), (4 * HOUR, 5 * HOUR)]
    assert rows(check("date,in|2027-03-01,300|2027-03-02,7"), "counted", "not_scored") == [
        (320, None),
        (None, "no footage"),
    ]


def test_what_is_not_scored_is_said(check):
    result = steady(video(seconds=2 * HOUR, missing=((1800, 3000),)))
    staff = result.activities.with_columns(staff=pl.col("time") == 45)
    text = "start,end,in,out,prams,staff in|9:00,9:15,9,,1,2|9:30,9:45,7,3,0,0|"
    text += "9:45,10:00,9,4,0,0|11:00,11:15,8,2,0,0|,,33,9,,"
    scored = check(text, replace(result, activities=staff))
    assert rows(scored, "manual", "counted", "not_scored")[:6] == [
        (9, 9, None), (None, 4, "left blank"), (7, None, "no footage"), (3, None, "no footage"),
        (9, 7, "footage of only a part"), (4, 3, "footage of only a part"),
    ]  # fmt: skip
    assert scored.totals["activity", "manual", "counted"].rows() == [("entering", 9, 9)]
    for words in (
        "(no footage): 2 periods, with a manual count of 20", "(left blank): 1 period", "columns prams",
        "1 row with no time", "staff are left out of the counts: a manual count of 2", "1 by people taken for staff",
    ):  # fmt: skip
        assert says(scored, words), words


def test_the_ends_of_a_track_file_may_only_be_quiet(check):
    result = result_with([(at, "entering") for at in (200, 400, 600)], [Footage("a.csv", 195, 605, camera="front")])
    result = replace(result, activities=result.activities.with_row_index().with_columns(person_id="index"))
    assert rows(check("start,end,in|0,900,3|900,1800,4", result), "counted", "not_scored") == [
        (3, None),
        (None, "no footage"),
    ]


def test_several_days_need_a_date(check):
    days = steady(video("a.mp4"), video("b.mp4", clock=NINE + timedelta(1)))
    for text, cause in (("9:00,9:15,9", "several days"), ("0,900,9", "Add a source column")):
        with pytest.raises(FootfallError, match=cause):
            check(f"start,end,in|{text}", days)
    for text in (
        "Tue 2 Mar 2027|start,end,in|9:00,9:15,9",
        "source,start,end,in|b,9:00,9:15,9",
        "file,start,end,in|b.mp4,0,900,9",
    ):
        assert rows(check(text, days), "source", "start", "counted") == [("b.mp4", 0, 10)]


def test_seconds_of_a_file_that_is_part_of_a_recording(check):
    result = steady(replace(video(), parts=(Part("day.mp4", 0, ""), Part("next.mp4", HOUR, ""))))
    assert rows(check("source,start,end,in|next.mp4,0,900,9", result), "start", "counted") == [(HOUR, 10)]


def test_cameras_and_sites(check):
    doors = (("front", "leeds"), ("back", "leeds"), ("main", "york"))
    result = steady(*(video(f"{name}.mp4", camera=name, site=site) for name, site in doors))
    scored = check("shop,start,end,in|Leeds,9:00,9:15,21|york,9:00,9:15,9|hull,9:00,9:15,4", result)
    assert rows(scored, "site", "camera", "counted") == [("leeds", None, 20), ("york", "main", 10)]
    assert says(scored, 'no site called "hull"')
    scored = check("door,start,end,in|back,0,900,9", result)
    assert rows(scored, "camera", "counted") == [("back", 10)]
    assert says(scored, "not of them: front, main")
    with pytest.raises(FootfallError, match="Add a camera column with one of front, back, main"):
        check("start,end,in|9:00,9:15,9", result)


def test_counting_lines(check):
    scene = Scene(tuple(Zone(name, "line", ((0, 0), (9, 0)), line=True) for name in ("a", "stairs")))
    crossings = {"source": "day.mp4", "line": ["a", "a", "stairs"], "direction": "in", "time": [5.0, 15, 25]}
    result = replace(result_with([], [video()], scene), crossings=pl.DataFrame(crossings))
    for text in (
        "line,start,end,in|Line A,0,60,2|stairs,0,60,2",
        "start,end,A in,Stairs in|0,60,2,2",
        "time,label,line|5,in,a|15,in,a|25,in,stairs|45,in,stairs",
    ):
        assert rows(check(text, result), "line", "activity", "manual", "counted") == [
            ("a", "in", 2, 2),
            ("stairs", "in", 2, 1),
        ]
    with pytest.raises(FootfallError, match="several counting lines"):
        check("start,end,in|0,60,2", result)


@pytest.mark.parametrize(
    ("text", "result", "cause"),
    [
        ("start,end,in|0,900,9|600,1200,9", DAY, "line 2 and line 3 count the same time"),
        ("start,end,in|0,900,9|1800,900,9", DAY, "line 3 has '1800' for start, which has no later end"),
        ("start,end,in|0,900,9|900,,9", DAY, "line 3 .* no later end"),
        ("time,in|09:00,5", DAY, "no later end"),
        ("start,end,label,count|0,900,start,5", DAY, 'no activity called "start"'),
        ("start,end,in|0,900,-1", DAY, "not a number of people"),
        ("start,end,in|0,900,lots", DAY, "line 2 has 'lots'"),
        ("start,end,in|0,900,", DAY, "no row with a time and a count"),
        ("start,end,cats|0,900,1", DAY, "no in, out or label column"),
        ("time,label|5,cat", DAY, 'no activity called "cat"'),
        ("line,start,end,in|back,0,900,1", DAY, "no line called .* names: door"),
        ("start,end,in|2027-03-02 09:00,2027-03-02 10:00,9", DAY, "runs from Mon 1 Mar 09:00 to 17:00"),
        ("2027-03-08|start,end,in|09:00,10:00,9", DAY, "title has the date 2027-03-08"),
        ("start,end,in|19:00,19:15,9", DAY, "none of its times"),
        ("start,end,in|09:00,09:15,9", CLIP, "--start"),
        ("start,end,in|2027-03-01 09:00,2027-03-01 10:00,9", CLIP, "clock of day.mp4 is not known"),
        ("start,end,in|0,900,9", steady(video(), scene=Scene()), "no entrance or counting line"),
    ],
)
def test_refusals(check, text, result, cause):
    with pytest.raises(FootfallError, match=cause):
        check(text, result)


FIRST_TEN = np.arange(45, 900, 90)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("time,label", "{at},in"),
        ("Time;Direction", "{at},5;In"),
        ("timestamp,label", "2027-03-01 {clock:%H:%M:%S},entering"),
        ("time,label", "{clock:%I:%M:%S %p},Entry"),
        ("time,label", "{clock:%H:%M},in"),
        ("time,label", "{clock:%M:%S},in"),
        ("time,label,count", "{at},in,{number}"),
        ("time,in,out", "{at},1,"),
        ("time,in,out", "{at},{number},0"),
    ],
)
def test_ten_clicks_against_forty_found(check, header, row):
    lines = (row.format(at=at, clock=NINE + timedelta(seconds=int(at)), number=n) for n, at in enumerate(FIRST_TEN, 1))
    scored = check("|".join([header, *lines]), steady(video(seconds=HOUR)))
    assert rows(scored, "start", "end", "activity", "manual", "counted", "matched") == [
        (0, HOUR, "entering", 10, 40, 10)
    ]
    assert scored.accuracy == 0.25


@pytest.mark.parametrize("form", ["BORIS", "spans with no length"])
def test_ten_point_events_against_forty_found(form):
    result = replace(CLIP, tracks=pl.DataFrame({"source": "day.mp4", "person_id": [1]}))
    events = pl.DataFrame({"Time": [*FIRST_TEN, 45], "Behavior": "In", "Status": "POINT"})
    if form != "BORIS":
        events = events.select(start="Time", end="Time", label="Behavior")
    scored = footfall.evaluate(result, labels=events)
    assert scored.classes["label", "coded", "found", "matched"].rows() == [("entering", 11, 40, 10)]
    assert rows(scored) == [(0, HOUR, "entering", 11, 40)]


def clicks_at(seconds, label="in"):
    return "".join(f"|{NINE + timedelta(seconds=int(at)):%H:%M:%S},{label}" for at in seconds)


def test_the_observed_time_of_a_log_in_a_long_day(check):
    log = "time,label" + clicks_at(FIRST_TEN) + clicks_at(FIRST_TEN + 4 * HOUR)
    scored = check(log)
    assert rows(scored, "manual", "counted") == [(10, 10), (10, 10)]
    assert "Not scored: 300 more that footfall counted" in scored.sentence
    assert says(scored, "no such clicks: exiting")
    scored = check(log + clicks_at([0], "Start") + clicks_at([1800], "Stop"))
    assert rows(scored) == [(0, 1800, "entering", 10, 20)]
    assert says(scored, "10 of the clicks")


def test_clicks_in_missing_footage_are_not_misses(check):
    scored = check("time,label" + clicks_at(FIRST_TEN), steady(video(seconds=900, missing=((300, 600),))))
    assert (rows(scored, "manual", "counted"), scored.accuracy) == ([(6, 6)], 1)
    assert says(scored, "4 of the clicks")
    assert says(scored, "4 min 54 s of the observed time")


def test_a_click_after_the_last_track_is_a_miss(check):
    result = result_with([(at, "entering") for at in (20, 40)], [Footage("a.csv", 15, 45, camera="front")])
    assert rows(check("time,label|20,in|40,in|60,in", result), "manual", "counted") == [(3, 2)]


def test_browsing_and_actions_may_be_clicked_at_any_moment_of_them(check):
    bout = pl.DataFrame({"source": "day.mp4", "start": [10.0], "end": 40.0})
    result = result_with(bout.with_columns(time=25.0, activity=pl.lit("browsing")), [video(seconds=60)])
    result = replace(result, actions=bout.with_columns(action=pl.lit("wave")), action_names=("wave",))
    assert rows(check("time,label|12,Browsing|38,Wave", result), "activity", "matched") == [
        ("browsing", 1),
        ("wave", 1),
    ]


def test_a_wrong_clock_is_pointed_out_and_not_forgiven(check):
    times = np.sort(np.random.default_rng(0).uniform(60, 1700, 30)).round()
    result = result_with([(at, "entering") for at in times], [video(seconds=1800)])
    scored = check("time,label" + clicks_at(times + 40), result)
    assert scored.accuracy < 0.2
    assert says(scored, "40 s ahead of")
    assert not says(check("time,label" + clicks_at(times), result), "clock")


def test_a_result_that_is_not_there_is_named_as_the_cause(tmp_path):
    (tally := tmp_path / "tally.csv").write_text("start,end,entering\n09:00,10:00,3\n")
    with pytest.raises(FootfallError, match="mondey: there is no such file or folder"):
        footfall.evaluate(tmp_path / "mondey", labels=tally)
