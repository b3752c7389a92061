"""Folders as people keep them: copies, extracts, overlaps, daily track files and several cameras."""

import json
import shutil
import subprocess
import sys
from datetime import datetime, timedelta

import cv2
import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_tracks, as_video, assert_follows_script

import footfall
from footfall.batch.files import MetadataProbe
from footfall.scene.files import scene_as_json
from footfall.video import reader
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import SCENE
from footfall.video.writer import write_video

ACTORS = [
    Actor.at(3, LEFT, 290).pass_by(),
    Actor.at(15, RIGHT, 245).walk(530, 225).walk(520, BACK),
    Actor.at(24, LEFT, 265).pass_by(),
]
SECONDS = 40
DOOR = "door_20270102_090000.mp4"


@pytest.fixture(scope="module")
def pictures():
    return list(film(ACTORS, SECONDS, 10))


@pytest.fixture
def save_video(pictures, tmp_path):
    def save_video(name, start=0, end=SECONDS, scale=0.6, effect=lambda picture: picture):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shown = ((time - start, effect(picture)) for time, picture in pictures if start <= time < end)
        small = {"fx": scale, "fy": scale, "interpolation": cv2.INTER_AREA}
        write_video(path, ((time, cv2.resize(picture, None, **small)) for time, picture in shown), 10)
        return path

    return save_video


def assert_counted_once(*sources):
    result = footfall.analyze(*sources, scene=SCENE)
    assert_follows_script(result, ACTORS)
    assert (len(result.footage), result.totals().seconds_seen) == (1, pytest.approx(SECONDS, abs=0.15))
    return result


def test_copies_count_once(save_video, tmp_path):
    original = save_video(DOOR)
    (tmp_path / "backup").mkdir()
    for name in ("door_20270102_090000 (1).mp4", "Copy of monday.mp4", f"backup/{DOOR}"):
        shutil.copy(original, tmp_path / name)
    result = assert_counted_once(tmp_path)
    assert result.footage[0].name == DOOR
    assert sum("is a copy" in note for note in result.notes) == 3


@pytest.mark.parametrize(
    ("name", "start", "end", "scale"),
    [
        ("door_20270102_090000 - Copy.mkv", 0, SECONDS, 0.6),
        ("door_20270102_090012.mp4", 12, 26, 0.6),
        ("door_20270102_090016.mp4", 12.4, 26, 0.6),  # cut at the key frame before
        ("incident_20270102_090012.mp4", 12, 26, 0.45),
        ("door_20270102_090000-00.00.13-00.00.38.mp4", 13, 38, 0.6),
        ("for the police.mp4", 13, 38, 0.6),
    ],
)
def test_an_extract_beside_its_original_counts_once(save_video, tmp_path, name, start, end, scale):
    save_video(DOOR)
    save_video(name, start, end, scale)
    assert assert_counted_once(tmp_path).footage[0].clock.strftime("%H:%M:%S") == "09:00:00"


@pytest.mark.parametrize(
    ("names", "overlap"),
    [
        ((DOOR, "door_20270102_090012.mp4"), (12.6, 20.6)),
        ((DOOR, "door_20270102_090005.mp4"), (5, 30)),
        (("part1.mp4", "part2.mp4"), (15, 19)),
        (("morning.mp4", "noon.mp4"), (13, 28)),
    ],
)
def test_files_that_overlap_are_one_recording(save_video, tmp_path, names, overlap):
    save_video(names[0], 0, overlap[1])
    save_video(names[1], overlap[0])
    assert [part.start for part in assert_counted_once(tmp_path).footage[0].parts] == [0, pytest.approx(overlap[0])]


def test_an_overlap_in_which_nothing_moves_counts_once(tmp_path):
    for name in (DOOR, "door_20270102_090004.mp4"):
        write_video(tmp_path / name, film([], 12, 10), 10)
    assert footfall.analyze(tmp_path).totals().seconds_seen == 16


