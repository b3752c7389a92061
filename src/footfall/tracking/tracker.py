"""Follows detections from frame to frame. It gives up early when in doubt, and leaves the rest to linking."""

import math
from array import array
from collections import deque
from collections.abc import Callable
from itertools import pairwise

import lap
import numpy as np

from footfall.boxes import BODY_ASPECT, areas, body_lengths, centres, iou, shared_areas, transformed
from footfall.tracking.flow import carry
from footfall.tracking.track import KEPT_SIGHTINGS, PLACE_NOISE, Track
from footfall.tracking.tracklets import BOX, COLUMNS, FEET, MOTION, TIME, Tracklet
from footfall.types import CLEAR_SCORE, FAINT_SCORE, MIN_MOTION, Detections, Floats, Frame

SIZE_NOISE = 0.25  # of the logarithm of the height, and twice that of the width
MAX_COST = 7.0  # nats
SCORE_WEIGHT = 2.0  # nats for each factor of e by which a detection is fainter
LOOK_WEIGHT, MAX_LOOK_COST = 1.0, 5.0  # light changes from place to place, so clothing alone never rules out a match
EDGE_FIT = 0.25  # of a change in a box's size: so far may its centre slip at no cost
MIN_SIGHTINGS = 3
PATIENCE_S, HIDDEN_PATIENCE_S = 0.6, 1.2  # the second is for someone who is behind another person
EDGE_S, LEAVING_SPEED = 0.15, 0.3
BIRTH_COVER = 0.7  # of a box, by a surer one: it must then be a clear sighting to start a track
MAX_STIRRING_COVER = 0.2  # of a box, by a passer-by, whose movements would count as its own
CARRY_S, TRACE_S = 3.0, 1.5  # how long optical flow follows someone after their last sighting, and before their first
MIN_SPEED = 0.15  # of a walker, in body lengths a second
DOUBLE_COVER, MAX_DOUBLED = 0.7, 0.6  # of the smaller of two boxes, and of the frames of a track
COMPANION_S, KNOWN_S = 0.5, 2.0  # how long someone goes on with a companion, and must have been followed before
FLOW_SCORE = 0.8  # the mean score below which a track's boxes are too rough to tell its velocity
COMPANION_SWERVE = 1.0  # of their speed: by less do two companions' velocities differ
TAKEN_IOU = 0.5  # with another track's box, where tracing back stops


