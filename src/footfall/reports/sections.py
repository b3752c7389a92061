"""What the report shows of one camera."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from footfall.action.options import UNKNOWN
from footfall.pipeline.cameras import Camera
from footfall.reports.charts import Counts, chart_counts
from footfall.reports.crowd import FRAMING_POINTS, WHO, Crowd, gather_crowd
from footfall.reports.dwell import Dwell, dwell_in_zones
from footfall.reports.flows import Flows, find_flows
from footfall.reports.heat import heat_of_paths, heat_of_stops
from footfall.reports.hours import Hours
from footfall.reports.logbook import Logbook, keep_log
from footfall.reports.occupancy import Occupancy, chart_occupancy
from footfall.reports.paths import Drawing, add_people, draw_scene
from footfall.reports.periods import DAY, MINUTE, QUARTER, count_periods, lengths_for
from footfall.reports.structure import own_ink
from footfall.reports.timeline import Timeline, draw_timeline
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
    timeline: Timeline
    actions: Timeline | None
    bins: list[dict[str, object]]  # where the user chose their length
    bin_count: int


def inks_of(result: Result) -> dict[str, str]:
    names = result.activity_names
    return {name: name if name in ACTIVITIES else own_ink(n - len(ACTIVITIES)) for n, name in enumerate(names)}


def action_inks_of(result: Result) -> dict[str, str]:
    return {name: own_ink(number) for number, name in enumerate(result.action_names)} | {UNKNOWN: "other"}


@dataclass(frozen=True)
class Section:
    """Each part is worked out when a page first asks for it."""

    name: str
    result: Result
    camera: Camera
    hours: Hours | None = None

    @cached_property
    def log(self) -> Logbook:
        return keep_log(self.result, self.camera.footage, self.hours)

    @cached_property
    def crowd(self) -> Crowd:
        return gather_crowd(self.result, self.camera, self.log)

    @cached_property
    def counts(self) -> list[tuple[str, list[Counts]]]:
        """Recordings with no clock cannot share an axis, so each of any length has its own, under its name."""
        if self.log.zone or len(self.camera.footage) == 1:
            return [("", _charts(self.log))]
        long = [one for one in self.camera.footage if one.end - one.start > 2 * MINUTE][:MAX_SOURCES]
        return [(one.name, _charts(keep_log(self.result, [one]))) for one in long]

    @property
    def daily(self) -> Counts | None:
        several = len(self.log.days) > 1
        return (
            next(one for one in self.counts[0][1] if one.periods.length == DAY)
            if several and len(self.log.due)
            else None
        )

    @cached_property
    def drawing(self) -> Drawing:
        footage, points = self.camera.longest, self.crowd.points
        sample = points[:: len(points) // FRAMING_POINTS + 1]
        drawing = draw_scene(footage, self.result.scene, sample, empty_scene(self.result, footage))
        shown = _spread(self.crowd.people)
        activities = self.result.activities.join(shown, WHO, maintain_order="left")
        add_people(drawing, self.crowd, self.log.shifts, shown, activities, inks_of(self.result))
        return drawing

    @property
    def shown(self) -> int:
        return len(_spread(self.crowd.people))

    @cached_property
    def heat(self) -> tuple[str | None, str | None]:
        return heat_of_paths(self.crowd, self.drawing), heat_of_stops(self.crowd, self.drawing)

    @cached_property
    def dwell(self) -> list[Dwell]:
        return dwell_in_zones(self.crowd, self.log.seconds_seen)

    @cached_property
    def occupancy(self) -> Occupancy | None:
        return chart_occupancy(self.crowd, self.log)

    @cached_property
    def flows(self) -> Flows | None:
        return find_flows(self.crowd, self.drawing)

    @cached_property
    def recordings(self) -> list[RecordingView]:
        return [self._recording(footage) for footage in self.camera.footage[:MAX_SOURCES]]

    def _recording(self, footage: Footage) -> RecordingView:
        everyone = self.crowd.people.filter(source=footage.name)
        shown = _spread(everyone, max(MAX_PEOPLE * 5 // max(len(self.camera.footage), 5), 40))
        is_shown = (pl.col("source") == footage.name) & pl.col("person_id").is_in(shown["person_id"].implode())
        acted = self.result.actions.filter(is_shown).head(MAX_BOUTS).rename({"action": "activity"})
        bins = self.result.counts.filter(source=footage.name)
        lengths = (bins["end"] - bins["start"]).to_list()
        usual = max(lengths, default=0) <= QUARTER + 1e-3 and all(abs(one - QUARTER) < 1e-3 for one in lengths[1:-1])
        bins = bins.clear() if len(bins) < 2 or self.hours or (usual and _on_a_quarter(footage, bins)) else bins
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


def _charts(log: Logbook) -> list[Counts]:
    periods = (count_periods(log, length) for length in lengths_for(log))
    return [chart_counts(one, bool(log.zone)) for one in periods if len(one.table)]
