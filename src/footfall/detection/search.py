"""The ways to search a frame for people: with the package's network, with another, or among given boxes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from footfall.boxes import areas, centres, crop, longer_sides, means_within
from footfall.detection.calibration import ScaleCalibration, ScaleLevel, ScoreCalibration
from footfall.detection.motion_gate import MotionGate, windows_round
from footfall.detection.parameters import DetectionParameters
from footfall.detection.person_network import find_people, input_size
from footfall.detection.proposals import NO_PROPOSALS, Proposals
from footfall.types import CLEAR_SCORE, FAINT_SCORE, Floats, Frame, Image
from footfall.video.converter import as_picture

Network = Callable[[Image, bool], tuple[Floats, Floats]]
"""From an RGB picture to its people's boxes and confidences. The flag allows a smaller, faster input."""

MAX_SURVEY_WAIT_S = 60.0  # the wait for the next survey doubles, from a second up to this
DOWN = ((0, 1), (-1, 0), (0, -1), (1, 0))  # in a picture that needs so many quarter turns
TURN_EVIDENCE, TURN_FACTOR, TURN_LEAD = 6.0, 2.0, 1.0  # summed scores that settle it; what a turn needs to win


@dataclass(frozen=True)
class Scan:
    """A frame to search, with what has changed in it."""

    frame: Frame
    change: Image  # how it differs from the empty scene, as a smaller picture
    gate: MotionGate

    @property
    def shrink(self) -> float:
        """The size of `change`, as a share of the frame's."""
        return len(self.change) / len(self.frame.luma)


class Search:
    """The base of the ways to search frames for people. One serves one video."""

    costly = False  # whether the last search took so long that the next should wait, however crowded the frame
    finds_fixtures = False  # whether it is apt to give a middling score to things that stand upright
    _known, _searched_at = NO_PROPOSALS, -math.inf  # who was last found, and when the whole frame was last searched

    def prepare(self, opening: list[Scan], params: DetectionParameters) -> None:
        """Take the thresholds, and a few of the first frames to learn from."""
        self._params = params

    def find(self, scan: Scan) -> Proposals:
        """Return everyone in the frame, in its own pixels. A score of CLEAR_SCORE is a clear detection."""
        raise NotImplementedError