class Tracker:
    """`push` and `flush` return the pieces that have ended. One that lasts `longest_s` ends, and goes on as another."""

    def __init__(
        self,
        picture_size: tuple[int, int],
        make_thumbnail: Callable[[Frame, Floats], bytes],
        longest_s: float = math.inf,
    ) -> None:
        self._picture_size, self._portray, self._longest_s = picture_size, make_thumbnail, longest_s
        self._tracks: list[Track] = []
        self._recent: deque[tuple[Detections, Floats]] = deque()  # each with the boxes that belong to a track

    def push(self, seen: Detections, frame: Frame) -> list[Tracklet]:
        ended = self._retire(seen.time)
        steps = self._flow_steps(seen)
        for track, step in zip(self._tracks, steps, strict=True):
            track.advance(seen.time, step)
        known = len(self._tracks)
        if len(seen.boxes):
            self._follow(seen, frame)
        for track in self._tracks[:known]:
            if track.covered_at < seen.time:
                self._carry_on(track, seen)
            elif track.seen_at < seen.time:
                self._tag_along(track, seen.time)
        for track in self._tracks:
            if not track.traced and track.sure:
                self._trace_back(track)
        sure = [track for track in self._tracks if track.sure]
        _note_doubles(sure)
        taken = np.reshape([track.last_row()[BOX] for track in sure if track.rows[-COLUMNS] == seen.time], (-1, 4))
        self._recent.append((seen, taken))
        while seen.time - self._recent[0][0].time > TRACE_S + 1:
            self._recent.popleft()
        return ended

    def flush(self) -> list[Tracklet]:
        return self._retire(math.inf)

    def peek(self) -> list[Tracklet]:
        """The pieces that are still growing, as they would end now."""
        return [tracklet for track in self._tracks for tracklet in self._finished(track, track.table())]

    def _follow(self, seen: Detections, frame: Frame) -> None:
        boxes, feet = transformed(seen.boxes, seen.pose), transformed(seen.feet, seen.pose)
        expected = np.array([track.box for track in self._tracks]).reshape(-1, 4)
        owners = self._match(expected, boxes, seen)
        # How much of each box lies in another that is at least as sure.
        covers = shared_areas(boxes, boxes) / areas(boxes)[:, None]
        np.fill_diagonal(covers, 0)
        doubled = (covers * (seen.scores >= seen.scores[:, None])).max(axis=1)
        crowded = (covers * (seen.scores >= FAINT_SCORE)).max(axis=1)
        walking = np.array([owner < 0 or self._tracks[owner].speed > MIN_SPEED for owner in owners])
        passed = (covers * (walking & (seen.scores >= FAINT_SCORE))).max(axis=1)
        motion = np.where(passed > MAX_STIRRING_COVER, np.nan, seen.motion)
        rows = np.column_stack([np.full(len(boxes), seen.time), seen.boxes, feet, seen.scores, motion])
        for index, (owner, box, score) in enumerate(zip(owners, boxes.tolist(), seen.scores.tolist(), strict=True)):
            if owner >= 0:
                (track := self._tracks[owner]).correct(box, score)
                track.forget_guesses()
            elif score >= (CLEAR_SCORE if doubled[index] > BIRTH_COVER else FAINT_SCORE):
                self._tracks.append(track := Track(seen.time, box, seen.appearance[index]))
            else:
                continue
            track.sightings += 1
            track.rows.extend(rows[index].tolist())
            clear = score * (1 - crowded[index])
            track.remember(seen.appearance[index], score * max(1 - crowded[index], 0.1) ** 2)
            track.detected_at = track.seen_at = track.covered_at = seen.time
            track.best_score = max(track.best_score, score)
            track.mean_score += (score - track.mean_score) / track.sightings
            if (clarity := clear * abs(track.sides)) > track.clarity:
                track.clarity, track.shot = clarity, (frame, seen.boxes[index])
        hidden = shared_areas(expected, boxes).max(axis=1) > 0.4 * areas(expected)
        for index in np.flatnonzero(hidden).tolist():
            self._tracks[index].covered_at = seen.time

    def _flow_steps(self, seen: Detections) -> list[complex | None]:
        """For those who are close to someone else, as their boxes alone do not tell who goes which way."""
        steps: list[complex | None] = [None] * len(self._tracks)
        if self._tracks and self._recent[-1][0].time < seen.time:
            before, taken = self._recent[-1]
            last = np.array([track.last_row() for track in self._tracks])
            close = np.count_nonzero(shared_areas(last[:, BOX], before.boxes), axis=1) > 1
            unsure = np.array([track.mean_score < FLOW_SCORE for track in self._tracks])
            at_rest = last[:, MOTION] <= MIN_MOTION  # which is false where it is not known
            for index in np.flatnonzero(close & unsure & ~at_rest & (last[:, TIME] == before.time)):
                if (step := carry(last[index, BOX], before, seen, taken)) is not None:
                    steps[index] = complex(*(step + seen.pose[:2, 2] - before.pose[:2, 2]))
        return steps

    def _carry_on(self, track: Track, seen: Detections) -> None:
        """Follow by motion alone someone whom the network has lost, and who is not hidden."""
        (before, taken), last = self._recent[-1], track.last_row()
        if not track.sure or last[TIME] != before.time or seen.time - track.detected_at > CARRY_S:
            return
        if (row := _walked_on(last, before, seen, taken)) is not None:
            track.correct(transformed(row[BOX], seen.pose).tolist(), FAINT_SCORE)
            track.rows.extend(row.tolist())
            track.seen_at = track.covered_at = seen.time

    def _tag_along(self, track: Track, time: float) -> None:
        """Someone who vanishes behind a companion going the same way is still with them."""
        last = track.last_row()
        if time - track.rows[TIME] < KNOWN_S or time - track.detected_at > COMPANION_S or track.speed < MIN_SPEED:
            return
        box, begun = last[None, BOX], last[TIME] > track.seen_at  # once it has begun, they may turn together
        for other in self._tracks:
            alike = begun or abs(other.velocity - track.velocity) < COMPANION_SWERVE * abs(track.velocity)
            if other.detected_at == time and alike and shared_areas(box, np.array([other.box])) > areas(box) / 2:
                step = other.velocity * (time - last[TIME])
                track.rows.extend(_moved(last, np.array([step.real, step.imag]), time).tolist())
                return

    def _trace_back(self, track: Track) -> None:
        """Follow a newcomer back through the frames in which the network had not yet found them."""
        track.traced, row = True, np.array(track.rows[:COLUMNS])
        frames, began = [one for one in self._recent if one[0].time <= row[TIME]][::-1], row[TIME]
        for (later, others), (earlier, taken) in pairwise(frames):
            traced = _walked_on(row, later, earlier, others) if began - earlier.time <= TRACE_S else None
            if traced is None or iou(traced[None, BOX], taken).max(initial=0) > TAKEN_IOU:
                return
            row = traced
            track.rows = array("d", row) + track.rows

    def _match(self, expected: Floats, boxes: Floats, seen: Detections) -> list[int]:
        """The track of each detection, or -1."""
        if not self._tracks:
            return [-1] * len(boxes)
        variance, novice = np.array(
            [(one.place_variance + PLACE_NOISE**2, one.sightings < MIN_SIGHTINGS) for one in self._tracks]
        ).T[..., None]
        misses = np.abs(centres(expected)[:, None] - centres(boxes))
        sides, their_sides = expected[:, None, 2:] - expected[:, None, :2], boxes[:, 2:] - boxes[:, :2]
        # Where part of a body is hidden, one edge of its box still fits.
        misses = (misses - EDGE_FIT * np.abs(sides - their_sides)).clip(0)
        growth = np.log(their_sides / sides) / (2 * SIZE_NOISE, SIZE_NOISE)
        unlike = ((np.array([one.appearance for one in self._tracks])[:, None] - seen.appearance) ** 2).sum(-1)
        costs = (
            (misses**2).sum(-1) / (2 * variance * BODY_ASPECT * areas(expected)[:, None])
            + np.log(variance / PLACE_NOISE**2)
            + (growth**2).sum(-1) / 2
            + np.minimum(LOOK_WEIGHT * unlike, MAX_LOOK_COST)
            + SCORE_WEIGHT * np.log(CLEAR_SCORE / seen.scores.clip(0.01, CLEAR_SCORE))
            + novice
        )
        return list(lap.lapjv(costs, extend_cost=True, cost_limit=MAX_COST)[2])

    def _retire(self, time: float) -> list[Tracklet]:
        ended, kept = [], []
        for track in self._tracks:
            sure = track.sightings >= MIN_SIGHTINGS
            # Patience runs to the frame before this one, so that slow footage does not use it up.
            lost = track.time - track.covered_at > PATIENCE_S or time - track.seen_at > HIDDEN_PATIENCE_S
            if not (lost or (sure and self._walks_off(track))) and (sure or track.time - track.seen_at < 0.15):
                kept.append(track)
                if time - track.rows[TIME] > self._longest_s and track.sightings > 2 * KEPT_SIGHTINGS:
                    ended += self._finished(track, track.shorten())
            else:
                ended += self._finished(track, track.table())
        self._tracks = kept
        return ended

    def _finished(self, track: Track, rows: Floats) -> list[Tracklet]:
        """Nothing, where the network never saw anyone clearly, or saw only someone else again."""
        own = track.best_score >= CLEAR_SCORE and track.frames_doubled <= MAX_DOUBLED * track.frames
        return (
            [Tracklet(rows, track.appearance, self._portray(*track.shot))] if own and len(rows) >= MIN_SIGHTINGS else []
        )

    def _walks_off(self, track: Track) -> bool:
        """Without this, someone who leaves the picture hands their track to the next person to come in there."""
        ahead, (width, height) = track.centre + EDGE_S * track.velocity, self._picture_size
        speed = track.velocity / (LEAVING_SPEED * abs(track.sides))
        leaves_side = (ahead.real < 0 and speed.real < -1) or (ahead.real > width and speed.real > 1)
        return leaves_side or (ahead.imag < 0 and speed.imag < -1) or (ahead.imag > height and speed.imag > 1)


