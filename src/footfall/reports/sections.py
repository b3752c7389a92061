"""What the report shows of one camera."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from footfall.action.options import UNKNOWN
from footfall.measures.bins import DAY, MINUTE, QUARTER
from footfall.measures.observations import FRAMING_POINTS, WHO
from footfall.measures.periods import count_periods, lengths_for
from footfall.measures.tables import CameraResult
from footfall.measures.timeline import Timeline, build_timeline
from footfall.reports.charts import Counts, chart_counts
from footfall.reports.flows import FlowMap, draw_flows
from footfall.reports.heat import heat_of_paths, heat_of_stops
from footfall.reports.occupancy import OccupancyChart, chart_occupancy
from footfall.reports.paths import Drawing, add_people, draw_scene
from footfall.reports.structure import own_ink
from footfall.reports.timeline import TimelineChart, draw_timeline
from footfall.result import Result
from footfall.types import ACTIVITIES, Footage
from footfall.video.stills import empty_scene

MAX_SOURCES = 50  # that get drawings of their own
MAX_PEOPLE = 200  # in one drawing
MAX_BOUTS = 5000
MAX_BINS = 200


@dataclass(frozen=True)
class RecordingView:
    footage: Footage
    people: int
    shown: int
    timeline: TimelineChart
    actions: TimelineChart | None
    bins: list[dict[str, object]]  # where the user chose their length
    bin_count: int


def inks_of(result: Result) -> dict[str, str]:
    names = result.activity_names
    return {name: name if name in ACTIVITIES else own_ink(n - len(ACTIVITIES)) for n, name in enumerate(names)}


def action_inks_of(result: Result) -> dict[str, str]:
    return {name: own_ink(number) for number, name in enumerate(result.action_names)} | {UNKNOWN: "other"}


@dataclass(frozen=True)
class Section(CameraResult):
    """The charts and drawings of one camera. Each is made when a page first asks for it."""

    @cached_property
    def counts(self) -> list[tuple[str, list[Counts]]]:
        """Recordings with no clock cannot share an axis, so each of any length has its own, under its name."""
        if self.timeline.zone or len(self.timeline.footage) == 1:
            return [("", _charts(self.timeline))]
        long = [one for one in self.timeline.footage if one.end - one.start > 2 * MINUTE][:MAX_SOURCES]
        return [(one.name, _charts(build_timeline(self.result, [one]))) for one in long]

    @property
    def daily(self) -> Counts | None:
        several = len(self.timeline.days) > 1
        return (
            next(one for one in self.counts[0][1] if one.periods.length == DAY)
            if several and len(self.timeline.expected)
            else None
        )

    @cached_property
    def drawing(self) -> Drawing:
        footage, points = self.timeline.longest, self.observations.points
        sample = points[:: len(points) // FRAMING_POINTS + 1]
        drawing = draw_scene(footage, self.camera.scene, sample, empty_scene(self.result, footage))
        shown = _spread(self.observations.people)
        activities = self.result.activities.join(shown, WHO, maintain_order="left")
        add_people(drawing, self.observations, self.timeline.shifts, shown, activities, inks_of(self.result))
        return drawing

    @property
    def shown(self) -> int:
        return len(_spread(self.observations.people))

    @cached_property
    def heat(self) -> tuple[str | None, str | None]:
        return heat_of_paths(self.observations, self.drawing), heat_of_stops(self.observations, self.drawing)

    @cached_property
    def occupancy(self) -> OccupancyChart | None:
        return chart_occupancy(self.rows("occupancy"), self.timeline)

    @cached_property
    def flows(self) -> FlowMap:
        return draw_flows(self.rows("flows"), self.drawing)

    @cached_property
    def recordings(self) -> list[RecordingView]:
        return [self._recording(footage) for footage in self.timeline.footage[:MAX_SOURCES]]

    def _recording(self, footage: Footage) -> RecordingView:
        everyone = self.observations.people.filter(source=footage.name)
        shown = _spread(everyone, max(MAX_PEOPLE * 5 // max(len(self.timeline.footage), 5), 40))
        is_shown = (pl.col("source") == footage.name) & pl.col("person_id").is_in(shown["person_id"].implode())
        acted = self.result.actions.filter(is_shown).head(MAX_BOUTS).rename({"action": "activity"})
        bins = self.result.counts.filter(source=footage.name)
        lengths = (bins["end"] - bins["start"]).to_list()
        usual = max(lengths, default=0) <= QUARTER + 1e-3 and all(abs(one - QUARTER) < 1e-3 for one in lengths[1:-1])
        bins = (
            bins.clear() if len(bins) < 2 or self.timeline.hours or (usual and _on_a_quarter(footage, bins)) else bins
        )
        return RecordingView(
            footage,
            len(everyone),
            len(shown),
            draw_timeline(footage, self.result.activities.filter(is_shown)),
            draw_timeline(footage, acted.with_columns(time="start")) if len(acted) else None,
            bins.head(MAX_BINS).to_dicts(),
            len(bins),
        )


def _on_a_quarter(footage: Footage, bins: pl.DataFrame) -> bool:
    edge = bins["end"][0] + (footage.clock.timestamp() if footage.clock else 0)
    return round(edge) % QUARTER == 0


def _spread(people: pl.DataFrame, most: int = MAX_PEOPLE) -> pl.DataFrame:
    return people.gather_every(max(-(-len(people) // most), 1))


def _charts(timeline: Timeline) -> list[Counts]:
    periods = (count_periods(timeline, length) for length in lengths_for(timeline))
    return [chart_counts(one, bool(timeline.zone)) for one in periods if len(one.table)]
