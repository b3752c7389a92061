"""A trained action model, and its form as JSON values and arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footfall.action.classifier import Channel, Classifier
from footfall.action.motion import NO_MOTION, Motion
from footfall.action.options import UNKNOWN, MotionOptions, Options
from footfall.errors import FootfallError
from footfall.types import Floats

FORMAT = 1  # of the features as well as the model: raise it when either changes, as caches of descriptors follow it
_SCALARS = ("segments", "mirror", "sharpness", "cost", "steepness", "reach")
Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Prediction:
    action: str  # the best of the model's classes
    confidence: float  # its calibrated probability, given that the clip shows one of them
    familiar: bool  # False when the clip is unlike every example of that class

    def label(self, min_confidence: float = 0.0) -> str:
        return self.action if self.familiar and self.confidence >= min_confidence else UNKNOWN


@dataclass(frozen=True)
class ActionModel:
    actions: tuple[str, ...]
    options: Options
    of_clips: Classifier
    of_windows: Classifier | None

    @property
    def labels(self) -> tuple[str, ...]:
        return self.actions

    @property
    def basis(self) -> str:
        return ", ".join(channel.name for channel in self.of_clips.channels)

    def probabilities(self, motions: Sequence[Motion]) -> Floats:
        """Shape (clips, actions)."""
        return self.of_clips.judge(motions)[0] if motions else np.empty((0, len(self.actions)))

    def classify(self, motions: Sequence[Motion]) -> list[Prediction]:
        if not motions:
            return []
        return [
            Prediction(self.actions[chances.argmax()], float(chances.max()), bool(familiar))
            for chances, familiar in zip(*self.of_clips.judge(motions), strict=True)
        ]

    def to_parts(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """Values for `json.dumps`, and arrays for `numpy.savez`."""
        values: dict[str, Any] = {"format": FORMAT, "actions": list(self.actions), "options": asdict(self.options)}
        arrays: dict[str, NDArray[Any]] = {}
        for key, classifier in (("clips", self.of_clips), ("windows", self.of_windows)):
            if classifier:
                values[key] = {name: getattr(classifier, name) for name in _SCALARS}
                values[key]["channels"] = [[each.name, each.scale, list(each.learnt)] for each in classifier.channels]
                arrays |= {f"{key}.weights": classifier.weights, f"{key}.classes": classifier.classes}
                for channel in classifier.channels:
                    held = {**channel.learnt, "examples": channel.examples}
                    arrays |= {f"{key}.{channel.name}.{name}": array for name, array in held.items()}
        return values, arrays

    @classmethod
    def from_parts(cls, values: Mapping[str, Any], arrays: Arrays, name: object = "the model") -> ActionModel:
        """The inverse of `to_parts`. Parts that do not fit together raise a FootfallError about `name`."""
        try:
            if values["format"] != FORMAT:
                raise FootfallError(name, "it was made by another version of footfall", "Train it again")
            stated = {
                key: tuple(value) if isinstance(value, list) else value for key, value in values["options"].items()
            }
            options = Options(**{**stated, "motion": MotionOptions(**values["options"]["motion"])})  # type: ignore[arg-type]
            actions = tuple(map(str, values["actions"]))
            of_windows = _classifier("windows", values, arrays, len(actions)) if "windows" in values else None
            return cls(actions, options, _classifier("clips", values, arrays, len(actions)), of_windows)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            cause = f"it is damaged ({type(error).__name__}: {error})"
            raise FootfallError(name, cause, "Copy it again, or train it again") from None


def _classifier(key: str, values: Mapping[str, Any], arrays: Arrays, actions: int) -> Classifier:
    channels = tuple(
        Channel(name, scale, {part: arrays[f"{key}.{name}.{part}"] for part in parts}, arrays[f"{key}.{name}.examples"])
        for name, scale, parts in values[key]["channels"]
    )
    scalars = {name: values[key][name] for name in _SCALARS}
    classifier = Classifier(channels, weights=arrays[f"{key}.weights"], classes=arrays[f"{key}.classes"], **scalars)
    # One trial finds every mismatch of names and shapes, which would otherwise come to light in the middle of a run.
    trial = Motion(*(np.ones((1, *rows.shape[1:]), rows.dtype) for rows in vars(NO_MOTION).values()))
    with np.errstate(all="ignore"):
        chances, _ = classifier.judge([trial])
    if chances.shape != (1, actions) or not np.isfinite(chances).all():
        raise ValueError("its numbers do not give a probability for each action")
    return classifier
