"""Track files and data frames as people have them."""

import re

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.scripted_sources import as_tracks, as_video, assert_follows_script

import footfall
from footfall import FootfallError
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

ACTORS = DEMO_ACTORS[:4]
TRACKS = as_tracks(ACTORS, jitter=1).with_columns(pl.col("x", "y").round(2))
CLEAN = TRACKS.write_csv()
HEADER, *ROWS = CLEAN.splitlines()


def analyze_text(tmp_path, text, **options):
    (tmp_path / "tracks.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return footfall.analyze(tmp_path / "tracks.csv", scene=SCENE, **options)


SAVED_AS = {
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "a title": 'Front door, "week 2\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n", 40) + ",,,\n,,,\n",
    "other case and spaces": "\n".join(["Track ID, TIME, X, Y", *(row.replace(",", ", ") for row in ROWS)]),
    "quoted": TRACKS.write_csv(quote_style="always"),
    "shuffled": "\n".join([HEADER, *ROWS[::2], *ROWS[1::2][::-1]]),
    "more columns": TRACKS.select("y", pl.lit("café").alias("note"), "x", "time", "track_id")
    .write_csv()
    .encode("cp1252"),
    "ids as floats": TRACKS.cast({"track_id": pl.Float64}).write_csv(),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "units and a total": "\n".join([HEADER, ",s,px,px", *ROWS, "Total,1,2,3"]),
    "two files joined": "\n".join([HEADER, *ROWS[:99], HEADER, *ROWS[99:]]),
    "a separator after each row": "\n".join([HEADER, *(f"{row}," for row in ROWS)]),
    "aligned with spaces": "# " + CLEAN.replace(",", "   "),
    "no header": "\n".join(ROWS),
    "rows twice": "\n".join([HEADER, *ROWS, *ROWS]),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, form):
    clean = analyze_text(tmp_path, CLEAN)
    assert_follows_script(clean, ACTORS)
    assert_frame_equal(analyze_text(tmp_path, SAVED_AS[form]).activities, clean.activities)


def test_data_frames_and_parquet_give_what_the_file_gives(tmp_path):
    expected = analyze_text(tmp_path, CLEAN).activities.drop("id", "source", "camera")
    TRACKS.write_parquet(tmp_path / "tracks.parquet")
    frame = pd.read_csv(tmp_path / "tracks.csv")
    timed = frame.assign(time=pd.to_timedelta(frame.time, "s"), track_id=frame.track_id.astype("string"))
    for source in (TRACKS, frame, timed, tmp_path / "tracks.parquet"):
        assert_frame_equal(footfall.analyze(source, scene=SCENE).activities.drop("id", "source", "camera"), expected)


def test_untracked_and_incomplete_rows_are_dropped_with_a_note_and_id_0_is_a_person(tmp_path):
    text = TRACKS.with_columns(pl.col("track_id") - 1).write_csv() + "-1,1,5,5\n-1,9,600,300\n2,7.05,,NaN\n"
    result = analyze_text(tmp_path, text)
    assert sorted(set(result.activities["track_ids"])) == ["0", "1", "2", "3"]
    assert result.notes == (
        "tracks.csv: 1 row with an empty value left out.",
        "tracks.csv: 2 rows with id -1 (untracked) left out.",
    )


def test_frame_numbers_need_a_rate(tmp_path):
    text = TRACKS.select("track_id", "x", "y", frame=(pl.col("time") * 10).round().cast(int)).write_csv()
    assert_follows_script(analyze_text(tmp_path, text, fps=10), ACTORS)
    with pytest.raises(FootfallError, match="--fps"):
        analyze_text(tmp_path, text)


@pytest.mark.parametrize("rows", ["", "1,0,5,5\n", "1,0,5,5\n1,1,5,5\n2,0.5,9,9\n"])
def test_next_to_nothing_is_valid(tmp_path, rows):
    result = analyze_text(tmp_path, f"{HEADER}\n{rows}", out=tmp_path / "out")
    assert result.totals().capture_rate is None
    assert_frame_equal(footfall.load(tmp_path / "out").activities, result.activities)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,3\n", "no track_id, time, x or y column, only a, b, c"),
        ("track_id,time,x\n1,2,3\n", "no y column"),
        ("track_id,time,x,y,X\n1,2,3,4,5\n", "more than one x column"),
        (f"title\n{HEADER}\n1,0,1,1\n\n1,1,left,1\n", "line 5 has 'left' for x"),
        (f"{HEADER}\n1,0,inf,1\n", "line 2 has 'inf' for x"),
        (f"{HEADER}\n1,10:00:61,1,1\n", "time in seconds"),
        (f"{HEADER}\n1,0,1,1\n1,0,4,2,5,1,5\n", "same columns as the header"),
        (f"{HEADER}\n1,0,1,1\n1,40,2,1\n1,80,3,1\n", "do not look like seconds"),
        (f"{CLEAN}9,1e10,1,1\n", "stray time"),
        (f"{HEADER}\n-1,0,1,1\n", "no row has both"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_bad_file_gets_a_message_with_its_name_and_the_cause(tmp_path, text, message):
    with pytest.raises(FootfallError, match=rf"tracks\.csv.*{re.escape(message)}"):
        analyze_text(tmp_path, text)


def test_written_tracks_give_the_videos_activities_and_mot_has_every_frame(tmp_path):
    actors = [DEMO_ACTORS[2]]
    video = as_video(tmp_path / "a.mp4", actors, rate=25, scale=1)
    for name in ("t.csv", "t.parquet"):
        table = footfall.track(video, tmp_path / name)
        assert_follows_script(footfall.analyze(tmp_path / name, scene=SCENE), actors)
    footfall.track(video, tmp_path / "t.txt")
    mot = pd.read_csv(tmp_path / "t.txt", header=None)
    in_view = table.filter(pl.col("left") >= 0)["time"]
    assert mot[0].tolist() == list(range(mot[0][0], round(in_view[-1] * 25) + 2))
    assert mot[0][0] == pytest.approx(in_view[0] * 25 + 1, abs=3)
    _, _, left, top, width, height = mot.set_index(0, drop=False).loc[251, :5]
    assert (left + width / 2, top + height) == pytest.approx(actors[0].place(10), abs=6)