def test_names_that_overlap_lose_no_footage_where_the_pictures_do_not(save_video, tmp_path):
    """As when files are named for the moment at which they were downloaded."""
    save_video(DOOR, 0, 23)
    save_video("door_20270102_090002.mp4", 23)
    totals = footfall.analyze(tmp_path, scene=SCENE).totals()
    assert (totals.counts["passing"], totals.counts["entering"], totals.seconds_seen) == (2, 1, SECONDS)


def test_a_screen_that_repeats_itself_does_not_make_two_clips_one(tmp_path):
    def with_screen(time, picture):
        left = 20 + 4 * (round(10 * time) % 30)
        return cv2.rectangle(picture.copy(), (left, 20), (left + 40, 70), (255, 255, 255), -1)

    as_video(tmp_path / "clip1.mp4", [Actor.at(8, LEFT, 290).pass_by()], 19, effect=with_screen)
    as_video(tmp_path / "clip2.mp4", [Actor.at(8, LEFT, 250).pass_by()], 20, effect=with_screen)
    assert footfall.analyze(tmp_path).totals().seconds_seen == 39


def test_a_result_counts_once_beside_its_video_and_beside_another_that_overlaps_it(save_video, tmp_path):
    early, late = save_video(DOOR, 0, 23), save_video("door_20270102_090013.mp4", 13)
    for video, name in ((early, "early"), (late, "late")):
        footfall.analyze(video, scene=SCENE, out=tmp_path / name)
    totals = footfall.analyze(tmp_path / "early", early, tmp_path / "late", scene=SCENE).totals()
    assert (totals.counts["passing"], totals.counts["entering"], totals.seconds_seen) == (2, 1, SECONDS)


def test_a_loose_video_hides_no_folder(save_video, tmp_path):
    for name, start in (("loose.mp4", 0), ("monday/a.mp4", 1), ("monday/later/b.mp4", 2), ("@eaDir/c.mp4", 3)):
        save_video(name, start, start + 1.5)
    assert [footage.name for footage in footfall.analyze(tmp_path).footage] == ["loose.mp4", "a.mp4", "b.mp4"]


def another_view(picture):
    blocks = np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8)
    turn = cv2.getRotationMatrix2D((320, 180), 40, 2)
    return cv2.warpAffine(cv2.resize(blocks, (640, 360), interpolation=cv2.INTER_NEAREST), turn, picture.shape[1::-1])


@pytest.mark.parametrize("names", [("ch1_20270102_090000", "ch2_20270102_100000"), ("front", "back")])
def test_one_scene_is_not_used_for_two_places(save_video, tmp_path, names):
    save_video(f"{names[0]}.mp4", 0, 2)
    save_video(f"{names[1]}.mp4", 0, 2, effect=another_view)
    with pytest.raises(footfall.FootfallError, match="show different places"):
        footfall.analyze(tmp_path, scene=SCENE)
    assert len(footfall.report(footfall.analyze(tmp_path)).table) == 2


