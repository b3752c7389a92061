"""The MQTT sink. Only MQTT 5 tells whether a message was accepted, so 3.1.1 is for brokers that lack it."""

import json
import math
import re
import time
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any
from urllib.parse import unquote

from footfall.errors import FootfallError
from footfall.live.addresses import split_url
from footfall.live.plan import Note
from footfall.live.sinks import RefusedError, RejectedError, Sink, UndeliveredError

try:
    from paho.mqtt.client import Client
    from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
except ImportError:
    raise FootfallError("mqtt", "paho-mqtt is not installed", "Install footfall[mqtt]") from None

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S, CONNECT_S, ANSWER_S, MAX_RETRY_S = 20, 2.0, 10.0, 8
TOPICS = {"camera": "{source}/status", "action": "actions"}  # by the type of a message; all others are events
UNSUPPORTED_VERSION = 0x84
BUSY = (0x89, 0x91, 0x96, 0x97)  # reason codes that say nothing of the message
UNEXPLAINED = (0x80, 0x83)  # those that give no cause
UNWANTED = (0x87, 0x90, 0x95, 0x99, 0x9A)  # those for which some brokers hang up


class _HungUpError(RejectedError):
    """The broker closed the connection in place of an answer."""


class MqttSink(Sink):
    """Publishes each message to a broker, under topics that begin with `prefix`."""

    kind, label = "mqtt", "the MQTT broker"

    def __init__(self, url: str, prefix: str, note: Note) -> None:
        self._url = split_url(url if "://" in url else f"mqtt://{url}", tuple(PORTS), self.label)
        if not re.fullmatch(r"[^+#$]{1,200}", prefix) or not prefix.isprintable():
            raise FootfallError("mqtt_prefix", "a topic cannot be empty or hold +, # or $", "Choose another")
        self._prefix, self._connected, self._cause = prefix.rstrip("/"), Event(), "it cannot be reached"
        self.identity = f"{self._url.hostname} {self._url.port} {prefix}"
        self._note, self._has_version_5, self._lacks_version_5 = note, True, Event()
        self._retained: dict[str, float] = {}  # the time of each camera's latest status

    def open(self, client_id: str) -> None:
        self._client_id = client_id
        # The id of a publish and the broker's answer, or None and the reason for which the connection ended.
        answers = self._answers = SimpleQueue[tuple[int | None, Any]]()
        protocol = MQTTProtocolVersion.MQTTv5 if self._has_version_5 else MQTTProtocolVersion.MQTTv311
        client = self._client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=protocol)
        if self._url.username:
            client.username_pw_set(unquote(self._url.username), self._url.password and unquote(self._url.password))
        if self._url.scheme == "mqtts":
            client.tls_set()
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish = lambda client, userdata, mid, reason, properties: answers.put((mid, reason))
        client.will_set(f"{self._prefix}/available", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, MAX_RETRY_S)
        client.connect_async(self._url.hostname or "", self._url.port or PORTS[self._url.scheme], KEEPALIVE_S)
        client.loop_start()

    def send(self, text: str) -> None:
        try:
            self._send(text)
        except _HungUpError:  # perhaps for the message before: Mosquitto 2.0.11 does so after each that it denies
            self._send(text)

    def _send(self, text: str) -> None:
        message = json.loads(text)
        if not self._connected.wait(CONNECT_S) and self._has_version_5 and self._lacks_version_5.is_set():
            self._note(f"{self.label} does not speak MQTT 5, so a message that it drops cannot be noticed.")
            self._has_version_5 = False
            self._reopen()
            self._connected.wait(CONNECT_S)
        if not self._connected.is_set():
            raise UndeliveredError(self._cause)
        topic = TOPICS.get(message["type"], "events").format(source=message["source"])
        # A status that was set aside must not replace a later one.
        retain = message["type"] == "camera" and message["time"] >= self._retained.get(topic, -math.inf)
        answered, reason = self._publish(topic, text, retain, ANSWER_S)
        if not answered:
            self._reopen()  # or the client would send it again by itself, and be hung up on for ever
            if reason is None:
                raise UndeliveredError("it does not answer")
            raise (RefusedError if reason.value in UNWANTED else _HungUpError)(f"it hung up ({reason})")
        if reason.is_failure:
            busy, unexplained = reason.value in BUSY, reason.value in UNEXPLAINED
            error = UndeliveredError if busy else RejectedError if unexplained else RefusedError
            raise error(f'it answered "{reason}" on {self._prefix}/{topic}')
        if retain:
            self._retained[topic] = message["time"]

    def close(self) -> None:
        # A broker sends the will only when a connection breaks.
        if self._connected.is_set():
            self._publish("available", "offline", retain=True, seconds=CONNECT_S)
        self._disconnect()

    def _disconnect(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()
        self._connected.clear()

    def _reopen(self) -> None:
        self._disconnect()
        self.open(self._client_id)

    def _publish(self, topic: str, text: str, retain: bool, seconds: float) -> tuple[bool, Any]:
        """Return whether the broker answered, and its reason code or that of its hanging up."""
        while not self._answers.empty():
            self._answers.get()
        deadline = time.monotonic() + seconds
        sent = self._client.publish(f"{self._prefix}/{topic}", text, qos=1, retain=retain).mid
        try:
            while True:
                mid, reason = self._answers.get(timeout=max(deadline - time.monotonic(), 0))
                if mid in (sent, None):
                    return mid == sent, reason
        except Empty:
            return False, None

    def _on_connect(self, client: Any, userdata: Any, flags: Any, reason: Any, properties: Any) -> None:
        self._cause = f"it refused the connection ({reason})" if reason.is_failure else "it cannot be reached"
        if reason.value == UNSUPPORTED_VERSION:
            self._lacks_version_5.set()
        if not reason.is_failure:
            client.publish(f"{self._prefix}/available", "online", qos=1, retain=True)
            self._connected.set()

    def _on_disconnect(self, client: Any, userdata: Any, flags: Any, reason: Any, properties: Any) -> None:
        self._connected.clear()
        self._answers.put((None, reason))
