"""Run the pipeline on one camera's recent people, and keep each person's identity from one analysis to the next."""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from footfall.errors import FootfallError
from footfall.live.matches import match_people
from footfall.live.messages import new_id
from footfall.live.parameters import LIVE
from footfall.live.plan import CameraPlan
from footfall.live.tally import HeadCount
from footfall.measures.staff import crossings_by_track, stays_like_staff
from footfall.pipeline.actions import PeopleSpotter, by_rate
from footfall.pipeline.camera_tracks import CameraTracks, people_in_rows
from footfall.pipeline.decode import DecodedTracks
from footfall.pipeline.zone_tables import zone_visits
from footfall.scene.files import scene_as_json
from footfall.storage.database_rows import TIME, ActionRow, CrossingRow, Setup
from footfall.tracking.postprocess import link_tracklets
from footfall.tracking.tracklets import Tracklet
from footfall.types import Activity, Floats, Footage, Frame, Tracks

ACTION_DELAY_S = 3.0  # frames are held back from the action models until it is known who was where in them


@dataclass(frozen=True, eq=False)
class LinkedTrack:
    """One person's tracklets, as one analysis linked them."""

    observations: Floats  # as in TrackRow
    tracklets: tuple[Tracklet, ...] = ()  # none where another tracker made it
    final: bool = False  # whether nothing more can be linked to it
    next_part: LinkedTrack | None = None  # the rest of a long stay

    @property
    def start(self) -> float:
        return float(self.observations[0, TIME])

    @property
    def end(self) -> float:
        return float(self.observations[-1, TIME])


class TrackWindow:
    """The tracklets of people who are not yet final, and a bounded number of final tracks."""

    def __init__(self) -> None:
        self.open: list[Tracklet] = []  # they have ended, but their people are not final
        self.context: list[LinkedTrack] = []  # final tracks, to learn the pace of walking from
        self._relinked: list[LinkedTrack] = []  # those of them that are linked again with the open tracklets

    def cut(self, end: float) -> None:
        """Drop whatever seemed to be there after `end`."""
        cut = (replace(tracklet, rows=tracklet.rows[tracklet.time <= end]) for tracklet in self.open)
        self.open = [tracklet for tracklet in cut if len(tracklet.rows)]

    def link(self, growing: Sequence[Tracklet], tracked_until: float) -> list[LinkedTrack]:
        """Return the tracks that were not final before. `growing` are the tracklets that have not ended."""
        if not self.open and not growing:
            return []
        old = [tracklet for track in self._relinked for tracklet in track.tracklets]
        old_ids = _tracklet_ids(self._relinked)
        current = [track for track in _linked([*old, *self.open, *growing]) if _tracklet_ids([track]) - old_ids]
        if rejoined := _tracklet_ids(current) & old_ids:  # what is final must not be counted again
            self._relinked = [track for track in self._relinked if not _tracklet_ids([track]) & rejoined]
            return self.link(growing, tracked_until)
        horizon = tracked_until - LIVE.final_s
        self._drop_strays(current, growing, horizon)
        return [part for track in current for part in _parts(track, horizon, set(map(id, growing)))]

    def retire(self, tracks: Sequence[LinkedTrack]) -> None:
        """Move the final ones among the tracks that `link` returned into the context."""
        final = [track for track in tracks if track.final]
        done, recent = _tracklet_ids(final), self.context + final
        self.open = [tracklet for tracklet in self.open if id(tracklet) not in done]
        rows = np.cumsum([len(track.observations) for track in reversed(recent)])
        kept = min(int(np.searchsorted(rows, LIVE.context_rows)), LIVE.context_people)
        self.context = recent[len(recent) - kept :]
        self._relinked = [one for one in self._relinked + final if one in self.context[-LIVE.relinked_people :]]

    def _drop_strays(self, tracks: Sequence[LinkedTrack], growing: Sequence[Tracklet], horizon: float) -> None:
        """Drop old tracklets that are nobody's, unless they lead up to something that may yet walk off."""
        owned = _tracklet_ids(tracks)
        strays = [tracklet for tracklet in (*self.open, *growing) if id(tracklet) not in owned]
        if stale := {id(tracklet): tracklet.time[-1] for tracklet in strays if tracklet.time[-1] < horizon}:
            waiting = _tracklet_ids(track for track in _linked(strays, keep_unconfirmed=True) if track.end >= horizon)
            expired = horizon - LIVE.max_tracklet_s
            dropped = {key for key, end in stale.items() if key not in waiting or end < expired}
            self.open = [tracklet for tracklet in self.open if id(tracklet) not in dropped]


