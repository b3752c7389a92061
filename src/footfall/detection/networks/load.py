"""Open the network that the user named."""

from collections.abc import Callable
from pathlib import Path

from footfall.errors import FootfallError, install_fix
from footfall.types import Floats, Image

Network = Callable[[Image, bool], tuple[Floats, Floats]]
"""From an RGB picture to its people's boxes and confidences. The flag allows a smaller, faster input."""


def load_network(name: str) -> Network:
    """Open an ONNX file, or a Hugging Face model by its name or folder."""
    if name.lower().endswith(".onnx"):
        from footfall.detection.networks.onnx_file import OnnxNetwork

        return OnnxNetwork(Path(name))
    try:
        from footfall.detection.networks.hugging_face import HuggingFaceNetwork

        return HuggingFaceNetwork(name)
    except ImportError as error:
        cause = f"this detector needs {error.name or 'a package'}, which is not installed"
        raise FootfallError(name, cause, install_fix("transformers")) from None
