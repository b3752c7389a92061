"""Trained models, and what they say about tracks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from footfall.action.model import ActionModel
from footfall.activity.nearest_example import NearestExampleModel
from footfall.activity.paper import PaperModel
from footfall.activity.patterns import OTHER
from footfall.scene.zones import Scene
from footfall.statistics import softmax
from footfall.storage.models import from_fields, read_model, split_fields, write_model
from footfall.storage.runs import Destination
from footfall.types import Activity, Bools, Floats, Tracks

SOMETHING_ELSE = "something else"  # as a label, it shows a model what the others are not, and gets no rows
TrackModel = NearestExampleModel | PaperModel
Recogniser = TrackModel | ActionModel
KINDS: dict[str, type[Recogniser]] = {
    "tracks": NearestExampleModel,
    "tracks, paper preset": PaperModel,
    "actions": ActionModel,
}


@dataclass(frozen=True)
class Model:
    """A trained model, of tracks or of body actions, as `train` returns it."""

    recogniser: Recogniser = field(repr=False)
    digest: str  # of what it was trained on
    notes: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return self.recogniser.labels

    @property
    def kind(self) -> str:
        return next(kind for kind, form in KINDS.items() if isinstance(self.recogniser, form))


def action_models(models: Sequence[Model]) -> list[Model]:
    """Return the models of body actions among these."""
    return [model for model in models if isinstance(model.recogniser, ActionModel)]


def with_min_confidence(model: Model, min_confidence: float) -> Model:
    """Return a model that names nothing of which it is less sure than this probability."""
    if not min_confidence:
        return model
    wary = replace(model.recogniser, min_confidence=min_confidence)
    return replace(model, recogniser=wary, digest=f"{model.digest} {min_confidence:g}")


def save_model(destination: Destination, model: Model) -> None:
    recogniser = model.recogniser
    values, arrays = recogniser.to_parts() if isinstance(recogniser, ActionModel) else split_fields(recogniser)
    values.pop("min_confidence", None)
    write_model(destination, model.kind, values, arrays)


def load_model(folder: Path) -> Model:
    def build(kind: str, values: dict[str, Any], arrays: dict[str, Any]) -> Recogniser:
        return (
            ActionModel.from_parts(values, arrays, folder)
            if kind == "actions"
            else from_fields(KINDS[kind], values, arrays)
        )

    return Model(*read_model(folder, build))


def probabilities(recogniser: TrackModel, tracks: Tracks) -> tuple[Floats, Bools]:
    """Return each track's probability of each label, as (tracks, labels), and whether it is like its best class."""
    costs, familiar = recogniser.judge(tracks)
    return softmax(-recogniser.inverse_temperature * costs), familiar


def with_model_labels(
    found: Sequence[Activity], models: Sequence[TrackModel], people: Tracks, scene: Scene
) -> list[Activity]:
    """Return the built-in activities together with each model's one label for each person.

    A model's labels replace the built-in activities of the same names, and all of them where the scene has no zones.
    """
    if not models:
        return list(found)
    taught = {OTHER, *(label for model in models for label in model.labels)}
    zoned = scene.of_kind("entrance") or scene.of_kind("window")
    rows = {(one.track, one.name, one.start): one for one in found if zoned and one.name not in taught}
    built_in, present = {(one.track, one.name): one for one in found}, {one.track for one in found}
    starts, ends = people.starts.tolist(), people.ends.tolist()
    for model in models:
        odds, familiar = probabilities(model, people)
        named = familiar & (odds.max(axis=1) >= model.min_confidence)
        for track in (track for track in present if named[track]):
            name, start, end = model.labels[odds[track].argmax()], starts[track], ends[track]
            if name == SOMETHING_ELSE:
                continue
            # Where the built-in patterns agree, they know better when and where it happened.
            row = built_in.get((track, name)) or Activity(track, name, start, end, (start + end) / 2, "", 0)
            rows[track, name, row.start] = replace(row, confidence=float(odds[track].max()), origin="model")
    unnamed = present - {track for track, _, _ in rows}
    others = [
        Activity(track, OTHER, starts[track], ends[track], (starts[track] + ends[track]) / 2, "", 0.5)
        for track in unnamed
    ]
    return [*rows.values(), *others]
