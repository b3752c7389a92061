"""Deliver the outbox to one receiver: in order, at least once, however long that takes.

A message that the receiver refuses is set aside, so that it holds up no other, and is offered again now and then.
"""

import json
import time
from collections.abc import Callable
from threading import Event
from typing import Any, Protocol

from footfall.live.backoff import BackOff
from footfall.live.plan import Note
from footfall.storage.database import Database

BATCH = 100
OFFER_AGAIN_S = 300.0
SUSPECT_S, MAX_SUSPECTS = 30.0, 10  # how long a message may fail before later ones are tried, and how many of those


class UndeliveredError(Exception):
    """The receiver takes no message for now. The cause is safe to show, and `wait_s` is how long it asks to be left."""

    def __init__(self, cause: str, wait_s: float = 0.0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s


class RejectedError(UndeliveredError):
    """The receiver is there, and the fault may be its own or this message's."""


class RefusedError(RejectedError):
    """The receiver will not take this message."""


class Sink(Protocol):
    kind: str
    label: str
    identity: str  # never shown

    def open(self, client_id: str) -> None: ...
    def send(self, text: str) -> None:
        """Returns once the receiver has it, or raises UndeliveredError."""

    def close(self) -> None: ...


class Callback:
    kind = label = identity = "output"

    def __init__(self, call: Callable[[dict[str, Any]], object]) -> None:
        self._call = call

    def open(self, client_id: str) -> None:
        pass

    def send(self, text: str) -> None:
        self._call(json.loads(text))

    def close(self) -> None:
        pass


class Publisher:
    def __init__(self, sink: Sink, database: Database, note: Note) -> None:
        self.sink, self.key = sink, database.digest(f"{sink.kind} {sink.identity}")
        self.delivered, self.cause = 0, ""
        self._database, self._note, self._back_off = database, note, BackOff()
        self._news, self._closing = Event(), Event()
        self._rejected_since: float | None = None  # of the message that is next
        self._quiet_until = self._offer_at = 0.0  # in monotonic time
        self._offered = 0  # the number of the last refused message that was offered again
        self._refusals: set[str] = set()  # the causes that have been told of

    @property
    def backlog(self) -> int:
        return self._database.backlog(self.key)

    @property
    def refused(self) -> int:
        return self._database.count_refused(self.key)

    def latest_refused(self) -> list[dict[str, str]]:
        """Return the id and the cause of the last few messages that were set aside."""
        rows = self._database.latest_refused(self.key)
        return [{"message_id": json.loads(text)["message_id"], "cause": cause} for text, cause in rows]

    def wake(self) -> None:
        self._news.set()

    def finish(self) -> None:
        """Have `run` try once more to deliver what is owed, and return."""
        self._closing.set()
        self.wake()

    def run(self) -> None:
        self.sink.open(f"footfall{self.key[:12]}")
        try:
            while not self._closing.is_set():
                self._news.clear()
                if not self._deliver():
                    self._closing.wait(max(self._back_off.next_wait(), self._quiet_until - time.monotonic()))
                elif not self._closing.is_set():
                    self._news.wait(max(self._offer_at - time.monotonic(), 0))
            if time.monotonic() >= self._quiet_until:
                self._deliver()
        finally:
            self.sink.close()

    def _deliver(self) -> bool:
        try:
            if time.monotonic() >= self._offer_at:
                self._offer_refused()
                self._offer_at = time.monotonic() + OFFER_AGAIN_S
            while owed := self._database.owed(self.key, BATCH):
                self._send_in_order(owed)
        except UndeliveredError as error:
            if str(error) != self.cause:
                self._note(f"{self.sink.label}: {error}. Its messages are kept until it takes them.")
            self.cause, self._quiet_until = str(error), time.monotonic() + error.wait_s
            if not isinstance(error, RejectedError):
                self._rejected_since = None
            return False
        return True

    def _send_in_order(self, owed: list[tuple[int, str]]) -> None:
        suspects: dict[int, str] = {}  # rejected, and known to be at fault only once a later message is taken
        for number, text in owed:
            try:
                self._send(text)
            except RefusedError as error:
                self._set_aside(suspects | {number: str(error)})
            except RejectedError as error:
                self._rejected_since = self._rejected_since or time.monotonic()
                suspects[number] = str(error)
                overdue = time.monotonic() - self._rejected_since >= SUSPECT_S
                if not overdue or len(suspects) > MAX_SUSPECTS or number == owed[-1][0]:
                    raise
                continue
            else:
                self._set_aside(suspects)
                self._database.mark_delivered(self.key, number)
                self.cause = ""
            suspects, self._rejected_since = {}, None

    def _offer_refused(self) -> None:
        """Give up after a few refusals in a row, as new messages wait meanwhile. The next turn goes on from there."""
        refusals = 0
        while batch := self._database.refused(self.key, self._offered, BATCH):
            for number, text in batch:
                try:
                    self._send(text)
                except RejectedError:
                    refusals += 1
                else:
                    self._database.drop_refused(self.key, number)
                    refusals = 0
                self._offered = number
                if refusals == MAX_SUSPECTS:
                    return
        self._offered = 0

    def _send(self, text: str) -> None:
        self.sink.send(text)
        if self.cause and self.cause not in self._refusals:
            self._note(f"{self.sink.label} takes messages again.")
        self.delivered, self.cause = self.delivered + 1, ""
        self._back_off.reset()

    def _set_aside(self, causes: dict[int, str]) -> None:
        for number, cause in causes.items():
            self._database.set_aside(self.key, number, cause)
            if cause not in self._refusals:
                self._note(
                    f"{self.sink.label} refused a message: {cause}. Refused messages are kept, shown in /health, "
                    f"and offered again every {OFFER_AGAIN_S / 60:g} minutes."
                )
            self._refusals.add(cause)
            self.cause = cause
