"""What a sink is: a place that messages are delivered to.

To add one, subclass `Sink` in a module beside `mqtt_sink` and `webhook_sink`, give `ProjectConfig` its setting, and
make it in `_sinks` of `api/watch.py`. A `Publisher` does the ordering, the retries and the storage.
"""

import json
from collections.abc import Callable
from typing import Any

from footfall.live.numbers import Readings
from footfall.storage.outbox import Outbox


class UndeliveredError(Exception):
    """The sink takes no message for now. The cause is safe to show, and `wait_s` is how long it asks to be left."""

    def __init__(self, cause: str, wait_s: float = 0.0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s


class RejectedError(UndeliveredError):
    """The sink is there, and the fault may be its own or this message's."""


class RefusedError(RejectedError):
    """The sink will not take this message."""


class Sink:
    """A destination for messages. Its methods are all called on its publisher's thread."""

    kind: str  # a new sink takes over the undelivered messages of one of its kind that it replaces
    label: str  # its name in notes and metrics
    identity: str  # recognises it in a later run; never shown or stored
    shows_numbers = False  # whether it has `show`

    def open(self, client_id: str) -> None:
        """Prepare to send. `client_id` is the same in every run."""

    def send(self, text: str) -> None:
        """Deliver one message, as JSON. Return once it has been taken, or raise UndeliveredError."""
        raise NotImplementedError

    def show(self, readings: Readings, outbox: Outbox) -> None:
        """Bring the live numbers up to date, or raise UndeliveredError. They are never queued."""

    def close(self) -> None:
        """Release what `open` took."""


class CallbackSink(Sink):
    """Calls a function with each message, as a dict."""

    kind = label = identity = "output"

    def __init__(self, call: Callable[[dict[str, Any]], object]) -> None:
        self._call = call

    def send(self, text: str) -> None:
        self._call(json.loads(text))
