"""Conversion: sales against the people who entered, over only the time for which both are known."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from footfall import wording
from footfall.errors import FootfallError
from footfall.measures import intervals
from footfall.measures.bins import DAY, HOUR
from footfall.measures.periods import MIN_SEEN_SHARE, period_bounds
from footfall.measures.sales import Sales
from footfall.measures.timeline import Timeline
from footfall.types import Bools

MIN_TRADING_S = 6 * HOUR  # with no opening hours, less footage than this is not taken for a whole day's trade


@dataclass(frozen=True)
class Takings:
    """The people who entered, the number of sales and the money taken, over the same time."""

    entered: int
    sales: float | None
    amount: float | None

    @property
    def conversion(self) -> float | None:
        return None if self.sales is None else wording.ratio(self.sales, self.entered)

    @property
    def per_visitor(self) -> float | None:
        return None if self.amount is None else wording.ratio(self.amount, self.entered)


@dataclass(frozen=True)
class SalesDay:
    """One day on which footage was expected."""

    date: date
    takings: Takings | None  # None where it has no sales, or too little footage
    partial_s: float | None  # the seconds of footage that the takings rest on, unless that is the whole day's
    has_footage: bool
    has_sales: bool


@dataclass(frozen=True)
class Conversion:
    """One camera's entries against its shop's sales."""

    total: Takings | None  # None where no time has both
    days: list[SalesDay]
    method: str  # how sales were counted, in words


def measure_conversion(sales: Sales, timeline: Timeline) -> Conversion:
    """Return the sales and entries of each day, and their total, over the time that has both."""
    if not timeline.zone:
        cause = "its clock time is not known, so sales cannot be matched to it"
        raise FootfallError(timeline.footage[0].name, cause, 'Analyse it again with --start "2027-01-02 09:30"')
    time = np.array([row.time.replace(tzinfo=row.time.tzinfo or timeline.zone).timestamp() for row in sales.rows])
    values = np.array([(row.count, row.amount or 0.0) for row in sales.rows]).reshape(-1, 2)
    usable = timeline.seen
    if sales.period_s:
        starts, ends = period_bounds(timeline, sales.period_s)
        expected = intervals.seconds_between(timeline.expected, starts, ends)
        if not timeline.hours:
            expected = np.maximum(expected, MIN_TRADING_S) if sales.period_s == DAY else ends - starts
        whole = (expected > 0) & (intervals.seconds_between(timeline.seen, starts, ends) >= MIN_SEEN_SHARE * expected)
        usable = np.column_stack([starts, ends])[whole]
    matched = intervals.contains(usable, time)
    entered = timeline.stages["entered"][intervals.contains(usable, timeline.stages["entered"])]
    priced = any(row.amount is not None for row in sales.rows)
    # Takings that lack a period's would seem low beside all its visitors.
    unpriced = np.array([bool(sales.period_s and row.count) and row.amount is None for row in sales.rows], bool)

    def takings(people: int, rows: Bools) -> Takings:
        count, amount = values[rows].sum(axis=0).tolist()
        known = priced and not unpriced[rows].any()
        return Takings(people, count if sales.counted else None, amount if known else None)

    days, used = [], intervals.intersection(usable, timeline.seen)
    for day, start, end in zip(timeline.days, *period_bounds(timeline, DAY), strict=True):
        today, listed = np.array([[start, end]]), (time >= start) & (time < end)
        spans = (timeline.expected, timeline.seen, used)
        due_s, seen_s, used_s = (intervals.total(intervals.intersection(one, today)) for one in spans)
        if due_s:
            people = int(intervals.contains(today, entered).sum())
            figures = takings(people, listed & matched) if used_s and listed.any() else None
            partial_s = used_s if used_s < MIN_SEEN_SHARE * due_s else None
            days.append(SalesDay(day, figures, partial_s, seen_s > 0, bool(listed.any())))
    known = [day.takings.entered for day in days if day.takings]
    total = takings(sum(known), matched) if known else None
    if sales.may_be_money and total and (total.conversion or 0) > 1:
        cause = f"{sales.counted} adds up to more than the people who entered, so it may be money"
        raise FootfallError(sales.path, cause, 'Name it "transactions" if it counts sales, or "amount" if it is money')
    return Conversion(total, days, _method(sales, timeline))


def _method(sales: Sales, timeline: Timeline) -> str:
    source = f"Sales are counted from {sales.counted} in {sales.path.name}"
    if not sales.counted:
        source = f"Conversion needs a “transactions” or a “receipt” column in {sales.path.name}"
    if not sales.period_s:
        return f"{source}. Refunds, and sales made while there was no footage, are left out."
    unit = {DAY: "day", HOUR: "hour"}.get(sales.period_s, f"{sales.period_s // 60} minutes")
    method = f"{source}, which has totals for each {unit}. Any {unit} with missing footage is left out."
    if sales.period_s == DAY and not timeline.hours:
        method += " With no opening hours, a day's trade is taken to be the recorded hours, if they are six or more."
    return method
