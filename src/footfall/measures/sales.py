"""Reads sales from a file of receipts, or of totals for each day or part of one."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.sales import FIX, read_sales_table
from footfall.measures.bins import QUARTER
from footfall.types import DAY_S, Floats

ONE_RECEIPT_S = 30  # at most, between two of its lines
FIRST_NUMBERS = 10  # a file with a receipt number this low is from tills that each count from 1
_NOT_SOLD = r"(?i)^(refund|return|void(ed)?|cancell?ed|failed|declined|storno|retoure)$"


@dataclass(frozen=True)
class Sales:
    """The rows of one file of sales, and how they were read."""

    path: Path
    rows: pl.DataFrame
    """A receipt or a period's totals in each: `face`, the seconds from 1970 on the shop's clock; its UTC `offset`, if
    the file has one; `count`, `amount` and `shop`."""
    period_s: int  # that each row's totals cover from its time on; 0 for receipts with their own times
    counted: str  # how the number of sales was read, in words; empty where the file has only takings
    may_be_money: bool  # whether that column might hold takings instead

    @cached_property
    def shops(self) -> list[str]:
        """The names in its shop column."""
        return sorted(set(self.rows["shop"].unique()) - {""})

    def of_shop(self, shop: str) -> Sales:
        return replace(self, rows=self.rows.filter(shop=shop))

    def unix_times(self, zone: tzinfo) -> Floats:
        """Return the time of each row. One with no offset is in this zone."""
        face, stated = (self.rows[name].cast(pl.Float64).to_numpy() for name in ("face", "offset"))
        quarters, places = np.unique(face // QUARTER, return_inverse=True)  # no zone changes at a finer time
        clocks = (datetime(1970, 1, 1, tzinfo=zone) + timedelta(seconds=QUARTER * one) for one in quarters.tolist())
        offsets = np.array([(clock.utcoffset() or timedelta()).total_seconds() for clock in clocks])
        return face - np.where(np.isnan(stated), offsets[places], stated)

    def digests_by_day(self) -> dict[date, int]:
        """Return for each date on the shop's clock a number that changes when its rows do."""
        days = self.rows.group_by(day=pl.col("face") // DAY_S).agg(digest=pl.struct(pl.all()).hash().sum())
        return {date(1970, 1, 1) + timedelta(day): digest for day, digest in days.rows()}


def read_sales(path: Path, days: Collection[date] = ()) -> Sales:
    """Read a file of sales. `days`, those that have footage, settle whether its dates put the day or month first."""
    table, headings = read_sales_table(path, days)
    absent = (part for part in ("shop", "till", "kind") if part not in table)
    table = table.with_columns(pl.lit(None, pl.String).alias(part) for part in absent)
    step = math.gcd(DAY_S, *(table["face"] % DAY_S).cast(pl.Int64).unique())
    one_each = bool(table.select("face", "shop", "till").is_unique().all())
    stated = "transactions" in table or "count" in table
    regular = step % 900 == 0 and (len(table) > 2 or step == DAY_S or stated)
    totals = regular and "receipt" not in table and (one_each or stated)
    counter = _count_column(table, path, totals, one_each)
    money = next((part for part in ("amount", "receipt_total", "sales") if part in table and part != counter), None)
    table = table.with_columns(amount=pl.col(money) if money else pl.lit(None, pl.Float64))
    priced = bool((table["amount"].abs() > 0).any())
    refunded = pl.col("kind").str.contains(_NOT_SOLD).fill_null(False)
    if counter:
        if not _are_counts(table[counter]):
            raise FootfallError(path, f'the column "{headings[counter]}" is not of whole numbers from 0 up', FIX)
        counted, table = f"the column “{headings[counter]}”", table.with_columns(count=counter)
    elif totals and (step == DAY_S or priced):
        if not priced:
            raise FootfallError(path, "it has dates, but no column that gives the number of sales", FIX)
        counted, table = "", table.with_columns(count=pl.col("amount") * 0)
    else:
        totals, counted = False, "the receipts"
        table = _receipts(table.with_columns(refunded=refunded), repeats_total=money == "receipt_total")
    if counted != "the receipts":
        # A period's takings may be less than nothing, but a row beside them that is so is a refund.
        refunded |= (pl.col("amount") < 0).fill_null(False) & (not (totals and one_each))
        table = table.drop_nulls("count").with_columns(pl.col("count", "amount") * ~refunded)
    rows = table.select("face", "offset", "count", "amount", pl.col("shop").fill_null(""))
    period_s = (step if step == DAY_S else math.gcd(step, 3600)) if regular and (totals or step == DAY_S) else 0
    return Sales(path, rows, period_s, counted, may_be_money=counter == "sales")


def _count_column(table: pl.DataFrame, path: Path, totals: bool, one_each: bool) -> str | None:
    """Return the column that gives the number of sales. Beside a receipt, a count is of its items."""
    if "transactions" in table:
        return "transactions"
    if totals and "count" in table:
        if not one_each:
            cause = "it has several rows for one time, so its count column may be of items or of sales"
            raise FootfallError(path, cause, 'Name that column "transactions" or "items"')
        return "count"
    return "sales" if totals and "sales" in table and _are_counts(table["sales"]) else None


def _are_counts(values: pl.Series) -> bool:
    return bool(((values >= 0) & (values % 1 == 0)).all())


def _receipts(lines: pl.DataFrame, repeats_total: bool) -> pl.DataFrame:
    """Return a row for each receipt. A sale has a `count` of 1, and a refund has a `count` and an amount of 0."""
    face, amount, receipt = pl.col("face"), pl.col("amount"), pl.col("receipt")
    lines = lines.with_row_index("line").with_columns(day=face // DAY_S)
    priced = lines["amount"].null_count() < len(lines)
    if "receipt" not in lines:
        lines = lines.with_columns(receipt=pl.lit(None, pl.String))
    # A receipt's further lines may leave out whatever its first line says.
    unnumbered = receipt.is_null() & ((amount.is_null() & priced) | (lines["receipt"].null_count() < len(lines)))
    further = (face == face.shift()) & (unnumbered | ((receipt == receipt.shift()) & amount.is_null()))
    lines = lines.with_columns(first=(~further.fill_null(False)).cum_sum())
    lines = lines.with_columns(pl.col("receipt", "shop", "till").forward_fill().over("first"))
    lines = lines.with_columns(numbered=receipt.is_not_null(), receipt=receipt.fill_null(pl.format("line {}", "first")))

    key = ["day", "shop", "till", "receipt", "refunded"]
    later = face.diff().over(key).fill_null(0) > ONE_RECEIPT_S
    # A number that comes again later is a refund, or else another till's if nothing tells the tills apart.
    again = later & ((amount < 0).fill_null(False) | _tills_share_numbers(lines))
    lines = lines.sort("face", "line").with_columns(again=again).with_columns(turn=pl.col("again").cum_sum().over(key))
    net, gross = (amount.drop_nulls().first(), amount.max()) if repeats_total else (amount.sum(), amount.clip(0).sum())
    receipts = lines.group_by(*key, "turn").agg(
        pl.col("line", "face", "offset", "numbered").first(),
        amount=pl.when(amount.count() == 0).then(None).when(net > 0).then(net).otherwise(gross.clip(0)),
    )
    sold = (amount > 0).fill_null(pl.col("numbered") | (not priced)) & ~pl.col("refunded")
    return receipts.sort("line").with_columns(count=sold.cast(pl.Float64), amount=amount * sold)


def _tills_share_numbers(lines: pl.DataFrame) -> bool:
    """Return whether several tills may use one receipt number, with no column to tell them apart."""
    if lines["till"].null_count() < len(lines):
        return False
    numbered = lines.filter("numbered")
    numbers = numbered["receipt"].str.extract(r"^\D*(\d+)$").cast(pl.Float64, strict=False)
    daily = numbered.filter(pl.col("amount").fill_null(1) > 0).select("day", "shop", "receipt").unique()
    return bool((numbers <= FIRST_NUMBERS).any() or daily.select("shop", "receipt").is_duplicated().any())
