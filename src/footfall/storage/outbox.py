"""The stored messages of a live run, as one sink sees them."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from footfall.storage.database import Database

BATCH = 100  # messages that are read at a time
_UNDELIVERED = "FROM outbox WHERE number > (SELECT delivered FROM receivers WHERE name = ?)"
_REFUSED = "FROM refused WHERE receiver = ?"


@dataclass(frozen=True)
class Outbox:
    """The messages that one sink has yet to take, and those that it refused. Each has a number and a JSON text."""

    database: Database
    sink: str  # the key under which it is registered

    @property
    def backlog(self) -> int:
        """The number of undelivered messages."""
        return self.database.value(f"SELECT count(*) {_UNDELIVERED}", self.sink)

    @property
    def refused_count(self) -> int:
        return self.database.value(f"SELECT count(*) {_REFUSED}", self.sink)

    def undelivered(self) -> list[tuple[int, str]]:
        """Return the numbers and texts of the next messages."""
        return self.database.execute(f"SELECT number, message {_UNDELIVERED} ORDER BY number LIMIT ?", self.sink, BATCH)

    def mark_delivered(self, number: int) -> None:
        """Record that the sink needs no message up to this one."""
        self.database.execute("UPDATE receivers SET delivered = ? WHERE name = ?", number, self.sink)

    def set_aside(self, number: int, cause: str) -> None:
        """Move a message from the undelivered to the refused."""
        with self.database.transaction():
            query = "REPLACE INTO refused SELECT ?, number, made, message, ? FROM outbox WHERE number = ?"
            self.database.execute(query, self.sink, cause, number)
            self.mark_delivered(number)

    def refused(self, after: int) -> list[tuple[int, str]]:
        """Return the numbers and texts of the next refused messages after a number."""
        query = f"SELECT number, message {_REFUSED} AND number > ? ORDER BY number LIMIT ?"
        return self.database.execute(query, self.sink, after, BATCH)

    def latest_refused(self) -> list[dict[str, str]]:
        """Return the id and the cause of the last ten refused messages."""
        rows = self.database.execute(f"SELECT message, cause {_REFUSED} ORDER BY number DESC LIMIT 10", self.sink)
        return [{"message_id": json.loads(text)["message_id"], "cause": cause} for text, cause in rows]

    def retain(self, topics: Collection[str]) -> list[str]:
        """Record this run's retained topics, and return those of earlier runs that are not among them."""
        with self.database.transaction() as sql:
            sql.executemany("REPLACE INTO retained VALUES (?)", [(topic,) for topic in topics])
            return [topic for (topic,) in sql.execute("SELECT topic FROM retained") if topic not in topics]

    def drop_retained(self, topic: str) -> None:
        self.database.execute("DELETE FROM retained WHERE topic = ?", topic)

    def drop_refused(self, number: int) -> None:
        self.database.execute(f"DELETE {_REFUSED} AND number = ?", self.sink, number)
