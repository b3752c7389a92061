"""From folders of photographs to the detector's ONNX file."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from footfall.storage.atomic import new_file, writing_to
from footfall.training.detector.batches import CAST, Batches
from footfall.training.detector.export import calibrate, export
from footfall.training.detector.fit import BATCH, fit
from footfall.training.detector.network import BACKBONE
from footfall.training.detector.photos import load_photos

SCORE_BATCHES, RANGE_BATCHES = 12, 4  # that calibrate the scores, and the ranges of the 8-bit activations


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
