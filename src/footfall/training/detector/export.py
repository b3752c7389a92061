"""Finish a trained network: calibrate its scores as probabilities, and write it as ONNX with 8-bit arithmetic."""

import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn
from torch.nn import functional

from footfall.boxes import centres, iou
from footfall.detection.contract import MARK, STRIDES
from footfall.detection.proposals import nms
from footfall.training.detector.batches import TrainingBatch
from footfall.training.detector.example import CELL
from footfall.training.detector.network import PersonNetwork, decode
from footfall.types import Image

MIN_LOGIT = -2.5


def calibrate(network: PersonNetwork, batches: Iterable[TrainingBatch]) -> None:
    """Apply Platt scaling to the last layers. A box is right if it is the first to reach an IoU of 0.5 with someone."""
    rows = [row for batch in batches for row in _labelled_logits(network, batch)]
    logits, right = torch.tensor(rows).reshape(-1, 2).T
    if not 0 < right.sum() < len(right):  # it has learnt too little to tell
        return
    line = torch.tensor([1.0, 0.0], requires_grad=True)
    optimiser = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        (value := functional.binary_cross_entropy_with_logits(line[0] * logits + line[1], right)).backward()
        return value

    optimiser.step(loss)
    with torch.no_grad():
        for level in network.levels:
            level.output.weight[0] *= line[0]
            level.output.bias[0] = line[0] * level.output.bias[0] + line[1]


def _labelled_logits(network: PersonNetwork, batch: TrainingBatch) -> list[tuple[float, float]]:
    """Return the logit of each box that survives NMS, with 1 if it is a person and 0 if it is surely not."""
    with torch.no_grad():
        all_logits, all_boxes, _ = decode(network(torch.from_numpy(batch.pictures).float().permute(0, 3, 1, 2)))
    rows = []
    for picture, (logits, boxes) in enumerate(zip(all_logits.numpy(), all_boxes.double().numpy(), strict=True)):
        likely = np.flatnonzero(logits > MIN_LOGIT)
        kept = likely[nms(boxes[likely], 1 / (1 + np.exp(-logits[likely].astype(float))))]
        ious, negative_weights = iou(boxes[kept], batch.boxes[batch.owners == picture]), batch.negative_weights[picture]
        cells = (centres(boxes[kept]) // CELL).clip(0, len(negative_weights) - 1).astype(int)
        for logit, own, (column, row) in zip(logits[kept].tolist(), ious, cells, strict=True):
            if own.max(initial=0) >= 0.5:
                ious[:, own.argmax()] = 0
                rows.append((logit, 1.0))
            elif negative_weights[row, column] == 1:
                rows.append((logit, 0.0))
    return rows


class _FromBytes(nn.Module):
    """Takes one picture as OpenCV lays it out."""

    def __init__(self, network: PersonNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, picture: Tensor) -> list[Tensor]:
        return self.network(picture.float().permute(0, 3, 1, 2))


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, pictures: Iterable[Image]) -> None:
        self._pictures = iter(pictures)

    def get_next(self) -> dict[str, Image] | None:
        return next(({"picture": picture[None]} for picture in self._pictures), None)


def export_exact(network: PersonNetwork, path: Path) -> None:
    """Write the network as ONNX, unquantised."""
    names = [f"stride_{stride}" for stride in STRIDES]
    sides = {name: {2: f"rows_{name}", 3: f"columns_{name}"} for name in names} | {"picture": {1: "rows", 2: "columns"}}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            _FromBytes(network).eval(),
            (torch.zeros(1, 64, 64, 4, dtype=torch.uint8),),
            path,
            input_names=["picture"],
            output_names=names,
            dynamic_axes=sides,
            opset_version=17,
            dynamo=False,
        )


def export(network: PersonNetwork, path: Path, pictures: Iterable[Image]) -> None:
    """Write the network quantised. `pictures` are typical inputs, which set the range of each activation."""
    with tempfile.TemporaryDirectory() as folder:
        export_exact(network, exact := Path(folder, "exact.onnx"))
        quantization.quant_pre_process(exact, prepared := Path(folder, "prepared.onnx"), skip_symbolic_shape=True)
        quantization.quantize_static(
            prepared,
            path,
            _Calibration(pictures),
            per_channel=True,
            reduce_range=True,  # on processors without VNNI, sums of full 8-bit weights overflow
            activation_type=quantization.QuantType.QUInt8,
            # The last layers stay exact, as boxes need finer steps than a scale that they share with scores allows.
            nodes_to_exclude=[f"/network/levels.{level}/output/Conv" for level in range(len(STRIDES))],
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
        )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {MARK: "1"})
    onnx.save(model, path)
