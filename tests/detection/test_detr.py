"""A real network. It needs the `transformers` extra and downloads facebook/detr-resnet-50."""

import av
import numpy as np
import pytest

import footfall
from footfall.boxes import iou
from footfall.detection.networks.onnx_file import OnnxNetwork
from footfall.pipeline.detector_factory import load_hugging_face

torch = pytest.importorskip("torch", reason="needs the transformers extra")
DETR = "facebook/detr-resnet-50"


def test_it_counts_the_shop_clips_people_and_not_its_mannequins(shared):
    shop = shared / "video" / "caviar_shop"
    result = footfall.analyze(shop / "EnterExitCrossingPaths1front.mpg", scene=shop / "zones.json", detector=DETR)
    assert sorted(result.activities.filter(result.activities["end"] > 3)["activity"]) == ["entering", "exiting"]


@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_a_half_precision_checkpoint_with_two_classes_of_people_runs(tmp_path, precision):
    from transformers import YolosConfig, YolosForObjectDetection, YolosImageProcessor

    config = YolosConfig(
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        num_detection_tokens=3,
        id2label={0: "car", 1: "Pedestrian", 2: "people"},
    )
    model = YolosForObjectDetection(config)
    YolosImageProcessor(size={"shortest_edge": 64, "longest_edge": 128}).save_pretrained(tmp_path)
    for winner, people in enumerate([0, 3, 3]):
        model.class_labels_classifier.layers[-1].bias.data = 20 * torch.eye(4)[winner]
        model.to(getattr(torch, precision)).save_pretrained(tmp_path)
        assert len(load_hugging_face(str(tmp_path))(np.zeros((90, 160, 3), np.uint8), False)[0]) == people


def test_its_onnx_export_finds_the_same_people(shared, tmp_path):
    from transformers import AutoModelForObjectDetection

    class Exported(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = AutoModelForObjectDetection.from_pretrained(DETR)

        def forward(self, pixel_values):
            outputs = self.model(pixel_values)
            return outputs.logits, outputs.pred_boxes

    torch.onnx.export(Exported().eval(), (torch.zeros(1, 3, 540, 960),), tmp_path / "detr.onnx", dynamo=False)
    with av.open(shared / "video" / "adl_rundle_6" / "video.mp4") as video:
        picture = next(video.decode(video=0)).to_ndarray(format="rgb24", width=960, height=540)
    (boxes, confidences), (exported, _) = (
        network(picture, True) for network in (load_hugging_face(DETR), OnnxNetwork(tmp_path / "detr.onnx"))
    )
    assert np.count_nonzero(confidences > 0.8) >= 3
    assert iou(boxes[confidences > 0.8], exported).max(axis=1).min() > 0.9