class ThirdPartySearch(Search):
    """Runs somebody else's network on the whole frame, when anything in it has changed."""

    def __init__(self, network: Network, every_frame: bool) -> None:
        self._network, self._every_frame = network, every_frame

    def find(self, scan: Scan) -> Proposals:
        frame, params = scan.frame, self._params
        if (
            self._every_frame
            or len(scan.gate.changed_boxes())
            or frame.time - self._searched_at >= params.idle_search_s
        ):
            picture = as_picture(frame.luma, frame.chroma, cv2.COLOR_YUV2RGB_I420)
            boxes, scores = self._network(picture, not self._every_frame)
            found = Proposals.upright(boxes, scores)[(boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 1]
            self._known, self._searched_at = found.distinct(params), frame.time
            scan.gate.mark_searched()
        return self._known


class GivenBoxes(Search):
    """Looks up the boxes that a detector has already found."""

    def __init__(self, rows: Floats, source_size: tuple[int, int]) -> None:
        """A row is the frame's number from 0, a box in the source's pixels and a confidence, in order of frame."""
        numbers, *sides, confidences = rows.T
        self._numbers, self._source_size = np.ascontiguousarray(numbers), source_size
        self._all = Proposals.upright(np.column_stack(sides), as_scores(confidences))

    def find(self, scan: Scan) -> Proposals:
        found = self._all[np.arange(*np.searchsorted(self._numbers, [scan.frame.number, scan.frame.number + 1]))]
        return found.mapped(np.divide(scan.frame.luma.shape[::-1], self._source_size)).distinct(self._params)


def as_scores(confidences: Floats) -> Floats:
    """Return a detector's confidences as scores on the tracker's scale.

    Detectors differ in how sure they sound, so a clear detection is set against this one's own boxes. Confidences
    outside 0 to 1, such as margins and percentages, go by rank.
    """
    if not len(confidences) or np.ptp(confidences) == 0:
        return np.ones(len(confidences))
    if confidences.min() < 0 or confidences.max() > 1:
        return np.searchsorted(np.sort(confidences), confidences, "right") / len(confidences)
    clear = min(0.9 * float(np.quantile(confidences, 0.9)), 0.999 * float(np.median(confidences)))
    return np.interp(confidences, [0, clear, 1], [0, CLEAR_SCORE, 1])


class NetworkSearch(Search):
    """Searches with the person network. Now and then it surveys the frame at every scale, to calibrate itself."""

    finds_fixtures = True

    def __init__(self, weights: Path, every_frame: bool) -> None:
        self._weights, self._every_frame = weights, every_frame
        self._survey_due, self._survey_wait = -math.inf, 1.0
        self._turns, self._turn_evidence = 0, np.zeros(4)  # quarter turns that set the picture upright

    def prepare(self, opening: list[Scan], params: DetectionParameters) -> None:
        height, width = opening[0].frame.luma.shape
        self._params, self._scale = params, ScaleCalibration((width, height), params)
        self._scores = ScoreCalibration(params)
        for scan in opening:
            self._survey(scan)

    def find(self, scan: Scan) -> Proposals:
        time, known, params, scale = scan.frame.time, self._known, self._params, self._scale
        still = ~scan.gate.has_changed(known.boxes)
        size = min(scale.usual_size, *(level.largest for level in scale.levels))
        changed = scan.gate.changed_boxes(params.min_changed_area * size**2)
        if len(changed) and time >= self._survey_due:
            self._survey(scan)
        wanted = np.vstack([changed, known.boxes[~still & (known.scores >= FAINT_SCORE)]])
        wait = params.full_search_s if len(changed) else params.idle_search_s
        whole = self._every_frame or time - self._searched_at >= wait
        if not (whole or len(wanted)):
            self._known = known[still]
            return self._known
        windows = [
            (level, window)
            for level in scale.levels
            for window in ([level.region] if whole else windows_round(wanted, level, scale.usual_size))
        ]
        found = self._search_all(scan, windows)
        self._scores.learn(self._moving(scan, found, CLEAR_SCORE).scores)
        found = self._scores.corrected(found)
        scan.gate.mark_searched()
        self.costly = sum(float(areas(window)) * level.zoom**2 for level, window in windows) > params.costly_pixels
        if whole:
            self._searched_at, known = time, replace(known, scores=known.scores * params.fading)
            scale.learn(self._moving(scan, found, params.sure_score).boxes)
        # Whoever has not moved is still there, whatever the network makes of them this time.
        self._known = Proposals.joined([found, known[still & (known.scores >= params.min_score)]]).distinct(params)
        return self._known

    def _survey(self, scan: Scan) -> None:
        """Search for people of every size, and until it is known which way is up, every way round."""
        self._survey_due = scan.frame.time + self._survey_wait
        self._survey_wait = min(2 * self._survey_wait, MAX_SURVEY_WAIT_S)
        levels, sure_score = self._scale.survey_levels, self._params.sure_score
        if self._turn_evidence.max() < TURN_EVIDENCE:
            middle = levels[len(levels) // 2]
            for turns in range(4):
                found = self._moving(scan, self._search(scan, middle, middle.region, turns), sure_score)
                standing = (found.feet - centres(found.boxes)) @ DOWN[turns] > 0.35 * longer_sides(found.boxes)
                self._turn_evidence[turns] += found.scores[standing].sum()
            best = int(self._turn_evidence.argmax())
            self._turns = best if self._turn_evidence[best] > TURN_FACTOR * self._turn_evidence[0] + TURN_LEAD else 0
        found = self._search_all(scan, [(level, level.region) for level in levels])
        self._scale.learn(self._moving(scan, found, sure_score).boxes)

    def _moving(self, scan: Scan, found: Proposals, min_score: float) -> Proposals:
        """Return those that reach a score and differ from the empty scene, as a poster does not."""
        sure = found[found.scores >= min_score]
        change = means_within(scan.change, sure.boxes * scan.shrink)
        return sure[change > self._params.foreground_change]

    def _search_all(self, scan: Scan, windows: list[tuple[ScaleLevel, Floats]]) -> Proposals:
        return Proposals.joined([self._search(scan, *one, self._turns) for one in windows]).distinct(self._params)

    def _search(self, scan: Scan, level: ScaleLevel, window: Floats, turns: int) -> Proposals:
        """Return the people of the level's sizes who are wholly in a window of the frame."""
        frame, corner = scan.frame, np.array(scan.frame.luma.shape[::-1])
        left, top, right, bottom = (2 * round(side / 2) for side in window.tolist())
        size = input_size((right - left) * level.zoom, (bottom - top) * level.zoom)
        luma = frame.luma[top:bottom, left:right]
        chroma = frame.chroma[:, top // 2 : bottom // 2, left // 2 : right // 2]
        halves = np.stack([_resized(plane, (size[0] // 2, size[1] // 2)) for plane in chroma])
        planes = as_picture(_resized(luma, size), halves, cv2.COLOR_YUV2RGBA_I420)
        planes[..., -1] = cv2.resize(crop(scan.change, np.array([left, top, right, bottom]) * scan.shrink), size)
        found = find_people(planes, self._weights, turns, self._params)
        cut = np.array([left > 0, top > 0, right < corner[0], bottom < corner[1]])
        whole = ~(cut & (np.hstack([found.boxes[:, :2], size - found.boxes[:, 2:]]) < 3)).any(axis=1)
        found = found.mapped(np.divide(luma.shape[::-1], size), np.array([left, top]))
        sizes = longer_sides(found.boxes)
        return found[whole & (sizes >= level.smallest) & (sizes <= level.largest)]


def _resized(plane: Image, size: tuple[int, int]) -> Image:
    while min(plane.shape[1] / size[0], plane.shape[0] / size[1]) >= 2:  # interpolation alone would skip pixels
        plane = cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2))
    return cv2.resize(plane, size)
