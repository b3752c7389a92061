"""Dates and amounts, as tills and spreadsheets write them. Each is read by what its whole column shows."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from footfall.errors import FootfallError

Cell = tuple[int, str]  # its line, and its text

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(
    r"(?:[a-z]{2,9}[,.]? +)??"  # a weekday
    r"(?:(\d{4})([-/.]?)(\d\d?)\2(\d\d?)|(\d\d?|[a-z]{3,9})([-/. ])(\d\d?|[a-z]{3,9}),?\6(\d{4}|\d\d))(?!\d)"
    r"(?:[t, ]+(\d\d?)(?:[:.h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?)? ?([ap]m)?"
    r"(?:(z|[+-]\d\d:?\d\d)| ?[-–] ?\d\d?:\d\d ?(?:[ap]m)?| (utc|[+-]\d\d:?\d\d))?)?"
)
DATE_FIX = "Write dates as 2027-02-01 or 2027-02-01 09:30"


def read_dates(cells: Sequence[Cell], path: Path) -> tuple[list[datetime], bool]:
    """The dates, and whether any has a time of day."""
    found = []
    for line, text in cells:
        if not (match := _DATE.fullmatch(text.lower())):
            raise FootfallError(path, f'line {line}: "{text}" is not a date', DATE_FIX)
        found.append(match)
    day_first = _is_day_first([match for match in found if match[5]], path)
    dates = []
    for (line, text), match in zip(cells, found, strict=True):
        try:
            dates.append(_date(match, day_first))
        except ValueError:
            raise FootfallError(path, f'line {line}: there is no such date as "{text}"', DATE_FIX) from None
    return dates, any(match[9] for match in found)


def _is_day_first(matches: Sequence[re.Match[str]], path: Path) -> bool:
    numeric = [match for match in matches if (match[5] + match[7]).isdigit()]
    if any(int(match[5]) > 12 for match in numeric):
        return True
    if any(int(match[7]) > 12 for match in numeric):
        return False
    # No country writes the month first with dots.
    if unclear := next((match for match in numeric if match[6] != "." and int(match[5]) != int(match[7])), None):
        raise FootfallError(path, f'nothing shows whether "{unclear[0]}" has the day or the month first', DATE_FIX)
    return True


def _date(match: re.Match[str], day_first: bool) -> datetime:
    if match[1]:
        year, month, day = match.group(1, 3, 4)
    else:
        in_order = match[7].isalpha() or (day_first and match[5].isdigit())
        year, month, day = match.group(8, 7, 5) if in_order else match.group(8, 5, 7)
    hour = int(match[9] or 0) % 12 + 12 * (match[12] == "pm") if match[12] else int(match[9] or 0)
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    offset = (match[13] or match[14] or "").replace("utc", "z").upper()
    zone = datetime.strptime(offset, "%z").tzinfo if offset else None
    full_year = int(year) + 2000 * (len(year) == 2)
    return datetime(full_year, number, int(day), hour, int(match[10] or 0), int(match[11] or 0), tzinfo=zone)


def read_numbers(cells: Sequence[Cell], path: Path) -> list[float | None]:
    """None for an empty cell. A mark that is always followed by three digits parts the thousands."""
    bare = [re.sub(r"^[^\d(.,-]+|[^\d)-]+$|[\s'\u2019$€£¥]", "", text.replace("−", "-")) for _, text in cells]
    marks = (re.search(r"([.,])(\d{1,2}|\d{4,})[)-]?$", text) for text in bare)
    decimal = next((mark[1] for mark in marks if mark), None)
    thousands = {".": ",", ",": ".", None: ".,"}[decimal]
    form = re.compile(rf"[(-]?((?:\d{{1,3}}(?:[{thousands}]\d{{3}})+|\d*)(?:[{decimal or ' '}]\d+)?)[)-]?")
    numbers: list[float | None] = []
    for (line, text), digits in zip(cells, bare, strict=True):
        if text.lower() in ("", "-", "–", "n/a", "na", "closed"):
            numbers.append(None)
        elif (match := form.fullmatch(digits)) and match[1]:
            size = float(re.sub(f"[{thousands}]", "", match[1]).replace(",", "."))
            numbers.append(size if digits == match[1] else -size)
        else:
            raise FootfallError(path, f'line {line}: "{text}" is not a number', "Correct it, or leave the cell empty")
    return numbers
