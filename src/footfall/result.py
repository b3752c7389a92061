"""What an analysis returns: its tables, their columns, and the cameras that they are of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from footfall.errors import FootfallError, is_address
from footfall.project import Camera, Project
from footfall.scene.zones import Scene
from footfall.types import ACTIVITIES, Footage

CAPTURE_RATE_FORMULA = "people who entered ÷ (people who entered + people who passed or browsed and never entered)"
DWELL_BANDS_S = (2, 5, 10, 30, 60, 300)
DWELL_BANDS = (*(f"under_{seconds}_s" for seconds in DWELL_BANDS_S), "longer")


def _columns(text: str = "", whole: str = "", real: str = "") -> dict[str, Any]:
    """Return the types of columns, whose names are separated by spaces."""
    kinds = ((text, pl.String), (whole, pl.Int64), (real, pl.Float64))
    return {name: kind for names, kind in kinds for name in names.split()}


_CAMERA, _PERSON = _columns("camera site"), _columns("source", "person_id")
_CLOCKS = _columns("clock_start clock_end")
ACTIVITY_COLUMNS = pl.Schema(
    _columns("id")
    | _PERSON
    | _columns("activity", real="start end time")
    | _columns("zone", real="confidence")
    | _columns("track_ids", "group_id")
    | {"staff": pl.Boolean}
    | _columns("clock_start clock_end clock_time camera site origin found_as verdict")
)
SEGMENT_COLUMNS = pl.Schema(
    _PERSON | _columns("regime", real="start end speed metres metres_per_s") | _CLOCKS | _CAMERA
)
ACTION_COLUMNS = pl.Schema(
    _PERSON | _columns("action", real="start end confidence") | _CLOCKS | _CAMERA | _columns("id found_as verdict")
)
CORRECTION_COLUMNS = pl.Schema(
    _columns("id")
    | _PERSON
    | _columns("verdict")
    | {"applied": pl.Boolean}
    | _columns("table row_id found_as label", real="start end time")
    | _columns("zone", real="confidence")
    | _columns("made clock_time")
    | _CAMERA
)
THUMBNAIL_COLUMNS = pl.Schema(_PERSON | {"jpeg": pl.Binary} | _CAMERA)
ZONE_COLUMNS = {
    "crossings": pl.Schema(_PERSON | _columns("line direction", real="time") | _columns("clock_time") | _CAMERA),
    "visits": pl.Schema(_PERSON | _columns("zone", real="start end") | {"abandoned": pl.Boolean} | _CLOCKS | _CAMERA),
    "zone_counts": pl.Schema(
        _columns("source zone kind", real="start end")
        | _columns(whole="visits crossings crossings_in crossings_out abandoned", real="mean_people")
        | _columns(whole="max_people", real="median_stay_s p90_stay_s mean_density mean_speed flow_per_metre")
        | _columns(real="seconds_seen")
        | _CLOCKS
        | _CAMERA
    ),
    "density": pl.Schema(
        _columns("source zone", real="time density speed specific_flow") | _columns("clock_time") | _CAMERA
    ),
}
FOUND_TABLES = {f"found_{name}": name for name in ("activities", "actions", "crossings", "tracks", "thumbnails")}
"""What other tables held before they were corrected, for the sources whose corrections could change them."""
# Those in which each row has a source.
SOURCE_TABLES = (
    "activities",
    "segments",
    "counts",
    "tracks",
    "actions",
    "thumbnails",
    *ZONE_COLUMNS,
    "corrections",
    *FOUND_TABLES,
)
SITE_COLUMNS = {
    "site_counts": pl.Schema(
        _columns("site date", real="start end")
        | _columns("", "entering exiting max_occupancy", "seconds_seen")
        | _CLOCKS
    ),
    "site_days": pl.Schema(
        _columns("site date", "visitors entering exiting imbalance max_occupancy", "mean_visit_s")
        | _columns(whole="sales matched_visitors", real="conversion takings seconds_seen seconds_down")
    ),
}
MEASURE_COLUMNS = {
    "funnel": pl.Schema(
        _CAMERA | _columns("", "entered went_by stopped stopped_then_entered", "capture_rate stop_rate window_rate")
    ),
    "dwell": pl.Schema(
        _CAMERA
        | _columns("zone kind", "people", "median_s mean_s p90_s")
        | dict.fromkeys(DWELL_BANDS, pl.Int64)
        | _columns(whole="max_people", real="mean_people")
    ),
    "occupancy": pl.Schema(_CAMERA | _columns("place", real="time") | _columns("clock_time", "people")),
    "flows": pl.Schema(_CAMERA | _columns("from to", "people", "from_x from_y to_x to_y")),
}
LATER_COLUMNS = MEASURE_COLUMNS | ZONE_COLUMNS | SITE_COLUMNS | {"corrections": CORRECTION_COLUMNS}
"""Of the tables that results of formats 1 and 2 did not have."""


def count_columns(names: Sequence[str]) -> pl.Schema:
    """Return the columns of `counts`, which has one for each activity's name."""
    return pl.Schema(
        _columns("source", real="start end")
        | dict.fromkeys(names, pl.Int64)
        | _columns(whole="people_entered people_went_by", real="capture_rate seconds_seen seconds_unreliable")
        | dict.fromkeys(("staff", *(f"{name}_groups" for name in names)), pl.Int64)
        | _columns(whole="groups_entered groups_went_by", real="group_capture_rate")
        | _CLOCKS
        | _CAMERA
    )


