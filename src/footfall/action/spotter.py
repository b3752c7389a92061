"""Tell what one tracked person does over time, by sliding a window along their track."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from footfall.action.features import FeatureExtractor
from footfall.action.model import ActionModel, Prediction
from footfall.action.motion import Motion, concatenate_motions
from footfall.action.options import SPOTTING, SpottingParameters
from footfall.action.patches import is_box
from footfall.errors import FootfallError
from footfall.threads import serial_algebra
from footfall.types import Floats, Image

SLOTS = 3  # a window is this many slots of time, and moves on by one
_VOTE_WEIGHTS = (1, 2, 1)  # a window's weight in each of its slots
BATCH = 6  # windows classified at once, which shares the fixed cost of a call


@dataclass(frozen=True)
class ActionSpan:
    """A time in which one person did one action, in seconds."""

    start: float
    end: float
    action: str  # "unknown" for what the model never saw
    confidence: float  # the mean probability of the best known class


class Spotter:
    """Names one person's actions as their frames arrive, holding only one frame and a few seconds of features.

    `push` and `flush` return the spans that have ended. Spans cover all the time in which the person is seen.
    """

    def __init__(self, model: ActionModel, parameters: SpottingParameters = SPOTTING) -> None:
        if model.of_windows is None:
            raise FootfallError("the model", "it was trained for whole clips only", "Train it again with windows")
        self._labels, self._classifier, self._parameters = model.labels, model.of_windows, parameters
        self._contrast, self._min_confidence = model.contrast, model.min_confidence
        self._extractor = FeatureExtractor(model.options.motion)
        self._slot_s = model.options.window_s / SLOTS
        self._reset()

    def _reset(self) -> None:
        self._start = self._last_seen = math.nan  # of the oldest slot still held
        self._rows: list[Motion] = []
        self._votes: deque[list[Floats]] = deque()  # for each slot held, from the windows that cover it
        self._pending: list[
            tuple[float, float, Prediction]
        ] = []  # slots that wait to see how long an unfamiliar run is
        self._unfamiliar_run = 0
        self._span: ActionSpan | None = None

    def push(self, time: float, frame: Image, box: ArrayLike | None) -> list[ActionSpan]:
        """Take the next 8-bit greyscale frame, and the person's box in its pixels or None. The frame is not copied."""
        time = float(time)
        ended = self.flush() if time - self._last_seen > max(self._slot_s, self._parameters.max_gap_s) else []
        self._rows += self._extractor.push(time, frame, box)
        if not is_box(box):
            return ended
        self._start, self._last_seen = time if math.isnan(self._start) else self._start, time
        batch_end = self._start + (BATCH + SLOTS - 1) * self._slot_s
        if self._rows and len(self._rows[-1]) and self._rows[-1].times[-1] >= batch_end:
            self._vote(BATCH)
            ended += self._release(BATCH, math.inf)
        return ended

    def flush(self) -> list[ActionSpan]:
        """Return every span that is still open, and start afresh."""
        self._rows += self._extractor.flush()
        ended = []
        if self._last_seen > self._start:
            slots = max(round((self._last_seen - self._start) / self._slot_s), 1)
            self._vote(max(slots - SLOTS + 1, 0 if self._votes else 1))
            ended = self._release(slots - 1, math.inf) + self._release(1, self._last_seen)
        brief = self._unfamiliar_run <= self._parameters.max_transition_slots
        ended += self._settle(familiar=brief and self._span is not None)
        ended += [self._span] if self._span else []
        self._reset()
        return ended

    def _vote(self, count: int) -> None:
        """Classify the windows that begin with each of the first `count` slots, and add their votes."""
        motion = concatenate_motions(self._rows)
        edges = self._start + self._slot_s * np.arange(count + SLOTS)
        self._rows = [motion.between(edges[count], math.inf)]
        self._votes.extend([] for _ in range(count + SLOTS - 1 - len(self._votes)))
        cuts = (motion.between(edges[i], edges[i + SLOTS]) for i in range(count))
        windows = {i: cut for i, cut in enumerate(cuts) if len(cut) >= self._parameters.min_window_steps}
        if windows:
            for first, vote in zip(windows, self._judge(list(windows.values())), strict=True):
                for slot in range(first, first + SLOTS):
                    self._votes[slot].append(vote * _VOTE_WEIGHTS[slot - first])

    def _judge(self, windows: list[Motion]) -> Floats:
        """Return a row for each window: its probabilities, whether it is familiar, and whether it stands out."""
        with serial_algebra():
            probabilities, familiar = self._classifier.predict(windows)
            stands_out = np.ones(len(windows), bool)
            if self._contrast:
                stands_out = self._contrast.stands_out(windows, probabilities.argmax(axis=1), self._parameters)
        return np.column_stack([probabilities, familiar, stands_out])

    def _release(self, count: int, end: float) -> list[ActionSpan]:
        """Decide the first `count` slots. A finite `end` is where the slot ends, in place of its usual length."""
        ended = []
        for _ in range(count):
            votes = self._votes.popleft()
            vote = sum(votes, np.zeros(len(self._labels) + 2))
            probabilities, (familiar, stands_out) = np.split(vote / (vote[:-2].sum() or 1), [-2])
            known = bool(familiar > 0 and stands_out >= 0.5)
            prediction = Prediction(self._labels[probabilities.argmax()], float(probabilities.max()), known)
            stop = end if math.isfinite(end) else self._start + self._slot_s
            self._pending.append((self._start, stop, prediction))
            self._start = stop
            # Windows that straddle a change of action are like nothing known, so only a longer run is believed.
            self._unfamiliar_run = 0 if prediction.familiar else self._unfamiliar_run + 1
            if prediction.familiar or self._unfamiliar_run > self._parameters.max_transition_slots:
                ended += self._settle(familiar=prediction.familiar)
        return ended

    def _settle(self, familiar: bool) -> list[ActionSpan]:
        """Label the pending slots, join them to the open span, and return the spans that this ends."""
        ended = []
        for start, end, prediction in self._pending:
            settled = replace(prediction, familiar=familiar and prediction.confidence > 0)
            label = settled.label(self._min_confidence)
            new, old = ActionSpan(start, end, label, prediction.confidence), self._span
            if old and old.action == label:
                share = (end - start) / (end - old.start)
                new = ActionSpan(old.start, end, label, old.confidence + share * (new.confidence - old.confidence))
            elif old:
                ended.append(old)
            self._span = new
        self._pending = []
        return ended
