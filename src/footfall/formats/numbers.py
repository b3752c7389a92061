"""Numbers, ids and names in cells, as people and spreadsheets write them."""

from typing import cast

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.raw import RawTable

MAX_NUMBER = 1e12
BLANKS = ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"]
SAMPLE_ROWS = 5000
_FIX = "Write plain numbers such as 12.5"
_WHOLE = r"^\s*[-+]?\d+\s*$"
_CURRENCY = r"[A-Z]{0,2}[\p{Sc}\x{fffd}]|[A-Z]{3}|(?:kr|Fr|Rs)\.?|zł|Kč|Ft|lei|R"
_OTHER_MARK = {".": ",", ",": "."}


def text_of(column: pl.Series) -> pl.Series:
    """Return a column as stripped text, with null for whatever stands for no value."""
    text = column.cast(pl.String).str.normalize("NFKC").str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(BLANKS), None)


def unescaped(text: pl.Series) -> pl.Series:
    """Remove the apostrophe that keeps a spreadsheet from running a cell."""
    return text.str.replace(r"^'('*[-=+@])", "$1")


def first_spelling(text: pl.Series, ignored: str = "") -> pl.Series:
    """Spell alike, as the first does, the texts that differ only in case or in what the pattern `ignored` matches."""
    key = pl.first().str.to_lowercase().str.replace_all(ignored, "")
    return text.to_frame("text").select(pl.first().first().over(key)).to_series()


def clean_ids(column: pl.Series) -> pl.Series:
    """Return ids as text without spaces, which separate ids in the results. 7.0, as pandas may write it, is 7."""
    text = unescaped(text_of(column))
    whole = text.str.contains(r"^-?\d\.\d+[eE][-+]?\d+$|^-?\d[eE][-+]\d+$").fill_null(False)
    text = text.cast(pl.Float64, strict=False).cast(pl.String).zip_with(whole, text)
    return text.str.replace(r"^(-?\d+)[.,]0*$", "$1").str.replace_all(r"\s+", "_")


def numbers_of(column: pl.Series, raw: RawTable, largest: float = MAX_NUMBER) -> pl.Series:
    """Return a column of `raw` as floats, with null for a blank. Raise for any other cell, or one past ±`largest`."""
    if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Null)):
        raise FootfallError(raw.subject, f"the {column.name} column holds {column.dtype}, not numbers", _FIX)
    numbers = _parsed(column, raw) if column.dtype == pl.String else column.cast(pl.Float64)
    if np.isnan(float(numbers.sum())):
        numbers = numbers.fill_nan(None)
    if max(map(abs, extent_of(numbers))) > largest:
        raw.refuse_cells(column, numbers.abs() > largest, "is not a usable number", _FIX)
    return numbers


def extent_of(numbers: pl.Series) -> tuple[float, float]:
    """Return the least and the greatest of some floats, or zeros if all are null."""
    return cast(float, numbers.min() or 0.0), cast(float, numbers.max() or 0.0)


def without_currency(column: pl.Series) -> pl.Series:
    """Return text without currencies, and with a minus for an accountant's brackets. A dash or "closed" is a blank."""
    text = text_of(column).str.replace("−", "-").str.replace(r"(\d)[.,]-$", "$1").str.replace(r"\((.*)\)", "-$1")
    text = text.str.replace(rf"^(-?)(?:{_CURRENCY}) ?([-\d.,])", "$1$2")
    text = text.str.replace(rf"([-\d]) ?(?:{_CURRENCY})$", "$1").str.replace(r"^([\d.,]+)-$", "-$1")
    return text.set(text.str.to_lowercase().is_in(["-", "–", "closed"]).fill_null(False), None)


def amounts_of(text: pl.Series, written: pl.Series, raw: RawTable) -> pl.Series:
    """Return sums of money from `text`, which is the column `written` without its currencies."""
    # Prices may have three decimals, but not beside prices that have none, and hardly between semicolons.
    if text.str.contains(_WHOLE).any() != (raw.decimal_mark == ",") and not _decimal_mark(text, raw):
        fault = "may have a decimal point or a thousands point"
        raw.refuse_cells(written, text.str.contains(grouped_pattern(".")), fault, _FIX)
    return numbers_of(text, raw)


def counts_of(text: pl.Series, raw: RawTable) -> pl.Series:
    """Return numbers of things from text, in which a mark before three digits parts the thousands."""
    in_groups = text.str.contains(r"^[1-9]\d{0,2}([.,]\d{3})+$").fill_null(False)
    return numbers_of(text.str.replace_all("[.,]", "").zip_with(in_groups, text), raw)


def grouped_pattern(separator: str) -> str:
    """Return the pattern of a number that has `separator` between its thousands."""
    return rf"^\s*[-+]?[1-9]\d{{0,2}}([{separator}]\d{{3}})+([{_OTHER_MARK[separator]}]\d*)?\s*$"


def _parsed(column: pl.Series, raw: RawTable) -> pl.Series:
    numbers, mark = column.cast(pl.Float64, strict=False), _decimal_mark(column, raw)
    patterns = (grouped_pattern("."), _WHOLE)
    if not mark and raw.decimal_mark == "," and all(column.str.contains(pattern).any() for pattern in patterns):
        mark = ","  # between semicolons, 1.250 beside 980 is over a thousand
    if numbers.null_count() == column.null_count() and mark != ",":
        return numbers
    text = text_of(column).str.replace("−", "-", literal=True).str.replace_all(r"(\d)[ '’](\d{3})\b", "$1$2")  # noqa: RUF001
    grouping = _OTHER_MARK[mark or "."]
    in_groups = text.str.contains(grouped_pattern(grouping)).fill_null(False)
    if mark or raw.decimal_mark == ".":
        text = text.str.replace_all(grouping, "", literal=True).zip_with(in_groups, text)
    elif not raw.decimal_mark:
        raw.refuse_cells(column, in_groups, "may have a decimal comma or a thousands comma", _FIX)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    raw.refuse_cells(column, numbers.is_null() & text.is_not_null(), "is not a usable number", _FIX)
    return numbers


def _decimal_mark(column: pl.Series, raw: RawTable) -> str | None:
    """Return the mark that most numbers in the column, or else in its table, show to be the decimal one.

    1.5 shows that, and 1.500 does not.
    """
    votes = dict.fromkeys(_OTHER_MARK, 0)
    for columns in ([column], raw.table.select(pl.col(pl.String))):
        for one in columns:
            text = one.gather_every(len(one) // SAMPLE_ROWS + 1).str.strip_chars()
            for mark, other in _OTHER_MARK.items():
                decimal = text.str.contains(rf"^[-+]?[\d\s{other}]*[{mark}]\d+$")
                votes[mark] += int((decimal & ~text.str.contains(grouped_pattern(mark))).sum())
        if any(votes.values()):
            return max(votes, key=votes.__getitem__)
    return None
