"""Decodes and blurs the stored still pictures of a scene."""

import cv2
import numpy as np
import polars as pl

from footfall.result import Result
from footfall.types import Footage, Image
from footfall.video.privacy import obscure

OPENING_S = 20.0  # the view is learnt from this much of a video
MIN_STAND_S = 5.0
PHOTOGRAPH_BODIES = 9  # a user's picture is blurred as if so many people, one above the other, would fill it


def decode_picture(picture: bytes | None) -> Image | None:
    """Return an encoded picture as BGR, or None where there is none or it is damaged."""
    try:
        return cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR) if picture else None
    except cv2.error:
        return None


def photograph(picture: bytes | None, blur: bool = True) -> Image | None:
    """Return the picture that the zones were drawn on. It is blurred all over, as anyone may be anywhere in it."""
    if (image := decode_picture(picture)) is not None and blur:
        obscure(image, np.array([0.0, 0.0, *image.shape[1::-1]]), len(image) / PHOTOGRAPH_BODIES)
    return image


def empty_scene(result: Result, footage: Footage, blur: bool = True) -> Image | None:
    """Return a source's stored view, or else the scene's photograph.

    Whoever stood still early in the video may show in the view, and is blurred.
    """
    if (view := decode_picture(footage.view)) is None:
        camera = result.project.camera(footage.camera)
        return (
            photograph(camera.scene.picture, blur) if camera.scene.picture else decode_picture(camera.calibration.view)
        )
    if blur and footage.size:
        own, lasts = pl.col("source") == footage.name, pl.col("end").clip(None, OPENING_S) - pl.col("start")
        stands = result.segments.filter(own, pl.col("regime") == "stopped", lasts >= MIN_STAND_S)
        early = result.tracks.filter(own, pl.col("time") <= OPENING_S)
        for person, start, end in stands["person_id", "start", "end"].rows():
            standing = early.filter(pl.col("time").is_between(start, end), person_id=person)
            box = standing["left", "top", "right", "bottom"].median().to_numpy()[0]
            if not np.isnan(box).any():
                obscure(view, box * np.tile(np.divide(view.shape[1::-1], footage.size), 2))
    return view
