"""Bring a project's history up to date: count what is new, and count again what its settings have changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import batched

from footfall.batch.new_recordings import CameraFiles, read_new, stored_tracks
from footfall.batch.runner import Batch
from footfall.errors import FootfallError
from footfall.measures.doors import with_doors
from footfall.pipeline.calibrate import with_known_sides
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.locators import SourceIndex
from footfall.pipeline.notes import footage_notes
from footfall.pipeline.replay import remember_paths
from footfall.pipeline.run import Pipeline
from footfall.project import Camera, Project, Site
from footfall.scene.files import scene_as_json
from footfall.storage.corrections import Correction, corrections_digest, corrections_in
from footfall.storage.history import CameraState, History, StoredRecording
from footfall.storage.history_writer import HistoryWriter
from footfall.storage.runs import digest_of_settings
from footfall.types import Footage

COUNT_AT_ONCE = 32  # recordings, which bounds the memory


@dataclass
class HistoryChanges:
    """What a run did to a history."""

    added: list[Footage] = field(default_factory=list)
    touched: list[Footage] = field(default_factory=list)  # those, and all that was replaced or counted again
    notes: list[str] = field(default_factory=list)
    errors: list[FootfallError] = field(default_factory=list)


def update_history(
    writer: HistoryWriter, cameras: Sequence[CameraFiles], sites: Sequence[Site], bin_s: float, batch: Batch
) -> HistoryChanges:
    """Count the cameras' new files. A camera that is no longer among them keeps its history."""
    history, changes = writer.history, HistoryChanges()
    earlier = {camera.name: camera for camera in history.project.cameras}
    current = {files.camera.name: files for files in cameras}
    everyone = earlier | {name: _as_calibrated(files.camera, earlier.get(name)) for name, files in current.items()}
    history.project = Project(tuple(everyone.values()), tuple(sites))
    models = [model for files in cameras for model in files.models]
    shared = Pipeline.with_models(models, history.action_names, bin_s)
    # Every camera's `counts` has the same columns, so a name stays for as long as a camera that has gone uses it.
    names = replace(shared, published_names=history.activity_names if earlier.keys() - current else ())
    corrections = _PlacedCorrections(corrections_in(history.folder).read(), history.footage)
    history.activity_names = names.activity_names(history.project.cameras, corrections.all)
    history.action_names, history.bin_s = shared.action_names, bin_s
    for name, camera in everyone.items():
        state, files = history.states.setdefault(name, CameraState(joined_late=bool(earlier))), current.get(name)
        if files:
            state.setup = digest_of_settings(
                scene_as_json(files.camera.scene), camera.site, [model.digest for model in files.models]
            )
        counter = _CameraCounter(writer, camera, files, corrections, changes)
        if files and camera.sources:
            counter.add_new(files, replace(batch, in_turn=bool(files.video.detector)))
        counter.count_outdated()
        everyone[name] = counter.camera
    writer.flush()
    recorded = {one.camera for one in history.footage}
    changes.notes += [f"{name} has no recordings yet." for name in current if name not in recorded]
    history.project = _with_service(Project(tuple(everyone.values()), tuple(sites)), history, set(current))
    return changes


def _as_calibrated(camera: Camera, earlier: Camera | None) -> Camera:
    """Return the camera with what was learnt about it before, so that its lines keep their sides."""
    return with_known_sides(replace(camera, calibration=earlier.calibration)) if earlier else camera


def _with_service(project: Project, history: History, current: set[str]) -> Project:
    """Return the project with its doors. One is not down before it joins the project, or after it has left."""
    project = with_doors(replace(project, cameras=tuple(replace(one, sources=()) for one in project.cameras)))
    times, service = defaultdict[str, list[float]](list), {}
    for one in history.recordings:
        if one.footage.clock:
            times[one.footage.camera] += one.footage.unix_span
    for name, state in history.states.items():
        if name in times:
            service[name] = (
                min(times[name]) if state.joined_late else None,
                None if name in current else max(times[name]),
            )
        elif name in current and not state.joined_late:
            service[name] = None, None
    sites = [
        replace(site, doors={name: service[name] for name in site.doors if name in service}) for site in project.sites
    ]
    return replace(project, sites=tuple(sites))


