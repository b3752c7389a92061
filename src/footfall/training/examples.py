"""Labelled examples, behind the one interface that training and evaluation need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from footfall.activity.outlines import outline
from footfall.activity.paper import steps_of
from footfall.errors import FootfallError
from footfall.pipeline.models import Recogniser, TrackModel, probabilities
from footfall.training.tracks import learn_nearest_example_model, learn_paper_model
from footfall.types import Bools, Floats, Ints, Tracks

MAX_CLASSES = 100


@dataclass(frozen=True)
class Examples:
    """Labelled tracks or clips, with the functions that fit a model to some of them and apply it to others."""

    ids: list[str]
    labels: tuple[str, ...]  # the names of the classes
    classes: Ints  # each example's index into `labels`
    digest: str
    notes: list[str]  # for the user
    fit: Callable[[Ints], Recogniser]  # to the examples with these numbers
    predict: Callable[[Recogniser, Ints], tuple[Floats, Bools]]  # (examples, its labels), and whether each is familiar
    groups: Ints | None = None  # examples of one actor, which must stay on one side of a split


def number_classes(names: list[str], subject: object) -> tuple[tuple[str, ...], Ints]:
    """Return the distinct names in order, and each example's index into them."""
    labels, classes = np.unique(np.array(names, object), return_inverse=True)
    if not 2 <= len(labels) <= MAX_CLASSES:
        cause = f"the examples are of {len(labels)} {'class' if len(labels) == 1 else 'classes'}"
        raise FootfallError(subject, cause, f"Give examples of between 2 and {MAX_CLASSES} classes")
    return tuple(labels), classes


def lone_class_notes(labels: tuple[str, ...], classes: Ints) -> list[str]:
    """Return a note about the classes that have only one example, if there are any."""
    lone = [label for label, size in zip(labels, np.bincount(classes), strict=True) if size == 1]
    if not lone:
        return []
    return [f"Only one example of {', '.join(lone)}: it is learnt, but cannot be tested. Give two or more."]


def track_examples(tracks: Tracks, labelled: Mapping[str, str], paper: bool, subject: object) -> Examples:
    """Return the tracks that `labelled` gives a label by id. `paper` chooses the first paper's classifier."""
    absent = sorted(labelled.keys() - set(tracks.ids))
    if len(absent) == len(labelled):
        cause = f"none of its ids ({', '.join(absent[:3]) or 'it has none'}) is that of a track"
        raise FootfallError(subject, cause, "Check that the labels go with these tracks")
    has_label, everyone = np.array([name in labelled for name in tracks.ids]), tracks
    tracks, unlabelled = tracks.only(has_label), None if has_label.all() else outline(tracks.only(~has_label))
    labels, classes = number_classes([labelled[name] for name in tracks.ids], subject)
    notes = lone_class_notes(labels, classes)
    if absent:
        notes.insert(0, f"{subject}: {len(absent)} labelled tracks are not in the data: {', '.join(absent[:5])}.")
    outlines, steps = outline(tracks), steps_of(tracks) if paper else []

    def fit(chosen: Ints) -> Recogniser:
        present, own = np.unique(classes[chosen], return_inverse=True)
        names = tuple(labels[number] for number in present)
        if paper:
            return learn_paper_model([steps[i] for i in chosen], own, names)
        return learn_nearest_example_model(outlines.take(chosen), own, names, unlabelled)

    def predict(model: Recogniser, chosen: Ints) -> tuple[Floats, Bools]:
        assert isinstance(model, TrackModel)
        return probabilities(model, tracks.only(np.isin(np.arange(len(tracks)), chosen)))

    return Examples(
        list(tracks.ids), labels, classes, everyone.digest(has_label, classes, *labels), notes, fit, predict
    )
