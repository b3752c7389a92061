"""What real cameras and recorders do to footage."""

from fractions import Fraction

import av
import cv2
import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_video, assert_follows_script, names

import footfall
from footfall.video.reader import Video, whole
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.film import draw_figure, film
from footfall.video.synthetic.stage import SCENE
from footfall.video.writer import write_video

GREEN = (50, 130, 40)
SHOPPER = Actor.at(1, LEFT, 260).walk(180, 226).browse(6).walk(480, 225).walk(480, BACK)


def analyze(tmp_path, actors, **options):
    return footfall.analyze(as_video(tmp_path / "a.mp4", actors, **options), scene=SCENE)


def test_someone_who_stands_for_a_minute_is_kept_all_along(tmp_path):
    actors = [Actor.at(1, LEFT, 260).walk(180, 226).browse(60).walk(RIGHT, 260)]
    result = analyze(tmp_path, actors)
    assert_follows_script(result, actors)
    assert result.tracks["person_id"].n_unique() == 1
    assert result.tracks["time"].diff().max() < 0.5


@pytest.mark.parametrize("seconds", [4, 14, 60])
def test_someone_in_the_first_frame_is_kept_and_leaves_no_ghost(tmp_path, seconds):
    actor = Actor.at(0, 180, 226).browse(seconds).walk(RIGHT, 260)
    result = analyze(tmp_path, [actor], seconds=seconds + 16)
    assert_follows_script(result, [actor])
    assert result.tracks["person_id"].n_unique() == 1
    assert result.tracks["time"].min() < 0.5
    assert result.tracks["time"].max() < actor.waypoints[-1][0] + 0.5


def test_people_in_the_first_frame_of_a_plain_scene_are_not_taken_for_a_moving_camera(tmp_path):
    actors = [Actor.at(0, 100, 300).walk(RIGHT, 300), Actor.at(0, 500, 240).stand(3).walk(LEFT, 240)]

    def plain(time, picture):
        picture[:] = 170
        for actor in actors:
            draw_figure(picture, actor, time)
        return picture

    result = analyze(tmp_path, [], seconds=14, effect=plain)
    assert result.tracks.group_by("person_id").agg(pl.col("time").min())["time"].to_list() == [0, 0]
    assert not result.footage[0].unreliable


def dimmed(picture):
    return cv2.convertScaleAbs(picture, alpha=0.55)


def warmed(picture):
    return (picture * np.array([0.95, 1.15, 1.3])).clip(0, 255).astype(np.uint8)


def half_lit(picture):
    return (picture * np.interp(np.arange(640), [250, 400], [0.55, 1])[:, None]).astype(np.uint8)


def nudged(picture, by=(9.5, -6)):
    return cv2.warpAffine(
        picture, np.array([[1, 0, by[0]], [0, 1, by[1]]], float), (640, 360), borderMode=cv2.BORDER_REFLECT
    )


def barely_nudged(picture):
    return nudged(picture, (2, 1))


def twisted(picture):
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((320, 180), 2, 1), (640, 360), borderMode=cv2.BORDER_REFLECT)


UPSETS = [dimmed, warmed, half_lit, nudged, barely_nudged, twisted]


@pytest.mark.parametrize("upset", UPSETS)
def test_an_upset_invents_nobody_in_an_empty_scene(tmp_path, upset):
    result = analyze(tmp_path, [], seconds=12, effect=lambda time, picture: upset(picture) if 4 < time < 9 else picture)
    assert result.tracks.is_empty()


@pytest.mark.parametrize("upset", UPSETS)
def test_an_upset_neither_invents_nor_loses_people(tmp_path, upset):
    actors = [SHOPPER, Actor.at(3, RIGHT, 310).pass_by().dressed(GREEN)]
    result = analyze(tmp_path, actors, effect=lambda time, picture: upset(picture) if time > 6 else picture)
    assert_follows_script(result, actors)
    assert result.tracks["person_id"].n_unique() == 2


def test_after_a_nudge_feet_stay_on_the_first_frames_ground_and_boxes_on_the_picture(tmp_path):
    actor = Actor.at(4, LEFT, 280).pass_by()
    result = analyze(tmp_path, [actor], effect=lambda time, picture: nudged(picture, (0, 25)) if time > 2 else picture)
    assert (result.tracks.select("y", "bottom").median() / 0.6).row(0) == pytest.approx((280, 305), abs=6)


def test_a_flickering_screen_is_nobody(tmp_path):
    random = np.random.default_rng(0)

    def screen(_, picture):
        picture[130:215, 100:135] = random.integers(0, 255, 3)
        return picture

    actors = [Actor.at(1, LEFT, 330).pass_by()]
    assert_follows_script(analyze(tmp_path, actors, effect=screen), actors)


