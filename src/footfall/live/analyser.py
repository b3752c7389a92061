"""What `analyze` would say of one camera's recent people, each under a key that stays theirs."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from footfall.errors import FootfallError
from footfall.live.actions import LiveActions
from footfall.live.matches import match_people
from footfall.live.messages import new_id
from footfall.live.plan import Plan
from footfall.live.window import Person, Window
from footfall.measures.staff import crossings_by_track, stays_like_staff
from footfall.pipeline.camera_tracks import CameraTracks, people_in_rows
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
        self._camera, self._notes = plan.pipeline.calibrate(plan.camera, [CameraTracks(self._footage, _tracks([]))])
        self._sides_known = not self._camera.calibration.lines

    @property
    def setup(self) -> Setup:
        pipeline, camera = self._plan.pipeline, self._camera
        names = pipeline.activity_names([camera])
        return Setup(scene_as_json(camera.scene), names, pipeline.action_names, tuple(self._notes))

    def analyse(self, unended: Sequence[Tracklet], now: float, tracked_until: float) -> list[Visit]:
        """Everyone who is not yet settled. Those who are ripe come for the last time."""
        idle = self.window.empty and not unended
        context, people = ([], []) if idle else self.window.people(unended, tracked_until)
        visits = self._recognise(people, now)
        actions = self.actions.advance(_tracks(visits), max(now, tracked_until)) if self._plan.action_models else []
        if visits:
            self._decode(visits, context, actions)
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

    def _decode(self, visits: list[Visit], context: Sequence[Person], actions: Sequence[Activity]) -> None:
        """Run the pipeline on the visits, with some settled people beside them to learn the pace from."""
        pipeline, recent = self._plan.pipeline, CameraTracks(self._footage, _tracks(visits, context), actions=actions)
        if not self._sides_known:
            with suppress(FootfallError):  # a draw so far, which the next person may break
                self._camera, self._notes = pipeline.calibrate(self._plan.camera, [recent])
                self._sides_known = len(context) >= SIDES_KNOWN
        decoded = pipeline.decode(self._camera, recent)
        crossings, from_staff_zone = crossings_by_track(decoded.activities), decoded.from_staff_zone.tolist()
        for track, visit in enumerate(visits):
            if visit.prequel:
                visit.crossed_earlier = visit.prequel.crossings
            visit.crossings = (*visit.crossed_earlier, *crossings[track])
            stay_s = visit.person.end - min(visit.arrived, visit.person.start)
            visit.staff = from_staff_zone[track] or stays_like_staff(stay_s, visit.crossings, decoded.scene)
            visit.activities, visit.actions = [], ()
        for one in decoded.activities:
            if one.track < len(visits):
                visits[one.track].activities.append(one)
        for one in actions:
            visits[one.track].actions += ((one.name, one.start, one.end, one.confidence),)


def _tracks(visits: Sequence[Visit], context: Sequence[Person] = ()) -> Tracks:
    people = [*(visit.person for visit in visits), *context]
    return people_in_rows([visit.key for visit in visits] + [""] * len(context), [one.observations for one in people])
