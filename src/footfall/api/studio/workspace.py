"""Everything that one studio has open."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from footfall.api.result_folder import write_result
from footfall.api.studio.actions import with_actions
from footfall.api.studio.backdrop import picture_for_tracks
from footfall.api.studio.counts import Recounter, edited_cameras
from footfall.api.studio.folder import request_of
from footfall.api.studio.scenes import SCENE, latest_scene, revision_of, save_scene, scene_text
from footfall.batch.checkpoints import claim
from footfall.formats.names import listed
from footfall.pipeline.camera_tracks import recordings_of
from footfall.pipeline.models import Model, action_models, load_model
from footfall.pipeline.replay import located
from footfall.pipeline.run import Pipeline
from footfall.result import Result
from footfall.scene.files import parse_scene, scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.corrections import corrections_in, examples_in
from footfall.storage.folder import RESULT, is_result
from footfall.storage.models import MODEL
from footfall.storage.runs import Destination
from footfall.types import ACTIVITIES, Progress

MODELS = {"tracks": "studio-model", "actions": "studio-action-model"}
Zones = list[dict[str, Any]]  # as in a scene file. Each tab has its own, and sends them with every request.


class Workspace:
    def __init__(
        self,
        folder: Path,
        stored: Result,
        scene: Scene | None,
        models: Sequence[Model],
        picture: Path | None,
        near: Sequence[Path],
        blur: bool,
    ) -> None:
        self.folder, self.stored, self.blur = folder.resolve(), stored, blur
        self.corrections, self.examples = corrections_in(self.folder), examples_in(self.folder)
        self.writing = threading.Lock()  # nothing is saved into the folder while it is being replaced
        self.closing = threading.Event()
        self.recordings = recordings_of(stored)
        self.videos = {one.name: video for one in stored.footage if (video := located(one, near))}
        self.result_folder = (
            self.folder if is_result(folder) else self.folder / "result"
        )  # a live run goes on in its own
        self._given, self._request, self._as_stored = models, request_of(folder), True

        chosen = scene or latest_scene(folder, stored.scene)
        size = next((one.size for one in stored.footage if one.size), None)
        viewed = not picture and any(one.view for one in stored.footage)
        self.picture = None if viewed else picture_for_tracks(self.folder, picture, chosen.picture)
        size = size or chosen.size or (None if self.picture is None else (self.picture.shape[1], self.picture.shape[0]))
        self.scene = chosen.fitted_to(size)

    def load_models(self, progress: Progress | None) -> None:
        """Those that were named, and those that were taught here."""
        folders = {kind: self.folder / name for kind, name in MODELS.items()}
        self.taught = {kind: load_model(path) for kind, path in folders.items() if (path / MODEL.manifest).exists()}
        self._models = list({model.digest: model for model in (*self._given, *self.taught.values())}.values())
        to_apply = [one for one in action_models(self._models) if one.digest not in self._request.get("models", ())]
        recordings = [
            with_actions(one, self.videos.get(one.footage.name), to_apply, progress) for one in self.recordings
        ]
        bin_s = 60 * self._request.get("settings", {}).get("bin_minutes", 15)
        self.counter = Recounter(
            self.stored, recordings, Pipeline.with_models(self._models, self.stored.action_names, bin_s)
        )
        known = {*ACTIVITIES, *(one.name for camera in self.stored.cameras for one in camera.scene.activities)}
        self._lacking = [name for name in self.stored.activity_names if name not in known and not self._models]
        # A live run's published rows, or those of a model that is not open, cannot be made again.
        self._as_stored = self._as_stored and not self._models and bool(self._lacking or not self._request)

    @property
    def revision(self) -> str:
        return revision_of(scene_text(self.scene))

    @property
    def notes(self) -> list[str]:
        notes, edited = list(map(str, self.stored.failures)), edited_cameras(self.stored)
        if len(edited) < len(self.stored.cameras):
            notes.append(f"These are the zones of {listed(edited, 5)}. The other cameras keep their own.")
        if self.counter.pipeline.action_names and self._models:
            lost = [one.name for one in self.stored.footage if one.name not in self.videos]
            notes += [f"{name}: no new actions can be found without its video." for name in lost]
        if self._as_stored and self._lacking:
            notes.append(
                f"A model found {', '.join(self._lacking)} in this result. To count them with other zones too, "
                "start the studio with --model."
            )
        if (saved := self.folder / SCENE).is_file() and revision_of(saved.read_bytes()) != self.revision:
            notes.append(f"These are not the zones in {SCENE}. To go on from those, start with --scene {saved}.")
        return notes

    def scene_with(self, zones: Zones) -> Scene:
        return parse_scene(scene_as_json(self.scene) | {"zones": zones}, Path("The zones"))

    def result_for(self, zones: Zones, *, whole: bool = False) -> Result:
        scene = self.scene_with(zones)
        if self._as_stored and scene == self.stored.scene.fitted_to(scene.size):
            first, *others = self.stored.cameras
            return replace(
                self.stored, project=replace(self.stored.project, cameras=[replace(first, scene=scene), *others])
            )
        return self.counter.result(scene, whole)

    def save(self, zones: Zones, began_from: str | None) -> tuple[str, Path | None]:
        scene = self.result_for(zones).scene  # with the side of each line settled
        with self.writing:
            saved = save_scene(self.folder, scene, began_from)
            self.scene = scene
        return saved

    def update_result(self, zones: Zones) -> None:
        result, folder = self.result_for(zones, whole=True), self.result_folder
        models = [model.digest for model in self._models]
        request = self._request | {"scene": scene_as_json(result.scene), "models": models}
        with self.writing, claim(folder, RESULT):
            write_result(Destination(folder, RESULT, request, True), result, {})
