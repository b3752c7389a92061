"""The database of a live run, as the one process that writes to it sees it. Any thread may call it."""

import hashlib
import json
import secrets
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, astuple, fields, replace
from itertools import count
from pathlib import Path
from threading import RLock

from filelock import FileLock, Timeout

from footfall.errors import FootfallError
from footfall.storage.atomic import writing_to
from footfall.storage.database_reader import check_version
from footfall.storage.database_rows import (
    ADDED_SCHEMA,
    CAMERAS,
    DATABASE,
    SCHEMA,
    VERSION,
    ActivityRow,
    CameraRow,
    Changes,
    packed,
)
from footfall.storage.folder import is_result

BUSY_S = 30.0
HASH_ROUNDS = 20_000
DELETED_AT_ONCE = 500  # tracks, so that the cameras never wait long
_CAMERA_COLUMNS = [one.name for one in fields(CameraRow)]


class Database:
    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self._folder, self._connection, self._lock = folder, connection, RLock()

    def digest(self, address: str) -> str:
        """Recognises an address in a later run without storing it, as it may hold a password."""
        with self._transaction() as sql:
            (salt,) = sql.execute("SELECT salt FROM run").fetchone()
        return hashlib.pbkdf2_hmac("sha256", address.encode(errors="replace"), salt.encode(), HASH_ROUNDS).hex()[:16]

    def alias(self, address: str, taken: Sequence[str]) -> str:
        """A name for a camera that was given none, which is the same in every run."""
        digest = self.digest(address)
        with self._transaction() as sql:
            known = dict(sql.execute("SELECT digest, name FROM aliases").fetchall())
            if digest not in known or known[digest] in taken:
                used = {*taken, *known.values(), *self.cameras()}
                known[digest] = next(name for number in count(1) if (name := f"camera-{number}") not in used)
                sql.execute("REPLACE INTO aliases VALUES (?, ?)", (digest, known[digest]))
        return str(known[digest])

    def set_bins(self, bin_s: float) -> None:
        with self._transaction() as sql:
            sql.execute("UPDATE run SET bin_s = ?", (bin_s,))

    def cameras(self) -> dict[str, CameraRow]:
        with self._transaction() as sql:
            return {row[0]: CameraRow(*row) for row in sql.execute(f"SELECT {', '.join(_CAMERA_COLUMNS)} FROM cameras")}

    def unfinished(self, source: str) -> tuple[list[str], list[ActivityRow]]:
        """What a run that was killed left: the tracks with no person_id, and the activities that are not final."""
        with self._transaction() as sql:
            keys = sql.execute("SELECT key FROM tracks WHERE source = ? AND person_id IS NULL", (source,)).fetchall()
            query = "SELECT a.*, t.person_id FROM activities a JOIN tracks t ON key = track"
            rows = sql.execute(f"{query} WHERE a.source = ? AND state != 'final'", (source,)).fetchall()
        # A pending row may be older than its person's number.
        found = [replace(ActivityRow(*row), person_id=person_id) for *row, person_id in rows]
        return [key for (key,) in keys], [replace(row, staff=bool(row.staff)) for row in found]

    def save(self, camera: CameraRow, changes: Changes, numbers: Mapping[str, int] | None = None) -> None:
        """`numbers` are person_ids for tracks that are already stored."""
        name, updates = camera.name, ", ".join(f"{column} = excluded.{column}" for column in _CAMERA_COLUMNS[1:])
        if changes.setup:
            with writing_to(self._folder):
                (self._folder / CAMERAS / name).mkdir(parents=True, exist_ok=True)
        # What has been published must outlast a power cut. The rest need only outlast the process.
        with self._transaction(durable=bool(changes.messages)) as sql:
            sql.execute(
                f"INSERT INTO cameras ({', '.join(_CAMERA_COLUMNS)}) VALUES ({_marks(len(_CAMERA_COLUMNS))}) "
                f"ON CONFLICT (name) DO UPDATE SET {updates}",
                astuple(camera),
            )
            if changes.setup:
                sql.execute("REPLACE INTO setups VALUES (?, ?)", (name, json.dumps(asdict(changes.setup))))
            if changes.view:
                sql.execute("REPLACE INTO views VALUES (?, ?)", (name, changes.view))
            sql.executemany("REPLACE INTO seen VALUES (?, ?, ?)", [(name, *span) for span in changes.seen])
            sql.executemany("REPLACE INTO doubts VALUES (?, ?, ?, ?)", [(name, *doubt) for doubt in changes.unreliable])
            for key, track in changes.tracks.items():
                sql.execute("DELETE FROM tracks WHERE key = ?", (key,))
                if track:
                    span, rows = track.observations[[0, -1], 0].tolist(), packed(track.observations)
                    values = (key, name, track.person_id, *span, json.dumps(track.actions), track.thumbnail, rows)
                    sql.execute(f"INSERT INTO tracks VALUES ({_marks(len(values))})", values)
            sql.executemany("UPDATE tracks SET person_id = ?2 WHERE key = ?1", list((numbers or {}).items()))
            for key, activity in changes.activities.items():
                sql.execute("DELETE FROM activities WHERE id = ?", (key,))
                if activity:
                    sql.execute(f"INSERT INTO activities VALUES ({_marks(len(fields(activity)))})", astuple(activity))
            messages = [(time.time(), json.dumps(message)) for message in changes.messages]
            sql.executemany("INSERT INTO outbox (made, message) VALUES (?, ?)", messages)

    def record_unseen(self, name: str, timezone: str, start: float, end: float) -> None:
        """Store that a camera which has never given a picture was watched between two Unix times."""
        with writing_to(self._folder):
            (self._folder / CAMERAS / name).mkdir(parents=True, exist_ok=True)
        with self._transaction() as sql:
            query = "INSERT INTO unseen VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE SET end = max(end, ?4)"
            sql.execute(query, (name, timezone, start, end))

    def enrol(self, receivers: Mapping[str, str]) -> None:
        """Each is a name and a kind. A new one takes over what is owed to any of its kind that it replaces."""
        with self._transaction() as sql:
            known = sql.execute("SELECT name, kind, delivered FROM receivers").fetchall()
            (latest,) = sql.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()
            for name in receivers.keys() - {row[0] for row in known}:
                replaced = [row for row in known if row[1] == receivers[name] and row[0] not in receivers]
                delivered = min((row[2] for row in replaced), default=latest)
                sql.execute("INSERT INTO receivers VALUES (?, ?, ?)", (name, receivers[name], delivered))
                for earlier, *_ in replaced:
                    sql.execute("DELETE FROM receivers WHERE name = ?", (earlier,))
                    sql.execute("UPDATE OR REPLACE refused SET receiver = ? WHERE receiver = ?", (name, earlier))

    def owed(self, receiver: str, most: int) -> list[tuple[int, str]]:
        """The numbers and texts of the next messages."""
        with self._transaction() as sql:
            return sql.execute(f"SELECT number, message {_OWED} ORDER BY number LIMIT ?", (receiver, most)).fetchall()

    def backlog(self, receiver: str) -> int:
        with self._transaction() as sql:
            return int(sql.execute(f"SELECT count(*) {_OWED}", (receiver,)).fetchone()[0])

    def mark_delivered(self, receiver: str, number: int) -> None:
        with self._transaction() as sql:
            sql.execute("UPDATE receivers SET delivered = ? WHERE name = ?", (number, receiver))

    def set_aside(self, receiver: str, number: int, cause: str) -> None:
        """Move a message from what a receiver is owed to what it has refused."""
        with self._transaction() as sql:
            query = "REPLACE INTO refused SELECT ?, number, made, message, ? FROM outbox WHERE number = ?"
            sql.execute(query, (receiver, cause, number))
            self.mark_delivered(receiver, number)

    def refused(self, receiver: str, after: int, most: int) -> list[tuple[int, str]]:
        """Return the numbers and texts of the messages set aside, from after a number."""
        with self._transaction() as sql:
            query = f"SELECT number, message {_REFUSED} AND number > ? ORDER BY number LIMIT ?"
            return sql.execute(query, (receiver, after, most)).fetchall()

    def latest_refused(self, receiver: str) -> list[tuple[str, str]]:
        """Return the texts and causes of the last ten messages set aside."""
        with self._transaction() as sql:
            query = f"SELECT message, cause {_REFUSED} ORDER BY number DESC LIMIT 10"
            return sql.execute(query, (receiver,)).fetchall()

    def count_refused(self, receiver: str) -> int:
        with self._transaction() as sql:
            return int(sql.execute(f"SELECT count(*) {_REFUSED}", (receiver,)).fetchone()[0])

    def drop_refused(self, receiver: str, number: int) -> None:
        with self._transaction() as sql:
            sql.execute(f"DELETE {_REFUSED} AND number = ?", (receiver, number))

    def clear_outbox(self) -> None:
        """Of what every receiver has."""
        with self._transaction() as sql:
            sql.execute("DELETE FROM outbox WHERE number <= coalesce((SELECT min(delivered) FROM receivers), number)")

    def forget(self, before: float) -> None:
        """Delete whatever had ended by a Unix time, with any message that is still undelivered."""
        for camera in self.cameras().values():
            limit = (camera.name, min(before - camera.epoch, camera.end))
            while self._forget_people(*limit):
                pass
            with self._transaction() as sql:
                sql.execute("UPDATE cameras SET start = max(start, ?2) WHERE name = ?1", limit)
                sql.execute("DELETE FROM seen WHERE source = ? AND end < ?", limit)
                sql.execute("DELETE FROM doubts WHERE source = ? AND end < ?", limit)
        with self._transaction() as sql:
            sql.execute("DELETE FROM outbox WHERE made < ?", (before,))
            sql.execute("DELETE FROM refused WHERE made < ?", (before,))
            sql.execute("DELETE FROM unseen WHERE end < ?", (before,))
            sql.execute("UPDATE unseen SET start = max(start, ?)", (before,))

    def _forget_people(self, source: str, before: float) -> bool:
        with self._transaction() as sql:
            query = "SELECT key FROM tracks WHERE source = ? AND end < ? LIMIT ?"
            keys = sql.execute(query, (source, before, DELETED_AT_ONCE)).fetchall()
            sql.executemany("DELETE FROM activities WHERE track = ?", keys)
            sql.executemany("DELETE FROM tracks WHERE key = ?", keys)
        return bool(keys)

    def close(self) -> None:
        with self._lock:
            # As one plain file, it can be copied, and read from a disk that is full or read-only.
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA busy_timeout = 0")
                self._connection.execute("PRAGMA journal_mode = DELETE")
            self._connection.close()

    @contextmanager
    def _transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, _explained(self._folder):
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection


