"""Read the start time and the camera from the names that recorders give their files."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?)"
)
# Hours ahead of UTC. Abbreviations that several places use, such as CST and IST, are left out.
_ZONES = {
    "Z": 0, "UTC": 0, "GMT": 0, "utc": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10,
    "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_ISO_DATE = r"(?<!\d)(?P<year>20\d\d)[-_.]?(?P<month>0[1-9]|1[0-2])[-_.]?(?P<day>[0-3]\d)"
_DATES = (
    _ISO_DATE,
    r"(?<!\d)(?P<year>20\d\d)[-_.](?P<month>\d\d?)[-_.](?P<day>\d\d?)(?!\d)",
    r"(?<!\d)(?P<day>\d\d?)(?P<either>[-_.])(?P<month>\d\d?)(?P=either)(?P<year>20\d\d)(?!\d)",
    rf"(?<!\d)(?P<day>\d\d?)[-_. ]?(?P<month>{_MONTH})[-_. ]?(?P<year>20\d\d)(?!\d)",
    rf"(?<![A-Za-z])(?P<month>{_MONTH})[-_. ]?(?P<day>\d\d?),?[-_. ](?P<year>20\d\d)(?!\d)",
)
_TIME = (
    r"(?P<hour>[0-2]\d|\d(?=[.:h]\d\d(?!\d)|[-_]\d\d[-_]\d\d(?!\d)))[-_.:h]?(?P<minute>[0-5]\d)"
    r"(?:[-_.:m]?(?P<second>[0-5]\d)s?(?:[.,](?P<fraction>\d{1,6})|\d{3}|[-_]\d{3}(?=Z))?)?(?!\d)"
    r"(?:[-_\s]?(?P<half>[AaPp])\.?[Mm](?![A-Za-z])\.?)?"
)
_ZONE = (
    rf"(?:(?:[-_ ]\(?(?!Z))?(?P<zone>{'|'.join(_ZONES)})(?![A-Za-z]))?"
    r"(?:[ _]?(?P<offset>(?:\+|(?:(?<=UTC)|(?<=GMT))-)(?:0?\d|1[0-4])(?:[-_.:]?(?:00|30|45))?(?!\d))"
    r"|(?P<tail>-\d\d:?\d\d)(?![\d:]))?"
)
_DATED = [re.compile(rf"{form}(?!\d)") for form in _DATES]
_STAMPED = [re.compile(rf"{form}(?P<between> at |[-_T, ]{{0,3}}){_TIME}{_ZONE}") for form in _DATES]
_WEST = re.compile(r"-(?:0[1-9]|1[0-2]):?00|-0[239]:?30")
_UNIX = re.compile(r"(?<!\d)(1[4-9]\d{8})(?:\d{3}|\.\d+)?(?!\d)")
_DATED_FOLDER = re.compile(rf"/{_ISO_DATE}/(?P<camera>(?:[^/]+/){{0,3}}?)(?:\d\d/)?{_TIME}{_ZONE}(?=[^/]*$)")
_FRIGATE = re.compile(rf"/{_ISO_DATE}/(?P<hour>[0-2]\d)/(?P<camera>[^/]+)/(?P<minute>[0-5]\d)\.(?P<second>[0-5]\d)$")
_FOLDER_DATE = re.compile(rf"/(?:{_ISO_DATE}|20\d\d/\d\d(?:/\d\d)?)(?:/\d\d)?(?=/|$)")
_VARYING = re.compile(
    r"\d?\d[-_.:]\d\d[-_.:]\d\d(?:[-_\s]?[AaPp][Mm])?|(?<![A-Za-z])(?=[A-F]*\d)[0-9A-F]{4,}(?![A-Za-z])|\[[A-Z]\]"
)
_WEEKDAY = re.compile(r"(?i)(?<![a-z])(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?(?![a-z])")
_COPY = re.compile(r"(?i)^copy of |(?: ?\(\d+\)|[-_ ]+(?:copy|kopie|copie|c[oó]pia)(?: \d+)?)+$")


@dataclass(frozen=True)
class Stamp:
    """A start time, with no zone unless the name gives one."""

    candidates: dict[str, datetime]  # under each convention that the name fits, the likeliest first
    camera: str  # what is left of the path without the time
    ambiguous: bool = False  # whether the name alone leaves it open which reading is meant

    @property
    def time(self) -> datetime:
        return next(iter(self.candidates.values()))


def stamp_of(path: Path) -> Stamp | None:
    """Return the start time in a file's name, or in its name and its dated folder, or None."""
    path = path.absolute()
    name = _COPY.sub("", path.stem)
    whole, folder = f"{path.parent.as_posix()}/{name}", folder_of(path)
    if found := next(filter(None, (pattern.search(name) for pattern in _STAMPED)), None):
        rest = found.re.sub("", name[found.end() :])  # which may hold the end time
        return _stamp(found, f"{folder}/{_WEEKDAY.sub('', name[: found.start()])}*{_VARYING.sub('', rest)}")
    if found := _UNIX.search(name):
        camera = f"{folder}/{name[: found.start()]}*{_VARYING.sub('', name[found.end() :])}"
        return Stamp({"": datetime.fromtimestamp(int(found[1]), UTC)}, camera)
    if found := _FRIGATE.search(whole):
        return _stamp(found, f"{whole[: found.start()]}/{found['camera']}/*", zone="Z")
    if (found := _DATED_FOLDER.search(whole)) and found["second"]:
        return _stamp(found, f"{whole[: found.start()]}/{found['camera']}*{_VARYING.sub('', whole[found.end() :])}")
    return None


