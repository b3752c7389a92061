"""The accuracy that an audit shows, with its interval, and the sentence that tells it."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from footfall import wording
from footfall.measures import intervals
from footfall.measures.audit.parameters import AUDIT
from footfall.measures.audit.sampling import found_crossings, inclusion_chances, zones_digest
from footfall.measures.audit.taps import score_taps
from footfall.measures.in_and_out import door_names, has_entrance
from footfall.measures.pairing import ACCURACY_FORMULA
from footfall.result import Result
from footfall.statistics import wilson
from footfall.storage.audits import Audit, begun_audits
from footfall.types import Floats


@dataclass(frozen=True)
class AuditOutcome:
    """What an audit shows so far. Misses and false counts both lower the accuracy, and so never cancel."""

    camera: str
    line: str | None  # None for the camera's entrances
    stretches: int = 0  # that were watched, and whose footage is still in the result
    seconds: float = 0.0  # of those stretches
    seconds_covered: float = 0.0  # the footage that they were drawn from, and that the accuracy is of
    seconds_uncovered: float = 0.0  # the rest of the camera's footage, such as came after they were drawn
    matched: int = 0  # crossings in those stretches that were tapped and found
    missed: int = 0  # only tapped
    false: int = 0  # only found
    accuracy: float | None = None  # ACCURACY_FORMULA, estimated for all the covered footage; None if it cannot be
    interval: tuple[float, float] | None = None  # 95%
    outdated: bool = False  # whether the footage that was watched, or the line, is no longer in the result
    zones_changed: bool = False  # since the stretches were drawn

    @property
    def percentages(self) -> tuple[int, int, int] | None:
        """The accuracy, which is 100 only if nothing was wrong, and the ends of its interval, rounded outwards."""
        if self.accuracy is None or self.interval is None:
            return None
        low, high = math.floor(100 * self.interval[0] + 1e-9), math.ceil(100 * self.interval[1] - 1e-9)
        return min(round(100 * self.accuracy), 99 if self.missed or self.false else 100), low, high

    @property
    def sentence(self) -> str:
        """The outcome as plain text, for a report."""
        audit = f"The audit of {self.camera}" + (f", {self.line}," if self.line else "")
        if self.outdated:
            return f"{audit} was of footage or of a line that this result no longer has."
        watched = f"{self.stretches} random {'stretch' if self.stretches == 1 else 'stretches'}"
        if not self.percentages:
            why = "more must be watched" if self.matched + self.missed + self.false else "nobody went in or out"
            return f"{audit} gives no accuracy after {watched}: {why}."
        accuracy, low, high = self.percentages
        rest = f" It does not cover the camera's other {wording.duration(self.seconds_uncovered)} of footage."
        changed = (
            " The zones have changed since the audit was begun. Its taps are scored against the present ones, "
            "which flatters them if they were moved to fit it."
        )
        return (
            f"{audit} puts the accuracy of the count in and out at {accuracy}% (95% interval {low}% to {high}%), "
            f"before corrections. In {watched}, {wording.duration(self.seconds)} of "
            f"{wording.duration(self.seconds_covered)}, footfall found {self.matched:,} of the "
            f"{self.matched + self.missed:,} crossings that were tapped, and {self.false:,} that were not. "
            f"Accuracy is {ACCURACY_FORMULA}, weighted to stand for all that footage."
            f"{rest if self.seconds_uncovered >= 1 else ''}{changed if self.zones_changed else ''}"
        )


def audit_outcomes(result: Result, folder: Path) -> list[AuditOutcome]:
    """Return the outcome of each audit in a result's folder of which at least one stretch has been watched."""
    return [score_audit(result, audit) for audit in begun_audits(folder)]


def score_audit(result: Result, audit: Audit) -> AuditOutcome:
    """Score an audit's taps against what footfall found."""
    outcome = AuditOutcome(audit.camera, audit.line)
    # By its footage, as a camera that footfall named is renamed when it gains a source.
    same = [one for one in result.footage if one.name in audit.sources and audit.sources[one.name].digest == one.digest]
    camera = result.project.camera(same[0].camera) if same else None
    if camera is None or not (audit.line in door_names(camera) if audit.line else has_entrance(camera)):
        return replace(outcome, outdated=True)
    covered = {
        one.name: intervals.intersection(intervals.seen_in(one), np.array([[was.start, was.end]]))
        for one in same
        if one.camera == camera.name and (was := audit.sources[one.name])
    }
    seconds_covered = sum(map(intervals.total, covered.values()))
    rest = sum(one.seconds_seen for one in result.footage_of(camera.name)) - seconds_covered
    outcome = replace(outcome, camera=camera.name, seconds_covered=seconds_covered, seconds_uncovered=round(rest, 3))
    outcome = replace(outcome, zones_changed=audit.zones != zones_digest(result, camera))

    watched = [one for one in audit.stretches if one.taps is not None]
    kept = [one.source in covered and _covers(covered[one.source], one.start, one.end) for one in watched]
    stretches = [one for one, keep in zip(watched, kept, strict=True) if keep]
    if not stretches:
        return replace(outcome, outdated=bool(watched))
    scores = np.array(score_taps(stretches, found_crossings(result, camera, audit.line)), float)
    matched, missed, false, _ = map(int, scores.sum(axis=0))
    seconds = sum(one.end - one.start for one in stretches)
    outcome = replace(outcome, stretches=len(stretches), seconds=seconds, matched=matched, missed=missed, false=false)
    chances = inclusion_chances(audit, watched)[kept]
    if not scores.any() or (len(stretches) < AUDIT.min_stretches and chances.min() < 1):
        return outcome
    accuracy, interval = _estimate(scores, chances, 1 - seconds / seconds_covered)
    return replace(outcome, accuracy=accuracy, interval=interval)


def _covers(seen: Floats, start: float, end: float) -> bool:
    return bool(intervals.seconds_between(seen, np.array([start]), np.array([end]))[0] > end - start - 1)


def _estimate(scores: Floats, chances: Floats, unwatched: float) -> tuple[float, tuple[float, float]]:
    """Return the accuracy and its interval from (stretches, 4) scores. `unwatched` is a share of the footage.

    It is a ratio of Horvitz-Thompson totals, with a Wilson interval at the effective size of the sample. Errors that
    come in runs make that smaller than the number of crossings.
    """
    matched, missed, false, doubtful = scores.T
    crossings, weights, count = matched + missed + false, 1 / chances, len(chances)
    total = weights @ crossings
    accuracy = float(weights @ matched / total)
    low = high = accuracy
    if (spread := (1 - chances) * (weights / total) ** 2) @ crossings > 0:
        size = 1 / (spread @ crossings)
        if variance := spread @ (matched - accuracy * crossings) ** 2 * count / (count - 1):
            size = min(size, accuracy * (1 - accuracy) / variance)
        low, high = wilson(accuracy, size)
    # A run of errors that fits between two of the stretches leaves no trace in the variance.
    unseen = accuracy / count if unwatched > 1e-3 else 0.0
    # Doubtful pairs may be true ones that were tapped loosely. Or they are chance, and so are as many of the matches.
    pairs = float(weights @ doubtful) / 2
    too_high = accuracy - max(weights @ matched - pairs, 0) / (total + pairs)
    too_low = (weights @ matched + pairs) / max(total - pairs, pairs, 1e-9) - accuracy
    below = math.hypot(accuracy - low, min(unseen, unwatched), too_high)
    low, high = np.clip([accuracy - below, high + too_low], 0, 1).round(4).tolist()
    return round(accuracy, 4), (low, high)
