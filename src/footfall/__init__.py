"""What people did in front of a fixed camera: who entered, left, passed by or stopped at the window."""

import os

import lazy_loader

# ONNX Runtime sends usage data to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Names are listed in __init__.pyi and imported on first use, so that `footfall --help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.2.0"
