"""The annotated video and the clips, and that nobody in them can be recognised."""

from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from support.scripted_sources import as_tracks

import footfall
from footfall.pipeline.replay import locate_video
from footfall.reports.annotation.folder import write_clip, write_videos
from footfall.reports.annotation.frames import REGIME_COLOURS, YELLOW
from footfall.video.stills import decode_picture, empty_scene
from footfall.video.synthetic.actors import DEMO_ACTORS, Actor
from footfall.video.synthetic.film import draw_figure
from footfall.video.synthetic.stage import SCENE, person_height
from footfall.video.writer import write_video

WIDTH, HEIGHT, RATE = 320, 240, 10
GROUND = cv2.resize(np.random.default_rng(0).integers(90, 130, (60, 80, 3), np.uint8), (WIDTH, HEIGHT))
SHIRT, STANDS = (20, 20, 160), Actor.at(0, 56, 190).stand(14)
WALKER = STANDS.walk(400, 190).dressed(SHIRT)


def picture_at(time, actor=WALKER):
    """Someone in a striped shirt stands through the opening, and then walks off to the right."""
    draw_figure(picture := GROUND.copy(), actor, time)
    picture[(picture[..., 2] > 5 * picture[..., 0].astype(int)) & (np.arange(HEIGHT)[:, None] % 6 < 3)] = 230
    return picture


def frames_of(path):
    with av.open(str(path)) as file:
        return [(frame.time, frame.to_ndarray(format="bgr24")) for frame in file.decode(video=0)]


def stripes_left(picture, time, actor=WALKER):
    """Their contrast, from 0 to about 1."""
    grey = cv2.resize(picture, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)[..., 1].astype(float)
    (x, y), tall = np.round(actor.place(time)).astype(int), person_height(190)
    top = 6 * round((y - 0.76 * tall) / 6)
    rows = grey[top : top + 18, x - 3 : x + 3].mean(axis=1)
    return np.median(np.abs(rows[1::6] - rows[4::6])) / 210


def has(picture, colour):
    return (np.abs(picture[:-70].astype(int) - colour).max(axis=2) < 30).sum() > 40


@pytest.fixture(scope="module")
def striped(tmp_path_factory):
    path = tmp_path_factory.mktemp("striped") / "=<a>.mp4"
    write_video(path, ((n / RATE, picture_at(n / RATE)) for n in range(21 * RATE)), RATE)
    result = footfall.analyze(path, out=path.with_name("out"))
    return result, locate_video(result.footage[0])


def test_someone_is_blurred_in_every_frame_unless_the_user_says_otherwise(striped, tmp_path):
    result, footage = striped
    write_videos(tmp_path, result, whole=True, clips=True, blur=True, progress=None)
    frames = frames_of(tmp_path / "videos" / "a_annotated.mp4")
    assert [time for time, _ in frames] == pytest.approx(np.arange(21 * RATE) / RATE)
    assert max(stripes_left(picture, time) for time, picture in frames if time < 17.5) < 0.1
    assert np.abs(cv2.resize(frames[0][1], (WIDTH, HEIGHT))[:80, 200:] - GROUND[:80, 200:].astype(int)).mean() < 4
    assert has(frames[160][1], REGIME_COLOURS["right"])
    assert not has(frames[160][1], REGIME_COLOURS["left"])
    expected = {f"{activity}_{key}.mp4" for key, activity in result.activities["id", "activity"].rows()}
    assert {clip.name for clip in (tmp_path / "clips").iterdir()} == expected != set()

    write_clip(tmp_path / "clear.mp4", result, footage, 15, 17, blur=False)
    assert min(stripes_left(picture, 15 + time) for time, picture in frames_of(tmp_path / "clear.mp4")) > 0.6


@pytest.mark.parametrize("view", [GROUND, None], ids=["with a view", "without"])
def test_someone_whom_the_tracker_missed_is_blurred(striped, tmp_path, view):
    result, footage = striped
    footage = replace(footage, view=None if view is None else cv2.imencode(".jpg", view)[1].tobytes())
    write_clip(tmp_path / "a.mp4", replace(result, tracks=result.tracks.clear()), footage, 13, 16)
    assert max(stripes_left(picture, 13 + time) for time, picture in frames_of(tmp_path / "a.mp4")) < 0.1


def test_someone_who_became_part_of_the_view_is_blurred_in_it(striped):
    result, footage = striped
    spoilt = replace(footage, view=cv2.imencode(".jpg", picture_at(0))[1].tobytes())
    assert stripes_left(decode_picture(spoilt.view), 0) > 0.6
    assert stripes_left(empty_scene(result, spoilt), 0) < 0.1


def test_someone_who_never_moves_is_blurred_in_all_that_is_written(tmp_path):
    statue = STANDS.dressed(SHIRT)
    write_video(tmp_path / "a.mp4", ((n / RATE, picture_at(0, statue)) for n in range(6 * RATE)), RATE)
    footfall.analyze(tmp_path / "a.mp4", out=tmp_path / "out", video=True)
    frames = [picture for _, picture in frames_of(tmp_path / "out" / "videos" / "a_annotated.mp4")]
    assert stripes_left(frames_of(tmp_path / "a.mp4")[0][1], 0) > 0.6
    assert max(stripes_left(picture, 0) for picture in (*frames, cv2.imread(tmp_path / "out/views/1.jpg"))) < 0.1


def test_a_browser_plays_a_clip_with_its_person_marked(striped, browser, tmp_path):
    result, footage = striped
    for name, marked in (("plain", None), ("marked", 1)):
        write_clip(tmp_path / f"{name}.mp4", result, footage, 15.55, 17.05, marked=marked)
    firsts = [frames_of(tmp_path / f"{name}.mp4")[0] for name in ("plain", "marked")]
    assert [(time, has(picture[:350], YELLOW)) for time, picture in firsts] == [(0, False), (0, True)]
    data = (tmp_path / "marked.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    (tmp_path / "a.html").write_text("<video src=marked.mp4 muted autoplay></video>")
    page = browser.new_page()
    page.goto((tmp_path / "a.html").as_uri())
    page.wait_for_function("document.querySelector('video').currentTime > 0.2")
    assert page.evaluate("document.querySelector('video').duration") == pytest.approx(1.5, abs=0.15)


def test_tracks_are_drawn_without_video_and_missing_footage_is_blank(tmp_path):
    result = footfall.analyze(as_tracks(DEMO_ACTORS[:1]), scene=SCENE)
    footage = replace(result.footage[0], missing=((3.0, 6.0),))
    write_clip(tmp_path / "a.mp4", result, footage, 2, 7)
    drawn = {
        round(time + 2, 1): has(picture, REGIME_COLOURS["right"]) for time, picture in frames_of(tmp_path / "a.mp4")
    }
    assert (drawn[2.5], drawn[6.5]) == (True, True)
    assert {shown for time, shown in drawn.items() if 3 <= time < 5.9} == {False}


def test_video_that_is_gone_is_an_error(striped, tmp_path):
    result, footage = striped
    gone = replace(footage, parts=(replace(footage.parts[0], path=None, digest="0"),))
    with pytest.raises(footfall.FootfallError, match="moved, changed or deleted"):
        write_videos(tmp_path, replace(result, footage=(gone,)), whole=True, clips=False, blur=True, progress=None)
