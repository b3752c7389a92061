"""The workspace: everything that one studio has open."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from footfall.api.analyze import write_result
from footfall.api.studio.actions import with_actions
from footfall.api.studio.backdrop import picture_for_tracks
from footfall.api.studio.counts import Recounter, edited_cameras
from footfall.api.studio.folder import SCENE_FILE, latest_scene, request_of, revision_of, save_scene, scene_text
from footfall.batch.checkpoints import claim
from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.pipeline.calibrate import in_units_of
from footfall.pipeline.camera_tracks import recordings_of
from footfall.pipeline.models import Model, action_models, load_model
from footfall.pipeline.replay import locate_video
from footfall.pipeline.run import Pipeline
from footfall.result import Result
from footfall.scene.files import parse_scene, scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.corrections import corrections_in, examples_in
from footfall.storage.folder import RESULT, is_result
from footfall.storage.models import MODEL
from footfall.storage.runs import Destination
from footfall.types import ACTIVITIES, Footage, Progress, Tracks

MODEL_FOLDERS = {"tracks": "studio-model", "actions": "studio-action-model"}
Zones = list[dict[str, Any]]  # as in a scene file. Each tab has its own, and sends them with every request.


class Workspace:
    """A result folder with its tracks, scene and models. `near` are the places in which to look for its videos."""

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
        self.videos = {one.name: video for one in stored.footage if (video := locate_video(one, near))}
        # A live run goes on writing to its own folder.
        self.result_folder = self.folder if is_result(folder) else self.folder / "result"
        self._given, self._request, self._as_stored = models, request_of(folder), True

        chosen = scene or latest_scene(folder, stored.scene)
        size = next((one.size for one in stored.footage if one.size), None)
        viewed = not picture and any(one.view for one in stored.footage)
        self.picture = None if viewed else picture_for_tracks(self.folder, picture, chosen.picture)
        size = size or chosen.size or (None if self.picture is None else (self.picture.shape[1], self.picture.shape[0]))
        self.scene = chosen.fitted_to(size)

    def load_models(self, progress: Progress | None) -> None:
        """Load the models that were trained here, and count with them and with those that the user named."""
        folders = {kind: self.folder / name for kind, name in MODEL_FOLDERS.items()}
        self.trained = {kind: load_model(path) for kind, path in folders.items() if (path / MODEL.manifest).exists()}
        self._models = list({model.digest: model for model in (*self._given, *self.trained.values())}.values())
        new = [one for one in action_models(self._models) if one.digest not in self._request.get("models", ())]
        recordings = [with_actions(one, self.videos.get(one.footage.name), new, progress) for one in self.recordings]
        bin_s = 60 * self._request.get("settings", {}).get("bin_minutes", 15)
        pipeline = Pipeline.with_models(self._models, self.stored.action_names, bin_s)
        self.recounter = Recounter(self.stored, recordings, pipeline)
        known = {*ACTIVITIES, *(one.name for camera in self.stored.cameras for one in camera.scene.activities)}
        self._unavailable = [name for name in self.stored.activity_names if name not in known and not self._models]
        # A live run's published rows, or those of a model that is not open, cannot be made again.
        self._as_stored = self._as_stored and not self._models and bool(self._unavailable or not self._request)

    @property
    def revision(self) -> str:
        return revision_of(scene_text(self.scene))

    @property
    def notes(self) -> list[str]:
        """What the page tells its user when it opens."""
        notes, edited = list(map(str, self.stored.failures)), edited_cameras(self.stored)
        if len(edited) < len(self.stored.cameras):
            notes.append(f"These are the zones of {listed(edited, 5)}. The other cameras keep their own.")
        if self.recounter.pipeline.action_names and self._models:
            lost = [one.name for one in self.stored.footage if one.name not in self.videos]
            notes += [f"{name}: no new actions can be found without its video." for name in lost]
        if self._as_stored and self._unavailable:
            notes.append(
                f"A model found {', '.join(self._unavailable)} in this result. To count them with other zones too, "
                "start the studio with --model."
            )
        if (saved := self.folder / SCENE_FILE).is_file() and revision_of(saved.read_bytes()) != self.revision:
            notes.append(f"These are not the zones in {SCENE_FILE}. To go on from those, start with --scene {saved}.")
        return notes

    def people(self, source: str | None) -> dict[str, Tracks]:
        """Return the people of one source or of all, by the source's name and in the scene's units."""
        chosen = (one for one in self.recordings if source in (None, one.footage.name))
        return {one.footage.name: in_units_of(self.scene.size, one) for one in chosen}

    def video_of(self, source: str) -> Footage:
        """Return a source's footage with the paths of its files, and refuse one whose video is gone."""
        if source not in self.videos:
            raise FootfallError(source, "its video cannot be found", "Put it beside the result, and start again")
        return self.videos[source]

    def result_for(self, zones: Zones, *, whole: bool = False) -> Result:
        """Return the result with these zones. `whole` is as in `Pipeline.run`."""
        scene = parse_scene(scene_as_json(self.scene) | {"zones": zones}, Path("The zones"))
        if self._as_stored and scene == self.stored.scene.fitted_to(scene.size):
            first, *others = self.stored.cameras
            project = replace(self.stored.project, cameras=[replace(first, scene=scene), *others])
            return replace(self.stored, project=project)
        return self.recounter.result(scene, whole)

    def save(self, zones: Zones, began_from: str | None) -> tuple[str, Path | None]:
        """Save the zones, and return what `save_scene` does."""
        scene = self.result_for(zones).scene  # with the side of each line settled
        with self.writing:
            saved = save_scene(self.folder, scene, began_from)
            self.scene = scene
        return saved

    def update_result(self, zones: Zones) -> None:
        """Write the tables and the report again, with these zones."""
        result, folder = self.result_for(zones, whole=True), self.result_folder
        models = [model.digest for model in self._models]
        request = self._request | {"scene": scene_as_json(result.scene), "models": models}
        with self.writing, claim(folder, RESULT):
            write_result(Destination(folder, RESULT, request, True), result, {})
