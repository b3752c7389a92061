"""Every writer round-trips through its reader."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from support.scripted_sources import as_tracks
from support.track_files import BOXES, FPS, POINTS, as_caviar, as_mot, assert_the_walks, read, saved

import footfall
from footfall import FootfallError
from footfall.formats import workbook
from footfall.formats.hints import Hints
from footfall.formats.labels import read_labels, read_spans
from footfall.formats.table import tracks_as_table
from footfall.formats.write import write_tracks
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

NAMES = st.text("ab7=+-@'\"<&,;é人", min_size=1, max_size=5).filter(lambda name: name != "-1" and name[0] != "'")


@st.composite
def tracks(draw, ids):
    """Runs of frames with holes between them."""
    rows, hundredths = [], st.integers(-5000, 200_000)
    boxed, fps = draw(st.booleans()), draw(st.sampled_from([1, 7, 25, 29.97]))
    for name in draw(st.lists(ids, min_size=1, max_size=4, unique=True)):
        frame = draw(st.integers(0, 50))
        for _ in range(draw(st.integers(1, 2))):
            for _ in range(draw(st.integers(3, 5))):
                x, y, width, height = draw(st.tuples(hundredths, hundredths, *[st.integers(1, 9000)] * 2))
                rows.append((name, frame / fps, x / 100, y / 100, (x + width) / 100, (y + height) / 100))
                frame += 1
            frame += draw(st.integers(1, 9))
    table = pl.DataFrame(rows, ["track_id", "time", "left", "top", "right", "bottom"], orient="row")
    return table if boxed else table.select("track_id", "time", x="left", y="top"), fps


@pytest.mark.parametrize("suffix", [".txt", ".xml", ".zip", ".csv", ".tsv", ".parquet", ".xlsx"])
@settings(max_examples=15)
@given(data=st.data())
def test_tracks_round_trip(tmp_path_factory, suffix, data):
    table, fps = data.draw(tracks(st.integers(0, 10**6) if suffix == ".txt" else st.integers(0, 99).map(str) | NAMES))
    path = footfall.export(table, tmp_path_factory.mktemp("out") / f"a{suffix}", fps=fps)
    before, after = (tracks_as_table(read(source, fps=fps).tracks) for source in (table, path))
    assert_frame_equal(after, before, rel_tol=0, abs_tol=1e-6)


@pytest.fixture(scope="module")
def result():
    return footfall.analyze(as_tracks(DEMO_ACTORS, jitter=1), scene=SCENE)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@settings(max_examples=10)
@given(
    st.lists(st.tuples(st.integers(1, 9), NAMES, st.integers(0, 10**7), st.integers(0, 9000)), min_size=1, max_size=5)
)
def test_boris_round_trips(tmp_path_factory, result, suffix, events):
    rows = [(person, name, start / 1000, (start + length) / 1000) for person, name, start, length in events]
    table = pl.DataFrame(rows, ["person_id", "activity", "start", "end"], orient="row")
    coded = replace(result, activities=table.with_columns(source=pl.lit("tracks"), confidence=1.0))
    path = footfall.export(coded, tmp_path_factory.mktemp("out") / f"a{suffix}", format="boris")
    spans = read_spans(path, Hints()).of_sources(["other", "tracks"]).spans
    assert sorted(spans["person_id", "label", "start", "end"].rows()) == sorted(rows)
    assert set(spans["source"]) == {"tracks"}


def test_the_first_sheet_is_what_boris_imports(result, tmp_path):
    sheet = openpyxl.load_workbook(footfall.export(result, tmp_path / "a.xlsx", format="boris")).worksheets[0]
    header, *events = sheet.values
    assert header == ("time", "subject", "code", "modifier", "comment")
    begun, bouts = {}, []
    for time, subject, code, *_ in events:  # each row switches a state on or off
        if (subject, code) in begun:
            bouts.append((subject, code, begun.pop((subject, code)), time))
        else:
            begun[subject, code] = time
    expected = result.activities.select(pl.format("person {}", "person_id"), "activity", "start", "end")
    assert (sorted(bouts), begun) == (sorted(expected.rows()), {})
    with pytest.raises(FootfallError, match="--only"):
        footfall.export(footfall.analyze(POINTS, POINTS.head(90)), tmp_path / "b.xlsx", format="boris")


@pytest.mark.parametrize(
    ("name", "options"), [("a.tsv", {"format": "boris"}), ("a.xlsx", {}), ("a.csv", {"table": "activities"})]
)
def test_a_result_agrees_with_its_own_export(result, tmp_path, name, options):
    scored = footfall.evaluate(result, labels=footfall.export(result, tmp_path / name, **options))
    assert (scored.agreement, scored.event_f1) == (1, 1)
    assert scored.classes["coded"].sum() == len(result.activities)


@pytest.mark.parametrize("name", ["a.txt", "a.xml", "a.parquet", "a.xlsx", "a.csv"])
def test_a_results_tracks_give_its_activities_again(result, tmp_path, name):
    again = footfall.analyze(footfall.export(result, tmp_path / name, fps=10), scene=SCENE, fps=10)
    columns = ["person_id", "activity", "time"]
    assert_frame_equal(again.activities[columns], result.activities[columns], abs_tol=0.01)


def test_a_workbook_has_every_table_and_text_stays_text(tmp_path):
    result = footfall.analyze(saved(tmp_path / "=a.csv", POINTS.with_columns(id="=" + pl.col("id").cast(str))))
    book = openpyxl.load_workbook(footfall.export(result, tmp_path / "a.xlsx"))
    assert " ".join(book.sheetnames) == (
        "activities segments counts actions time_budget tracks funnel dwell occupancy flows "
        "crossings visits zone_counts density site_counts site_days corrections tidy"
    )
    cells = dict(zip(result.activities.columns, book["activities"][2], strict=True))
    assert [(cells[name].value, cells[name].data_type) for name in ("source", "track_ids")] == [
        ("=a.csv", "s"),
        ("=1", "s"),
    ]
    assert footfall.export(result, tmp_path / "b.csv").read_text().splitlines()[1].startswith("'=a.csv,")


def test_more_rows_than_a_sheet_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 50)
    assert_the_walks(read(path := footfall.export(POINTS, tmp_path / "a.xlsx")), boxed=False)
    assert openpyxl.load_workbook(path).sheetnames == ["tracks", "tracks 2", "tracks 3"]


def test_clock_times_survive(tmp_path):
    for name in ("a.csv", "a.parquet", "a.xlsx"):
        footfall.export(POINTS.with_columns(pl.col("time") + 1.8e9), tmp_path / name, timezone="Asia/Tokyo")
        assert_the_walks(file := read(tmp_path / name, timezone="Asia/Tokyo"), boxed=False)
        assert file.clock.timestamp() == 1.8e9


def test_cvat_spans_end_outside_and_within_the_video(tmp_path):
    table = BOXES["id", "time", "left", "top", "right", "bottom"].filter(~pl.col("time").is_between(2, 3))
    root = ElementTree.parse(footfall.export(table, tmp_path / "a.xml", fps=2 * FPS)).getroot()
    outside = [[box.get("frame") for box in track if box.get("outside") == "1"] for track in root.iter("track")]
    assert (outside, root.findtext("meta/task/size")) == ([["39", "119"], ["39"]], "129")
    assert [box.get("frame") for box in root.find("track")][:3] == ["0", "1", "2"]


@pytest.mark.parametrize("name", ["a.txt", "a.xml", "a.zip", "a.tsv", "a.xlsx"])
def test_a_videos_tracks_in_each_format(tmp_path, name):
    people = read(BOXES["id", "time", "left", "top", "right", "bottom"]).tracks
    write_tracks(tmp_path / name, people, np.arange(70) / FPS, (1600, 800))
    assert_the_walks(read(tmp_path / name, fps=FPS))
    write_tracks(tmp_path / name, people.only(np.zeros(2, bool)), np.arange(70) / FPS, (1600, 800))
    assert (tmp_path / name).stat().st_size == 0 if name == "a.txt" else not len(read(tmp_path / name, fps=FPS).tracks)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.zip"])
def test_only_the_same_export_replaces_a_file(tmp_path, name):
    before = footfall.export(POINTS, path := tmp_path / name, fps=FPS).read_bytes()
    footfall.export(POINTS, path, fps=FPS)
    with pytest.raises(FootfallError, match="--overwrite"):
        footfall.export(POINTS.head(9), path, fps=FPS)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
    assert footfall.export(POINTS.head(9), path, fps=FPS, overwrite=True).read_bytes() != before


def test_one_source_of_several(tmp_path):
    both = footfall.analyze(saved(tmp_path / "a.csv", POINTS), saved(tmp_path / "b.csv", POINTS.head(60)))
    with pytest.raises(FootfallError, match=r"--only: a\.csv, b\.csv"):
        footfall.export(both, tmp_path / "out.txt", fps=FPS)
    assert read(footfall.export(both, tmp_path / "out.txt", fps=FPS, only="b.csv"), fps=FPS).tracks.ids == ["1"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [("a.txt", {}, "--fps"), ("a.doc", {}, "End it in"), ("a.csv", {"format": "boris"}, "not a result")],
)
def test_exports_that_cannot_be_made(tmp_path, name, options, message):
    with pytest.raises(FootfallError, match=message):
        footfall.export(POINTS, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_the_command(tmp_path):
    source, command = saved(tmp_path / "a.txt", as_mot()), Path(sys.executable).with_name("footfall")
    subprocess.run([command, "export", source, "--out", tmp_path / "a.parquet", "--fps", "10"], check=True)
    assert_the_walks(read(tmp_path / "a.parquet"))


AGGREGATED = """Observation id,Source,Subject,Behavior,Behavior type,Start (s),Stop (s),Duration (s),Media file name
day,player #1:C:\\v\\door.mp4,1,Passing,STATE,0.000,5.900,5.900,C:\\v\\door.mp4
day,player #1:C:\\v\\door.mp4,2,browsing,STATE,0.500,1.000,0.500,C:\\v\\door.mp4
day,player #1:C:\\v\\door.mp4,2,passing,STATE,1.000,6.400,5.400,C:\\v\\door.mp4
day,player #1:C:\\v\\door.mp4,2,entering,POINT,3.000,3.000,NA,C:\\v\\door.mp4
"""
TABULAR = """Observation id,day
Media file(s),

