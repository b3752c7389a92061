"""From people's motion to the activities that are reported."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from footfall.activity import chain
from footfall.activity.graph import PLACES, build_graph
from footfall.activity.patterns import OTHER, Pattern, built_in_patterns
from footfall.motion.pace import Pace
from footfall.motion.samples import STEP_S, Samples
from footfall.regimes.model import Regimes
from footfall.scene.geometry import depths
from footfall.scene.zones import Kind, Scene
from footfall.types import Activity, Floats, Ints

BLIP_S = 1.0
NOTABLE_OTHER_S = 30.0  # shorter pauses between someone's activities get no row
MARGIN_SCALE = 3.0  # smoothed samples overlap, so a margin overstates the odds about this much


@dataclass(frozen=True)
class _Fit:
    pattern: Pattern
    zone: str
    start: float
    turn: float
    end: float
    seen_s: float
    margin: float


def find_activities(samples: Samples, pace: Pace, regimes: Regimes, scene: Scene) -> list[Activity]:
    """Each track's activities, in order of track and time."""
    if not len(samples.time):
        return []
    patterns = built_in_patterns(scene)
    kinds: tuple[Kind, ...] = (*PLACES, "plain")
    places = {kind: depths(scene.of_kind(kind), samples.points, samples.offsets, scene.size) for kind in kinds}
    depth = np.column_stack([places[kind][0] for kind in PLACES]) / pace.units(samples).max(axis=1, keepdims=True)
    noise, jitter = pace.noise(samples), pace.relative(samples, samples.jitter)
    motion = (pace.velocity(samples), depth, samples.seen, samples.offsets, noise, jitter)
    links = np.array(chain.fit_chains(*motion, regimes.means, regimes.covariances, build_graph(patterns, regimes)))
    fits = _fits(links.reshape(-1, 6), patterns, samples, scene, places)
    return [
        _as_activity(track, fit)
        for track, group in groupby(fits, key=lambda item: item[0])
        for fit in _reported([fit for _, fit in group])
    ]


def _fits(
    links: Floats, patterns: list[Pattern], samples: Samples, scene: Scene, places: dict[Kind, tuple[Floats, Ints]]
) -> Iterator[tuple[int, _Fit]]:
    spell, number, first, turn, stop = links[:, : chain.MARGIN].astype(np.int64).T
    start, end = samples.edges(first, stop, spell)
    turn_time, _ = samples.edges(turn, stop, spell)
    seen = np.append(0, np.cumsum(samples.seen))
    seen_s = np.minimum((seen[stop] - seen[first]) * STEP_S, end - start)
    key_sample = np.where(turn > first, turn, (first + stop) // 2)
    names = {kind: [zone.name for zone in scene.of_kind(kind)] for kind in places}
    columns = (samples.track[spell], number, key_sample, start, turn_time, end, seen_s, links[:, chain.MARGIN])
    for track, which, sample, *numbers in zip(*(column.tolist() for column in columns), strict=True):
        pattern = patterns[which]
        depth, nearest = places[pattern.zone]
        named = names[pattern.zone] and (pattern.zone != "plain" or depth[sample] > 0)
        yield track, _Fit(pattern, names[pattern.zone][nearest[sample]] if named else "", *numbers)


def _reported(fits: list[_Fit]) -> list[_Fit]:
    """One person's rows: repeats merged, brief fits left out, and `other` for what remains."""
    rows = [fit for fit in _merged(fits) if fit.seen_s >= fit.pattern.least_s and fit.pattern.activity != OTHER]
    if sum(fit.seen_s for fit in fits) < BLIP_S and not any(row.pattern.is_turn for row in rows):
        return []
    rows = [row for row in rows if not row.pattern.only_alone] or rows
    if not rows:
        longest = max(fits, key=lambda fit: fit.seen_s)
        return [replace(longest, pattern=Pattern(OTHER, ()), start=fits[0].start, end=fits[-1].end)]
    for unexplained, group in groupby(fits, key=lambda fit: fit.pattern.activity == OTHER):
        run = list(group)
        if unexplained and sum(fit.seen_s for fit in run) >= NOTABLE_OTHER_S:
            rows.append(replace(max(run, key=lambda fit: fit.seen_s), start=run[0].start, end=run[-1].end))
    return sorted(rows, key=lambda fit: fit.start)


def _merged(fits: list[_Fit]) -> list[_Fit]:
    merged: list[_Fit] = []
    latest: dict[str, int] = {}
    for fit in fits:
        pattern = fit.pattern
        if pattern.is_turn:
            latest.clear()
        earlier = merged[latest[pattern.activity]] if pattern.activity in latest else None
        same_place = earlier is not None and (pattern.zone == "plain" or earlier.zone == fit.zone)
        if earlier and same_place and fit.start - earlier.end < pattern.merge_within_s:
            surer = max(earlier, fit, key=lambda one: one.margin)
            joined = replace(surer, start=earlier.start, end=fit.end, seen_s=earlier.seen_s + fit.seen_s)
            merged[latest[pattern.activity]] = joined
        else:
            latest[pattern.activity] = len(merged)
            merged.append(fit)
    return merged


def _as_activity(track: int, fit: _Fit) -> Activity:
    time = fit.turn if fit.pattern.is_turn else (fit.start + fit.end) / 2
    confidence = 1 / (1 + float(np.exp(-max(fit.margin, 0.0) / MARGIN_SCALE)))
    return Activity(track, fit.pattern.activity, fit.start, fit.end, time, fit.zone, confidence)
