"""A trained action model, and its form as JSON values and arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from footfall.action.classifier import Channel, Classifier
from footfall.action.contrast import Contrast
from footfall.action.motion import NO_MOTION, Motion
from footfall.action.options import UNKNOWN, ActionOptions
from footfall.errors import FootfallError
from footfall.types import Bools, Floats

FORMAT = 2  # of the features as well as the model: raise it when either changes, as caches of descriptors follow it
# What format 1 did, which has no such options.
_FIRST_OPTIONS, _FIRST_MOTION = {"max_window_s": 1.0, "contrast": False}, {"locator": "background"}
JUDGED_WINDOWS = 12  # of a clip
_SCALARS = ("segments", "mirror", "gamma", "cost", "inverse_temperature", "novelty_threshold")
# Fields that format 1 stores under another key.
_STORED_KEYS = {"gamma": "sharpness", "inverse_temperature": "steepness", "novelty_threshold": "reach"}
# One trial finds every mismatch of names and shapes, which would otherwise come to light in the middle of a run.
_TRIAL = Motion(*(np.ones((1, *rows.shape[1:]), rows.dtype) for rows in vars(NO_MOTION).values()))
Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Prediction:
    """What a model makes of one clip."""

    action: str  # the best of the model's classes
    confidence: float  # its calibrated probability, given that the clip shows one of them
    familiar: bool  # False when the clip is unlike every example of that class

    def label(self, min_confidence: float = 0.0) -> str:
        """Return the action, or `unknown` if the clip is unfamiliar or the confidence is too low."""
        return self.action if self.familiar and self.confidence >= min_confidence else UNKNOWN


@dataclass(frozen=True)
class ActionModel:
    """A classifier of whole clips and one of short windows, with the options that they were trained under."""

    labels: tuple[str, ...]
    options: ActionOptions
    of_clips: Classifier
    of_windows: Classifier | None  # for spotting; None if it was trained for whole clips only
    contrast: Contrast | None = None  # of the windows with ordinary people
    min_confidence: float = 0.0  # for spotting; set for a run, and not stored

    @property
    def basis(self) -> str:
        """The channels that the model tells its actions apart by, in words."""
        return ", ".join(channel.name for channel in self.of_clips.channels)

    def probabilities(self, motions: Sequence[Motion]) -> Floats:
        """Return each clip's probability of each action, as (clips, labels)."""
        return self.of_clips.predict(motions)[0] if motions else np.empty((0, len(self.labels)))

    def classify(self, motions: Sequence[Motion]) -> list[Prediction]:
        """Return the best action of each clip."""
        if not motions:
            return []
        return [
            Prediction(self.labels[odds.argmax()], float(odds.max()), bool(familiar))
            for odds, familiar in zip(*self.judge(motions), strict=True)
        ]

    def judge(self, motions: Sequence[Motion]) -> tuple[Floats, Bools]:
        """Return the probabilities, as (clips, labels), and whether each clip is like its best action at all.

        A clip in which the actor only ever walks or stands is not, unless that is what the examples do.
        """
        probabilities, familiar = self.of_clips.predict(motions)
        if self.contrast:
            for clip in np.flatnonzero(familiar).tolist():
                windows = motions[clip].busy_windows(self.options.window_s, JUDGED_WINDOWS)
                best = np.full(len(windows), probabilities[clip].argmax())
                familiar[clip] = self.contrast.stands_out(windows, best).any()
        return probabilities, familiar

    def to_parts(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the model as values for `json.dumps` and arrays for `numpy.savez`."""
        options = {_STORED_KEYS.get(name, name): value for name, value in asdict(self.options).items()}
        values: dict[str, Any] = {"format": FORMAT, "actions": list(self.labels), "options": options}
        values["contrast"] = bool(self.contrast)
        arrays: dict[str, NDArray[Any]] = {}
        for key, classifier in (("clips", self.of_clips), ("windows", self.of_windows)):
            if classifier:
                values[key] = {_STORED_KEYS.get(name, name): getattr(classifier, name) for name in _SCALARS}
                values[key]["channels"] = [[each.name, each.scale, list(each.learnt)] for each in classifier.channels]
                arrays |= {f"{key}.weights": classifier.weights, f"{key}.classes": classifier.classes}
                for channel in classifier.channels:
                    held = {**channel.learnt, "examples": channel.examples}
                    arrays |= {f"{key}.{channel.name}.{name}": array for name, array in held.items()}
        if self.contrast:
            arrays |= {f"contrast.{name}": array for name, array in vars(self.contrast).items()}
        return values, arrays

    @classmethod
    def from_parts(cls, values: Mapping[str, Any], arrays: Arrays, name: object = "the model") -> ActionModel:
        """Undo `to_parts`. Parts that do not fit together raise an error that `read_model` reports as damage."""
        if values["format"] not in (1, FORMAT):
            raise FootfallError(name, "it was made by another version of footfall", "Train it again")
        stated = values["options"]
        if values["format"] == 1:
            stated = {**stated, **_FIRST_OPTIONS, "motion": {**stated["motion"], **_FIRST_MOTION}}
        options = TypeAdapter(ActionOptions).validate_python({**stated, "gamma": stated[_STORED_KEYS["gamma"]]})
        labels = tuple(map(str, values["actions"]))
        of_windows = _classifier("windows", values, arrays, len(labels)) if "windows" in values else None
        contrast = _contrast(arrays, len(labels)) if values.get("contrast") else None
        return cls(labels, options, _classifier("clips", values, arrays, len(labels)), of_windows, contrast)


def _contrast(arrays: Arrays, actions: int) -> Contrast:
    contrast = Contrast(**{field.name: arrays[f"contrast.{field.name}"] for field in fields(Contrast)})
    if contrast.energies.shape != (actions,) or contrast.classes.shape != contrast.examples.shape[:1]:
        raise ValueError("its examples do not fit its actions")
    contrast.stands_out([_TRIAL] * actions, np.arange(actions))
    return contrast


def _classifier(key: str, values: Mapping[str, Any], arrays: Arrays, actions: int) -> Classifier:
    channels = tuple(
        Channel(name, scale, {part: arrays[f"{key}.{name}.{part}"] for part in parts}, arrays[f"{key}.{name}.examples"])
        for name, scale, parts in values[key]["channels"]
    )
    scalars = {name: values[key][_STORED_KEYS.get(name, name)] for name in _SCALARS}
    classifier = Classifier(channels, weights=arrays[f"{key}.weights"], classes=arrays[f"{key}.classes"], **scalars)
    with np.errstate(all="ignore"):
        probabilities, _ = classifier.predict([_TRIAL])
    if probabilities.shape != (1, actions) or not np.isfinite(probabilities).all():
        raise ValueError("its numbers do not give a probability for each action")
    return classifier
