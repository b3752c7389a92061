"""The store of a studio that was opened on a project file."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, override

from footfall.api.analyze_project import analyze_project
from footfall.api.arguments import as_models
from footfall.api.project_file import ProjectFile
from footfall.api.project_scenes import ProjectScene
from footfall.api.studio.store import FolderStore, SavedScene, keep_earlier, revision_of, stamp_of, write_scene
from footfall.errors import FootfallError
from footfall.pipeline.calibrate import with_known_sides
from footfall.pipeline.locators import SourceIndex
from footfall.pipeline.models import Model
from footfall.pipeline.stored import from_history
from footfall.pipeline.stored_audits import audit_sentences
from footfall.pipeline.stored_period import Days, open_period, usual_period
from footfall.project import Camera
from footfall.result import Result
from footfall.scene.zones import Scene
from footfall.storage.audits import begun_audits
from footfall.storage.corrections import Correction, locked
from footfall.storage.history import read_history
from footfall.types import Progress


class ProjectStore(FolderStore):
    """Some `days` of a project's history, which is first brought up to date. `out` overrides the file's own."""

    def __init__(self, config: Path, out: Path | None, days: Days, overwrite: bool, progress: Progress | None) -> None:
        analyze_project(project := ProjectFile.open(config, {"out": out}), days, None, overwrite, progress)
        super().__init__(project.out, None)
        self._config, self._given, self._days = config.absolute(), {"out": self.folder}, days
        self.recordings = [path for camera in project.settings.cameras for path in camera.recordings]
        self._read: tuple[object, ProjectFile, dict[str, ProjectScene]] | None = None
        self._index, self._unopened = SourceIndex(()), set[str]()

    @override
    def open_result(self) -> tuple[Result, dict[str, Any]]:
        """Return the recordings that have footage in the period. They are whole, as the tables number their people."""
        if not (history := read_history(self.folder)):
            raise FootfallError(self.folder, "it no longer holds the project's history", "Start the studio again")
        result, _ = open_period(history, self._days if any(self._days) else usual_period(history))
        spans = {one.name: (one.start, one.end) for one in result.footage}
        opened = [one for one in history.recordings if one.footage.name in spans]
        if any(spans[one.footage.name] != (one.footage.start, one.footage.end) for one in opened):
            result = replace(from_history(history, opened), period=result.period)
        self._index = SourceIndex(history.footage)
        self._unopened = {one.name for one in history.footage} - spans.keys()
        return result, {"models": [model.digest for own in self.models_by_camera().values() for model in own]}

    @override
    def write_result(self, make: Callable[[], tuple[Result, Mapping[str, Any]]]) -> None:
        """Do what `analyze --config` does. The notes name any file that fails."""
        analyze_project(ProjectFile.open(self._config, self._given), self._days, None, False, None)

    @override
    def scene_of(self, camera: Camera, stored: Result) -> SavedScene:
        project, scenes = self._current()
        if not (own := scenes.get(camera.name)):
            return SavedScene(camera.scene, self.folder, f"{camera.name} has left the project, so its zones are fixed.")
        settings = project.settings.cameras[project.camera_names.index(camera.name)]
        scene = own.scene.with_settings(settings.staff_after_minutes, settings.preset)
        path = own.own_file if own.own_file and not own.saved_file.exists() else own.saved_file
        note = own.note or f"Zones are saved in {own.saved_file.parent}, for this camera alone."
        return SavedScene(with_known_sides(replace(camera, scene=scene)).scene, path, note)

    @override
    def save_scene(self, camera: Camera, stored: Result, scene: Scene, began_from: str | None) -> Path | None:
        with locked(self.folder / "zones"):
            present = self.scene_of(camera, stored).scene
            if scene == present.fitted_to(scene.size):
                return None
            if not (own := self._current()[1].get(camera.name)):
                raise FootfallError(self._config, f"it no longer has {camera.name}", "Put it back to change its zones")
            kept = None
            if revision_of(present) != began_from and own.saved_file.exists():
                kept = keep_earlier(own.saved_file)
            # What the project file sets is left to it.
            settings = {key: getattr(own.scene, key) for key in ("staff_after_minutes", "by_motion_alone")}
            write_scene(own.saved_file, replace(scene, **settings))
        return kept

    @override
    def models_by_camera(self) -> dict[str, list[Model]]:
        project, _ = self._current()
        cameras = zip(project.camera_names, project.settings.cameras, strict=True)
        return {name: as_models(one.model) for name, one in cameras}

    @override
    def how_to_use(self, model: Path) -> str | None:
        if self._names_model(model):
            return None
        path = json.dumps(Path(os.path.relpath(model, self._config.parent.resolve())).as_posix(), ensure_ascii=False)
        return (
            f"Only this page counts with the model in {model.name}. For the project's counts, add the line "
            f"model = {path} to {self._config.name}, at the top or under one camera. If there is such a line, make it "
            "a list. Then update the result."
        )

    @override
    def check_unused(self, model: Path) -> None:
        if self._names_model(model):
            raise FootfallError(self._config, f"it counts with {model.name}", "Take that model out of it first")

    @override
    def of_open_footage(self, corrections: Sequence[Correction]) -> list[Correction]:
        placed = ((one, self._index.place(one.who)) for one in corrections)
        return [one for one, who in placed if not who or who.source not in self._unopened]

    @override
    def audit_sentences(self, result: Result) -> list[str]:
        with suppress(FootfallError):
            if any(self._unopened & audit.sources.keys() for audit in begun_audits(self.folder)):
                return audit_sentences(self.folder)
        return super().audit_sentences(result)

    def _names_model(self, model: Path) -> bool:
        cameras = self._current()[0].settings.cameras
        return any(Path(one).resolve() == model for camera in cameras for one in camera.model)

    def _current(self) -> tuple[ProjectFile, dict[str, ProjectScene]]:
        """Return the project file and each camera's scene, which are read again when one of their files has changed."""
        if not self._read or self._read[0] != self._stamps(self._read[2]):
            project = ProjectFile.open(self._config, self._given)
            scenes = {one.camera: one for one in project.scenes()}
            self._read = self._stamps(scenes), project, scenes
        return self._read[1:]

    def _stamps(self, scenes: Mapping[str, ProjectScene]) -> object:
        files = (file for one in scenes.values() for file in (one.own_file, one.saved_file) if file)
        return list(map(stamp_of, (self._config, *files)))
