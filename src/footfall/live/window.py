"""The recent pieces of tracks, and the people whom `analyze` would make of them if the recording ended now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from footfall.tracking.hindsight import people_from
from footfall.tracking.pieces import Piece
from footfall.tracking.stays import MAX_HIDDEN_S
from footfall.types import Floats

SETTLED_S = MAX_HIDDEN_S + 5.0  # after someone was last seen, nothing more can be joined to them
LONGEST_PIECE_S, LONGEST_STAY_S = 600.0, 2400.0  # a longer stay is settled in parts
# Some who are settled are kept, as the pace of walking is learnt from everyone. Linking costs more, and needs it less.
CONTEXT_PEOPLE, CONTEXT_ROWS, LINKED_PEOPLE = 40, 6000, 6


@dataclass(frozen=True, eq=False)
class Person:
    observations: Floats  # time, box, feet
    pieces: tuple[Piece, ...]
    ripe: bool = False  # whether this is the last word on them
    sequel: "Person | None" = None  # the rest of a long stay

    @property
    def start(self) -> float:
        return float(self.observations[0, 0])

    @property
    def end(self) -> float:
        return float(self.observations[-1, 0])

    @property
    def thumbnail(self) -> bytes:
        return max(self.pieces, key=lambda piece: len(piece.rows)).thumbnail


class Window:
    def __init__(self) -> None:
        self._open: list[Piece] = []
        self._context: list[Person] = []
        self._settled: list[Person] = []  # whose pieces are linked again with the open ones

    @property
    def empty(self) -> bool:
        return not self._open

    def add(self, ended: Sequence[Piece]) -> None:
        self._open += ended

    def cut(self, end: float) -> None:
        """Drop whatever seemed to be there after `end`."""
        cut = (replace(piece, rows=piece.rows[piece.rows[:, 0] <= end]) for piece in self._open)
        self._open = [piece for piece in cut if len(piece.rows)]

    def people(self, unended: Sequence[Piece], tracked_until: float) -> tuple[list[Person], list[Person]]:
        """Those who are settled, as context, and those who are not. Whoever is `ripe` must then be `settle`d."""
        owners = {id(piece): person for person in self._settled for piece in person.pieces}
        old = [piece for person in self._settled for piece in person.pieces]
        everyone = self._linked([*old, *self._open, *unended])
        current = [person for person in everyone if any(id(piece) not in owners for piece in person.pieces)]
        if rejoined := {owners[id(piece)] for one in current for piece in one.pieces if id(piece) in owners}:
            self._settled = [person for person in self._settled if person not in rejoined]
            return self.people(unended, tracked_until)
        horizon, growing = tracked_until - SETTLED_S, {id(piece) for piece in unended}
        self._drop_strays(current, unended, horizon)
        return self._context, [part for person in current for part in _parts(person, horizon, growing)]

    def settle(self, people: Sequence[Person], context: Sequence[Person]) -> None:
        """`people` are all who were unsettled, and `context` those of them to learn from."""
        done = {id(piece) for person in people if person.ripe for piece in person.pieces}
        self._open = [piece for piece in self._open if id(piece) not in done]
        ripe = [person for person in context if person.ripe]
        recent, settled = self._context + ripe, self._settled + ripe
        rows = np.cumsum([len(person.observations) for person in reversed(recent)])
        self._context = recent[len(recent) - min(int(np.searchsorted(rows, CONTEXT_ROWS)), CONTEXT_PEOPLE) :]
        self._settled = [one for one in settled if one in self._context[-LINKED_PEOPLE:]]

    def _linked(self, pieces: Sequence[Piece], keep_doubtful: bool = False) -> list[Person]:
        people = people_from(pieces, keep_doubtful)
        assert people.boxes is not None
        table = np.column_stack([people.time, people.boxes, people.points])
        return [
            Person(table[people.rows(track)].copy(), tuple(pieces[int(place)] for place in places.split()))
            for track, places in enumerate(people.ids)
        ]

    def _drop_strays(self, people: Sequence[Person], unended: Sequence[Piece], horizon: float) -> None:
        """What is nobody's is dropped once it is old, unless it leads up to something that may yet walk off."""
        owned = {id(piece) for person in people for piece in person.pieces}
        strays = [piece for piece in (*self._open, *unended) if id(piece) not in owned]
        if stale := {id(piece): piece.rows[-1, 0] for piece in strays if piece.rows[-1, 0] < horizon}:
            waiting = {id(piece) for one in self._linked(strays, True) if one.end >= horizon for piece in one.pieces}
            dropped = {key for key, end in stale.items() if key not in waiting or end < horizon - LONGEST_PIECE_S}
            self._open = [piece for piece in self._open if id(piece) not in dropped]


def _parts(person: Person, horizon: float, growing: set[int]) -> list[Person]:
    old = [id(piece) not in growing and piece.rows[-1, 0] < horizon for piece in person.pieces]
    if all(old):
        return [replace(person, ripe=True)]
    count = old.index(False)
    if (cut := person.pieces[count].rows[0, 0]) - person.start < LONGEST_STAY_S:
        return [person]
    early = person.observations[:, 0] < cut
    rest = Person(person.observations[~early], person.pieces[count:])
    return [Person(person.observations[early], person.pieces[:count], True, rest), rest]
