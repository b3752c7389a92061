"""Turn what the user says of rows and people into stored corrections."""

import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from footfall.api.studio.counts import action_names
from footfall.api.studio.people import PersonKey
from footfall.api.studio.review import Review
from footfall.api.studio.state import StudioState
from footfall.api.studio.workspace import Workspace
from footfall.errors import FootfallError
from footfall.pipeline.calibrate import fit_scene
from footfall.pipeline.correct import known_name
from footfall.pipeline.locators import locator_of
from footfall.pipeline.regroup import MIN_PART_ROWS
from footfall.result import count_columns
from footfall.scene.definitions import check_name
from footfall.storage.atomic import new_file
from footfall.storage.cache import cache_folder
from footfall.storage.corrections import STAFF, Correction, PersonLocator, Verdict, corrections_in
from footfall.types import CROSSINGS
from footfall.wording import clock

_SUBJECT = "The review"


class Reversal(NamedTuple):
    """What takes back a change: the id of a correction to delete, and the one that it replaced."""

    id: str
    restore: Correction | None


class Corrector:
    """Corrects one camera's rows, or any camera's, as a tab sees them in `state`."""

    def __init__(self, workspace: Workspace, state: StudioState, camera: str | None) -> None:
        self._workspace, self._state, self._camera = workspace, state, camera

    def judge(self, row_id: str, label: str | None) -> Reversal:
        """Save a verdict on one row. `label` is what really happened, or None for nothing."""
        review = Review(self._state, self._state.sources_of(self._camera))
        if (found := review.rows.filter(id=row_id)).is_empty():
            raise FootfallError(_SUBJECT, "that row is no longer in the results", "Reload the page")
        row = found.row(0, named=True)
        names = review.result.activity_names if row["table"] == "activities" else action_names(review.result)
        label = label and _checked_label(label, names)
        earlier = self._stored(row["correction"])
        if earlier and row["verdict"] == "added":
            if label == STAFF:
                raise FootfallError(_SUBJECT, "this row was added, and staff need none", "Remove it")
            again = earlier.model_copy(update={"label": label, "made": datetime.now(UTC)})
            return self._change(again if label else None, earlier)
        person = PersonKey(row["source"], row["person_id"])
        verdict: Verdict = "removed" if label is None else "confirmed" if label == row["activity"] else "relabelled"
        correction = Correction(
            **{key: row[key] for key in ("id", "activity", "start", "end", "table")},
            who=locator_of(self._state.recording_with(person), person.track, row["time"]),
            verdict=verdict,
            label=label,
            made=datetime.now(UTC),
        )
        return self._change(correction, earlier)

    def add(self, source: str, time: float, label: str, door: str | None, person_id: int | None) -> Reversal:
        """Save something that was missed at `time` seconds: by a person who has a track, or else by a new one."""
        state = self._state
        recording, result = state.recording(source), state.result([source])
        footage, people = recording.footage, recording.people
        if (label := _checked_label(label, result.activity_names)) == STAFF:
            raise FootfallError(_SUBJECT, "staff are left out of the counts, so they need no row", "Add nothing")
        if not footage.start <= time <= footage.end:
            cause = f"it runs from {clock(footage.start)} to {clock(footage.end)}"
            raise FootfallError(source, cause, "Choose a time within that")
        if person_id is not None:
            track: int | None = PersonKey(source, person_id).track
            state.recording_with(PersonKey(source, person_id))
        else:
            track = int(np.abs((people.starts + people.ends) / 2 - time).argmin()) if len(people) else None
        who = locator_of(recording, None, time) if track is None else self._seen(PersonKey(source, track + 1), time)
        doors = {zone.name: zone for zone in fit_scene(result.scene, recording).of_kind("entrance")}
        if door is not None and door not in doors:
            raise FootfallError(_SUBJECT, f'there is no entrance called "{door}"', "Choose one from the list")
        middle = np.mean(doors[door].points, axis=0).tolist() if door and label in CROSSINGS else None
        return self._new("added", who, time, label=label, untracked=person_id is None, door=middle)

    def merge(self, person: PersonKey, other_id: int) -> Reversal:
        """Save that two people of one source are the same person."""
        if other_id == person.person_id:
            raise FootfallError(_SUBJECT, "a person cannot be merged with themselves", "Choose another person")
        who, other = (self._seen(one, None) for one in (person, PersonKey(person.source, other_id)))
        return self._new("merged", who, who.time, other=other)

    def split(self, person: PersonKey, time: float) -> Reversal:
        """Save that from `time` seconds on, a person's track is someone else's."""
        people = self._state.recording_with(person).people
        times = people.time[people.rows(person.track)]
        if not MIN_PART_ROWS <= (cut := int(np.searchsorted(times, time))) <= len(times) - MIN_PART_ROWS:
            cause = f"person {person.person_id} is in view from {times[0]:.1f} to {times[-1]:.1f} s"
            raise FootfallError("The split", cause, "Pause well inside that, where the mark jumps to someone else")
        return self._new("split", self._seen(person, float(times[cut])), float(times[cut]))

    def undo(self, correction_id: str, restore: Correction | None) -> None:
        """Delete a correction, given its id or its row's, and put back the one that it replaced."""
        if not self._stored(correction_id):
            applied = self._state.result(self._state.sources_of(self._camera)).corrections
            correction_id = next(iter(applied.filter(row_id=correction_id)["id"]), correction_id)
        self._save([restore] if restore else [], [correction_id])

    def elsewhere(self) -> dict[Path, list[Correction]]:
        """Return the corrections of these recordings that are only in other folders, by folder."""
        found: dict[Path, list[Correction]] = {}
        known = {one.id for one in self._state.corrections}
        for digest in {footage.digest for footage in self._state.analysis.stored.footage}:
            with suppress(OSError, FootfallError):
                if (folder := Path(os.fsdecode(_last_folder_file(digest).read_bytes()))) != self._workspace.folder:
                    theirs = (one for one in corrections_in(folder).read() if one.who.digest == digest)
                    found.setdefault(folder, []).extend(one for one in theirs if one.id not in known)
        return {folder: theirs for folder, theirs in found.items() if theirs}

    def copy_from_elsewhere(self) -> None:
        self._save([one for found in self.elsewhere().values() for one in found], [])

    def _stored(self, correction_id: str | None) -> Correction | None:
        return next((one for one in self._state.corrections if one.id == correction_id), None)

    def _seen(self, person: PersonKey, time: float | None) -> PersonLocator:
        """Return a person's observation that is nearest to `time`, or else their middle one."""
        recording = self._state.recording_with(person)
        times = recording.people.time[recording.people.rows(person.track)]
        row = len(times) // 2 if time is None else np.abs(times - time).argmin()
        return locator_of(recording, person.track, float(times[row]))

    def _new(self, verdict: Verdict, who: PersonLocator, time: float, **more: Any) -> Reversal:
        key, made = f"c{secrets.token_hex(6)}", datetime.now(UTC)
        return self._change(Correction(id=key, verdict=verdict, who=who, start=time, end=time, made=made, **more), None)

    def _change(self, new: Correction | None, earlier: Correction | None) -> Reversal:
        self._save([new] if new else [], [earlier.id] if earlier else [])
        return Reversal(new.id if new else "", earlier)

    def _save(self, put: Sequence[Correction], drop: Sequence[str]) -> None:
        with self._workspace.lock:
            self._workspace.corrections.change(put, drop)
        for digest in {one.who.digest for one in put if one.who.digest}:
            with suppress(FootfallError), new_file(_last_folder_file(digest)) as file:
                file.write_bytes(os.fsencode(self._workspace.folder))


def _checked_label(label: str, known: Sequence[str]) -> str:
    """Return the label as it is already spelt, or refuse a new one that cannot be an activity's name."""
    if (label := known_name(label, [STAFF, *known])) not in (STAFF, *known):
        check_name(label, _SUBJECT, "the new label")
        if label in count_columns(()):
            raise FootfallError(_SUBJECT, f'"{label}" is a column of counts.csv', "Choose another name")
    return label


def _last_folder_file(digest: str) -> Path:
    """Return the cache file that names the folder in which a recording was last corrected."""
    return cache_folder("corrections") / f"{Path(digest).name}.path"
