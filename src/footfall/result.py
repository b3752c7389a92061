"""What an analysis returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from footfall.scene.zones import Scene
from footfall.types import ACTIVITIES, Footage

CAPTURE_RATE_FORMULA = "people who entered ÷ (people who entered + people who passed or browsed and never entered)"

_PERSON = {"source": pl.String, "person_id": pl.Int64}
ACTIVITY_COLUMNS = pl.Schema(
    {"id": pl.String, **_PERSON, "activity": pl.String}
    | dict.fromkeys(("start", "end", "time"), pl.Float64)
    | {"zone": pl.String, "confidence": pl.Float64, "track_ids": pl.String, "group_id": pl.Int64, "staff": pl.Boolean}
)
ACTION_COLUMNS = pl.Schema(_PERSON | {"action": pl.String} | dict.fromkeys(("start", "end", "confidence"), pl.Float64))
SEGMENT_COLUMNS = pl.Schema(
    _PERSON | {"regime": pl.String} | dict.fromkeys(("start", "end", "speed", "metres", "metres_per_s"), pl.Float64)
)
THUMBNAIL_COLUMNS = pl.Schema(_PERSON | {"jpeg": pl.Binary})


def clocked(columns: pl.Schema) -> pl.Schema:
    """With the clock time that follows, in a Result, for each column of seconds."""
    return pl.Schema(
        {**columns, **{f"clock_{name}": pl.String() for name in ("start", "end", "time") if name in columns}}
    )


def count_columns(names: Sequence[str]) -> pl.Schema:
    return pl.Schema(
        {"source": pl.String, "start": pl.Float64, "end": pl.Float64}
        | dict.fromkeys((*names, "people_entered", "people_went_by"), pl.Int64)
        | {"capture_rate": pl.Float64, "seconds_seen": pl.Float64, "seconds_unreliable": pl.Float64, "staff": pl.Int64}
        | dict.fromkeys((*(f"{name}_groups" for name in names), "groups_entered", "groups_went_by"), pl.Int64)
        | {"group_capture_rate": pl.Float64}
    )


@dataclass(frozen=True)
class Totals:
    """Of people, or of groups. Staff are left out."""

    counts: dict[str, int]  # of each activity
    entered: int
    went_by: int  # passed or browsed, and never entered
    staff: int
    seconds_seen: float

    @property
    def capture_rate(self) -> float | None:
        """None where nobody entered or went by."""
        return self.entered / (self.entered + self.went_by) if self.entered + self.went_by else None


@dataclass(frozen=True)
class Result:
    """The tables of a result folder, as polars frames, and what they were made from."""

    activities: pl.DataFrame
    segments: pl.DataFrame = field(repr=False)
    counts: pl.DataFrame = field(repr=False)
    tracks: pl.DataFrame = field(repr=False)
    actions: pl.DataFrame = field(repr=False)
    footage: tuple[Footage, ...]
    scene: Scene = field(repr=False)
    activity_names: tuple[str, ...] = ACTIVITIES
    action_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    thumbnails: pl.DataFrame = field(default_factory=THUMBNAIL_COLUMNS.to_frame, repr=False)
    as_html: Callable[["Result"], str] | None = field(default=None, repr=False, compare=False)  # for Jupyter

    @property
    def time_budget(self) -> pl.DataFrame:
        """For each person and each of their activities and actions: the bouts, and the time that they took."""
        who, length = ("source", "person_id"), pl.col("end") - pl.col("start")
        bouts = pl.concat(
            table.select(*who, "start", "end", kind=pl.lit(kind), name=kind)
            for kind, table in (("activity", self.activities), ("action", self.actions))
        )
        budget = bouts.group_by(*who, "kind", "name").agg(
            bouts=pl.len(), seconds=length.sum(), mean_bout_s=length.mean(), first_at=pl.col("start").min()
        )
        stays = self.tracks.group_by(who).agg(stay_s=pl.col("time").max() - pl.col("time").min())
        budget = budget.join(stays, who).with_columns(share=(pl.col("seconds") / pl.col("stay_s")).clip(0, 1))
        return budget.with_columns(pl.col(pl.Float64).round(3)).sort(*who, "kind", "first_at", "name")

    def _repr_html_(self) -> str | None:
        return self.as_html(self) if self.as_html else None

    def totals(self, source: str | Sequence[str] | None = None, *, groups: bool = False) -> Totals:
        """For one source, for several, or for all, whichever cameras they are from."""
        names = [source] if isinstance(source, str) else source
        counts = self.counts if names is None else self.counts.filter(pl.col("source").is_in(list(names)))
        return self._totals({column.name: column.sum() for column in counts if column.dtype.is_numeric()}, groups)

    def totals_by_source(self) -> dict[str, Totals]:
        sums = self.counts.group_by("source", maintain_order=True).agg(pl.col(pl.Int64, pl.Float64).sum())
        return {row["source"]: self._totals(row, False) for row in sums.to_dicts()}

    def _totals(self, sums: Mapping[str, Any], groups: bool) -> Totals:
        ending, unit = ("_groups", "groups") if groups else ("", "people")
        by_activity = {name: int(sums[name + ending]) for name in self.activity_names}
        entered, went_by, staff = (int(sums[name]) for name in (f"{unit}_entered", f"{unit}_went_by", "staff"))
        return Totals(by_activity, entered, went_by, staff, round(float(sums["seconds_seen"]), 3))
