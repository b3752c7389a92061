"""How many of those who came by stopped, and how many came in."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

import polars as pl

from footfall.reports.wording import ratio
from footfall.statistics import wilson

STAGES = ("entered", "went_by", "stopped", "stopped_then_entered")


@dataclass(frozen=True)
class Funnel:
    """Of people, each of whom counts once."""

    entered: float
    went_by: float  # and never entered
    stopped: float
    stopped_then_entered: float

    @property
    def everyone(self) -> float:
        return self.entered + self.went_by

    @property
    def capture_rate(self) -> float | None:
        return ratio(self.entered, self.everyone)

    @property
    def capture_interval(self) -> tuple[float, float]:
        return wilson(self.capture_rate or 0.0, self.everyone)

    @property
    def stop_rate(self) -> float | None:
        return ratio(self.stopped, self.everyone)

    @property
    def window_rate(self) -> float | None:
        return ratio(self.stopped_then_entered, self.stopped)


def added(funnels: Iterable[Funnel]) -> Funnel:
    return Funnel(*map(sum, zip((0, 0, 0, 0), *map(astuple, funnels), strict=True)))


def stages_of(activities: pl.DataFrame) -> pl.DataFrame:
    """A row for each person who came by: when they count (`at`), and a flag for each stage."""

    def times(*names: str) -> pl.Expr:
        return pl.when(pl.col("activity").is_in(names)).then("at")

    people = activities.group_by("source", "person_id").agg(
        first_in=times("entering").min(),
        last_in=times("entering").max(),
        first_stop=times("browsing").min(),
        first_by=times("passing", "browsing").min(),
    )
    return people.select(
        at=pl.coalesce("first_in", "first_by"),
        entered=pl.col("first_in").is_not_null(),
        went_by=pl.col("first_in").is_null(),
        stopped=pl.col("first_stop").is_not_null(),
        stopped_then_entered=(pl.col("first_stop") < pl.col("last_in")).fill_null(False),
    ).drop_nulls("at")
