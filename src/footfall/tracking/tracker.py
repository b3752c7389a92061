"""Follows detections from frame to frame. It gives up early when in doubt, and leaves the rest to hindsight."""

import math
from array import array
from collections.abc import Callable
from dataclasses import dataclass

import lap
import numpy as np

from footfall.types import Detections, Floats, Frame

# Distances are in the person's own height.
SIGHTING_NOISE = 0.06
ACCELERATION = 0.28  # the spread that speed gains in one second
FIRST_SPEED = 0.7  # the spread of speed before it has been seen
SIZE_NOISE = 0.3
WORST_COST = 9.0  # nats
LOOK_WEIGHT, WORST_LOOK = 1.5, 6.0  # light changes from place to place, so clothing alone never rules out a match
BIRTH_SCORE, SURE_SCORE = 0.15, 0.3  # faint sightings count only as part of a piece that has clear ones
SURE_SIGHTINGS, SURE_SHARE = 3, 0.15
PATIENCE_S = 0.7
HIDDEN_PATIENCE_S = 2.0  # for someone who is behind another person
EDGE_S, LEAVING_SPEED = 0.15, 0.3
OVERLAP = 0.35  # between two centres
KNOT_S = 1.5
KEPT_SIGHTINGS = 20  # when a long piece is cut
COLUMNS = 8  # of a piece's rows: time, box, feet, score


@dataclass(frozen=True)
class Piece:
    """An unbroken run of sightings of one person."""

    rows: Floats
    look: Floats
    thumbnail: bytes = b""  # JPEG


class _Track:
    """A constant-velocity Kalman filter on the box's centre. Both axes share one covariance."""

    def __init__(self, time: float, centre: complex, height: float, look: Floats) -> None:
        self.time = self.seen_at = self.covered_at = time
        self.centre, self.velocity, self.height, self.look = centre, 0j, height, look
        self.place_variance, self.covariance, self.speed_variance = SIGHTING_NOISE**2, 0.0, FIRST_SPEED**2
        self.sightings = self.clear_sightings = self.mirrored_sightings = 0
        self.rows = array("d")
        self.clarity = -math.inf
        self.shot: tuple[Frame, Floats]  # where they were seen most clearly

    def advance(self, time: float) -> None:
        step, self.time = time - self.time, time
        drift = ACCELERATION**2 * step
        self.centre += self.velocity * step
        self.place_variance += step * (2 * self.covariance + step * (self.speed_variance + drift / 3))
        self.covariance += step * (self.speed_variance + drift / 2)
        self.speed_variance += drift

    def convincing(self) -> bool:
        """Not only faint sightings, a moment's extra box in a knot of people, or someone's reflection in the floor."""
        clear = self.clear_sightings >= SURE_SIGHTINGS or self.seen_at - self.rows[0] >= KNOT_S
        sure = sum(score >= SURE_SCORE for score in self.rows[COLUMNS - 1 :: COLUMNS])
        mirrored = self.mirrored_sightings > 0.8 * self.sightings
        return clear and not mirrored and sure >= max(SURE_SIGHTINGS, SURE_SHARE * self.sightings)

    def shorten(self) -> Floats:
        """Give up all but the last few sightings, and return them."""
        rows = np.array(self.rows).reshape(-1, COLUMNS)
        self.rows = self.rows[-KEPT_SIGHTINGS * COLUMNS :]
        self.sightings, self.mirrored_sightings = KEPT_SIGHTINGS, 0
        return rows[:-KEPT_SIGHTINGS]

    def correct(self, centre: complex, height: float) -> None:
        total = self.place_variance + SIGHTING_NOISE**2
        place_gain, speed_gain = self.place_variance / total, self.covariance / total
        error = centre - self.centre
        self.centre += place_gain * error
        self.velocity += speed_gain * error
        self.speed_variance -= speed_gain * self.covariance
        self.covariance *= 1 - place_gain
        self.place_variance *= 1 - place_gain
        self.height += 0.3 * (height - self.height)