def day_of(path: Path) -> Stamp | None:
    """Return the midnight of the date in a file's name, whether or not a time follows it, or None."""
    name = _COPY.sub("", path.stem)
    if found := next(filter(None, (pattern.search(name) for pattern in _DATED)), None):
        before, after = (_WEEKDAY.sub("", part) for part in (name[: found.start()], name[found.end() :]))
        return _stamp(found, f"{folder_of(path)}/{before}*{_VARYING.sub('', found.re.sub('', after))}")
    return None


def camera_of(path: Path) -> str | None:
    """Return the path with * for its date and time, and without a copy's mark such as "(1)". None if it has no date."""
    stamp = stamp_of(path) or day_of(path)
    return stamp.camera if stamp else None


def folder_of(path: Path) -> str:
    """Return the file's folder, without the levels that are dates."""
    return _FOLDER_DATE.sub("", path.absolute().parent.as_posix())


def name_two_cameras(one: Path, other: Path) -> bool:
    """Whether each dated name has a word that the other lacks, as ch1 and ch2 do, and "door" and "door clip" do not."""
    first, second = camera_of(Path(one.name)), camera_of(Path(other.name))
    if first is None or second is None:
        return False
    ours, theirs = ({*re.findall(r"[^\W_]+", camera.casefold().rpartition("/")[2])} for camera in (first, second))
    return bool(ours - theirs and theirs - ours)


def _stamp(found: re.Match[str], camera: str, zone: str = "") -> Stamp | None:
    fields = {name: text or "" for name, text in found.groupdict().items()}
    days, tail, between = _days(fields), fields.get("tail", ""), fields.get("between")
    zone, offset = fields.get("zone", zone), fields.get("offset", "")
    offsets = {"": offset}
    if tail and not zone:
        # Four digits after a dash may also be the end time, or a counter.
        is_offset = _WEST.fullmatch(tail) and (fields["second"] or between == "T")
        offsets = {"offset": tail, "no offset": ""} if is_offset else {"no offset": ""}
    candidates = {}
    for order, day in days.items():
        for meaning, text in offsets.items():
            with suppress(ValueError):
                candidates[f"{order} {meaning}".strip()] = _moment(day, fields, _timezone(zone, text))
    if not candidates:
        return None
    # Nobody puts the month first with dots, and UniFi Protect, whose form has the comma, always puts it first.
    if between == ", " and fields.get("either") == "-":
        return Stamp(dict(reversed(candidates.items())), camera)
    return Stamp(candidates, camera, len({*days.values()}) > 1 and fields["either"] != ".")


def _days(fields: dict[str, str]) -> dict[str, date]:
    year, day, month = int(fields["year"]), int(fields["day"]), fields["month"]
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
    orders = {"dmy": (number, day), "mdy": (day, number)} if "either" in fields else {"": (number, day)}
    days = {}
    for order, month_and_day in orders.items():
        with suppress(ValueError):
            days[order] = date(year, *month_and_day)
    return days


def _moment(day: date, fields: dict[str, str], zone: timezone | None) -> datetime:
    hour, minute, second = (int(fields.get(name) or 0) for name in ("hour", "minute", "second"))
    if (half := fields.get("half")) and hour <= 12:
        hour = hour % 12 + (12 if half in "Pp" else 0)
    microsecond = int(fields.get("fraction", "").ljust(6, "0"))
    return datetime(day.year, day.month, day.day, hour, minute, second, microsecond, zone)


def _timezone(name: str, offset: str) -> timezone | None:
    if not offset:
        return timezone(timedelta(hours=_ZONES[name])) if name else None
    digits = re.sub(r"\D", "", offset)
    hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
    return timezone(timedelta(hours=hours, minutes=minutes) * (-1 if offset[0] == "-" else 1))
