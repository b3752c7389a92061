"""Clock times and lengths of time in track files."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.track_files import BOXES, FPS, POINTS, assert_the_walks, read, saved

from footfall import FootfallError

ZONE = "Europe/Berlin"
MIDNIGHT = datetime(2026, 5, 13, 21, 59, 57, tzinfo=UTC)
SPRING, AUTUMN = datetime(2026, 3, 29, 0, 59, 57, tzinfo=UTC), datetime(2026, 10, 25, 0, 59, 57, tzinfo=UTC)


def moments(start):
    return [(start + timedelta(seconds=time)).astimezone(ZoneInfo(ZONE)) for time in POINTS["time"]]


def stamped_csv(tmp_path, start, spelt, name="time"):
    table = POINTS.drop("time").with_columns(pl.Series(name, [spelt(moment) for moment in moments(start)]))
    return saved(tmp_path / "a.csv", table)


SPELLINGS = {
    "ISO": lambda at: at.replace(tzinfo=None).isoformat(),
    "with an offset": lambda at: at.isoformat(" "),
    "UTC": lambda at: f"{at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}Z",
    "day first": lambda at: f"{at:%d.%m.%Y %H:%M:%S,%f}",
    "month first": lambda at: f"{at:%m/%d/%Y %I:%M:%S.%f %p}",
    "month's name": lambda at: f"{at:%d %b %Y %H:%M:%S.%f}",
    "Unix": lambda at: at.timestamp(),
    "Unix milliseconds": lambda at: round(at.timestamp() * 1000),
    "spreadsheet days": lambda at: (at.replace(tzinfo=None) - datetime(1899, 12, 30)) / timedelta(days=1),
}


@pytest.mark.parametrize("start", [MIDNIGHT, SPRING, AUTUMN], ids=["midnight", "spring", "autumn"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_seconds_stay_right_when_the_clock_jumps(tmp_path, start, spelling):
    file = read(stamped_csv(tmp_path, start, SPELLINGS[spelling]), timezone=ZONE)
    assert_the_walks(file, boxed=False)
    assert (file.clock.astimezone(UTC), file.clock.tzinfo.key) == (start, ZONE)


def test_datetime_columns():
    aware = pd.Series(pd.to_datetime(moments(SPRING)))
    frame = pd.DataFrame(POINTS.to_dict(as_series=False))
    naive = frame.assign(time=aware.dt.tz_localize(None))
    for given, zone in (
        (frame.assign(time=aware), None),
        (naive, ZONE),
        (naive.set_index(["id", "time"]), ZONE),
        (POINTS.with_columns(time=pl.Series(moments(SPRING))), ZONE),
    ):
        assert_the_walks(file := read(given, timezone=zone), boxed=False)
        assert file.clock.isoformat() == "2026-03-29T01:59:57+01:00"


def test_a_files_own_offset_is_kept_unless_a_zone_is_given(tmp_path):
    path = stamped_csv(tmp_path, MIDNIGHT, lambda at: at.astimezone(ZoneInfo("Asia/Kathmandu")).isoformat())
    assert read(path).clock.isoformat() == "2026-05-14T03:44:57+05:45"


def test_a_time_of_day_with_and_without_its_date(tmp_path):
    path = stamped_csv(tmp_path, MIDNIGHT, lambda at: f"{at:%H:%M:%S.%f}")
    file = read(path)
    assert file.clock is None
    np.testing.assert_allclose(file.tracks.time, POINTS["time"] + 86397)
    dated = pl.read_csv(path).with_columns(Date=pl.Series([f"{at:%Y-%m-%d}" for at in moments(MIDNIGHT)]))
    assert_the_walks(file := read(dated, timezone=ZONE), boxed=False)
    assert file.clock == MIDNIGHT


@pytest.mark.parametrize(
    ("name", "spelt"),
    [("time_ms", lambda s: s * 1000), ("Time (ms)", lambda s: s * 1000), ("time", lambda s: f"00:{s:06.3f}")],
)
def test_lengths_of_time(tmp_path, name, spelt):
    table = POINTS.drop("time").with_columns(pl.Series(name, list(map(spelt, POINTS["time"]))))
    assert_the_walks(read(saved(tmp_path / "a.csv", table)), boxed=False)


def test_unmarked_milliseconds_are_refused_with_the_option_that_reads_them():
    table = POINTS.with_columns(pl.col("time") * 1000)
    with pytest.raises(FootfallError, match='--columns "time_ms=time"'):
        read(table)
    assert_the_walks(read(table, columns="time_ms=time"), boxed=False)


def test_a_date_that_can_be_read_two_ways_is_not_guessed(tmp_path):
    path = stamped_csv(tmp_path, datetime(2026, 2, 1, 9, tzinfo=UTC), lambda at: f"{at:%d/%m/%Y %H:%M:%S.%f}")
    with pytest.raises(FootfallError, match=r"line 2 has '01/02/2026.*time_dmy=time"):
        read(path)
    assert [read(path, columns=f"time_{order}=time").clock.month for order in ("dmy", "mdy")] == [2, 1]


def test_a_time_that_never_was_points_to_the_zone(tmp_path):
    path = stamped_csv(tmp_path, SPRING + timedelta(hours=1), lambda at: f"{at.astimezone(UTC):%F %T.%f}")
    with pytest.raises(FootfallError, match=r"skipped.*--timezone"):
        read(path, timezone=ZONE)


def test_a_log_in_whole_seconds_loses_no_rows(tmp_path):
    path = stamped_csv(tmp_path, MIDNIGHT, lambda at: f"{at:%F %T}")
    assert_the_walks(read(path, timezone=ZONE), boxed=False)


def test_clock_times_beside_frames_say_when_they_began():
    table = BOXES.select("id", "frame", "x", "y", timestamp=pl.Series(moments(MIDNIGHT))).reverse()
    assert_the_walks(file := read(table, fps=FPS), boxed=False)
    assert file.clock == MIDNIGHT
