"""The timing, shedding and settings of `watch`, and its agreement with `analyze` on video."""

import json
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
from polars.testing import assert_frame_equal
from support.gesture_films import GESTURES, film
from support.live_runs import plan_for
from support.scripted_sources import as_video

import footfall
from footfall import FootfallError
from footfall.live import backoff
from footfall.live.addresses import camera_address
from footfall.live.camera_run import CameraRun
from footfall.live.clock import LiveClock
from footfall.live.freeze import FreezeDetector
from footfall.live.load_shedder import LoadShedder
from footfall.pipeline.config import configure
from footfall.pipeline.config_file import ConfigFile
from footfall.pipeline.track_video import TrackingPipeline
from footfall.scene.files import read_scene, scene_as_json
from footfall.storage.database_rows import CameraRow, Changes
from footfall.tracking.postprocess import link_tracklets
from footfall.types import Frame
from footfall.video.converter import FrameConverter
from footfall.video.reader import Video, whole
from footfall.video.synthetic.actors import DEMO_ACTORS, LEFT, Actor
from footfall.video.synthetic.stage import SCENE
from footfall.video.writer import write_video

SAME = ("activity", "start", "end", "time", "zone")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return as_video(tmp_path_factory.mktemp("video") / "shop.mp4", DEMO_ACTORS[:4], 22)


def messages_of(path, scene):
    """The messages, each with the time at which it was made."""
    frames, run, published = Video(whole(path)), None, []
    for number, frame in enumerate(frames.frames(), 1):
        run = run or CameraRun(plan_for(scene), CameraRow("shop", 0.0, "UTC", *frames.size))
        run.push(frame)
        if number % 10 == 0:
            run.update(frame.time, changes := Changes())
            published += [message | {"now": frame.time} for message in changes.messages]
    run.close(frames.end, changes := Changes())
    return published + [message | {"now": frames.end} for message in changes.messages]


def assert_prompt_and_as_analysed(path, scene):
    published, filed = messages_of(path, scene), footfall.analyze(path, scene=scene).activities
    assert sorted(tuple(one[key] for key in SAME) for one in published if one["type"] == "end") == sorted(
        filed[SAME].rows()
    )
    new = [one for one in published if one["type"] == "new"]
    assert len(new) == len(filed)
    assert all(one["now"] < one["time"] + 8 for one in new if one["activity"] in ("entering", "exiting"))


def test_updates_while_the_detector_is_still_learning(video):
    assert_prompt_and_as_analysed(video, SCENE)


def test_someone_in_a_frozen_picture_was_not_browsing(tmp_path):
    walking = Actor.at(1, LEFT, 260).walk(250, 226)
    run, changes = CameraRun(plan_for(), CameraRow("shop", 0.0, "UTC", 384, 216)), Changes()
    for number, frame in enumerate(Video(whole(as_video(tmp_path / "a.mp4", [walking.stand(5)], 10))).frames(), 1):
        run.push(frame)
        if number % 20 == 0:
            run.update(frame.time, changes)
    run.close(walking.waypoints[-1][0], changes)
    assert [one["type"] for one in changes.messages if one["activity"] == "browsing"] == ["new", "withdraw"]


def test_the_shop_clips(shared):
    shop = shared / "video" / "caviar_shop"
    for clip in shop.glob("*.mp*"):
        assert_prompt_and_as_analysed(clip, read_scene(shop / "zones.json"))


