"""How many of those who came by stopped, and how many came in."""

from dataclasses import dataclass

import polars as pl

from footfall.result import capture_rate
from footfall.statistics import wilson
from footfall.wording import ratio

STAGES = ("entered", "went_by", "stopped", "stopped_then_entered", "people")


@dataclass(frozen=True)
class Funnel:
    """The people at each stage, each of whom counts once. In a comparison, these are people per hour."""

    entered: float
    went_by: float  # and never entered
    stopped: float
    stopped_then_entered: float
    people: float  # all who were seen, whatever they did

    @property
    def everyone(self) -> float:
        return self.entered + self.went_by

    @property
    def capture_rate(self) -> float | None:
        return capture_rate(self.entered, self.went_by)

    @property
    def capture_interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the capture rate."""
        return wilson(self.capture_rate or 0.0, self.everyone)

    @property
    def stop_rate(self) -> float | None:
        return ratio(self.stopped, self.everyone)

    @property
    def window_rate(self) -> float | None:
        """The share of those who stopped who then entered."""
        return ratio(self.stopped_then_entered, self.stopped)


def funnel_stages(activities: pl.DataFrame, who: str = "person_id") -> pl.DataFrame:
    """Return a row for each person or group: its keys, the `time` at which it counts, and a flag for each stage."""

    def times(*names: str) -> pl.Expr:
        return pl.when(pl.col("activity").is_in(names)).then("time")

    people = activities.group_by("source", who).agg(
        first_in=times("entering").min(),
        last_in=times("entering").max(),
        first_stop=times("browsing").min(),
        first_by=times("passing", "browsing").min(),
        first=pl.col("time").min(),
    )
    return people.select(
        "source",
        who,
        time=pl.coalesce("first_in", "first_by", "first"),
        entered=pl.col("first_in").is_not_null(),
        went_by=pl.col("first_in").is_null() & pl.col("first_by").is_not_null(),
        stopped=pl.col("first_stop").is_not_null(),
        stopped_then_entered=(pl.col("first_stop") < pl.col("last_in")).fill_null(False),
        people=pl.col("first").is_not_null(),
    )
