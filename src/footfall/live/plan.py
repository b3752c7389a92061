"""The checked settings of one live camera."""

from collections.abc import Callable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from footfall.action.model import ActionModel
from footfall.live.addresses import CameraAddress
from footfall.pipeline.detector_factory import DetectorFactory
from footfall.pipeline.run import Pipeline
from footfall.project import Camera

Note = Callable[[str], None]
"""Shows the user a line about a camera or a sink."""


@dataclass(frozen=True)
class CameraPlan:
    """Where one camera is, and what its frames are analysed with."""

    camera: Camera
    address: CameraAddress
    pipeline: Pipeline
    factory: DetectorFactory
    timezone: ZoneInfo
    action_models: tuple[ActionModel, ...] = ()
    blur: bool = True
