"""Opening hours, as people write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import groupby

from footfall.errors import FootfallError
from footfall.measures.intervals import as_intervals
from footfall.project import Project
from footfall.types import Floats, Span

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY_MINUTES = 1440
FIX = 'Write them as "9:00-18:00", or as "Mon-Fri 9:00-18:00, Sat 10:00-16:00"'
_GROUPS = {"daily": range(7), "weekdays": range(5), "weekend": range(5, 7), "weekends": range(5, 7)}
_TIME = r"(?P<{0}>\d\d?)(?:[:.h]?(?P<{0}_minute>[0-5]\d)|h)?(?:\s*(?P<{0}_half>[ap])\.?(?:m\b\.?|\b))?"
_TO = r"\s*(?:[-–—]|\b(?:to|till|until)\b)\s*"
_DAYS = rf"(?P<word>[a-z]+)\.?(?:{_TO}(?P<last_day>[a-z]+)\.?)?"
_TOKEN = re.compile(rf"{_TIME.format('opens')}{_TO}{_TIME.format('closes')}|{_DAYS}|[\s,;:=&/]+")
_WORDS = {r"(12 *)?(noon|midday)": "12pm", r"(12 *)?midnight": "12am", "24/7": "0-24", "every ?day": "daily"}
NOON = 12 * 60
DayHours = tuple[tuple[int, int], ...]  # the minutes after midnight of each opening and closing


@dataclass(frozen=True)
class Hours:
    """A week's opening hours."""

    week: tuple[DayHours, ...]  # from Monday
    text: str = ""  # on the 24-hour clock

    def on(self, days: Iterable[date], zone: tzinfo) -> Floats:
        """Return the open time on these days, as intervals of Unix time. What runs past midnight is on the next day."""
        return as_intervals(
            (unix_time(day, max(opens - shift, 0), zone), unix_time(day, min(closes - shift, DAY_MINUTES), zone))
            for day in days
            for shift, weekday in ((DAY_MINUTES, day.weekday() - 1), (0, day.weekday()))
            for opens, closes in self.week[weekday]
        )