def test_cameras_with_their_own_scenes_from_one_file(video, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_VIDEO", str(video))
    (tmp_path / "all.json").write_text(json.dumps(scene_as_json(SCENE)))
    (tmp_path / "window.json").write_text(json.dumps(scene_as_json(replace(SCENE, zones=SCENE.zones[1:]))))
    (config := tmp_path / "watch.toml").write_text(
        'out = "out"\nscene = "all.json"\ntimezone = "Asia/Tokyo"\nlisten = 0\n'
        '[[cameras]]\nname = "front door"\nurl = "${SHOP_VIDEO}"\n'
        '[[cameras]]\nname = "window"\nurl = "${SHOP_VIDEO}"\nscene = "window.json"\n'
    )
    for _ in range(2):  # a file is read once, however often it is named
        footfall.watch(config=config)
    both, door = footfall.load(tmp_path / "out"), footfall.load(tmp_path / "out" / "cameras" / "front door")
    filed = footfall.analyze(video, scene=SCENE)
    assert_frame_equal(door.activities[SAME], filed.activities[SAME])
    assert (door.scene, door.footage[0].view, len(door.tracks)) == (SCENE, filed.footage[0].view, len(filed.tracks))
    assert sorted(door.thumbnails["jpeg"]) == sorted(filed.thumbnails["jpeg"])
    assert [both.totals(name).counts["entering"] for name in ("front door", "window")] == [1, 0]
    assert both.activities["clock_time"][0].endswith("+09:00")


def test_body_actions_and_an_alert_on_one(tmp_path):
    def save(path, frames):
        path.parent.mkdir(exist_ok=True, parents=True)
        write_video(path, ((n / 25, np.dstack([frame] * 3)) for n, frame in enumerate(frames)), 25)
        return path

    for gesture in GESTURES:
        for actor in range(3):
            save(tmp_path / "clips" / gesture / f"actor{actor}_.mp4", film(gesture, actor)[0])
    empty = [np.full((120, 160), 170, np.uint8)] * 150
    video = save(tmp_path / "a.mp4", [*empty, *film("walk", 7)[0], *empty, *film("wave", 7, 6)[0], *empty])
    scene = {"format_version": 1, "activities": [{"name": "waved", "steps": [{"action": "wave", "at_least_s": 2}]}]}
    options, messages = {"scene": scene, "model": footfall.train(tmp_path / "clips")}, []
    footfall.watch(video, out=tmp_path / "out", listen=0, on_message=messages.append, **options)
    live, filed = footfall.load(tmp_path / "out"), footfall.analyze(video, **options)
    assert live.actions["action"].to_list() == filed.actions["action"].to_list() == ["walk", "wave"]
    np.testing.assert_allclose(live.actions["start", "end"], filed.actions["start", "end"], atol=0.3)
    assert [one["action"] for one in messages if one["type"] == "action"] == ["walk", "wave"]
    assert live.totals().counts["waved"] == 1


def test_a_long_track_comes_in_tracklets_that_join_up_again(tmp_path):
    frames = Video(
        whole(as_video(tmp_path / "a.mp4", [Actor.at(1, LEFT, 280).walk(300, 280).stand(14).walk(LEFT, 280)]))
    )
    tracking = TrackingPipeline(plan_for().factory, (384, 216), longest_s=6)
    tracklets = [tracklet for frame in frames.frames() for tracklet in tracking.push(frame)] + tracking.flush()
    assert len(tracklets) > 3
    assert len(link_tracklets(tracklets, True)[0]) == 1


@pytest.mark.parametrize("drift", [-2e-4, 2e-4])
def test_time_follows_the_clock_over_a_day_though_the_camera_drifts(drift):
    clock = LiveClock(0, 1, 15)
    times = [clock.tick(500 + second * (1 + drift), second) for second in range(86_400)]
    assert np.abs(np.subtract(times, range(86_400))).max() < 1.1
    assert np.abs(np.diff(times) - 1).max() < 0.002


@pytest.mark.parametrize(
    ("stamps", "arrivals", "times"),
    [
        ([7, 7.1, 9000, 9000.1], [0, 0.1, 0.2, 0.3], [0, 0.1, 0.2, 0.3]),
        ([7, 7.1, 0, 0.1], [0, 0.1, 0.2, 0.3], [0, 0.1, 0.2, 0.3]),
        ([None, 7.1, None, 7.3], [0, 0.1, 0.2, 0.3], [0, 0.1, 0.2, 0.3]),
        ([7, 7.1, 12, 12.1], [0, 0.1, 5, 5.1], [0, 0.1, 5, 5.1]),
        ([7, 7.1, 7.2, 7.3], [0, 4, 4, 4], [0, 0.1, 0.2, 0.3]),
        ([7, 7.1, 7.2, 7.3], [0, 0.1, 30, 30.1], [0, 0.1, 30, 30.1]),
    ],
    ids=["leap", "restart", "no stamps", "lost frames", "a burst", "a pause"],
)
def test_odd_timestamps(stamps, arrivals, times):
    assert list(map(LiveClock(0, 0.1, 15).tick, stamps, arrivals, strict=True)) == pytest.approx(times, abs=0.001)


@pytest.mark.parametrize(
    ("cost", "start", "least_share"), [(0.03, 0, 1), (0.03, 30, 1), (0.11, 0, 0.8), (0.15, 0, 0.6), (1, 0, 0.05)]
)
def test_frames_are_shed_only_when_they_must_be_and_the_lag_is_bounded(cost, start, least_share):
    """Ten frames a second that each cost so much, after so long a delay in starting."""
    shedder, now, lags, analysed = LoadShedder(), float(start), [], 0
    for number in range(3000):
        now = max(now, number / 10)
        if shedder.decodes(now, now - number / 10, number % 20 == 0) and shedder.analyses(number / 10):
            lags.append(now - number / 10)
            now, analysed = now + cost, analysed + 1
    assert analysed >= least_share * 3000
    assert max(lags[len(lags) // 2 :]) <= 12


@pytest.mark.parametrize("live", [True, False])
def test_a_quiet_scene_that_the_encoder_repeats_between_key_frames_is_not_frozen(live):
    detector, frozen = FreezeDetector(), []
    for second in range(100):
        luma = np.random.default_rng(second // 10 * live).integers(100, 102, (32, 32), np.uint8)
        frozen.append(detector.frozen(Frame(second, luma, luma[None]), key=second % 10 == 0))
    assert frozen == [not live and second >= 20 for second in range(100)]


def test_a_frozen_picture_is_known_through_the_noise_of_coding(tmp_path):
    grain = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
    write_video(path := tmp_path / "a.mp4", ((n / 25, grain) for n in range(1500)), 25)
    detector = FreezeDetector()
    with av.open(path) as video:
        frozen = [
            detector.frozen(FrameConverter(one).frame(one, one.time), one.key_frame) for one in video.decode(video=0)
        ]
    assert not any(frozen[:500])
    assert any(frozen)


def test_the_wait_grows_with_the_outage(monkeypatch):
    back_off, now, waits = backoff.BackOff(), [1.0], []
    monkeypatch.setattr(backoff.time, "monotonic", lambda: now[0])
    for _ in range(60):
        waits.append(back_off.next_wait())
        now[0] += waits[-1]
    back_off.reset()
    assert max(waits[0], back_off.next_wait()) <= 0.5 < waits[20] < 12 <= waits[-1] <= 15


@pytest.mark.parametrize(
    ("cameras", "options", "says"),
    [
        ([], {}, "no camera was given"),
        (["me:s3cret@127.0.0.1/live"], {}, "camera 1: this is not a stream's address"),
        (["rtsp://me:s3cret/x@127.0.0.1/live"], {}, "write # as %23"),
        (["ftp://me:s3cret@127.0.0.1/live"], {}, "Begin it with one of rtsp://"),
        (["rtsp://127.0.0.1/s3cret"] * 2, {}, "camera 2: it has the same address as camera 1"),
        (["a=rtsp://127.0.0.1/s3cret", "A=0"], {}, "the same name"),
        ([{"url": "0", "name": "../s3cret"}], {}, "its name cannot be used"),
        ([{"url": "0", "password": "s3cret"}], {}, "camera 1 password: there is no such setting"),
        ([{"url": None}], {}, "camera 1 url: it must be an address, a path or a local camera's number"),
        ([{"url": ["rtsp://127.0.0.1/s3cret"]}], {}, "camera 1 url: it must be an address"),
        ([True], {}, "camera 1 url: it must be an address"),
        (["0"], {"webhook": "127.0.0.1/s3cret"}, "webhook 1: its address"),
        (["0"], {"mqtt": "http://me:s3cret@127.0.0.1"}, "mqtt://"),
        (["0"], {"mqtt": "127.0.0.1", "mqtt_prefix": "a/#"}, "a topic cannot"),
        (["0"], {"keep_days": 0}, "keep_days: input should be greater than 0"),
        (["0"], {"listen": "everywhere"}, "Write it as 127.0.0.1:9747"),
    ],
)
def test_bad_settings_are_refused_without_their_secrets(cameras, options, says, tmp_path):
    with pytest.raises(FootfallError, match=says) as caught:
        footfall.watch(*cameras, out=tmp_path / "out", **options)
    assert "s3cret" not in str(caught.value)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("mqtt = s3cret", "not valid TOML .at line 1"),
        ('out = "${UNSET_NAME}"', "UNSET_NAME is not set"),
        ("out = 3", "in quotes"),
        ("[[cameras]]\nurl = true", "camera 1 url: it must be an address"),
        ("format_version = 99", "later footfall"),
    ],
)
def test_bad_config_files(text, says, tmp_path):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(FootfallError, match=says):
        footfall.watch(config=tmp_path / "a.toml")


def test_an_unknown_argument_is_a_type_error(video, tmp_path):
    with pytest.raises(TypeError, match="unexpected keyword argument 'keep_day'"):
        footfall.watch(video, out=tmp_path / "out", keep_day=None)


def test_a_file_that_is_not_video_is_an_error(tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    with pytest.raises(FootfallError, match=r"notes\.mp4: it cannot be read"):
        footfall.watch(tmp_path / "notes.mp4", out=tmp_path / "out", listen=0)


def test_names_and_addresses():
    given = ["rtsp://127.0.0.1/live?channel=1", "front door=rtsp://127.0.0.1/a=b", "till=0"]
    cameras = [(camera.name, camera.url) for camera in configure(ConfigFile(), given, {}).cameras]
    assert cameras == [(None, given[0]), ("front door", "rtsp://127.0.0.1/a=b"), ("till", "0")]
    assert [camera.url for camera in configure(ConfigFile(), [2, Path("a.mp4")], {}).cameras] == ["2", "a.mp4"]
    assert camera_address("RTSP://me:p@ss@127.0.0.1/a", "").identity == "rtsp://127.0.0.1/a"
    assert camera_address("2", "").name == "video2"
