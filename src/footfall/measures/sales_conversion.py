"""Conversion: sales against the people who entered, over only the time for which both are known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import combinations

import numpy as np

from footfall import wording
from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.measures import intervals
from footfall.measures.bins import DAY, HOUR
from footfall.measures.periods import MIN_SEEN_SHARE, period_bounds
from footfall.measures.sales import Sales
from footfall.measures.timeline import Timeline
from footfall.types import Bools

# Words that name a time or a kind of folder, and so no other shop than the one in the file.
_NO_PLACE = re.compile(
    r"\d+|[qw]|results?|out(put)?|reports?|counts?|footfall|shop|store|door|front|camera|live|last|this|before|after"
    r"|days?|weeks?|months?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|jan(uary)?|feb(ruary)?|mar(ch)?"
    r"|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)

MIN_TRADING_S = 6 * HOUR  # with no opening hours, less footage than this is not taken for a whole day's trade


def assign_sales(files: Sequence[Sales], names: Sequence[str], timelines: Sequence[Timeline]) -> list[Sales | None]:
    """Return each camera's own sales, if any: by the order of the files, by the shop column, or by date."""
    if len(files) > 1:
        if len(files) != len(names):
            cause = f"there are {len(files)} files for {len(names)} to compare ({', '.join(names)})"
            raise FootfallError("sales", cause, "Give one file for all, or one for each in that order")
        cameras = zip(files, names, timelines, strict=True)
        return [assign_sales([file], [name], [timeline])[0] for file, name, timeline in cameras]
    (sales,) = files
    shops = sorted({row.shop for row in sales.rows} - {""})
    own = [_shop_named(name, shops) for name in names]
    if shops and not any(own) and (len(shops) > 1 or any(_names_a_shop(name) for name in names)):
        cause = f"none of its shops ({listed(shops)}) is in the name of a result ({listed(names)})"
        fix = f'Check that it is the right file, and give each result its shop\'s name, as in --name "{shops[0]}"'
        raise FootfallError(sales.path, cause, fix)
    for one, other in combinations(range(len(names)), 2):
        shared = own[one] == own[other] and (own[one] or not any(own))
        if shared and len(intervals.intersection(timelines[one].seen, timelines[other].seen)):
            cause = f"it does not say which of {names[one]} and {names[other]} each sale belongs to"
            raise FootfallError(sales.path, cause, "Add a shop column with those names, or give --sales once for each")
    if not any(own):
        return [sales] * len(names)
    return [replace(sales, rows=[row for row in sales.rows if row.shop == shop]) if shop else None for shop in own]


def _shop_named(name: str, shops: Sequence[str]) -> str | None:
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