class _PlacedCorrections:
    """A history's corrections, by the recordings that they are of."""

    def __init__(self, corrections: Sequence[Correction], footage: Sequence[Footage]) -> None:
        self.all, self._index = corrections, SourceIndex(footage)
        self.by_source = self._index.by_source(corrections)

    def follow(self, replaced: Sequence[Footage], added: Sequence[Footage]) -> None:
        """Place the corrections again, now that the history's recordings have changed."""
        if replaced or added:
            self._index.remove(one.name for one in replaced)
            self._index.add(added)
            self.by_source = self._index.by_source(self.all)


class _CameraCounter:
    """Counts one camera's recordings into a history."""

    def __init__(
        self,
        writer: HistoryWriter,
        camera: Camera,
        files: CameraFiles | None,
        corrections: _PlacedCorrections,
        changes: HistoryChanges,
    ) -> None:
        self.writer, self.history, self.camera, self.changes = writer, writer.history, camera, changes
        self.state, self.corrections, self.is_retired = self.history.states[camera.name], corrections, not files
        self._notes: list[str] = []
        self._settings = digest_of_settings(self.state.setup, self.history.activity_names, self.history.bin_s)
        pipeline = Pipeline.with_models(files.models if files else (), self.history.action_names, self.history.bin_s)
        self.pipeline = replace(pipeline, published_names=self.history.activity_names)

    def add_new(self, files: CameraFiles, batch: Batch) -> None:
        recordings, replaced, errors = read_new(files, self.history, batch)
        self.changes.errors += errors
        self.changes.added += (added := [one.footage for one in recordings])
        self.corrections.follow([one.footage for one in replaced], added)
        remember_paths(part for one in recordings for part in one.footage.parts if part.path)
        self._drop(replaced)
        for some in batched(recordings, COUNT_AT_ONCE, strict=False):
            self._count(some, [files.digest] * len(some))

    def count_outdated(self) -> None:
        """Count again, from their stored tracks, the recordings whose settings or corrections have changed."""
        own = [one for one in self.history.recordings if one.footage.camera == self.camera.name]
        outdated = [one for one in own if one.counted_with != self._counted_with(one.footage)]
        if any(not one.counted_with.startswith(self._settings) for one in outdated):
            self.changes.notes.append(f"{self.camera.name}: its history is counted again, under the new settings.")
        for some in batched(outdated, COUNT_AT_ONCE, strict=False):
            # The models of a camera that has left the project are not at hand.
            recordings = stored_tracks(self.history, some, self.is_retired)
            self._drop(some)
            self._count(recordings, [one.read_with for one in some])

    def _counted_with(self, footage: Footage) -> str:
        """Return the digest of the camera's settings, followed by one of the recording's corrections if it has any."""
        own = self.corrections.by_source.get(footage.name)
        return self._settings + (corrections_digest(own) if own else "")

    def _drop(self, stored: Sequence[StoredRecording]) -> None:
        self.writer.drop(stored)
        self.changes.touched += [one.footage for one in stored]

    def _count(self, recordings: Sequence[CameraTracks], read_with: Sequence[str]) -> None:
        recordings = [replace(one, footage=replace(one.footage, site=self.camera.site)) for one in recordings]
        camera = replace(self.camera, sources=[one.footage.name for one in recordings])
        result = self.pipeline.count(Project([camera]), recordings, corrections=self.corrections.by_source)
        stored = [
            StoredRecording(
                replace(one.footage, view=None), "", one.files, one.notes, digest, self._counted_with(one.footage)
            )
            for one, digest in zip(recordings, read_with, strict=True)
        ]
        self.writer.add(result, stored)
        self.changes.touched += [one.footage for one in stored]
        self.camera = result.cameras[0]
        of_recordings = {note for one in recordings for note in (*one.notes, *footage_notes(one.footage))}
        # The side of a line is noted only when it is first inferred.
        self._notes += [f"{camera.name}: {note}" for note in result.notes if note not in of_recordings]
        self.state.notes = list(dict.fromkeys(self._notes))
