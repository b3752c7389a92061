"""From folders of photographs to the detector's ONNX file."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from footfall.storage.atomic import new_file, writing_to
from footfall.training.detector.batches import CAST, Batches
from footfall.training.detector.export import calibrate, export
from footfall.training.detector.loss import detection_loss
from footfall.training.detector.muon import Muon
from footfall.training.detector.network import BACKBONE, PersonNetwork
from footfall.training.detector.photos import load_photos

BATCH = 32
BACKBONE_RATE, HEAD_RATE, WEIGHT_DECAY = 8e-4, 2.5e-3, 0.05
WARM_UP_STEPS, DECAY_SHARE = 150, 0.8  # the rate is constant in between
AVERAGE_EVERY, AVERAGE_DECAY = 4, 0.99
SAVE_EVERY = 250

log = logging.getLogger("footfall")

SCORE_BATCHES, RANGE_BATCHES = 12, 4  # that calibrate the scores, and the ranges of the 8-bit activations


def fit(batches: Batches, steps: int, checkpoint: Path, backbone: Callable[[], dict[str, Tensor]]) -> PersonNetwork:
    """Train for `steps` in all, on a GPU if there is one. Returns the running average of the weights, on the CPU."""
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = PersonNetwork()
    if not checkpoint.exists():
        network.start_from(backbone())
    network.to(device, memory_format=torch.channels_last)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(AVERAGE_DECAY), use_buffers=True)
    muon, adam = Muon(_groups(network, inner=True)), torch.optim.AdamW(_groups(network, inner=False), fused=True)
    parts, done = {"network": network, "average": average, "muon": muon, "adam": adam}, 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    use_bfloat16 = device == "cuda" or torch.cpu._is_avx512_bf16_supported()  # elsewhere bfloat16 is emulated, and slow
    losses, began = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        for group in (*muon.param_groups, *adam.param_groups):
            group["lr"] = group["peak"] * min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (DECAY_SHARE * steps))
        batch = batches.batch(step, BATCH)
        pictures = torch.from_numpy(batch.pictures).to(device, torch.bfloat16 if use_bfloat16 else torch.float32)
        with torch.autocast(device, torch.bfloat16, enabled=use_bfloat16):
            maps = network(pictures.permute(0, 3, 1, 2))
        loss = detection_loss([raw.cpu() for raw in maps], batch)
        network.zero_grad()
        loss.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10.0, foreach=True)
        muon.step()
        adam.step()
        losses.append(loss.detach())
        if step % AVERAGE_EVERY == 0:
            average.update_parameters(network)
        if step % SAVE_EVERY == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"step": step, **{name: part.state_dict() for name, part in parts.items()}}, partial)
            partial.replace(checkpoint)
            speed, mean = BATCH * len(losses) / (time.monotonic() - began), torch.stack(losses).mean(0).tolist()
            log.info("Step %d of %d, %.0f pictures/s. Loss: score %.3f, box %.3f, feet %.3f", step, steps, speed, *mean)
            losses, began = [], time.monotonic()
    return average.module.cpu().eval()


def _groups(network: PersonNetwork, inner: bool) -> list[dict[str, Any]]:
    """Return the inner convolutions' weights, or all the rest, as one group for the backbone and one for the head."""
    chosen = {
        name: weights
        for name, weights in network.named_parameters()
        if weights.requires_grad and (weights.ndim > 1 and "stem" not in name and "output" not in name) == inner
    }
    return [
        {
            "params": [weights for name, weights in chosen.items() if name.startswith("levels") == head],
            "peak": HEAD_RATE if head else BACKBONE_RATE,
            "weight_decay": WEIGHT_DECAY if inner else 0.0,
        }
        for head in (False, True)
    ]


def train_person_network(complete: Sequence[Path], partial: Sequence[Path], out: Path, steps: int) -> Path:
    """Train, calibrate and export the network, and return its ONNX file.

    `out` also keeps the decoded photographs and a checkpoint, from which a rerun goes on.
    """
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
    photos = []
    for folder in (*complete, *partial):
        logging.getLogger("footfall").info("Reading %s", folder)
        photos += load_photos(folder, out / f"photos-{_digest(folder)}", complete=folder in complete)
    batches = Batches(photos, seed=0, cast=min(CAST, BATCH * steps))
    network = fit(
        batches, steps, out / "checkpoint.pt", lambda: load_file(hf_hub_download(BACKBONE, "model.safetensors"))
    )
    fresh = [batches.batch(-number, BATCH) for number in range(SCORE_BATCHES)]  # no step had these numbers
    calibrate(network, fresh)
    with new_file(out / "people.onnx") as file:
        export(network, file, (picture for batch in fresh[:RANGE_BATCHES] for picture in batch.pictures))
    return out / "people.onnx"


def _digest(folder: Path) -> str:
    file = folder / "annotations.json"
    return hashlib.sha256(file.read_bytes() if file.is_file() else b"").hexdigest()[:12]
