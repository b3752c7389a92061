"""Clock time, and files that follow each other."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import av
import polars as pl
import pytest
from support.scripted_sources import as_tracks, as_video, assert_follows_script

import footfall
from footfall import FootfallError
from footfall.batch.files import SourceFile
from footfall.batch.runner import Batch
from footfall.batch.sequences import join_files
from footfall.batch.sources import Source
from footfall.video.stamps import stamp_of
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import SCENE
from footfall.video.writer import write_video

WALKER = Actor.at(3, LEFT, 290).pass_by()
SHOPPER = Actor.at(12, RIGHT, 245).walk(530, 225).walk(520, BACK)


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("ch01_20270102093005.mp4", "09:30:05"),
        ("NVR_ch2_main_20270102093005_20270102103005.dav", "09:30:05"),
        ("RecM01_20270102_093005_094505_6732808_1A2B3C.mp4", "09:30:05"),
        ("door 2027-01-02 09-30-05.mkv", "09:30:05"),
        ("Door 2027-01-02 at 09.30.05.mov", "09:30:05"),
        ("VID_20270102_093005123.mp4", "09:30:05"),
        ("20270102_0930-1030.mp4", "09:30:00"),
        ("door_2027-01-02T09:30:05+01:00.mp4", "09:30:05+01:00"),
        ("20270102T093005Z.ts", "09:30:05+00:00"),
        ("door-1798882205.25-abc.mp4", "09:30:05+00:00"),
        ("recordings/2027-01-02/09/door/30.05.mp4", "09:30:05+00:00"),
        ("2027-01-02/001/dav/09/09.30.05-09.45.05[R][0@0][0].dav", "09:30:05"),
        ("door_2027-01-02_02.30.05_PM.mp4", "14:30:05"),
        ("door_2027-01-02_12.30.05_am.mp4", "00:30:05"),
        ("Screen Recording 2027-01-02 at 2.30.05\u202fPM.mov", "14:30:05"),
        ("2027-01-02/door/12-30-05 p.m..mp4", "12:30:05"),
        ("door_2027-01-02_09.30.05_Amsterdam.mp4", "09:30:05"),
        ("door_2027-01-02T09:30:05.123Z.mp4", "09:30:05.123000+00:00"),
        ("door_2027-01-02T09-30-05-123Z.webm", "09:30:05+00:00"),
        ("door 2027-01-02 09-30-05 UTC.mp4", "09:30:05+00:00"),
        ("door 2027-01-02 09-30-05 (UTC-3).mp4", "09:30:05-03:00"),
        ("door_2027-01-02_09.30.05+0100.mp4", "09:30:05+01:00"),
        ("door_20270102_093005-0500.mp4", "09:30:05-05:00"),
        ("door_20270102_093005 +05_30.mp4", "09:30:05+05:30"),
        ("door_20270102_093005_CET.mp4", "09:30:05+01:00"),
        ("door_20270102_093005_Zone2.mp4", "09:30:05"),
        ("door_20270102_093005-0001.mp4", "09:30:05"),
        ("Front Door - 1-2-2027, 11.21.12pm.mp4", "23:21:12"),
        ("Door 1-2-2027, 9.30.05am PST - 1-2-2027, 9.45.05am PST.mp4", "09:30:05-08:00"),
        ("Door 1-2-2027, 09.30.05 GMT+1 - 1-2-2027, 09.45.05 GMT+1.mp4", "09:30:05+01:00"),
        ("Tuer 02.01.2027 09.30.05.mp4", "09:30:05"),
        ("door_02-Jan-2027_09h30m05s.mp4", "09:30:05"),
        ("January 2, 2027 at 9.30 AM.mov", "09:30:00"),
    ],
)
def test_recorders_names(name, time):
    assert stamp_of(Path(name)).time.isoformat() == f"2027-01-02T{time}"


@pytest.mark.parametrize("name", ["2027-01-02.mp4", "GOPR0042.MP4", "clip_1920x1080.mp4", "20270231_093005.mp4"])
def test_names_with_no_time(name):
    assert stamp_of(Path(name)) is None


def recordings_named(names, seconds=900, zone="Europe/Lisbon", created=None):
    files = [SourceFile(n, Source(name, ""), Path(name), seconds, created=created) for n, name in enumerate(names)]
    return join_files(files, lambda: ZoneInfo(zone), Batch(None, None), presumed=False)


def file_indices(recordings):
    return [[file.index for file in recording.files] for recording in recordings]


@pytest.mark.parametrize(
    ("names", "joined"),
    [
        (["a_20270102_000000.mp4", "a_20270101_234500.mp4"], [[1, 0]]),
        (["ch1_20270102_090000.mp4", "ch2_20270102_091500.mp4"], [[0], [1]]),
        (["20270102_090000_ch1.mp4", "20270102_091500_ch2.mp4"], [[0], [1]]),
        (["east/20270102_090000.mp4", "west/20270102_091500.mp4"], [[0], [1]]),
        (["2027-01-01/a_20270101_234500.mp4", "2027-01-02/a_20270102_000000.mp4"], [[0, 1]]),
        (["a_20270102_090000.mp4", "a_20270102_093000.mp4"], [[0], [1]]),
        (["R_20270102_090000_091500_1A2B3C.mp4", "R_20270102_091501_093000_FF2B01.mp4"], [[0, 1]]),
        (["a_20270328_004500.mp4", "a_20270328_020000.mp4"], [[0, 1]]),  # spring: 01:00 never came
        (["a 1-2-2027, 11.45.00am.mp4", "a 1-2-2027, 12.00.00pm.mp4"], [[0, 1]]),
        (["a_20270102_090000.mp4", "a_20270102_091500 (1).mp4"], [[0, 1]]),
        (["a_20270102_090000-0099.mp4", "a_20270102_091500-0100.mp4"], [[0, 1]]),  # counters, and no offset
    ],
)
def test_which_files_are_one_recording(names, joined):
    assert file_indices(recordings_named(names)) == joined


def test_files_through_the_hour_that_autumn_repeats():
    faces = ["003000", "005000", "011000", "013000", "015000", "011001", "013001", "015001", "021000"]
    assert file_indices(recordings_named([f"a_20271031_{face}.mp4" for face in faces], 1200)) == [list(range(9))]


@pytest.mark.parametrize(
    ("zone", "faces", "seconds", "clock"),
    [
        ("Europe/Lisbon", ["015951", "010000"], 9, "01:59:51+01:00"),
        ("Europe/Berlin", ["024000", "025000", "020000", "021000"], 600, "02:40:00+02:00"),
        ("Europe/Berlin", ["024000", "025000", "030000"], 600, "02:40:00+01:00"),
        ("Europe/Lisbon", ["000000", "010000", "010000 (1)", "020000"], 3600, "00:00:00+01:00"),
    ],
)
def test_a_run_of_files_shows_which_of_autumns_two_hours_it_is_in(zone, faces, seconds, clock):
    recordings = recordings_named([f"a_20271031_{face}.mp4" for face in faces], seconds, zone)
    assert file_indices(recordings) == [list(range(len(faces)))]
    assert (recordings[0].clock.isoformat()[11:], recordings[0].clock_warning) == (clock, "")


def test_whether_the_day_or_the_month_comes_first_is_settled_by_other_evidence():
    def days(*names, created=None):
        recordings = recordings_named(names, 60, "UTC", created)
        return [one.clock.date().isoformat() if one.clock else one.clock_warning for one in recordings]

    name = "a_02-03-2027_09.30.05.mp4"
    assert days(name, "a_13-03-2027_09.30.05.mp4") == ["2027-03-02", "2027-03-13"]
    assert days(name, "a_02-13-2027_09.30.05.mp4") == ["2027-02-03", "2027-02-13"]
    assert days(name, created=datetime.fromisoformat("2027-02-03T08:31Z")) == ["2027-02-03"]
    assert "the day or the month first" in days(name)[0]


def test_a_name_with_a_zone_is_shown_in_the_places_own(tmp_path):
    video = as_video(tmp_path / "a_2027-01-02_09.30.05+0100.mp4", [], seconds=1)
    assert footfall.analyze(video, timezone="Europe/Lisbon").counts["clock_start"][0] == "2027-01-02T08:30:05.000+00:00"


def cut_videos(folder, names, at=(7.0, 13.5), actors=(WALKER, SHOPPER)):
    pictures, bounds = list(film(actors, 20, 10)), [0, *at, 20]
    for name, start, end in zip(names, bounds, bounds[1:], strict=False):
        write_video(folder / name, [(time - start, picture) for time, picture in pictures if start <= time < end], 10)
    return folder


@pytest.mark.parametrize(
    "names",
    [
        ("door_20270102_235953.mp4", "door_20270103_000000.mp4", "door_20270103_000006.mp4"),
        ("part9.ts", "part10.ts", "part11.ts"),
    ],
)
def test_a_person_on_the_seam_counts_once(tmp_path, names):
    result = footfall.analyze(cut_videos(tmp_path, names), scene=SCENE)
    assert_follows_script(result, [WALKER, SHOPPER])
    assert [(part.name, part.start) for part in result.footage[0].parts] == list(zip(names, (0, 7, 13.5), strict=True))
    assert result.totals().seconds_seen == 20


def test_numbered_clips_of_one_place_stay_apart(tmp_path):
    as_video(tmp_path / "clip1.mp4", [WALKER])
    as_video(tmp_path / "clip2.mp4", [Actor.at(3, LEFT, 270).pass_by()])
    assert footfall.analyze(tmp_path, scene=SCENE).activities["source"].to_list() == ["clip1.mp4", "clip2.mp4"]


def test_a_recorders_pause_between_files_is_missing(tmp_path):
    names = ("a_20270102_090000.mp4", "a_20270102_090012.mp4")
    (footage,) = footfall.analyze(cut_videos(tmp_path, names, at=(7,), actors=())).footage
    assert (footage.missing, footage.end) == (((7, 12),), 25)


def test_track_files_follow_each_other_too(tmp_path):
    tracks = as_tracks([WALKER])
    tracks.filter(pl.col("time") < 7).write_csv(tmp_path / "door_20270102_090000.csv")
    tracks.filter(pl.col("time") >= 7).with_columns(pl.col("time") - 7).write_csv(tmp_path / "door_20270102_090007.csv")
    result = footfall.analyze(*tmp_path.iterdir(), scene=SCENE)
    assert result.activities["activity", "track_ids"].rows() == [("passing", "1:1 2:1")]
    assert result.tracks["time"].to_list() == pytest.approx(tracks["time"].to_list())


def test_the_start_wins_over_the_name_and_the_name_over_the_container(tmp_path):
    def clock(name, **options):
        with av.open(as_video(tmp_path / "plain.mp4", [], seconds=1)) as plain, av.open(tmp_path / name, "w") as dated:
            dated.metadata["creation_time"] = "2027-07-01T08:00:00Z"
            stream = dated.add_stream_from_template(plain.streams.video[0])
            for packet in (packet for packet in plain.demux() if packet.size):
                packet.stream = stream
                dated.mux(packet)
        footfall.analyze(tmp_path / name, out=tmp_path / "out", overwrite=True, timezone="Europe/Lisbon", **options)
        return footfall.load(tmp_path / "out").counts["clock_start"].item()

    assert clock("a.mp4") == "2027-07-01T09:00:00.000+01:00"
    assert clock("a_20270102_093000.mp4") == "2027-01-02T09:30:00.000+00:00"
    assert clock("a_20270102_093000.mp4", start="2027-06-05 10:00") == "2027-06-05T10:00:00.000+01:00"


def hourly_walkers(hours):
    one = as_tracks([WALKER])
    return pl.concat(one.with_columns(track_id=hour, time=pl.col("time") + 3600 * hour) for hour in range(hours))


@pytest.mark.parametrize(
    ("start", "faces"),
    [
        ("2027-03-27 23:40", ["23:40+01:00", "00:00+01:00", "01:00+01:00", "03:00+02:00"]),
        ("2027-10-31 00:40", ["00:40+02:00", "01:00+02:00", "02:00+02:00", "02:00+01:00"]),
    ],
)
def test_bins_follow_the_clock_across_midnight_and_summer_time(start, faces):
    result = footfall.analyze(hourly_walkers(4), scene=SCENE, start=start, timezone="Europe/Berlin", bin_minutes=60)
    assert [face[11:16] + face[23:] for face in result.counts["clock_start"]] == faces
    assert result.counts["passing"].to_list() == [1, 1, 1, 1]
    told = [datetime.fromisoformat(face).timestamp() for face in result.activities["clock_time"]]
    assert [round(later - told[0]) for later in told] == [0, 3600, 7200, 10800]


def test_the_day_that_summer_time_begins_has_23_hours():
    counts = footfall.analyze(
        hourly_walkers(30), start="2027-03-27 22:30", timezone="Europe/Berlin", bin_minutes=1440, preset="paper"
    ).counts
    assert (counts["passing"].to_list(), counts["seconds_seen"][1]) == ([2, 23, 5], 23 * 3600)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "tomorrow"}, "not a date and time"),
        (
            {"start": "2027-10-31 02:30", "timezone": "Europe/Berlin"},
            r"came twice or never. Add the offset, as in .*\+02:00",
        ),
        ({"timezone": "Lisbon"}, "no zone called"),
    ],
)
def test_bad_times_are_refused(options, message):
    with pytest.raises(FootfallError, match=message):
        footfall.analyze(hourly_walkers(1), **options)


def test_one_start_cannot_date_unrelated_sources():
    with pytest.raises(FootfallError, match="are not one"):
        footfall.analyze(hourly_walkers(1), hourly_walkers(2), start="2027-01-02 09:00")
