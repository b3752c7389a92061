"""Muon (Jordan et al. 2024): momentum, with each layer's step made orthogonal. It learns more from each picture."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
QUINTIC = (3.4445, -4.775, 2.0315)  # five rounds of this polynomial take every singular value near 1
STEP_SIZE = 0.2  # root mean square, which is that of AdamW's steps, so that the two can share their rates


class Muon(torch.optim.Optimizer):
    """Muon for the weights of convolutions, as torch's own takes only matrices."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        for group in self.param_groups:
            for weights in group["params"]:
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                ahead = weights.grad.lerp(momentum.lerp_(weights.grad, 1 - MOMENTUM), MOMENTUM)
                step = orthogonalised(ahead.reshape(len(weights), -1))
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                weights.add_(step.view(weights.shape), alpha=-group["lr"] * STEP_SIZE * max(step.shape) ** 0.5)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return the matrix with its singular values taken near 1, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T.contiguous()
    result, (first, third, fifth) = (matrix / (matrix.norm() + 1e-7)).bfloat16(), QUINTIC
    for _ in range(5):
        gram = result @ result.T
        result = torch.addmm(result, torch.addmm(gram, gram, gram, beta=third, alpha=fifth), result, beta=first)
    return result
