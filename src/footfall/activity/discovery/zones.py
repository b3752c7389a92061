"""Suggest entrances from where tracks leave the flow and end, and windows from where people stop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from footfall.pace import learn_pace
from footfall.samples import STEP_S, resample
from footfall.scene.geometry import depths
from footfall.scene.zones import Point, Zone, ZoneKind
from footfall.types import Floats, Tracks

# Distances are in seconds' walk.
MIN_WALK = 2.0  # a track that covers less has no direction to speak of
SIDESTEP = 0.8  # off the flow: a smaller one is a change of lane
DOORWAY = 1.0  # how much of each track's end an entrance takes in
NEAR = {"entrance": 1.0, "window": 1.5}  # marks this close are of one place
PADDING = {"entrance": 0.2, "window": 0.35}
STOPPED, MIN_STOP_S = 0.25, 2.0
MIN_SHARE = 0.15  # of the people at the busiest place of its kind
MAX_SUGGESTIONS, MAX_MARKS = 3, 2000  # of each kind


@dataclass(frozen=True)
class Suggestion:
    """A suggested zone, and how many people's tracks point to it."""

    zone: Zone
    people: int


@dataclass(frozen=True)
class _Walk:
    """One smoothed track segment."""

    points: Floats
    unit: float  # a second's walk
    slow: Floats  # 1 where they stand


@dataclass(frozen=True)
class _Mark:
    """One person's evidence for a place. Its first point is the spot itself."""

    person: int
    points: Floats
    unit: float
    weight: float = 1.0
    inwards: Point = (0.0, 0.0)  # away from the flow


def suggest_zones(sources: Sequence[Tracks]) -> list[Suggestion]:
    """Return likely entrances and then windows, the busiest first. All sources must share one view and its units."""
    walks = [walk for tracks in sources if len(tracks) for walk in _walks(tracks)]
    entrances = _places("entrance", list(_ends(walks)))
    door = [one.zone for one in entrances[:1]]
    stops = [mark for mark in _stops(walks) if depths(door, mark.points, np.array([0, 1]), None)[0][0] < 0]
    return [*entrances, *_places("window", stops)]


def _walks(tracks: Tracks) -> Iterator[_Walk]:
    samples = resample(tracks)
    pace = learn_pace(samples)
    units, speed = pace.units(samples).max(axis=1), np.hypot(*pace.velocity(samples).T)
    slow = ((speed < STOPPED) & samples.seen).astype(float)
    for rows in map(slice, samples.offsets[:-1], samples.offsets[1:], strict=True):
        yield _Walk(samples.points[rows], float(units[rows].mean()), slow[rows])


def _ends(walks: Sequence[_Walk]) -> Iterator[_Mark]:
    """Mark the track ends that lie to one side of the flow, as those of people who use a door do."""
    going = {n: walk for n, walk in enumerate(walks) if np.hypot(*np.ptp(walk.points, axis=0)) > MIN_WALK * walk.unit}
    if not going:
        return
    strides = np.array([walk.points[-1] - walk.points[0] for walk in going.values()])
    along, across = np.linalg.eigh(strides.T @ strides)[1].T[::-1]
    # Weighted by the ground covered along the flow, so that time spent in the shop does not move the lane there.
    lanes = np.concatenate([walk.points[1:] @ across for walk in going.values()])
    covered = np.concatenate([np.abs(np.diff(walk.points @ along)) for walk in going.values()])
    middle = np.quantile(lanes, 0.5, weights=covered + 1e-12, method="inverted_cdf")
    for person, walk in going.items():
        for path in (walk.points, walk.points[::-1]):
            away = np.hypot(*(path - path[0]).T) / walk.unit
            side = np.sign(path[0] @ across - middle)
            offside = side * (path @ across - middle) / walk.unit
            lane = max(offside[: np.argmax(away > 3) or len(path)].min(), 0.0)
            if (sidestep := min(offside[0] - lane, 2.0)) > SIDESTEP:
                within = (away <= DOORWAY) & (offside > offside[0] - sidestep / 2)
                yield _Mark(person, path[: np.argmin(within) or 1], walk.unit, sidestep**2, tuple(side * across))


def _stops(walks: Sequence[_Walk]) -> Iterator[_Mark]:
    for person, walk in enumerate(walks):
        for first, stop in np.flatnonzero(np.diff(walk.slow, prepend=0, append=0)).reshape(-1, 2):
            if (stop - first) * STEP_S >= MIN_STOP_S:
                yield _Mark(person, np.median(walk.points[first:stop], axis=0, keepdims=True), walk.unit)


def _places(kind: ZoneKind, marks: list[_Mark]) -> list[Suggestion]:
    """Cluster the marks greedily, the densest first, and draw a zone round each cluster."""
    marks = marks[:: len(marks) // MAX_MARKS + 1]
    if not marks:
        return []
    spots, units = np.array([mark.points[0] for mark in marks]), np.array([mark.unit for mark in marks])
    apart = np.linalg.norm(spots[:, None] - spots, axis=2) / units[:, None]
    closeness, weights = np.exp(-2 * (apart / NEAR[kind]) ** 2), np.array([mark.weight for mark in marks])
    free, found = np.ones(len(marks), bool), list[Suggestion]()
    while free.any() and len(found) < MAX_SUGGESTIONS:
        centre = np.argmax(closeness @ (weights * free) * free)
        members = [marks[n] for n in np.flatnonzero((apart[centre] < NEAR[kind]) & free)]
        free &= apart[centre] >= 1.5 * NEAR[kind]
        people = len({mark.person for mark in members})
        if not found or people >= MIN_SHARE * found[0].people:
            outline = _outline(_clear_of_flow(members), units[centre], PADDING[kind])
            found.append(Suggestion(Zone(kind, kind, tuple((x, y) for x, y in outline.tolist())), people))
    return found


def _clear_of_flow(marks: Sequence[_Mark]) -> Floats:
    """Return the marks' points, without those that are nearer to the flow than most marks come."""
    points = np.concatenate([mark.points for mark in marks])
    inwards = np.mean([mark.inwards for mark in marks], axis=0)
    depth = points @ inwards
    return points[depth >= min(np.median([mark.points[-1] @ inwards for mark in marks]), depth.max())]


def _outline(points: Floats, unit: float, padding: float) -> Floats:
    """Return a padded convex hull, with few enough corners to drag."""
    origin, corners = points[0], padding * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
    padded = ((points - origin)[:, None] / unit + corners).reshape(-1, 2).astype(np.float32)
    return cv2.approxPolyDP(cv2.convexHull(padded), padding / 2, True)[:, 0].astype(float) * unit + origin
