"""The observations of one camera's shoppers, with what the drawings and the zone tables need to know of each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from footfall.measures import intervals
from footfall.measures.timeline import Timeline, by_source
from footfall.measures.visits import find_stays, row_seconds
from footfall.result import Result, person_runs
from footfall.scene.extent import drawing_extent
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene
from footfall.types import CROSSINGS, Bools, Floats, Ints, offsets_of

WHO = ("source", "person_id")
FRAMING_POINTS = 50_000  # enough to tell what area the paths cover


@dataclass(frozen=True)
class Observations:
    """One camera's tracks as parallel arrays, sorted by person and then by time.

    People are numbered from 0 in order of arrival, and times are the timeline's.
    """

    scene: Scene
    people: pl.DataFrame  # source, person_id, and `who`: the person's number
    who: Ints
    time: Floats
    points: Floats  # (n, 2)
    seconds: Floats  # that each row stands for; 0 in an ignored zone or outside opening hours
    segments: pl.DataFrame  # with `who`, and `from` and `to` in the timeline's time
    crossings: pl.DataFrame  # who, activity and zone of each entry and exit, in order of time

    @cached_property
    def offsets(self) -> Ints:
        """Person i has rows offsets[i] to offsets[i + 1]."""
        return np.searchsorted(self.who, np.arange(len(self.people) + 1))

    @cached_property
    def first(self) -> Floats:
        """When each person is first seen."""
        return self.time[self.offsets[:-1]]

    @cached_property
    def last(self) -> Floats:
        """When each person is last seen."""
        return self.time[self.offsets[1:] - 1]

    @cached_property
    def stopped(self) -> Bools:
        """Whether the person stands still at each row."""
        stops = self.segments.filter(regime="stopped")
        edges = [self._key(stops["who"].to_numpy(), stops[edge].to_numpy()) for edge in ("from", "to")]
        return intervals.contains(np.column_stack([edges[0], edges[1] + 1e-3]), self._keys)

    @cached_property
    def inside(self) -> dict[str, Bools]:
        """Whether each row is in a zone, by the zone's name."""
        zones = [zone for zone in self.scene.zones if zone.kind not in ("ignore", "line")]
        inside = {}
        for name in dict.fromkeys(zone.name for zone in zones):
            depth, _ = depths([zone for zone in zones if zone.name == name], self.points, self.offsets, self.scene.size)
            inside[name] = depth > 0
        # A track may end on the threshold. Whoever was counted as going in ends inside, so that the flows agree.
        began = self.crossings.filter(pl.col("who").is_first_distinct(), activity="exiting")
        ended = self.crossings.filter(pl.col("who").is_last_distinct(), activity="entering")
        for ends, rows in ((began, self.offsets[:-1]), (ended, self.offsets[1:] - 1)):
            for name, marked in inside.items():
                marked[rows[ends.filter(zone=name)["who"].to_numpy()]] = True
        return {name: marked & (self.seconds > 0) for name, marked in inside.items()}

    def places(self, who: Ints, time: Floats) -> Floats:
        """Return where each of these people was at each of these times, as (n, 2)."""
        if not len(who):
            return np.empty((0, 2))
        return np.column_stack([np.interp(self._key(who, time), self._keys, column) for column in self.points.T])

    def visits(self, inside: Bools) -> tuple[Ints, Ints]:
        """Return the first and the last row of each stay among the marked rows."""
        return find_stays(inside, self.who, self.time, self.seconds)

    @cached_property
    def _keys(self) -> Floats:
        return self._key(self.who, self.time)

    def _key(self, who: Ints, time: Floats) -> Floats:
        """Return times on an axis that lays everyone's stay end to end, so that one search serves them all."""
        stays = self.last - self.first
        return (np.cumsum(stays + 1) - stays)[who] + np.clip(time - self.first[who], 0, stays[who])


def gather_observations(result: Result, timeline: Timeline) -> Observations:
    """Return the observations of everyone who has an activity and is not staff, given one camera's result."""
    size, shift = timeline.longest.size, by_source(timeline.shifts)
    rows = result.activities.filter(~pl.col("staff")).select(*WHO, "activity", "zone", at=pl.col("time") + shift)
    if timeline.hours:
        rows = rows.filter(intervals.contains(timeline.expected, rows["at"].to_numpy()))

    tracks, runs = result.tracks, person_runs(result.tracks)
    people = runs.group_by(WHO).agg(pl.min("first")).join(rows, WHO, "semi").sort(pl.col("first") + shift, *WHO)
    people = people.with_row_index("who").cast({"who": pl.Int64})
    runs = runs.join(people.select("who", *WHO), WHO).sort("who", "row")
    sizes = runs["len"].to_numpy()
    who = np.repeat(runs["who"].to_numpy(), sizes)
    taken = np.arange(len(who)) + np.repeat(runs["row"].to_numpy() - offsets_of(sizes)[:-1], sizes)
    time = tracks["time"].to_numpy()[taken] + people.select(shift).to_series().to_numpy()[who]
    points = np.column_stack([tracks[axis].to_numpy()[taken] for axis in "xy"])
    if size and any(one.size != size for one in timeline.footage):
        scales = {one.name: np.divide(size, one.size or size) for one in timeline.footage}
        points *= np.array([scales[source] for source in people["source"]]).reshape(-1, 2)[who]

    scene, seconds = result.scene.fitted_to(size), row_seconds(who, time)
    if not drawing_extent(scene, points[:: len(points) // FRAMING_POINTS + 1])[2]:
        scene = replace(scene, size=None)  # its picture's edges mean nothing to tracks that are not on it
    if ignored := scene.of_kind("ignore"):
        seconds *= depths(ignored, points, np.array([0, len(points)]), scene.size)[0] < 0
    if timeline.hours:
        seconds *= intervals.contains(timeline.expected, time)
    people = people.select("who", *WHO)
    segments = result.segments.select(*WHO, "regime", "start", "end").join(people, WHO).sort("who", "start")
    segments = segments.with_columns((pl.col("start") + shift).alias("from"), to=pl.col("end") + shift)
    crossings = rows.filter(pl.col("activity").is_in(CROSSINGS)).join(people, WHO).sort("at")
    return Observations(scene, people, who, time, points, seconds, segments, crossings["who", "activity", "zone"])
