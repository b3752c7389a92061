"""Compares several weeks, cameras or shops, over the times that all of them saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from footfall import wording
from footfall.measures.bins import HOUR, QUARTER
from footfall.measures.funnel import STAGES, Funnel
from footfall.measures.periods import count_periods
from footfall.measures.sales_conversion import Conversion
from footfall.measures.timeline import Timeline
from footfall.types import Floats

MIN_COMMON = 0.5  # of the week that the shortest has seen: with less in common, weekdays are not matched
MIN_SEEN_S = 300.0  # of an hour of the day, for it to have a rate
MIN_COVERED = 0.8  # of a weekday's times, or of an hour's weekdays: less may be just the quiet ones
# A result with less footage than both of these is a sample, to whose few minutes the others are not cut down.
SAMPLE_S, SAMPLE_SHARE = 2 * HOUR, 0.25  # the share is of the longest
COLUMNS = pl.Schema(
    {"name": pl.String, "period": pl.String}
    | dict.fromkeys(("hours_seen", "hours_missing"), pl.Float64)
    | dict.fromkeys(("entered", "went_by", "stopped"), pl.Int64)
    | dict.fromkeys(("capture_rate", "entered_per_hour", "went_by_per_hour", "matched_capture_rate"), pl.Float64)
    | dict.fromkeys(("sales", "conversion", "takings"), pl.Float64)
    | {"people": pl.Int64, "site": pl.String}
)


@dataclass(frozen=True)
class MatchedRates:
    """Each camera's funnel per hour, like for like."""

    by: str  # times of the "week" or of the "day" are matched; "" where they have no time in common
    seconds: float  # of each camera's footage, that the rates rest on
    per_hour: list[Funnel | None]
    unmatched: dict[int, str]  # by their number, the cameras whose rates are over their own footage instead, and why

    def change(self, camera: int, measure: str) -> float | None:
        """Return the change from the first camera: a difference for a rate, else a share of the first's figure."""
        first, own = (getattr(self.per_hour[number], measure, None) for number in (0, camera))
        if not camera or not first or own is None or {0, camera} & self.unmatched.keys():
            return None
        return own - first if measure.endswith("rate") else own / first - 1


@dataclass(frozen=True)
class Profile:
    """The average of a measure at each hour of the day, or on each weekday."""

    measure: str  # "people", "everyone" or "entered", per hour; or "capture_rate", in percent
    by: str  # "hour" or "weekday"
    slots: range  # the hours, or the weekdays from Monday as 0
    series: list[Floats]  # for each camera, a value for each slot, or NaN where too little was seen


