"""The order of the steps from people's tracks to a Result."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import polars as pl

from footfall.action.options import SPOTTING
from footfall.activity.parameters import ACTIVITY
from footfall.detection.parameters import DETECTION
from footfall.measures.parameters import MEASURES
from footfall.measures.tables import with_measures
from footfall.pipeline.calibrate import fit_scene, with_calibration, with_line_sides
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.correct import correct, with_known_labels
from footfall.pipeline.correction_notes import correction_notes
from footfall.pipeline.decode import DecodedTracks, measure_movement
from footfall.pipeline.models import SOMETHING_ELSE, Model, TrackModel, action_models
from footfall.pipeline.notes import footage_notes, scene_notes
from footfall.pipeline.regroup import regroup
from footfall.pipeline.tables import tabulate
from footfall.project import Camera, Project
from footfall.result import SOURCE_TABLES, Failure, Result
from footfall.scene.definitions import check_name, check_references
from footfall.scene.zones import Scene
from footfall.storage.corrections import STAFF, Correction
from footfall.tracking.parameters import LINKING, TRACKING
from footfall.types import ACTIVITIES

PARAMETERS: dict[str, Any] = {
    "detection": DETECTION,
    "tracking": TRACKING,
    "linking": LINKING,
    "activity": ACTIVITY,
    "spotting": SPOTTING,
    "measures": MEASURES,
}
"""The thresholds that each stage runs with."""


def parameters_as_json() -> dict[str, Any]:
    """Return each stage's thresholds, as run.json records them."""
    return {stage: asdict(values) for stage, values in PARAMETERS.items()}


