"""Make the network's score the probability that a box is a person, so that thresholds suit any trained weights."""

from collections.abc import Iterable

import numpy as np
import torch
from torch.nn import functional

from footfall.boxes import centres, iou
from footfall.detection.proposals import nms
from footfall.training.detector.batches import TrainingBatch
from footfall.training.detector.example import CELL
from footfall.training.detector.network import PersonNetwork, decode

MIN_LOGIT = -2.5


def calibrate(network: PersonNetwork, batches: Iterable[TrainingBatch]) -> None:
    """Platt scaling, folded into the last layers. A box is right if it is the first to overlap someone by half."""
    logits, right = torch.tensor([row for batch in batches for row in _judged(network, batch)]).reshape(-1, 2).T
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


def _judged(network: PersonNetwork, batch: TrainingBatch) -> list[tuple[float, float]]:
    with torch.no_grad():
        all_logits, all_boxes, _ = decode(network(torch.from_numpy(batch.pictures).float().permute(0, 3, 1, 2)))
    rows = []
    for picture, (logits, boxes) in enumerate(zip(all_logits.numpy(), all_boxes.double().numpy(), strict=True)):
        likely = np.flatnonzero(logits > MIN_LOGIT)
        kept = likely[nms(boxes[likely], 1 / (1 + np.exp(-logits[likely].astype(float))))]
        fits, blame = iou(boxes[kept], batch.people[batch.owners == picture, :4]), batch.blame[picture]
        cells = (centres(boxes[kept]) // CELL).clip(0, len(blame) - 1).astype(int)
        for logit, fit, (column, row) in zip(logits[kept].tolist(), fits, cells, strict=True):
            if fit.max(initial=0) >= 0.5:
                fits[:, fit.argmax()] = 0
                rows.append((logit, 1.0))
            elif blame[row, column] == 1:
                rows.append((logit, 0.0))
    return rows
