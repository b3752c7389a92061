"""All that it takes to watch one camera."""

from collections.abc import Callable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from footfall.action.model import ActionModel
from footfall.pipeline.detector_factory import DetectorFactory
from footfall.pipeline.models import TrackModel
from footfall.scene.zones import Scene

Note = Callable[[str], None]


@dataclass(frozen=True)
class Plan:
    factory: DetectorFactory
    scene: Scene
    timezone: ZoneInfo
    track_models: tuple[TrackModel, ...] = ()
    action_models: tuple[ActionModel, ...] = ()
    blur: bool = True

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for model in self.action_models for name in model.labels))
