"""The detector's network: MobileNetV4-Conv-Small, a top-down feature pyramid, and an anchor-free head on each level.

It has only convolutions and ReLU, which CPUs run fast and which survive 8-bit arithmetic.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from footfall.detection.contract import BOX_UNIT, OUTPUTS, STRIDES

BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"

# The kernel before and after the expansion (0 for none), the stride, the expansion, and the channels that come out.
_STRIDE_16 = [(5, 5, 2, 3, 96), *[(0, 3, 1, 2, 96)] * 4, (3, 0, 1, 4, 96)]
_STRIDE_32 = [(3, 3, 2, 6, 128), (5, 5, 1, 4, 128), (0, 5, 1, 4, 128), (0, 5, 1, 3, 128), *[(0, 3, 1, 4, 128)] * 2]


class _StridedDepthwise(torch.autograd.Function):
    """A depthwise convolution of stride 2. Its gradient is written as a convolution, which CPUs do 20 times faster."""

    @staticmethod
    def forward(context: Any, features: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(weight)
        return functional.conv2d(features, weight, None, 2, weight.shape[-1] // 2, groups=len(weight))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        (weight,), (count, channels, height, width) = context.saved_tensors, gradient.shape
        spread = gradient.new_zeros(count, 2 * height, 2 * width, channels).permute(0, 3, 1, 2)
        spread[:, :, ::2, ::2] = gradient
        return functional.conv2d(spread, weight.flip(2, 3), None, 1, weight.shape[-1] // 2, groups=channels), None


class Conv(nn.Module):
    """A convolution, batch normalisation and an optional ReLU."""

    def __init__(
        self, inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
        self.bn = nn.BatchNorm2d(outputs)
        self.relu = relu
        # Depthwise kernels keep their pretrained values. Their gradients would double the time of a step on a CPU.
        self.conv.weight.requires_grad_(groups == 1)

    def forward(self, features: Tensor) -> Tensor:
        if self.training and self.conv.groups > 1 and self.conv.stride[0] > 1:
            features = _StridedDepthwise.apply(features, self.conv.weight.to(features.dtype))
        else:
            features = self.conv(features)
        features = self.bn(features)
        return functional.relu(features, inplace=True) if self.relu else features


class Bottleneck(nn.Module):
    """MobileNetV4's universal inverted bottleneck. The parts have the names that the pretrained weights use."""

    def __init__(self, inputs: int, before: int, after: int, stride: int, expansion: int, outputs: int) -> None:
        super().__init__()
        wide = inputs * expansion
        self.dw_start = Conv(inputs, inputs, before, groups=inputs, relu=False) if before else nn.Identity()
        self.pw_exp = Conv(inputs, wide)
        self.dw_mid = Conv(wide, wide, after, stride, groups=wide) if after else nn.Identity()
        self.pw_proj = Conv(wide, outputs, relu=False)
        self.residual = stride == 1

    def forward(self, features: Tensor) -> Tensor:
        result = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(features))))
        return result + features if self.residual else result


class PyramidLevel(nn.Module):
    """One level of the pyramid: the backbone's features plus those of the coarser level, and the head on them."""

    def __init__(self, inputs: int, coarser: int, width: int) -> None:
        super().__init__()
        self.lateral = Conv(inputs, width, relu=False)
        self.from_coarser = Conv(coarser, width, relu=False) if coarser else None
        self.mix, self.head = Conv(width, width, 3), Conv(width, width, 3)
        self.output = nn.Conv2d(width, OUTPUTS, 1)
        nn.init.normal_(self.output.weight, std=0.01)
        self.output.bias = nn.Parameter(torch.tensor([-4.6, 0.3, 1.0, 0.3, 1.0, 0.0, 0.5]))

    def forward(self, features: Tensor, coarser: Tensor | None) -> tuple[Tensor, Tensor]:
        features = self.lateral(features)
        if self.from_coarser:
            features = features + functional.interpolate(self.from_coarser(coarser), scale_factor=2.0)
        features = self.mix(functional.relu(features))
        return features, self.output(self.head(features))


class PersonNetwork(nn.Module):
    """From pictures (n, 4, height, width) of red, green, blue and change, 0 to 255, to a raw map for each stride."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = Conv(4, 32, 3, 2)
        self.blocks = nn.Sequential(
            nn.Sequential(Conv(32, 32, 3, 2), Conv(32, 32)),
            nn.Sequential(Conv(32, 96, 3, 2), Conv(96, 64)),
            _stage(64, _STRIDE_16),
            _stage(96, _STRIDE_32),
        )
        self.levels = nn.ModuleList([PyramidLevel(64, 64, 48), PyramidLevel(96, 96, 64), PyramidLevel(128, 0, 96)])

    def forward(self, pictures: Tensor) -> list[Tensor]:
        fine = self.blocks[1](self.blocks[0](self.stem(pictures)))
        middle = self.blocks[2](fine)
        maps, features = [], None
        for level, tapped in zip(self.levels[::-1], (self.blocks[3](middle), middle, fine), strict=True):
            features, raw = level(tapped, features)
            maps.append(raw)
        return maps[::-1]

    def start_from(self, weights: dict[str, Tensor]) -> None:
        """Take the backbone from timm's ImageNet weights, which expect three standardised channels."""
        renamed = {
            name.replace("conv_stem", "stem.conv").replace(".bn1.", ".bn.").replace("bn1.", "stem.bn."): value
            for name, value in weights.items()
        }
        colour = renamed["stem.conv.weight"]
        # The spread is folded into the weights; batch normalisation takes care of the mean and of the scale.
        colour = colour / torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1) * 0.226
        renamed["stem.conv.weight"] = torch.cat([colour, 0.3 * colour.mean(1, keepdim=True)], 1)
        own = self.state_dict()
        self.load_state_dict({name: own[name] if name.startswith("levels") else renamed[name] for name in own})


def cell_centres(rows: int, columns: int, stride: int) -> Tensor:
    """Return the x and y of each cell's centre in pixels, row by row."""
    return (torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).flip(1) + 0.5) * stride


def decode(maps: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """Return each picture's and cell's logit, box in pixels, and offset of the feet from its centre in box sizes."""
    boxes, cells = [], [raw.flatten(2).transpose(1, 2) for raw in maps]
    for raw, own, stride in zip(maps, cells, STRIDES, strict=True):
        centres, distances = cell_centres(raw.shape[2], raw.shape[3], stride), own[..., 1:5] * (BOX_UNIT * stride)
        boxes.append(torch.cat([centres - distances[..., :2], centres + distances[..., 2:]], 2))
    together = torch.cat(cells, 1)
    return together[..., 0], torch.cat(boxes, 1), together[..., 5:]


def _stage(inputs: int, blocks: list[tuple[int, int, int, int, int]]) -> nn.Sequential:
    widths = [inputs, *(block[-1] for block in blocks)]
    return nn.Sequential(*(Bottleneck(width, *block) for width, block in zip(widths, blocks, strict=False)))
