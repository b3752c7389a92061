"""Tell whether anything stirs: between two pictures, or in one H.264 frame that is decoded on its own.

A predicted frame that is decoded without the frames before it comes out as plain grey, but for what the encoder had to
add. That, and its motion vectors, show where something moved, at the cost of one frame instead of all that lead to it.
Pictures here are about 480×270, where the smallest person who can be followed is 12 pixels tall.
"""

import math
from typing import NamedTuple

import av
import cv2
import numpy as np

from footfall.compiled import kernel
from footfall.types import Bools, Image, Ints
from footfall.video.shaping import planes_of, shrunk

PIXELS = 250_000  # at most
PATCH = (2, 4)  # a piece of the smallest torso
LEAST_CHANGE = 5  # grey levels over a patch; the detector sees nothing fainter
FAINT, PLAIN = 2.6, 6.0  # what the encoder added over a patch: a trace that needs confirming, and one that does not
BLOCK = 16  # pixels that share a motion vector
LEAST_SHIFT = 0.55  # pixels from one frame to the next. Stray vectors grow more slowly over several than true ones.
ALIKE = 0.35  # of its length, between two vectors of one body
RARE = (0, 15, 70, 1 << 30)  # by repeats: the most vectors of that length among which one counts as recurring
MOST_UNPREDICTED = 0.45  # of the blocks. They say nothing about motion, and heavy noise makes many.
CAPTION_BAND, CAPTION_HEIGHT = 0.12, 0.045  # of the picture: a camera's clock is too low to be a person
CAPTION_REACH = (3, 13)  # blocks: the digits beside one that has changed will change too


class Traces(NamedTuple):
    """For each block."""

    added: Image
    shift: Image  # complex; 0 unless three blocks in a row agree

    @property
    def blank(self) -> bool:
        return not (self.added.any() or self.shift.any())


def persists(traces: Traces, earlier: list[Traces]) -> bool:
    """Whether a trace is plain, or recurs more often than noise would. Noise is new in every frame."""
    nearby = (cv2.dilate(one.added, np.ones((3, 3), np.uint8)) for one in earlier)
    if traces.added.max() > PLAIN or any(np.minimum(traces.added, added).any() for added in nearby):
        return True
    repeats, lengths = repeats_of(traces, earlier), np.abs(traces.shift[traces.shift != 0])
    as_long = len(lengths) - np.searchsorted(np.sort(lengths), (1 - ALIKE) * lengths)
    return bool((as_long <= np.take(RARE, repeats)).any())


def repeats_of(traces: Traces, earlier: list[Traces]) -> Ints:
    """For each vector, how many of the earlier frames have it too, in that block or the next."""
    rows, columns = np.nonzero(traces.shift)
    own, around = traces.shift[rows, columns], (rows + np.c_[[1, 0, 2, 1, 1]], columns + np.c_[[1, 1, 1, 0, 2]])
    matches = (np.abs(np.pad(one.shift, 1)[around] - own) < ALIKE * np.abs(own) for one in earlier)
    return sum((match.any(axis=0) for match in matches), np.zeros(len(own), int))


def _factor(picture: av.VideoFrame) -> int:
    return 1 << max(math.ceil(math.log(picture.width * picture.height / PIXELS, 4)), 0)


def reduced(picture: av.VideoFrame) -> list[Image]:
    """Luma, and chroma at half its size."""
    return [shrunk(plane, _factor(picture)) for plane in planes_of(picture)]


def compare(one: list[Image], other: list[Image]) -> tuple[bool, Bools]:
    """Whether two reduced pictures differ in more than their captions, and where the luma's captions changed."""
    if one[0].shape != other[0].shape:
        return True, np.zeros(other[0].shape, bool)
    captions = []
    for before, after in zip(one, other, strict=True):
        changed = np.abs(cv2.blur(cv2.subtract(before, after, dtype=cv2.CV_16S), PATCH)) > LEAST_CHANGE
        band = round(CAPTION_BAND * len(changed))
        if changed[band:-band].any() or (changed != (found := _captions(changed, band))).any():
            return True, np.zeros_like(changed)
        captions.append(found)
    return False, captions[0]


