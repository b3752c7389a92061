"""A track file has rows only while someone is in view. When was its tracker running?"""

import json
from datetime import datetime, timedelta
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import footfall
from footfall import FootfallError
from footfall.cli.main import app
from footfall.video.synthetic.stage import SCENE

HOUR, MONDAY = 3600, datetime(2027, 3, 1)
WALK = pl.DataFrame({"lag": np.arange(9.0), "x": np.minimum(200 + 70.0 * np.arange(9), 480)}).with_columns(
    y=270 - 35 * (pl.col("lag") - 4).clip(0)
)


def arrivals(per_hour, hours=((9, 18),), days=(0,), seed=1):
    random = np.random.default_rng(seed)
    spans = [(24 * day + opens, 24 * day + closes) for day in days for opens, closes in hours]
    return np.sort(np.concatenate([random.uniform(a, b, random.poisson(per_hour * (b - a))) for a, b in spans])) * HOUR


def without(times, start, end):
    return times[(times < start * HOUR - 9) | (times > end * HOUR)]


def log_of(times, first_day=MONDAY):
    """Someone walks in at each time."""
    rows = pl.DataFrame({"at": times}).with_row_index("id").join(WALK, how="cross")
    return rows.select(
        "id", "x", "y", time=pl.lit(first_day) + pl.duration(milliseconds=1000 * (pl.col("at") + pl.col("lag")))
    )


def analyze(*logs, timezone="UTC", **options):
    return footfall.analyze(*logs, scene=SCENE, timezone=timezone, **options)


def missing_hours(result):
    (footage,) = result.footage
    origin = (footage.clock.replace(tzinfo=None) - MONDAY).total_seconds()
    return [(edge + origin) / HOUR for span in footage.missing for edge in span]


@pytest.mark.parametrize(("per_hour", "start", "end"), [(10, 12, 15), (100, 12, 15), (100, 9.2, 17), (400, 13, 13.1)])
def test_a_silence_amid_traffic_is_missing_and_not_zero(per_hour, start, end):
    result = analyze(log_of(without(arrivals(per_hour), start, end)), bin_minutes=1)
    assert missing_hours(result) == pytest.approx([start, end], abs=5 / per_hour)
    assert result.counts["entering"].null_count() >= 60 * (end - start) - 1
    assert "seems to have been down" in result.notes[0]


@pytest.mark.parametrize("per_hour", [1, 5, 30, 200])
def test_chance_nights_lunch_breaks_and_sundays_are_no_outage(per_hour):
    times = arrivals(per_hour, ((9, 13), (14, 18)), [day for day in range(20) if day % 7 != 6])
    assert analyze(log_of(times)).footage[0].missing == ()


def test_the_change_to_summer_time_is_no_outage():
    log = log_of(arrivals(60, days=range(7)), datetime(2027, 3, 24))
    assert analyze(log, timezone="Europe/Lisbon").footage[0].missing == ()


@pytest.mark.parametrize(("every", "lasting"), [(1 / 3, 0.03), (0.2, 0.1), (1, 0.15)])
def test_the_gaps_between_trains_are_no_outage(every, lasting):
    times = arrivals(600, [(start, start + lasting) for start in np.arange(9, 18, every)])
    assert analyze(log_of(times)).footage[0].missing == ()


@pytest.mark.parametrize("days", [2, 3, 7])
@pytest.mark.parametrize("per_hour", [10, 60])
def test_an_outage_on_one_of_several_days(days, per_hour):
    found = missing_hours(analyze(log_of(without(arrivals(per_hour, days=range(days)), 36, 39))))
    assert found[-2:] == pytest.approx([36, 39], abs=0.5)
    assert len(found) == 2 + 2 * (days == 2)  # one night alone is not known to be a habit


def test_two_short_recordings_hours_apart():
    assert missing_hours(analyze(log_of(arrivals(900, ((9, 9.1), (12, 12.1)))))) == pytest.approx([9.1, 12], abs=0.01)


def test_rows_of_other_things_show_that_the_tracker_ran():
    people = log_of(without(arrivals(100), 12, 15)).with_columns(label=pl.lit("person"))
    cars = log_of(arrivals(300, ((12, 15),))).with_columns(pl.col("id") + 5000, label=pl.lit("car"))
    assert analyze(pl.concat([people, cars])).footage[0].missing == ()