Time,Media file path,Subject,Behavior,Status
0.000,door.mp4,1,Passing,START
0.500,door.mp4,2,browsing,START
1.000,door.mp4,2,browsing,STOP
1.000,door.mp4,2,passing,START
3.000,door.mp4,2,entering,POINT
5.900,door.mp4,1,Passing,STOP
6.400,door.mp4,2,passing,STOP
"""


@pytest.mark.parametrize("text", [AGGREGATED, TABULAR], ids=["aggregated", "tabular"])
def test_boris_labels(tmp_path, text):
    path = saved(tmp_path / "coded.csv", text)
    assert read_labels(path, Hints())[0] == {"1": "Passing", "2": "Passing"}
    scored = footfall.evaluate(footfall.analyze(POINTS, preset="paper"), labels=path)
    assert (scored.seconds, scored.agreement) == pytest.approx((11.8, 11.3 / 11.8), abs=0.02)
    assert scored.classes["label", "coded", "matched"].rows() == [
        ("browsing", 1, 0),
        ("entering", 1, 0),
        ("passing", 2, 2),
    ]


def test_an_unpaired_boris_event(tmp_path):
    with pytest.raises(FootfallError, match="starts on line 8 never stops"):
        read_spans(saved(tmp_path / "a.csv", TABULAR.rsplit("6.400")[0]), Hints())


def test_caviars_own_labels(tmp_path):
    path = saved(tmp_path / "clips" / "a.xml", as_caviar(lambda row: "browsing" if row["frame"] > 31 else "walking"))
    assert read_labels(path, Hints())[0] == {"1": "walking", "2": "browsing"}
    assert footfall.train(path).labels == footfall.train(path, labels=path).labels == ("browsing", "walking")
    saved(tmp_path / "clips" / "b.xml", as_caviar())
    assert sorted(footfall.evaluate(tmp_path / "clips").predictions["id"]) == [
        "a.xml:1",
        "a.xml:2",
        "b.xml:1",
        "b.xml:2",
    ]


def test_caviars_people_are_matched_by_place(tmp_path):
    swapped = BOXES.select("left", "top", "right", "bottom", "frame", id=9 - pl.col("id"))
    result = footfall.analyze(swapped, fps=25, preset="paper")
    scored = footfall.evaluate(result, labels=saved(tmp_path / "a.xml", as_caviar()))
    assert scored.classes["label", "coded", "matched"].rows() == [("browsing", 1, 0), ("passing", 1, 1)]


def test_the_verbs_of_tracks_take_what_analyze_takes(tmp_path):
    table = POINTS.rename({"x": "east"}).with_columns(kind=pl.lit("cow"), what=pl.col("id").cast(str) + " way")
    said = {"columns": "x=east,class=kind,label=what", "classes": "cow"}
    model = footfall.train(path := saved(tmp_path / "a.csv", table), **said)
    assert footfall.classify(path, model=model, **said)["label"].to_list() == ["1 way", "2 way"]
    assert footfall.segment(path, **said)["regime"].to_list() == ["right", "left"]
    assert list(footfall.track_steps(path, **said)) == ["1", "2"]


def test_point_events_are_matched_to_bouts(result):
    entry = result.activities.filter(activity="entering").row(0, named=True)
    events = {"Subject": entry["person_id"], "Behavior": "entering", "Status": "POINT"}
    scored = footfall.evaluate(result, labels=pl.DataFrame(events | {"Time": [entry["time"], entry["end"] + 5]}))
    assert (scored.classes["coded", "found", "matched"].rows(), scored.kappa) == ([(2, 2, 1)], None)


def test_a_coding_by_track_and_in_clock_times():
    result = footfall.analyze(POINTS.with_columns(pl.col("id") + 40, pl.col("time") + 1.8e9), preset="paper")
    coding = {"track_id": [42], "start": "2027-01-15T08:00:00.5Z", "end": "2027-01-15T08:00:06.4Z", "label": "passing"}
    assert footfall.evaluate(result, labels=pl.DataFrame(coding)).agreement == 1
    with pytest.raises(FootfallError, match="after the end"):
        footfall.evaluate(footfall.analyze(POINTS), labels=pl.DataFrame(coding))


def test_a_result_with_nobody_in_it(tmp_path):
    result = footfall.analyze(POINTS.clear())
    for name in ("a.xml", "a.xlsx", "a.csv", "a.parquet"):
        assert len(read(footfall.export(result, tmp_path / name, fps=FPS), fps=FPS).tracks) == 0
    assert footfall.export(result, tmp_path / "b.csv", format="boris").read_text().count("\n") == 1
