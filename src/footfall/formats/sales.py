"""The columns of a till's export, read as any other table is."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.formats.names import Column, Vocabulary
from footfall.formats.numbers import amounts_of, clean_ids, counts_of, text_of
from footfall.formats.open_table import open_table
from footfall.formats.raw import RawTable
from footfall.formats.times import faces_of, with_dates

FIX = "Give it a date column and a transactions column, or one row for each receipt with its date and time"
_SALE = "(transaction|receipt|order|ticket|purchase|invoice|sale|bill|bon|beleg)"
_NOT_TAKINGS = "(?!.*(item|qty|quantity|unit|refund|discount|tendered|change|\\bcount\\b)|total (tax|vat))"
_HEADINGS = {  # patterns for each part, the best first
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


@dataclass(frozen=True)
class _Headings(Vocabulary):
    """Tills add taxes and currencies to their headings, so they are matched by patterns."""

    def match(self, names: Sequence[str], given: Mapping[str, str]) -> dict[str, Column]:
        spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"[€$£¥\ufffd]", " money", name)) for name in names)
        keys = [re.sub(r"[\W_]+", " ", name.lower()).strip() for name in spaced]
        found: dict[str, Column] = {}
        for part, patterns in _HEADINGS.items():
            fitting = (
                Column(name, key, "")
                for pattern in patterns
                for name, key in zip(names, keys, strict=True)
                if re.fullmatch(pattern, key)
            )
            if column := next((one for one in fitting if one not in found.values()), None):
                found[part] = column
        return found

    def header_among(self, rows: Sequence[Sequence[str]], given: Mapping[str, str]) -> tuple[int, bool]:
        """A title may name a date too, but has its value beside it."""
        for number, row in enumerate(rows):
            found = self.match(row, given)
            if len(found) > 1 and not self.lacks(found) and not any(re.search(r"\d[-/.]\d", cell) for cell in row):
                return number, True
        return super().header_among(rows, given)


def _lacks(found: Collection[str]) -> str:
    return "" if "date" in found or "time" in found else "date or time"


SALES = _Headings(dict.fromkeys(_HEADINGS, ""), _lacks, FIX, as_text=True)


def read_sales_table(path: Path, days: Collection[date]) -> tuple[pl.DataFrame, dict[str, str]]:
    """A column for each part that the file has, and the file's heading for each.

    In place of the date and time are `face`, what the clock showed in seconds since 1970, and `offset`, its seconds
    ahead of UTC where that is stated. `days` have footage, and may settle whether the day or the month comes first.
    """
    raw = open_table(path, str(path), SALES, {})
    headings = {part: column.name for part, column in SALES.require(raw, {}).items()}
    cells = {part: raw.table[name].cast(pl.String) for part, name in headings.items()}
    when = _moments(cells)
    listed = when.is_not_null()
    for column in cells.values():
        listed &= ~text_of(column).str.contains(_SUMMARY).fill_null(False)
    if not listed.any():
        raise FootfallError(path, "it has no rows of sales", FIX)
    # Other rows are blanked, so that these keep their line numbers.
    cells = {part: column.set(~listed, None) for part, column in cells.items()}
    for column in cells.values():
        if len(errors := column.str.contains(r"^\s*#([A-Z/0]+[!?]|N/A|N/?V|#+)\s*$").arg_true()):
            raise raw.bad_value(column, errors[0], "is a spreadsheet's mark for an error", "Correct it, and save again")
    fix = "Write dates as 2027-02-01 or 2027-02-01 09:30"
    face, offset, dated = faces_of(when.set(~listed, None), raw, fix=fix, near=days)
    if not dated:
        raise FootfallError(path, "it has times of day, but no dates", FIX)
    table = pl.DataFrame({"face": face.floor(), "offset": offset, **_values(cells, raw)})
    return table.filter(listed), headings


def _values(cells: dict[str, pl.Series], raw: RawTable) -> dict[str, pl.Series]:
    money = [part for part in ("amount", "receipt_total") if part in cells][:1] + ["sales"] * ("sales" in cells)
    counts = [part for part in ("transactions", "count") if part in cells]
    numeric = replace(raw, table=pl.DataFrame([cells[part] for part in money + counts]))
    values = {part: amounts_of(cells[part], numeric) for part in money}
    values |= {part: counts_of(cells[part], numeric) for part in counts}
    values |= {part: clean_ids(cells[part]) for part in ("receipt", "till") if part in cells}
    return values | {part: _first_spelling(text_of(cells[part])) for part in ("shop", "kind") if part in cells}


def _first_spelling(names: pl.Series) -> pl.Series:
    """Names that differ only in case, spaces or punctuation are one."""
    name = pl.col("name")
    letters = name.str.to_lowercase().str.replace_all(r"[\W_]", "")
    return names.to_frame("name").select(name.first().over(letters)).to_series()


def _moments(cells: dict[str, pl.Series]) -> pl.Series:
    """Each row's date and time as text. Null for a row that has none, such as a note or a day's total."""
    texts = {part: text_of(cells[part]) for part in ("date", "time") if part in cells}
    texts = {
        part: _plain_times(text.set(~text.str.contains(r"\d|^#") | text.str.contains(_NOTE), None))
        for part, text in texts.items()
    }
    when = texts.get("date", texts.get("time"))
    assert when is not None
    if len(texts) == 2 and texts["time"].is_not_null().any():
        # A merged cell has its date only in its first row.
        when = with_dates(texts["time"], when.forward_fill()).alias(when.name)
    if "receipt" in cells:  # as may a receipt, in its first line
        receipt = text_of(cells["receipt"])
        when = when.forward_fill().zip_with((receipt == receipt.shift()).fill_null(False), when)
    return (when + " 00:00").zip_with(~when.str.contains(":").fill_null(True), when).alias(when.name)


def _plain_times(text: pl.Series) -> pl.Series:
    """9.30 and 9h30 as 9:30, 9 as 9:00, and a period such as 9:00-10:00 as its start."""
    text = text.str.replace(rf"(?i)(^|\d )({_CLOCK}){_UNTIL}{_CLOCK}$", "$1$2")
    text = text.str.replace(rf"(?i)(^|\d )({_CLOCK}{_HALF}){_UNTIL}{_CLOCK}{_HALF}$", "$1$2")
    text = text.str.replace(rf"(?i)(^|\d[ T])(\d\d?)[.h](\d\d)({_HALF})?$", "$1$2:$3$4")
    return text.str.replace(rf"(?i)(^|\d[ T])(\d\d?)h?({_HALF})?$", "$1$2:00$3")