def test_one_camera_is_one_by_day_and_by_night(save_video, tmp_path):
    save_video("day.mp4", 0, 2)
    save_video("infrared.mp4", 0, 2, effect=lambda picture: 255 - picture)
    save_video("night.mp4", 0, 2, effect=lambda picture: picture // 50)
    assert len(footfall.report(footfall.analyze(tmp_path, scene=SCENE)).table) == 1


def test_folders_of_different_places_are_cameras_though_they_never_run_at_once(save_video, tmp_path):
    save_video("east/20270102_090000.mp4", 0, 2)
    save_video("east/20270102_110000.mp4", 2, 4)
    save_video("west/20270102_100000.mp4", 0, 2, effect=another_view)
    table = footfall.report(footfall.analyze(tmp_path)).table
    assert [(name[:5], round(3600 * hours)) for name, hours in table["name", "hours_seen"].rows()] == [
        ("east/", 4),
        ("west/", 2),
    ]


def with_clock_times(tracks, start):
    return tracks.with_columns(time=pl.lit(start) + pl.duration(milliseconds=(1000 * pl.col("time")).round()))


@pytest.mark.parametrize(
    "name", ["{camera}_{day:%Y-%m-%d}.csv", "{day:%d.%m.%Y}/{camera}.csv", "{camera} {day:%a}.csv"]
)
def test_a_folder_of_daily_track_files_from_two_cameras(tmp_path, name):
    for day in (datetime(2027, 3, 1, 9) + timedelta(number) for number in range(4)):
        for camera, actors in (("front door", ACTORS), ("back", [Actor.at(4, LEFT, 250).pass_by()])):
            (path := tmp_path / "logs" / name.format(camera=camera, day=day)).parent.mkdir(parents=True, exist_ok=True)
            with_clock_times(as_tracks(actors), day).write_csv(path)
    (scene := tmp_path / "logs" / "zones.json").write_text(json.dumps(scene_as_json(SCENE)))
    (tmp_path / "logs" / "sales.csv").write_text("date,transactions\n2027-03-01,4\n")
    words = [sys.executable, "-m", "footfall", "analyze", "logs", "--scene", scene, "--out", "out"]
    run = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ("These are 2 cameras" in run.stderr, "passed over sales.csv" in run.stderr) == (True, True)
    assert (run.stdout.count("all 4"), run.stdout.count("all 8")) == (2, 0)
    table = footfall.report(tmp_path / "out").table
    assert sorted(table["entered", "went_by"].rows()) == [(0, 4), (4, 8)]


def test_a_damaged_day_among_track_files_is_a_failure(tmp_path):
    as_tracks(ACTORS).write_csv(tmp_path / "door_2027-03-01.csv")
    (tmp_path / "door_2027-03-02.csv").write_text("")
    with pytest.raises(footfall.IncompleteError, match="door_2027-03-02"):
        footfall.analyze(tmp_path)


def test_times_of_day_take_the_date_in_the_files_name(tmp_path):
    tracks = with_clock_times(as_tracks(ACTORS[:1]), datetime(2027, 3, 28, 9)).with_columns(pl.col("time").dt.time())
    tracks.write_csv(tmp_path / "door_2027-03-28.csv")
    result = footfall.analyze(tmp_path, scene=SCENE, timezone="Europe/Lisbon")
    assert result.activities["clock_start"][0][:16] == "2027-03-28T09:00"


@pytest.mark.parametrize("overlap", [(17, 20), (12, 20), (5, 30), (0, 20)])
@pytest.mark.parametrize("clocked", [False, True], ids=["dated by name", "dated by row"])
def test_track_files_that_overlap_count_once(tmp_path, overlap, clocked):
    tracks, nine = as_tracks(ACTORS), datetime(2027, 1, 2, 9)
    for mark, start, end in (("", 0, overlap[1]), (" (1)", overlap[0], SECONDS)):
        own = tracks.filter(pl.col("time").is_between(start, end))
        if clocked:
            with_clock_times(own, nine).write_csv(tmp_path / f"export{mark}.csv")
        else:
            own.with_columns(pl.col("time") - start).write_csv(tmp_path / f"door_20270102_0900{start:02}{mark}.csv")
    totals = footfall.analyze(tmp_path, scene=SCENE).totals()
    assert totals.counts == {"entering": 1, "exiting": 0, "passing": 2, "browsing": 0, "other": 0}


@pytest.mark.parametrize(("suffix", "times"), [("mp4", 1), ("ts", 2)])
def test_a_probe_opens_a_file_again_only_if_it_has_no_index(tmp_path, monkeypatch, suffix, times):
    (part,) = reader.whole(as_video(tmp_path / f"a.{suffix}", [], seconds=2))
    opened, open_part = [], reader.open_part
    monkeypatch.setattr(reader, "open_part", lambda one: opened.append(one) or open_part(one))
    assert (MetadataProbe("a", part)(None).seconds, len(opened)) == (pytest.approx(2, abs=0.11), times)
