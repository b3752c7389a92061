"""Who is where, and doing what, at any moment of one source."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from footfall.formats.table import BOX
from footfall.result import Result
from footfall.types import Floats, Footage, Span, offsets_of

TRAIL_S = 4.0
LINGER_S = 1.0  # a tracker finds people a little late, and loses them a little early
SLACK_S = 0.15  # so that a box lasts until the next observation would have been


@dataclass(frozen=True)
class Presence:
    person: int
    feet: Floats
    box: Floats | None
    trail: list[tuple[str, Floats]]  # each regime and its points
    activities: list[str]
    actions: list[str]
    staff: bool


class Cast:
    def __init__(self, result: Result, footage: Footage, span: Span) -> None:
        own = pl.col("source") == footage.name
        time = pl.col("time")
        people = result.tracks.lazy().filter(own).group_by("person_id").agg(first=time.min(), last=time.max())
        about = people.filter(pl.col("first") <= span[1] + LINGER_S, pl.col("last") >= span[0] - LINGER_S).collect()
        chosen = own & pl.col("person_id").is_in(about["person_id"].implode())
        tracks = result.tracks.filter(chosen).sort("person_id", "time")
        self._people, sizes = np.unique(tracks["person_id"].to_numpy(), return_counts=True)
        self._offsets = offsets_of(sizes)
        self._time, self._places = tracks["time"].to_numpy(), tracks["x", "y", *BOX].to_numpy()
        self._first, self._last = self._time[self._offsets[:-1]], self._time[self._offsets[1:] - 1]
        self._regimes, self._activities, self._actions = (
            table.filter(chosen).select("person_id", name, "start", "end").rows_by_key("person_id")
            for table, name in (
                (result.segments, "regime"),
                (result.activities, "activity"),
                (result.actions, "action"),
            )
        )
        counted = result.activities.filter(own)
        self._staff = set(counted.filter("staff")["person_id"])
        self._times = {
            name: counted.filter(activity=name, staff=False)["time"].sort().to_numpy() for name in result.activity_names
        }
        lengths = np.maximum(tracks["right"] - tracks["left"], tracks["bottom"] - tracks["top"])
        self.usual_length = float(pl.Series(lengths).fill_nan(None).median() or 0.0)  # type: ignore[arg-type]

    def counts(self, time: float) -> dict[str, int]:
        """So far, from the source's start."""
        return {name: int(np.searchsorted(times, time, "right")) for name, times in self._times.items()}

    def is_empty(self, time: float) -> bool:
        return not self._about(time, LINGER_S)

    def present(self, time: float) -> list[Presence]:
        """Whoever counts at this moment, and so nobody in an ignored zone."""
        found = []
        for track in self._about(time, SLACK_S):
            person, place = int(self._people[track]), self._at(track, np.array([time]))[0]
            regimes = self._regimes.get(person, [])
            if not _current(regimes, time):
                continue
            spans = [(regime, max(start, time - TRAIL_S), min(end, time)) for regime, start, end in regimes]
            trail = [
                (regime, self._at(track, np.linspace(start, end, int(5 * (end - start)) + 2))[:, :2])
                for regime, start, end in spans
                if start < end
            ]
            doing = (_current(table.get(person, []), time) for table in (self._activities, self._actions))
            box = None if np.isnan(place[2:]).any() else place[2:]
            found.append(Presence(person, place[:2], box, trail, next(doing), next(doing), person in self._staff))
        return found

    def boxes(self, time: float) -> Floats:
        """Wherever anyone at all may be: between two sightings, at both and on the way."""
        found: list[Floats] = [np.empty((0, 4))]
        for track in self._about(time, LINGER_S):
            first, stop = self._offsets[track : track + 2]
            later = first + np.searchsorted(self._time[first:stop], time)
            beside = np.clip([later - 1, later], first, stop - 1)
            found.append(self._at(track, np.array([time]))[:, 2:])
            if np.ptp(self._time[beside]) > 2 * SLACK_S:
                found.append(self._places[beside, 2:])
        boxes = np.vstack(found)
        return boxes[~np.isnan(boxes).any(axis=1)]

    def _about(self, time: float, slack: float) -> list[int]:
        return np.flatnonzero((self._first - slack <= time) & (time <= self._last + slack)).tolist()

    def _at(self, track: int, moments: Floats) -> Floats:
        rows = slice(*self._offsets[track : track + 2])
        return np.column_stack([np.interp(moments, self._time[rows], column) for column in self._places[rows].T])


def _current(spans: list[tuple[str, float, float]], time: float) -> list[str]:
    return list(dict.fromkeys(name for name, start, end in spans if start - SLACK_S <= time <= end + SLACK_S))
