"""A till's export of receipts, or of totals for each period."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.names import Column, Vocabulary
from footfall.formats.numbers import amounts_of, clean_ids, counts_of, first_spelling, text_of, without_currency
from footfall.formats.raw import RawTable, TableFile
from footfall.formats.read import read_table
from footfall.formats.times import wall_times, with_colons, with_dates

FIX = "Give it a date column and a transactions column, or one row for each receipt with its date and time"
_SALE = "(transaction|receipt|order|ticket|purchase|invoice|sale|bill|bon|beleg)"
_NOT_TAKINGS = "(?!.*(item|qty|quantity|unit|refund|discount|tendered|change|\\bcount\\b)|total (tax|vat))"
_HEADINGS = {  # patterns for each role, the best first
    "date": (
        f"({_SALE} |business )?(date|datum|data|fecha)",
        "date ?(and )?time|timestamp|created at",
        "paid at",
        "day",
    ),
    "time": (f"({_SALE} |start )?(time|hour|uhrzeit|zeit|heure|hora)",),
    "transactions": (f"(n|num|number of|no of) {_SALE}s|{_SALE}s? count", f"(total )?(?!sales){_SALE}s|txns"),
    "count": ("count",),  # of sales or of items
    "amount": (
        f"{_NOT_TAKINGS}(net |gross |total |{_SALE} )?(amount|revenue|takings|turnover|umsatz|betrag)( .*)?"
        "|(net|gross|total) sales( .*)?",
        f"{_NOT_TAKINGS}(grand |line )?total( .*)?",
        f"{_NOT_TAKINGS}((value|price)( .*)?|sales .+)",
    ),
    "receipt_total": (f"{_SALE} (total|value)( .*)?",),  # which each of its lines may repeat
    "sales": ("sales",),  # their number or their value
    "receipt": (f"{_SALE} ?(id|no|nr|num|number|ref|reference)", _SALE),
    "shop": ("(shop|store|site|branch|location|outlet|camera|filiale)( name)?", "(shop|store|site|branch) (id|code)"),
    "till": ("(till|(cash )?register|terminal|pos|lane|checkout|device|kasse|caisse)( ?(id|no|nr|number|name))?",),
    "kind": (f"({_SALE} |event )?type", f"({_SALE} )?status"),
}
_SUMMARY = r"(?i)^((grand |sub-?)?totals?|sum|summe|gesamt|mean|average)\b[^a-z]*$"
_NOTE = r"(?i)\b((sub-?)?totals?|summe|generated|printed|exported|page|rows?|records?)\b"
_CLOCK, _HALF, _UNTIL = r"\d\d?(?::\d\d){0,2}", " ?[ap]m", "(?:[-–]| [-–] | to )"


class _SalesVocabulary(Vocabulary):
    """The columns of sales. Tills add taxes and currencies to their headings, so they are matched by patterns."""

    def match(self, names: Sequence[str], given: Mapping[str, str]) -> dict[str, Column]:
        spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"[€$£¥\ufffd]", " money", name)) for name in names)
        keys = [re.sub(r"[\W_]+", " ", name.lower()).strip() for name in spaced]
        found: dict[str, Column] = {}
        for role, patterns in _HEADINGS.items():
            fitting = (
                Column(name, key, "")
                for pattern in patterns
                for name, key in zip(names, keys, strict=True)
                if re.fullmatch(pattern, key)
            )
            if column := next((one for one in fitting if one not in found.values()), None):
                found[role] = column
        return found

    def missing(self, roles: Collection[str]) -> str:
        return "" if "date" in roles or "time" in roles else "date or time"


SALES = _SalesVocabulary({}, [], FIX, as_text=True)


def read_sales_table(path: Path, days: Collection[date]) -> tuple[pl.DataFrame, dict[str, str]]:
    """Return a column for each role that the file fills, and the file's heading for each.

    In place of the date and time are `face`, the wall-clock time in seconds since 1970, and `offset`, its seconds ahead
    of UTC where that is stated. `days` have footage, and may settle whether the day or the month comes first.
    """
    raw = read_table(TableFile(path, str(path), SALES, Hints())).with_roles(SALES, {})
    cells = {role: raw[role].cast(pl.String) for role in raw.roles}
    when = _timestamps(cells)
    is_sale = when.is_not_null()
    for column in cells.values():
        is_sale &= ~text_of(column).str.contains(_SUMMARY).fill_null(False)
    if not is_sale.any():
        raise FootfallError(path, "it has no rows of sales", FIX)
    # Other rows are blanked, so that these keep their line numbers.
    cells = {role: column.set(~is_sale, None) for role, column in cells.items()}
    for column in cells.values():
        errors = column.str.contains(r"^\s*#([A-Z/0]+[!?]|N/A|N/?V|#+)\s*$")
        raw.refuse_cells(column, errors, "is a spreadsheet's mark for an error", "Correct it, and save again")
    fix = "Write dates as 2027-02-01 or 2027-02-01 09:30"
    wall, offset, dated = wall_times(when.set(~is_sale, None), raw, fix=fix, near=days)
    if not dated:
        raise FootfallError(path, "it has times of day, but no dates", FIX)
    table = pl.DataFrame({"face": wall.floor(), "offset": offset, **_values(cells, raw)})
    return table.filter(is_sale), {role: column.name for role, column in raw.roles.items()}


def _values(cells: dict[str, pl.Series], raw: RawTable) -> dict[str, pl.Series]:
    money = [role for role in ("amount" if "amount" in cells else "receipt_total", "sales") if role in cells]
    counts = [role for role in ("transactions", "count") if role in cells]
    texts = {role: without_currency(cells[role]) for role in money + counts}
    numeric = replace(raw, table=pl.DataFrame(texts), decimal_mark=raw.decimal_mark or ".")
    values: dict[str, pl.Series] = {role: amounts_of(texts[role], cells[role], numeric) for role in money}
    values |= {role: counts_of(texts[role], numeric) for role in counts}
    values |= {role: clean_ids(cells[role]) for role in ("receipt", "till") if role in cells}
    return values | {role: first_spelling(text_of(cells[role]), r"[\W_]") for role in ("shop", "kind") if role in cells}


def _timestamps(cells: dict[str, pl.Series]) -> pl.Series:
    """Return each row's date and time as text, or null for a row that has none, such as a note or a day's total."""
    texts = {role: _plain_times(text_of(cells[role])) for role in ("date", "time") if role in cells}
    when = next(iter(texts.values()))
    if len(texts) == 2 and texts["time"].is_not_null().any():
        # A merged cell has its date only in its first row.
        when = with_dates(texts["time"], when.forward_fill()).alias(when.name)
    if "receipt" in cells:  # as may a receipt, in its first line
        receipt = text_of(cells["receipt"])
        when = when.forward_fill().zip_with((receipt == receipt.shift()).fill_null(False), when)
    return (when + " 00:00").zip_with(~when.str.contains(":").fill_null(True), when).alias(when.name)


def _plain_times(text: pl.Series) -> pl.Series:
    """Write 9.30 and 9h30 as 9:30, 9 as 9:00, a period such as 9:00-10:00 as its start, and a note as null."""
    text = text.set(~text.str.contains(r"\d|^#") | text.str.contains(_NOTE), None)
    text = text.str.replace(rf"(?i)(^|\d )({_CLOCK}){_UNTIL}{_CLOCK}$", "$1$2")
    text = text.str.replace(rf"(?i)(^|\d )({_CLOCK}{_HALF}){_UNTIL}{_CLOCK}{_HALF}$", "$1$2")
    return with_colons(text)