def capture_rate(entered: float, went_by: float) -> float | None:
    """Return the share of people who entered, or None where nobody entered or went by."""
    return entered / (entered + went_by) if entered + went_by else None


class Failure(NamedTuple):
    """A source that could not be read, and is not in the result."""

    source: str
    cause: str

    @classmethod
    def of(cls, error: FootfallError) -> Failure:
        """Return the failure without its path, as a result may be shared."""
        subject, cause, _ = error.args
        return cls(str(subject) if is_address(subject) else Path(str(subject)).name, cause)

    def __str__(self) -> str:
        return f"{self.source} is left out: {self.cause}."


@dataclass(frozen=True)
class Totals:
    """The sums of `counts`, for people or for groups. Staff are left out."""

    counts: dict[str, int]  # of each activity
    entered: int
    went_by: int  # passed or browsed, and never entered
    staff: int
    seconds_seen: float

    @property
    def capture_rate(self) -> float | None:
        return capture_rate(self.entered, self.went_by)


@dataclass(frozen=True)
class Result:
    """The tables of a result folder, as polars frames, and what they were made from. docs/results.md lists them."""

    activities: pl.DataFrame
    segments: pl.DataFrame = field(repr=False)
    counts: pl.DataFrame = field(repr=False)
    tracks: pl.DataFrame = field(repr=False)
    actions: pl.DataFrame = field(repr=False)
    thumbnails: pl.DataFrame = field(repr=False)
    footage: tuple[Footage, ...]
    project: Project
    activity_names: tuple[str, ...] = ACTIVITIES
    action_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    failures: tuple[Failure, ...] = ()
    bin_s: float = 900.0
    period: tuple[date, date] | None = None  # the first and the last day, if it was cut to those
    crossings: pl.DataFrame = field(default_factory=LATER_COLUMNS["crossings"].to_frame, repr=False)
    visits: pl.DataFrame = field(default_factory=LATER_COLUMNS["visits"].to_frame, repr=False)
    zone_counts: pl.DataFrame = field(default_factory=LATER_COLUMNS["zone_counts"].to_frame, repr=False)
    density: pl.DataFrame = field(default_factory=LATER_COLUMNS["density"].to_frame, repr=False)
    funnel: pl.DataFrame = field(default_factory=LATER_COLUMNS["funnel"].to_frame, repr=False)
    dwell: pl.DataFrame = field(default_factory=LATER_COLUMNS["dwell"].to_frame, repr=False)
    occupancy: pl.DataFrame = field(default_factory=LATER_COLUMNS["occupancy"].to_frame, repr=False)
    flows: pl.DataFrame = field(default_factory=LATER_COLUMNS["flows"].to_frame, repr=False)
    site_counts: pl.DataFrame = field(default_factory=LATER_COLUMNS["site_counts"].to_frame, repr=False)
    site_days: pl.DataFrame = field(default_factory=LATER_COLUMNS["site_days"].to_frame, repr=False)
    corrections: pl.DataFrame = field(default_factory=CORRECTION_COLUMNS.to_frame, repr=False)
    found_activities: pl.DataFrame = field(default_factory=ACTIVITY_COLUMNS.to_frame, repr=False)
    found_actions: pl.DataFrame = field(default_factory=ACTION_COLUMNS.to_frame, repr=False)
    found_crossings: pl.DataFrame = field(default_factory=ZONE_COLUMNS["crossings"].to_frame, repr=False)
    found_tracks: pl.DataFrame = field(default_factory=pl.Schema(_PERSON | _CAMERA).to_frame, repr=False)
    found_thumbnails: pl.DataFrame = field(default_factory=THUMBNAIL_COLUMNS.to_frame, repr=False)
    as_html: Callable[[Result], str] | None = field(default=None, repr=False, compare=False)  # draws it in Jupyter

    @property
    def cameras(self) -> Sequence[Camera]:
        return self.project.cameras

    @property
    def scene(self) -> Scene:
        """The scene of the first camera, which most results have only one of."""
        return self.cameras[0].scene

    def footage_of(self, camera: str) -> list[Footage]:
        """Return what each source of a camera covers, in the camera's own order."""
        by_name = {footage.name: footage for footage in self.footage}
        return [by_name[source] for source in self.project.camera(camera).sources]

    @property
    def time_budget(self) -> pl.DataFrame:
        """For each person and each of their activities and actions: the bouts, and the time that they took."""
        who, length = ("source", "person_id"), pl.col("end") - pl.col("start")
        bouts = pl.concat(
            table.select(*who, *_CAMERA, "start", "end", kind=pl.lit(kind), name=kind)
            for kind, table in (("activity", self.activities), ("action", self.actions))
        )
        budget = bouts.group_by(*who, *_CAMERA, "kind", "name").agg(
            bouts=pl.len(), seconds=length.sum(), mean_bout_s=length.mean(), first_at=pl.col("start").min()
        )
        stays = person_runs(self.tracks).group_by(who).agg(stay_s=pl.max("last") - pl.min("first"))
        budget = budget.join(stays, who).with_columns(share=(pl.col("seconds") / pl.col("stay_s")).clip(0, 1))
        budget = budget.select(pl.exclude(*_CAMERA), *_CAMERA)
        return budget.with_columns(pl.col(pl.Float64).round(3)).sort(*who, "kind", "first_at", "name")

    def totals(
        self, source: str | Sequence[str] | None = None, *, camera: str | None = None, groups: bool = False
    ) -> Totals:
        """Return the totals of some sources, of one camera, or else of everything.

        Two cameras may see the same people, so a sum over them counts those twice. With `groups`, people who walk
        together count as one.
        """
        counts = self.counts if camera is None else self.counts.filter(camera=self.project.camera(camera).name)
        if source is not None:
            counts = counts.filter(pl.col("source").is_in([source] if isinstance(source, str) else list(source)))
        return self._totals({column.name: column.sum() for column in counts if column.dtype.is_numeric()}, groups)

    def totals_by_source(self) -> dict[str, Totals]:
        """Return the totals of each source, by its name."""
        sums = self.counts.group_by("source", maintain_order=True).agg(pl.col(pl.Int64, pl.Float64).sum())
        return {row["source"]: self._totals(row, False) for row in sums.to_dicts()}

    def _totals(self, sums: Mapping[str, Any], groups: bool) -> Totals:
        ending, unit = ("_groups", "groups") if groups else ("", "people")
        by_activity = {name: int(sums[name + ending]) for name in self.activity_names}
        entered, went_by, staff = (int(sums[name]) for name in (f"{unit}_entered", f"{unit}_went_by", "staff"))
        return Totals(by_activity, entered, went_by, staff, round(float(sums["seconds_seen"]), 3))

    def _repr_html_(self) -> str | None:
        return self.as_html(self) if self.as_html else None


def person_runs(tracks: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each run of one person's rows in a table of tracks, in order.

    It has `source` and `person_id`; the `row` that it begins at and its `len`; and its `first` and `last` time. To
    group the rows themselves by person takes polars more memory than the table does.
    """
    who, time = pl.col("source", "person_id"), tracks["time"].to_numpy()
    begins = tracks.select(pl.any_horizontal(who.ne_missing(who.shift()))).to_series().arg_true().cast(pl.Int64)
    rows = begins.to_numpy()
    return tracks.select(who.gather(begins)).with_columns(
        row=begins,
        len=np.diff(rows, append=len(tracks)),
        first=np.minimum.reduceat(time, rows),
        last=np.maximum.reduceat(time, rows),
    )
