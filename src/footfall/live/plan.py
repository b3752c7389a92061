"""All that it takes to watch one camera."""

from collections.abc import Callable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from footfall.action.model import ActionModel
from footfall.pipeline.detector_factory import DetectorFactory
from footfall.pipeline.run import Pipeline
from footfall.project import Camera

Note = Callable[[str], None]


@dataclass(frozen=True)
class Plan:
    camera: Camera
    pipeline: Pipeline
    factory: DetectorFactory
    timezone: ZoneInfo
    action_models: tuple[ActionModel, ...] = ()
    blur: bool = True
