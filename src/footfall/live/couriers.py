"""Deliver the outbox to one receiver: in order, at least once, however long that takes."""

import json
from collections.abc import Callable
from threading import Event
from typing import Any, Protocol

from footfall.live.backing_off import BackOff
from footfall.live.plans import Note
from footfall.storage.database import Database

BATCH = 100


class UndeliveredError(Exception):
    """With a cause that is safe to show."""


class Outlet(Protocol):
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


class Courier:
    def __init__(self, outlet: Outlet, database: Database, note: Note) -> None:
        self.outlet, self.key = outlet, database.digest(f"{outlet.kind} {outlet.identity}")
        self.delivered, self.cause = 0, ""
        self._database, self._note, self._back_off = database, note, BackOff()
        self._news, self._closing = Event(), Event()

    @property
    def backlog(self) -> int:
        return self._database.backlog(self.key)

    def wake(self) -> None:
        self._news.set()

    def finish(self) -> None:
        """Have `run` try once more to deliver what is owed, and return."""
        self._closing.set()
        self.wake()

    def run(self) -> None:
        self.outlet.open(f"footfall{self.key[:12]}")
        try:
            while not self._closing.is_set():
                self._news.clear()
                if not self._deliver():
                    self._closing.wait(self._back_off.next_wait())
                elif not self._closing.is_set():
                    self._news.wait()
            self._deliver()
        finally:
            self.outlet.close()

    def _deliver(self) -> bool:
        try:
            while owed := self._database.owed(self.key, BATCH):
                for number, text in owed:
                    self.outlet.send(text)
                    self._database.mark_delivered(self.key, number)
                    if self.cause:
                        self._note(f"{self.outlet.label} takes messages again.")
                    self.delivered, self.cause = self.delivered + 1, ""
                    self._back_off.reset()
        except UndeliveredError as error:
            if str(error) != self.cause:
                self._note(f"{self.outlet.label}: {error}. Its messages are kept until it takes them.")
            self.cause = str(error)
            return False
        return True
