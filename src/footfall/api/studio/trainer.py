"""The Teach view: keep labelled examples, train models on them in the background, and score those models."""

import hashlib
import json
import secrets
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from footfall.action.options import DEFAULT, UNKNOWN
from footfall.api.studio.actions import describe_span, with_actions
from footfall.api.studio.people import PersonKey
from footfall.api.studio.state import StudioState
from footfall.api.studio.store import MODEL_FOLDERS
from footfall.api.studio.workspace import Workspace
from footfall.batch.track_files import concatenate_tracks
from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.pipeline.correct import known_name
from footfall.pipeline.locators import locator_of
from footfall.pipeline.models import SOMETHING_ELSE, Model, TrackModel, load_model, save_model
from footfall.result import Result
from footfall.scene.definitions import check_name
from footfall.storage.atomic import new_file, writing_to
from footfall.storage.corrections import STAFF, Example
from footfall.storage.models import MODEL
from footfall.storage.runs import Destination
from footfall.training.actions import motion_examples
from footfall.training.evaluation import Evaluation, evaluate_examples
from footfall.training.examples import Examples, track_examples
from footfall.types import ACTIVITIES, Span

SCORE_FILE = "score.json"
MIN_SPAN_S = 0.5
MAX_FOUND = 200
_SUBJECT = "The examples"
_NOUNS = {"tracks": "whole tracks", "actions": "time spans"}

Lessons = list[tuple[Example, PersonKey]]


