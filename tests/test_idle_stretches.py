"""Leaving frames undecoded loses nobody."""

import av
import cv2
import numpy as np
import pytest
from staging import assert_follows_script

import footfall
from footfall.synthetic.actors import Actor
from footfall.synthetic.figure import draw_figure
from footfall.synthetic.scripts import LEFT, RIGHT
from footfall.synthetic.stage import SCENE, backdrop
from footfall.video.reader import Video, whole

RATE, SIZE = 15, (1280, 720)


def record(path, actors, seconds, key_s, noise=2.0, caption=False, **options):
    stage, random = backdrop(), np.random.default_rng(0)
    grain = random.normal(0, noise, 3 * SIZE[0] * SIZE[1]).round().astype(np.int8)
    with av.open(path, "w") as container:
        settings = {"preset": "veryfast", "g": str(key_s * RATE), "sc_threshold": "0"} | options
        stream = container.add_stream("libx264", RATE, settings, width=SIZE[0], height=SIZE[1])
        for number in range(seconds * RATE):
            picture = stage.copy()
            for actor in (actor for actor in actors if actor.present(number / RATE)):
                draw_figure(picture, actor, number / RATE)
            if caption:
                cv2.putText(picture, f"09:30:{number // RATE:02}", (8, 16), cv2.FONT_HERSHEY_PLAIN, 1, (255,) * 3)
            planes, start = (
                cv2.cvtColor(cv2.resize(picture, SIZE), cv2.COLOR_BGR2YUV_I420),
                random.integers(len(grain) // 2),
            )
            noisy = cv2.add(planes, grain[start : start + planes.size].reshape(planes.shape), dtype=cv2.CV_8U)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "yuv420p")))
        container.mux(stream.encode())
    return path


def decoded_times(path):
    """Those of the frames that are pictures of their own, and the Video."""
    video, seen = Video(whole(path), skip_idle=True), {}
    for frame in video.frames():
        seen.setdefault(frame.luma.tobytes(), frame.time)
    return np.array(list(seen.values())), video


@pytest.mark.parametrize("options", [{}, {"preset": "ultrafast"}], ids=["B-frames", "P-frames"])
def test_a_small_person_between_two_key_frames_is_decoded_and_the_rest_is_not(tmp_path, options):
    distant = Actor(((9.5, 300, 230), (12.5, 345, 230)), stature=0.22)
    times, video = decoded_times(record(tmp_path / "a.mp4", [distant], 17, key_s=8, caption=True, **options))
    before, _, during = np.histogram(times, [2.5, 7.5, 9.5, 12.5])[0]
    assert (before <= 1, during) == (True, 30)
    assert (len(video.times), video.missing, video.end) == (17 * RATE, [], pytest.approx(17))


def test_someone_who_stands_still_is_kept_through_the_frames_that_are_left_out(tmp_path):
    actors = [Actor.at(4, LEFT, 260).walk(180, 226).browse(14).walk(RIGHT, 260)]
    path = record(tmp_path / "a.mp4", actors, 36, key_s=2)
    assert np.histogram(decoded_times(path)[0], [12, 20])[0] <= 5
    skipping, thorough = (footfall.analyze(path, scene=SCENE, skip_idle=skip) for skip in (True, False))
    assert_follows_script(skipping, actors)
    np.testing.assert_allclose(*(result.activities["start", "end"] for result in (skipping, thorough)), atol=0.5)


def test_noise_that_hides_motion_is_all_decoded(tmp_path):
    times, _ = decoded_times(record(tmp_path / "a.mp4", [], 7, key_s=3, noise=14, preset="ultrafast"))
    assert len(times) == 70


def test_damage_in_an_idle_stretch_is_missing_time(tmp_path):
    with av.open(record(tmp_path / "a.mkv", [], 16, key_s=2)) as whole_one, av.open(tmp_path / "b.mkv", "w") as damaged:
        stream = damaged.add_stream_from_template(whole_one.streams.video[0])
        for packet in (packet for packet in whole_one.demux() if packet.size):
            if 6 <= packet.pts * packet.time_base < 10:
                packet.update(b"\xff" * packet.size)
            packet.stream = stream
            damaged.mux(packet)
    np.testing.assert_allclose(decoded_times(tmp_path / "b.mkv")[1].missing, [(6, 10)], atol=0.3)


def test_frames_that_nothing_refers_to_are_left_out_and_the_rest_are_the_same(tmp_path):
    path = record(tmp_path / "a.mp4", [Actor.at(0, LEFT, 290).pass_by()], 6, key_s=1)
    every = {frame.time: frame for frame in Video(whole(path), rate=100).frames()}
    thinned = Video(whole(path), rate=5)
    frames = list(thinned.frames())
    assert (len(frames), list(thinned.times)) == (30, pytest.approx(list(every)))
    assert all(
        (frame.number, frame.luma.tobytes()) == (every[frame.time].number, every[frame.time].luma.tobytes())
        for frame in frames
    )