class Tracker:
    """`push` and `flush` return the pieces that have ended. One that lasts `longest_s` ends, and goes on as another."""

    def __init__(
        self, picture_size: tuple[int, int], portray: Callable[[Frame, Floats], bytes], longest_s: float = math.inf
    ) -> None:
        self._picture_size, self._portray, self._longest_s = picture_size, portray, longest_s
        self._tracks: list[_Track] = []

    def push(self, seen: Detections, frame: Frame) -> list[Piece]:
        if not self._tracks and not len(seen.boxes):
            return []
        ended = self._retire(seen.time)
        for track in self._tracks:
            track.advance(seen.time)
        rows = np.column_stack([seen.since, seen.boxes, seen.feet, seen.scores])
        present = seen.since >= seen.time
        if present.any():
            self._follow(frame, rows[present], seen.looks[present])
        for row in rows[~present]:
            self._backdate(row)
        return ended

    @property
    def following(self) -> bool:
        return bool(self._tracks)

    def flush(self) -> list[Piece]:
        return self._retire(math.inf)

    def _follow(self, frame: Frame, rows: Floats, looks: Floats) -> None:
        time, (centres, heights) = frame.time, _centres_and_heights(rows)
        owners = self._match(centres, heights, looks)
        for owner, row, centre, height, look in zip(owners, rows, centres, heights, looks, strict=True):
            if owner >= 0:
                track = self._tracks[owner]
                track.correct(centre, height)
            elif row[-1] >= BIRTH_SCORE:
                self._tracks.append(track := _Track(time, centre, height, look))
            else:
                continue
            track.seen_at = track.covered_at = time
            track.sightings += 1
            track.rows.extend(row)
            nearest = min(
                (abs(other.centre - centre) for other in self._tracks if other is not track), default=math.inf
            )
            track.clear_sightings += nearest > 0.5 * height
            track.mirrored_sightings += any(_mirrors(other, centre, row[-1]) for other in self._tracks)
            if (clarity := row[-1] * height * min(nearest / height + 0.1, 1)) > track.clarity:
                track.clarity, track.shot = clarity, (frame, row[1:5])
            if nearest > OVERLAP * height:
                track.look = track.look + max(1 / track.sightings, 0.05) * (look - track.look)
        for track in self._tracks:
            if track.seen_at < time and any(_overlap(track, *seen) for seen in zip(centres, heights, strict=True)):
                track.covered_at = time

    def _match(self, centres: list[complex], heights: list[float], looks: Floats) -> list[int]:
        """The track of each detection, or -1."""
        if not self._tracks:
            return [-1] * len(centres)
        expected = np.array([track.centre for track in self._tracks])[:, None]
        height, variance, novice = np.array(
            [(t.height, t.place_variance + SIGHTING_NOISE**2, t.sightings < SURE_SIGHTINGS) for t in self._tracks]
        ).T[..., None]
        unlike = ((np.array([track.look for track in self._tracks])[:, None] - looks) ** 2).sum(-1)
        costs = (
            np.abs((expected - centres) / height) ** 2 / (2 * variance)
            + np.log(variance / SIGHTING_NOISE**2)
            + np.log(heights / height) ** 2 / (2 * SIZE_NOISE**2)
            + np.minimum(LOOK_WEIGHT * unlike, WORST_LOOK)
            + novice
        )
        return list(lap.lapjv(costs, extend_cost=True, cost_limit=WORST_COST)[2])

    def _backdate(self, row: Floats) -> None:
        """Someone stood in this box unseen. They are the first who came into being there and has moved off."""
        (centre,), (height,) = _centres_and_heights(row[None])
        for track in self._tracks:
            first = np.array(track.rows[:COLUMNS])
            (born_at,), _ = _centres_and_heights(first[None])
            if (
                first[0] > row[0]
                and abs(born_at - centre) < 0.5 * height
                and abs(track.centre - born_at) > 0.3 * height
            ):
                stood = np.tile(row, (math.ceil((first[0] - row[0]) / 0.5), 1))
                stood[:, 0] = np.linspace(row[0], first[0], len(stood), endpoint=False)
                track.rows = array("d", stood.ravel()) + track.rows
                return

    def _retire(self, time: float) -> list[Piece]:
        ended, kept = [], []
        for track in self._tracks:
            sure = track.sightings >= SURE_SIGHTINGS
            # Patience runs to the frame before this one, so that slow footage does not use it up.
            lost = track.time - track.covered_at > PATIENCE_S or time - track.seen_at > HIDDEN_PATIENCE_S
            if not (lost or (sure and self._walks_off(track))) and (sure or track.time - track.seen_at < 0.15):
                kept.append(track)
                if time - track.rows[0] > self._longest_s and track.sightings > 2 * KEPT_SIGHTINGS:
                    convincing, rows = track.convincing(), track.shorten()
                    ended += [Piece(rows, track.look, self._portray(*track.shot))] * convincing
            elif sure and track.convincing():
                ended.append(Piece(np.array(track.rows).reshape(-1, COLUMNS), track.look, self._portray(*track.shot)))
        self._tracks = kept
        return ended

    def _walks_off(self, track: _Track) -> bool:
        """Without this, someone who leaves the picture hands their track to the next person to come in there."""
        ahead, (width, height) = track.centre + EDGE_S * track.velocity, self._picture_size
        x, y = (
            track.velocity.real / (LEAVING_SPEED * track.height),
            track.velocity.imag / (LEAVING_SPEED * track.height),
        )
        leaves_side = (ahead.real < 0 and x < -1) or (ahead.real > width and x > 1)
        return leaves_side or (ahead.imag < 0 and y < -1) or (ahead.imag > height and y > 1)


def _centres_and_heights(rows: Floats) -> tuple[list[complex], list[float]]:
    boxes = rows[:, 1:5].tolist()
    return (
        [complex(left + right, top + bottom) / 2 for left, top, right, bottom in boxes],
        [max(right - left, bottom - top) for left, top, right, bottom in boxes],
    )


def _mirrors(track: _Track, centre: complex, score: float) -> bool:
    """Whether a sighting lies straight under a track, and is fainter."""
    offset = (centre - track.centre) / track.height
    return abs(offset.real) < 0.12 and 0.3 < offset.imag < 1.2 and score < track.rows[-1]


def _overlap(track: _Track, centre: complex, height: float) -> bool:
    return abs(track.centre - centre) < OVERLAP * max(track.height, height)
