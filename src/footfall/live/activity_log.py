"""Turn successive analyses into stored rows and messages: each activity once, under an id that stays.

A track that is cut off at the present looks like one that ended there: a step over the threshold looks like an entry,
and someone on their way to the door like a passer-by.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from footfall.live.analyser import LivePerson
from footfall.live.matches import match_activities
from footfall.live.messages import ActivityEvent, action_message, activity_message, camera_message, new_id
from footfall.live.parameters import LIVE
from footfall.live.plan import CameraPlan
from footfall.storage.database import Database
from footfall.storage.database_rows import ActivityRow, CameraRow, Changes, TrackRow
from footfall.tracking.tracklets import thumbnail_of
from footfall.types import CROSSINGS, Activity


class PublishRules:
    """Sorts one camera's activities by what they must wait for. A scene's own wait for what their steps do."""

    def __init__(self, plan: CameraPlan) -> None:
        self._learnt = {label for model in plan.pipeline.models for label in model.labels}
        self.of_whole_stay = {"passing", "other", *self._learnt} - set(CROSSINGS)
        self._crossings, self._time_limited = set(CROSSINGS), set[str]()
        for definition in plan.camera.scene.activities:
            used = {step.activity for step in definition.steps}
            for kind in (self.of_whole_stay, self._crossings, self._time_limited):
                if used & kind:
                    kind.add(definition.name)
            if definition.steps[-1].at_most_s is not None:
                self._time_limited.add(definition.name)

    def decided(self, row: ActivityRow, now: float, stable_s: float, unseen_s: float) -> bool:
        """Return whether to publish a row that has been found for `stable_s`, of someone last seen `unseen_s` ago."""
        name = row.activity
        if stable_s < LIVE.stable_s:
            return False
        if name in self.of_whole_stay:
            return unseen_s >= LIVE.gone_s
        if name in self._time_limited and now - row.end < LIVE.out_of_sight_s:
            return False
        if name not in self._crossings or unseen_s >= LIVE.out_of_sight_s:
            return True
        sure = row.confidence >= LIVE.sure_confidence or stable_s >= LIVE.unsure_stable_s
        return name not in self._learnt and now - row.time >= LIVE.turn_back_s and sure


@dataclass(eq=False)
class _OpenActivity:
    """An activity that is not yet final, as it was last found, last published and last stored."""

    row: ActivityRow
    person: LivePerson
    since: float  # when the analyses began to find it, without a break
    found_at: float
    published: ActivityRow | None = None
    stored: ActivityRow | None = None


class ActivityLog:
    """Compares each of one camera's analyses with what has been stored and published."""

    def __init__(self, camera: CameraRow, rules: PublishRules) -> None:
        self._camera, self._rules = camera, rules
        self._open: list[_OpenActivity] = []
        self._stored_tracks: dict[str, TrackRow] = {}

    def update(self, people: Sequence[LivePerson], now: float, changes: Changes, closing: bool = False) -> None:
        """Add what follows from the latest analysis to `changes`. With `closing`, no other analysis will follow."""
        for person in people:
            if person.previous_part:
                person.person_id, person.previous_part = self._person_id(person.previous_part), None
        found = [(self._row(one, person), person) for person in people for one in person.activities]
        found.sort(key=lambda pair: pair[0].time)
        pairs = match_activities(
            [(entry.row, entry.person.track.observations) for entry in self._open],
            [(row, person.track.observations) for row, person in found],
        )
        absent = [entry for place, entry in enumerate(self._open) if place not in pairs.values()]
        kept = [entry for entry in absent if self._update_absent(entry, now, changes, closing)]
        for place, (row, person) in enumerate(found):
            entry = self._open[pairs[place]] if place in pairs else _OpenActivity(row, person, now, now)
            if row.activity in CROSSINGS and _moved(entry.row, row):
                entry.since = now
            entry.row = replace(row, id=entry.row.id or new_id("a"), state=entry.row.state, revision=entry.row.revision)
            entry.person, entry.found_at = person, now
            self._update_found(entry, now, changes)
            if not person.track.final:
                kept.append(entry)
        self._open = kept
        self._store_tracks(people, now, changes)

    def _row(self, one: Activity, person: LivePerson) -> ActivityRow:
        start, end, time, confidence = (round(float(n), 3) for n in (one.start, one.end, one.time, one.confidence))
        values = (one.name, start, end, time, one.zone or None, confidence, person.staff)
        return ActivityRow("", self._camera.name, person.key, person.person_id, *values, origin=one.origin)

    def _update_absent(self, entry: _OpenActivity, now: float, changes: Changes, closing: bool) -> bool:
        """Withdraw an activity that has been absent too long. Return whether it may still come back under its id."""
        absent_s = math.inf if closing or entry.person.track.final else now - entry.found_at
        if entry.published and absent_s < LIVE.withdraw_s:
            return True
        if entry.published:
            self._publish("withdraw", entry, changes)
        if entry.stored:
            changes.activities[entry.row.id] = None
        entry.row, entry.since, entry.published, entry.stored = replace(entry.row, state="pending"), now, None, None
        return entry.row.revision > 0 and absent_s < LIVE.max_stay_s

    def _update_found(self, entry: _OpenActivity, now: float, changes: Changes) -> None:
        final, unseen_s = entry.person.track.final, now - entry.person.track.end
        if entry.published or final or self._rules.decided(entry.row, now, now - entry.since, unseen_s):
            entry.row = replace(entry.row, person_id=self._person_id(entry.person), state="final" if final else "open")
            if not entry.published:
                self._publish("new", entry, changes)
            elif not final and _needs_update(entry.published, entry.row):
                self._publish("update", entry, changes)
            if final:
                self._publish("end", entry, changes)
        # A pending row is published after a crash, which is wrong if it depends on what the person did next.
        in_view = unseen_s < LIVE.out_of_sight_s / 3
        premature = in_view and not entry.published and entry.row.activity in self._rules.of_whole_stay
        if (row := None if premature else entry.row) != entry.stored:
            changes.activities[entry.row.id] = entry.stored = row

    def _publish(self, event: ActivityEvent, entry: _OpenActivity, changes: Changes) -> None:
        entry.row = entry.published = replace(entry.row, revision=entry.row.revision + 1)
        changes.messages.append(activity_message(event, entry.row, self._camera))

    def _person_id(self, person: LivePerson) -> int:
        """Return someone's person_id, giving them the next one if they have none."""
        if person.person_id is None:
            person.person_id = self._camera.people = self._camera.people + 1
        return person.person_id

    def _store_tracks(self, people: Sequence[LivePerson], now: float, changes: Changes) -> None:
        needed = {person.key for person in (*people, *(entry.person for entry in self._open if entry.stored))}
        for key in self._stored_tracks.keys() - needed:
            changes.tracks[key] = None
            del self._stored_tracks[key]
        published = {message.get("person_id") for message in changes.messages} - {None}
        for person in people:
            track, stored = person.track, self._stored_tracks.get(person.key)
            if track.final:
                person_id = self._person_id(person)
                changes.messages += [action_message(action, person_id, self._camera) for action in person.actions]
            elif stored and _same_facts(stored, person) and person.person_id not in published:
                growth = abs(len(track.observations) / len(stored.observations) - 1)
                if growth <= (LIVE.track_growth if now - track.end < LIVE.out_of_sight_s else 0):
                    continue
            thumbnail = thumbnail_of(track.tracklets) if track.tracklets else b""
            row = TrackRow(
                person.person_id, track.observations, person.actions, thumbnail, person.line_crossings, track.final
            )
            changes.tracks[person.key] = self._stored_tracks[person.key] = row
            if track.final:
                del self._stored_tracks[person.key]


