"""`train_detector`: train the person network."""

from collections.abc import Sequence
from pathlib import Path

from footfall.api.arguments import PathName, check_positive
from footfall.errors import FootfallError, install_fix


def train_detector(
    *folders: PathName, out: PathName, partly_labelled: Sequence[PathName] = (), steps: int = 10_000
) -> Path:
    """Train footfall's person network, and return its ONNX file, which `detector` takes.

    Args:
        folders: Each holds `annotations.json` in COCO's format, and the pictures beside it or under `images`.
            Outlines, keypoints and other categories are used where it has them.
        out: A folder for the file, the decoded pictures and a checkpoint. Running again goes on from that.
        partly_labelled: More such folders, in whose pictures some people have no box.
        steps: Of 32 pictures each. The default is that of the weights in the package.

    Example:
        >>> weights = footfall.train_detector("photographs", out="detector")  # doctest: +SKIP
        >>> footfall.analyze("door.mp4", detector=weights)  # doctest: +SKIP
    """
    check_positive("steps", steps)
    if not folders:
        raise FootfallError("train-detector", "no folder of photographs was given", "Name one in COCO's format")
    try:
        from footfall.training.detector.recipe import train_person_network
    except ImportError as error:
        cause = f"it needs {error.name or 'a package'}, which is not installed"
        raise FootfallError("train-detector", cause, install_fix("train")) from None
    return train_person_network(list(map(Path, folders)), list(map(Path, partly_labelled)), Path(out), steps)
