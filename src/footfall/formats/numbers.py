"""Numbers and ids, as people and spreadsheets write them."""

from dataclasses import replace

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.raw import RawTable

LARGEST = 1e12
BLANKS = ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"]
SAMPLE = 5000
_FIX = "Write plain numbers such as 12.5"
_WHOLE = r"^[-+]?\d+$"
_CURRENCY = r"[A-Z]{0,2}[\p{Sc}\x{fffd}]|[A-Z]{3}|(?:kr|Fr|Rs)\.?|zł|Kč|Ft|lei|R"
_OTHER = {".": ",", ",": "."}


def text_of(column: pl.Series) -> pl.Series:
    """Without spaces round it, and null for whatever stands for no value."""
    text = column.cast(pl.String).str.normalize("NFKC").str.strip_chars()
    return text.set(text.str.to_lowercase().is_in(BLANKS), None)


def unescaped(text: pl.Series) -> pl.Series:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    return text.str.replace(r"^'('*[-=+@])", "$1")


def clean_ids(column: pl.Series) -> pl.Series:
    """As text without spaces, which separate ids in the results. 7.0 is 7, as a gap makes pandas write it so."""
    text = unescaped(text_of(column))
    whole = text.str.contains(r"^-?\d\.\d+[eE][-+]?\d+$|^-?\d[eE][-+]\d+$").fill_null(False)
    text = text.cast(pl.Float64, strict=False).cast(pl.String).zip_with(whole, text)
    return text.str.replace(r"^(-?\d+)[.,]0*$", "$1").str.replace_all(r"\s+", "_")


def numbers_of(column: pl.Series, raw: RawTable, largest: float = LARGEST) -> pl.Series:
    """As floats, with null for a blank."""
    if not (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Null)):
        raise FootfallError(raw.subject, f"the {column.name} column holds {column.dtype}, not numbers", _FIX)
    numbers = _parsed(column, raw) if column.dtype == pl.String else column.cast(pl.Float64)
    low, high, total = numbers.to_frame("n").select(low=pl.min("n"), high=pl.max("n"), total=pl.sum("n")).row(0)
    if np.isnan(total):
        numbers = numbers.fill_nan(None)
    if low is not None and max(-low, high) > largest:
        raise raw.bad_value(column, (numbers.abs() > largest).arg_true()[0], "is not a usable number", _FIX)
    return numbers


def amounts_of(column: pl.Series, raw: RawTable) -> pl.Series:
    """Sums of money from text, with null for a blank."""
    text, raw = _unadorned(column), _unadorned_table(raw)
    # Prices may have three decimals, but not beside prices that have none, and hardly between semicolons.
    odd = _has(text, _WHOLE) != (raw.decimal_mark == ",")
    if odd and not _shown_mark(text, raw) and len(open_ := text.str.contains(grouped(".")).arg_true()):
        raise raw.bad_value(column, open_[0], "may have a decimal point or a thousands point", _FIX)
    return numbers_of(text, raw)


def counts_of(column: pl.Series, raw: RawTable) -> pl.Series:
    """Numbers of things from text, in which a mark before three digits parts the thousands."""
    text, raw = _unadorned(column), _unadorned_table(raw)
    in_groups = text.str.contains(r"^[1-9]\d{0,2}([.,]\d{3})+$").fill_null(False)
    return numbers_of(text.str.replace_all("[.,]", "").zip_with(in_groups, text), raw)


def _unadorned(column: pl.Series) -> pl.Series:
    """Without currencies, and with a plain minus for an accountant's brackets. A dash or "closed" is a blank."""
    text = text_of(column).str.replace("−", "-").str.replace(r"(\d)[.,]-$", "$1").str.replace(r"\((.*)\)", "-$1")
    text = text.str.replace(rf"^(-?)(?:{_CURRENCY}) ?([-\d.,])", "$1$2").str.replace(
        rf"([-\d]) ?(?:{_CURRENCY})$", "$1"
    )
    text = text.str.replace(r"^([\d.,]+)-$", "-$1")
    return text.set(text.str.to_lowercase().is_in(["-", "–", "closed"]).fill_null(False), None)


def _unadorned_table(raw: RawTable) -> RawTable:
    return replace(raw, table=pl.DataFrame(list(map(_unadorned, raw.table))), decimal_mark=raw.decimal_mark or ".")


def _has(text: pl.Series, pattern: str) -> bool:
    return bool(text.str.strip_chars().str.contains(pattern).any())


def _shown_mark(column: pl.Series, raw: RawTable) -> str | None:
    return _decimal_mark([column]) or _decimal_mark(raw.table.select(pl.col(pl.String)).get_columns())


def _parsed(column: pl.Series, raw: RawTable) -> pl.Series:
    numbers = column.cast(pl.Float64, strict=False)
    plain = numbers.null_count() == column.null_count()
    mark = _shown_mark(column, raw)
    if not mark and raw.decimal_mark == "," and _has(column, grouped(".")) and _has(column, _WHOLE):
        mark = ","  # between semicolons, 1.250 beside 980 is over a thousand
    if plain and mark != ",":
        return numbers
    text = text_of(column).str.replace("−", "-", literal=True).str.replace_all(r"(\d)[ '’](\d{3})\b", "$1$2")  # noqa: RUF001
    if not (mark or raw.decimal_mark) and len(open_ := text.str.contains(grouped(",")).arg_true()):
        raise raw.bad_value(column, open_[0], "may have a decimal comma or a thousands comma", _FIX)
    grouping = _OTHER[mark or "."]
    if mark or raw.decimal_mark == ".":
        in_groups = text.str.contains(grouped(grouping)).fill_null(False)
        text = text.str.replace_all(grouping, "", literal=True).zip_with(in_groups, text)
    numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if len(wrong := (numbers.is_null() & text.is_not_null()).arg_true()):
        raise raw.bad_value(column, wrong[0], "is not a usable number", _FIX)
    return numbers


def grouped(separator: str) -> str:
    """The pattern of a number whose thousands this parts."""
    return rf"^[-+]?[1-9]\d{{0,2}}([{separator}]\d{{3}})+([{_OTHER[separator]}]\d*)?$"


def _decimal_mark(columns: list[pl.Series]) -> str | None:
    """The mark that more of the numbers show to be the decimal one: 1.5 does, and 1.500 does not."""
    votes = dict.fromkeys(_OTHER, 0)
    for column in columns:
        text = column.gather_every(len(column) // SAMPLE + 1).str.strip_chars()
        for mark in votes:
            shows = text.str.contains(rf"^[-+]?[\d\s{_OTHER[mark]}]*[{mark}]\d+$") & ~text.str.contains(grouped(mark))
            votes[mark] += int(shows.sum())
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None
