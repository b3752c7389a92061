"""The recent pieces of tracks, and the people whom `analyze` would make of them if the recording ended now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from footfall.tracking.postprocess import link_tracklets
from footfall.tracking.stays import MAX_HIDDEN_S
from footfall.tracking.tracklets import TIME, Tracklet, thumbnail_of
from footfall.types import Floats

SETTLED_S = MAX_HIDDEN_S + 5.0  # after someone was last seen, nothing more can be joined to them
MAX_TRACKLET_S, MAX_STAY_S = 600.0, 2400.0  # a longer stay is settled in parts
# Some who are settled are kept, as the pace of walking is learnt from everyone. Linking costs more, and needs it less.
CONTEXT_PEOPLE, CONTEXT_ROWS, LINKED_PEOPLE = 40, 6000, 6


@dataclass(frozen=True, eq=False)
class Person:
    observations: Floats  # time, box, feet
    tracklets: tuple[Tracklet, ...]
    final: bool = False  # whether this is the last word on them
    sequel: "Person | None" = None  # the rest of a long stay

    @property
    def start(self) -> float:
        return float(self.observations[0, TIME])

    @property
    def end(self) -> float:
        return float(self.observations[-1, TIME])

    @property
    def thumbnail(self) -> bytes:
        return thumbnail_of(self.tracklets)


class Window:
    def __init__(self) -> None:
        self._open: list[Tracklet] = []
        self._context: list[Person] = []
        self._settled: list[Person] = []  # whose pieces are linked again with the open ones

    @property
    def empty(self) -> bool:
        return not self._open

    def add(self, ended: Sequence[Tracklet]) -> None:
        self._open += ended

    def cut(self, end: float) -> None:
        """Drop whatever seemed to be there after `end`."""
        cut = (replace(tracklet, rows=tracklet.rows[tracklet.time <= end]) for tracklet in self._open)
        self._open = [tracklet for tracklet in cut if len(tracklet.rows)]

    def people(self, unended: Sequence[Tracklet], tracked_until: float) -> tuple[list[Person], list[Person]]:
        """Those who are settled, as context, and those who are not. Whoever is `final` must then be `settle`d."""
        owners = {id(tracklet): person for person in self._settled for tracklet in person.tracklets}
        old = [tracklet for person in self._settled for tracklet in person.tracklets]
        everyone = self._linked([*old, *self._open, *unended])
        current = [person for person in everyone if any(id(tracklet) not in owners for tracklet in person.tracklets)]
        if rejoined := {
            owners[id(tracklet)] for one in current for tracklet in one.tracklets if id(tracklet) in owners
        }:
            self._settled = [person for person in self._settled if person not in rejoined]
            return self.people(unended, tracked_until)
        horizon, growing = tracked_until - SETTLED_S, {id(tracklet) for tracklet in unended}
        self._drop_strays(current, unended, horizon)
        return self._context, [part for person in current for part in _parts(person, horizon, growing)]

    def settle(self, people: Sequence[Person], context: Sequence[Person]) -> None:
        """`people` are all who were unsettled, and `context` those of them to learn from."""
        done = {id(tracklet) for person in people if person.final for tracklet in person.tracklets}
        self._open = [tracklet for tracklet in self._open if id(tracklet) not in done]
        final = [person for person in context if person.final]
        recent, settled = self._context + final, self._settled + final
        rows = np.cumsum([len(person.observations) for person in reversed(recent)])
        self._context = recent[len(recent) - min(int(np.searchsorted(rows, CONTEXT_ROWS)), CONTEXT_PEOPLE) :]
        self._settled = [one for one in settled if one in self._context[-LINKED_PEOPLE:]]

    def _linked(self, tracklets: Sequence[Tracklet], keep_doubtful: bool = False) -> list[Person]:
        people, own = link_tracklets(tracklets, keep_doubtful)
        assert people.boxes is not None
        table = np.column_stack([people.time, people.boxes, people.points])
        return [Person(table[people.rows(track)].copy(), tuple(theirs)) for track, theirs in enumerate(own)]

    def _drop_strays(self, people: Sequence[Person], unended: Sequence[Tracklet], horizon: float) -> None:
        """What is nobody's is dropped once it is old, unless it leads up to something that may yet walk off."""
        owned = {id(tracklet) for person in people for tracklet in person.tracklets}
        strays = [tracklet for tracklet in (*self._open, *unended) if id(tracklet) not in owned]
        if stale := {id(tracklet): tracklet.time[-1] for tracklet in strays if tracklet.time[-1] < horizon}:
            waiting = {
                id(tracklet) for one in self._linked(strays, True) if one.end >= horizon for tracklet in one.tracklets
            }
            dropped = {key for key, end in stale.items() if key not in waiting or end < horizon - MAX_TRACKLET_S}
            self._open = [tracklet for tracklet in self._open if id(tracklet) not in dropped]


def _parts(person: Person, horizon: float, growing: set[int]) -> list[Person]:
    old = [id(tracklet) not in growing and tracklet.time[-1] < horizon for tracklet in person.tracklets]
    if all(old):
        return [replace(person, final=True)]
    count = old.index(False)
    if (cut := person.tracklets[count].time[0]) - person.start < MAX_STAY_S:
        return [person]
    early = person.observations[:, TIME] < cut
    rest = Person(person.observations[~early], person.tracklets[count:])
    return [Person(person.observations[early], person.tracklets[:count], True, rest), rest]