class Trainer:
    """Trains a model of "tracks" on whole tracks, and one of body "actions" on time spans, one job at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._busy = workspace, threading.Lock()
        self._step: tuple[str, float | None] = ("", None)
        self._error: str | None = None

    def add(self, state: StudioState, person: PersonKey, label: str, span: Span | None, sure: bool) -> str | None:
        """Save an example: a whole track, or a span of its seconds. It replaces an earlier label of the same.

        Unless the user is `sure`, one that would change the zones' counts is not saved, and a question is returned.
        """
        recording, known = state.recording_with(person), self._examples(state)
        taught = [one.label for one, _ in known]
        label = known_name(label, [*taught, *ACTIVITIES, SOMETHING_ELSE, UNKNOWN, STAFF])
        check_name(label, _SUBJECT, "the name")
        start, end = float(recording.people.starts[person.track]), float(recording.people.ends[person.track])
        if span:
            _check_span(state, person, label, (start, end), span)
            start, end = span = max(start, span[0]), min(end, span[1])
        elif label in ACTIVITIES[:-1] and not sure and not any(one.label == label and not one.span for one, _ in known):
            return f'The zones count "{label}". A model with that name replaces their count with its own. Go on?'
        who = locator_of(recording, person.track, (start + end) / 2)
        same = [one.id for one, whose in known if whose == person and _is_same_span(one.span, span)]
        with self._workspace.lock:
            self._workspace.examples.change([Example(id=secrets.token_hex(6), label=label, who=who, span=span)], same)
        return None

    def remove(self, example_id: str) -> None:
        with self._workspace.lock:
            self._workspace.examples.change(drop=[example_id])

    def train(self, state: StudioState) -> None:
        """Begin to train a model of each kind that has enough examples. The model of any other kind is deleted."""
        kinds = self._lessons(state)
        faults = {kind: fault for kind, own in kinds.items() if (fault := _shortfall(kind, own))}
        if not (enough := {kind: own for kind, own in kinds.items() if kind not in faults}):
            raise faults[max(kinds, key=lambda kind: len(kinds[kind]))]
        self._begin_job()
        threading.Thread(target=self._train, args=(state, enough), daemon=False).start()

    def forget(self) -> None:
        """Stop using what was trained. The examples stay."""
        self._begin_job()
        try:
            with self._workspace.lock:
                self._delete(MODEL_FOLDERS)
        finally:
            self._busy.release()

    def progress(self) -> dict[str, Any]:
        return {"busy": self._busy.locked(), "step": self._step[0], "share": self._step[1], "error": self._error}

    def as_json(self, state: StudioState, result: Result) -> dict[str, Any]:
        """Return the examples, and each trained model with its score and what it finds in the result."""
        examples = [
            {"id": one.id, "label": one.label, "span": one.span, "source": one.who.source, "person_id": None}
            | (person._asdict() if person else {})
            for one, person in self._examples(state)
        ]
        kinds, models, advice = self._lessons(state), [], self._workspace.advice(state)
        for kind, model in state.analysis.trained.items():
            score = self._score(kind, model)
            about = {"kind": kind, "folder": str(self._folder(kind)), "score": score, "advice": advice.get(kind)}
            models.append(about | {"old": bool(score) and _is_old(score, kinds[kind])} | _found(result, kind, model))
        faults = (_shortfall(kind, own) for kind, own in kinds.items() if own)
        unused = [str(fault) for fault in faults if fault] if all(kinds.values()) else []
        return {"examples": examples, "models": models, "unused": unused}

    def _begin_job(self) -> None:
        if not self._busy.acquire(blocking=False):
            raise FootfallError("The studio", "it is still training", "Wait for that to finish")
        self._step, self._error = ("Training", None), None

    def _examples(self, state: StudioState) -> list[tuple[Example, PersonKey | None]]:
        """Return each stored example with its person, or with None if they can no longer be found."""
        with self._workspace.lock:
            return [(one, state.find_person(one.who)) for one in self._workspace.examples.read()]

    def _lessons(self, state: StudioState) -> dict[str, Lessons]:
        known = [(one, person) for one, person in self._examples(state) if person]
        return {kind: [pair for pair in known if bool(pair[0].span) == (kind == "actions")] for kind in MODEL_FOLDERS}

    def _folder(self, kind: str) -> Path:
        return self._workspace.folder / MODEL_FOLDERS[kind]

    def _score(self, kind: str, model: Model) -> Any:
        with suppress(OSError, ValueError):
            score = json.loads((self._folder(kind) / SCORE_FILE).read_bytes())
            return score if score.get("model") == model.digest else None
        return None

    def _delete(self, kinds: Iterable[str]) -> None:
        folders = list(filter(Path.is_dir, map(self._folder, kinds)))
        for folder in folders:
            self._workspace.store.check_unused(folder)
        for folder in folders:
            with writing_to(folder):
                for name in (MODEL.manifest, *MODEL.entries, SCORE_FILE):
                    (folder / name).unlink(missing_ok=True)
                if not any(folder.iterdir()):  # anything else in it is the user's
                    folder.rmdir()

    def _train(self, state: StudioState, kinds: dict[str, Lessons]) -> None:
        """Nothing is saved until all the slow work is done, so that no page sees half of it."""
        try:
            made = {kind: self._train_one(state, kind, lessons) for kind, lessons in kinds.items()}
            with self._workspace.lock:
                self._workspace.note_trained({kind: model for kind, (model, *_) in made.items()})
                self._delete(MODEL_FOLDERS.keys() - kinds.keys())
                for kind, (model, examples, scored) in made.items():
                    _save(self._folder(kind), model, examples)
                    score = {"format_version": 1, "model": model.digest, "examples": _digest_of(kinds[kind])}
                    with new_file(self._folder(kind) / SCORE_FILE) as file:
                        file.write_text(json.dumps(score | _as_json(scored), indent=1), encoding="utf-8")
        except FootfallError as error:
            self._error = str(error)
        except Exception:
            self._error = "Training failed. The window in which the studio was started says why."
            raise
        finally:
            self._busy.release()

    def _train_one(self, state: StudioState, kind: str, lessons: Lessons) -> tuple[Model, str, Evaluation]:
        """Return a model as it will be loaded, a digest of its examples, and its score."""
        examples = _of_tracks(state, lessons) if kind == "tracks" else self._of_spans(state, lessons)
        self._report_progress("Cross-validating", 0, None)
        scored = evaluate_examples(examples, None, None, 1)
        self._report_progress("Training", 0, None)
        model, analysis = Model(examples.fit(np.arange(len(examples.ids))), examples.digest), state.analysis
        with TemporaryDirectory() as temporary:  # a stored model's digest is of its files
            _save(Path(temporary, "model"), model, examples.digest)
            model = load_model(Path(temporary, "model"))
        if isinstance(model.recogniser, TrackModel):
            for scene in state.scenes.values():  # their own activities must get on with it
                replace(analysis.pipeline, models=[model.recogniser]).check(scene)
        else:
            models = [*(one for one in analysis.new_action_models if one is not analysis.trained.get(kind)), model]
            for name, recording in analysis.recordings.items():  # into the cache, from which the next state takes them
                with_actions(recording, analysis.videos.get(name), models, self._report_progress)
        return model, examples.digest, scored

    def _of_spans(self, state: StudioState, lessons: Lessons) -> Examples:
        motions, actors = [], [f"{source} person {number}" for _, (source, number) in lessons]
        for done, (one, person) in enumerate(lessons):
            self._report_progress("Watching the examples", done, len(lessons))
            assert one.span
            video, people = state.analysis.video_of(person.source), state.recording_with(person).people
            motions.append(describe_span(video, people, person.track, one.span))
        ids, labels = [one.id for one, _ in lessons], [one.label for one, _ in lessons]
        return motion_examples(ids, motions, labels, actors, DEFAULT, True, _SUBJECT)

    def _report_progress(self, step: str, done: float, total: float | None) -> None:
        if self._workspace.closing.is_set():
            raise FootfallError("The studio", "it was stopped during training", "Start it, and train again")
        self._step = step, done / total if total else None


def _save(folder: Path, model: Model, examples: str) -> None:
    save_model(Destination(folder, MODEL, {"examples": examples, "preset": None}, True), model)


def _of_tracks(state: StudioState, lessons: Lessons) -> Examples:
    labelled = {person: one.label for one, person in lessons}
    parts = [state.recording_with(person).people.between(person.track, person.track + 1) for person in labelled]
    tracks = concatenate_tracks(parts, [f"{source} person {number}" for source, number in labelled])
    return track_examples(tracks, dict(zip(tracks.ids, labelled.values(), strict=True)), False, _SUBJECT)


def _check_span(state: StudioState, person: PersonKey, label: str, stay: Span, span: Span) -> None:
    if person.source not in state.analysis.videos:
        raise FootfallError(person.source, "a body action needs the video itself", "Label the whole track instead")
    if label == UNKNOWN:
        raise FootfallError(_SUBJECT, f'"{UNKNOWN}" is kept for what a model never saw', "Choose another name")
    if min(stay[1], span[1]) - max(stay[0], span[0]) < MIN_SPAN_S:
        cause = f"person {person.person_id} is in view from {stay[0]:.1f} to {stay[1]:.1f} s"
        raise FootfallError("The time span", cause, f"Choose at least {MIN_SPAN_S} s of that")


def _is_same_span(one: Span | None, other: Span | None) -> bool:
    """Return whether both are the whole track, or their IoU is over a half."""
    if not one or not other:
        return one == other
    return min(one[1], other[1]) - max(one[0], other[0]) > (max(one[1], other[1]) - min(one[0], other[0])) / 2


def _shortfall(kind: str, lessons: Lessons) -> FootfallError | None:
    """Return why no model can be trained on these examples, if none can."""
    sizes, what = Counter(one.label for one, _ in lessons), _NOUNS[kind]
    if not sizes:
        return FootfallError(_SUBJECT, "there are none yet", "Choose a person, and give them a name")
    subject = f"The {what} ({listed([f'person {person.person_id}' for _, person in lessons], 4)})"
    if len(sizes) == 1:
        cause = f'"{next(iter(sizes))}" is their only name, so there is nothing to tell them from'
        return FootfallError(subject, cause, f'Remove them, or add two or more {what} as "{SOMETHING_ELSE}"')
    if max(sizes.values()) < 2:
        return FootfallError(subject, "with one of each name, none can be held out to test", "Give two or more of each")
    return None


def _digest_of(lessons: Lessons) -> str:
    return hashlib.sha256(repr(sorted(one.id for one, _ in lessons)).encode()).hexdigest()[:16]


def _is_old(score: dict[str, Any], lessons: Lessons) -> bool:
    """Return whether the examples have changed since a model was scored. Release 0.2.0 stored only their numbers."""
    if "examples" in score:
        return bool(score["examples"] != _digest_of(lessons))
    return {one["label"]: one["examples"] for one in score["classes"]} != Counter(one.label for one, _ in lessons)


def _as_json(scored: Evaluation) -> dict[str, Any]:
    plain = {key: getattr(scored, key) for key in ("method", "accuracy", "interval", "notes")}
    return plain | {"classes": scored.classes.to_dicts(), "confusion": scored.confusion.tolist()}


def _found(result: Result, kind: str, model: Model) -> dict[str, Any]:
    rows = result.activities if kind == "tracks" else result.actions.rename({"action": "activity"})
    names = [name for name in model.labels if name != SOMETHING_ELSE]
    rows = rows.filter(pl.col("activity").is_in(names)).sort("confidence", "source", "start")
    listed = rows.head(MAX_FOUND)["source", "person_id", "activity", "start", "end", "confidence"]
    counts = [(name, len(rows.filter(activity=name)) if name in names else None) for name in model.labels]
    return {"counts": counts, "found": listed.to_dicts()}