def _note_doubles(tracks: list[Track]) -> None:
    """A second, fainter box round someone may take in their reflection or their luggage, and follows them about."""
    doubles = np.zeros(len(tracks), bool)
    if len(tracks) > 1:
        scores, boxes = np.array([track.mean_score for track in tracks]), np.array([track.box for track in tracks])
        sizes = areas(boxes)
        nested = shared_areas(boxes, boxes) > DOUBLE_COVER * np.minimum(sizes[:, None], sizes)
        doubles = np.any(nested & (scores[:, None] < scores), axis=1)
    for track, double in zip(tracks, doubles.tolist(), strict=True):
        if track.seen_at == track.time:
            track.frames, track.frames_doubled = track.frames + 1, track.frames_doubled + double


def _walked_on(row: Floats, before: Detections, after: Detections, others: Floats) -> Floats | None:
    """A row moved to another frame by optical flow, if it moves as a walker does."""
    step = carry(row[BOX], before, after, others)
    if step is None or np.hypot(*step) < MIN_SPEED * body_lengths(row[BOX]) * abs(after.time - before.time):
        return None
    return _moved(row, step, after.time)


def _moved(row: Floats, step: Floats, time: float) -> Floats:
    """It is no sighting, and so has no score."""
    return np.concatenate([[time], row[BOX] + np.tile(step, 2), row[FEET] + step, [np.nan, np.nan]])
