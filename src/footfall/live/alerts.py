"""Alerts on live numbers: which number each is on, and when it fires and clears."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from footfall.live.messages import new_id
from footfall.live.numbers import KINDS, NumberKey
from footfall.live.parameters import LIVE
from footfall.pipeline.alert_config import AlertConfig
from footfall.pipeline.config_file import ConfigFile

_PLACES = ("site", "camera", "zone", "activity")


class Alert:
    """One alert's state. `firing` is the id that its messages share from firing to clearing, or else None."""

    def __init__(self, settings: AlertConfig, key: NumberKey) -> None:
        self.settings, self.key = settings, key
        self.firing: str | None = None
        self._since: float | None = None  # when the number began to call for the other state,
        self._lapsed: float | None = None  # and when it has since stopped doing so

    def update(self, value: float | None, now: float) -> str | None:
        """Take the number at a time in seconds. If the alert fires or clears, return the id for its message.

        While the number is missing, the alert stays as it is.
        """
        if value is None:
            self._since = self._lapsed = None
            return None
        # Someone who is hidden for a moment must not restart the wait to fire. The wait to clear allows no lapse.
        if self._lapsed is not None and (self.firing or now - self._lapsed > LIVE.alert_lapse_s):
            self._since = self._lapsed = None
        settings = self.settings
        if not (settings.is_clear(value) if self.firing else settings.is_breached(value)):
            self._lapsed = now if self._lapsed is None else self._lapsed
            return None
        self._since, self._lapsed = now if self._since is None else self._since, None
        if now - self._since < (settings.clear_after_s if self.firing else settings.for_s):
            return None
        episode = self.firing or new_id("e")
        self.firing, self._since = None if self.firing else episode, None
        return episode


def choose_numbers(file: ConfigFile, alerts: Sequence[AlertConfig], keys: Collection[NumberKey]) -> list[Alert]:
    """Return each alert on its number. One that names none of `keys`, or several, is refused."""
    chosen = list[Alert]()
    for place, alert in enumerate(alerts):
        if alert.name in [one.settings.name for one in chosen]:
            raise file.mistake(("alerts", place, "name"), f'another alert is called "{alert.name}"', "Name them apart")
        kinds = [kind for kind in KINDS if any(key.number == kind for key in keys)]
        if alert.number not in kinds:
            alike = [] if alert.number in KINDS else get_close_matches(alert.number, kinds, 1)
            fix = f"Write {alike[0]}" if alike else f"Use one of {', '.join(kinds)}, or add the zone that it needs"
            raise file.mistake(("alerts", place, "number"), f'no live camera gives "{alert.number}"', fix)
        fitting = [key for key in keys if key.number == alert.number]
        for field in _PLACES:
            if (name := getattr(alert, field)) is not None:
                fix = f"Use {names}" if (names := _names(fitting, field)) else "Leave this line out"
                if not (fitting := [key for key in fitting if getattr(key, field) == name]):
                    raise file.mistake(("alerts", place, field), f'"{name}" has no {alert.number}', fix)
        for field in reversed(_PLACES):
            if len({getattr(key, field) for key in fitting} - {None}) > 1:
                cause = f"more than one {field} has {alert.number}"
                raise file.mistake(("alerts", place), cause, f"Add {field} = {_names(fitting, field)}")
        chosen.append(Alert(alert, fitting[0]))
    return chosen


def _names(keys: Sequence[NumberKey], field: str) -> str:
    return " or ".join(dict.fromkeys(f'"{key.labels[field]}"' for key in keys if field in key.labels))
