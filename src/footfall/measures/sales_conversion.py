"""Conversion: sales against the people who entered, over only the time for which both are known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from itertools import combinations
from typing import Self

import numpy as np
import polars as pl

from footfall import wording
from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.measures import intervals
from footfall.measures.bins import DAY, HOUR, clock_bins
from footfall.measures.periods import MIN_SEEN_SHARE
from footfall.measures.sales import Sales
from footfall.measures.timeline import Timeline
from footfall.types import Floats

# Words that name a time or a kind of folder, and so no other shop than the one in the file.
_NO_PLACE = re.compile(
    r"\d+|[qw]|results?|out(put)?|reports?|counts?|footfall|shop|store|door|front|camera|live|last|this|before|after"
    r"|days?|weeks?|months?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|jan(uary)?|feb(ruary)?|mar(ch)?"
    r"|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)

MIN_TRADING_S = 6 * HOUR  # with no opening hours, less footage than this is not taken for a whole day's trade


@dataclass(frozen=True)
class Trade:
    """The people who entered a shop, and when it was watched. Times are Unix times, and spans are (n, 2) intervals."""

    source: str  # what a message calls its footage
    zone: tzinfo | None  # None with no clock
    has_hours: bool
    days: Sequence[date]
    day_spans: Floats
    expected: Floats
    seen: Floats  # within the expected time
    entered: Floats  # sorted

    @classmethod
    def of(cls, timeline: Timeline) -> Self:
        """Return the trade of a shop that has one camera."""
        spans = np.column_stack(clock_bins(timeline.days, DAY, timeline.zone)) if timeline.zone else np.empty((0, 2))
        watched = timeline.expected, timeline.seen, timeline.stages["entered"]
        return cls(timeline.footage[0].name, timeline.zone, bool(timeline.hours), timeline.days, spans, *watched)


def assign_sales(files: Sequence[Sales], names: Sequence[str], trades: Sequence[Trade]) -> list[Sales | None]:
    """Return each shop's own sales, if any: by the order of the files, by the shop column, or by date."""
    if len(files) > 1:
        if len(files) != len(names):
            cause = f"there are {len(files)} files for {len(names)} to compare ({', '.join(names)})"
            raise FootfallError("sales", cause, "Give one file for all, or one for each in that order")
        assigned: dict[int, Sales | None] = {}
        for path in dict.fromkeys(file.path.resolve() for file in files):  # a file that is given twice is shared
            own = [number for number, file in enumerate(files) if file.path.resolve() == path]
            shares = assign_sales([files[own[0]]], [names[one] for one in own], [trades[one] for one in own])
            assigned |= zip(own, shares, strict=True)
        return [assigned[number] for number in range(len(files))]
    (sales,) = files
    shops = sales.shops
    named = [shop_named(name, shops) for name in names]
    if shops and not any(named) and (len(shops) > 1 or any(_names_a_shop(name) for name in names)):
        cause = f"none of its shops ({listed(shops)}) is in the name of a result ({listed(names)})"
        fix = f'Check that it is the right file, and give each result its shop\'s name, as in --name "{shops[0]}"'
        raise FootfallError(sales.path, cause, fix)
    for one, other in combinations(range(len(names)), 2):
        shared = named[one] == named[other] and (named[one] or not any(named))
        if shared and len(intervals.intersection(trades[one].seen, trades[other].seen)):
            cause = f"it does not say which of {names[one]} and {names[other]} each sale belongs to"
            fix = "Add a shop column with those names, or give --sales once for each"
            raise FootfallError(
                sales.path, cause, f"{fix}. If they are doors of one shop, give them one site in a project"
            )
    if not any(named):
        return [sales] * len(names)
    return [sales.of_shop(shop) if shop else None for shop in named]


def shop_named(name: str, shops: Sequence[str]) -> str | None:
    """Return the shop that is in the name, or else the only one that begins with it: "Leeds Briggate" for "leeds"."""
    words = " ".join(_words(name))
    within = [shop for shop in shops if _words(shop) and f" {' '.join(_words(shop))} " in f" {words} "]
    place = _place_words(name)
    longer = [shop for shop in shops if place and _place_words(shop)[: len(place)] == place]
    return max(within, key=len) if within else longer[0] if len(longer) == 1 else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def _place_words(name: str) -> list[str]:
    return [word for word in _words(name) if not _NO_PLACE.fullmatch(word)]