def test_a_log_of_every_frame_says_when_it_ran(tmp_path):
    """Nobody comes in the first or the last hour, and it is down from 4,000 s to 4,600 s."""
    collector, lines = footfall.Collector(), []
    for second in (*range(4000), *range(4600, 9000)):
        places = WALK.filter(lag=second - 5000)["x", "y"].rows()
        boxes = np.array([(x - 15, y - 90, x + 15, y) for x, y in places]).reshape(-1, 4)
        collector.push(SimpleNamespace(xyxy=boxes, tracker_id=np.ones(len(boxes)), class_id=None, data={}), second)
        lines.append(json.dumps({"time": second, "people": [{"id": 1, "x": x, "y": y} for x, y in places]}))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    for source in (collector, tmp_path / "a.jsonl"):
        result = analyze(source)
        assert [(one.start, one.end, one.missing) for one in result.footage] == [(0, 8999, ((4000, 4600),))]
        assert result.totals().entered == 1
        assert not any("empty value" in note for note in result.notes)


def daily_files(folder, times):
    for (day,), log in log_of(times).group_by(pl.col("time").dt.date()):
        log.write_csv(folder / f"door_{day}.csv")
    return sorted(folder.glob("door_*.csv"))


@pytest.mark.parametrize("hours", [None, "9-18"])
@pytest.mark.parametrize("daily", [True, False], ids=["daily files", "one file"])
def test_a_quiet_shops_days_are_whole_and_a_day_with_an_outage_is_not(tmp_path, hours, daily):
    times = without(arrivals(7, days=range(7)), 2 * 24 + 9, 2 * 24 + 14)
    analyze(*(daily_files(tmp_path, times) if daily else [log_of(times)]), out=tmp_path / "shop")
    sales = pl.DataFrame({"date": [MONDAY.date() + timedelta(day) for day in range(7)], "transactions": 20})
    sales.write_csv(tmp_path / "sales.csv")
    (row,) = footfall.report(tmp_path / "shop", hours=hours, sales=tmp_path / "sales.csv").table.to_dicts()
    assert row["conversion"] == pytest.approx(6 * 20 / np.count_nonzero(times // (24 * HOUR) != 2), abs=1e-3)
    assert not hours or row["hours_missing"] == pytest.approx(5, abs=0.5)


@pytest.mark.parametrize(
    ("ran", "hours_seen"),
    [
        (["8-19"], 11),
        (["Mon 08:00-12:30 14:00-19:00"], 9.5),
        (["2027-03-01 08:00/2027-03-01 12:00", "2027-03-01T16:00+01:00/2027-03-01T19:00Z"], 8),
    ],
)
def test_the_user_states_when_the_tracker_ran(tmp_path, ran, hours_seen):
    (file,) = daily_files(tmp_path, without(arrivals(100), 12, 15))
    options = [word for text in ran for word in ("--ran", text)]
    ended = CliRunner().invoke(app, ["analyze", str(file), "--timezone", "UTC", "--out", str(tmp_path / "a"), *options])
    assert ended.exit_code == 0, ended.output
    result = footfall.load(tmp_path / "a")
    assert result.totals().seconds_seen == pytest.approx(hours_seen * HOUR, abs=0.1)
    assert result.counts["clock_start"][0].startswith("2027-03-01T08:00:00")
    assert footfall.report(result, hours="8-19").table["hours_seen"][0] == pytest.approx(hours_seen)


def test_stated_time_is_shared_among_files_and_counts_once():
    logs = [log_of(arrivals(20, [span], [day])) for day in (0, 1) for span in ((9, 12), (13, 18))]
    assert analyze(*logs, ran="9-18").totals().seconds_seen == pytest.approx(18 * HOUR, abs=1)


def test_stated_seconds_need_no_clock():
    tracks = WALK.select("x", "y", id=1, time=pl.col("lag") + 100)
    assert analyze(tracks, ran="0/3600").totals().seconds_seen == 3600
    for ran, message in (("9-18", "--start"), ("soon/later", "not a start and an end"), ("60/0", "before it starts")):
        with pytest.raises(FootfallError, match=message):
            analyze(tracks, ran=ran)
