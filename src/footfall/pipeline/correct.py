"""Apply the user's corrections to what was found in one recording."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from footfall.pipeline.decode import DecodedTracks
from footfall.pipeline.locators import find_track, is_same_footage
from footfall.pipeline.regroup import Regrouping
from footfall.pipeline.row_ids import actions_with_ids, with_ids
from footfall.pipeline.row_matches import EarlierRow, Row, match_rows
from footfall.result import count_columns
from footfall.scene.geometry import depths
from footfall.storage.corrections import STAFF, Correction
from footfall.types import CROSSINGS, Activity

MAX_CROSSING_SHIFT_S = 5.0  # by which a moved zone may shift a crossing


class Outcome(NamedTuple):
    """What became of one correction."""

    correction: Correction
    verdict: str  # as of the row that it fits now; or "staff"
    track: int | None = None  # None if it fits nobody
    row: Activity | None = None  # as it was found, or added
    label: str | None = None

    @property
    def found_as(self) -> str | None:
        return self.row.name if self.row and self.verdict != "added" else None


class CorrectedTracks(NamedTuple):
    decoded: DecodedTracks  # as corrected
    found: DecodedTracks
    outcomes: Sequence[Outcome]


def known_name(name: str, known: Iterable[str]) -> str:
    """Return the name as it is spelt among `known`, whatever its capitals and spaces, or else as it is."""
    names = list(known)
    spellings = {" ".join(one.casefold().split()): one for one in reversed(names)}
    return name if name in names else spellings.get(" ".join(name.casefold().split()), name)


def with_known_labels(
    corrections: Mapping[str, Sequence[Correction]], activities: Sequence[str], actions: Sequence[str]
) -> dict[str, tuple[Correction, ...]]:
    """Return the corrections with one spelling of each label, and none that is the name of a column of `counts`."""
    known = {"activities": [STAFF, *activities], "actions": [STAFF, *actions]}

    def respelt(one: Correction) -> Correction:
        if one.label is None or one.label in (names := known[one.table]):
            return one
        if (label := known_name(one.label, names)) not in names:
            label = f"{label} (activity)" if label in count_columns(activities) else label
            names.append(label)
        return one.model_copy(update={"label": label})

    return {source: tuple(map(respelt, own)) for source, own in corrections.items()}


def correct(
    found: DecodedTracks, regrouped: Regrouping, again: DecodedTracks, corrections: Sequence[Correction]
) -> CorrectedTracks:
    """Return a recording as corrected. `again` is the decoding of its regrouped people.

    Only those who were merged or split take their rows from that. The activities that the scene defines follow from
    the corrected rows, and can then be corrected themselves.
    """
    if not corrections:
        return CorrectedTracks(found, found, ())
    rows = with_ids(found.recording, found.activities)
    if regrouped.changed:
        rows = [replace(one, track=regrouped.unchanged[one.track]) for one in rows if one.track in regrouped.unchanged]
        rows += with_ids(again.recording, (one for one in again.activities if one.track in regrouped.changed))
    editor, defined = _RowEditor(again, regrouped, corrections), {one.name for one in again.scene.activities}
    verdicts = [one for one in corrections if one.activity is not None]
    of_activities = [one for one in verdicts if one.table == "activities"]

    actions = editor.judge(actions_with_ids(again.recording), [one for one in verdicts if one.table == "actions"])
    plain = [one for one in rows if one.name not in defined]
    plain = editor.judge(plain, [one for one in of_activities if one.activity not in defined])
    plain += editor.add(plain, [one for one in corrections if one.verdict == "added"])
    derived = editor.derive([one for one in rows if one.name in defined], plain, actions)
    corrected = plain + editor.judge(derived, [one for one in of_activities if one.activity in defined])

    outcomes = list(map(editor.outcome, corrections))
    decoded = replace(
        again,
        recording=replace(again.recording, published=corrected, actions=actions),
        added=editor.added,
        marked_staff={one.track for one in outcomes if one.verdict == STAFF and one.track is not None},
        removed={one.track for one in rows} - {one.track for one in corrected},
    )
    return CorrectedTracks(decoded, found, outcomes)


class _RowEditor:
    """Changes one recording's rows, and keeps the outcome of each correction."""

    def __init__(self, decoded: DecodedTracks, regrouped: Regrouping, corrections: Sequence[Correction]) -> None:
        self._decoded, self._recording, self._made = decoded, decoded.recording, regrouped.applied
        merges = (one for one in corrections if one.verdict == "merged" and one.id in self._made)
        self._merged_at = {self._made[one.id]: one.made.timestamp() for one in merges}
        self._outcomes: dict[str, Outcome] = {}
        self._touched: set[int] = set()
        self.added = 0

    def outcome(self, correction: Correction) -> Outcome:
        if correction.id in self._outcomes:
            return self._outcomes[correction.id]
        if correction.label == STAFF:  # it is about the person, and so outlasts the row
            return Outcome(correction, STAFF, find_track(self._recording, correction.who), None, STAFF)
        return Outcome(correction, correction.verdict, self._made.get(correction.id), None, correction.label)

    def judge(self, rows: Sequence[Activity], verdicts: Sequence[Correction]) -> list[Activity]:
        """Return the rows without those that were removed, and with the others under their true names."""
        matched, kept = self._match(rows, verdicts), []
        for row in rows:
            if not (one := matched.get(row.id)):
                kept.append(row)
                continue
            verdict = {None: "removed", STAFF: STAFF, row.name: "confirmed"}.get(one.label, "relabelled")
            self._outcomes[one.id] = Outcome(one, verdict, row.track, row, one.label)
            if verdict in ("confirmed", STAFF):
                kept.append(row)
                continue
            self._touched.add(row.track)
            if one.label:
                zone = row.zone if row.name in CROSSINGS and one.label in CROSSINGS else self._zone(one, row.track)
                kept.append(replace(row, name=one.label, zone=zone, origin="correction"))
        return kept

    def add(self, rows: Sequence[Activity], additions: Sequence[Correction]) -> list[Activity]:
        """Return a row for each thing that was missed, unless its person has since been found doing it."""
        new, footage = [], self._recording.footage
        for one in additions:
            assert one.label
            track = find_track(self._recording, one.who)
            if track is None and not (one.untracked and is_same_footage(footage, one.who)):
                continue
            if one.untracked or track is None:
                track, self.added = len(self._recording.people) + self.added, self.added + 1
            taken = {outcome.row.id for outcome in self._outcomes.values() if outcome.row}
            same = (row for row in rows if (row.track, row.name) == (track, one.label) and row.id not in taken)
            if row := next((row for row in same if abs(row.time - one.start) <= MAX_CROSSING_SHIFT_S), None):
                self._outcomes[one.id] = Outcome(one, "confirmed", track, row, one.label)
                continue
            span = one.start, one.end, one.start
            new.append(Activity(track, one.label, *span, self._zone(one, track), 1.0, "correction", one.id))
            self._outcomes[one.id] = Outcome(one, "added", track, new[-1], one.label)
            self._touched.add(track)
        return new

    def derive(self, rows: Sequence[Activity], others: list[Activity], actions: list[Activity]) -> list[Activity]:
        """Return the rows that the scene defines, made again for the people whose other rows have changed."""
        if not self._touched:
            return list(rows)
        again = [one for one in self._decoded.defined_from(others, actions) if one.track in self._touched]
        # A row that is still there keeps its id, which a live run may have published.
        ids = {(one.track, one.name, round(one.time)): one.id for one in rows}
        again = [replace(one, id=ids.pop((one.track, one.name, round(one.time)), "")) for one in again]
        return [one for one in rows if one.track not in self._touched] + with_ids(self._recording, again)

    def _match(self, rows: Sequence[Activity], verdicts: Sequence[Correction]) -> dict[str, Correction]:
        """Return the correction of each row that has one, by the row's id.

        Where the id is gone, the row is the same person's at about that time, under the name that it had or that it
        was given. Of two corrections that fit a row equally well, the later one has it.
        """
        ids = {row.id for row in rows}
        matched, earlier = {one.id: one for one in verdicts if one.id in ids}, {}
        rest = [one for one in reversed(verdicts) if one.id not in ids]
        for old, one in enumerate(rest):
            track = find_track(self._recording, one.who)
            # A row that was removed as a double must not take with it the one row that a later merge makes of both.
            merged_since = track is not None and self._merged_at.get(track, 0) > one.made.timestamp()
            if one.activity and not (merged_since and one.label is None and one.activity not in CROSSINGS):
                earlier[old] = EarlierRow({track: 0}, one.activity, one.start, one.end, one.who.time, [one.label])
        free = [row for row in rows if row.id not in matched] if earlier else []
        later = {new: Row(row.track, row.name, row.start, row.end, row.time) for new, row in enumerate(free)}
        pairs = match_rows(earlier, later, 0.0, MAX_CROSSING_SHIFT_S)
        return matched | {free[new].id: rest[old] for new, old in pairs.items()}

    def _zone(self, correction: Correction, track: int) -> str:
        """Return the entrance of a crossing: the one that was chosen, or else the one that its person came nearest."""
        doors, people = self._decoded.scene.of_kind("entrance"), self._recording.people
        if correction.label not in CROSSINGS or not doors:
            return ""
        if correction.door or track >= len(people):
            middles = np.array([np.mean(door.points, axis=0) for door in doors])
            return doors[np.hypot(*(middles - (correction.door or middles[0])).T).argmin()].name
        path = people.points[people.rows(track)]
        offsets = np.array([0, len(path)])
        return min(doors, key=lambda door: np.abs(depths([door], path, offsets, None)[0]).min()).name
