"""`train`, `classify` and `evaluate`."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from footfall.action.model import ActionModel
from footfall.action.options import PRESETS, UNKNOWN, ActionOptions
from footfall.api.arguments import (
    PathName,
    SourceOptions,
    as_hints,
    as_model,
    as_result,
    check_positive,
    check_preset,
    check_probability,
    flattened,
)
from footfall.api.checking import check_result
from footfall.api.tracks import track
from footfall.batch.recordings import read_recording
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.labels import has_labels, read_labels, read_spans
from footfall.formats.numbers import clean_ids
from footfall.formats.raw import rows_left_out
from footfall.formats.read import holds_tracks, read_tracks
from footfall.formats.table import tracks_as_table
from footfall.pipeline.models import Model, TrackModel, probabilities, save_model
from footfall.reports.pages import render
from footfall.storage.models import MODEL
from footfall.storage.runs import Destination, FolderLayout, spreadsheet_safe
from footfall.training.actions import clip_examples, describe_all, span_examples, videos_in
from footfall.training.agreement import Agreement
from footfall.training.count_check import CountCheck
from footfall.training.evaluation import Evaluation, evaluate_examples
from footfall.training.examples import Examples, track_examples
from footfall.types import Progress

EVALUATION = FolderLayout("evaluation", "evaluation.json", 1, ("classes.csv", "predictions.csv", "evaluation.html"))


def train(
    data: Any,
    out: PathName | None = None,
    *,
    labels: Any = None,
    preset: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **options: Unpack[SourceOptions],
) -> Model:
    """Learn activities or body actions from a few examples.

    Args:
        data: A track file or data frame, whose tracks are neither joined nor dropped; a folder with one subfolder of
            clips for each action; or a video, or a folder of them, with labelled spans.
        out: A folder to store the model in.
        labels: A file or data frame. For tracks it has track_id and label, or is a mapping, or is left out if they
            have their own. For spans it has start, end and label, and may have source, person_id and actor. BORIS's
            events and CAVIAR's XML will do for either.
        preset: "paper" for the papers' methods. For clips it departs from the published one: it seeds particles again
            every 0.2 s, follows the body, and removes camera shake.
        overwrite: Let `out` replace a different model.
        progress: As in `analyze`.
        options: See `SourceOptions`. `columns` also names those of the labels.

    Example:
        >>> tracks = footfall.track(footfall.demo("demo").video)
        >>> labels = {1: "through", 2: "through", 5: "out", 12: "out"}
        >>> sorted(footfall.train(tracks, labels=labels).labels)
        ['out', 'through']
    """
    examples = _examples(data, labels, preset, as_hints(**options), True, progress)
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
    progress: Progress | None = None,
    **options: Unpack[SourceOptions],
) -> pl.DataFrame:
    """Name each track or clip with a trained model.

    Args:
        inputs: Track files or data frames for a model of tracks; clips or folders of them for a model of actions.
        model: A result of `train`, or its folder.
        min_confidence: From 0 to 1. Above 0, a label becomes "unknown" if it is less sure, or if the input is like
            none of the examples.
        progress: As in `analyze`.
        options: `fps`, `columns`, `classes`, `size` and `timezone`; see `SourceOptions`.

    Returns:
        A row of `id`, `label` and `confidence` for each. With several track files, an id is the file's name, a colon
        and the track's id.

    Example:
        >>> tracks = footfall.track(footfall.demo("demo").video)
        >>> labels = {1: "through", 2: "through", 5: "out", 12: "out"}
        >>> footfall.classify(tracks, model=footfall.train(tracks, labels=labels)).row(0)[:2]
        ('1', 'through')
    """
    hints = as_hints(**options)
    check_probability("min_confidence", min_confidence)
    recogniser, given = as_model(model).recogniser, flattened(inputs)
    if isinstance(recogniser, ActionModel):
        rows = _of_clips(given, recogniser, hints.fps, progress)
    else:
        rows = [row for item in given for row in _of_tracks(item, recogniser, hints, len(given) > 1)]
    named = [
        (name, UNKNOWN if min_confidence and (sure < min_confidence or not familiar) else label, round(sure, 3))
        for name, label, sure, familiar in rows
    ]
    return pl.DataFrame(named, {"id": pl.String, "label": pl.String, "confidence": pl.Float64}, orient="row")


def _of_tracks(item: Any, model: TrackModel, hints: Hints, prefixed: bool) -> list[tuple[str, str, float, bool]]:
    if _shows_video(item):
        raise FootfallError(item, "the model was trained on tracks", "Use `footfall analyze --model` for video")
    file = read_tracks(item, hints)
    name, tracks = file.name, file.tracks
    return [
        (f"{name}:{own}" if prefixed else own, model.labels[odds.argmax()], float(odds.max()), familiar)
        for own, odds, familiar in zip(tracks.ids, *probabilities(model, tracks), strict=True)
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
    return [(name, one.action, one.confidence, one.familiar) for name, one in zip(names, verdicts, strict=True)]


def evaluate(
    data: Any,
    *,
    labels: Any = None,
    preset: str | None = None,
    folds: int | None = None,
    examples_per_class: int | None = None,
    draws: int = 10,
    out: PathName | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **options: Unpack[SourceOptions],
) -> Evaluation | Agreement | CountCheck:
    """Cross-validate what `train` would learn, or score a result against a manual count or a coding.

    Args:
        data, labels, preset: As in `train`. If `data` is a result or its folder, `labels` is a tally sheet or a
            clicker's log, which gives a `CountCheck`, or a coding, which gives an `Agreement`.
        folds: The number of folds. Clips of one actor always stay on one side.
        examples_per_class: In place of folds, train on this many of each class and test on the rest.
        draws: How many times those examples are drawn.
        out: A folder for the tables and a page.
        overwrite: Let `out` replace a different evaluation.
        progress: As in `analyze`.
        options: `fps`, `columns`, `classes`, `size` and `timezone`; see `SourceOptions`.

    Example:
        >>> tracks = footfall.track(footfall.demo("demo").video)
        >>> labels = {1: "through", 2: "through", 5: "out", 12: "out"}
        >>> footfall.evaluate(tracks, labels=labels).confusion.shape
        (2, 2)
    """
    check_positive("examples_per_class", examples_per_class)
    check_positive("draws", draws)
    if folds is not None and folds < 2:
        raise FootfallError("folds", f"{folds} folds leave nothing to train on", "Give 2 or more")
    hints = as_hints(**options)
    if result := as_result(data):
        return check_result(result, labels, out, hints, overwrite)
    examples = _examples(data, labels, preset, hints, False, progress)
    request = {"examples": examples.digest, "settings": [preset, folds, examples_per_class, draws]}
    destination = None if out is None else Destination(Path(out), EVALUATION, request, overwrite)
    scored = evaluate_examples(examples, folds, examples_per_class, draws)
    if destination:
        with destination.writing({"method": scored.method, "accuracy": scored.accuracy}) as stage:
            spreadsheet_safe(scored.classes).write_csv(stage / "classes.csv", float_precision=4)
            spreadsheet_safe(scored.predictions).write_csv(stage / "predictions.csv")
            (stage / "evaluation.html").write_text(
                render("evaluation.html", title="Evaluation", scored=scored), encoding="utf-8"
            )
    return scored


def _shows_video(data: Any) -> bool:
    return isinstance(data, str | os.PathLike) and not holds_tracks(Path(data))


def _videos(path: Path) -> list[Path]:
    if not (videos := videos_in(path) if path.is_dir() else [path]):
        raise FootfallError(path, "the folder holds no video files", "Check the path")
    return videos


def _examples(
    data: Any, labels: Any, preset: str | None, hints: Hints, windows: bool, progress: Progress | None
) -> Examples:
    check_preset(preset)
    if isinstance(data, str | os.PathLike) and not Path(data).exists():
        raise FootfallError(data, "there is no such file or folder", "Check the path")
    files = _track_files(data)
    if _shows_video(data) and not files:
        return _video_examples(Path(data), labels, PRESETS[preset or "default"], hints, windows, progress)
    if files:
        return _examples_of_files(files, labels, preset == "paper", hints, Path(data))
    file = read_tracks(data, hints)
    if labels is None and not has_labels(data, hints):
        raise FootfallError(file.name, "the tracks have no labels", "Add --labels with a file of track_id,label")
    labelled, subject = read_labels(data if labels is None else labels, hints)
    examples = track_examples(file.tracks, labelled, preset == "paper", subject)
    return replace(examples, notes=[*file.notes, *examples.notes])


def _track_files(data: Any) -> list[Path]:
    """Return the track files of a folder that has no video."""
    if not _shows_video(data) or not Path(data).is_dir() or videos_in(Path(data)):
        return []
    return [file for file in sorted(Path(data).glob("[!.]*")) if file.suffix.lower() in (".xml", ".csv", ".parquet")]


def _examples_of_files(files: list[Path], labels: Any, paper: bool, hints: Hints, folder: Path) -> Examples:
    """Return the examples of several files. An id is the file's name, a colon and the track's id,"""
    tables, labelled, notes = [], {} if labels is None else read_labels(labels, hints)[0], []
    for path in files:
        if isinstance(labels, str | os.PathLike) and path.samefile(labels):
            continue
        file = read_tracks(path, hints)
        prefix = f"{clean_ids(pl.Series([file.name]))[0]}:"
        tables.append(tracks_as_table(file.tracks).with_columns(track_id=prefix + pl.col("track_id")))
        notes += file.notes
        if labels is None:
            labelled |= {prefix + name: label for name, label in read_labels(path, hints)[0].items()}
    if not tables:
        raise FootfallError(folder, "it holds no track files", "Check the path")
    tracks = read_tracks(pl.concat(tables, how="diagonal"), Hints()).tracks
    examples = track_examples(tracks, labelled, paper, folder)
    return replace(examples, notes=[*notes, *examples.notes])


def _video_examples(
    path: Path, labels: Any, options: ActionOptions, hints: Hints, windows: bool, progress: Progress | None
) -> Examples:
    if labels is None and path.is_file():
        raise FootfallError(path, "the video has no labels", "Add --labels with a file of start,end,label")
    if labels is None:
        return clip_examples(path, options, hints.fps, windows, progress)
    videos = {video.relative_to(path).as_posix() if path.is_dir() else video.name: video for video in _videos(path)}
    coding = read_spans(labels, hints).of_sources(list(videos))
    if coding.tracks:
        people = track(videos[coding.spans["source"][0]], fps=hints.fps, progress=progress)
        coding = coding.of_people(people.rename({"track_id": "person_id"}))
    spans = coding.spans.filter(
        pl.col("end") > pl.col("start"), pl.col("person_id").ne_missing(0) | (not coding.tracks)
    )
    if spans.is_empty():
        raise FootfallError(coding.subject, "it has no span of anyone in the video", "Code states, not point events")
    read = partial(read_recording, hints=Hints(hints.fps), progress=progress)
    examples = span_examples(videos, spans, options, hints.fps, windows, read, progress)
    notes = rows_left_out(coding.subject, len(coding.spans) - len(spans), "of a point event or of someone unseen")
    return replace(examples, notes=[*notes, *examples.notes])
