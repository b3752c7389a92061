"""Check that videos which share a scene show one view: zones mean nothing on another camera's picture."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from footfall.batch.files import SourceFile
from footfall.errors import FootfallError
from footfall.types import Image
from footfall.video.stamps import camera_of
from footfall.video.views import MAX_UNRELATED, view_signature

MAX_PICTURES = 24  # of one camera, spread over its files


def check_one_view(scene: str, files: Sequence[SourceFile]) -> None:
    """Refuse videos of several places, with an error that names `scene`.

    Files that are named alike are one camera's however their pictures differ, as they do by day and by night.
    """
    cameras: dict[str, list[tuple[str, Image]]] = defaultdict(list)
    for file in files:
        if file.path and file.video and (signature := view_signature(file.video.picture)) is not None:
            cameras[camera_of(file.path) or file.source.name].append((file.source.name, signature))
    if len(cameras) < 2:
        return
    shown = [(camera, *one) for camera, own in cameras.items() for one in own[:: len(own) // MAX_PICTURES + 1]]
    owners, names, signatures = (np.array(column) for column in zip(*shown, strict=True))
    # Spread from the first camera to each that has a picture like one already reached.
    reached, new = np.zeros(len(shown), bool), owners == owners[0]
    while new.any():
        reached |= new
        alike = (signatures @ signatures[new].T).max(axis=1) >= MAX_UNRELATED
        new = np.isin(owners, owners[alike]) & ~reached
    if not reached.all():
        cause = f"its zones are for one camera, and {names[0]} and {names[~reached][0]} show different places"
        fix = "Analyse each camera's files with a scene of their own, and compare the results with `footfall report`"
        raise FootfallError(scene, cause, fix)
