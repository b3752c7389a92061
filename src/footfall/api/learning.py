"""`train`, `classify` and `evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from footfall.api.arguments import PathName, as_model, check_positive, flattened
from footfall.engine.models import Model, chances
from footfall.errors import FootfallError
from footfall.formats.labels import read_labels
from footfall.formats.reading import read_tracks
from footfall.report.pages import render_evaluation
from footfall.storage.models import MODEL, write_model
from footfall.storage.runs import Destination, Layout, spreadsheet_safe
from footfall.training.evaluation import Evaluation, evaluate_examples
from footfall.training.examples import Examples, track_examples
from footfall.types import Floats

EVALUATION = Layout("evaluation", "evaluation.json", 1, ("classes.csv", "predictions.csv", "evaluation.html"))
UNKNOWN = "unknown"


def train(
    data: Any,
    out: PathName | None = None,
    *,
    labels: Any = None,
    preset: str | None = None,
    fps: float | None = None,
    overwrite: bool = False,
) -> Model:
    """Learn activities from a few labelled tracks.

    Args:
        data: A track file or data frame. Tracks are neither joined nor dropped.
        out: A folder to store the model in.
        labels: A CSV file or data frame with the columns track_id and label, or a mapping from id to label.
        preset: "paper" for the method just as it was published.
        fps: The true frame rate, where the data has none or a wrong one.
        overwrite: Let `out` replace a different model.
    """
    examples = _examples(data, labels, preset, fps)
    request = {"examples": examples.digest, "preset": preset}
    destination = None if out is None else Destination(Path(out), MODEL, request, overwrite)
    model = Model(examples.fit(np.arange(len(examples.ids))), f"{examples.digest} {preset}", tuple(examples.notes))
    if destination:
        write_model(destination, model.kind, model.recogniser)
    return model


def classify(
    *inputs: Any, model: PathName | Model, min_confidence: float = 0.0, fps: float | None = None
) -> pl.DataFrame:
    """One row of id, label and confidence for each track. A label below `min_confidence` becomes "unknown".

    With several track files, an id is the file's name, a colon and the track's id.
    """
    check_positive("fps", fps)
    if not 0 <= min_confidence <= 1:
        raise FootfallError("min_confidence", f"{min_confidence:g} is not a probability", "Give a value from 0 to 1")
    recogniser, given = as_model(model).recogniser, flattened(inputs)
    ids: list[str] = []
    odds: list[Floats] = [np.empty((0, len(recogniser.labels)))]
    for item in given:
        name, tracks, _ = read_tracks(item, fps)
        ids += [f"{name}:{track}" if len(given) > 1 else track for track in tracks.ids]
        odds.append(chances(recogniser, tracks)[0])
    best, confidence = np.concatenate(odds).argmax(axis=1), np.concatenate(odds).max(axis=1)
    labels = pl.Series([*recogniser.labels, UNKNOWN]).gather(np.where(confidence < min_confidence, -1, best))
    return pl.DataFrame({"id": pl.Series(ids, dtype=pl.String), "label": labels, "confidence": confidence.round(3)})


def evaluate(
    data: Any,
    *,
    labels: Any = None,
    preset: str | None = None,
    folds: int | None = None,
    examples_per_class: int | None = None,
    draws: int = 10,
    out: PathName | None = None,
    fps: float | None = None,
    overwrite: bool = False,
) -> Evaluation:
    """Cross-validate what `train` would learn from the same arguments.

    With `examples_per_class`, it trains on that many and tests on the rest, `draws` times over. `out` is a folder for
    the tables and a page with the confusion matrix.
    """
    check_positive("examples_per_class", examples_per_class)
    check_positive("draws", draws)
    if folds is not None and folds < 2:
        raise FootfallError("folds", f"{folds} folds leave nothing to train on", "Give 2 or more")
    examples = _examples(data, labels, preset, fps)
    request = {"examples": examples.digest, "settings": [preset, folds, examples_per_class, draws]}
    destination = None if out is None else Destination(Path(out), EVALUATION, request, overwrite)
    scored = evaluate_examples(examples, folds, examples_per_class, draws)
    if destination:
        with destination.writing({"method": scored.method, "accuracy": scored.accuracy}) as stage:
            spreadsheet_safe(scored.classes).write_csv(stage / "classes.csv", float_precision=4)
            spreadsheet_safe(scored.predictions).write_csv(stage / "predictions.csv")
            (stage / "evaluation.html").write_text(render_evaluation(scored), encoding="utf-8")
    return scored


def _examples(data: Any, labels: Any, preset: str | None, fps: float | None) -> Examples:
    check_positive("fps", fps)
    if preset not in (None, "paper"):
        raise FootfallError("preset", f'there is no preset called "{preset}"', 'Use "paper", or leave it out')
    name, tracks, notes = read_tracks(data, fps)
    if labels is None:
        raise FootfallError(name, "the tracks have no labels", "Add --labels with a file of track_id,label")
    labelled, subject = read_labels(labels)
    examples = track_examples(tracks, labelled, preset == "paper", subject)
    return replace(examples, notes=[*notes, *examples.notes])
