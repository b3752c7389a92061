"""Choose how people are found in frames, from the user's options. It loads no network until one is chosen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from footfall.detection.networks.function import FunctionNetwork
from footfall.detection.networks.onnx_file import OnnxNetwork
from footfall.detection.person_network import WEIGHTS, is_person_network
from footfall.detection.search import GivenBoxes, Network, NetworkSearch, Search, ThirdPartySearch
from footfall.errors import FootfallError, install_fix
from footfall.formats.mot import read_detections
from footfall.video.converter import ANALYSIS_RATE, DETECTION_PIXELS

SLOW_RATE = 2.5  # frames a second, for a network that runs on torch
EVERY_FRAME = 1e4  # a rate that no source reaches


@dataclass(frozen=True)
class DetectorFactory:
    """Makes a new search for each video, and says what frames it needs."""

    start: Callable[[tuple[int, int]], Search]  # given the source's width and height
    rate: float = ANALYSIS_RATE  # frames a second, at most
    pixels: int = DETECTION_PIXELS  # in a frame, at most
    built_in: bool = False  # whether it is the package's network
    check_length: Callable[[int], None] = lambda frames: None  # raises if the video is too short for given boxes


def choose_detector(
    detector: str | FunctionNetwork | None, every_frame: bool, detections: Path | None = None
) -> DetectorFactory:
    """Return the factory for a named network or a function, for a file of `detections`, or else for the default."""
    if detections and detector:
        raise FootfallError("--detections", "there is then nothing for --detector to do", "Give only one of them")
    if detections:
        rows = read_detections(detections)

        def check_length(frames: int) -> None:
            if len(rows) and (last_frame := rows[-1, 0]) >= 1.02 * frames + 1:
                cause = f"it has boxes up to frame {last_frame + 1:.0f}, and the video has only {frames}"
                raise FootfallError(detections, cause, "Check that it goes with this video")

        return DetectorFactory(partial(GivenBoxes, rows), EVERY_FRAME, check_length=check_length)
    rate = EVERY_FRAME if every_frame else ANALYSIS_RATE
    if isinstance(detector, FunctionNetwork):
        network: Network = detector
    elif detector and not detector.lower().endswith(".onnx"):
        network, rate = load_hugging_face(detector), EVERY_FRAME if every_frame else SLOW_RATE
    elif detector and not is_person_network(Path(detector)):
        network = OnnxNetwork(Path(detector))
    else:
        return DetectorFactory(lambda size: NetworkSearch(Path(detector or WEIGHTS), every_frame), rate, built_in=True)
    return DetectorFactory(lambda size: ThirdPartySearch(network, every_frame), rate)


def load_hugging_face(name: str) -> Network:
    """Open a Hugging Face model by its name or folder, or say what to install."""
    try:
        from footfall.detection.networks.hugging_face import HuggingFaceNetwork

        return HuggingFaceNetwork(name)
    except ImportError as error:
        cause = f"this detector needs {error.name or 'a package'}, which is not installed"
        raise FootfallError(name, cause, install_fix("transformers")) from None
