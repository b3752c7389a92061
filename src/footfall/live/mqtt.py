"""Publish to an MQTT broker."""

import json
import re
from threading import Event
from typing import Any
from urllib.parse import unquote

from footfall.errors import FootfallError
from footfall.live.addresses import split_url
from footfall.live.couriers import UndeliveredError

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S, CONNECT_S, ANSWER_S, LONGEST_RETRY_S = 20, 2.0, 10.0, 8
TOPICS = {"camera": "{source}/status", "action": "actions"}  # by the type of a message; all others are events


class Broker:
    kind, label = "mqtt", "the MQTT broker"

    def __init__(self, url: str, prefix: str) -> None:
        try:
            import paho.mqtt.client  # noqa: F401
        except ImportError:
            raise FootfallError("mqtt", "paho-mqtt is not installed", "Install footfall[mqtt]") from None
        self._url = split_url(url if "://" in url else f"mqtt://{url}", tuple(PORTS), self.label)
        if not re.fullmatch(r"[^+#$]{1,200}", prefix) or not prefix.isprintable():
            raise FootfallError("mqtt_prefix", "a topic cannot be empty or hold +, # or $", "Choose another")
        self._prefix, self._connected, self._cause = prefix.rstrip("/"), Event(), "it cannot be reached"
        self.identity = f"{self._url.hostname} {self._url.port} {prefix}"

    def open(self, client_id: str) -> None:
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion

        client = self._client = Client(CallbackAPIVersion.VERSION2, client_id)
        if self._url.username:
            client.username_pw_set(unquote(self._url.username), self._url.password and unquote(self._url.password))
        if self._url.scheme == "mqtts":
            client.tls_set()
        client.on_connect, client.on_disconnect = self._on_connect, lambda *_: self._connected.clear()
        client.will_set(f"{self._prefix}/available", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, LONGEST_RETRY_S)
        client.connect_async(self._url.hostname or "", self._url.port or PORTS[self._url.scheme], KEEPALIVE_S)
        client.loop_start()

    def send(self, text: str) -> None:
        message = json.loads(text)
        if not self._connected.wait(CONNECT_S):
            raise UndeliveredError(self._cause)
        topic = TOPICS.get(message["type"], "events").format(source=message["source"])
        if not self._publish(topic, text, retain=message["type"] == "camera", seconds=ANSWER_S):
            raise UndeliveredError("it does not answer")

    def close(self) -> None:
        # A broker sends the will only when a connection breaks.
        if self._connected.is_set():
            self._publish("available", "offline", retain=True, seconds=CONNECT_S)
        self._client.disconnect()
        self._client.loop_stop()

    def _publish(self, topic: str, text: str, retain: bool, seconds: float) -> bool:
        try:
            receipt = self._client.publish(f"{self._prefix}/{topic}", text, qos=1, retain=retain)
            receipt.wait_for_publish(seconds)
            return receipt.is_published()
        except (RuntimeError, ValueError):
            return False

    def _on_connect(self, client: Any, userdata: Any, flags: Any, reason: Any, properties: Any) -> None:
        self._cause = f"it refused the connection ({reason})" if reason.is_failure else "it cannot be reached"
        if not reason.is_failure:
            client.publish(f"{self._prefix}/available", "online", qos=1, retain=True)
            self._connected.set()
