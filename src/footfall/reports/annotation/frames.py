"""The annotated pictures of one source: over its video, or else over its empty scene."""

import math
from collections.abc import Iterator
from datetime import timedelta

import cv2
import numpy as np

from footfall.pipeline.replay import pictures
from footfall.reports.annotation.bystanders import Bystanders
from footfall.reports.annotation.labels import Cast
from footfall.reports.annotation.overlay import Overlay
from footfall.result import Result
from footfall.scene.extent import frame_round
from footfall.types import Footage, Image, Span
from footfall.video.clock import HOLE_S
from footfall.video.privacy import obscure_everyone
from footfall.video.stills import decoded, empty_scene

MAX_PIXELS = 1280 * 720
MIN_SIDE = 640  # a smaller picture is enlarged, so that its labels can be read
DRAWN_SIDE, DRAWN_RATE, GROUND = 960, 10, 70  # where there is no video


class Film:
    def __init__(self, result: Result, footage: Footage, span: Span, blur: bool) -> None:
        self._footage, self._blur, self._cast = footage, blur, Cast(result, footage, span)
        self._scene, self._view = (
            result.project.camera(footage.camera).scene.fitted_to(footage.size),
            decoded(footage.view),
        )
        self._filmed = bool(footage.parts) and all(part.path for part in footage.parts)
        points = (
            result.tracks.filter(source=footage.name)["x", "y"].to_numpy() if not footage.size else np.empty((0, 2))
        )
        self._origin, self._extent, on_picture = frame_round(self._scene, points)
        scale = DRAWN_SIDE / self._extent.max()
        if self._filmed:
            scale = min(math.ceil(MIN_SIDE / self._extent.max()), math.sqrt(MAX_PIXELS / self._extent.prod()))
        else:  # room for the counts
            self._extent = self._extent if on_picture else np.maximum(self._extent, 0.6 * self._extent.max())
        self._size = [max(2 * round(side * scale / 2), 16) for side in self._extent.tolist()]
        ground = empty_scene(result, footage, blur) if on_picture else None
        self._ground = cv2.resize(np.full((1, 1, 3), GROUND, np.uint8) if ground is None else ground, self._size)

    def frames(self, start: float, end: float, rate: int, marked: int | None = None) -> Iterator[tuple[float, Image]]:
        """Times from `start`, and pictures. The first is at 0, and missing footage is said to be missing."""
        last = -math.inf
        for time, picture in self._filmed_pictures(start, end, rate) if self._filmed else self._drawn(start, end):
            if time - max(last, start) > HOLE_S:
                yield max(last + 1 / rate - start, 0.0), self._blank()
                last = start
            if time - last > 0.002:  # timestamps count milliseconds
                yield time - start if last > -math.inf else 0.0, self._annotated(picture, time, marked)
                last = time
        if end - max(last, start) > HOLE_S or last == -math.inf:
            yield max(last + 1 / rate - start, 0.0), self._blank()
            yield max(end - start - 1 / rate, 1 / rate), self._blank()

    def _filmed_pictures(self, start: float, end: float, rate: int) -> Iterator[tuple[float, Image]]:
        bystanders = Bystanders()
        for time, picture in pictures(self._footage, start, end, MAX_PIXELS, rate):
            if self._blur:
                scale = np.tile(picture.shape[1::-1] / self._extent, 2)
                usual = self._cast.usual_length * scale[1] or picture.shape[0] / 4
                boxes = np.vstack([self._cast.boxes(time) * scale, bystanders.boxes(time, picture)])
                obscure_everyone(picture, boxes, self._view, usual)
            yield time, cv2.resize(picture, self._size)

    def _drawn(self, start: float, end: float) -> Iterator[tuple[float, Image]]:
        time = start
        while time < end:
            if not any(first <= time < last for first, last in self._footage.missing):
                yield time, self._ground.copy()
            time += 1.0 if self._cast.is_empty(time) else 1 / DRAWN_RATE

    def _annotated(self, picture: Image, time: float, marked: int | None) -> Image:
        overlay = Overlay(picture, self._origin, self._extent)
        overlay.zones(self._scene)
        moment = f"{self._footage.clock_at(time):%Y-%m-%d %H:%M:%S}" if self._footage.clock else None
        overlay.footer(moment or str(timedelta(seconds=int(max(time, 0)))), self._cast.counts(time))
        overlay.people(self._cast.present(time), marked)
        return picture

    def _blank(self) -> Image:
        picture = np.full_like(self._ground, GROUND)
        Overlay(picture, self._origin, self._extent).notice("No footage")
        return picture
