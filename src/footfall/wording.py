"""Numbers and times as a reader sees them."""

from datetime import date

NOTHING = "–"


def clock(seconds: float) -> str:
    """Return elapsed time as "4:05" or "1:04:05"."""
    minutes, second = divmod(round(abs(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return ("−" if seconds <= -0.5 else "") + (f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}")


def duration(seconds: float | None) -> str:
    """Return a length of time as "2.5 s", "4 min 5 s" or "3 h"."""
    if seconds is None:
        return NOTHING
    if round(seconds) < 60:
        return f"{round(seconds, 1 if seconds < 10 else 0):g} s"
    if round(seconds) < 3600:
        minutes, second = divmod(round(seconds), 60)
        return f"{minutes} min {second} s" if second else f"{minutes} min"
    hours, minute = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minute} min" if minute else f"{hours:,} h"


def number(value: float | None, decimals: int = 0) -> str:
    return NOTHING if value is None else f"{value:,.{decimals}f}"


def rate(share: float | None, decimals: int = 0) -> str:
    """Return a share from 0 to 1 as a percentage."""
    return NOTHING if share is None else f"{share:.{decimals}%}"


def day(when: date) -> str:
    """Return a date as "Mon 1 Mar"."""
    return f"{when:%a} {when.day} {when:%b}"


def ratio(part: float, whole: float) -> float | None:
    """Return part ÷ whole, or None where the whole is 0."""
    return part / whole if whole else None
