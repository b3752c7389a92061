"""Convert decoded pictures to frames: upright, as players show them, and all of one size."""

import math
from functools import partial
from typing import cast

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from footfall.compiled import kernel
from footfall.types import Frame, Image

ANALYSIS_RATE = 10.0  # frames a second; a walker moves a third of their width between frames
ANALYSIS_PIXELS = 120_000
DETECTION_PIXELS = 1_000_000  # 720p is kept whole, and 1080p is halved
MAX_PIXELS = 8192 * 8192
SQUARE_ENOUGH = 1.15  # the pixels of PAL and NTSC are within this, and every tool takes them for square
_PLANAR = ("yuv420p", "yuvj420p")
_TO_STUDIO_RANGE = [np.linspace(16, top, 256).round().astype(np.uint8) for top in (235, 240, 240)]


def as_picture(luma: Image, chroma: Image, order: int = cv2.COLOR_YUV2BGR_I420) -> Image:
    """Return a frame's YUV 4:2:0 planes as one (height, width, 3) picture, BGR unless `order` says otherwise."""
    return cv2.cvtColor(np.concatenate([luma.ravel(), chroma.ravel()]).reshape(-1, luma.shape[1]), order)


def _planes(picture: av.VideoFrame) -> list[Image]:
    """Return views of the Y, U and V of a planar picture."""
    return [
        np.ndarray((plane.height, plane.width), np.uint8, cast(bytes, plane), strides=(plane.line_size, 1))
        for plane in picture.planes
    ]


def shrunk(plane: Image, factor: int) -> Image:
    """Return a plane shrunk by a power of two. OpenCV is quick only at halving, so quarters have their own kernel."""
    while factor > 1:
        step = min(factor, 4)
        height, width = (side // step for side in plane.shape)
        whole, factor = plane[: step * height, : step * width], factor // step
        if step == 4:
            plane = quartered(whole.view(np.uint32))
        else:
            plane = cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)
    return plane


@kernel
def quartered(words: Image) -> Image:
    """Return the mean of each 4×4 pixels. Each 32-bit word holds four pixels of a row."""
    means, odd = np.empty((len(words) // 4, words.shape[1]), np.uint8), np.uint32(0x00FF00FF)
    sums = np.empty(words.shape[1], np.uint32)
    for y in range(len(means)):
        sums[:] = 0
        for row in range(4 * y, 4 * y + 4):
            line = np.ascontiguousarray(words[row])
            for x in range(len(sums)):
                sums[x] += (line[x] & odd) + ((line[x] >> np.uint32(8)) & odd)
        for x in range(len(sums)):
            means[y, x] = ((sums[x] & np.uint32(0xFFFF)) + (sums[x] >> np.uint32(16)) + np.uint32(8)) >> np.uint32(4)
    return means


class FrameConverter:
    """Makes frames of about `pixels` at most. The `first` picture settles their shape, and later ones are scaled to it.

    `size` is the source's upright width and height, with square pixels.
    """

    def __init__(self, first: av.VideoFrame, pixels: int = ANALYSIS_PIXELS, pixel_aspect: float = 1.0) -> None:
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        self._row_step, self._column_step = (-1 if term < 0 else 1 for term in ((b, c) if self._transposed else (d, a)))
        stretch = pixel_aspect if SQUARE_ENOUGH < max(pixel_aspect, 1 / pixel_aspect) <= 4 else 1
        width, height = round(first.width * stretch), first.height
        self.size = (height, width) if self._transposed else (width, height)
        shrink = min(1.0, math.sqrt(pixels / (width * height)))
        # A whole ratio keeps the picture sharper. For a large picture, any other costs more than decoding it.
        if (whole := 1 / math.ceil(1 / shrink)) > 0.85 * shrink or pixels >= DETECTION_PIXELS:
            shrink = whole
        self._width, self._height = (max(16, 2 * round(side * shrink / 2)) for side in (width, height))
        self._reformat = partial(VideoReformatter().reformat, format="yuv420p", interpolation="AREA", threads=1)

    def frame(self, picture: av.VideoFrame, time: float, number: int = 0) -> Frame:
        """Return a picture as the frame of this time, in seconds, and this number in the source."""
        luma, *chroma = self._scaled(picture)
        return Frame(time, self._upright(luma), self._upright(np.stack(chroma)), number)

    def _scaled(self, picture: av.VideoFrame) -> list[Image]:
        width, height = self._width, self._height
        full_range = picture.color_range == ColorRange.JPEG or picture.format.is_rgb
        if picture.format.name not in _PLANAR or min(picture.width / width, picture.height / height) < 2:
            source, target = (ColorRange.JPEG, ColorRange.MPEG) if full_range else (None, None)
            small = self._reformat(picture, width, height, src_color_range=source, dst_color_range=target)
            return [plane.copy() for plane in _planes(small)]
        # Averaging whole blocks is several times quicker than FFmpeg, and leaves little for interpolation to miss.
        factor = 1 << int(math.log2(min(picture.width / width, picture.height / height)))
        planes = [shrunk(plane, factor) for plane in _planes(picture)]
        sizes = [(width, height), *[(width // 2, height // 2)] * 2]
        planes = [cv2.resize(plane, size) for plane, size in zip(planes, sizes, strict=True)]
        return list(map(cv2.LUT, planes, _TO_STUDIO_RANGE, strict=True)) if full_range else planes

    def _upright(self, plane: Image) -> Image:
        turned = plane.swapaxes(-1, -2) if self._transposed else plane
        return np.ascontiguousarray(turned[..., :: self._row_step, :: self._column_step])
