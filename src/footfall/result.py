"""What an analysis returns."""

from dataclasses import dataclass, field

import polars as pl

from footfall.scene.zones import Scene
from footfall.types import Footage

ACTIVITIES = ("entering", "exiting", "passing", "browsing", "other")
CAPTURE_RATE_FORMULA = "people who entered ÷ (people who entered + people who passed or browsed and never entered)"

ACTIVITY_COLUMNS = pl.Schema(
    {"id": pl.String, "source": pl.String, "person_id": pl.Int64, "activity": pl.String}
    | dict.fromkeys(("start", "end", "time"), pl.Float64)
    | {"zone": pl.String, "confidence": pl.Float64, "track_ids": pl.String}
)
SEGMENT_COLUMNS = pl.Schema(
    {"source": pl.String, "person_id": pl.Int64, "regime": pl.String}
    | dict.fromkeys(("start", "end", "speed"), pl.Float64)
)
COUNT_COLUMNS = pl.Schema(
    {"source": pl.String, "start": pl.Float64, "end": pl.Float64}
    | dict.fromkeys((*ACTIVITIES, "people_entered", "people_went_by"), pl.Int64)
    | dict.fromkeys(("capture_rate", "seconds_seen"), pl.Float64)
)


@dataclass(frozen=True)
class Totals:
    counts: dict[str, int]  # rows of each activity
    people_entered: int
    people_went_by: int  # passed or browsed, and never entered
    seconds_seen: float

    @property
    def capture_rate(self) -> float | None:
        """None where nobody entered or went by."""
        everyone = self.people_entered + self.people_went_by
        return self.people_entered / everyone if everyone else None


@dataclass(frozen=True)
class Result:
    """The tables of a result folder, as polars frames, and what they were made from."""

    activities: pl.DataFrame
    segments: pl.DataFrame = field(repr=False)
    counts: pl.DataFrame = field(repr=False)
    tracks: pl.DataFrame = field(repr=False)
    footage: tuple[Footage, ...]
    scene: Scene = field(repr=False)
    notes: tuple[str, ...] = ()

    def totals(self, source: str | None = None) -> Totals:
        """For one source, or for all."""
        counts = self.counts if source is None else self.counts.filter(source=source)
        sums = counts.drop("source").sum().row(0, named=True)
        by_activity = {name: sums[name] for name in ACTIVITIES}
        return Totals(by_activity, sums["people_entered"], sums["people_went_by"], round(sums["seconds_seen"], 3))
