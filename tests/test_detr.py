"""A real network. It needs the `transformers` extra and downloads facebook/detr-resnet-50."""

import av
import numpy as np
import pytest

import footfall
from footfall.detection.boxes import overlaps
from footfall.detection.networks.loading import load_network

torch = pytest.importorskip("torch", reason="needs the transformers extra")
DETR = "facebook/detr-resnet-50"


def test_it_counts_the_shop_clips_people_and_not_its_mannequins(shared):
    shop = shared / "video" / "caviar_shop"
    result = footfall.analyze(shop / "EnterExitCrossingPaths1front.mpg", scene=shop / "zones.json", detector=DETR)
    assert sorted(result.activities.filter(result.activities["end"] > 3)["activity"]) == ["entering", "exiting"]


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
        load_network(name)(picture, True) for name in (DETR, str(tmp_path / "detr.onnx"))
    )
    assert np.count_nonzero(confidences > 0.8) >= 3
    assert overlaps(boxes[confidences > 0.8], exported).max(axis=1).min() > 0.9
