"""Other people's detectors, and given boxes."""

import subprocess
import sys

import cv2
import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_video, assert_follows_script
from test_layouts import V8, save_graph

import footfall
from footfall import FootfallError
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.film import draw_figure
from footfall.video.synthetic.stage import SCENE, person_height


def test_a_missing_extra_says_what_to_install(tmp_path):
    code = "import sys; sys.modules['torch'] = None; from footfall.cli.main import main; main()"
    words = ["analyze", as_video(tmp_path / "a.mp4", [], 0.3), "--detector", "a/b", "--out", tmp_path / "out"]
    run = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert (run.returncode, "uv sync --extra transformers" in run.stderr) == (1, True)


def test_onnx_runtime_is_not_loaded_until_a_network_is_opened():
    code = "import sys, footfall.pipeline.detector_factory; print('onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_a_box_that_never_moves_is_nobody(tmp_path):
    video = as_video(tmp_path / "a.mp4", [Actor.at(1, LEFT, 300).pass_by()], scale=1)
    assert footfall.track(video, detector=save_graph(tmp_path / "a.onnx", [V8])).is_empty()


ACTORS = [
    Actor.at(1, LEFT, 260).walk(180, 226).browse(12).walk(480, 225).walk(480, BACK).dressed((200, 30, 30)),
    Actor.at(3, RIGHT, 300).pass_by().dressed((30, 200, 30)),
]
MANNEQUIN = Actor.at(0, 290, 205).stand(99).dressed((30, 30, 200))


def with_mannequin(time, picture):
    draw_figure(picture, MANNEQUIN, time)
    return picture


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return as_video(tmp_path_factory.mktemp("v") / "a.mp4", ACTORS, seconds=45, rate=20, effect=with_mannequin, scale=1)


@pytest.mark.parametrize("every_frame", [False, True])
def test_a_function_is_a_detector_and_is_not_called_while_nothing_moves(video, every_frame):
    runs = []

    def by_shirt_colour(picture):
        """Stands in for a network: it finds the three figures, standing or not, from the picture alone."""
        runs.append(1)
        boxes = []
        for shirt in np.eye(3):
            left, top, width, height = cv2.boundingRect(
                cv2.erode(cv2.inRange(picture, 130 * shirt, 60 + 195 * shirt), None)
            )
            tall, middle = person_height(top + 80), left + width / 2
            if height > 10:
                boxes.append((middle - 0.2 * tall, top - 0.17 * tall, middle + 0.2 * tall, top + 0.83 * tall))
        return np.reshape(boxes, (-1, 4)), np.full(len(boxes), 0.9)

    result = footfall.analyze(video, scene=SCENE, detector=by_shirt_colour, every_frame=every_frame)
    assert_follows_script(result, ACTORS)
    assert result.tracks["person_id"].n_unique() == 2
    assert len(runs) in ([900] if every_frame else range(80, 200))


@pytest.mark.parametrize(
    "answer", [None, ([[0, 0, 9]], [1]), ([[0, 0, 9, 9]], [1, 1])], ids=["nothing", "three-sides", "two-scores"]
)
def test_a_function_that_gives_no_boxes_is_refused(video, answer):
    with pytest.raises(FootfallError, match="boxes"):
        footfall.track(video, detector=lambda picture: answer)


def test_the_packages_own_network_does_not_count_the_mannequin(video):
    result = footfall.analyze(video, scene=SCENE)
    assert_follows_script(result, ACTORS)
    assert result.tracks["person_id"].n_unique() == 2


def given_boxes(separator=",", scale=1.0):
    random, lines = np.random.default_rng(0), []
    for frame in range(900):
        for actor in (one for one in (*ACTORS, MANNEQUIN) if one.present(frame / 20) and random.random() > 0.15):
            x, y = actor.place(frame / 20) + random.normal(0, 2, 2)
            tall = person_height(y)
            cells = (frame + 1, -1, x - 0.2 * tall, y - tall, 0.4 * tall, tall, scale * random.uniform(0.4, 0.9))
            lines.append(separator.join(f"{cell:g}" for cell in cells))
    return "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        given_boxes(),
        "\ufeffframe,id,x,y,w,h,score\r\n" + given_boxes(", ", 100).replace("\n", "\r\n") + "\r\n\r\n",
        given_boxes(" "),
    ],
    ids=["plain", "header-and-percentages", "spaces"],
)
def test_another_detectors_boxes_are_tracked(video, tmp_path, text):
    (tmp_path / "det.txt").write_text(text, "utf-8")
    tracks = footfall.track(video, detections=tmp_path / "det.txt")
    assert tracks.select(pl.n_unique("track_id")).item() == 2
    assert_follows_script(footfall.analyze(tracks, scene=SCENE), ACTORS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,-1,5,5,9,20,1\n2,-1,5,5\n", "line 2 is not a box"),
        ("0,-1,5,5,9,20,1\n", "frames from 1"),
        ("1,-1,0.1,0.1,0.2,0.5,1\n", "shares of the picture"),
        ("1,-1,5,5,9,20,1\n5000,-1,5,5,9,20,1\n", "the video has only 900"),
    ],
)
def test_bad_boxes_are_refused(video, tmp_path, text, message):
    (tmp_path / "det.txt").write_text(text)
    with pytest.raises(FootfallError, match=message):
        footfall.track(video, detections=tmp_path / "det.txt")


def test_tracks_are_not_written_over_their_own_detections(video, tmp_path):
    (det := tmp_path / "det.txt").write_text("1,-1,5,5,9,20,1\n")
    with pytest.raises(FootfallError, match="would replace the detections"):
        footfall.track(video, det, detections=det)
    assert det.read_text() == "1,-1,5,5,9,20,1\n"
