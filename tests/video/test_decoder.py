"""The frames that are analysed are the same as if every one were decoded."""

import os

import av
import cv2
import numpy as np
import pytest

from footfall.video.clock import FrameSampler
from footfall.video.reader import Video, whole
from footfall.video.synthetic.actors import LEFT, Actor
from footfall.video.synthetic.film import draw_figure
from footfall.video.synthetic.stage import backdrop

RATE, SIZE = 15, (1280, 720)


def recorded_video(path, actors, seconds, key_s, **options):
    stage, random = backdrop(), np.random.default_rng(0)
    grain = random.normal(0, 2, 3 * SIZE[0] * SIZE[1]).round().astype(np.int8)
    with av.open(path, "w") as container:
        settings = {"preset": "veryfast", "g": str(key_s * RATE), "sc_threshold": "0"} | options
        stream = container.add_stream("libx264", RATE, settings, width=SIZE[0], height=SIZE[1])
        for number in range(seconds * RATE):
            picture = stage.copy()
            for actor in (actor for actor in actors if actor.present(number / RATE)):
                draw_figure(picture, actor, number / RATE)
            planes, start = (
                cv2.cvtColor(cv2.resize(picture, SIZE), cv2.COLOR_BGR2YUV_I420),
                random.integers(len(grain) // 2),
            )
            noisy = cv2.add(planes, grain[start : start + planes.size].reshape(planes.shape), dtype=cv2.CV_8U)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "yuv420p")))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("rate", [5, 10])
@pytest.mark.parametrize("options", [{}, {"preset": "ultrafast"}], ids=["B-frames", "P-frames"])
def test_the_analysed_frames_are_those_of_a_full_decoding(tmp_path, options, rate):
    path = recorded_video(tmp_path / "a.mp4", [Actor.at(4, LEFT, 290).pass_by()], 6, key_s=2, **options)
    every, sampler = list(Video(whole(path), rate=100).frames()), FrameSampler(rate)
    expected = [frame for frame in every if sampler.keeps(frame.time)]
    video = Video(whole(path), rate=rate)
    frames = list(video.frames())
    assert (len(frames), list(video.times)) == (6 * rate, pytest.approx([frame.time for frame in every]))
    assert [(one.number, one.luma.tobytes()) for one in frames] == [
        (one.number, one.luma.tobytes()) for one in expected
    ]


def test_damage_in_an_empty_stretch_is_missing_time(tmp_path):
    with (
        av.open(recorded_video(tmp_path / "a.mkv", [], 16, key_s=2)) as whole_one,
        av.open(tmp_path / "b.mkv", "w") as damaged,
    ):
        stream = damaged.add_stream_from_template(whole_one.streams.video[0])
        for packet in (packet for packet in whole_one.demux() if packet.size):
            if 6 <= packet.pts * packet.time_base < 10:
                packet.update(b"\xff" * packet.size)
            packet.stream = stream
            damaged.mux(packet)
    video = Video(whole(tmp_path / "b.mkv"))
    list(video.frames())
    np.testing.assert_allclose(video.missing, [(6, 10)], atol=0.3)


@pytest.mark.parametrize("kept", [1, 0.8], ids=["whole", "cut short"])
@pytest.mark.parametrize(("suffix", "codec"), [("avi", "mpeg4"), ("avi", "mjpeg"), ("mkv", "mpeg4"), ("mov", "mjpeg")])
def test_reading_from_any_moment_gives_the_frames_from_there_on(tmp_path, suffix, codec, kept):
    with av.open(path := tmp_path / f"a.{suffix}", "w", options={"movflags": "faststart"}) as container:
        pixels = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream = container.add_stream(codec, 10, width=64, height=48, pix_fmt=pixels)
        for number in range(50):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((48, 64), 4 * number, np.uint8), "gray")))
        container.mux(stream.encode())
    os.truncate(path, int(kept * path.stat().st_size))
    every = [(frame.time, frame.luma.tobytes()) for frame in Video(whole(path)).frames()]
    for start in (0.05, 0.45, 0.95, 1.05, 2.25):
        found = [(frame.time, frame.luma.tobytes()) for frame in Video(whole(path)).frames(start)]
        assert found == every[int(10 * start) + 1 :]
