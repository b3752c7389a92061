"""What the report shows of one camera."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from footfall.measures.bins import DAY, MINUTE, QUARTER
from footfall.measures.observations import FRAMING_POINTS
from footfall.measures.occupancy import people_present
from footfall.measures.periods import Busiest, find_busiest
from footfall.measures.sales_conversion import Conversion
from footfall.measures.tables import CameraMeasures
from footfall.measures.timeline import SHOP_ACTIVITIES, build_timeline
from footfall.measures.zone_summary import on_timeline
from footfall.reports.charts import CountsChart, LineChart, chart_counts, chart_levels, chart_occupancy
from footfall.reports.maps import (
    Drawing,
    FlowMap,
    activity_colours,
    add_people,
    draw_flows,
    draw_scene,
    heat_of_paths,
    heat_of_stops,
)
from footfall.reports.timeline import TimelineChart, draw_timeline
from footfall.types import Footage
from footfall.video.stills import empty_scene

MIN_SOURCES, MAX_SOURCES = 7, 50  # that get drawings of their own
MIN_PEOPLE, MAX_PEOPLE = 40, 200  # in one drawing
MAX_ACTIONS = 5000  # in one timeline
MAX_BINS = 200


@dataclass(frozen=True)
class RecordingView:
    """What the report shows of one recording."""

    footage: Footage
    people: int
    shown: int  # of those people
    timeline: TimelineChart
    actions: TimelineChart | None
    bins: list[dict[str, Any]]  # its first rows of `counts`, unless the charts have the same periods
    bin_count: int


class Section:
    """The charts and drawings of one camera. Each is made when a page first asks for it.

    `room` is the share of the usual number of people and recordings that are drawn, so that many cameras fit one page.
    """

    def __init__(self, measures: CameraMeasures, room: float = 1.0) -> None:
        self.measures, self.result, self.timeline, self.room = measures, measures.result, measures.timeline, room
        self.name = self.camera = self.result.cameras[0].name
        self.conversion: Conversion | None = None  # only at no site, as sales are those of all a site's doors

    @cached_property
    def colours(self) -> dict[str, str]:
        """The CSS class of each activity that this camera can have."""
        colours = activity_colours(self.result.activity_names)
        if self.timeline.is_shop_front:
            return colours
        return {name: colour for name, colour in colours.items() if name not in SHOP_ACTIVITIES} | {"other": "went"}

    @property
    def activity_names(self) -> list[str]:
        """The activities whose counts are shown. With no shop front, "other" is only everyone."""
        return [name for name in self.colours if self.timeline.is_shop_front or name != "other"]

    @cached_property
    def busiest(self) -> list[Busiest]:
        return find_busiest(self.timeline)

    @cached_property
    def dwell(self) -> pl.DataFrame:
        """The camera's rows of `dwell` but for its queues, in which only those who wait count."""
        queues = [zone.name for zone in self.result.scene.of_kind("queue")]
        return self.measures.tables["dwell"].remove(pl.col("zone").is_in(queues))

    def queue(self, name: str) -> LineChart | None:
        """Return a chart of a queue's length, unless nobody waited."""
        waits = on_timeline(self.result.visits.filter(zone=name), self.timeline, "start", "end")
        levels = people_present(waits["start"].to_numpy(), waits["end"].to_numpy())
        return chart_levels([levels], self.timeline) if len(waits) and self.timeline.seconds_seen else None

    @cached_property
    def counts(self) -> list[tuple[str, list[CountsChart]]]:
        """Charts of counts. Recordings with no clock cannot share an axis, so each has its own, under its name."""
        if self.timeline.zone or len(self.timeline.footage) == 1:
            return [("", chart_counts(self.timeline, brief=self.room < 1))]
        long = [one for one in self.timeline.footage if one.end - one.start > 2 * MINUTE][: self._max_sources]
        return [(one.name, chart_counts(build_timeline(self.result, [one]))) for one in long]

    @property
    def daily(self) -> CountsChart | None:
        """The chart by day, where there are several days."""
        by_day = (chart for _, charts in self.counts for chart in charts if chart.length == DAY)
        return next(by_day, None) if len(self.timeline.days) > 1 else None

    @cached_property
    def shown(self) -> pl.DataFrame:
        """The people whose paths are drawn."""
        return _even_sample(self.measures.observations.people, max(int(MAX_PEOPLE * self.room), MIN_PEOPLE))

    @cached_property
    def drawing(self) -> Drawing:
        footage, points = self.timeline.longest, self.measures.observations.points
        sample = points[:: len(points) // FRAMING_POINTS + 1]
        drawing = draw_scene(footage, self.result.scene, sample, empty_scene(self.result, footage))
        add_people(drawing, self.measures, self.shown, activity_colours(self.result.activity_names) | self.colours)
        return drawing

    @cached_property
    def heat(self) -> list[str | None]:
        """The heat maps of walking and of standing."""
        observations = self.measures.observations
        return [heat_of_paths(observations, self.drawing, self.room), heat_of_stops(observations, self.drawing)]

    @cached_property
    def occupancy(self) -> LineChart | None:
        return chart_occupancy(self.measures.tables["occupancy"], self.timeline)

    @cached_property
    def flows(self) -> FlowMap:
        return draw_flows(self.measures.tables["flows"], self.drawing)

    @cached_property
    def recordings(self) -> list[RecordingView]:
        return [self._recording(footage) for footage in self.timeline.footage[: self._max_sources]]

    @property
    def _max_sources(self) -> int:
        return max(int(MAX_SOURCES * self.room), MIN_SOURCES)

    def _recording(self, footage: Footage) -> RecordingView:
        everyone = self.measures.observations.people.filter(source=footage.name)
        shown = _even_sample(
            everyone, max(int(self.room * MAX_PEOPLE * 5 / max(len(self.timeline.footage), 5)), MIN_PEOPLE)
        )
        is_shown = (pl.col("source") == footage.name) & pl.col("person_id").is_in(shown["person_id"].implode())
        timeline = draw_timeline(footage, self.result.activities.filter(is_shown))
        acted = self.result.actions.filter(is_shown).head(MAX_ACTIONS).with_columns(activity="action", time="start")
        actions = draw_timeline(footage, acted) if len(acted) else None
        bins = self.result.counts.filter(source=footage.name)
        if len(bins) < 2 or self.timeline.hours or self.room < 1 or _are_quarters(bins, footage):
            bins = bins.clear()
        rows = bins.head(MAX_BINS).to_dicts()
        return RecordingView(footage, len(everyone), len(shown), timeline, actions, rows, len(bins))


def _are_quarters(bins: pl.DataFrame, footage: Footage) -> bool:
    """Return whether a source's rows of `counts` are the clock's quarters of an hour."""
    lengths = (bins["end"] - bins["start"]).to_list()
    edge = bins["end"][0] + (footage.clock.timestamp() if footage.clock else 0)
    as_long = max(lengths) <= QUARTER + 1e-3 and all(abs(one - QUARTER) < 1e-3 for one in lengths[1:-1])
    return as_long and round(edge) % QUARTER == 0


def _even_sample(people: pl.DataFrame, most: int) -> pl.DataFrame:
    return people.gather_every(math.ceil(len(people) / most) or 1)
