"""Tell what one tracked person does over time, by sliding a window along their track."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from footfall.action.features import MAX_STEP_S, FeatureExtractor
from footfall.action.model import ActionModel, Prediction
from footfall.action.motion import Motion, joined
from footfall.action.patches import is_box
from footfall.errors import FootfallError
from footfall.threads import serial_algebra
from footfall.types import Floats, Image

SLOTS = 3  # a window is this many slots of time, and moves on by one
_SAY = (1, 2, 1)  # a window's weight in each of its slots
MIN_ROWS = 3  # fewer steps than this say nothing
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
        self._describer = FeatureExtractor(model.options.motion)
        self._slot_s = model.options.window_s / SLOTS
        self._begin()

    def _begin(self) -> None:
        self._start = self._last_seen = math.nan  # of the oldest slot still held
        self._rows: list[Motion] = []
        self._votes: deque[list[Floats]] = deque()  # for each slot held, from the windows that cover it
        self._doubted: list[tuple[float, float, Prediction]] = []
        self._strange_run = 0
        self._span: ActionSpan | None = None

    def push(self, time: float, frame: Image, box: ArrayLike | None) -> list[ActionSpan]:
        """Take the next 8-bit greyscale frame, and the person's box in its pixels or None. The frame is not copied."""
        time = float(time)
        ended = self.flush() if time - self._last_seen > max(self._slot_s, MAX_STEP_S) else []
        self._rows += self._describer.push(time, frame, box)
        if not is_box(box):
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
        ended += self._settle(familiar=self._span is not None and self._strange_run <= SLOTS)
        ended += [self._span] if self._span else []
        self._begin()
        return ended

    def _judge(self, count: int) -> None:
        """Judge the windows that begin with each of the first slots."""
        motion = joined(self._rows)
        edges = self._start + self._slot_s * np.arange(count + SLOTS)
        self._rows = [motion.between(edges[count], math.inf)]
        self._votes.extend([] for _ in range(count + SLOTS - 1 - len(self._votes)))
        windows = {i: cut for i in range(count) if len(cut := motion.between(edges[i], edges[i + SLOTS])) >= MIN_ROWS}
        if windows:
            with serial_algebra():
                judged = self._classifier.judge(list(windows.values()))
            for first, chances, familiar in zip(windows, *judged, strict=True):
                for slot in range(first, first + SLOTS):
                    self._votes[slot].append(np.append(chances, familiar) * _SAY[slot - first])

    def _release(self, count: int, end: float) -> list[ActionSpan]:
        """Settle the first slots. A finite `end` is where the slot ends, in place of its usual length."""
        ended = []
        for _ in range(count):
            votes = self._votes.popleft()
            vote = sum(votes, np.zeros(len(self._actions) + 1))
            vote /= vote[:-1].sum() or 1
            verdict = Prediction(self._actions[vote[:-1].argmax()], float(vote[:-1].max()), bool(vote[-1] > 0))
            stop = end if math.isfinite(end) else self._start + self._slot_s
            self._doubted.append((self._start, stop, verdict))
            self._start = stop
            # Windows that straddle a change of action are like nothing known, so only a longer run is believed.
            self._strange_run = 0 if verdict.familiar else self._strange_run + 1
            if verdict.familiar or self._strange_run > SLOTS:
                ended += self._settle(familiar=verdict.familiar)
        return ended

    def _settle(self, familiar: bool) -> list[ActionSpan]:
        ended = []
        for start, end, verdict in self._doubted:
            label = replace(verdict, familiar=familiar and verdict.confidence > 0).label(self._min_confidence)
            new, old = ActionSpan(start, end, label, verdict.confidence), self._span
            if old and old.action == label:
                share = (end - start) / (end - old.start)
                new = ActionSpan(old.start, end, label, old.confidence + share * (new.confidence - old.confidence))
            elif old:
                ended.append(old)
            self._span = new
        self._doubted = []
        return ended
