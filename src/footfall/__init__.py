"""What people did in front of a fixed camera: who entered, left, passed by or stopped at the window."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from footfall.errors import FootfallError

if TYPE_CHECKING:
    from footfall.api.analysis import analyze, load
    from footfall.api.demonstration import Demo, demo
    from footfall.api.flow import optical_flow
    from footfall.api.paths import segment, track
    from footfall.result import Result, Totals
    from footfall.scene.zones import Scene, Zone

__version__ = "0.1.0"
__all__ = [
    "Demo", "FootfallError", "Result", "Scene", "Totals", "Zone", "analyze", "demo", "load", "optical_flow",
    "segment", "track",
]  # fmt: skip

# Imported on first use, so that `footfall --help` does not wait for Numba and polars.
_HOMES = {
    "api.analysis": ("analyze", "load"),
    "api.demonstration": ("Demo", "demo"),
    "api.flow": ("optical_flow",),
    "api.paths": ("segment", "track"),
    "result": ("Result", "Totals"),
    "scene.zones": ("Scene", "Zone"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"footfall.{home}"), name)
    raise AttributeError(f"module 'footfall' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
