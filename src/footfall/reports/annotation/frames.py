"""The annotated pictures of one source: over its video, or else over its empty scene."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

import cv2
import numpy as np

from footfall.detection.person_network import find_anyone
from footfall.pipeline.replay import replay_pictures
from footfall.reports.annotation.track_index import Presence, TrackIndex
from footfall.result import Result
from footfall.scene.extent import drawing_extent
from footfall.scene.zones import Scene
from footfall.types import Floats, Footage, Image, Ints, Span
from footfall.video.clock import MAX_FRAME_GAP_S
from footfall.video.privacy import obscure_everyone
from footfall.video.stills import decode_picture, empty_scene

Colour = tuple[int, int, int]  # blue, green, red

# The Okabe-Ito colours, which colour-blind viewers can tell apart.
SKY, ORANGE, GREEN, PINK = (233, 180, 86), (0, 159, 230), (115, 158, 0), (167, 121, 204)
YELLOW, RED, WHITE, GREY, BLACK = (66, 228, 240), (0, 94, 213), (255, 255, 255), (175, 175, 175), (25, 20, 17)
REGIME_COLOURS = {"left": SKY, "right": PINK, "up": GREEN, "down": RED, "stopped": YELLOW}
ZONE_COLOURS = {"entrance": GREEN, "window": ORANGE}
MAX_LABELS = 25  # in one picture; a larger crowd would be hidden by them
FONT = cv2.FONT_HERSHEY_SIMPLEX

MAX_PIXELS = 1280 * 720
MIN_SIDE = 640  # a smaller picture is enlarged, so that its labels can be read
DRAWN_SIDE, DRAWN_RATE, GROUND = 960, 10, 70  # where there is no video
DETECT_EVERY_S = 0.5  # whoever moves too fast for this is blurred as a change of the scene
KEPT_DETECTIONS = 6  # of the latest runs, as the network overlooks someone now and then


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


class FrameAnnotator:
    """Makes the annotated frames of one source, within a span of its seconds."""

    def __init__(self, result: Result, footage: Footage, span: Span, blur: bool) -> None:
        self._footage, self._blur, self._tracks = footage, blur, TrackIndex(result, footage, span)
        self._scene = result.project.camera(footage.camera).scene.fitted_to(footage.size)
        self._filmed = bool(footage.parts) and all(part.path for part in footage.parts)
        points = np.empty((0, 2)) if footage.size else result.tracks.filter(source=footage.name)["x", "y"].to_numpy()
        self._origin, self._extent, on_picture = drawing_extent(self._scene, points)
        scale = DRAWN_SIDE / float(self._extent.max())
        if self._filmed:
            scale = min(math.ceil(MIN_SIDE / self._extent.max()), math.sqrt(MAX_PIXELS / self._extent.prod()))
        elif not on_picture:  # room for the counts
            self._extent = np.maximum(self._extent, 0.6 * self._extent.max())
        self._size = [max(2 * round(side * scale / 2), 16) for side in self._extent.tolist()]
        ground = empty_scene(result, footage, blur) if on_picture else None
        self._ground = cv2.resize(np.full((1, 1, 3), GROUND, np.uint8) if ground is None else ground, self._size)

    def frames(self, start: float, end: float, rate: int, marked: int | None = None) -> Iterator[tuple[float, Image]]:
        """Yield each frame's seconds from `start`, beginning at 0, and its picture. Missing footage gets a notice."""
        last = -math.inf
        for time, picture in self._filmed_pictures(start, end, rate) if self._filmed else self._drawn(start, end):
            if time - max(last, start) > MAX_FRAME_GAP_S:
                yield max(last + 1 / rate - start, 0.0), self._blank()
                last = start
            if time - last > 0.002:  # timestamps count milliseconds
                yield time - start if last > -math.inf else 0.0, self._annotated(picture, time, marked)
                last = time
        if end - max(last, start) > MAX_FRAME_GAP_S or last == -math.inf:
            yield max(last + 1 / rate - start, 0.0), self._blank()
            yield max(end - start - 1 / rate, 1 / rate), self._blank()

    def _filmed_pictures(self, start: float, end: float, rate: int) -> Iterator[tuple[float, Image]]:
        """Yield the video's frames. The blur covers the tracks, and anyone else whom the network has lately seen."""
        view, detected, detected_at = (
            decode_picture(self._footage.view),
            deque[Floats](maxlen=KEPT_DETECTIONS),
            -math.inf,
        )
        for time, picture in replay_pictures(self._footage, start, end, MAX_PIXELS, rate):
            if self._blur:
                if time - detected_at >= DETECT_EVERY_S:
                    detected.append(find_anyone(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)))
                    detected_at = time
                scale = np.tile(picture.shape[1::-1] / self._extent, 2)
                usual = self._tracks.usual_length * scale[1] or picture.shape[0] / 4
                obscure_everyone(picture, np.vstack([self._tracks.boxes(time) * scale, *detected]), view, usual)
            yield time, cv2.resize(picture, self._size)

    def _drawn(self, start: float, end: float) -> Iterator[tuple[float, Image]]:
        time = start
        while time < end:
            if not any(first <= time < last for first, last in self._footage.missing):
                yield time, self._ground.copy()
            time += 1.0 if self._tracks.is_empty(time) else 1 / DRAWN_RATE

    def _annotated(self, picture: Image, time: float, marked: int | None) -> Image:
        overlay = Overlay(picture, self._origin, self._extent)
        overlay.zones(self._scene)
        moment = f"{self._footage.clock_at(time):%Y-%m-%d %H:%M:%S}" if self._footage.clock else None
        overlay.footer(moment or str(timedelta(seconds=int(max(time, 0)))), self._tracks.counts(time))
        overlay.people(self._tracks.present(time), marked)
        return picture

    def _blank(self) -> Image:
        picture = np.full_like(self._ground, GROUND)
        Overlay(picture, self._origin, self._extent).notice("No footage")
        return picture
