"""Score the user's taps against the crossings that footfall found."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.measures.audit.parameters import AUDIT
from footfall.measures.pairing import pair_times
from footfall.storage.audits import AuditStretch
from footfall.types import Bools, Floats

DELAY_ROUNDS = 2


class StretchScore(NamedTuple):
    """The crossings of one stretch, without staff."""

    matched: int  # tapped and found
    missed: int  # only tapped
    false: int  # only found
    doubtful: int  # those of the missed and the false that twice the tolerance would explain


class _Direction(NamedTuple):
    """One direction of one stretch."""

    stretch: AuditStretch
    taps: Floats
    speeds: Floats
    found: Floats  # sorted
    staff: Bools

    @property
    def tolerance(self) -> float:
        return AUDIT.threshold_s + AUDIT.looseness_s * float(self.speeds.max(initial=0))

    def meant(self, reaction_s: float) -> Floats:
        """Return the moments that the taps were for."""
        return np.maximum(self.taps - reaction_s * self.speeds, self.stretch.play_start)

    def is_scored(self, times: Floats) -> Bools:
        """Return whether each time is in the stretch itself, and not in the margins that are played with it."""
        stretch = self.stretch
        return (times >= stretch.start) & ((times < stretch.end) | (stretch.end == stretch.play_end))


def score_taps(stretches: Sequence[AuditStretch], found: pl.DataFrame) -> list[StretchScore]:
    """Score each watched stretch. `found` has the `source`, `time`, `direction` and `staff` of crossings, by time."""
    groups = found.partition_by("source", "direction", as_dict=True)
    sides = [
        [_direction(stretch, way, groups.get((stretch.source, way), found.clear())) for way in ("in", "out")]
        for stretch in stretches
    ]
    reaction_s = _reaction([side for both in sides for side in both])
    scores = []
    for both in sides:
        strict, loose = (np.sum([_tally(side, reaction_s, slack) for side in both], 0).tolist() for slack in (1, 2))
        scores.append(StretchScore(*strict, max(sum(strict[1:]) - sum(loose[1:]), 0)))  # type: ignore[call-arg]
    return scores


def _direction(stretch: AuditStretch, direction: str, found: pl.DataFrame) -> _Direction:
    taps = np.array([(tap.time, tap.speed) for tap in stretch.taps or () if tap.direction == direction]).reshape(-1, 2)
    times = found["time"].to_numpy()
    played = slice(np.searchsorted(times, stretch.play_start), np.searchsorted(times, stretch.play_end, "right"))
    return _Direction(stretch, taps[:, 0], taps[:, 1], times[played], found["staff"][played].to_numpy())


def _reaction(sides: Sequence[_Direction]) -> float:
    """Return the user's median delay in their own seconds. Playback multiplies it by its speed."""
    reaction_s = AUDIT.reaction_s
    for _ in range(DELAY_ROUNDS):
        delays = [AUDIT.reaction_s] * 2  # so that one or two pairs cannot decide it
        for side in sides:
            taps, found = pair_times(side.meant(reaction_s), side.found, 2 * side.tolerance)
            delays += ((side.taps[taps] - side.found[found]) / side.speeds[taps]).tolist()
        reaction_s = float(np.median(delays))
    return reaction_s


def _tally(side: _Direction, reaction_s: float, slack: float) -> tuple[int, int, int]:
    """Return the matched, the missed and the false, with `slack` times the tolerance."""
    meant = side.meant(reaction_s)
    taps, found = pair_times(meant, side.found, slack * side.tolerance)
    tapped, counted = side.is_scored(meant), side.is_scored(side.found) & ~side.staff
    matched = int(counted[found].sum())
    return matched, int(tapped.sum() - tapped[taps].sum()), int(counted.sum()) - matched
