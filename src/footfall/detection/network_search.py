"""Search frames with the package's network, at the right scale and only where they have changed."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from footfall.boxes import areas, centres, longer_sides
from footfall.detection.attention import windows_round
from footfall.detection.confidence import ScoreCalibration
from footfall.detection.person_network import MIN_SCORE, find_people, input_size
from footfall.detection.proposals import NO_PROPOSALS, Proposals
from footfall.detection.scale import Level, ScaleCalibration
from footfall.detection.search import IDLE_LOOK_S, Scan
from footfall.types import CLEAR_SCORE, FAINT_SCORE, Floats, Image
from footfall.video.colour import as_picture

FULL_LOOK_S = 3.0  # between two looks at the whole picture, while anything moves
SURVEY_BACK_OFF, MAX_SURVEY_WAIT_S = 2.0, 60.0  # each wait for a survey is so many times the last, from a second
SURE_SCORE, MOVED_CHANGE = 0.6, 70  # of the boxes that show how large people are, and which way up
DOWN = ((0, 1), (-1, 0), (0, -1), (1, 0))  # in a picture that needs so many quarter turns
TURN_EVIDENCE, TURN_FACTOR, TURN_LEAD = 6.0, 2.0, 1.0  # summed scores that settle it; what a turn needs to win
COSTLY_PIXELS = 300_000
FADING = 0.8  # of the score of someone who has not moved, each time that the network overlooks them


class NetworkSearch:
    sees_fixtures = True

    def __init__(self, weights: Path, every_frame: bool) -> None:
        self.costly, self._confidence = False, ScoreCalibration()
        self._weights, self._every_frame, self._known = weights, every_frame, NO_PROPOSALS
        self._looked_at, self._survey_due, self._survey_wait = -math.inf, -math.inf, 1.0
        self._turns, self._turn_evidence = 0, np.zeros(4)  # quarter turns that set the picture upright

    def prepare(self, opening: list[Scan]) -> None:
        height, width = opening[0].frame.luma.shape
        self._scale = ScaleCalibration((width, height))
        for scan in opening:
            self._survey(scan)

    def find(self, scan: Scan) -> Proposals:
        time, known, attention = scan.frame.time, self._known, scan.attention
        still = ~attention.has_changed(known.boxes)
        changed = attention.changed_boxes(min(self._scale.usual_size, *(one.largest for one in self._scale.levels)))
        if len(changed) and time >= self._survey_due:
            self._survey(scan)
        wanted = np.vstack([changed, known.boxes[~still & (known.scores >= FAINT_SCORE)]])
        whole = self._every_frame or time - self._looked_at >= (FULL_LOOK_S if len(changed) else IDLE_LOOK_S)
        if not (whole or len(wanted)):
            self._known = known[still]
            return self._known
        looks = [
            (level, window)
            for level in self._scale.levels
            for window in ([level.region] if whole else windows_round(wanted, level, self._scale.usual_size))
        ]
        found = Proposals.joined([self._look(scan, level, window, self._turns) for level, window in looks]).distinct()
        self._confidence.learn(_moving(scan, found, CLEAR_SCORE).scores)
        found = self._confidence.corrected(found)
        attention.mark_seen()
        self.costly = sum(float(areas(window)) * level.zoom**2 for level, window in looks) > COSTLY_PIXELS
        if whole:
            self._looked_at = time
            self._scale.learn(_moving(scan, found).boxes)
        # Whoever has not moved is still there, whatever the network makes of them this time.
        kept = replace(known, scores=known.scores * (FADING if whole else 1))
        self._known = Proposals.joined([found, kept[still & (kept.scores >= MIN_SCORE)]]).distinct()
        return self._known

    def _survey(self, scan: Scan) -> None:
        """Look for people of every size, and until it is known which way is up, every way round."""
        self._survey_due = scan.frame.time + self._survey_wait
        self._survey_wait = min(SURVEY_BACK_OFF * self._survey_wait, MAX_SURVEY_WAIT_S)
        if self._turn_evidence.max() < TURN_EVIDENCE:
            level = self._scale.survey[len(self._scale.survey) // 2]
            for turns in range(4):
                found = _moving(scan, self._look(scan, level, level.region, turns))
                standing = (found.feet - centres(found.boxes)) @ DOWN[turns] > 0.35 * longer_sides(found.boxes)
                self._turn_evidence[turns] += found.scores[standing].sum()
            best = int(self._turn_evidence.argmax())
            self._turns = best if self._turn_evidence[best] > TURN_FACTOR * self._turn_evidence[0] + TURN_LEAD else 0
        found = Proposals.joined([self._look(scan, level, level.region, self._turns) for level in self._scale.survey])
        self._scale.learn(_moving(scan, found.distinct()).boxes)

    def _look(self, scan: Scan, level: Level, window: Floats, turns: int) -> Proposals:
        """The people of the level's sizes who are wholly in a window of the frame."""
        frame, corner = scan.frame, np.array(scan.frame.luma.shape[::-1])
        left, top, right, bottom = (2 * round(side / 2) for side in window.tolist())
        size = input_size((right - left) * level.zoom, (bottom - top) * level.zoom)
        luma = frame.luma[top:bottom, left:right]
        chroma = frame.chroma[:, top // 2 : bottom // 2, left // 2 : right // 2]
        halves = np.stack([_resized(plane, (size[0] // 2, size[1] // 2)) for plane in chroma])
        picture = as_picture(_resized(luma, size), halves, cv2.COLOR_YUV2RGB_I420)
        change = cv2.resize(scan.change_within(np.array([left, top, right, bottom])), size)
        found = find_people(picture, change, self._weights, turns)
        cut = np.array([left > 0, top > 0, right < corner[0], bottom < corner[1]])
        whole = ~(cut & (np.hstack([found.boxes[:, :2], size - found.boxes[:, 2:]]) < 3)).any(axis=1)
        found = found.mapped(np.divide(luma.shape[::-1], size), np.array([left, top]))
        sizes = longer_sides(found.boxes)
        return found[whole & (sizes >= level.smallest) & (sizes <= level.largest)]


def _moving(scan: Scan, found: Proposals, min_score: float = SURE_SCORE) -> Proposals:
    """Those that stand out from the empty scene. A poster may be of any size, and get any score."""
    sure = found[found.scores >= min_score]
    return sure[np.array([cv2.mean(scan.change_within(box))[0] > MOVED_CHANGE for box in sure.boxes], bool)]


def _resized(plane: Image, size: tuple[int, int]) -> Image:
    while min(plane.shape[1] / size[0], plane.shape[0] / size[1]) >= 2:  # interpolation alone would skip pixels
        plane = cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2))
    return cv2.resize(plane, size)
