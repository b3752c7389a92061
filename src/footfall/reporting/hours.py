"""Opening hours, as people write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from footfall.errors import FootfallError
from footfall.reporting.spans import as_spans
from footfall.types import Floats

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY_MINUTES = 1440
FIX = 'Write them as "9:00-18:00", or as "Mon-Fri 9:00-18:00, Sat 10:00-16:00"'
_GROUPS = {"daily": range(7), "weekdays": range(5), "weekend": range(5, 7), "weekends": range(5, 7)}
_TIME, _TO = r"(\d{1,2})(?:[:.h]?([0-5]\d)|h)?\s*([ap]m)?", r"\s*(?:[-–—]|\bto\b)\s*"
_TOKEN = re.compile(rf"{_TIME}{_TO}{_TIME}|([a-z]+)(?:{_TO}([a-z]+))?|[\s,;:=&]+")


@dataclass(frozen=True)
class Hours:
    """For each weekday from Monday, the minutes after its midnight at which the shop opens and closes."""

    week: tuple[tuple[tuple[int, int], ...], ...]
    text: str = ""

    def on(self, days: Iterable[date], zone: tzinfo) -> Floats:
        """As Unix times. What runs past midnight is on the next day."""
        return as_spans(
            (moment(day, max(opens - shift, 0), zone), moment(day, min(closes - shift, DAY_MINUTES), zone))
            for day in days
            for shift, weekday in ((DAY_MINUTES, day.weekday() - 1), (0, day.weekday()))
            for opens, closes in self.week[weekday]
        )


def moment(day: date, minute: float, zone: tzinfo) -> float:
    """The Unix time at which the clock's face shows this."""
    return (datetime.combine(day, time(), zone) + timedelta(minutes=minute)).timestamp()


def parse_hours(text: str) -> Hours:
    """Times belong to the days named before them, or else to every day. Days named later override earlier ones."""
    if _TOKEN.sub("", text.lower()):
        raise FootfallError("hours", f'"{text}" cannot be read as opening hours', FIX)
    rules: list[tuple[list[int], list[tuple[int, int]]]] = []
    for token in _TOKEN.finditer(text.lower()):
        if token[1] or token[7] == "closed":
            rules = rules or [([*range(7)], [])]
            rules[-1][1].append(_minutes(token) if token[1] else (0, 0))
        elif token[7] and token[7] != "and":
            if not rules or rules[-1][1]:
                rules.append(([], []))
            rules[-1][0].extend(_days(token[7], token[8]))
    if rules and not rules[-1][1]:
        raise FootfallError("hours", f'"{text}" ends with a day that has no times', FIX)
    week = {day: tuple(span for span in spans if span[0] < span[1]) for days, spans in rules for day in days}
    if not any(week.values()):
        raise FootfallError("hours", f'by "{text}" the shop is never open', FIX)
    return Hours(tuple(week.get(day, ()) for day in range(7)), text.strip())


def _days(first: str, last: str | None) -> Iterable[int]:
    if first in _GROUPS and not last:
        return _GROUPS[first]
    start, end = _weekday(first), _weekday(last or first)
    return ((start + step) % 7 for step in range((end - start) % 7 + 1))


def _weekday(word: str) -> int:
    for number, name in enumerate(WEEKDAYS):
        if len(word) > 1 and name.lower().startswith(word):
            return number
    raise FootfallError("hours", f'"{word}" is not a day of the week', FIX)


def _minutes(token: re.Match[str]) -> tuple[int, int]:
    opens, closes = (
        60 * (int(hour) % 12 + 12 * (half == "pm") if half else int(hour)) + int(minute or 0)
        for hour, minute, half in (token.group(1, 2, 3), token.group(4, 5, 6))
    )
    if opens >= DAY_MINUTES or closes > DAY_MINUTES:
        raise FootfallError("hours", f'"{token[0].strip()}" has a time that does not exist', FIX)
    if closes <= opens < 13 * 60 and not token[6] and not token[4].startswith("0"):
        cause = f'"{token[0].strip()}" could end in the afternoon or in the night'
        raise FootfallError("hours", cause, 'Use the 24-hour clock, as in "09:00-17:00" or "10:00-02:00"')
    return opens, closes + DAY_MINUTES * (closes <= opens)