def _tracklet_ids(tracks: Iterable[LinkedTrack]) -> set[int]:
    return {id(tracklet) for track in tracks for tracklet in track.tracklets}


def _linked(tracklets: Sequence[Tracklet], keep_unconfirmed: bool = False) -> list[LinkedTrack]:
    people, own = link_tracklets(tracklets, keep_unconfirmed)
    assert people.boxes is not None
    table = np.column_stack([people.time, people.boxes, people.points])
    return [LinkedTrack(table[people.rows(track)].copy(), tuple(theirs)) for track, theirs in enumerate(own)]


def _parts(track: LinkedTrack, horizon: float, growing: set[int]) -> list[LinkedTrack]:
    """Return the track, as final if it ended before `horizon`. A very long stay becomes a final part and the rest."""
    old = [id(tracklet) not in growing and tracklet.time[-1] < horizon for tracklet in track.tracklets]
    if all(old):
        return [replace(track, final=True)]
    count = old.index(False)
    if (cut := track.tracklets[count].time[0]) - track.start < LIVE.max_stay_s:
        return [track]
    early = track.observations[:, TIME] < cut
    rest = LinkedTrack(track.observations[~early], track.tracklets[count:])
    return [LinkedTrack(track.observations[early], track.tracklets[:count], final=True, next_part=rest), rest]


@dataclass(eq=False)
class LivePerson:
    """One person, or one part of a long stay, across analyses. Each analysis replaces the track and the findings."""

    track: LinkedTrack
    key: str = field(default_factory=lambda: new_id("t"))
    person_id: int | None = None
    previous_part: LivePerson | None = None  # only in the analysis that splits a long stay
    arrived: float = math.inf  # the start of the stay, where there were earlier parts
    crossings: tuple[str, ...] = ()  # of this part and the earlier ones
    earlier_crossings: tuple[str, ...] = ()
    found_at: float = -math.inf  # the time of the last analysis that they were in
    staff: bool = False
    activities: list[Activity] = field(default_factory=list)
    actions: tuple[ActionRow, ...] = ()
    line_crossings: tuple[CrossingRow, ...] = ()  # none for staff