def traces_in(picture: av.VideoFrame, captions: Bools | None, reach: float) -> Traces | None:
    """None if the frame cannot tell. `reach` is the number of frames that its vectors span.

    What is beside the captions that `compare` has found is left out.
    """
    if (side_data := picture.side_data.get("MOTION_VECTORS")) is None:
        return None
    vectors, grid = side_data.to_ndarray(), (-(-picture.height // BLOCK), -(-picture.width // BLOCK))
    x, y, along_x, along_y, scale = (
        vectors[name] for name in ("dst_x", "dst_y", "motion_x", "motion_y", "motion_scale")
    )
    shift, predicted = agreed_shifts(x, y, along_x, along_y, scale, *grid, LEAST_SHIFT * math.sqrt(reach))
    if predicted.mean() < 1 - MOST_UNPREDICTED:
        return None
    luma = shrunk(planes_of(picture)[0], _factor(picture))
    most = most_added(luma, predicted, max(round(BLOCK * len(luma) / picture.height), 1))
    counted = np.ones(grid, bool)
    if captions is not None:
        blocks = cv2.resize(captions.astype(np.float32), grid[::-1], interpolation=cv2.INTER_AREA)
        counted = cv2.dilate(blocks, np.ones(CAPTION_REACH)) == 0
    return Traces(most * (counted & (most > FAINT)), shift * counted)


@kernel
def agreed_shifts(
    x: Ints, y: Ints, along_x: Ints, along_y: Ints, scale: Ints, rows: int, columns: int, least: float
) -> tuple[Image, Bools]:
    """For each block: the mean vector of it and two neighbours in a line, where they move as one; and if it has one."""
    shift, predicted = np.zeros((rows + 2, columns + 2), np.complex64), np.zeros((rows, columns), np.bool_)
    for i in range(len(x)):
        row, column = min(max(y[i] // BLOCK, 0), rows - 1), min(max(x[i] // BLOCK, 0), columns - 1)
        shift[row + 1, column + 1], predicted[row, column] = complex(along_x[i] / scale[i], along_y[i] / scale[i]), True
    agreed = np.zeros((rows, columns), np.complex64)
    for row in range(1, rows + 1):
        for column in range(1, columns + 1):
            for down in range(2 if shift[row, column] else 0):
                three = shift[row - down, column - 1 + down], shift[row, column], shift[row + down, column + 1 - down]
                mean = (three[0] + three[1] + three[2]) / 3
                apart = max(abs(three[0] - mean), abs(three[1] - mean), abs(three[2] - mean))
                if abs(mean) >= least and apart <= ALIKE * abs(mean):
                    agreed[row - 1, column - 1] = mean
    return agreed, predicted


def most_added(luma: Image, predicted: Bools, side: int) -> Image:
    """The furthest from grey that any patch of each block is. Only predicted blocks start out grey."""
    canvas: Image = np.zeros((len(predicted) * side, predicted.shape[1] * side), np.uint8)
    shown = luma[: len(canvas), : canvas.shape[1]]
    canvas[: len(shown), : shown.shape[1]] = cv2.absdiff(shown, np.full_like(shown, 128))
    canvas *= cv2.resize(predicted.view(np.uint8), canvas.shape[::-1], interpolation=cv2.INTER_NEAREST)
    sums = cv2.boxFilter(canvas, -1, PATCH, normalize=False)
    most = cv2.dilate(sums, np.ones((side, side), np.uint8), anchor=(0, 0))[::side, ::side]
    return most / np.float32(math.prod(PATCH))


def _captions(changed: Bools, band: int) -> Bools:
    if not changed.any():
        return changed
    height = len(changed)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(changed.view(np.uint8))
    top, tall = boxes[:, cv2.CC_STAT_TOP], boxes[:, cv2.CC_STAT_HEIGHT]
    caption = (tall <= CAPTION_HEIGHT * height) & ((top + tall <= band) | (top >= height - band))
    return changed & caption[labels.astype(np.intp)]
