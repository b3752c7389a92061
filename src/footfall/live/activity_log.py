"""From one analysis after another to stored rows and messages: each activity once, under an id that stays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from footfall.live.analyser import Visit
from footfall.live.decisions import OUT_OF_SIGHT_S, Rules
from footfall.live.matches import match_activities
from footfall.live.messages import News, action_message, activity_message, camera_message, new_id
from footfall.live.window import MAX_STAY_S
from footfall.storage.database import Database
from footfall.storage.database_rows import ActivityRow, CameraRow, Changes, TrackRow
from footfall.types import CROSSINGS, Activity

MISSED_S = 5.0  # for which a published activity must be absent from the analysis, to be withdrawn
MOVED_S, GROWN_S = 1.5, 30.0  # changes of a crossing's time, and of any other's end, that are worth a message
REWRITTEN_SHARE = 0.05  # by which a track must have grown to be stored again, where nothing is published


@dataclass(eq=False)
class _Entry:
    row: ActivityRow
    visit: Visit
    since: float  # when the analyses began to find it, without a break
    found_at: float
    told: ActivityRow | None = None
    stored: ActivityRow | None = None


class ActivityLog:
    def __init__(self, camera: CameraRow, rules: Rules) -> None:
        self._camera, self._rules = camera, rules
        self._entries: list[_Entry] = []
        self._stored: dict[str, TrackRow] = {}

    def enter(self, visits: Sequence[Visit], now: float, changes: Changes, closing: bool = False) -> None:
        """Add what follows from the latest analysis to `changes`."""
        for visit in visits:
            if visit.prequel:
                visit.person_id, visit.prequel = self._number(visit.prequel), None
        found = sorted(((self._row(one, visit), visit) for visit in visits for one in visit.activities), key=_when)
        pairs = match_activities(
            [(entry.row, entry.visit.person.observations) for entry in self._entries],
            [(row, visit.person.observations) for row, visit in found],
        )
        absent = [self._entries[place] for place in sorted(set(range(len(self._entries))) - set(pairs.values()))]
        kept = [entry for entry in absent if self._await(entry, now, changes, closing)]
        for place, (row, visit) in enumerate(found):
            entry = self._entries[pairs[place]] if place in pairs else _Entry(row, visit, now, now)
            if row.activity in CROSSINGS and abs(row.time - entry.row.time) > MOVED_S:
                entry.since = now
            entry.row = replace(row, id=entry.row.id or new_id("a"), state=entry.row.state, revision=entry.row.revision)
            entry.visit, entry.found_at = visit, now
            self._advance(entry, now, changes)
            kept += [entry] * (not visit.person.final)
        self._entries = kept
        self._store_tracks(visits, now, changes)

    def _row(self, one: Activity, visit: Visit) -> ActivityRow:
        start, end, time, confidence = (round(float(n), 3) for n in (one.start, one.end, one.time, one.confidence))
        facts = (one.name, start, end, time, one.zone or None, confidence, visit.staff)
        return ActivityRow("", self._camera.name, visit.key, visit.person_id, *facts, origin=one.origin)

    def _await(self, entry: _Entry, now: float, changes: Changes, closing: bool) -> bool:
        """Whether an activity that is no longer found may come back under its id, as a close call does."""
        missed_s = math.inf if closing or entry.visit.person.final else now - entry.found_at
        if entry.told and missed_s < MISSED_S:
            return True
        if entry.told:
            self._tell("withdraw", entry, changes)
        if entry.stored:
            changes.activities[entry.row.id] = None
        entry.row, entry.since, entry.told, entry.stored = replace(entry.row, state="pending"), now, None, None
        return entry.row.revision > 0 and missed_s < MAX_STAY_S

    def _advance(self, entry: _Entry, now: float, changes: Changes) -> None:
        final, unseen_s = entry.visit.person.final, now - entry.visit.person.end
        if entry.told or final or self._rules.decided(entry.row, now, now - entry.since, unseen_s):
            entry.row = replace(entry.row, person_id=self._number(entry.visit), state="final" if final else "open")
            if not entry.told:
                self._tell("new", entry, changes)
            elif not final and _differs(entry.told, entry.row):
                self._tell("update", entry, changes)
            if final:
                self._tell("end", entry, changes)
        # A pending row is published after a crash, which is wrong if it depends on what the person did next.
        cut_off = not entry.told and entry.row.activity in self._rules.of_whole_stay and unseen_s < OUT_OF_SIGHT_S / 3
        if (row := None if cut_off else entry.row) != entry.stored:
            changes.activities[entry.row.id] = entry.stored = row

    def _tell(self, news: News, entry: _Entry, changes: Changes) -> None:
        entry.row = entry.told = replace(entry.row, revision=entry.row.revision + 1)
        changes.messages.append(activity_message(news, entry.row, self._camera))

    def _number(self, visit: Visit) -> int:
        if visit.person_id is None:
            visit.person_id = self._camera.people = self._camera.people + 1
        return visit.person_id

    def _store_tracks(self, visits: Sequence[Visit], now: float, changes: Changes) -> None:
        needed = {visit.key for visit in (*visits, *(entry.visit for entry in self._entries if entry.stored))}
        for key in self._stored.keys() - needed:
            changes.tracks[key] = None
            del self._stored[key]
        told = {message.get("person_id") for message in changes.messages} - {None}
        for visit in visits:
            person, stored = visit.person, self._stored.get(visit.key)
            if person.final:
                number = self._number(visit)
                changes.messages += [action_message(bout, number, self._camera) for bout in visit.actions]
            elif stored and stored.person_id == visit.person_id and visit.person_id not in told:
                grown = abs(len(person.observations) / len(stored.observations) - 1)
                if grown <= (REWRITTEN_SHARE if now - person.end < OUT_OF_SIGHT_S else 0):
                    continue
            track = TrackRow(visit.key, visit.person_id, person.observations, visit.actions, person.thumbnail)
            changes.tracks[visit.key] = self._stored[visit.key] = track
            if person.final:
                del self._stored[visit.key]


def close_unfinished(database: Database) -> None:
    """End what a run that was killed left open, as if its recording had ended there."""
    for camera in database.cameras().values():
        unnumbered, rows = database.unfinished(camera.name)
        changes, numbers = Changes(), dict[str, int]()
        for row in sorted(rows, key=lambda row: row.time):
            if row.track in unnumbered and row.track not in numbers:
                numbers[row.track] = camera.people = camera.people + 1
            news: list[News] = ["new", "end"] if row.state == "pending" else ["end"]
            for one in news:
                row = replace(row, person_id=numbers.get(row.track, row.person_id), revision=row.revision + 1)
                changes.messages.append(activity_message(one, row, camera))
            changes.activities[row.id] = replace(row, state="final")
        changes.tracks = dict.fromkeys(set(unnumbered) - numbers.keys())
        if camera.online:
            changes.messages.append(camera_message("offline", "watch was cut off", camera.end, camera))
        database.save(replace(camera, online=False), changes, numbers)


def _when(found: tuple[ActivityRow, Visit]) -> float:
    return found[0].time


def _differs(told: ActivityRow, row: ActivityRow) -> bool:
    moved = abs(row.time - told.time) > MOVED_S if row.activity in CROSSINGS else abs(row.end - told.end) > GROWN_S
    return moved or (told.person_id, told.zone, told.staff) != (row.person_id, row.zone, row.staff)
