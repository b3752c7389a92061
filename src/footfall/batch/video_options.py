"""The options with which a camera's video is tracked."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from footfall.detection.networks.function import FunctionNetwork, as_detector
from footfall.errors import redact


@dataclass(frozen=True)
class VideoOptions:
    """The detector and the settings that a worker needs to track a camera's video."""

    detector: str | FunctionNetwork | None = None  # as a worker can find it, from another current folder
    identity: str | None = None  # tells one detector from another. It has no path, as a result may be shared.
    every_frame: bool = False
    blur: bool = True

    @classmethod
    def of(cls, given: Any, every_frame: bool, blur: bool) -> Self:
        """Return the options for whatever the user gave as a detector."""
        if not isinstance(detector := as_detector(given or None), str):
            return cls(detector, detector.name if detector else None, every_frame, blur)
        if not (path := Path(detector)).exists():
            return cls(detector, redact(detector), every_frame, blur)
        identity = path.name
        if path.is_file():
            identity += f" {hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"
        return cls(str(path.absolute()), identity, every_frame, blur)
