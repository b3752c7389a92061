"""Deliver the outbox to one sink: in order, at least once, however long that takes.

A message that the sink refuses is set aside, so that it holds up no other, and is offered again now and then.
"""

import time
from collections.abc import Callable
from threading import Event

from footfall.live.backoff import BackOff
from footfall.live.numbers import Readings
from footfall.live.plan import Note
from footfall.live.sinks import RefusedError, RejectedError, Sink, UndeliveredError
from footfall.storage.database import Database
from footfall.storage.outbox import Outbox

RETRY_REFUSED_S = 300.0
SHOW_S = 1.0  # between two looks at whether a broker has restarted, and so may have lost the numbers
SUSPECT_S, MAX_SUSPECTS = 30.0, 10  # how long a message may fail before later ones are tried, and how many of those


class Publisher:
    """Sends one sink its messages, on a thread of its own."""

    def __init__(self, sink: Sink, database: Database, note: Note, readings: Callable[[], Readings] = dict) -> None:
        self.sink, self.outbox = sink, Outbox(database, database.digest(f"{sink.kind} {sink.identity}"))
        self.delivered, self.cause = 0, ""  # the cause is empty while the sink takes messages
        self._note, self._readings, self._back_off = note, readings, BackOff()
        self._wake, self._closing = Event(), Event()
        self._rejected_since: float | None = None  # of the message that is next
        self._quiet_until = self._retry_at = 0.0  # in monotonic time
        self._retried = 0  # the number of the last refused message that was offered again
        self._refusals: set[str] = set()  # the causes that have had a note

    def wake(self) -> None:
        """Tell `run` that new messages have been stored."""
        self._wake.set()

    def finish(self) -> None:
        """Have `run` try once more to deliver what is left, and return."""
        self._closing.set()
        self.wake()

    def run(self) -> None:
        """Deliver messages until `finish` is called."""
        self.sink.open(f"footfall{self.outbox.sink[:12]}")
        try:
            while not self._closing.is_set():
                self._wake.clear()
                if not self._deliver():
                    self._closing.wait(max(self._back_off.next_wait(), self._quiet_until - time.monotonic()))
                elif not self._closing.is_set():
                    self._wake.wait(SHOW_S if self.sink.shows_numbers else max(self._retry_at - time.monotonic(), 0))
            if time.monotonic() >= self._quiet_until:
                self._deliver()
        finally:
            self.sink.close()

    def _deliver(self) -> bool:
        """Send all that is waiting, and return whether that succeeded."""
        try:
            if time.monotonic() >= self._retry_at:
                self._retry_refused()
                self._retry_at = time.monotonic() + RETRY_REFUSED_S
            while True:
                self.sink.show(self._readings(), self.outbox)  # between batches, so that a backlog does not delay them
                if not (batch := self.outbox.undelivered()):
                    break
                self._send_in_order(batch)
        except UndeliveredError as error:
            if str(error) != self.cause:
                self._note(f"{self.sink.label}: {error}. Its messages are kept until it takes them.")
            self.cause, self._quiet_until = str(error), time.monotonic() + error.wait_s
            if not isinstance(error, RejectedError):
                self._rejected_since = None
            return False
        self._recover()
        return True

    def _send_in_order(self, batch: list[tuple[int, str]]) -> None:
        suspects: dict[int, str] = {}  # rejected, and known to be at fault only once a later message is taken
        for number, text in batch:
            try:
                self._send(text)
            except RefusedError as error:
                self._set_aside(suspects | {number: str(error)})
            except RejectedError as error:
                self._rejected_since = self._rejected_since or time.monotonic()
                suspects[number] = str(error)
                overdue = time.monotonic() - self._rejected_since >= SUSPECT_S
                if not overdue or len(suspects) > MAX_SUSPECTS or number == batch[-1][0]:
                    raise
                continue
            else:
                self._set_aside(suspects)
                self.outbox.mark_delivered(number)
                self.cause = ""
            suspects, self._rejected_since = {}, None

    def _retry_refused(self) -> None:
        """Send the refused messages again. As new ones wait meanwhile, a few refusals in a row end the turn."""
        refusals = 0
        while batch := self.outbox.refused(after=self._retried):
            for number, text in batch:
                try:
                    self._send(text)
                except RejectedError:
                    refusals += 1
                else:
                    self.outbox.drop_refused(number)
                    refusals = 0
                self._retried = number
                if refusals == MAX_SUSPECTS:
                    return
        self._retried = 0

    def _send(self, text: str) -> None:
        self.sink.send(text)
        self._recover()
        self.delivered, self.cause = self.delivered + 1, ""

    def _recover(self) -> None:
        if self.cause and self.cause not in self._refusals:
            self._note(f"{self.sink.label} takes messages again.")
            self.cause = ""
        self._back_off.reset()

    def _set_aside(self, causes: dict[int, str]) -> None:
        for number, cause in causes.items():
            self.outbox.set_aside(number, cause)
            if cause not in self._refusals:
                fate = f"kept, shown in /health, and offered again every {RETRY_REFUSED_S / 60:g} minutes"
                self._note(f"{self.sink.label} refused a message: {cause}. Refused messages are {fate}.")
            self._refusals.add(cause)
            self.cause = cause
