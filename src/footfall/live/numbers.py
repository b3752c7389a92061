"""The kinds of live number. MQTT, Home Assistant, Prometheus and the page all take them from here."""

from typing import Any, Literal, NamedTuple


class NumberKind(NamedTuple):
    """What one kind of number is called, and how it behaves."""

    title: str
    meaning: str
    unit: Literal["people", "s", ""] = "people"
    daily: bool = False  # whether it starts from 0 each day


KINDS = {
    "occupancy": NumberKind("inside now", "People inside a site: entries less exits"),
    "entering_today": NumberKind("entered today", "Entries by all of a site's doors today", daily=True),
    "exiting_today": NumberKind("left today", "Exits by all of a site's doors today", daily=True),
    "missed_today_seconds": NumberKind("not seen today", "Open time today with a door of a site unseen", "s"),
    "people_in_view": NumberKind("in view", "People in a camera's view"),
    "activities_today": NumberKind("today", "Activities of one kind today", daily=True),
    "zone_occupancy": NumberKind("here now", "People in a zone"),
    "queue_length": NumberKind("waiting", "People waiting in a queue"),
    "queue_wait_seconds": NumberKind("longest wait", "The longest wait so far of those in a queue", "s"),
    "crossings_in_today": NumberKind("in today", "Crossings of a counting line towards its inside today", daily=True),
    "crossings_out_today": NumberKind("out today", "Crossings of a counting line the other way today", daily=True),
    "alert_firing": NumberKind("firing", "Whether an alert is firing", ""),
}


class NumberKey(NamedTuple):
    """Names one number: its kind, and what it is of."""

    number: str
    site: str | None = None
    camera: str | None = None
    zone: str | None = None
    activity: str | None = None
    alert: str | None = None

    @property
    def labels(self) -> dict[str, str]:
        """What it is of, by those of the other fields that apply."""
        return {field: name for field, name in self._asdict().items() if name and field != "number"}

    @property
    def owner(self) -> tuple[str, str]:
        """Whether it is listed under an "alert", a "camera" or a "site", and that one's name."""
        return next((field, self.labels[field]) for field in ("alert", "camera", "site") if field in self.labels)

    @property
    def title(self) -> str:
        """What to call it beneath its owner's name, as "till: waiting" or "passing today"."""
        title = " ".join(filter(None, (self.activity, KINDS[self.number].title)))
        return f"{self.zone}: {title}" if self.zone else title


class Reading(NamedTuple):
    """A number's latest value, which is None while it is not known."""

    value: int | None = None
    day_start: str | None = None  # of a daily total, as a local time in ISO 8601


Readings = dict[NumberKey, Reading]


def as_rows(readings: Readings) -> list[dict[str, Any]]:
    """Return each number as a dict of its key's fields, its `value` and `day_start`, and its `title` and `unit`."""
    return [
        {**key._asdict(), **reading._asdict(), "title": key.title, "unit": KINDS[key.number].unit}
        for key, reading in readings.items()
    ]
