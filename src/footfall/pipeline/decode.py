"""From the people of one recording to what each of them did, and who is staff or in a group."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from footfall.activity.defined import find_defined_activities
from footfall.activity.entrances import find_built_in
from footfall.activity.fitter import PatternFitter
from footfall.activity.missed_crossings import with_missed_crossings
from footfall.measures.crossings import find_crossings
from footfall.measures.groups import find_companions, find_groups
from footfall.measures.staff import find_staff, from_staff_zone
from footfall.pace import Pace, learn_pace
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.models import TrackModel, with_model_labels
from footfall.samples import SampledTracks
from footfall.scene.geometry import depths
from footfall.scene.ground import ground_of
from footfall.scene.zones import Scene, Zone
from footfall.types import CROSSINGS, Activity, Bools, Floats, Ints, Tracks


@dataclass(frozen=True)
class Movement:
    """A recording's people outside its ignored zones, resampled. No other zone changes it."""

    people: Tracks
    places: Ints  # of each of those among all the recording's people
    samples: SampledTracks
    pace: Pace

    @cached_property
    def companions(self) -> Ints:
        return find_companions(self.samples, self.pace, len(self.people))


def measure_movement(recording: CameraTracks, ignored: tuple[Zone, ...], size: tuple[int, int] | None) -> Movement:
    """Drop what lies in the `ignored` zones of a picture of that size, resample the rest, and learn its pace."""
    people = recording.people
    places: Ints = np.arange(len(people))
    if ignored:
        keep = depths(ignored, people.points, people.offsets, size)[0] < 0
        people, places = people.where(keep), np.unique(people.owner[keep])
    samples = SampledTracks(people)
    return Movement(people, places, samples, learn_pace(samples))


@dataclass(frozen=True, eq=False)
class DecodedTracks:
    """What one recording shows under one scene. Each part is worked out when it is first asked for.

    Tracks and arrays are of all the recording's people, including any who never leave the ignored zones. After them
    come those whom the user has added, who have activities and no track.
    """

    recording: CameraTracks
    scene: Scene  # in the recording's own units
    movement: Movement
    models: Sequence[TrackModel]
    added: int = 0  # people with no track
    marked_staff: Collection[int] = ()  # by the user
    removed: Collection[int] = ()  # people whose every row the user has removed

    @property
    def headcount(self) -> int:
        return len(self.recording.people) + self.added

    @cached_property
    def fitter(self) -> PatternFitter:
        return PatternFitter(self.movement.samples, self.movement.pace, self.scene)

    @cached_property
    def ground(self) -> Floats | None:
        """The 3×3 homography from the recording's units to metres, where there is one."""
        return ground_of(self.scene, self.recording.footage.metres_per_unit)

    @cached_property
    def activities(self) -> Sequence[Activity]:
        """The built-in activities, then those of the models, then those that the scene defines from both."""
        if self.recording.published is not None:
            return self.recording.published
        people = self.movement.people
        found = find_built_in(self.fitter, people)
        found = with_model_labels(found, self.models, people, self.scene)
        found = _renumbered(found, dict(enumerate(self.movement.places.tolist())))
        return found + self.defined_from(found, self.recording.actions)

    def defined_from(self, activities: Iterable[Activity], actions: Iterable[Activity]) -> list[Activity]:
        """Return the activities that the scene defines, given all the other activities and the body actions."""
        if not self.scene.activities:
            return []
        defined = find_defined_activities(self.fitter, self._of_moving(activities), self._of_moving(actions))
        places = self.movement.places.tolist()
        return [replace(one, track=places[one.track], origin="scene") for one in defined]

    @property
    def crossings(self) -> list[Activity]:
        """The crossings of the entrances, and those of the counting lines, as "entering" and "exiting"."""
        moving, found = self.movement, []
        for line in self.scene.of_kind("line"):
            alone = replace(self.scene, zones=(replace(line, kind="entrance"),))
            seen = find_crossings(line, moving.people, moving.samples, moving.pace)
            found += with_missed_crossings(seen, moving.people, alone)
        of_entrances = [one for one in self.activities if one.name in CROSSINGS and one.zone]
        of_lines = _renumbered(found, dict(enumerate(moving.places.tolist())))
        return of_entrances + [one for one in of_lines if one.track not in self.removed]

    @cached_property
    def staff(self) -> Bools:
        moving = self.movement
        found = find_staff(moving.samples, self.scene, len(moving.people), self._of_moving(self.activities))
        return self._of_all(found) | np.isin(np.arange(self.headcount), list(self.marked_staff))

    @property
    def from_staff_zone(self) -> Bools:
        return self._of_all(from_staff_zone(self.movement.samples, self.scene, len(self.movement.people)))

    @property
    def groups(self) -> Ints:
        """For each person, the place of the first person of their group."""
        places, groups = self.movement.places, np.arange(self.headcount)
        groups[places] = places[find_groups(self.movement.companions, self.staff[places])]
        return groups

    def _of_moving(self, activities: Iterable[Activity]) -> list[Activity]:
        return _renumbered(activities, {place: track for track, place in enumerate(self.movement.places.tolist())})

    def _of_all(self, flags: Bools) -> Bools:
        return np.isin(np.arange(self.headcount), self.movement.places[flags])


def _renumbered(activities: Iterable[Activity], tracks: dict[int, int]) -> list[Activity]:
    kept = (one for one in activities if one.track in tracks)
    return [one if tracks[one.track] == one.track else replace(one, track=tracks[one.track]) for one in kept]
