"""Open a project file for a run on recordings, and check all that it names before any footage is read."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from footfall.api.arguments import PathName, as_hints, as_models
from footfall.api.project_scenes import ProjectScene
from footfall.batch.new_recordings import CameraFiles
from footfall.batch.video_options import VideoOptions
from footfall.errors import FootfallError
from footfall.pipeline.config import CameraConfig, ProjectConfig, configure
from footfall.pipeline.config_file import ConfigFile
from footfall.pipeline.models import action_models
from footfall.pipeline.run import Pipeline
from footfall.pipeline.uptime import parse_uptime
from footfall.project import Camera, Site
from footfall.storage.runs import digest_of_settings

_FROM_ITS_FOLDER = "Check the path, which counts from the project file's own folder"


@dataclass(frozen=True)
class ProjectFile:
    """A project file and its checked settings."""

    file: ConfigFile
    settings: ProjectConfig

    @classmethod
    def open(cls, path: PathName, given: Mapping[str, Any]) -> ProjectFile:
        """Read the file. The settings that are `given` override those at its top."""
        file = ConfigFile.open(path)
        return cls(file, configure(file, (), given, live=False))

    @property
    def name(self) -> str:
        return self.file.path.name if self.file.path else ""

    @property
    def out(self) -> Path:
        if self.settings.out is None:
            fix = 'Name the result folder, or add a line such as out = "results" at the top of the file'
            raise FootfallError(self.file.path, "it does not say where its results are", fix)
        return self.settings.out

    @property
    def camera_names(self) -> list[str]:
        return [
            one.name or next((path.stem for path in one.recordings), f"camera {number}")
            for number, one in enumerate(self.settings.cameras, 1)
        ]

    def scene(self, number: int) -> ProjectScene:
        """Return the zones of a camera, counted from 0."""
        assert self.file.path
        with self.file.checking("cameras", number, "scene"):
            return ProjectScene.open(self.file.path, self.camera_names[number], self.settings.cameras[number].scene)

    def scenes(self) -> list[ProjectScene]:
        return list(map(self.scene, range(len(self.settings.cameras))))

    def sites(self) -> list[Site]:
        for number, site in enumerate(self.settings.sites):
            if site.sales and not site.sales.is_file():
                raise self.file.mistake(("sites", number, "sales"), f"{site.sales} does not exist", _FROM_ITS_FOLDER)
        return [Site(site.name, site.hours, site.sales) for site in self.settings.sites]

    def cameras(self, known: Mapping[str, Any]) -> list[CameraFiles]:
        """Return the cameras. Those `known` by name may have had them all deleted."""
        if not any(one.recordings for one in self.settings.cameras):
            fix = 'Give each of its [[cameras]] a line such as recordings = "leeds/front"'
            raise FootfallError(self.file.path, "no camera has recordings", fix)
        cameras = [self._camera(number, one, known) for number, one in enumerate(self.settings.cameras)]
        names, places = dict[str, int](), dict[Path, int]()
        for number, (settings, files) in enumerate(zip(self.settings.cameras, cameras, strict=True)):
            if (earlier := names.setdefault(files.camera.name.casefold(), number)) != number:
                cause = f'camera {earlier + 1} is also called "{files.camera.name}"'
                raise self.file.mistake(("cameras", number, "name"), cause, "Give each a name of its own")
            for place in map(Path.resolve, settings.recordings):
                for other, earlier in places.items():
                    if earlier != number and (place.is_relative_to(other) or other.is_relative_to(place)):
                        cause = f"it shares files with camera {earlier + 1}, so their people would count twice"
                        raise self.file.mistake(("cameras", number, "recordings"), cause, "Give each its own folder")
                places[place] = number
        return cameras

    def _camera(self, number: int, settings: CameraConfig, known: Mapping[str, Any]) -> CameraFiles:
        def checking(key: str) -> Any:
            return self.file.checking("cameras", number, key)

        name = self.camera_names[number]
        if not settings.recordings and settings.url is None:
            fix = 'Add a line such as recordings = "leeds/front"'
            raise self.file.mistake(("cameras", number), "it has no recordings and no url", fix)
        for path in settings.recordings:
            if name not in known and not os.path.lexists(path):
                raise self.file.mistake(("cameras", number, "recordings"), f"{path} does not exist", _FROM_ITS_FOLDER)
        scene = self.scene(number).scene.with_settings(settings.staff_after_minutes, settings.preset)
        with checking("model"):
            models = as_models(settings.model, settings.min_confidence)
        with checking("scene"):
            Pipeline.with_models(models).check(scene)
        with checking("ran"):
            uptime = parse_uptime(settings.ran) if settings.ran else None
        options = {key: getattr(settings, key) for key in ("fps", "columns", "classes", "size", "timezone")}
        for key, value in options.items():
            with checking(key):
                as_hints(**{key: value})
        video = VideoOptions.of(settings.detector, settings.every_frame, settings.blur)
        if settings.recordings and isinstance(video.detector, str):
            from footfall.pipeline.detector_factory import choose_detector

            with checking("detector"):
                choose_detector(video.detector, video.every_frame)
        read_with = [options, settings.ran, video.identity, video.every_frame, video.blur]
        return CameraFiles(
            Camera(name, settings.recordings, scene, video.identity, settings.site),
            as_hints(**options),
            video,
            uptime,
            models,
            digest_of_settings(read_with, [model.digest for model in action_models(models)]),
            prefix=f"{name}/" if len(self.settings.cameras) > 1 else "",
            needs_clock=any(site.name == settings.site and (site.hours or site.sales) for site in self.settings.sites),
        )
