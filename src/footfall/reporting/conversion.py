"""Sales against the people who entered, over only the time for which both are known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from footfall.errors import FootfallError
from footfall.reporting import spans, wording
from footfall.reporting.logbook import Logbook
from footfall.reporting.periods import DAY, HOUR, WHOLE, period_bounds
from footfall.reporting.sales import Sales

LEAST_TRADING_S = 6 * HOUR  # with no opening hours, less footage than this is not taken for a whole day's trade


@dataclass(frozen=True)
class Takings:
    label: str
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
class Conversion:
    total: Takings | None  # None where no time has both
    days: list[tuple[Takings | None, str, str]]  # each day's figures, its name, and why they are absent or partial
    method: str


def share_out(files: Sequence[Sales], names: Sequence[str], logs: Sequence[Logbook]) -> list[Sales | None]:
    """Each camera's own sales: by the order of the files, by the shop column, or by date."""
    if len(files) > 1:
        if len(files) != len(names):
            cause = f"there are {len(files)} files for {len(names)} to compare ({', '.join(names)})"
            raise FootfallError("sales", cause, "Give one file for all, or one for each in that order")
        return [share_out([file], [name], [log])[0] for file, name, log in zip(files, names, logs, strict=True)]
    (sales,) = files
    shops = sorted({row.shop for row in sales.rows})
    own = [max((shop for shop in shops if _names(shop, name)), key=len, default=None) for name in names]
    at_once = any(len(spans.common(first.seen, second.seen)) for first, second in combinations(logs, 2))
    if any(own):
        return [shop and replace(sales, rows=[row for row in sales.rows if row.shop == shop]) for shop in own]  # type: ignore[misc]
    if len(shops) > 1:
        cause = f"none of its shops ({', '.join(shops[:10])}) is in the name of a result ({', '.join(names)})"
        raise FootfallError(sales.path, cause, "Give each result its shop's name with --name")
    if at_once:
        cause = f"it does not say which of {', '.join(names)} each sale belongs to"
        raise FootfallError(sales.path, cause, "Add a shop column with those names, or give --sales once for each")
    return [sales] * len(names)


def _names(shop: str, name: str) -> bool:
    words, within = (" ".join(re.findall(r"[^\W_]+", text.casefold())) for text in (shop, name))
    return bool(words) and f" {words} " in f" {within} "


def convert(sales: Sales, log: Logbook) -> Conversion:
    if not log.zone:
        cause = "its clock time is not known, so sales cannot be matched to it"
        raise FootfallError(log.footage[0].name, cause, 'Analyse it again with --start "2027-01-02 09:30"')
    time = np.array([row.time.replace(tzinfo=row.time.tzinfo or log.zone).timestamp() for row in sales.rows])
    values = np.array([(row.count, row.amount or 0.0) for row in sales.rows]).reshape(-1, 2)
    usable = log.seen
    if sales.period_s:
        starts, ends = period_bounds(log, sales.period_s)
        due = spans.seconds_between(log.due, starts, ends)
        if not log.hours:
            due = np.maximum(due, LEAST_TRADING_S) if sales.period_s == DAY else ends - starts
        whole = (due > 0) & (spans.seconds_between(log.seen, starts, ends) >= WHOLE * due)
        usable = np.column_stack([starts, ends])[whole]
    matched = spans.holds(usable, time)
    entered = log.stages["entered"][spans.holds(usable, log.stages["entered"])]
    priced = any(row.amount is not None for row in sales.rows)

    def takings(label: str, people: int, sums: Sequence[float]) -> Takings:
        return Takings(label, people, sums[0] if sales.counted else None, sums[1] if priced else None)

    days: list[tuple[Takings | None, str, str]] = []
    for date, start, end in zip(log.days, *period_bounds(log, DAY), strict=True):
        today, label, listed = np.array([[start, end]]), wording.day(date), (time >= start) & (time < end)
        due_s, seen_s = (spans.total(spans.common(one, today)) for one in (log.due, log.seen))
        used_s = spans.total(spans.common(spans.common(usable, log.seen), today))
        if used_s and listed.any():
            figures = takings(
                label, int(spans.holds(today, entered).sum()), values[listed & matched].sum(axis=0).tolist()
            )
            days.append((figures, label, f"from {wording.duration(used_s)} of footage" * (used_s < WHOLE * due_s)))
        elif due_s:
            days.append(
                (
                    None,
                    label,
                    "no footage" if not seen_s else "footage is incomplete" if listed.any() else "no sales in the file",
                )
            )
    known = [figures for figures, *_ in days if figures]
    sums = [sum(one.sales or 0 for one in known), sum(one.amount or 0 for one in known)]
    total = takings("All", sum(one.entered for one in known), sums) if known else None
    if sales.unsure and total and (total.conversion or 0) > 1:
        cause = f"{sales.counted} adds up to more than the people who entered, so it may be money"
        raise FootfallError(sales.path, cause, 'Name it "transactions" if it counts sales, or "amount" if it is money')
    return Conversion(total, days, _method(sales, log))


def _method(sales: Sales, log: Logbook) -> str:
    source = f"Sales are counted from {sales.counted} in {sales.path.name}"
    if not sales.counted:
        source = f"Conversion needs a “transactions” or a “receipt” column in {sales.path.name}"
    if not sales.period_s:
        return f"{source}. Those made while there was no footage are left out."
    unit = {DAY: "day", HOUR: "hour"}.get(sales.period_s, f"{sales.period_s // 60} minutes")
    advice = " With no --hours, a day's trade is taken to be the hours that were recorded, if they are six or more."
    return f"{source}, which has totals for each {unit}. Any {unit} with missing footage is left out." + advice * (
        sales.period_s == DAY and not log.hours
    )
