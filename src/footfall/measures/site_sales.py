"""Reads the sales files that a project's sites name, and sets each site's own rows against its visitors."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import date
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.measures.sales import Sales, read_sales
from footfall.measures.sales_conversion import Conversion, measure_conversion, shop_named
from footfall.measures.sites import SiteMeasures
from footfall.project import Project

SALES_COLUMNS = ("sales", "takings", "matched_visitors", "conversion")


SalesReader = Callable[[Path, Collection[date]], Sales]


def site_conversions(
    sites: Sequence[SiteMeasures], project: Project, stored: pl.DataFrame, read: SalesReader
) -> list[Conversion | None]:
    """Return the conversion of each site that names a file of sales. A file that several name is read once.

    The file may have gone if the site has sales in the `stored` rows of `site_days`.
    """
    sharing, with_sales = defaultdict(list), set(stored.drop_nulls("matched_visitors")["site"])
    for site in project.sites:
        if site.sales and (site.name not in with_sales or Path(site.sales).exists()):
            sharing[Path(site.sales).resolve()].append(site.name)
    found = {}
    for names in sharing.values():
        if own := [one for one in sites if one.site.name in names]:
            sales = read(Path(own[0].site.sales or ""), {day for one in own for day in one.trade.days})
            for one in own:
                found[one.site.name] = measure_conversion(_own_rows(sales, one.site.name, names), one.trade)
    return [found.get(one.site.name) for one in sites]


def reading_once() -> SalesReader:
    """Return a `read_sales` that reads each file only the first time that it is asked for."""
    files: dict[Path, Sales] = {}

    def read(path: Path, days: Collection[date]) -> Sales:
        if path not in files:
            files[path] = read_sales(path, days)
        return files[path]

    return read


def _own_rows(sales: Sales, site: str, sharing: Sequence[str]) -> Sales:
    """Return a site's rows of a file that the `sharing` sites name."""
    if len(sharing) == 1 and len(sales.shops) < 2:
        return sales
    shop = shop_named(site, sales.shops)
    if shop and sum(shop_named(name, sales.shops) == shop for name in sharing) == 1:
        return sales.of_shop(shop)
    has = f"its shops are {listed(sales.shops)}" if sales.shops else "it has no shop column"
    cause = f'it does not say which sales are those of the site "{site}": {has}'
    raise FootfallError(
        sales.path, cause, "Give each site a file of its own, or the name that a shop column has for it"
    )


def with_conversion(days: pl.DataFrame, conversion: Conversion | None) -> pl.DataFrame:
    """Return one site's rows of `site_days` with this conversion in place of any that they had."""
    sold = ((day.date.isoformat(), day.takings) for day in (conversion.days if conversion else ()))
    rows = [(day, one.sales, one.amount, one.entered, one.conversion) for day, one in sold if one]
    schema = {name: days.schema[name] for name in ("date", *SALES_COLUMNS)}
    figures = pl.DataFrame(rows, schema, orient="row", strict=False).with_columns(pl.col(pl.Float64).round(4))
    return days.drop(SALES_COLUMNS).join(figures, "date", "left", maintain_order="left")[days.columns]


def with_stored_sales(days: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Return rows of `site_days` with the `stored` sales of each day that has none, and whose footage is the same.

    Where all of a day's visitors were matched with sales, its conversion follows their new number.
    """
    keys, matched = ("site", "date", "seconds_seen"), pl.col("matched_visitors")
    earlier = stored.drop_nulls("matched_visitors").select(*keys, *SALES_COLUMNS, counted="visitors")
    kept = days.filter(matched.is_null()).drop(SALES_COLUMNS).join(earlier, keys)
    kept = kept.with_columns(matched_visitors=pl.when(matched == pl.col("counted")).then("visitors").otherwise(matched))
    kept = kept.with_columns(conversion=pl.when(matched > 0).then(pl.col("sales") / matched).round(4))
    return days.update(kept.select(*keys, *SALES_COLUMNS), on=keys)