def _names_a_shop(name: str) -> bool:
    return bool(_place_words(name) or re.search(r"(?i)(shop|store)[\W_]*\d", name))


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
    """A shop's entries against its sales."""

    total: Takings | None  # None where no time has both
    days: list[SalesDay]
    method: str  # how sales were counted, in words


def measure_conversion(sales: Sales, trade: Trade) -> Conversion:
    """Return the sales and entries of each day, and their total, over the time that has both."""
    if not trade.zone:
        cause = "its clock time is not known, so sales cannot be matched to it"
        raise FootfallError(trade.source, cause, 'Analyse it again with --start "2027-01-02 09:30"')
    if sales.period_s == DAY:  # a day's total is of that business day, whenever it begins
        begins = {(day - date(1970, 1, 1)).days: span[0] for day, span in zip(trade.days, trade.day_spans, strict=True)}
        time = np.array([begins.get(day, -np.inf) for day in sales.rows["face"] // DAY])
    else:
        time = sales.unix_times(trade.zone)
    usable = _whole_periods(trade, sales.period_s, trade.zone) if sales.period_s else trade.seen
    matched, (starts, ends) = intervals.contains(usable, time), trade.day_spans.T
    # Takings that lack a period's would seem low beside all its visitors.
    lacking = pl.col("amount").is_null() & (pl.col("count") != 0) & bool(sales.period_s)
    values = sales.rows.select("count", pl.col("amount").fill_null(0), unpriced=lacking).cast(pl.Float64).to_numpy()
    day_of, sums = np.searchsorted(starts, time[matched], "right") - 1, np.zeros((len(starts), 3))
    np.add.at(sums, day_of, values[matched])
    priced = bool(sales.rows["amount"].count())

    def takings(people: int, count: float, amount: float, unpriced: float) -> Takings:
        return Takings(people, count if sales.counted else None, amount if priced and not unpriced else None)

    entered = intervals.count_between(trade.entered[intervals.contains(usable, trade.entered)], starts, ends)
    has_sales = intervals.count_between(np.sort(time), starts, ends) > 0
    spans = (trade.expected, trade.seen, intervals.intersection(usable, trade.seen))
    due_s, seen_s, used_s = (intervals.seconds_between(one, starts, ends) for one in spans)
    known, days = has_sales & (used_s > 0), []
    for n in np.flatnonzero(due_s).tolist():
        figures = takings(int(entered[n]), *sums[n].tolist()) if known[n] else None
        partial_s = float(used_s[n]) if used_s[n] < MIN_SEEN_SHARE * due_s[n] else None
        days.append(SalesDay(trade.days[n], figures, partial_s, bool(seen_s[n]), bool(has_sales[n])))
    total = takings(int(entered[known].sum()), *sums[known].sum(axis=0).tolist()) if known.any() else None
    if sales.may_be_money and total and (total.conversion or 0) > 1:
        cause = f"{sales.counted} adds up to more than the people who entered, so it may be money"
        raise FootfallError(sales.path, cause, 'Name it "transactions" if it counts sales, or "amount" if it is money')
    return Conversion(total, days, _method(sales, trade))


def _whole_periods(trade: Trade, length: int, zone: tzinfo) -> Floats:
    """Return the periods of a file of totals that were seen whole."""
    dates = sorted({day + timedelta(step) for day in trade.days for step in (0, 1)})
    starts, ends = trade.day_spans.T if length == DAY else clock_bins(dates, length, zone)
    expected = intervals.seconds_between(trade.expected, starts, ends)
    if not trade.has_hours:
        expected = np.maximum(expected, MIN_TRADING_S) if length == DAY else ends - starts
    whole = (expected > 0) & (intervals.seconds_between(trade.seen, starts, ends) >= MIN_SEEN_SHARE * expected)
    return np.column_stack([starts, ends])[whole]


def _method(sales: Sales, trade: Trade) -> str:
    source = f"Sales are counted from {sales.counted} in {sales.path.name}"
    if not sales.counted:
        source = f"Conversion needs a “transactions” or a “receipt” column in {sales.path.name}"
    if not sales.period_s:
        return f"{source}. Refunds, and sales made while there was no footage, are left out."
    unit = {DAY: "day", HOUR: "hour"}.get(sales.period_s, f"{sales.period_s // 60} minutes")
    method = f"{source}, which has totals for each {unit}. Any {unit} with missing footage is left out."
    if sales.period_s == DAY and not trade.has_hours:
        method += " With no opening hours, a day's trade is taken to be the recorded hours, if they are six or more."
    return method
