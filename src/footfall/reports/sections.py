"""What the report shows of one camera."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from footfall.measures.bins import DAY, MINUTE, QUARTER
from footfall.measures.observations import FRAMING_POINTS
from footfall.measures.tables import CameraMeasures
from footfall.measures.timeline import build_timeline
from footfall.reports.charts import CountsChart, LineChart, chart_counts, chart_occupancy
from footfall.reports.maps import Drawing, FlowMap, add_people, draw_flows, draw_scene, heat_of_paths, heat_of_stops
from footfall.reports.timeline import TimelineChart, draw_timeline
from footfall.types import Footage
from footfall.video.stills import empty_scene

MAX_SOURCES = 50  # that get drawings of their own
MAX_PEOPLE = 200  # in one drawing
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
    """The charts and drawings of one camera. Each is made when a page first asks for it."""

    def __init__(self, measures: CameraMeasures) -> None:
        self.measures, self.result, self.timeline = measures, measures.result, measures.timeline
        self.name = self.result.cameras[0].name

    @cached_property
    def counts(self) -> list[tuple[str, list[CountsChart]]]:
        """Charts of counts. Recordings with no clock cannot share an axis, so each has its own, under its name."""
        if self.timeline.zone or len(self.timeline.footage) == 1:
            return [("", chart_counts(self.timeline))]
        long = [one for one in self.timeline.footage if one.end - one.start > 2 * MINUTE][:MAX_SOURCES]
        return [(one.name, chart_counts(build_timeline(self.result, [one]))) for one in long]

    @property
    def daily(self) -> CountsChart | None:
        """The chart by day, where there are several days."""
        by_day = (chart for _, charts in self.counts for chart in charts if chart.length == DAY)
        return next(by_day, None) if len(self.timeline.days) > 1 else None

    @cached_property
    def shown(self) -> pl.DataFrame:
        """The people whose paths are drawn."""
        return _even_sample(self.measures.observations.people, MAX_PEOPLE)

    @cached_property
    def drawing(self) -> Drawing:
        footage, points = self.timeline.longest, self.measures.observations.points
        sample = points[:: len(points) // FRAMING_POINTS + 1]
        drawing = draw_scene(footage, self.result.scene, sample, empty_scene(self.result, footage))
        add_people(drawing, self.measures, self.shown)
        return drawing

    @cached_property
    def heat(self) -> list[str | None]:
        """The heat maps of walking and of standing."""
        return [draw(self.measures.observations, self.drawing) for draw in (heat_of_paths, heat_of_stops)]

    @cached_property
    def occupancy(self) -> LineChart | None:
        return chart_occupancy(self.measures.tables["occupancy"], self.timeline)

    @cached_property
    def flows(self) -> FlowMap:
        return draw_flows(self.measures.tables["flows"], self.drawing)

    @cached_property
    def recordings(self) -> list[RecordingView]:
        return [self._recording(footage) for footage in self.timeline.footage[:MAX_SOURCES]]

    def _recording(self, footage: Footage) -> RecordingView:
        everyone = self.measures.observations.people.filter(source=footage.name)
        shown = _even_sample(everyone, max(MAX_PEOPLE * 5 // max(len(self.timeline.footage), 5), 40))
        is_shown = (pl.col("source") == footage.name) & pl.col("person_id").is_in(shown["person_id"].implode())
        timeline = draw_timeline(footage, self.result.activities.filter(is_shown))
        acted = self.result.actions.filter(is_shown).head(MAX_ACTIONS).with_columns(activity="action", time="start")
        actions = draw_timeline(footage, acted) if len(acted) else None
        bins = self.result.counts.filter(source=footage.name)
        if len(bins) < 2 or self.timeline.hours or _are_quarters(bins, footage):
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
