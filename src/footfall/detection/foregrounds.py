"""Frames in, foregrounds out, once the opening frames have shown the empty scene."""

from footfall.detection.background import Background, Foreground
from footfall.detection.conditions import Conditions
from footfall.types import Frame, Image

OPENING = 200  # frames


class Foregrounds:
    def __init__(self, crowds_are_hard: bool, opening: int = OPENING) -> None:
        self._opening_length = opening
        self.conditions = Conditions(crowds_are_hard)
        self._opening: list[Frame] = []
        self._background: Background | None = None

    @property
    def opened(self) -> bool:
        """Whether there is a `view` yet."""
        return self._background is not None

    @property
    def view(self) -> Image:
        """The empty scene, in BGR at the size of the frames."""
        assert self._background, "no frame has been flushed"
        return self._background.view

    def push(self, frame: Frame) -> list[Foreground]:
        self._opening.append(frame)
        ready = self._background or len(self._opening) >= self._opening_length
        return self.flush() if ready else []

    def flush(self) -> list[Foreground]:
        frames, self._opening = self._opening, []
        background = self._background = self._background or Background(frames)
        found = [background.subtract(frame) for frame in frames]
        for foreground in found:
            self.conditions.push(foreground)
        return found
