"""Other people's ONNX detectors: what each family is shown, and how its outputs are read."""

import json

import av
import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from footfall import FootfallError
from footfall.detection.networks.onnx_file import OnnxNetwork

PICTURE = np.full((360, 640, 3), (255, 102, 0), np.uint8)
BOX = np.array([100.0, 50, 160, 210])
CORNERS = BOX + np.array([0, 140, 0, 140])  # once the picture is centred in 640×640
LETTERBOXED = np.array([130.0, 130 + 140, 60, 160])  # its centre and size there
SHARES = np.array([130 / 640, 130 / 360, 60 / 640, 160 / 360])


def save_graph(path, outputs, shape=(1, 3, 640, 640), **metadata):
    """An ONNX file that returns the same arrays whatever it is shown. A dictionary names them."""
    named = outputs if isinstance(outputs, dict) else {f"output{i}": output for i, output in enumerate(outputs)}
    arrays = {name: numpy_helper.from_array(np.array(output, np.float32)) for name, output in named.items()}
    nodes = [helper.make_node("Constant", [], [name], value=array) for name, array in arrays.items()]
    ends = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, a.dims) for name, a in arrays.items()]
    graph = helper.make_graph(nodes, "g", [helper.make_tensor_value_info("in", onnx.TensorProto.FLOAT, shape)], ends)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, path)
    return path


def rows(count, width, person, other, fill=0.0):
    """One row for a person, one for something else, and the rest for nothing."""
    table = np.full((count, width), fill)
    table[0, : len(person)], table[1, : len(other)] = person, other
    return table[None]


V8 = rows(8400, 84, [*LETTERBOXED, 0.9], [9, 9, 5, 5, 0, 0.9]).transpose(0, 2, 1)
V6 = rows(8400, 85, [*LETTERBOXED, 1, 0.9], [9, 9, 5, 5, 1, 0, 0.9])
V6[..., 4] = 1
YOLOX = np.zeros((1, 8400, 85))
YOLOX[0, 6400 + 8 * 40 + 8, :6] = 0.125, 0.125, np.log(60 / 16), np.log(160 / 16), 0.95, 0.95  # cell (8, 8) at 16
DECODED_YOLOX = rows(8400, 85, [130, 130, 60, 160, 0.95, 0.95], [9, 9, 5, 5, 0.9, 0, 0.9])
DETR_BOXES = rows(100, 4, SHARES, [0.5] * 4)
DETR_LOGITS = rows(100, 92, [0, 20], [0, 0, 0, 20])
DETR_LOGITS[..., -1] = 9
PROTOTYPES = np.zeros((1, 32, 160, 160))

