"""Write a trained network as ONNX, with 8-bit weights and activations."""

import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from footfall.detection.contract import MARK, STRIDES
from footfall.training.detector.network import PersonNetwork
from footfall.types import Image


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
    """`pictures` are typical inputs, which set the range of each activation."""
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