@dataclass(frozen=True)
class Pipeline:
    """Calibrates each camera, decodes and corrects each of its recordings, makes the tables, and takes the measures."""

    models: Sequence[TrackModel] = ()
    action_names: tuple[str, ...] = ()
    bin_s: float = 900.0
    published_names: tuple[str, ...] = ()  # of a live run's activities, whose models are not at hand
    call: Callable[..., Any] = operator.call  # runs a step. The studio gives one that remembers what steps returned.
    camera_models: Mapping[str, Sequence[TrackModel]] = field(default_factory=dict)  # for those that use only some

    @classmethod
    def with_models(cls, models: Sequence[Model], action_names: Iterable[str] = (), bin_s: float = 900.0) -> Self:
        """Return a pipeline for models of either kind. `action_names` are those that the recordings already have."""
        of_tracks = [model.recogniser for model in models if isinstance(model.recogniser, TrackModel)]
        actions = (label for model in action_models(models) for label in model.labels)
        return cls(of_tracks, tuple(dict.fromkeys([*actions, *action_names])), bin_s)

    def check(self, scene: Scene) -> None:
        """Refuse a scene whose definitions refer to an activity or an action that nothing will find."""
        learnt = [label for model in self.models for label in model.labels]
        for label in learnt:
            check_name(label, "the model", "its label")
        defined = {definition.name for definition in scene.activities}
        learnt += [name for name in self.published_names if name not in defined]
        check_references(scene.activities, learnt, self.action_names, scene.name)

    def activity_names(self, cameras: Sequence[Camera], corrections: Sequence[Correction] = ()) -> tuple[str, ...]:
        """Return every activity that can be found in these cameras, and then those that corrections give."""
        learnt = (label for model in self.models for label in model.labels if label != SOMETHING_ELSE)
        defined = (definition.name for camera in cameras for definition in camera.scene.activities)
        found = tuple(dict.fromkeys([*ACTIVITIES, *self.published_names, *learnt, *defined]))
        fixes = with_known_labels({"": corrections}, found, self.action_names).get("", ())
        given = (one.label for one in fixes if one.table == "activities" and one.label and one.label != STAFF)
        return tuple(dict.fromkeys([*found, *given]))

    def calibrate(self, camera: Camera, recordings: Sequence[CameraTracks]) -> tuple[Camera, list[str]]:
        """Return the camera ready for `decode`, and what its user should know about its scene."""
        camera, notes = with_line_sides(camera, recordings)
        return camera, notes + scene_notes(camera.scene, bool(self.models))

    def decode(self, camera: Camera, recording: CameraTracks) -> DecodedTracks:
        """Return what the people of one recording did."""
        return self._decode(camera.scene, recording)

    def run(
        self,
        project: Project,
        recordings: Sequence[CameraTracks],
        failures: Sequence[Failure] = (),
        whole: bool = True,
        corrections: Mapping[str, Sequence[Correction]] | None = None,
        earlier: Result | None = None,
    ) -> Result:
        """Return what `count` does, with a note on its corrections and, if it is `whole`, with the measures.

        It keeps the sales of the `earlier` result that it replaces, whose files may be gone.
        """
        result = self.count(project, recordings, failures, whole, corrections)
        result = replace(result, notes=(*correction_notes(result), *result.notes))
        result = replace(result, site_days=earlier.site_days) if earlier else result
        return with_measures(result) if whole else result

    def count(
        self,
        project: Project,
        recordings: Sequence[CameraTracks],
        failures: Sequence[Failure] = (),
        whole: bool = True,
        corrections: Mapping[str, Sequence[Correction]] | None = None,
    ) -> Result:
        """Return the result, with no measures, of recordings that each have a camera in the project.

        Unless `whole` is set it has no segments, tracks or thumbnails, which halves the time. `corrections` are by the
        name of their source, as `corrections_by_source` gives them.
        """
        by_name = {recording.footage.name: recording for recording in recordings}
        names = self.activity_names(project.cameras, [one for own in (corrections or {}).values() for one in own])
        fixes, cameras = with_known_labels(corrections or {}, names, self.action_names), []
        tables: dict[str, dict[str, pl.DataFrame]] = {}
        notes = [*map(str, failures)]
        notes += [note for one in recordings for note in (*one.notes, *footage_notes(one.footage))]
        for given in project.cameras:
            own = [by_name[source] for source in given.sources]
            camera, remarks = self.calibrate(given, own)
            if own[0].published is None:  # a live run has its own notes
                named = len(project.cameras) > 1 and not camera.inferred
                notes += [f"{camera.name}: {remark}" if named else remark for remark in remarks]
            decoded = [self.call(self._decode, camera.scene, recording) for recording in own]
            cameras.append(with_calibration(camera, decoded))
            for source, found in zip(given.sources, decoded, strict=True):
                tables[source] = self.call(self._tabulate, found, camera.scene, fixes.get(source, ()), names, whole)
        return Result(
            **{name: pl.concat(tables[source][name] for source in by_name) for name in SOURCE_TABLES},  # type: ignore[arg-type]
            footage=tuple(recording.footage for recording in recordings),
            project=replace(project, cameras=tuple(cameras)),
            activity_names=names,
            action_names=self.action_names,
            notes=tuple(dict.fromkeys(notes)),
            failures=tuple(failures),
            bin_s=self.bin_s,
        )

    def _decode(self, scene: Scene, recording: CameraTracks) -> DecodedTracks:
        scene = fit_scene(scene, recording)
        movement = self.call(measure_movement, recording, tuple(scene.of_kind("ignore")), scene.size)
        return DecodedTracks(recording, scene, movement, self.camera_models.get(recording.footage.camera, self.models))

    def _tabulate(
        self, found: DecodedTracks, scene: Scene, fixes: tuple[Correction, ...], names: tuple[str, ...], whole: bool
    ) -> dict[str, pl.DataFrame]:
        regrouped = self.call(regroup, found.recording, tuple(one for one in fixes if one.regroups))
        again = self.call(self._decode, scene, regrouped.recording) if regrouped.changed else found
        return tabulate(correct(found, regrouped, again, fixes), names, self.bin_s, whole)
