"""The studio's one state, from which the page, the tables and the report are all made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from footfall.api.studio.analysis import Analysis
from footfall.api.studio.people import PersonKey
from footfall.api.studio.store import SavedScene, takes_options
from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.pipeline.calibrate import in_units_of
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.locators import SourceIndex, find_track
from footfall.pipeline.regroup import regroup
from footfall.pipeline.stored_corrections import holds_corrections
from footfall.project import Camera
from footfall.result import Result
from footfall.scene.files import parse_scene, scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.corrections import Correction, PersonLocator
from footfall.types import Tracks


@dataclass(frozen=True)
class StudioState:
    """What the folder holds at one moment. Cameras that share a scene go by the name of the first."""

    analysis: Analysis
    saved: Mapping[str, SavedScene]
    scenes: Mapping[str, Scene]  # fitted to their pictures; and with a tab's unsaved zones, after `with_draft`
    corrections: Sequence[Correction]
    fit: Callable[[Scene, Camera, Result], Scene]  # gives a scene the size of a stored camera's picture
    picture: bytes | None  # of the place, for tracks, as JPEG

    @cached_property
    def corrections_by_source(self) -> dict[str, list[Correction]]:
        return self._index.by_source(self.corrections)

    @property
    def up_to_date(self) -> bool:
        """Whether the stored tables and report are those of this state."""
        analysis = self.analysis
        corrected = holds_corrections(analysis.stored, self.corrections_by_source)
        return corrected and analysis.models_applied and all(map(self._is_as_analysed, self.scenes))

    def camera_named(self, name: str | None) -> str:
        """Return the name of a camera, which by default is the first. The only one answers to any."""
        if name is None or len(self.scenes) == 1:
            return next(iter(self.scenes))
        if name not in self.scenes:
            raise FootfallError(
                "camera", f'there is none called "{name}"', f"Use one of {listed(list(self.scenes), 10)}"
            )
        return name

    def sources_of(self, camera: str | None) -> list[str]:
        """Return the sources of one camera or of all, in the result's order."""
        if camera is None:
            return list(self.analysis.recordings)
        own = {source for one in self.analysis.cameras[self.camera_named(camera)] for source in one.sources}
        return [source for source in self.analysis.recordings if source in own]

    def with_draft(self, camera: str | None, draft: Mapping[str, Any]) -> Self:
        """Return the state with some keys of a camera's scene, such as "zones", as a tab has them."""
        name = self.camera_named(camera)
        scene = parse_scene(scene_as_json(self.scenes[name]) | dict(draft), Path("The zones"))
        return replace(self, scenes={**self.scenes, name: scene})

    def result(self, sources: Sequence[str], *, whole: bool = False, verdicts: bool = True) -> Result:
        """Return the result of some sources. `whole` is as in `Pipeline.run`.

        Without `verdicts`, people are merged and split, and their rows are otherwise as they were found.
        """
        analysis, wanted, cameras, recordings = self.analysis, set(sources), list[Camera](), dict[str, CameraTracks]()
        for name, group in analysis.cameras.items():
            scene, decided = self.scenes[name], analysis.decided and self._is_as_analysed(name)
            for camera in group:
                if own := [source for source in camera.sources if source in wanted]:
                    pictured = replace(scene, picture=self.picture if whole and self.has_picture(name) else None)
                    cameras.append(replace(camera, scene=pictured, sources=own))
                    recordings |= {one: (analysis.decided if decided else analysis.recordings)[one] for one in own}
        decided = any(one.published is not None for one in recordings.values())
        pipeline = analysis.deciding_pipeline if decided else analysis.pipeline
        for camera in cameras:
            pipeline.check(camera.scene)
        order = {camera.name: place for place, camera in enumerate(analysis.stored.cameras)}
        project = replace(analysis.stored.project, cameras=sorted(cameras, key=lambda camera: order[camera.name]))
        corrections = {
            source: [one for one in own if verdicts or one.regroups]
            for source, own in self.corrections_by_source.items()
            if source in wanted
        }
        in_order = [recordings[source] for source in sources]
        return pipeline.run(project, in_order, analysis.stored.failures, whole, corrections, analysis.stored)

    def whole_result(self) -> Result:
        """Return the result that "Update" writes."""
        return self.result(self.sources_of(None), whole=True)

    def has_picture(self, camera: str) -> bool:
        """Return whether the picture for tracks is of this camera."""
        return self.picture is not None and takes_options(self.analysis.cameras[camera][0], self.analysis.stored)

    def recording(self, source: str) -> CameraTracks:
        """Return a source's people as the corrected tables number them."""
        if source not in self.analysis.recordings:
            raise FootfallError(source, "the result has no such source", "Reload the page")
        edits = tuple(one for one in self.corrections_by_source.get(source, ()) if one.regroups)
        return self.analysis.pipeline.call(regroup, self.analysis.recordings[source], edits).recording

    def recording_with(self, person: PersonKey) -> CameraTracks:
        """Return the recording that a person is in, and refuse one who has no track."""
        if not 1 <= person.person_id <= len((recording := self.recording(person.source)).people):
            raise FootfallError(person.source, f"it has no person {person.person_id}", "Choose one on the picture")
        return recording

    def people(self, source: str) -> Tracks:
        """Return a source's people in the units of its scene."""
        recording = self.recording(source)
        name = next(name for name, own in self.analysis.cameras.items() if any(source in one.sources for one in own))
        return in_units_of(self.scenes[name].size, recording)

    def find_person(self, who: PersonLocator) -> PersonKey | None:
        if not (placed := self._index.place(who)):
            return None
        track = find_track(self.recording(placed.source), placed)
        return None if track is None else PersonKey(placed.source, track + 1)

    @cached_property
    def _index(self) -> SourceIndex:
        return SourceIndex(self.analysis.stored.footage)

    def _is_as_analysed(self, name: str) -> bool:
        first = self.analysis.cameras[name][0]
        return self.scenes[name] == self.fit(first.scene, first, self.analysis.stored)
