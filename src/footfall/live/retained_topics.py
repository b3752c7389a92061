"""The retained MQTT topics of the live numbers, and the discovery messages that show them in Home Assistant."""

import hashlib
import json
import re
from collections.abc import Iterable
from urllib.parse import quote

from footfall import __version__
from footfall.live.numbers import KINDS, NumberKey

_ICONS = {"occupancy": "mdi:account-group", "queue_length": "mdi:human-queue"}


def number_topic(prefix: str, key: NumberKey) -> str:
    """Return a number's topic. It has three levels or more after the prefix, so `prefix/+/status` never matches it."""
    kind, name = key.owner
    names = [_level(name) for name in (name, key.zone, key.number, key.activity) if name]
    return "/".join([prefix, f"{kind}s", *names])


def discovery_messages(discovery_prefix: str, prefix: str, keys: Iterable[NumberKey]) -> dict[str, str]:
    """Return the JSON that announces each number to Home Assistant, by its topic.

    Each site and each camera is a device, and the alerts are one more.
    """
    messages = {}
    for key in keys:
        kind, (owner, name), topic = KINDS[key.number], key.owner, number_topic(prefix, key)
        device = [owner] if key.alert else [owner, name]
        config: dict[str, object] = {
            "name": name if key.alert else key.title[0].upper() + key.title[1:],
            "unique_id": (unique_id := _identifier(topic)),
            "state_topic": topic,
            "value_template": "{{ value_json.value }}",  # null gives "None", which is "unknown"
            "availability_topic": f"{prefix}/available",
            "device": {
                "identifiers": [_identifier("/".join([prefix, *device]))],
                "name": f"{prefix} alerts" if key.alert else name,
                "manufacturer": "footfall",
                "model": owner,
            },
            "origin": {"name": "footfall", "sw_version": __version__},
        }
        if key.alert:
            config |= {"device_class": "problem", "payload_on": "1", "payload_off": "0"}
        elif kind.unit == "s":
            config |= {"device_class": "duration", "unit_of_measurement": "s", "state_class": "measurement"}
        else:
            config |= {"unit_of_measurement": kind.unit, "icon": _ICONS.get(key.number, "mdi:walk")}
            config["state_class"] = "total" if kind.daily else "measurement"
        if kind.daily:  # not "total_increasing", which would take a withdrawn entry for a new day
            config["last_reset_value_template"] = "{{ value_json.day_start or '' }}"
        component = "binary_sensor" if key.alert else "sensor"
        messages[f"{discovery_prefix}/{component}/{unique_id}/config"] = json.dumps(config)
    return messages


def _level(name: str) -> str:
    """Return a name as one level of a topic, with what MQTT gives a meaning to or forbids written as in a URL."""
    return "".join(quote(c, safe="", errors="replace") if c in "/+#%" or not c.isprintable() else c for c in name)


def _identifier(text: str) -> str:
    """Return an id of the few characters that discovery allows. The hash tells apart texts that lose others."""
    readable = re.sub(r"[^a-zA-Z0-9]+", "_", text).strip("_")[:80]
    return f"{readable}_{hashlib.sha256(text.encode()).hexdigest()[:8]}"
