"""`train`, `classify` and `evaluate`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from footfall.action.model import ActionModel
from footfall.action.options import PRESETS, UNKNOWN
from footfall.api.arguments import PathName, as_model, check_positive, flattened
from footfall.engine.models import Model, TrackModel, chances, save_model
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.labels import read_labels
from footfall.formats.reading import holds_tracks, read_tracks
from footfall.formats.spans import read_spans, with_sources
from footfall.reporting.pages import render_evaluation
from footfall.result import Result
from footfall.storage.folder import is_result, read_result
from footfall.storage.models import MODEL
from footfall.storage.runs import Destination, Layout, spreadsheet_safe
from footfall.training.actions import clip_examples, describe_all, span_examples
from footfall.training.agreement import Agreement, agreement_with
from footfall.training.clips import videos_in
from footfall.training.evaluation import Evaluation, evaluate_examples
from footfall.training.examples import Examples, track_examples
from footfall.types import Progress

EVALUATION = Layout("evaluation", "evaluation.json", 1, ("classes.csv", "predictions.csv", "evaluation.html"))


def train(
    data: Any,
    out: PathName | None = None,
    *,
    labels: Any = None,
    preset: str | None = None,
    fps: float | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Model:
    """Learn activities or body actions from a few examples.

    Args:
        data: A track file or data frame, whose tracks are neither joined nor dropped; a folder with one subfolder of
            clips for each action; or a video, or a folder of them, with labelled spans.
        out: A folder to store the model in.
        labels: A CSV file or data frame. For tracks it has track_id and label, or is a mapping. For spans it has start,
            end and label, and may have source, person_id and actor.
        preset: "paper" for the method just as it was published.
        fps: The true frame rate, where the data has none or a wrong one.
        overwrite: Let `out` replace a different model.
    """
    examples = _examples(data, labels, preset, fps, True, progress)
    request = {"examples": examples.digest, "preset": preset}
    destination = None if out is None else Destination(Path(out), MODEL, request, overwrite)
    model = Model(examples.fit(np.arange(len(examples.ids))), f"{examples.digest} {preset}", tuple(examples.notes))
    if destination:
        save_model(destination, model)
    return model


def classify(
    *inputs: Any,
    model: PathName | Model,
    min_confidence: float = 0.0,
    fps: float | None = None,
    progress: Progress | None = None,
) -> pl.DataFrame:
    """One row of id, label and confidence for each track or clip.

    With a `min_confidence`, a label becomes "unknown" if it is less sure, or if the input is like none of the examples.
    With several track files, an id is the file's name, a colon and the track's id.
    """
    check_positive("fps", fps)
    if not 0 <= min_confidence <= 1:
        raise FootfallError("min_confidence", f"{min_confidence:g} is not a probability", "Give a value from 0 to 1")
    recogniser, given = as_model(model).recogniser, flattened(inputs)
    if isinstance(recogniser, ActionModel):
        rows = _of_clips(given, recogniser, fps, progress)
    else:
        rows = [row for item in given for row in _of_tracks(item, recogniser, fps, len(given) > 1)]
    named = [
        (name, UNKNOWN if min_confidence and (sure < min_confidence or strange) else label, round(sure, 3))
        for name, label, sure, strange in rows
    ]
    return pl.DataFrame(named, {"id": pl.String, "label": pl.String, "confidence": pl.Float64}, orient="row")


def _of_tracks(item: Any, model: TrackModel, fps: float | None, prefixed: bool) -> list[tuple[str, str, float, bool]]:
    if _shows_video(item):
        raise FootfallError(item, "the model was trained on tracks", "Use `footfall analyze --model` for video")
    file = read_tracks(item, Hints(fps))
    name, tracks = file.name, file.tracks
    return [
        (f"{name}:{track}" if prefixed else track, model.labels[odds.argmax()], float(odds.max()), strange)
        for track, odds, strange in zip(tracks.ids, *chances(model, tracks), strict=True)
    ]


def _of_clips(
    given: list[Any], model: ActionModel, fps: float | None, progress: Progress | None
) -> list[tuple[str, str, float, bool]]:
    names: list[str] = []
    for item in given:
        if not _shows_video(item):
            raise FootfallError(
                item if isinstance(item, str | os.PathLike) else "the data frame",
                "the model was trained on video",
                "Name clips",
            )
        names += map(str, _videos(Path(item))) if Path(item).is_dir() else [os.fspath(item)]
    verdicts = model.classify(describe_all([Path(name) for name in names], model.options, fps, progress))
    return [(name, one.action, one.confidence, not one.familiar) for name, one in zip(names, verdicts, strict=True)]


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
    progress: Progress | None = None,
) -> Evaluation | Agreement:
    """Cross-validate what `train` would learn from the same arguments.

    With `examples_per_class`, it trains on that many and tests on the rest, `draws` times over. `out` is a folder for
    the tables and a page with the confusion matrix. Clips of one actor always stay on one side.

    If `data` is a Result or a result folder, it is scored against the time spans that `labels` codes instead.
    """
    check_positive("examples_per_class", examples_per_class)
    check_positive("draws", draws)
    if folds is not None and folds < 2:
        raise FootfallError("folds", f"{folds} folds leave nothing to train on", "Give 2 or more")
    if isinstance(data, Result) or (isinstance(data, str | os.PathLike) and is_result(Path(data))):
        return _agreement(data if isinstance(data, Result) else read_result(Path(data)), labels, out)
    examples = _examples(data, labels, preset, fps, False, progress)
    request = {"examples": examples.digest, "settings": [preset, folds, examples_per_class, draws]}
    destination = None if out is None else Destination(Path(out), EVALUATION, request, overwrite)
    scored = evaluate_examples(examples, folds, examples_per_class, draws)
    if destination:
        with destination.writing({"method": scored.method, "accuracy": scored.accuracy}) as stage:
            spreadsheet_safe(scored.classes).write_csv(stage / "classes.csv", float_precision=4)
            spreadsheet_safe(scored.predictions).write_csv(stage / "predictions.csv")
            (stage / "evaluation.html").write_text(render_evaluation(scored), encoding="utf-8")
    return scored


def _agreement(result: Result, labels: Any, out: PathName | None) -> Agreement:
    if labels is None or out is not None:
        raise FootfallError(
            "evaluate", "a result is scored against a coding, and only printed", "Give --labels, and no --out"
        )
    spans, subject = read_spans(labels)
    return agreement_with(result, with_sources(spans, [footage.name for footage in result.footage], subject), subject)


def _shows_video(data: Any) -> bool:
    return isinstance(data, str | os.PathLike) and not holds_tracks(Path(data))


def _videos(path: Path) -> list[Path]:
    if not (videos := videos_in(path) if path.is_dir() else [path]):
        raise FootfallError(path, "the folder holds no video files", "Check the path")
    return videos


def _examples(
    data: Any, labels: Any, preset: str | None, fps: float | None, windows: bool, progress: Progress | None
) -> Examples:
    check_positive("fps", fps)
    if preset not in (None, "paper"):
        raise FootfallError("preset", f'there is no preset called "{preset}"', 'Use "paper", or leave it out')
    if _shows_video(data):
        path, options = Path(data), PRESETS[preset or "default"]
        if labels is None and path.is_file():
            raise FootfallError(path, "the video has no labels", "Add --labels with a file of start,end,label")
        if labels is None:
            return clip_examples(path, options, fps, windows, progress)
        videos = {video.relative_to(path).as_posix() if path.is_dir() else video.name: video for video in _videos(path)}
        spans, subject = read_spans(labels)
        return span_examples(videos, with_sources(spans, list(videos), subject), options, fps, windows, progress)
    file = read_tracks(data, Hints(fps))
    name, tracks, notes = file.name, file.tracks, file.notes
    if labels is None:
        raise FootfallError(name, "the tracks have no labels", "Add --labels with a file of track_id,label")
    labelled, subject = read_labels(labels)
    examples = track_examples(tracks, labelled, preset == "paper", subject)
    return replace(examples, notes=[*notes, *examples.notes])
