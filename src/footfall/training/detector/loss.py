"""Task-aligned assignment (Feng et al. 2021), with quality focal loss for the scores and generalised IoU for boxes."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from footfall.detection.contract import STRIDES
from footfall.training.detector.batches import TrainingBatch
from footfall.training.detector.example import CELL, SIDE
from footfall.training.detector.network import cell_centres, decode

CELLS_PER_PERSON = 8
BOX_WEIGHT, FEET_WEIGHT = 2.5, 0.8
MAX_FEET_OFFSET = 2.0  # box sizes from the box's centre


def detection_loss(maps: list[Tensor], batch: TrainingBatch) -> Tensor:
    """Return the loss in three parts, for scores, boxes and feet, given the network's raw maps."""
    logits, boxes, offsets = decode([raw.float() for raw in maps])
    true_boxes, true_feet, owners = map(torch.from_numpy, (batch.boxes, batch.feet, batch.owners))
    with torch.no_grad():
        person, cell, quality = _assign(logits.sigmoid(), boxes, true_boxes, owners)
        targets, weights = torch.zeros_like(logits), torch.from_numpy(batch.negative_weights)[:, None]
        weights = torch.cat([functional.avg_pool2d(weights, stride // CELL).flatten(1) for stride in STRIDES], 1)
        targets[owners[person], cell], weights[owners[person], cell] = quality, 1.0
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    score_loss = (weights * entropy * (logits.sigmoid() - targets).square()).sum()

    truth, feet = true_boxes[person], true_feet[person]
    box_loss = (quality * (1 - _iou(boxes[owners[person], cell], truth, generalised=True))).sum()
    wanted = (feet - (truth[:, :2] + truth[:, 2:]) / 2) / (truth[:, 2:] - truth[:, :2]).amax(1, keepdim=True)
    errors = offsets[owners[person], cell] - wanted.nan_to_num().clamp(-MAX_FEET_OFFSET, MAX_FEET_OFFSET)
    feet_loss = (quality * ~wanted[:, 0].isnan() * errors.abs().sum(1)).sum()
    return torch.stack([2 * score_loss, BOX_WEIGHT * box_loss, FEET_WEIGHT * feet_loss]) / quality.sum().clamp(min=1)


def _assign(scores: Tensor, boxes: Tensor, truth: Tensor, owners: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the cells assigned to each person, as pairs of indices, and the score that each should give."""
    middle, half = (truth[:, :2] + truth[:, 2:]) / 2, ((truth[:, 2:] - truth[:, :2]) / 2).clamp(min=0.6 * CELL)
    x, y = _centres().T
    inside = ((x - middle[:, :1]).abs() < half[:, :1]) & ((y - middle[:, 1:]).abs() < half[:, 1:])
    person, cell = inside.nonzero().T
    iou, alignment = torch.zeros(inside.shape), torch.zeros(inside.shape)
    iou[person, cell] = paired = _iou(boxes[owners[person], cell], truth[person])
    alignment[person, cell] = scores[owners[person], cell].sqrt() * paired**6 + 1e-20
    best, cells = alignment.topk(CELLS_PER_PERSON, 1)
    ious = iou.gather(1, cells)
    quality = best / best[:, :1].clamp(min=1e-30) * ious.amax(1, keepdim=True)
    # A cell that two people want goes to the one whom it fits better.
    slots = owners[:, None] * len(x) + cells
    fit = torch.zeros(scores.numel()).scatter_reduce(0, slots.flatten(), ious.flatten(), "amax")
    person, rank = ((best > 0) & (ious >= fit[slots])).nonzero().T
    return person, cells[person, rank], quality[person, rank]


def _iou(first: Tensor, second: Tensor, generalised: bool = False) -> Tensor:
    shared = _area(torch.maximum(first[:, :2], second[:, :2]), torch.minimum(first[:, 2:], second[:, 2:]))
    union = _area(first[:, :2], first[:, 2:]) + _area(second[:, :2], second[:, 2:]) - shared
    if not generalised:
        return shared / union
    hull = _area(torch.minimum(first[:, :2], second[:, :2]), torch.maximum(first[:, 2:], second[:, 2:]))
    return shared / union - (hull - union) / hull


def _area(near: Tensor, far: Tensor) -> Tensor:
    sides = (far - near).clamp(min=0)
    return sides[:, 0] * sides[:, 1]


@cache
def _centres() -> Tensor:
    return torch.cat([cell_centres(SIDE // stride, SIDE // stride, stride) for stride in STRIDES])
