"""Thumbnails: a small picture of one person."""

import cv2
import numpy as np

from footfall.types import Floats, Frame, Image
from footfall.video.converter import as_picture
from footfall.video.privacy import obscure
from footfall.video.stills import decode_picture

SIZE, BLURRED_SIZE = (64, 96), (32, 48)


def make_thumbnail(source_size: tuple[int, int], blur: bool, frame: Frame, box: Floats) -> bytes:
    """Return a JPEG of what is round a box in the source's pixels. Blurring covers all of it, and so any bystander."""
    left, top, right, bottom = box * np.tile(np.divide(frame.luma.shape[::-1], source_size), 2)
    step = 1.15 * max((right - left) / SIZE[0], (bottom - top) / SIZE[1])
    corner = (np.array([left + right, top + bottom]) - step * np.array(SIZE)) / 2
    # Only the part that is needed is converted, as in a crowd the whole frame would be, for everyone.
    limit = np.array(frame.chroma.shape[:0:-1])
    x, y = near = (corner // 2).clip(0, limit - 1).astype(int)
    far_x, far_y = ((corner + step * np.array(SIZE)) // 2 + 2).clip(near + 1, limit).astype(int)
    part = as_picture(frame.luma[2 * y : 2 * far_y, 2 * x : 2 * far_x], frame.chroma[:, y:far_y, x:far_x])
    placing = np.column_stack([step * np.eye(2), corner - 2 * near])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    picture = cv2.warpAffine(part, placing, SIZE, None, flags, cv2.BORDER_REPLICATE)
    return _encoded(picture, blur)


def blurred(thumbnail: bytes) -> bytes:
    """Return a thumbnail blurred. One that is blurred already, as its smaller size shows, comes back as it is."""
    picture = decode_picture(thumbnail)
    return b"" if picture is None else thumbnail if picture.shape[1::-1] == BLURRED_SIZE else _encoded(picture, True)


def _encoded(picture: Image, blur: bool) -> bytes:
    if blur:
        picture = cv2.resize(picture, BLURRED_SIZE, interpolation=cv2.INTER_AREA)
        obscure(picture, np.array([0.0, 0.0, *BLURRED_SIZE]))
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1].tobytes()
