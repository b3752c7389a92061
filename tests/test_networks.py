"""Neural detectors and given boxes: output layouts, and where the network is spent."""

import subprocess
import sys

import cv2
import numpy as np
import onnx
import polars as pl
import pytest
from onnx import helper, numpy_helper
from staging import as_video, assert_follows_script

import footfall
from footfall import FootfallError
from footfall.detection.networks import loading
from footfall.synthetic.actors import Actor
from footfall.synthetic.figure import draw_figure
from footfall.synthetic.scripts import BACK, LEFT, RIGHT
from footfall.synthetic.stage import SCENE, person_height

PICTURE = np.zeros((360, 640, 3), np.uint8)
BOX = np.array([100.0, 50, 160, 210])
LETTERBOXED = np.array([130.0, 130 + 140, 60, 160])  # its centre and size, once the picture is centred in 640×640
SHARES = np.array([130 / 640, 130 / 360, 60 / 640, 160 / 360])


def save_graph(path, outputs, shape=(1, 3, 640, 640), **metadata):
    """An ONNX file that returns the same arrays whatever it is shown."""
    arrays = [numpy_helper.from_array(np.array(output, np.float32)) for output in outputs]
    nodes = [helper.make_node("Constant", [], [f"out{i}"], value=array) for i, array in enumerate(arrays)]
    ends = [helper.make_tensor_value_info(f"out{i}", onnx.TensorProto.FLOAT, a.dims) for i, a in enumerate(arrays)]
    graph = helper.make_graph(nodes, "g", [helper.make_tensor_value_info("in", onnx.TensorProto.FLOAT, shape)], ends)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return str(path)


def rows(count, width, person, other, fill=0.0):
    """One row for a person, one for something else, and the rest for nothing."""
    table = np.full((count, width), fill)
    table[0, : len(person)], table[1, : len(other)] = person, other
    return table[None]


CORNERS = BOX + np.array([0, 140, 0, 140])
V8 = rows(8400, 84, [*LETTERBOXED, 0.9], [9, 9, 5, 5, 0, 0.9]).transpose(0, 2, 1)
DETR_BOXES = rows(100, 4, SHARES, [0.5] * 4)
DETR_LOGITS = rows(100, 92, [0, 20], [0, 0, 0, 20])
DETR_LOGITS[..., -1] = 9
LAYOUTS = {
    "YOLOv5": [rows(25200, 85, [*LETTERBOXED, 0.95, 0.95], [9, 9, 5, 5, 0.9, 0, 0.9])],
    "YOLOv8": [V8],
    "YOLOv8 of one class": [V8[:, :5]],
    "YOLOv8 with masks": [np.hstack([V8, np.full((1, 32, 8400), -3)]), np.zeros((1, 32, 160, 160))],
    "YOLOv10": [rows(300, 6, [*CORNERS, 0.9, 0], [1, 1, 9, 9, 0.9, 2])],
    "Ultralytics RT-DETR": [rows(300, 84, [*LETTERBOXED / 640, 0.9], [0.1, 0.1, 0.1, 0.1, 0, 0.9])],
    "DETR": [DETR_LOGITS, DETR_BOXES],
    "RF-DETR": [DETR_BOXES, rows(100, 91, [-6, 3], [-6, -6, 3], -6)],
    "RT-DETR": [rows(100, 80, [3], [-6, 3], -6), DETR_BOXES],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_persons_box_and_nothing_else(tmp_path, layout):
    boxes, confidences = loading.load_network(save_graph(tmp_path / "a.onnx", LAYOUTS[layout]))(PICTURE, True)
    np.testing.assert_allclose(boxes, [BOX], atol=0.01)
    assert confidences[0] > 0.85


def test_class_names_in_the_file_say_which_is_a_person(tmp_path):
    output = rows(8400, 6, [9, 9, 5, 5, 0.9], [*LETTERBOXED, 0, 0.9]).transpose(0, 2, 1)
    network = loading.load_network(save_graph(tmp_path / "a.onnx", [output], names="{0: 'trolley', 1: 'Person'}"))
    np.testing.assert_allclose(network(PICTURE, True)[0], [BOX])
    with pytest.raises(FootfallError, match="none of its classes"):
        loading.load_network(save_graph(tmp_path / "a.onnx", [output], names="{0: 'cat', 1: 'dog'}"))


@pytest.mark.parametrize(
    ("outputs", "shape", "message"),
    [
        ([np.zeros((1, 1000))], (1, 3, 224, 224), r"outputs are \[\[1, 1000\]\].*Export a YOLO"),
        ([np.zeros((1, 21, 32, 32))], (1, 3, 64, 64), "layout is not one"),
        ([np.random.default_rng(0).normal(0, 1, (1, 3549, 85))], (1, 3, 416, 416), "layout is not one"),
        ([V8], (1, 300, 300, 3), r"inputs are \[\[1, 300, 300, 3\]\]"),
    ],
)
def test_an_unknown_layout_is_refused_with_its_shapes(tmp_path, outputs, shape, message):
    with pytest.raises(FootfallError, match=message):
        loading.load_network(save_graph(tmp_path / "a.onnx", outputs, shape))


@pytest.mark.parametrize(
    ("module", "name", "extra"), [("onnxruntime", "a.onnx", "onnx"), ("torch", "a/b", "transformers")]
)
def test_a_missing_extra_says_what_to_install(tmp_path, module, name, extra):
    code = f"import sys; sys.modules['{module}'] = None; from footfall.cli.main import main; main()"
    words = ["analyze", as_video(tmp_path / "a.mp4", [], 0.3), "--detector", name, "--out", tmp_path / "out"]
    run = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True)
    assert (run.returncode, f"uv sync --extra {extra}" in run.stderr) == (1, True)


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
def test_the_network_is_spent_on_few_frames_and_the_mannequin_is_not_counted(video, monkeypatch, every_frame):
    runs = []

    def by_shirt_colour(picture, _):
        """Stands in for a network: it finds the three figures, standing or not, from the picture alone."""
        runs.append(1)
        boxes = []
        for shirt in np.eye(3):
            left, top, width, height = cv2.boundingRect(
                cv2.erode(cv2.inRange(picture, 130 * shirt, 60 + 195 * shirt), None)
            )
            tall, middle = person_height(top + 80), left + width / 2
            boxes += [(middle - 0.2 * tall, top - 0.17 * tall, middle + 0.2 * tall, top + 0.83 * tall)] * (height > 10)
        return np.reshape(boxes, (-1, 4)), np.full(len(boxes), 0.9)

    monkeypatch.setattr(loading, "load_network", lambda name: by_shirt_colour)
    result = footfall.analyze(video, scene=SCENE, detector="colour", every_frame=every_frame)
    assert_follows_script(result, ACTORS)
    assert result.tracks["person_id"].n_unique() == 2
    assert len(runs) == 900 if every_frame else len(runs) < 45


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