def small_film(rate):
    return ((time, cv2.resize(picture, (384, 216))) for time, picture in film([SHOPPER], 19, rate))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_time_comes_from_timestamps(tmp_path, suffix):
    """The rate drops from 20 to 5 frames/s, the header says 50, and the clock starts at 100 s."""
    pictures = ((time + 100, picture) for time, picture in small_film(20) if time < 7 or round(time * 20) % 4 == 0)
    write_video(tmp_path / f"a{suffix}", pictures, 50)
    result = footfall.analyze(tmp_path / f"a{suffix}", scene=SCENE)
    assert_follows_script(result, [SHOPPER], tolerance=0.5)
    assert result.totals().seconds_seen == pytest.approx(19, abs=0.3)
    assert not result.footage[0].missing


def test_a_stated_rate_replaces_wrong_timestamps(tmp_path):
    write_video(tmp_path / "a.mp4", ((time * 8 / 25, picture) for time, picture in small_film(8)), 25)
    assert_follows_script(footfall.analyze(tmp_path / "a.mp4", scene=SCENE, fps=8), [SHOPPER], tolerance=0.5)


def test_a_clock_that_starts_again_runs_on(tmp_path):
    write_video(tmp_path / "a.ts", small_film(10), 10)
    (tmp_path / "twice.ts").write_bytes(2 * (tmp_path / "a.ts").read_bytes())
    result = footfall.analyze(tmp_path / "twice.ts", scene=SCENE)
    assert names(result) == ["browsing", "entering"] * 2
    assert result.activities["time"][3] - result.activities["time"][1] == pytest.approx(19, abs=0.3)


def test_a_hole_in_the_footage_is_missing_and_not_zero(tmp_path):
    write_video(tmp_path / "a.mp4", ((time + 120 * (time > 18), picture) for time, picture in small_film(10)), 10)
    result = footfall.analyze(tmp_path / "a.mp4", scene=SCENE, bin_minutes=1)
    assert result.counts["entering"].to_list() == [1, None, 0]
    assert result.counts["seconds_seen"].to_list() == pytest.approx([18.1, 0, 0.9])
    assert "120.0 s could not be read" in result.notes[0]


@pytest.mark.parametrize("suffix", [".avi", ".mkv"])
def test_a_file_cut_short_is_analysed_as_far_as_it_goes(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mjpeg", 10, width=384, height=216, pix_fmt="yuvj420p", bit_rate=4_000_000)
        for _, picture in small_film(10):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    result = footfall.analyze(path, scene=SCENE)
    assert names(result) == ["browsing"]
    ((start, end),) = result.footage[0].missing
    assert 11 < start < 14
    assert end == pytest.approx(19, abs=0.2)


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, False), (180, False), (270, False), (0, True), (90, True)])
def test_a_rotation_tag_is_obeyed(tmp_path, degrees, mirrored):
    stored = np.zeros((64, 96), np.uint8)
    stored[:20, :40] = 255
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", Fraction(10), width=96, height=64)
        stream.set_display_rotation(degrees, hflip=mirrored)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, "gray")) + stream.encode())
    shown = np.rot90(stored, degrees // 90)[:, :: -1 if mirrored else 1]
    video = Video(whole(tmp_path / "a.mp4"))
    (frame,) = video.frames()
    assert video.size == shown.shape[::-1]
    np.testing.assert_array_equal(frame.luma > 128, shown > 128)


def test_large_fast_video_is_analysed_smaller_and_slower(tmp_path):
    video = Video(whole(as_video(tmp_path / "a.mp4", [], seconds=1, rate=50, scale=3)))
    frames = list(video.frames())
    assert video.size == (1920, 1080)
    assert len(video.times) == 50
    assert 10 <= len(frames) <= 11
    assert frames[0].luma.size < 125_000


def test_a_video_of_one_frame_is_valid(tmp_path):
    assert analyze(tmp_path, [], seconds=0.1).totals().seconds_seen == pytest.approx(0.1)


def test_the_stored_view_loses_someone_who_stood_through_the_opening(tmp_path):
    stander = Actor.at(0, 180, 226).stand(28).walk(RIGHT, 260).dressed((0, 0, 255))
    view = cv2.imdecode(np.frombuffer(analyze(tmp_path, [stander]).footage[0].view, np.uint8), cv2.IMREAD_COLOR)
    _, empty = next(film([], 1, 1))
    difference = cv2.absdiff(view, cv2.resize(empty, view.shape[1::-1], interpolation=cv2.INTER_AREA))
    assert cv2.blur(difference, (5, 5)).max() < 40
