"""What is drawn on one picture: zones, boxes, trails, labels and the running counts."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from footfall.reports.annotation.track_index import Presence
from footfall.scene.zones import Scene
from footfall.types import Floats, Image, Ints

Colour = tuple[int, int, int]  # blue, green, red

# The Okabe-Ito colours, which colour-blind viewers can tell apart.
SKY, ORANGE, GREEN, PINK = (233, 180, 86), (0, 159, 230), (115, 158, 0), (167, 121, 204)
YELLOW, RED, WHITE, GREY, BLACK = (66, 228, 240), (0, 94, 213), (255, 255, 255), (175, 175, 175), (25, 20, 17)
REGIME_COLOURS = {"left": SKY, "right": PINK, "up": GREEN, "down": RED, "stopped": YELLOW}
ZONE_COLOURS = {"entrance": GREEN, "window": ORANGE}
MAX_LABELS = 25  # in one picture; a larger crowd would be hidden by them
FONT = cv2.FONT_HERSHEY_SIMPLEX


class Overlay:
    """Draws on a BGR picture, in place. `origin` and `extent` are the part of the source's plane that it shows."""

    def __init__(self, picture: Image, origin: Floats, extent: Floats) -> None:
        self._picture, self._origin = picture, origin
        self._height, self._width = picture.shape[:2]
        self._scale = np.array([self._width, self._height]) / extent
        self._font_size = max(self._width, self._height) / 1900 + 0.08
        self._line = round(36 * self._font_size)  # of text

    def zones(self, scene: Scene) -> None:
        for zone in scene.zones:
            points, colour = self._placed(np.array(zone.points)), ZONE_COLOURS.get(zone.kind, GREY)
            cv2.polylines(self._picture, [points], not zone.line, colour, 2 if zone.line else 1, cv2.LINE_AA)

    def people(self, people: Sequence[Presence], marked: int | None) -> None:
        """Draw each person. If one is `marked`, by their id, the others are only outlined."""
        for one in sorted(people, key=lambda one: one.person == marked):
            chosen, wanted = one.person == marked, marked in (None, one.person)
            for regime, points in one.trail if wanted else ():
                colour, placed = REGIME_COLOURS.get(regime, WHITE), self._placed(points)
                cv2.polylines(self._picture, [placed], False, colour, 3, cv2.LINE_AA)
                if regime == "stopped":
                    cv2.circle(self._picture, placed[-1].tolist(), 7, colour, -1, cv2.LINE_AA)
            colour, weight = (YELLOW, 3) if chosen else (WHITE if wanted else GREY, 1)
            if one.box is None:
                centre, radius = self._placed(one.feet), 10 if chosen else 5
                cv2.circle(self._picture, centre.tolist(), radius, BLACK, weight + 3, cv2.LINE_AA)
                cv2.circle(self._picture, centre.tolist(), radius, colour, weight + 1, cv2.LINE_AA)
                corner = centre - 10
            else:
                corner, far = self._placed(one.box.reshape(2, 2))
                cv2.rectangle(self._picture, corner.tolist(), far.tolist(), colour, weight)
            if chosen or (wanted and len(people) <= MAX_LABELS):
                self._label(f"{one.person} {', '.join(one.labels)}".strip(), corner, colour)

    def footer(self, moment: str, counts: Mapping[str, int]) -> None:
        band = self._picture[-2 * self._line - 6 :]
        band //= 4
        tally = "   ".join(f"{name} {count}" for name, count in counts.items())
        squeeze = min((self._width - 12) / max(self._width_of(tally), 1), 1)
        self._write(tally, 6, self._height - self._line - 8, WHITE, squeeze)
        x = self._write(f"{moment}    ", 6, self._height - 8, WHITE)
        for regime, colour in REGIME_COLOURS.items():
            x = self._write(f"{regime}  ", x, self._height - 8, colour)

    def notice(self, text: str) -> None:
        self._write(text, (self._width - self._width_of(text)) // 2, self._height // 2, WHITE)

    def _label(self, text: str, corner: Ints, colour: Colour) -> None:
        width = self._width_of(text) + 8
        x, y = int(np.clip(corner[0], 0, max(self._width - width, 0))), int(max(corner[1], self._line))
        cv2.rectangle(self._picture, (x, y - self._line), (x + width, y), colour, -1)
        self._write(text, x + 4, y - self._line // 4, BLACK)

    def _write(self, text: str, x: int, y: int, colour: Colour, squeeze: float = 1.0) -> int:
        cv2.putText(self._picture, text, (x, y), FONT, self._font_size * squeeze, colour, 1, cv2.LINE_AA)
        return x + self._width_of(text)

    def _width_of(self, text: str) -> int:
        return cv2.getTextSize(text, FONT, self._font_size, 1)[0][0]

    def _placed(self, points: Floats) -> Ints:
        return ((points - self._origin) * self._scale).clip(-30_000, 30_000).round().astype(np.int32)