class LiveAnalyser:
    """Finds the activities and actions of the people in a window of tracklets. `size` is in pixels."""

    def __init__(self, plan: CameraPlan, size: tuple[int, int] | None, window: TrackWindow | None = None) -> None:
        self.window = window or TrackWindow()
        self.head_count: HeadCount | None = None  # by the last analysis; None until the tracker has had a frame
        self._plan, self._size, self._footage = plan, size, Footage("", 0.0, 0.0, size)
        self._spotters = {rate: PeopleSpotter(models) for rate, models in by_rate(plan.action_models).items()}
        self._action_frames = {rate: deque[Frame]() for rate in self._spotters}
        self._people: list[LivePerson] = []
        self._camera, self.notes = plan.pipeline.calibrate(plan.camera, [CameraTracks(self._footage, _tracks([]))])
        self._sides_known = not self._camera.calibration.lines

    @property
    def setup(self) -> Setup:
        pipeline, camera = self._plan.pipeline, self._camera
        names = pipeline.activity_names([camera])
        return Setup(scene_as_json(camera.scene), names, pipeline.action_names, tuple(self.notes))

    def queue_action_frames(self, frames: Mapping[float, Frame]) -> None:
        """Take the next frame for each of the action models' frame rates that is due one."""
        for rate, frame in frames.items():
            self._action_frames[rate].append(frame)

    def analyse(self, growing: Sequence[Tracklet], now: float, tracked_until: float) -> list[LivePerson]:
        """Return the current people, with what they did. Those whose tracks are final come for the last time.

        `growing` are the tracklets that have not ended, and `tracked_until` is the time of the tracker's last frame.
        """
        tracks = self.window.link(growing, tracked_until)
        people = self._identify(tracks, now)
        actions = self._spot_actions(people, max(now, tracked_until) - ACTION_DELAY_S)
        self.head_count = HeadCount() if tracked_until > -math.inf else None
        if people:
            self.head_count = _head_count(self._decode(people, actions), people, tracked_until)
        self.window.retire(tracks)
        return people

    def _identify(self, tracks: Sequence[LinkedTrack], now: float) -> list[LivePerson]:
        """Return the person of each track: one from an earlier analysis, or a new one."""
        known = self._people
        numbered = [person.person_id is not None for person in known]
        pairs = match_people([one.track.observations for one in known], numbered, [one.observations for one in tracks])
        people = {track: known[pairs[n]] if n in pairs else LivePerson(track) for n, track in enumerate(tracks)}
        for track, person in people.items():
            person.track, person.found_at = track, now
            if track.next_part:
                rest = people[track.next_part]
                rest.previous_part, rest.arrived = person, min(person.arrived, track.start)
        everyone = dict.fromkeys([*people.values(), *known])
        self._people = [one for one in everyone if now - one.found_at < LIVE.remember_s and not one.track.final]
        return list(people.values())

    def _spot_actions(self, people: Sequence[LivePerson], until: float) -> list[Activity]:
        """Give the action models the frames up to a time, and return everyone's actions so far."""
        found = []
        for rate, spotter in self._spotters.items():
            queued, tracks = self._action_frames[rate], _tracks(people)
            if frames := [queued.popleft() for _ in range(sum(frame.time <= until for frame in queued))]:
                assert self._size
                spotter.push(frames, self._size, tracks)
            spotter.finish_before(until, tracks)
            found += spotter.actions(tracks)
        return found

    def _decode(self, people: Sequence[LivePerson], actions: Sequence[Activity]) -> DecodedTracks:
        """Run the pipeline on the people, with the window's context beside them to learn the pace from."""
        pipeline, context = self._plan.pipeline, self.window.context
        recent = CameraTracks(self._footage, _tracks(people, context), actions=actions)
        if not self._sides_known:
            with suppress(FootfallError):  # a tie so far, which the next person may break
                self._camera, self.notes = pipeline.calibrate(self._plan.camera, [recent])
                self._sides_known = len(context) >= LIVE.sides_known_people
        decoded = pipeline.decode(self._camera, recent)
        crossings, from_staff_zone = crossings_by_track(decoded.activities), decoded.from_staff_zone.tolist()
        lines = {zone.name for zone in decoded.scene.of_kind("line")}
        of_lines = [one for one in decoded.crossings if one.zone in lines] if lines else []
        for n, person in enumerate(people):
            if person.previous_part:
                person.earlier_crossings = person.previous_part.crossings
            person.crossings = (*person.earlier_crossings, *crossings[n])
            stay_s = person.track.end - min(person.arrived, person.track.start)
            person.staff = from_staff_zone[n] or stays_like_staff(stay_s, person.crossings, decoded.scene)
            person.activities = [one for one in decoded.activities if one.track == n]
            person.actions = tuple(ActionRow(a.name, a.start, a.end, a.confidence) for a in actions if a.track == n)
            person.line_crossings = tuple(
                CrossingRow(one.zone, "in" if one.name == "entering" else "out", round(one.time, 3))
                for one in of_lines
                if one.track == n and not person.staff
            )
        return decoded


def _head_count(decoded: DecodedTracks, people: Sequence[LivePerson], now: float) -> HeadCount:
    """Return who is in view and in each zone at the time of the tracker's last frame."""
    recently = now - LIVE.linger_s
    here = {
        number
        for number, one in enumerate(people, 1)
        if one.track.end >= recently and not one.staff and number - 1 in decoded.movement.places
    }
    stays = {}
    for zone in decoded.scene.zones if here else ():
        if zone.kind != "ignore" and not zone.line:
            visits = zone_visits(decoded, zone)["person_id", "start", "end"].rows()
            began = {person: start for person, start, end in visits if person in here and end >= recently}
            stays[zone.name] = [now - start for start in began.values()]
    return HeadCount(len(here), stays)


def _tracks(people: Sequence[LivePerson], context: Sequence[LinkedTrack] = ()) -> Tracks:
    tracks = [*(person.track for person in people), *context]
    return people_in_rows([person.key for person in people] + [""] * len(context), [one.observations for one in tracks])
