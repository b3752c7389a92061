"""The picture that zones are drawn on."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from footfall.errors import FootfallError
from footfall.formats.raw import check_file
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.replay import replay_pictures
from footfall.storage.atomic import new_file
from footfall.types import Footage, Image
from footfall.video.privacy import obscure_everyone
from footfall.video.stills import decode_picture

PICTURE_FILE = "studio-picture.jpg"
SHARP_PIXELS, SHARP_S, SHARP_FRAMES = 1280 * 720, 14.0, 7
BOX_LAG_S = 0.3


def read_picture(path: Path) -> Image:
    check_file(path)
    if (picture := decode_picture(path.read_bytes())) is None:
        raise FootfallError(path, "it cannot be read as a picture", "Give a PNG or JPEG file")
    return picture


def picture_for_tracks(folder: Path, named: Path | None, of_scene: bytes | None) -> Image | None:
    """Return the named picture, or the scene's, or else the folder's copy, kept since a saved scene holds none."""
    kept = folder / PICTURE_FILE
    if (picture := read_picture(named) if named else decode_picture(of_scene)) is None:
        return decode_picture(kept.read_bytes()) if kept.is_file() and not kept.is_symlink() else None
    if not kept.is_symlink():
        with suppress(FootfallError), new_file(kept) as file:  # a folder that cannot be written can still be looked at
            file.write_bytes(as_jpeg(picture))
    return picture


def empty_scene(recording: CameraTracks, video: Footage | None) -> Image | None:
    """Return the view without people.

    A large video's stored view is soft, so it is made again as the median of a few frames, with people blurred.
    """
    view, people, size = decode_picture(recording.footage.view), recording.people, recording.footage.size
    if not video or not size or people.boxes is None or (view is not None and size[0] < 1.3 * view.shape[1]):
        return view
    frames, seconds = [], min(SHARP_S, video.end - video.start)
    for time, picture in replay_pictures(
        video, video.start, video.start + seconds, SHARP_PIXELS, SHARP_FRAMES / seconds
    ):
        boxes = people.boxes[np.abs(people.time - time) < BOX_LAG_S] * picture.shape[1] / size[0]
        obscure_everyone(picture, boxes, view, picture.shape[0] / 4)
        frames.append(picture)
    return np.median(frames, axis=0).astype(np.uint8) if frames else view


def as_jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
