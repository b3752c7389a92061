"""The result folder: what it holds, and that writing it never loses anything."""

import csv
import errno
import json
import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.scripted_sources import as_tracks, as_video, names

import footfall
from footfall import FootfallError, Zone
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.synthetic.stage import SCENE

TRACKS = as_tracks(DEMO_ACTORS, jitter=1)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def out(tmp_path):
    footfall.analyze(TRACKS, scene=SCENE, out=tmp_path / "out")
    return tmp_path / "out"


def test_a_result_opens_as_it_was_made(tmp_path):
    video = as_video(tmp_path / "a.mp4", DEMO_ACTORS[:1])
    result = footfall.analyze(video, TRACKS, scene=SCENE, out=tmp_path / "out", bin_minutes=0.5)
    loaded = footfall.load(tmp_path / "out")
    for table in ("activities", "segments", "counts", "tracks"):
        assert_frame_equal(getattr(loaded, table), getattr(result, table))
    assert (loaded.footage, loaded.scene, loaded.totals()) == (result.footage, result.scene, result.totals())
    assert str(tmp_path).encode() not in b"".join(contents(tmp_path / "out").values())


def test_counts_and_capture_rate():
    result = footfall.analyze(TRACKS, scene=SCENE, bin_minutes=0.5)
    columns = ("start", "entering", "exiting", "passing", "browsing", "capture_rate")
    assert result.counts.select(columns).rows() == [(0.8, 2, 1, 3, 1, 0.4), (30, 0, 2, 2, 1, 0)]
    assert result.totals().capture_rate == 2 / 8  # the browser who went in is not also someone who went by


def test_the_same_run_gives_the_same_bytes_and_keeps_the_users_own_files(out):
    (out / "my notes.txt").write_text("keep")
    before = contents(out)
    footfall.analyze(TRACKS, scene=SCENE, out=out)
    assert contents(out) == before
    assert [path.name for path in out.parent.iterdir()] == ["out"]


@pytest.mark.parametrize(
    ("source", "options", "what"),
    [
        (TRACKS.head(500), {"scene": SCENE}, "inputs"),
        (TRACKS, {}, "scene"),
        (TRACKS, {"scene": SCENE, "bin_minutes": 5}, "settings"),
    ],
)
def test_a_different_run_replaces_a_result_only_when_told_to(out, source, options, what):
    before = contents(out)
    with pytest.raises(FootfallError, match=f"not the same {what}.*--overwrite"):
        footfall.analyze(source, out=out, **options)
    assert contents(out) == before
    footfall.analyze(source, out=out, overwrite=True, **options)
    assert contents(out) != before


def test_a_file_that_is_not_ours_is_not_replaced(tmp_path):
    (tmp_path / "counts.csv").write_text("mine")
    with pytest.raises(FootfallError, match=r"already holds counts\.csv"):
        footfall.analyze(TRACKS, out=tmp_path)
    with pytest.raises(FootfallError, match="this is a file"):
        footfall.analyze(TRACKS, out=tmp_path / "counts.csv", overwrite=True)
    assert contents(tmp_path) == {"counts.csv": b"mine"}


def test_a_failed_write_leaves_the_earlier_result_whole(out, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(out.parent)
    monkeypatch.setattr(Path, "write_text", full_disk)
    with pytest.raises(FootfallError, match="No space left"):
        footfall.analyze(TRACKS, out=out, overwrite=True)
    assert contents(out.parent) == before


def test_a_result_is_a_source_so_zones_can_move_without_the_video(tmp_path):
    video = as_video(tmp_path / "a.mp4", DEMO_ACTORS[2:3])
    first = footfall.analyze(video, scene=SCENE, out=tmp_path / "first")
    video.unlink()
    assert_frame_equal(footfall.analyze(tmp_path / "first", scene=SCENE).activities, first.activities)
    elsewhere = Zone("window", "window", ((0, 340), (50, 340), (50, 360)))
    moved = footfall.analyze(tmp_path / "first", scene=replace(SCENE, zones=(SCENE.zones[0], elsewhere)))
    assert (names(first), names(moved)) == (["browsing", "entering"], ["entering"])
    assert moved.activities["id"][0] == first.activities["id"][1]


def test_sources_of_one_name_stay_apart_and_one_named_twice_counts_once(tmp_path):
    paths = [tmp_path / camera / "tracks.csv" for camera in ("north", "south")]
    for shift, path in enumerate(paths):
        path.parent.mkdir()
        TRACKS.with_columns(x=TRACKS["x"] + shift).write_csv(path)
    result = footfall.analyze([*paths, paths[0]], scene=SCENE)
    assert result.counts.select("source", "entering").rows() == [("north/tracks.csv", 2), ("south/tracks.csv", 2)]
    assert result.activities["id"].is_unique().all()


def test_names_are_not_formulas_in_a_spreadsheet(tmp_path):
    TRACKS.with_columns(track_id=pl.format("@{}", "track_id")).write_csv(tmp_path / "=cmd().csv")
    scene = replace(SCENE, zones=tuple(replace(zone, name=f"+{zone.name}") for zone in SCENE.zones))
    result = footfall.analyze(tmp_path / "=cmd().csv", scene=scene, out=tmp_path / "out")
    for table in (tmp_path / "out").glob("*.csv"):
        cells = (cell for row in csv.reader(table.read_text().splitlines()) for cell in row)
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@")) and not re.fullmatch(r"-[\d.]+", cell)]
    assert_frame_equal(footfall.load(tmp_path / "out").activities, result.activities)


def test_a_later_or_damaged_result_is_refused(out):
    (out / "segments.csv").write_text("edited\n1\n")
    with pytest.raises(FootfallError, match="damaged"):
        footfall.load(out)
    (out / "run.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(FootfallError, match="Upgrade footfall"):
        footfall.load(out)


def test_thumbnails_that_were_left_sharp_are_blurred_in_the_next_result(tmp_path):
    def detail(result):
        (jpeg,) = result.thumbnails["jpeg"]
        thumbnail = cv2.resize(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE), (64, 96))
        return np.abs(np.diff(thumbnail.astype(int))).max()

    sharp = footfall.analyze(as_video(tmp_path / "a.mp4", DEMO_ACTORS[:1]), blur=False, out=tmp_path / "sharp")
    blurred = footfall.analyze(tmp_path / "sharp", out=tmp_path / "blurred")
    assert detail(blurred) < detail(sharp) / 3
    assert footfall.analyze(tmp_path / "blurred").thumbnails.equals(blurred.thumbnails)


def test_run_json_records_each_stages_thresholds(tmp_path):
    footfall.analyze(as_tracks(DEMO_ACTORS), out=tmp_path / "out")
    parameters = json.loads((tmp_path / "out" / "run.json").read_text())["parameters"]
    assert list(parameters) == ["detection", "tracking", "linking", "activity", "spotting", "measures"]
    assert (parameters["activity"]["min_browsing_s"], parameters["tracking"]["min_hits"]) == (1.5, 3)
