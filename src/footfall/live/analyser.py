"""What `analyze` would say of one camera's recent people, each under a key that stays theirs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from footfall.errors import FootfallError
from footfall.live.actions import LiveActions
from footfall.live.matches import match_people
from footfall.live.messages import new_id
from footfall.live.plans import Plan
from footfall.live.window import Person, Window
from footfall.measures.staff import crossings_by_track, from_staff_zone, stays_like_staff
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.decode import activity_names, find_all, prepare, scene_notes, with_sides
from footfall.pipeline.stored_live import as_actions, as_tracks
from footfall.scene.files import scene_as_json
from footfall.storage.database_rows import Bout, Setup
from footfall.tracking.tracklets import Tracklet
from footfall.types import Activity, Footage, Tracks

SIDES_KNOWN = 20  # people, after whom the inside of a line is no longer in question
REMEMBERED_S = 10.0  # someone who drops out of the analysis may be back in the next


@dataclass(eq=False)
class Visit:
    """One person, or one part of a long stay, from one analysis to the next."""

    person: Person
    key: str = field(default_factory=lambda: new_id("t"))
    person_id: int | None = None
    prequel: "Visit | None" = None  # only in the analysis that parts a long stay
    arrived: float = math.inf  # where there were earlier parts
    crossings: tuple[str, ...] = ()  # of this part and the earlier ones
    crossed_earlier: tuple[str, ...] = ()
    found_at: float = -math.inf
    staff: bool = False
    activities: list[Activity] = field(default_factory=list)
    actions: tuple[Bout, ...] = ()


class LiveAnalyser:
    def __init__(self, plan: Plan, size: tuple[int, int]) -> None:
        self._plan, self._footage = plan, Footage("", 0.0, 0.0, size)
        self.window = Window()
        self.actions = LiveActions(plan.action_models, size)
        self._visits: list[Visit] = []
        self._scene, self._line_notes = with_sides(plan.scene, [CameraTracks(self._footage, as_tracks([], []))])
        self._sides_known = not self._line_notes

    @property
    def setup(self) -> Setup:
        plan = self._plan
        names = activity_names(plan.scene, plan.track_models, plan.action_names)
        notes = (*self._line_notes, *scene_notes(plan.scene, bool(plan.track_models)))
        return Setup(scene_as_json(self._scene), names, plan.action_names, notes)

    def analyse(self, unended: Sequence[Tracklet], now: float, tracked_until: float) -> list[Visit]:
        """Everyone who is not yet settled. Those who are ripe come for the last time."""
        idle = self.window.empty and not unended
        context, people = ([], []) if idle else self.window.people(unended, tracked_until)
        visits = self._recognise(people, now)
        if self._plan.action_models:
            for visit, bouts in zip(
                visits, self.actions.advance(_tracks(visits), max(now, tracked_until)), strict=True
            ):
                visit.actions = bouts
        if visits:
            self._interpret(visits, context)
        self.window.settle(people, [visit.person for visit in visits])
        return visits

    def _recognise(self, people: Sequence[Person], now: float) -> list[Visit]:
        known = self._visits
        named = [visit.person_id is not None for visit in known]
        pairs = match_people([one.person.observations for one in known], named, [one.observations for one in people])
        visits = {one: known[pairs[n]] if n in pairs else Visit(one) for n, one in enumerate(people)}
        for person, visit in visits.items():
            visit.person, visit.found_at = person, now
            if person.sequel:
                visits[person.sequel].prequel, visits[person.sequel].arrived = visit, min(visit.arrived, person.start)
        recent = (one for one in dict.fromkeys([*visits.values(), *known]) if now - one.found_at < REMEMBERED_S)
        self._visits = [visit for visit in recent if not visit.person.final]
        return list(visits.values())

    def _interpret(self, visits: list[Visit], context: Sequence[Person]) -> None:
        everyone = _tracks(visits, context)
        if not self._sides_known:
            try:
                self._scene, self._line_notes = with_sides(self._plan.scene, [CameraTracks(self._footage, everyone)])
                self._sides_known = len(context) >= SIDES_KNOWN
            except FootfallError:
                pass  # a draw so far, which the next person may break
        people, person_ids, fitter = prepare(self._footage, everyone, self._scene)
        places = (person_ids - 1).tolist()
        staff = set(person_ids[from_staff_zone(fitter.samples, fitter.scene, len(people))] - 1)
        found = find_all(people, person_ids, fitter, self._plan.track_models, _actions(visits))
        crossings = {places[track]: own for track, own in crossings_by_track(found).items()}
        for place, visit in enumerate(visits):
            if visit.prequel:
                visit.crossed_earlier = visit.prequel.crossings
            visit.crossings = (*visit.crossed_earlier, *crossings.get(place, ()))
            stay_s = visit.person.end - min(visit.arrived, visit.person.start)
            visit.activities, visit.staff = [], place in staff or stays_like_staff(stay_s, visit.crossings, self._scene)
        for one in found:
            if places[one.track] < len(visits):
                visits[places[one.track]].activities.append(one)


def _tracks(visits: Sequence[Visit], context: Sequence[Person] = ()) -> Tracks:
    people = [*(visit.person for visit in visits), *context]
    return as_tracks([visit.key for visit in visits] + [""] * len(context), [one.observations for one in people])


def _actions(visits: Sequence[Visit]) -> list[Activity]:
    return [action for track, visit in enumerate(visits) for action in as_actions(track, visit.actions)]
