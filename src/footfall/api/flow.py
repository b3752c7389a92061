"""`optical_flow`: dense flow between two pictures."""

import os
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from footfall.action.flow.files import as_flo, colour_wheel
from footfall.action.flow.methods import flow_between
from footfall.errors import FootfallError
from footfall.storage.atomic import new_file
from footfall.types import Floats, Image

Picture = ArrayLike | os.PathLike[str]


def optical_flow(
    a: Picture,
    b: Picture,
    *,
    method: str = "brox",
    foreground: ArrayLike | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Floats:
    """Return how many pixels right and down each pixel of `a` moves to reach `b`, as (height, width, 2).

    Args:
        a, b: Greyscale arrays of one (height, width), or image files. Values run to 255, unless they are floats that
            all lie between 0 and 1, or go past 255, in which case they are scaled.
        method: "brox", "brox-fast", "jet" or "dis".
        foreground: A (height, width) mask of the pixels of `a` to solve for. The others get no flow.
        out: A file to write: Middlebury .flo, or a colour-wheel .png.

    Raises:
        FootfallError: The input is bad. The message names the file, the cause and the fix.

    Example:
        >>> import footfall
        >>> import numpy as np
        >>> a = np.random.default_rng(0).integers(256, size=(60, 80))
        >>> flow = footfall.optical_flow(a, np.roll(a, 2, axis=1))
        >>> flow.shape, round(flow[30, 40, 0])
        ((60, 80, 2), 2)
    """
    suffix = None if out is None else Path(out).suffix.lower()
    if suffix not in (None, ".flo", ".png"):
        raise FootfallError(out, "flow cannot be written in this format", "End the name with .flo or .png")
    (first_name, first), (second_name, second) = _grey(a, "the first picture"), _grey(b, "the second picture")
    mask = None if foreground is None else np.asarray(foreground, bool)
    for name, other in ((second_name, second), ("the foreground", mask)):
        if other is not None and other.shape != first.shape:
            sizes = ["×".join(map(str, array.shape[::-1])) for array in (other, first)]
            raise FootfallError(name, f"it is {sizes[0]}, and {first_name} is {sizes[1]}", "Give them the same size")
    peak = float(max(first.max(), second.max(), -float(first.min()), -float(second.min())))
    gain = 255 / peak if peak > 255 else 255 if peak <= 1 and first.dtype.kind in "fb" else 1
    before, after = (np.multiply(picture, gain, dtype=np.float32) for picture in (first, second))
    flow = np.stack(list(flow_between(before, after, method, mask)), axis=-1)
    if out is not None:
        encoded = as_flo(flow) if suffix == ".flo" else cv2.imencode(".png", colour_wheel(flow))[1].tobytes()
        with new_file(Path(out)) as file:
            file.write_bytes(encoded)
    return flow


def _grey(picture: Picture, name: str) -> tuple[str, Image]:
    if isinstance(picture, str | os.PathLike):
        return str(picture), _read(Path(picture))
    array = np.asarray(picture)
    if array.ndim != 2 or not array.size or array.dtype.kind not in "buif":
        cause = f"an array of {array.dtype} with the shape {array.shape} is not a greyscale picture"
        raise FootfallError(name, cause, "Give a height × width array of numbers")
    if not np.isfinite(array).all():
        raise FootfallError(name, "some of its values are not finite", "Replace them, as with numpy.nan_to_num")
    return name, array


def _read(path: Path) -> Image:
    try:
        data = np.fromfile(path, np.uint8)
        picture = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH)
    except OSError as error:
        raise FootfallError(path, f"it cannot be opened ({error.strerror})", "Check the path") from None
    except cv2.error:
        picture = None
    if picture is None:
        raise FootfallError(path, "this is not a picture that can be read", "Give a PNG, JPEG or TIFF file")
    return picture
