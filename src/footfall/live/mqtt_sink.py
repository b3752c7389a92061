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
from footfall.live.messages import number_message
from footfall.live.numbers import Readings
from footfall.live.plan import Note
from footfall.live.retained_topics import discovery_messages, number_topic
from footfall.live.sinks import RefusedError, RejectedError, Sink, UndeliveredError
from footfall.storage.outbox import Outbox

try:
    from paho.mqtt.client import Client
    from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
except ImportError:
    raise FootfallError("mqtt", "paho-mqtt is not installed", "Install footfall[mqtt]") from None

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE_S, CONNECT_S, ANSWER_S, MAX_RETRY_S = 20, 2.0, 10.0, 8
TOPICS = {"camera": "{source}/status", "action": "actions", "alert": "alerts"}  # by type; all others are events
UNSUPPORTED_VERSION = 0x84
BUSY = (0x89, 0x91, 0x96, 0x97)  # reason codes that say nothing of the message
UNEXPLAINED = (0x80, 0x83)  # those that give no cause
UNWANTED = (0x87, 0x90, 0x95, 0x99, 0x9A)  # those for which some brokers hang up


class _HungUpError(RejectedError):
    """The broker closed the connection in place of an answer."""


class MqttSink(Sink):
    """Publishes each message and each live number to a broker, under topics that begin with `prefix`.

    With a `discovery_prefix`, it also announces the numbers to Home Assistant.
    """

    kind, label, shows_numbers = "mqtt", "the MQTT broker", True

    def __init__(self, url: str, prefix: str, note: Note, discovery_prefix: str = "") -> None:
        self._url = split_url(url if "://" in url else f"mqtt://{url}", tuple(PORTS), self.label)
        for setting, topic in (("mqtt_prefix", prefix), ("discovery_prefix", discovery_prefix or prefix)):
            if not re.fullmatch(r"[^+#$]{1,200}", topic) or not topic.isprintable():
                raise FootfallError(setting, "a topic cannot be empty or hold +, # or $", "Choose another")
        self._prefix, self._connected, self._cause = prefix.rstrip("/"), Event(), "it cannot be reached"
        self.identity = f"{self._url.hostname} {self._url.port} {prefix}"
        self._note, self._has_version_5, self._lacks_version_5 = note, True, Event()
        self._retained: dict[str, float] = {}  # the time of each camera's latest status
        self._discovery_prefix = discovery_prefix.rstrip("/")
        self._shown: Readings = {}  # on this connection
        self._reconnected, self._refused = Event(), set[str]()  # the latter has kinds of retained topic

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
        message = json.loads(text)
        topic = TOPICS.get(message["type"], "events").format(source=message["source"])
        # A status that was set aside must not replace a later one.
        retain = message["type"] == "camera" and message["time"] >= self._retained.get(topic, -math.inf)
        self._send(f"{self._prefix}/{topic}", text, retain)
        if retain:
            self._retained[topic] = message["time"]

    def show(self, readings: Readings, outbox: Outbox) -> None:
        self._await_connection()
        if self._reconnected.is_set():  # the broker may have lost what it retained
            self._reconnected.clear()
            self._shown = {}
        if readings and not self._shown:
            self._announce(readings, outbox)
        for key, reading in readings.items():
            if self._shown.get(key) != reading:
                self._retain("live numbers", number_topic(self._prefix, key), json.dumps(number_message(key, reading)))
                self._shown[key] = reading

    def _announce(self, readings: Readings, outbox: Outbox) -> None:
        """Send the discovery messages, and delete the topics of numbers that only an earlier run had."""
        discovery = discovery_messages(self._discovery_prefix, self._prefix, readings) if self._discovery_prefix else {}
        for topic in outbox.retain({*discovery, *(number_topic(self._prefix, key) for key in readings)}):
            self._retain("the removal of old numbers", topic, "")
            outbox.drop_retained(topic)
        for topic, text in discovery.items():
            self._retain("Home Assistant's discovery", topic, text)

    def _retain(self, kind: str, topic: str, text: str) -> None:
        """Publish a retained message. One refusal ends its `kind`, as some brokers hang up on each."""
        try:
            if kind not in self._refused:
                self._send(topic, text, retain=True)
        except RejectedError as error:
            self._refused.add(kind)
            self._note(f"{self.label} refused {kind}: {error}. If you want that, allow it and start watch again.")

    def _send(self, topic: str, text: str, retain: bool) -> None:
        try:
            self._send_once(topic, text, retain)
        except _HungUpError:  # perhaps for the message before: Mosquitto 2.0.11 does so after each that it denies
            self._send_once(topic, text, retain)

    def _await_connection(self) -> None:
        if not self._connected.wait(CONNECT_S) and self._has_version_5 and self._lacks_version_5.is_set():
            self._note(f"{self.label} does not speak MQTT 5, so a message that it drops cannot be noticed.")
            self._has_version_5 = False
            self._reopen()
            self._connected.wait(CONNECT_S)
        if not self._connected.is_set():
            raise UndeliveredError(self._cause)

    def _send_once(self, topic: str, text: str, retain: bool) -> None:
        self._await_connection()
        answered, reason = self._publish(topic, text, retain, ANSWER_S)
        if not answered:
            self._reopen()  # or the client would send it again by itself, and be hung up on for ever
            if reason is None:
                raise UndeliveredError("it does not answer")
            raise (RefusedError if reason.value in UNWANTED else _HungUpError)(f"it hung up ({reason})")
        if reason.is_failure:
            busy, unexplained = reason.value in BUSY, reason.value in UNEXPLAINED
            error = UndeliveredError if busy else RejectedError if unexplained else RefusedError
            raise error(f'it answered "{reason}" on {topic}')

    def close(self) -> None:
        # A broker sends the will only when a connection breaks.
        if self._connected.is_set():
            self._publish(f"{self._prefix}/available", "offline", retain=True, seconds=CONNECT_S)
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
        sent = self._client.publish(topic, text, qos=1, retain=retain).mid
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
            self._reconnected.set()
            self._connected.set()

    def _on_disconnect(self, client: Any, userdata: Any, flags: Any, reason: Any, properties: Any) -> None:
        self._connected.clear()
        self._answers.put((None, reason))
