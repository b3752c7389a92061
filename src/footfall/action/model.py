"""A trained action model, and its form as JSON values and arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from footfall.action.classifier import Channel, Classifier
from footfall.action.motion import NO_MOTION, Motion
from footfall.action.options import UNKNOWN, ActionOptions
from footfall.errors import FootfallError
from footfall.types import Floats

FORMAT = 1  # of the features as well as the model: raise it when either changes, as caches of descriptors follow it
_SCALARS = ("segments", "mirror", "gamma", "cost", "inverse_temperature", "novelty_threshold")
# Fields that format 1 stores under another key.
_STORED_KEYS = {"gamma": "sharpness", "inverse_temperature": "steepness", "novelty_threshold": "reach"}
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
            Prediction(self.labels[probabilities.argmax()], float(probabilities.max()), bool(familiar))
            for probabilities, familiar in zip(*self.of_clips.predict(motions), strict=True)
        ]

    def to_parts(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Return the model as values for `json.dumps` and arrays for `numpy.savez`."""
        options = {_STORED_KEYS.get(name, name): value for name, value in asdict(self.options).items()}
        values: dict[str, Any] = {"format": FORMAT, "actions": list(self.labels), "options": options}
        arrays: dict[str, NDArray[Any]] = {}
        for key, classifier in (("clips", self.of_clips), ("windows", self.of_windows)):
            if classifier:
                values[key] = {_STORED_KEYS.get(name, name): getattr(classifier, name) for name in _SCALARS}
                values[key]["channels"] = [[each.name, each.scale, list(each.learnt)] for each in classifier.channels]
                arrays |= {f"{key}.weights": classifier.weights, f"{key}.classes": classifier.classes}
                for channel in classifier.channels:
                    held = {**channel.learnt, "examples": channel.examples}
                    arrays |= {f"{key}.{channel.name}.{name}": array for name, array in held.items()}
        return values, arrays

    @classmethod
    def from_parts(cls, values: Mapping[str, Any], arrays: Arrays, name: object = "the model") -> ActionModel:
        """Undo `to_parts`. Parts that do not fit together raise an error that `read_model` reports as damage."""
        if values["format"] != FORMAT:
            raise FootfallError(name, "it was made by another version of footfall", "Train it again")
        stated = values["options"]
        options = TypeAdapter(ActionOptions).validate_python({**stated, "gamma": stated[_STORED_KEYS["gamma"]]})
        labels = tuple(map(str, values["actions"]))
        of_windows = _classifier("windows", values, arrays, len(labels)) if "windows" in values else None
        return cls(labels, options, _classifier("clips", values, arrays, len(labels)), of_windows)


def _classifier(key: str, values: Mapping[str, Any], arrays: Arrays, actions: int) -> Classifier:
    channels = tuple(
        Channel(name, scale, {part: arrays[f"{key}.{name}.{part}"] for part in parts}, arrays[f"{key}.{name}.examples"])
        for name, scale, parts in values[key]["channels"]
    )
    scalars = {name: values[key][_STORED_KEYS.get(name, name)] for name in _SCALARS}
    classifier = Classifier(channels, weights=arrays[f"{key}.weights"], classes=arrays[f"{key}.classes"], **scalars)
    # One trial finds every mismatch of names and shapes, which would otherwise come to light in the middle of a run.
    trial = Motion(*(np.ones((1, *rows.shape[1:]), rows.dtype) for rows in vars(NO_MOTION).values()))
    with np.errstate(all="ignore"):
        probabilities, _ = classifier.predict([trial])
    if probabilities.shape != (1, actions) or not np.isfinite(probabilities).all():
        raise ValueError("its numbers do not give a probability for each action")
    return classifier