def _turn(hours: Hours | None) -> int:
    """Return the minute at which business days turn: midnight, or else midway through the night's closed hours."""
    openings = [times for weekday in hours.week for times in weekday] if hours else []
    if (overnight := max((closes for _, closes in openings), default=0) - DAY_MINUTES) < 0:
        return 0
    return max((overnight + min(opens for opens, _ in openings)) // 120 * 60, overnight)


def business_day(moment: datetime, hours: Hours | None) -> date:
    """Return the day that a local time counts on. The hours after midnight of a late opening are the day before's."""
    return (moment - timedelta(minutes=_turn(hours))).date()


def business_span(first: date, last: date, hours: Hours | None, zone: tzinfo) -> Span:
    """Return the Unix times at which one business day begins and another ends."""
    return unix_time(first, _turn(hours), zone), unix_time(last, _turn(hours) + DAY_MINUTES, zone)


def unix_time(day: date, minute: float, zone: tzinfo) -> float:
    """Return the Unix time of a local day's minute."""
    return (datetime.combine(day, time(), zone) + timedelta(minutes=minute)).timestamp()


def hours_of(project: Project, site: str | None) -> Hours | None:
    """Return the opening hours of a project's site, if it has any."""
    return parse_hours(text) if (text := project.site(site).hours) else None


def parse_hours(text: str) -> Hours:
    """Read hours such as "Mon-Fri 9-18, Sat 10-4".

    Times belong to the days named before them, or else to every day. Days named later override earlier ones.
    """
    plain = text.lower()
    for pattern, meaning in _WORDS.items():
        plain = re.sub(pattern, meaning, plain)
    if _TOKEN.sub("", plain):
        raise FootfallError("hours", f'"{text}" cannot be read as opening hours', FIX)
    tokens = list(_TOKEN.finditer(plain))
    rules: list[tuple[list[int], list[re.Match[str]]]] = []
    for token in tokens:
        if token["opens"] or token["word"] == "closed":
            rules = rules or [([*range(7)], [])]
            rules[-1][1].append(token)
        elif token["word"] and token["word"] != "and":
            if not rules or rules[-1][1]:
                rules.append(([], []))
            rules[-1][0].extend(_days(token["word"], token["last_day"]))
    if rules and not rules[-1][1]:
        raise FootfallError("hours", f'"{text}" ends with a day that has no times', FIX)
    full_clock = any(_on_full_clock(hour) for token in tokens for hour in token.group("opens", "closes") if hour)
    week: dict[int, DayHours] = {}
    for place, (days, ranges) in enumerate(rules):
        # To name just the same days again is to add to their hours, as overriding would undo the rule whole.
        again = week[days[0]] if place and rules[place - 1][0] == days and ranges[0]["opens"] else ()
        week |= dict.fromkeys(days, _spans([token for token in ranges if token["opens"]], again, full_clock))
    if not any(week.values()):
        raise FootfallError("hours", f'by "{text}" the shop is never open', FIX)
    whole = tuple(week.get(day, ()) for day in range(7))
    return Hours(whole, _as_text(whole))


def _as_text(week: tuple[DayHours, ...]) -> str:
    def local_time(minute: int) -> str:
        return "{:02}:{:02}".format(*divmod(minute if minute == DAY_MINUTES else minute % DAY_MINUTES, 60))

    rules = []
    for spans, run in groupby(range(7), week.__getitem__):
        names = [WEEKDAYS[day][:3] for day in run]
        days = "daily" if len(names) == 7 else "-".join(dict.fromkeys((names[0], names[-1])))
        if spans:
            rules.append(" ".join([days, *(f"{local_time(opens)}-{local_time(closes)}" for opens, closes in spans)]))
    return ", ".join(rules)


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


def _on_full_clock(hour: str) -> bool:
    """Return whether an hour, as it is written, can only be of the 24-hour clock."""
    return hour.startswith("0") or int(hour) > 12


def _spans(ranges: list[re.Match[str]], earlier: DayHours, full_clock: bool) -> DayHours:
    """Return one day's hours. `full_clock` is whether any of the week's times is on the 24-hour clock."""
    spans = list(earlier)
    for token in ranges:
        opens, closes = _minutes(token, spans[-1][1] if spans else 0, full_clock)
        if any(opens < end and start < closes for start, end in spans):
            raise FootfallError("hours", f'"{token[0].strip()}" overlaps other hours of the same day', FIX)
        spans.append((opens, closes))
    return tuple(spans)


def _minutes(token: re.Match[str], after: int, full_clock: bool) -> tuple[int, int]:
    """Return when a range opens and closes. `after` is when the day's range before it closed."""
    has_am_pm = bool(token["opens_half"] or token["closes_half"])
    starts, ends = _meanings(token, "opens", has_am_pm), _meanings(token, "closes", has_am_pm)
    if starts[0] >= DAY_MINUTES or ends[0] > DAY_MINUTES:
        raise FootfallError("hours", f'"{token[0].strip()}" has a time that does not exist', FIX)

    def closing(opens: int) -> int:
        return min(end if end > opens else end + DAY_MINUTES for end in ends)

    if len(starts) == 1:
        opens = starts[0]
    elif token["closes_half"]:  # 2-6pm and 9-5pm: whichever is nearer before the end, unless the shop was open then
        opens = min(starts, key=lambda start: (start < after, closing(start) - start))
    else:
        opens = _bare_start(token, starts, len(ends) == 1, after, full_clock)
    closes = closing(opens)
    if len(ends) > 1 and not has_am_pm and full_clock:
        if opens >= NOON + 60 and len(starts) == 1:
            closes = ends[0] + DAY_MINUTES  # 16-6 is a night, and not two hours
        elif opens <= NOON < closes and int(token["closes"]) < 4:
            raise _unclear(token, "end in the afternoon or in the night")
    return opens, closes


def _meanings(token: re.Match[str], edge: str, has_am_pm: bool) -> list[int]:
    """Return the minutes after midnight that a range's edge may mean. Beside am or pm, a leading zero says nothing."""
    hour, minute, half = token.group(edge, f"{edge}_minute", f"{edge}_half")
    written = 60 * int(hour) + int(minute or 0)
    if int(hour) > 12 or not int(hour) or (hour.startswith("0") and not has_am_pm):
        return [written]
    return [written % NOON + (NOON if one == "p" else 0) for one in half or "ap"]


def _bare_start(token: re.Match[str], starts: list[int], end_is_sure: bool, after: int, full_clock: bool) -> int:
    """Return when a range with no am or pm opens, such as 9-18, 1-5, or the second of "9-12 2-6"."""
    morning, afternoon = starts
    hour = int(token["opens"])
    if hour == 12:
        return afternoon
    if end_is_sure:
        return morning
    if morning < after <= afternoon and (hour < 7 or not full_clock):
        return afternoon
    if hour < 4:
        return afternoon  # no shop opens in the small hours and shuts by noon
    if hour < 7 and hour < int(token["closes"]) < 12 and not full_clock:
        raise _unclear(token, "be in the morning or in the evening")
    return morning


def _unclear(token: re.Match[str], ways: str) -> FootfallError:
    fix = 'Add am or pm, or use the 24-hour clock, as in "09:00-17:00" or "10:00-02:00"'
    return FootfallError("hours", f'"{token[0].strip()}" could {ways}', fix)