# What the top and the middle of the input hold, for an orange picture.
ORANGE, NORMALISED = (1, 0.4, 0), (2.249, -0.25, -1.804)
PADDED, STRETCHED, IMAGENET = [(114 / 255,) * 3, ORANGE], [ORANGE] * 2, [NORMALISED] * 2
BGR_IN_THE_CORNER = [(0, 102, 255)] * 2
LAYOUTS = {
    "YOLOv5": ([rows(25200, 85, [*LETTERBOXED, 0.95, 0.95], [9, 9, 5, 5, 0.9, 0, 0.9])], PADDED),
    "YOLOv5 of one class": ([rows(25200, 6, [*LETTERBOXED, 0.9, 1], [9, 9, 5, 5, 0.1, 1])], PADDED),
    "YOLOv6": ([V6], PADDED),
    "YOLOv7 with NMS": ([[[0, *CORNERS, 0, 0.9], [0, 1, 1, 9, 9, 2, 0.9]]], PADDED),
    "YOLOv8": ([V8], PADDED),
    "YOLOv8 of one class": ([V8[:, :5]], PADDED),
    "YOLOv8 transposed": ([V8.transpose(0, 2, 1)], PADDED),
    "YOLOv8 with masks": ([np.hstack([V8, np.full((1, 32, 8400), -3)]), PROTOTYPES], PADDED),
    "YOLOv8 with keypoints": ([np.hstack([V8[:, :5], np.full((1, 51, 8400), 300)])], PADDED),
    "YOLO26": ([rows(300, 6, [*CORNERS, 0.9, 0], [1, 1, 9, 9, 0.9, 2])], PADDED),
    "YOLO26 with masks": ([rows(300, 38, [*CORNERS, 0.9, 0, -1.5], [1, 1, 9, 9, 0.9, 2, 0.7]), PROTOTYPES], PADDED),
    "YOLO26 with keypoints": ([rows(300, 57, [*CORNERS, 0.9, 0, 130.5, 200], [1, 1, 9, 9, 0.1, 0, 4.5])], PADDED),
    "YOLOX": ([YOLOX], BGR_IN_THE_CORNER),
    "YOLOX of one class": ([YOLOX[..., :6]], BGR_IN_THE_CORNER),
    "YOLOX that decodes": ({"output": DECODED_YOLOX}, BGR_IN_THE_CORNER),
    "Ultralytics RT-DETR": ([rows(300, 6, [*SHARES, 0.9, 0], [0.1, 0.1, 0.1, 0.1, 0.9, 2])], STRETCHED),
    "older Ultralytics RT-DETR": ([rows(300, 84, [*SHARES, 0.9], [0.1, 0.1, 0.1, 0.1, 0, 0.9])], STRETCHED),
    "DETR": ([DETR_LOGITS, DETR_BOXES], IMAGENET),
    "RF-DETR": ([DETR_BOXES, rows(100, 91, [-6, 3], [-6, -6, 3], -6)], IMAGENET),
    "RF-DETR of one class": ({"dets": DETR_BOXES, "labels": rows(100, 2, [-6, 3], [-6], -6)}, IMAGENET),
    "Hugging Face RT-DETR": ([rows(100, 80, [3], [-6, 3], -6), DETR_BOXES], STRETCHED),
}


@pytest.fixture
def shown(monkeypatch):
    """The top and the middle pixel of the last input that ONNX Runtime was given."""
    pixels, run = [], onnxruntime.InferenceSession.run

    def recording(session, names, feed):
        pixels[:] = feed["in"][0, :, [0, 320], 320]
        return run(session, names, feed)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", recording)
    return pixels


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gets_its_makers_input_and_gives_the_persons_box_alone(tmp_path, shown, layout):
    outputs, expected = LAYOUTS[layout]
    boxes, confidences = OnnxNetwork(save_graph(tmp_path / "a.onnx", outputs))(PICTURE, True)
    np.testing.assert_allclose(boxes, [BOX], atol=0.01)
    np.testing.assert_allclose(shown, expected, atol=0.01)
    assert confidences[0] > 0.85


