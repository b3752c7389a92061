"""The workspace: a studio's folder, which is the only copy of the truth. Each request reads the state from it."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from footfall.api.studio.analysis import Analysis
from footfall.api.studio.backdrop import as_jpeg, picture_for_tracks
from footfall.api.studio.record import changing_record, read_record
from footfall.api.studio.state import StudioState
from footfall.api.studio.store import MODEL_FOLDERS, FolderStore, stamp_of, takes_options
from footfall.errors import FootfallError
from footfall.pipeline.models import Model, load_model
from footfall.project import Camera
from footfall.result import Result
from footfall.scene.files import scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.corrections import corrections_in, examples_in
from footfall.storage.models import MODEL
from footfall.types import Progress


class Workspace:
    """`models` and `picture` are those that the user named. `near` are the places in which to look for videos."""

    def __init__(
        self, store: FolderStore, models: Sequence[Model], picture: Path | None, near: Sequence[Path], blur: bool
    ) -> None:
        self.store, self.folder, self.blur = store, store.folder, blur
        self.corrections, self.examples = corrections_in(self.folder), examples_in(self.folder)
        self.lock = threading.RLock()  # nothing is read from the folder, or saved in it, while it is being replaced
        self.closing = threading.Event()
        self._models, self._near, self._named_picture = models, [one.absolute() for one in near], bool(picture)
        self._opened: tuple[object, Result, Mapping[str, Any]] | None = None
        self._analysis: tuple[object, Analysis] | None = None
        self._written: object = None  # of a live run: what `result/` was last made from
        image = picture_for_tracks(self.folder, picture, store.offered.picture if store.offered else None)
        self._picture = None if image is None else as_jpeg(image)
        self.picture_size = None if image is None else (image.shape[1], image.shape[0])

    def state(self, progress: Progress | None = None) -> StudioState:
        """Return what the folder holds now. The result and the models are opened again only if they have changed."""
        with self.lock:
            analysis = self._current_analysis(progress)
            stored, firsts = analysis.stored, {name: own[0] for name, own in analysis.cameras.items()}
            saved = {name: self.store.scene_of(camera, stored) for name, camera in firsts.items()}
            scenes = {name: self._fit(saved[name].scene, camera, stored) for name, camera in firsts.items()}
            filmed = not self._named_picture and any(one.view for one in stored.footage)
            corrections = self.store.of_open_footage(self.corrections.read())
            return StudioState(analysis, saved, scenes, corrections, self._fit, None if filmed else self._picture)

    def advice(self, state: StudioState) -> dict[str, str]:
        """Return, by the kind of each trained model that "Update" does not count with, how to change that."""
        advice = {kind: self.store.how_to_use(self.folder / MODEL_FOLDERS[kind]) for kind in state.analysis.trained}
        return {kind: text for kind, text in advice.items() if text}

    def is_written(self, state: StudioState) -> bool:
        """Return whether the tables and the report in the result's folder are those of this state."""
        counted = self._written == _inputs_of(state) if self.store.is_live else state.up_to_date
        return counted and self.store.holds_audits()

    def save(self, camera: str | None, draft: Mapping[str, Any], began_from: str | None) -> Path | None:
        """Save a tab's zones. Return where other zones are kept, if some were saved since the revision `began_from`."""
        with self.lock:
            state = self.state().with_draft(camera, draft)
            name, analysis = state.camera_named(camera), state.analysis
            # From a result, since that has the side of each line settled.
            scene = state.result(state.sources_of(name)).project.camera(name).scene
            if self.picture_size == scene.size and self._takes_picture_size(state.saved[name].scene):
                with changing_record(self.folder) as record:
                    record.picture_sizes = [*{*record.picture_sizes, *filter(None, [scene.size])}]
            return self.store.save_scene(analysis.cameras[name][0], analysis.stored, scene, began_from)

    def update_result(self) -> None:
        """Write the tables and the report again, from the saved zones, the models and the corrections."""
        made = []

        def make() -> tuple[Result, dict[str, Any]]:
            made.append(state := self.state())
            result = state.whole_result()
            return result, _request_for(result, state.analysis)

        with self.lock:
            self.store.write_result(make)
            self._written = _inputs_of(made[0]) if made else None

    def note_trained(self, models: Mapping[str, Model]) -> None:
        """Remember the labels of models of each kind, so that their rows can be taken out when they are gone."""
        known = read_record(self.folder).taught
        if any(model.digest not in known.get(kind, ()) for kind, model in models.items()):
            with changing_record(self.folder) as record:
                for kind, model in models.items():
                    record.taught.setdefault(kind, {})[model.digest] = list(model.labels)

    def _current_analysis(self, progress: Progress | None) -> Analysis:
        # For a moment while another run replaces the folder, it has no result.
        if not self._opened or (stamp := self.store.stamp()) not in (None, self._opened[0]):
            stamp = self.store.stamp()
            self._opened = stamp, *self.store.open_result()
        stamp, stored, request = self._opened
        folders = {kind: self.folder / name for kind, name in MODEL_FOLDERS.items()}
        stamps = {kind: stamp_of(folder / MODEL.manifest) for kind, folder in folders.items()}
        if not self._analysis or self._analysis[0] != (stamp, stamps):
            trained = {kind: load_model(folder) for kind, folder in folders.items() if stamps[kind]}
            with suppress(FootfallError):  # a folder that cannot be written can still be looked at
                self.note_trained(trained)
            taught, own = read_record(self.folder).taught, self.store.models_by_camera()
            analysis = Analysis(stored, request, self._models, own, trained, taught, self._near, progress)
            self._analysis = (stamp, stamps), analysis
        return self._analysis[1]

    def _fit(self, scene: Scene, camera: Camera, stored: Result) -> Scene:
        """Return the scene at the size of its footage. Tracks have none, and zones drawn on them are in their units."""
        if size := next((one.size for one in stored.footage_of(camera.name) if one.size), None):
            return scene.fitted_to(size)
        if not takes_options(camera, stored):
            return scene
        return (
            replace(scene, size=self.picture_size) if self.picture_size and self._takes_picture_size(scene) else scene
        )

    def _takes_picture_size(self, scene: Scene) -> bool:
        stated = self.store.offered and self.store.offered.size
        return scene.size is None or (not stated and scene.size in read_record(self.folder).picture_sizes)


def _inputs_of(state: StudioState) -> object:
    return state.scenes, state.corrections, state.analysis.model_digests


def _request_for(result: Result, analysis: Analysis) -> dict[str, Any]:
    """Return the request of `analyze` that would give this result."""
    request = {**analysis.request, "scene": scene_as_json(result.scene), "models": analysis.model_digests}
    if "cameras" in request:
        scenes = {camera.name: {"scene": scene_as_json(camera.scene)} for camera in result.cameras}
        request["cameras"] = [camera | scenes.get(camera["name"], {}) for camera in request["cameras"]]
    return request
