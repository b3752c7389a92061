"""Read a CSV file of sales: a row for each receipt, or totals for each day or part of one."""

import csv
import io
import math
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from footfall.errors import FootfallError
from footfall.reporting.cells import Cell, read_dates, read_numbers
from footfall.types import DAY_S

HEADER_LINES = 50
FIX = "Give it a date column and a transactions column, or one row for each receipt with its date and time"
_SALE = "(transaction|receipt|order|ticket|purchase|invoice|sale)"
_ROLES = {  # patterns for the heading of each, the best first
    "date": (f"({_SALE} |business )?(date|datum|data|fecha)", "date ?(and )?time|timestamp|(created|paid) at", "day"),
    "time": (f"({_SALE} |start )?(time|hour|uhrzeit|zeit|heure|hora)",),
    "count": (f"(n|num|number of|no of) {_SALE}s|{_SALE}s? count", f"(total )?(?!sales){_SALE}s|txns|count"),
    "amount": (
        "(net |gross |total )?(amount|revenue|takings|turnover|umsatz|betrag)( .*)?|(net|gross|total) sales",
        "(total|value|price)( .*)?|sales .+",
    ),
    "sales": ("sales",),
    "receipt": (f"{_SALE}( (id|no|nr|number))?",),
    "shop": ("(shop|store|site|branch|location|camera|filiale)( name)?", "(shop|store|site|branch) (id|code)"),
}


@dataclass(frozen=True)
class Sale:
    time: datetime  # on the shop's clock, unless it has an offset
    count: float
    amount: float | None
    shop: str


@dataclass(frozen=True)
class Sales:
    path: Path
    rows: list[Sale]
    period_s: int  # that each row's totals cover from its time on; 0 for receipts with their own times
    counted: str  # how the number of sales was read, in words; empty where the file has only takings
    unsure: bool  # whether that column might be money


def read_sales(path: Path) -> Sales:
    headings, columns = _read_columns(path)
    times = columns.get("date") or columns["time"]
    if "date" in columns and "time" in columns:
        times = [(line, _joined(day, time)) for (line, day), (_, time) in zip(times, columns["time"], strict=True)]
    dates, timed = read_dates(times, path)
    shops = [text for _, text in columns["shop"]] if "shop" in columns else [""] * len(dates)
    numbers = {role: read_numbers(columns[role], path) for role in ("count", "amount", "sales") if role in columns}

    step = math.gcd(DAY_S, *(3600 * one.hour + 60 * one.minute + one.second for one in dates))
    one_each = len(set(zip(dates, shops, strict=True))) == len(dates)
    regular = step % 900 == 0 and (len(dates) > 2 or not timed or "count" in numbers)
    totals = regular and "receipt" not in columns and (one_each or "count" in numbers)
    if unsure := "sales" in numbers and totals and "count" not in numbers and _are_counts(numbers["sales"]):
        numbers["count"], headings["count"] = numbers.pop("sales"), headings["sales"]
    amounts = numbers.get("amount") or numbers.get("sales") or [None] * len(dates)
    if "count" in numbers:
        if not _are_counts(numbers["count"]):
            raise FootfallError(path, f'the column "{headings["count"]}" is not of whole numbers from 0 up', FIX)
        counts, counted = numbers["count"], f"the column “{headings['count']}”"
    elif totals and (not timed or any(amounts)):
        if not any(amounts):
            raise FootfallError(path, "it has dates, but no column that gives the number of sales", FIX)
        counts, counted = [None if amount is None else 0.0 for amount in amounts], ""
    else:
        totals, counts, counted = False, _receipts(dates, shops, amounts, columns.get("receipt")), "the receipts"
    listed = zip(dates, counts, amounts, shops, strict=True)
    rows = [Sale(time, count, amount, shop) for time, count, amount, shop in listed if count is not None]
    by_period = regular and (totals or step == DAY_S)
    return Sales(path, rows, (step if step == DAY_S else math.gcd(step, 3600)) if by_period else 0, counted, unsure)


def _are_counts(values: list[float | None]) -> bool:
    return all(value is None or (value >= 0 and value.is_integer()) for value in values)


def _joined(day: str, time: str) -> str:
    """Some files have the whole date in their time column."""
    return time if re.search(r"\d{4}[-/.]\d|\d[-/.]\d{4}", time) else f"{day} {time}".strip()


def _receipts(
    dates: list[datetime], shops: list[str], amounts: list[float | None], ids: list[Cell] | None
) -> list[float | None]:
    """A refund is no sale, and the lines of one receipt are one."""
    counts: list[float | None] = []
    known = set()
    for row, (date, shop, amount) in enumerate(zip(dates, shops, amounts, strict=True)):
        key = (date.date(), shop, (ids and ids[row][1]) or row)
        counts.append(float((amount is None or amount > 0) and key not in known))
        if counts[-1]:
            known.add(key)
    return counts


def _read_columns(path: Path) -> tuple[dict[str, str], dict[str, list[Cell]]]:
    """The heading and the cells for each role. Titles, empty rows and rows of totals are passed over."""
    text = _read_text(path)
    lines = text[: 1 << 16].splitlines()[:HEADER_LINES]
    headers = (
        (len(roles), -number, separator, roles, names)
        for number, line in enumerate(lines)
        for separator in ",;\t|"
        for names in csv.reader([line], delimiter=separator)
        if {"date", "time"} & (roles := _roles(names)).keys()
    )
    if not (best := max(headers, key=lambda header: header[:2], default=None)):
        raise FootfallError(path, f"no header row names a date or time column (it begins {text[:60]!r})", FIX)
    _, above, separator, roles, names = best
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator)
    columns: dict[str, list[Cell]] = {role: [] for role in roles}
    for row in reader:
        cells = {role: row[place].strip() if place < len(row) else "" for role, place in roles.items()}
        is_total = any(
            re.match(r"(grand |sub)?total|sum\b|summe", cells.get(role, ""), re.I) for role in ("date", "time", "shop")
        )
        if reader.line_num > 1 - above and not is_total and re.search(r"\d", cells.get("date", cells.get("time", ""))):
            if any(row[len(names) :]):
                raise FootfallError(
                    path,
                    f"line {reader.line_num} has more cells than the header",
                    "Put quotes round any value that holds the separator",
                )
            for role, cell in cells.items():
                columns[role].append((reader.line_num, cell))
    if not any(columns.values()):
        raise FootfallError(path, "it has no rows of sales", FIX)
    return {role: names[place].strip() for role, place in roles.items()}, columns


def _read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise FootfallError(path, f"it cannot be read ({error.strerror})", "Check the name of the sales file") from None
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    if "\0" in text:
        raise FootfallError(path, "it is not a CSV file", 'Save it from the spreadsheet as "CSV UTF-8"')
    return data.decode("cp1252", "replace") if "\ufffd" in text else text


def _roles(names: list[str]) -> dict[str, int]:
    keys = [re.sub(r"[\W_]+", " ", re.sub(r"[€$£¥]", " money", name.lower())).strip() for name in names]
    roles: dict[str, int] = {}
    for role, patterns in _ROLES.items():
        places = [
            n for one in patterns for n, key in enumerate(keys) if re.fullmatch(one, key) and n not in roles.values()
        ]
        if places:
            roles[role] = places[0]
    return roles
