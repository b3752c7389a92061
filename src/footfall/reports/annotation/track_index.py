"""Who is where, and doing what, at any moment of one source."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from footfall.formats.names import BOX
from footfall.measures.counts import counts_until
from footfall.result import Result
from footfall.types import Floats, Footage, Span, offsets_of

TRAIL_S = 4.0
LINGER_S = 1.0  # a tracker finds people a little late, and loses them a little early
SLACK_S = 0.15  # so that a box lasts until the next observation would have been


@dataclass(frozen=True)
class Presence:
    """One person at one moment."""

    person: int
    feet: Floats
    box: Floats | None
    trail: list[tuple[str, Floats]]  # each regime and its points
    labels: list[str]  # their activities and actions, or "staff"


class TrackIndex:
    """Looks up the people of one source at any moment within a span of its seconds."""

    def __init__(self, result: Result, footage: Footage, span: Span) -> None:
        own, time = pl.col("source") == footage.name, pl.col("time")
        people = result.tracks.lazy().filter(own).group_by("person_id").agg(first=time.min(), last=time.max())
        about = people.filter(pl.col("first") <= span[1] + LINGER_S, pl.col("last") >= span[0] - LINGER_S).collect()
        chosen = own & pl.col("person_id").is_in(about["person_id"].implode())
        tracks = result.tracks.filter(chosen).sort("person_id", "time")
        self._people, sizes = np.unique(tracks["person_id"].to_numpy(), return_counts=True)
        self._offsets = offsets_of(sizes)
        self._time, self._feet, self._boxes = (tracks[columns].to_numpy() for columns in ("time", ["x", "y"], [*BOX]))
        self._first, self._last = self._time[self._offsets[:-1]], self._time[self._offsets[1:] - 1]
        self._regimes = _spans_by_person(result.segments.filter(chosen), "regime")
        self._activities = _spans_by_person(result.activities.filter(chosen), "activity")
        self._actions = _spans_by_person(result.actions.filter(chosen), "action")
        rows = result.activities.filter(own).sort("time")
        self._staff = set(rows.filter("staff")["person_id"])
        self._times = {one: rows.filter(activity=one, staff=False)["time"].to_numpy() for one in result.activity_names}
        lengths = np.maximum(tracks["right"] - tracks["left"], tracks["bottom"] - tracks["top"])
        self.usual_length = float(pl.Series(lengths).fill_nan(None).median() or 0.0)  # type: ignore[arg-type]

    def counts(self, time: float) -> dict[str, int]:
        """Return the count of each activity from the source's start up to this moment."""
        return counts_until(self._times, time)

    def is_empty(self, time: float) -> bool:
        return not self._about(time, LINGER_S)

    def present(self, time: float) -> list[Presence]:
        """Return whoever counts at this moment, which leaves out anyone in an ignored zone."""
        found = []
        for track in self._about(time, SLACK_S):
            person, trail = int(self._people[track]), []
            if not _current(self._regimes[person], time):
                continue
            for regime, start, end in self._regimes[person]:
                first, last = max(start, time - TRAIL_S), min(end, time)
                if first < last:
                    moments = np.linspace(first, last, int(5 * (last - first)) + 2)
                    trail.append((regime, self._interpolated(self._feet, track, moments)))
            feet, box = (self._interpolated(values, track, time)[0] for values in (self._feet, self._boxes))
            doing = [*_current(self._activities[person], time), *_current(self._actions[person], time)]
            labels = ["staff"] if person in self._staff else doing
            found.append(Presence(person, feet, None if np.isnan(box).any() else box, trail, labels))
        return found

    def boxes(self, time: float) -> Floats:
        """Return (n, 4) boxes wherever anyone may be. Between two distant detections, that includes both of them."""
        found: list[Floats] = [np.empty((0, 4))]
        for track in self._about(time, LINGER_S):
            first, stop = self._offsets[track : track + 2]
            later = first + np.searchsorted(self._time[first:stop], time)
            beside = np.clip([later - 1, later], first, stop - 1)
            found.append(self._interpolated(self._boxes, track, time))
            if np.ptp(self._time[beside]) > 2 * SLACK_S:
                found.append(self._boxes[beside])
        boxes = np.vstack(found)
        return boxes[~np.isnan(boxes).any(axis=1)]

    def _about(self, time: float, slack: float) -> list[int]:
        """Return the tracks that cover a moment, give or take `slack` seconds."""
        return np.flatnonzero((self._first - slack <= time) & (time <= self._last + slack)).tolist()

    def _interpolated(self, values: Floats, track: int, moments: Floats | float) -> Floats:
        rows = slice(*self._offsets[track : track + 2])
        return np.column_stack([np.interp(moments, self._time[rows], column) for column in values[rows].T])


def _spans_by_person(table: pl.DataFrame, name: str) -> defaultdict[int, list[tuple[str, float, float]]]:
    return defaultdict(list, table.select("person_id", name, "start", "end").rows_by_key("person_id"))


def _current(spans: list[tuple[str, float, float]], time: float) -> list[str]:
    return list(dict.fromkeys(name for name, start, end in spans if start - SLACK_S <= time <= end + SLACK_S))
