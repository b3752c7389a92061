"""Tell what one tracked person does over time, by sliding a window along their track."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from footfall.action.describing import LONGEST_STEP_S, Describer
from footfall.action.model import ActionModel, Verdict
from footfall.action.motion import Motion, joined
from footfall.action.patches import Steadier
from footfall.errors import FootfallError
from footfall.threads import serial_algebra
from footfall.types import Floats, Image

SLOTS = 3  # a window is this many slots of time, and moves on by one
LEAST_ROWS = 3  # fewer steps than this say nothing
BATCH = 6  # windows judged at once, which shares the fixed cost of a call


@dataclass(frozen=True)
class ActionSpan:
    start: float
    end: float
    action: str  # "unknown" for what the model never saw
    confidence: float  # the mean probability of the best known class


class Spotter:
    """`push` and `flush` return the spans that have ended. Memory is bounded: one frame and a few seconds of features.

    Spans cover all the time in which the person is seen, and a gap of more than a slot ends one.
    """

    def __init__(self, model: ActionModel, min_confidence: float = 0.0) -> None:
        if model.of_windows is None:
            raise FootfallError("the model", "it was trained for whole clips only", "Train it again with windows")
        self._actions, self._classifier, self._min_confidence = model.actions, model.of_windows, min_confidence
        self._describer, self._steadier = Describer(model.options.motion), Steadier()
        self._slot_s = model.options.window_s / SLOTS
        self._begin()

    def _begin(self) -> None:
        self._start = self._last_seen = math.nan  # of the oldest slot still held
        self._rows: list[Motion] = []
        self._votes: deque[list[Floats]] = deque()  # for each slot held, from the windows that cover it
        self._span: ActionSpan | None = None

    def push(self, time: float, frame: Image, box: ArrayLike | None) -> list[ActionSpan]:
        """Take the next 8-bit greyscale frame, and the person's box in its pixels or None. The frame is not copied."""
        time = float(time)
        ended = self.flush() if time - self._last_seen > max(self._slot_s, LONGEST_STEP_S) else []
        box = self._steadier.steady(time, box)
        self._rows += self._describer.push(time, frame, box)
        if box is None:
            return ended
        self._start, self._last_seen = time if math.isnan(self._start) else self._start, time
        if (
            self._rows
            and len(self._rows[-1])
            and self._rows[-1].times[-1] >= self._start + (BATCH + SLOTS - 1) * self._slot_s
        ):
            self._judge(BATCH)
            ended += self._release(BATCH, math.inf)
        return ended

    def flush(self) -> list[ActionSpan]:
        self._rows += self._describer.flush()
        ended = []
        if self._last_seen > self._start:
            slots = max(round((self._last_seen - self._start) / self._slot_s), 1)
            self._judge(max(slots - SLOTS + 1, 0 if self._votes else 1))
            ended = self._release(slots - 1, math.inf) + self._release(1, self._last_seen)
        ended += [self._span] if self._span else []
        self._begin()
        return ended

    def _judge(self, count: int) -> None:
        """Judge the windows that begin with each of the first slots."""
        motion = joined(self._rows)
        edges = self._start + self._slot_s * np.arange(count + SLOTS)
        self._rows = [motion.between(edges[count], math.inf)]
        self._votes.extend([] for _ in range(count + SLOTS - 1 - len(self._votes)))
        windows = {i: cut for i in range(count) if len(cut := motion.between(edges[i], edges[i + SLOTS])) >= LEAST_ROWS}
        if windows:
            with serial_algebra():
                judged = self._classifier.judge(list(windows.values()))
            for first, chances, familiar in zip(windows, *judged, strict=True):
                for slot in range(first, first + SLOTS):
                    self._votes[slot].append(np.append(chances, familiar))

    def _release(self, count: int, end: float) -> list[ActionSpan]:
        """Settle the first slots. A finite `end` is where the slot ends, in place of its usual length."""
        ended = []
        for _ in range(count):
            votes = self._votes.popleft()
            vote = np.mean(votes, axis=0) if votes else np.zeros(len(self._actions) + 1)
            verdict = Verdict(self._actions[vote[:-1].argmax()], float(vote[:-1].max()), vote[-1] > 0)
            stop = end if math.isfinite(end) else self._start + self._slot_s
            new, old = (
                ActionSpan(self._start, stop, verdict.label(self._min_confidence), verdict.confidence),
                self._span,
            )
            if old and old.action == new.action:
                share = (new.end - new.start) / (new.end - old.start)
                new = ActionSpan(
                    old.start, stop, old.action, old.confidence + share * (new.confidence - old.confidence)
                )
            elif old:
                ended.append(old)
            self._span, self._start = new, stop
        return ended
