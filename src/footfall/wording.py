"""Numbers and times as a reader sees them."""

from datetime import date

NOTHING = "–"


def clock(seconds: float) -> str:
    minutes, second = divmod(round(abs(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return ("−" if seconds <= -0.5 else "") + (f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}")


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if round(seconds) < 60:
        return f"{round(seconds, 1 if seconds < 10 else 0):g} s"
    if round(seconds) < 3600:
        minutes, second = divmod(round(seconds), 60)
        return f"{minutes} min" + f" {second} s" * bool(second)
    hours, minute = divmod(round(seconds / 60), 60)
    return f"{hours:,} h" + f" {minute} min" * bool(minute)


def number(value: float | None, decimals: int = 0) -> str:
    return NOTHING if value is None else f"{value:,.{decimals}f}"


def rate(share: float | None, decimals: int = 0) -> str:
    return NOTHING if share is None else f"{share:.{decimals}%}"


def day(when: date) -> str:
    return f"{when:%a} {when.day} {when:%b}"


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