class CameraComparison:
    """Cameras side by side, each with a name and a timeline. Matched figures are worked out when first asked for."""

    def __init__(
        self, names: Sequence[str], timelines: Sequence[Timeline], conversions: Sequence[Conversion | None] = ()
    ) -> None:
        self.names, self.timelines = names, timelines
        self.seconds_seen = sum(timeline.seconds_seen for timeline in timelines)
        self.seconds_missing = sum(timeline.seconds_missing for timeline in timelines)
        self.conversions = conversions or [None] * len(names)

    @cached_property
    def _quarters(self) -> dict[int, pl.DataFrame]:
        """The quarters of an hour of each camera that can be matched, by its number."""
        unmatched = _unmatched(self.timelines)
        return {number: _quarters_of(one) for number, one in enumerate(self.timelines) if number not in unmatched}

    @cached_property
    def matched(self) -> MatchedRates:
        """The rates over the quarters of an hour that all saw, each weighted by the least that any camera saw of it.

        So footage that one lacks on a busy Saturday afternoon neither lowers its rates nor raises the others'.
        """
        rates = [_per_hour(timeline) for timeline in self.timelines]
        unmatched = _unmatched(self.timelines) if self._quarters else {}
        for by, keys in (("week", ("weekday", "minute")), ("day", ("minute",))):
            slots = {number: _sums(table, keys).filter(pl.col("seen") > 0) for number, table in self._quarters.items()}
            if len(watched := {number: table for number, table in slots.items() if len(table)}) < 2:
                break
            shared = pl.concat(watched.values()).group_by(keys).agg(pl.len(), weight=pl.col("seen").min())
            shared = shared.filter(len=len(watched))
            if len(shared) >= (MIN_COMMON * min(map(len, watched.values())) if by == "week" else 1):
                seconds = float(shared["weight"].sum())
                hourly = (pl.col(STAGES) / pl.col("seen") * pl.col("weight")).sum() * HOUR / seconds
                for number, table in watched.items():
                    rates[number] = Funnel(*table.join(shared, keys).select(hourly).row(0))
                return MatchedRates(by, seconds, rates, unmatched)
        return MatchedRates("", 0.0, rates, unmatched)

    @cached_property
    def profiles(self) -> list[Profile]:
        """Averages by the hour of the day and by the weekday. They are rates, which missing footage does not lower."""
        if not self._quarters:
            return []
        everything, everyone = pl.concat(self._quarters.values()), pl.col("entered") + pl.col("went_by")
        quarters = [self._quarters.get(number, everything.clear()) for number in range(len(self.names))]
        hours, entered = (pl.col("seen") / HOUR).sum(), pl.col("entered").sum()
        shops = [timeline.is_shop_front for timeline in self.timelines]
        measures = {"everyone": everyone.sum() / hours} if all(shops) else {"people": pl.col("people").sum() / hours}
        if everything["entered"].sum():
            measures |= {"entered": entered / hours, "capture_rate": 100 * entered / everyone.sum()}
        found = []
        for key, other in (("hour", "weekday"), ("weekday", "minute")):
            if everything[key].n_unique() < 2:
                continue
            slots = range(everything[key].to_numpy().min(), everything[key].to_numpy().max() + 1)
            alike = _like_for_like(quarters, key, other)
            for measure, rate in measures.items():
                value = pl.when(pl.col("seen").sum() >= MIN_SEEN_S).then(rate).alias("value")
                fitting = (
                    table if shop or measure == "people" else table.clear()
                    for table, shop in zip(alike, shops, strict=True)
                )
                tables = (dict(table.group_by(key).agg(value).rows()) for table in fitting)
                series = [np.array([values.get(slot) for slot in slots], float) for values in tables]
                if np.isfinite(series).sum() >= 2:
                    found.append(Profile(measure, key, slots, series))
        return found

    @property
    def hours(self) -> str:
        """The opening hours in words, with their sites unless every camera has the same; or "" if none has any."""
        texts = [timeline.hours.text if timeline.hours else "" for timeline in self.timelines]
        at_sites = (f"{one.hours.text} at {one.longest.site}" for one in self.timelines if one.hours)
        return texts[0] if len(set(texts)) == 1 else "; ".join(dict.fromkeys(at_sites))

    @property
    def basis(self) -> str:
        """The time that the rates per hour rest on, in words."""
        by, unmatched, time = self.matched.by, self.matched.unmatched, wording.duration(self.matched.seconds)
        told = [f"{self.names[one]} {why}, so it is not matched with the others." for one, why in unmatched.items()]
        if by:
            who = "the rest" if unmatched else "all of them"
            told.append(f"Like for like is over only the times of the {by} that {who} saw ({time} of each),")
            told.append("so that missing footage favours none.")
        elif unmatched:
            told.append("Each figure is over its own footage.")
        else:
            told.append("These have no clock time in common, so each figure is over its own footage.")
        if by == "day":
            told.append("They have too few weekdays in common, so different weekdays are compared.")
        return " ".join(told)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the figures rest on, as `Report.notes`."""
        notes = [f"Opening hours: {self.hours}."] if self.hours else []
        if len(self.names) > 1:
            notes.append(self.basis)
        for name, timeline, conversion in zip(self.names, self.timelines, self.conversions, strict=True):
            if conversion:
                notes.append(conversion.method)
            if conversion and not conversion.total:
                notes.append(f"{name}: no day has both sales and enough footage.")
            elif not conversion and any(self.conversions) and timeline.funnel.entered and not timeline.longest.site:
                notes.append(f"{name}: no shop in the sales file has this name.")
        return tuple(dict.fromkeys(notes))

    @property
    def table(self) -> pl.DataFrame:
        """A row of COLUMNS for each camera, as `Report.table`."""
        rows, cameras = [], zip(self.names, self.timelines, self.conversions, self.matched.per_hour, strict=True)
        for name, timeline, conversion, hourly in cameras:
            funnel, sold = timeline.funnel, conversion and conversion.total
            seen, shop = timeline.seconds_seen > 0, timeline.is_shop_front
            counts = (funnel.entered, funnel.went_by, funnel.stopped) if seen and shop else (None,) * 3
            rates = (hourly.entered, hourly.went_by, hourly.capture_rate) if hourly and shop else (None,) * 3
            sales = (sold.sales, sold.conversion, sold.amount) if sold else (None,) * 3
            hours = (timeline.seconds_seen / HOUR, timeline.seconds_missing / HOUR)
            more = (funnel.people if seen else None, timeline.longest.site)
            rows.append((name, timeline.period, *hours, *counts, funnel.capture_rate, *rates, *sales, *more))
        return pl.DataFrame(rows, COLUMNS, orient="row").with_columns(pl.col(pl.Float64).round(6))


def _quarters_of(timeline: Timeline) -> pl.DataFrame:
    weekday, hour = (pl.col("day") + 3) % 7, pl.col("minute") // 60  # 1970 began on a Thursday
    return count_periods(timeline, QUARTER).select("minute", "seen", *STAGES, weekday=weekday, hour=hour)


def _per_hour(timeline: Timeline) -> Funnel | None:
    seen_s = timeline.seconds_seen
    return Funnel(*(len(timeline.stages[stage]) * HOUR / seen_s for stage in STAGES)) if seen_s else None


def _sums(quarters: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    return quarters.group_by(keys).agg(pl.col("seen", *STAGES).sum())


def _unmatched(timelines: Sequence[Timeline]) -> dict[int, str]:
    """Return the numbers of the timelines that cannot be matched with the others, and why."""
    longest = max((timeline.seconds_seen for timeline in timelines if timeline.zone), default=0)
    reasons = {}
    for number, timeline in enumerate(timelines):
        if not timeline.zone:
            reasons[number] = "has no clock time"
        elif 0 < timeline.seconds_seen < min(SAMPLE_S, SAMPLE_SHARE * longest):
            reasons[number] = f"has only {wording.duration(timeline.seconds_seen)} of footage"
    return reasons


def _like_for_like(quarters: Sequence[pl.DataFrame], key: str, other: str) -> list[pl.DataFrame]:
    """Return each camera's sums by `key` and `other`, weighted as in `matched` among those that saw that `key`."""
    watched = pl.col("seen") > 0
    slots = [_sums(table, (key, other)).filter(watched, watched.mean().over(key) >= MIN_COVERED) for table in quarters]
    having = pl.concat(table.select(key).unique() for table in slots).group_by(key).agg(having=pl.len())
    shared = pl.concat(slots).group_by(key, other).agg(pl.len(), weight=pl.col("seen").min()).join(having, key)
    shared = shared.filter(pl.col("len") == pl.col("having"))
    scaled = pl.col("seen", *STAGES) * pl.col("weight") / pl.col("seen")
    matched = (table.join(shared, (key, other)).select(key, scaled) for table in slots)
    rest = (table.join(shared, key, "anti").select(key, "seen", *STAGES) for table in slots)
    return [pl.concat(both, how="vertical_relaxed") for both in zip(matched, rest, strict=True)]
