"""The Teach view: keep labelled examples, train models on them in the background, and score those models."""

import json
import secrets
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from footfall.action.options import DEFAULT, UNKNOWN
from footfall.api.studio.actions import describe_span
from footfall.api.studio.people import PersonKey, find_person, locator_of, recording_of
from footfall.api.studio.workspace import MODEL_FOLDERS, Workspace
from footfall.batch.track_files import concatenate_tracks
from footfall.errors import FootfallError
from footfall.pipeline.models import Model, TrackModel, save_model
from footfall.result import Result
from footfall.scene.definitions import check_name
from footfall.storage.atomic import new_file, writing_to
from footfall.storage.corrections import Example
from footfall.storage.models import MODEL
from footfall.storage.runs import Destination
from footfall.training.actions import motion_examples
from footfall.training.evaluation import Evaluation, evaluate_examples
from footfall.training.examples import Examples, track_examples
from footfall.types import Span, Tracks

SCORE_FILE = "score.json"
MIN_SPAN_S = 0.5
MAX_FOUND = 200
_SUBJECT = "The examples"


class Trainer:
    """Trains a model of "tracks" on whole tracks, and one of body "actions" on time spans, one job at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._busy = workspace, threading.Lock()
        self._step: tuple[str, float | None] = ("", None)
        self._error: str | None = None

    def add(self, person: PersonKey, label: str, span: Span | None) -> None:
        """Save an example: a whole track, or a span of its seconds. It replaces an earlier label of the same."""
        workspace, people = self._workspace, self._people_with(person)
        check_name(label, _SUBJECT, "the name")
        start, end = float(people.starts[person.track]), float(people.ends[person.track])
        if span:
            self._check_span(person, label, (start, end), span)
            start, end = span = max(start, span[0]), min(end, span[1])
        known = self._examples()
        label = next((one.label for one, _ in known if one.label.casefold() == label.casefold()), label)
        who = locator_of(workspace.recordings, person, (start + end) / 2)
        same = [one.id for one, whose in known if whose == person and _is_same_span(one.span, span)]
        with workspace.writing:
            workspace.examples.change([Example(id=secrets.token_hex(6), label=label, who=who, span=span)], same)

    def remove(self, example_id: str) -> None:
        with self._workspace.writing:
            self._workspace.examples.change(drop=[example_id])

    def train(self) -> None:
        """Begin to train a model of tracks, one of body actions, or both, as there are examples."""
        known = [(one, person) for one, person in self._examples() if person]
        kinds = {kind: [pair for pair in known if bool(pair[0].span) == (kind == "actions")] for kind in MODEL_FOLDERS}
        kinds = {kind: pairs for kind, pairs in kinds.items() if pairs} or {"tracks": []}
        for kind, pairs in kinds.items():
            _check_enough(Counter(one.label for one, _ in pairs), "tracks" if kind == "tracks" else "time spans")
        self._begin_job()
        threading.Thread(target=self._train, args=(kinds,), daemon=False).start()

    def forget(self) -> None:
        """Stop using what was trained. The examples stay."""
        self._begin_job()
        try:
            for kind in self._workspace.trained:
                with self._workspace.writing, writing_to(folder := self._folder(kind)):
                    for name in (MODEL.manifest, *MODEL.entries, SCORE_FILE):
                        (folder / name).unlink(missing_ok=True)
                    if not any(folder.iterdir()):  # anything else in it is the user's
                        folder.rmdir()
            self._workspace.load_models(None)
        finally:
            self._busy.release()

    def progress(self) -> dict[str, Any]:
        return {"busy": self._busy.locked(), "step": self._step[0], "share": self._step[1], "error": self._error}

    def as_json(self, result: Result) -> dict[str, Any]:
        """Return the examples, and each trained model with its score and what it finds in the result."""
        examples = [
            {"id": one.id, "label": one.label, "span": one.span, "source": one.who.source, "person_id": None}
            | (person._asdict() if person else {})
            for one, person in self._examples()
        ]
        models = [
            {"kind": kind, "folder": str(self._folder(kind)), "score": self._score(kind)} | _found(result, kind, model)
            for kind, model in self._workspace.trained.items()
        ]
        return {"examples": examples, "models": models}

    def _begin_job(self) -> None:
        if not self._busy.acquire(blocking=False):
            raise FootfallError("The studio", "it is still training", "Wait for that to finish")
        self._step, self._error = ("Training", None), None

    def _examples(self) -> list[tuple[Example, PersonKey | None]]:
        """Return each stored example with its person, or with None if they can no longer be found."""
        return [(one, find_person(self._workspace.recordings, one.who)) for one in self._workspace.examples.read()]

    def _people_with(self, person: PersonKey) -> Tracks:
        return recording_of(self._workspace.recordings, person).people

    def _folder(self, kind: str) -> Path:
        return self._workspace.folder / MODEL_FOLDERS[kind]

    def _score(self, kind: str) -> Any:
        with suppress(OSError, ValueError):
            score = json.loads((self._folder(kind) / SCORE_FILE).read_bytes())
            return score if score.get("model") == self._workspace.trained[kind].digest else None
        return None

    def _check_span(self, person: PersonKey, label: str, stay: Span, span: Span) -> None:
        if person.source not in self._workspace.videos:
            raise FootfallError(person.source, "a body action needs the video itself", "Label the whole track instead")
        if label == UNKNOWN:
            raise FootfallError(_SUBJECT, f'"{UNKNOWN}" is kept for what a model never saw', "Choose another name")
        if min(stay[1], span[1]) - max(stay[0], span[0]) < MIN_SPAN_S:
            cause = f"person {person.person_id} is in view from {stay[0]:.1f} to {stay[1]:.1f} s"
            raise FootfallError("The time span", cause, f"Choose at least {MIN_SPAN_S} s of that")

    def _train(self, kinds: dict[str, list[tuple[Example, PersonKey]]]) -> None:
        try:
            scores = {kind: self._train_one(kind, pairs) for kind, pairs in kinds.items()}
            self._workspace.load_models(self._report_progress)
            for kind, scored in scores.items():
                with self._workspace.writing, new_file(self._folder(kind) / SCORE_FILE) as file:
                    score = {"format_version": 1, "model": self._workspace.trained[kind].digest} | _as_json(scored)
                    file.write_text(json.dumps(score, indent=1), encoding="utf-8")
        except FootfallError as error:
            self._error = str(error)
        except Exception:
            self._error = "Training failed. The window in which the studio was started says why."
            raise
        finally:
            self._busy.release()

    def _train_one(self, kind: str, pairs: list[tuple[Example, PersonKey]]) -> Evaluation:
        examples = self._of_tracks(pairs) if kind == "tracks" else self._of_spans(pairs)
        self._report_progress("Cross-validating", 0, None)
        scored = evaluate_examples(examples, None, None, 1)
        self._report_progress("Training", 0, None)
        recogniser = examples.fit(np.arange(len(examples.ids)))
        if isinstance(recogniser, TrackModel):  # the scene's own activities must get on with it
            replace(self._workspace.recounter.pipeline, models=[recogniser]).check(self._workspace.scene)
        with self._workspace.writing:
            destination = Destination(self._folder(kind), MODEL, {"examples": examples.digest, "preset": None}, True)
            save_model(destination, Model(recogniser, examples.digest))
        return scored

    def _of_tracks(self, pairs: list[tuple[Example, PersonKey]]) -> Examples:
        labelled = {person: one.label for one, person in pairs}
        parts = [self._people_with(person).between(person.track, person.track + 1) for person in labelled]
        tracks = concatenate_tracks(parts, [f"{source} person {number}" for source, number in labelled])
        return track_examples(tracks, dict(zip(tracks.ids, labelled.values(), strict=True)), False, _SUBJECT)

    def _of_spans(self, pairs: list[tuple[Example, PersonKey]]) -> Examples:
        motions, actors = [], [f"{source} person {number}" for _, (source, number) in pairs]
        for done, (one, person) in enumerate(pairs):
            self._report_progress("Watching the examples", done, len(pairs))
            assert one.span
            video = self._workspace.video_of(person.source)
            motions.append(describe_span(video, self._people_with(person), person.track, one.span))
        ids, labels = [one.id for one, _ in pairs], [one.label for one, _ in pairs]
        return motion_examples(ids, motions, labels, actors, DEFAULT, True, _SUBJECT)

    def _report_progress(self, step: str, done: float, total: float | None) -> None:
        if self._workspace.closing.is_set():
            raise FootfallError("The studio", "it was stopped during training", "Start it, and train again")
        self._step = step, done / total if total else None


def _is_same_span(one: Span | None, other: Span | None) -> bool:
    """Return whether both are the whole track, or their IoU is over a half."""
    if not one or not other:
        return one == other
    return min(one[1], other[1]) - max(one[0], other[0]) > (max(one[1], other[1]) - min(one[0], other[0])) / 2


def _check_enough(sizes: Counter[str], what: str) -> None:
    if not sizes:
        raise FootfallError(_SUBJECT, "there are none yet", "Choose a person, and give them a name")
    if len(sizes) == 1:
        cause = f'all the {what} are named "{next(iter(sizes))}", so there is nothing to tell them from'
        raise FootfallError(_SUBJECT, cause, f'Add two or more {what} that are not, under "something else" or any name')
    if max(sizes.values()) < 2:
        raise FootfallError(_SUBJECT, "with one of each name, none can be held out to test", "Give two or more of each")


def _as_json(scored: Evaluation) -> dict[str, Any]:
    plain = {key: getattr(scored, key) for key in ("method", "accuracy", "interval", "notes")}
    return plain | {"classes": scored.classes.to_dicts(), "confusion": scored.confusion.tolist()}


def _found(result: Result, kind: str, model: Model) -> dict[str, Any]:
    rows = result.activities if kind == "tracks" else result.actions.rename({"action": "activity"})
    rows = rows.filter(pl.col("activity").is_in(model.labels)).sort("confidence", "source", "start")
    listed = rows.head(MAX_FOUND)["source", "person_id", "activity", "start", "end", "confidence"]
    return {"counts": [(name, len(rows.filter(activity=name))) for name in model.labels], "found": listed.to_dicts()}
