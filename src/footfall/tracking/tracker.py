"""The frame-to-frame tracker. It ends a track when in doubt, and leaves the gaps to post-processing."""

import math
from array import array
from collections import deque
from collections.abc import Callable
from itertools import pairwise

import lap
import numpy as np

from footfall.boxes import areas, body_lengths, iou, shared_areas, transformed
from footfall.tracking.flow import box_flow
from footfall.tracking.match_costs import match_costs
from footfall.tracking.parameters import TRACKING, TrackingParameters
from footfall.tracking.track import KEPT_HITS, Track, last_rows
from footfall.tracking.tracklets import BOX, COLUMNS, FEET, MOTION, TIME, Tracklet
from footfall.types import CLEAR_SCORE, FAINT_SCORE, MIN_MOTION, Detections, Floats, Frame

EDGE_S = 0.15  # how far ahead a track is checked for leaving the picture
MAX_PASSER_COVER = 0.2  # of a box: under more of a passer-by, the motion in it is not its own
MIN_COMPANION_AGE_S = 2.0  # a younger track is not moved along with a companion
TAKEN_IOU = 0.5  # with another track's box, where tracing back stops


class Tracker:
    """Matches each frame's detections to tracks, by position, size and appearance, and gives tracklets.

    `picture_size` is the source's width and height in pixels. `make_thumbnail` takes a frame and a box. A track that
    lasts `longest_s` seconds is cut, and goes on as another tracklet.
    """

    def __init__(
        self,
        picture_size: tuple[int, int],
        make_thumbnail: Callable[[Frame, Floats], bytes],
        longest_s: float = math.inf,
        params: TrackingParameters = TRACKING,
    ) -> None:
        self._picture_size, self._make_thumbnail = picture_size, make_thumbnail
        self._longest_s, self._params = longest_s, params
        self._tracks: list[Track] = []
        self._recent: deque[tuple[Detections, Floats]] = deque()  # each with the boxes that belong to a track

    def push(self, seen: Detections, frame: Frame) -> list[Tracklet]:
        """Take the next frame's detections, and return the tracklets that have ended."""
        ended = self._retire(seen.time)
        for track, step in zip(self._tracks, self._flow_steps(seen), strict=True):
            track.predict(seen.time, step)
        if len(seen.boxes):
            self._update(seen, frame)
        for track in self._tracks:
            if track.covered_at < seen.time:
                self._follow_by_flow(track, seen)
            elif track.seen_at < seen.time:
                self._follow_companion(track, seen.time)
        confirmed = [track for track in self._tracks if track.confirmed]
        for track in confirmed:
            if not track.traced:
                self._trace_back(track)
        self._count_duplicates(confirmed)
        last = last_rows(confirmed)
        self._recent.append((seen, last[last[:, TIME] == seen.time, BOX]))
        while seen.time - self._recent[0][0].time > self._params.flow_back_s + 1:
            self._recent.popleft()
        return ended

    def flush(self) -> list[Tracklet]:
        """End every track, and return their tracklets."""
        return self._retire(math.inf)

    def peek(self) -> list[Tracklet]:
        """Return what `flush` would, and leave the tracks going."""
        return [tracklet for track in self._tracks for tracklet in self._as_tracklets(track, track.table())]

    def _update(self, seen: Detections, frame: Frame) -> None:
        """Give each detection to its track, or start a track with it."""
        boxes, feet = transformed(seen.boxes, seen.pose), transformed(seen.feet, seen.pose)
        expected = np.array([track.box for track in self._tracks]).reshape(-1, 4)
        owners = self._match(expected, boxes, seen)
        covers = shared_areas(boxes, boxes) / areas(boxes)[:, None]  # the share of each box that lies in each other
        np.fill_diagonal(covers, 0)
        in_surer_box = (covers * (seen.scores >= seen.scores[:, None])).max(axis=1) > self._params.birth_cover
        visible = 1 - (covers * (seen.scores >= FAINT_SCORE)).max(axis=1)
        walking = np.array([owner < 0 or self._tracks[owner].speed > self._params.min_speed for owner in owners])
        passed = (covers * (walking & (seen.scores >= FAINT_SCORE))).max(axis=1)
        motion = np.where(passed > MAX_PASSER_COVER, np.nan, seen.motion)
        rows = np.column_stack([np.full(len(boxes), seen.time), seen.boxes, feet, seen.scores, motion])
        listed = zip(owners, boxes.tolist(), seen.scores.tolist(), rows.tolist(), visible.tolist(), strict=True)
        for index, (owner, box, score, row, in_sight) in enumerate(listed):
            if owner >= 0:
                (track := self._tracks[owner]).update(box, score)
            elif score >= (CLEAR_SCORE if in_surer_box[index] else FAINT_SCORE):
                self._tracks.append(track := Track(seen.time, box, seen.appearance[index], self._params))
            else:
                continue
            track.record(row, seen.appearance[index], score, in_sight)
            if (clarity := score * in_sight * abs(track.sides)) > track.clarity:
                track.clarity, track.best_view = clarity, (frame, seen.boxes[index])
        hidden = shared_areas(expected, boxes).max(axis=1) > 0.4 * areas(expected)
        for index in np.flatnonzero(hidden).tolist():
            self._tracks[index].covered_at = seen.time

    def _match(self, expected: Floats, boxes: Floats, seen: Detections) -> list[int]:
        """Return the track of each detection, or -1, by the assignment of least total cost."""
        if not self._tracks:
            return [-1] * len(boxes)
        costs = match_costs(self._tracks, expected, boxes, seen, self._params)
        return lap.lapjv(costs, extend_cost=True, cost_limit=self._params.max_match_cost)[2].tolist()

    def _flow_steps(self, seen: Detections) -> list[complex | None]:
        """Measure the step of each track that is close to someone, as boxes alone do not tell who goes which way."""
        steps: list[complex | None] = [None] * len(self._tracks)
        if self._tracks and self._recent[-1][0].time < seen.time:
            before, taken = self._recent[-1]
            last = last_rows(self._tracks)
            close = np.count_nonzero(shared_areas(last[:, BOX], before.boxes), axis=1) > 1
            unsure = np.array([track.mean_score < self._params.flow_score for track in self._tracks])
            at_rest = last[:, MOTION] <= MIN_MOTION  # which is false where it is not known
            for index in np.flatnonzero(close & unsure & ~at_rest & (last[:, TIME] == before.time)):
                if (step := box_flow(last[index, BOX], before, seen, taken)) is not None:
                    steps[index] = complex(*(step + seen.pose[:2, 2] - before.pose[:2, 2]))
        return steps

    def _follow_by_flow(self, track: Track, seen: Detections) -> None:
        """Follow someone whom the detector has lost, and who is not hidden."""
        (before, taken), last = self._recent[-1], track.last_row()
        recent = last[TIME] == before.time and seen.time - track.detected_at <= self._params.flow_forward_s
        if track.confirmed and recent and (row := self._flowed(last, before, seen, taken)) is not None:
            track.update(transformed(row[BOX], seen.pose).tolist(), FAINT_SCORE)
            track.rows.extend(row.tolist())
            track.seen_at = track.covered_at = seen.time

    def _follow_companion(self, track: Track, time: float) -> None:
        """Move someone who has vanished behind a companion along with that companion."""
        young = time - track.rows[TIME] < MIN_COMPANION_AGE_S
        if young or time - track.detected_at > self._params.companion_s or track.speed < self._params.min_speed:
            return
        last = track.last_row()
        box, begun = last[None, BOX], last[TIME] > track.seen_at  # once it has begun, they may turn together
        for other in self._tracks:
            alike = begun or abs(other.velocity - track.velocity) < abs(track.velocity)
            if other.detected_at == time and alike and shared_areas(box, np.array([other.box])) > areas(box) / 2:
                step = other.velocity * (time - last[TIME])
                track.rows.extend(_moved(last, np.array([step.real, step.imag]), time).tolist())
                return

    def _trace_back(self, track: Track) -> None:
        """Follow a newcomer back through the frames in which the detector had not yet found them."""
        track.traced, row = True, np.array(track.rows[:COLUMNS])
        frames = [one for one in reversed(self._recent) if 0 <= row[TIME] - one[0].time <= self._params.flow_back_s]
        for (later, others), (earlier, taken) in pairwise(frames):
            traced = self._flowed(row, later, earlier, others)
            if traced is None or iou(traced[None, BOX], taken).max(initial=0) > TAKEN_IOU:
                return
            row = traced
            track.rows = array("d", row) + track.rows

    def _flowed(self, row: Floats, before: Detections, after: Detections, others: Floats) -> Floats | None:
        """Return a row moved to another frame by optical flow, or None unless it moves as a walker does."""
        step = box_flow(row[BOX], before, after, others)
        min_step = self._params.min_speed * body_lengths(row[BOX]) * abs(after.time - before.time)
        return None if step is None or np.hypot(*step) < min_step else _moved(row, step, after.time)

    def _count_duplicates(self, tracks: list[Track]) -> None:
        """Count the frames in which a track is a second, fainter box round someone, such as one with their luggage."""
        if not tracks:
            return
        scores, boxes = np.array([track.mean_score for track in tracks]), np.array([track.box for track in tracks])
        nested = shared_areas(boxes, boxes) > self._params.duplicate_cover * np.minimum.outer(
            areas(boxes), areas(boxes)
        )
        for track, duplicate in zip(tracks, np.any(nested & (scores[:, None] < scores), axis=1).tolist(), strict=True):
            if track.seen_at == track.time:
                track.frames, track.duplicate_frames = track.frames + 1, track.duplicate_frames + duplicate

    def _retire(self, time: float) -> list[Tracklet]:
        """End the tracks that are lost by `time`, cut those that have grown too long, and return their tracklets."""
        params, ended, kept = self._params, [], []
        for track in self._tracks:
            # A track's own time is that of the frame before, so that a low frame rate alone does not end it.
            lost = track.time - track.covered_at > params.max_lost_s or time - track.seen_at > params.max_occluded_s
            gone = self._walks_off(track) if track.hits >= params.min_hits else track.time - track.seen_at >= 0.15
            if lost or gone:
                ended += self._as_tracklets(track, track.table())
            else:
                kept.append(track)
                if time - track.rows[TIME] > self._longest_s and track.hits > 2 * KEPT_HITS:
                    ended += self._as_tracklets(track, track.shorten())
        self._tracks = kept
        return ended

    def _as_tracklets(self, track: Track, rows: Floats) -> list[Tracklet]:
        """Return one tracklet, or none for a track that is too short, too faint or a duplicate."""
        duplicate = track.duplicate_frames > self._params.max_duplicate_share * track.frames
        if duplicate or track.best_score < CLEAR_SCORE or len(rows) < self._params.min_hits:
            return []
        return [Tracklet(rows, track.appearance, self._make_thumbnail(*track.best_view))]

    def _walks_off(self, track: Track) -> bool:
        """Whether someone is leaving the picture. Their track would otherwise go to the next to come in there."""
        ahead, (width, height) = track.centre + EDGE_S * track.velocity, self._picture_size
        speed = track.velocity / (self._params.leaving_speed * abs(track.sides))
        leaves_side = (ahead.real < 0 and speed.real < -1) or (ahead.real > width and speed.real > 1)
        return leaves_side or (ahead.imag < 0 and speed.imag < -1) or (ahead.imag > height and speed.imag > 1)


def _moved(row: Floats, step: Floats, time: float) -> Floats:
    """Return a row moved by (x, y) pixels. It is no detection, and so has no score or motion."""
    return np.concatenate([[time], row[BOX] + np.tile(step, 2), row[FEET] + step, [np.nan, np.nan]])