def close_unfinished(database: Database) -> None:
    """End what a run that was killed left open, as if its recording had ended there."""
    for camera in database.cameras().values():
        unnumbered, rows = database.unfinished(camera.name)
        changes, person_ids = Changes(), dict[str, int]()
        for row in sorted(rows, key=lambda row: row.time):
            if row.track in unnumbered and row.track not in person_ids:
                person_ids[row.track] = camera.people = camera.people + 1
            events: list[ActivityEvent] = ["new", "end"] if row.state == "pending" else ["end"]
            for event in events:
                row = replace(row, person_id=person_ids.get(row.track, row.person_id), revision=row.revision + 1)
                changes.messages.append(activity_message(event, row, camera))
            changes.activities[row.id] = replace(row, state="final")
        for key in (key for key, crosses_line in unnumbered.items() if crosses_line and key not in person_ids):
            person_ids[key] = camera.people = camera.people + 1
        changes.tracks = dict.fromkeys(set(unnumbered) - person_ids.keys())
        if camera.online:
            changes.messages.append(camera_message("offline", "watch was cut off", camera.end, camera))
        database.save(replace(camera, online=False), changes, person_ids)


def _same_facts(stored: TrackRow, person: LivePerson) -> bool:
    earlier, later = ([(one.line, one.direction) for one in own] for own in (stored.crossings, person.line_crossings))
    return stored.person_id == person.person_id and earlier == later


def _moved(earlier: ActivityRow, row: ActivityRow) -> bool:
    if row.activity in CROSSINGS:
        return abs(row.time - earlier.time) > LIVE.max_shift_s
    return abs(row.end - earlier.end) > LIVE.max_growth_s


def _needs_update(sent: ActivityRow, row: ActivityRow) -> bool:
    return _moved(sent, row) or (sent.person_id, sent.zone, sent.staff) != (row.person_id, row.zone, row.staff)
