"""The latest value of every live number: each camera's own, their sums over each site's doors, and the alerts."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from threading import Lock

import numpy as np

from footfall.live.alerts import Alert, choose_numbers
from footfall.live.messages import Message, alert_message
from footfall.live.numbers import NumberKey, Reading, Readings
from footfall.live.plan import CameraPlan
from footfall.live.tally import CameraNumbers, CameraTally, camera_keys
from footfall.measures import intervals
from footfall.measures.hours import hours_of
from footfall.measures.occupancy import people_present
from footfall.pipeline.alert_config import AlertConfig
from footfall.pipeline.config_file import ConfigFile
from footfall.project import Project

OF_SITES = ("occupancy", "entering_today", "exiting_today", "missed_today_seconds")


class NumberBoard:
    """Holds the numbers of one run. Any thread may call it, or read `readings`, which is replaced and never changed.

    `project` has the `plans`' cameras and any that are not watched, whose doors count as down. `file` is where the
    `alerts` were written.
    """

    def __init__(
        self, plans: Sequence[CameraPlan], project: Project, alerts: Sequence[AlertConfig], file: ConfigFile
    ) -> None:
        self._plans, self._lock = {plan.camera.name: plan for plan in plans}, Lock()
        self._doors = _doors_by_site(project, plans)
        self._latest: dict[str, CameraNumbers | None] = {}
        self._keys = {name: camera_keys(plan) for name, plan in self._plans.items()}
        keys = [NumberKey(number, site) for site in self._doors for number in OF_SITES]
        keys += [key for own in self._keys.values() for key in own]
        self.alerts = choose_numbers(file, alerts, keys)
        self.readings: Readings = dict.fromkeys([*map(_key_of, self.alerts), *keys], Reading())
        self.tallies = {
            name: CameraTally(plan, hours_of(project, plan.camera.site)) for name, plan in self._plans.items()
        }

    def resume(self, firing: Mapping[str, str]) -> None:
        """Take the alerts that an earlier run left firing, as their ids by name."""
        for alert in self.alerts:
            alert.firing = firing.get(alert.settings.name)
        self.readings |= {_key_of(alert): Reading(1) for alert in self.alerts if alert.firing}

    def update(self, camera: str, numbers: CameraNumbers | None, record: Callable[[list[Message]], object]) -> bool:
        """Take a camera's numbers, or None while it is down. Return whether any reading has changed.

        `record` is given the messages of any alerts that fire or clear, in order.
        """
        with self._lock:
            self._latest[camera] = numbers
            fresh = numbers.readings.copy() if numbers else dict.fromkeys(self._keys[camera], Reading())
            for site, doors in self._doors.items():
                if camera in doors:
                    fresh |= _site_readings(site, [self._latest.get(door) for door in doors])
            messages = []
            for alert in (alert for alert in self.alerts if alert.key in fresh):
                value, now = fresh[alert.key].value, numbers.now if numbers else 0.0
                if episode := alert.update(value, now):
                    state, zone = "firing" if alert.firing else "cleared", self._plans[camera].timezone
                    messages.append(alert_message(state, episode, alert.settings, alert.key, value, now, zone))
                fresh[_key_of(alert)] = Reading(1 if alert.firing else None if value is None else 0)
            if messages:
                record(messages)
            earlier, self.readings = self.readings, self.readings | fresh
            return any(earlier[key] != reading for key, reading in fresh.items())


def _key_of(alert: Alert) -> NumberKey:
    return NumberKey("alert_firing", alert=alert.settings.name)


def _doors_by_site(project: Project, plans: Sequence[CameraPlan]) -> dict[str, list[str]]:
    """Return the doors of each site that has a live camera. The only door with no site is a site of its own."""
    doors = dict[str | None, list[str]]()
    for camera in project.cameras:
        if camera.scene.of_kind("entrance"):
            doors.setdefault(camera.site, []).append(camera.name)
    watched = {plan.camera.site for plan in plans}
    sites = {site: own for site, own in doors.items() if site and site in watched}
    alone = [name for name in doors.get(None, ()) if any(plan.camera.name == name for plan in plans)]
    return {alone[0]: alone} | sites if len(doors.get(None, ())) == len(alone) == 1 else sites


def _site_readings(site: str, latest: Sequence[CameraNumbers | None]) -> Readings:
    """Return a site's numbers, which are all missing unless every door is up."""
    doors = [door for door in latest if door]
    if len(doors) < len(latest):
        return {NumberKey(number, site): Reading() for number in OF_SITES}
    newest = max(doors, key=lambda door: door.now)
    day = newest.day
    entries, exits = np.concatenate([door.entries for door in doors]), np.concatenate([door.exits for door in doors])
    entries, exits = entries[entries >= day.start], exits[exits >= day.start]
    closings = day.opening[:, 1]
    emptied = closings[closings <= newest.now].max(initial=day.start)  # nobody is inside at closing
    _, balance = people_present(entries[entries >= emptied], exits[exits >= emptied])
    # An exit from an empty site is of someone whose entry was missed, and takes nobody else's away.
    occupancy = int(balance[-1] - balance.min(initial=0)) if len(balance) else 0
    seen = reduce(intervals.intersection, (door.seen for door in doors))
    unseen = intervals.complement(seen)[:-1]  # the last is the future
    missed = round(intervals.total(intervals.intersection(day.opening, unseen)))
    values = Reading(occupancy), Reading(len(entries), day.label), Reading(len(exits), day.label), Reading(missed)
    if not len(seen):  # a door has only just come up
        values = *values[:3], Reading()
    return {NumberKey(number, site): reading for number, reading in zip(OF_SITES, values, strict=True)}
