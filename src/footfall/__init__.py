"""What people did in front of a fixed camera: who entered, left, passed by or stopped at the window."""

import lazy_loader

# Names are listed in __init__.pyi and imported on first use, so that `footfall --help` does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.2.0"