def test_the_authors_rt_detr_is_told_the_pictures_width_and_height(tmp_path, shown):
    shares = rows(300, 4, BOX / [640, 360, 640, 360], [0.1, 0.1, 0.2, 0.2])
    outputs = {"labels": [[0, 2] + [0] * 298], "shares": shares, "scores": [[0.9, 0.9] + [0] * 298]}
    model = onnx.load(path := save_graph(tmp_path / "a.onnx", outputs, ("N", 3, 640, 640)))
    model.graph.input.append(helper.make_tensor_value_info("orig_target_sizes", onnx.TensorProto.INT64, ("N", 2)))
    model.graph.node.extend(
        [
            helper.make_node("Cast", ["orig_target_sizes"], ["size"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Concat", ["size", "size"], ["sizes"], axis=1),
            helper.make_node("Mul", ["shares", "sizes"], ["boxes"]),
        ]
    )
    model.graph.output[1].name = "boxes"
    onnx.save(model, path)
    np.testing.assert_allclose(OnnxNetwork(path)(PICTURE, True)[0], [BOX], atol=0.01)
    np.testing.assert_allclose(shown, STRETCHED, atol=0.01)


def test_an_export_with_nms_loads_though_the_test_picture_holds_nothing(tmp_path):
    for empty in (np.zeros((1, 300, 57)), np.zeros((0, 7))):
        assert OnnxNetwork(save_graph(tmp_path / "a.onnx", [empty]))(PICTURE, True)[0].shape == (0, 4)


def test_every_class_of_people_counts(tmp_path):
    output = rows(8400, 7, [*LETTERBOXED, 0.9], [*LETTERBOXED, 0, 0, 0.8])
    output[0, 2] = 9, 9, 5, 5, 0, 0.9, 0
    path, outputs = tmp_path / "a.onnx", [output.transpose(0, 2, 1)]
    network = OnnxNetwork(save_graph(path, outputs, names="{0: 'pedestrian', 1: \"men's bag\", 2: 'People'}"))
    np.testing.assert_allclose(network(PICTURE, True)[0], [BOX, BOX])
    with pytest.raises(FootfallError, match="none of its classes"):
        OnnxNetwork(save_graph(path, outputs, names="{0: 'cat', 1: 'dog', 2: 'bird'}"))


def test_rf_detr_names_its_classes_and_colours_under_its_own_key(tmp_path, shown):
    stated = {"class_id_to_name": {"0": "trolley", "1": "bag", "2": "person"}, "means": [0.5] * 3, "stds": [0.5] * 3}
    outputs = {"dets": DETR_BOXES, "labels": rows(100, 4, [-6, -6, 3], [3], -6)}
    network = OnnxNetwork(save_graph(tmp_path / "a.onnx", outputs, rfdetr_inference=json.dumps(stated)))
    np.testing.assert_allclose(network(PICTURE, True)[0], [BOX], atol=0.01)
    np.testing.assert_allclose(shown[1], [1, -0.2, -1], atol=0.01)


@pytest.mark.parametrize(
    ("outputs", "options", "message"),
    [
        ([np.zeros((1, 1000))], {}, r"outputs are \[\[1, 1000\]\].*Export a YOLO"),
        ([np.zeros((1, 21, 32, 32))], {}, "layout is not one"),
        ([np.random.default_rng(0).normal(0, 1, (1, 8400, 85))], {}, "layout is not one"),
        ([V8], {"shape": (1, 300, 300, 3)}, r"inputs are \[\[1, 300, 300, 3\]\]"),
        ([V8], {"task": "obb"}, "the task obb"),
        ([V8], {"names": "person and car"}, "class names cannot be read"),
        ([V8[:, :4].transpose(0, 2, 1), V8[:, 4:].transpose(0, 2, 1)], {}, "layout is not one"),
        ([DECODED_YOLOX], {}, "could be YOLOX or"),
        ([rows(300, 6, [0.1, 0.1, 0.3, 0.6, 0.9], [0])], {}, "corners or centres"),
        ([rows(100, 3, [3], [-6, 3], -6), DETR_BOXES], {}, "could be RT-DETR or"),
    ],
)
def test_an_unknown_or_ambiguous_layout_is_refused(tmp_path, outputs, options, message):
    with pytest.raises(FootfallError, match=message):
        OnnxNetwork(save_graph(tmp_path / "a.onnx", outputs, **options))


@pytest.mark.parametrize("legacy", [False, True])
def test_yolox_nano_finds_the_people_on_a_street(shared, tmp_path, legacy):
    path = shared.parent / "models" / "yolox_nano.onnx"
    if legacy:  # the same weights behind a layer that undoes ImageNet's normalisation
        model, path = onnx.load(path), tmp_path / "legacy.onnx"
        weights = np.diag(255 * np.float32([0.229, 0.224, 0.225]))[::-1, :, None, None]
        biases = 255 * np.float32([0.406, 0.456, 0.485])
        model.graph.initializer.extend([numpy_helper.from_array(weights, "w"), numpy_helper.from_array(biases, "b")])
        model.graph.node.insert(0, helper.make_node("Conv", ["normalised", "w", "b"], ["images"]))
        model.graph.input[0].name = "normalised"
        onnx.save(model, path)
    street = shared / "video" / "adl_rundle_6"
    with av.open(street / "video.mp4") as video:
        picture = next(video.decode(video=0)).to_ndarray(format="rgb24")[300:800, 1120:]
    truth = np.loadtxt(street / "gt" / "gt.txt", delimiter=",")
    left, top, width, height = (truth[(truth[:, 0] == 1) & (truth[:, 2] > 1280), 2:6] - [1120, 300, 0, 0]).T
    boxes, confidences = OnnxNetwork(path)(picture, True)
    corners = np.column_stack([left, top, left + width, top + height])
    errors = np.abs(corners[:, None] - boxes[confidences > 0.5]).max(axis=2).min(axis=1) / height
    assert list(errors < 0.15) == [True, True]
