"""Zones are drawn on one camera's picture, and mean nothing on another's."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from footfall.errors import FootfallError
from footfall.types import Image, Part
from footfall.video.stamps import camera_of
from footfall.video.views import MAX_UNRELATED, view_signature

MAX_PICTURES = 24  # of one camera, spread over its files


def check_one_view(scene: str, videos: Sequence[tuple[Part, Image]]) -> None:
    """Refuse videos of several places. Each comes with a small grey picture from it.

    Files that are named alike are one camera's however their pictures differ, as they do by day and by night.
    """
    cameras: dict[str, list[tuple[str, Image]]] = defaultdict(list)
    for part, picture in videos:
        if (layout := view_signature(picture)) is not None:
            cameras[camera_of(part.path or Path(part.name)) or part.name].append((part.name, layout))
    if len(cameras) < 2:
        return
    shown = [(camera, *one) for camera, own in cameras.items() for one in own[:: len(own) // MAX_PICTURES + 1]]
    owners, names, layouts = (np.array(column) for column in zip(*shown, strict=True))
    reached, new = np.zeros(len(shown), bool), owners == owners[0]
    while new.any():
        reached |= new
        alike = (layouts @ layouts[new].T).max(axis=1) >= MAX_UNRELATED
        new = np.isin(owners, owners[alike]) & ~reached
    if not reached.all():
        cause = f"its zones are for one camera, and {names[0]} and {names[~reached][0]} show different places"
        fix = "Analyse each camera's files with a scene of their own, and compare the results with `footfall report`"
        raise FootfallError(scene, cause, fix)
