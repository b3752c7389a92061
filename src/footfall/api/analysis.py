"""`analyze` and `load`."""

import math
import os
from pathlib import Path
from typing import Any

from footfall import __version__
from footfall.engine.interpreting import interpret
from footfall.engine.sources import find_sources
from footfall.errors import FootfallError
from footfall.report.page import render_report
from footfall.result import Result
from footfall.scene.files import parse_scene, read_scene, scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.folder import check_destination, read_result, write_result
from footfall.types import Progress

PathName = str | os.PathLike[str]


def analyze(
    *sources: Any,
    out: PathName | None = None,
    scene: PathName | Scene | None = None,
    fps: float | None = None,
    bin_minutes: float = 15,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Find who entered, exited, passed and browsed.

    Args:
        sources: Videos, folders of videos, track files, earlier result folders or pandas or polars frames with the
            columns track_id, time, x and y. A list of these will do.
        out: A folder to write the result and its report to.
        scene: The zones. Without them, activities come from motion alone.
        fps: The true frame rate, where a file has none or a wrong one.
        bin_minutes: The length of the bins in `counts`.
        overwrite: Let `out` replace the result of a different run.
        progress: Called with a video's name, the seconds done and its length.

    Raises:
        FootfallError: The input is bad. The message names the file, the cause and the fix.
    """
    check_positive("fps", fps)
    check_positive("bin_minutes", bin_minutes)
    zones = _scene(scene)
    found = find_sources([one for item in sources for one in (item if isinstance(item, list | tuple) else [item])], fps)
    request = {
        "inputs": [{"name": source.name, "digest": source.digest} for source in found],
        "scene": scene_as_json(zones),
        "settings": {"fps": fps, "bin_minutes": bin_minutes},
        "version": __version__,
    }
    if out is not None:
        check_destination(Path(out), request, overwrite)
    result = interpret([source.read(progress) for source in found], zones, bin_minutes * 60)
    if out is not None:
        report = render_report(result)
        check_destination(Path(out), request, overwrite)  # another run may have finished meanwhile
        write_result(Path(out), result, request, report)
    return result


def load(folder: PathName) -> Result:
    """Open a result folder."""
    return read_result(Path(folder))


def check_positive(name: str, value: float | None) -> None:
    if value is not None and not (0 < value < math.inf):
        raise FootfallError(name, f"{value:g} is not a positive number", "Give a value above 0")


def _scene(scene: PathName | Scene | None) -> Scene:
    if isinstance(scene, Scene):
        return parse_scene(scene_as_json(scene), Path(scene.name))  # the same checks as a file gets
    return Scene() if scene is None else read_scene(Path(scene))