_OWED = "FROM outbox WHERE number > (SELECT delivered FROM receivers WHERE name = ?)"
_REFUSED = "FROM refused WHERE receiver = ?"


@contextmanager
def writing_database(folder: Path) -> Iterator[Database]:
    """The lock is the operating system's, so it ends with the process however that ends."""
    if folder.is_file() or (is_result(folder) and not (folder / DATABASE).exists()):
        cause = "this is a file, and watch needs a folder" if folder.is_file() else "it holds a result of analyze"
        raise FootfallError(folder, cause, "Choose another folder")
    with ExitStack() as held:
        with writing_to(folder), _explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(folder / ".lock", blocking=False))
            except Timeout:
                fix = "Stop that one, or choose another folder"
                raise FootfallError(folder, "another watch is writing to it", fix) from None
            connection = sqlite3.connect(folder / DATABASE, BUSY_S, isolation_level=None, check_same_thread=False)
            held.callback(connection.close)
            _set_up(connection, folder)
        yield held.enter_context(closing(Database(folder, connection)))


def _set_up(connection: sqlite3.Connection, folder: Path) -> None:
    version = check_version(connection, folder)
    for setting in ("journal_mode = WAL", "secure_delete = ON", f"journal_size_limit = {16 << 20}"):
        connection.execute(f"PRAGMA {setting}")
    if not version:
        first_row = f"INSERT INTO run VALUES ('{secrets.token_hex(16)}', 900)"
        connection.executescript(f"BEGIN; {SCHEMA} {first_row}; PRAGMA user_version = {VERSION}; COMMIT")
    if version == 1:
        connection.executescript("BEGIN; ALTER TABLE activities ADD origin TEXT; PRAGMA user_version = 2; COMMIT")
    connection.executescript(ADDED_SCHEMA)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        fix = "Free some disk space, or check the disk and the permissions, and start again. What was stored is whole"
        raise FootfallError(folder / DATABASE, f"it cannot be written ({error})", fix) from None
    except sqlite3.DatabaseError as error:
        raise FootfallError(
            folder / DATABASE, f"it is damaged ({error})", "Restore it, or use another folder"
        ) from None


def _marks(columns: int) -> str:
    return ", ".join("?" * columns)
