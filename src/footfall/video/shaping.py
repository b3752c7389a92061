"""From decoded pictures to frames: upright, as players show them, and all of one size."""

import math

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from footfall.types import Frame, Image

ANALYSIS_RATE = 10.0  # a walker moves a third of their width between frames
ANALYSIS_PIXELS = 120_000
MAX_PIXELS = 8192 * 8192
SQUARE_ENOUGH = 1.15  # the pixels of PAL and NTSC are within this, and every tool takes them for square


class Shaper:
    """The first picture settles the shape. Later ones are scaled to it, whatever their own size."""

    def __init__(self, first: av.VideoFrame, pixels: int = ANALYSIS_PIXELS, pixel_aspect: float = 1.0) -> None:
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        self._row_step, self._column_step = (-1 if term < 0 else 1 for term in ((b, c) if self._transposed else (d, a)))
        stretch = pixel_aspect if SQUARE_ENOUGH < max(pixel_aspect, 1 / pixel_aspect) <= 4 else 1
        width, height = round(first.width * stretch), first.height
        self.size = (height, width) if self._transposed else (width, height)
        shrink = min(1.0, math.sqrt(pixels / (width * height)))
        if shrink < 1 and (whole := 1 / math.ceil(1 / shrink)) > 0.85 * shrink:
            shrink = whole  # a whole ratio keeps the picture sharper
        self._width, self._height = (max(16, 2 * round(side * shrink / 2)) for side in (width, height))
        self._reformatter = VideoReformatter()

    def frame(self, picture: av.VideoFrame, time: float, number: int = 0) -> Frame:
        width, height = self._width, self._height
        full_range = picture.color_range == ColorRange.JPEG or picture.format.is_rgb
        small = self._reformatter.reformat(
            picture,
            width,
            height,
            "yuv420p",
            interpolation="AREA",
            src_color_range=ColorRange.JPEG if full_range else None,
            dst_color_range=ColorRange.MPEG if full_range else None,
            threads=1,
        )
        planes = small.to_ndarray().ravel()
        luma, chroma = planes[: width * height].reshape(height, width), planes[width * height :]
        return Frame(time, self._upright(luma), self._upright(chroma.reshape(2, height // 2, width // 2)), number)

    def _upright(self, plane: Image) -> Image:
        turned = plane.swapaxes(-1, -2) if self._transposed else plane
        return np.ascontiguousarray(turned[..., :: self._row_step, :: self._column_step])
