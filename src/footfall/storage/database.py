"""Write the database of a live run."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, astuple, replace
from itertools import count
from pathlib import Path
from threading import RLock
from typing import Any

from filelock import FileLock, Timeout

from footfall.errors import FootfallError
from footfall.storage.atomic import writing_to
from footfall.storage.database_reader import check_version
from footfall.storage.database_rows import (
    CAMERAS,
    DATABASE,
    TIME,
    ActivityRow,
    CameraRow,
    Changes,
    CrossingRow,
    upgrade_schema,
)
from footfall.storage.folder import is_result

BUSY_S = 30.0
HASH_ROUNDS = 20_000
DELETED_AT_ONCE = 500  # tracks, so that the cameras never wait long


class Database:
    """The database of a live run, open in the one process that writes to it. Any thread may call it."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder, self._connection, self._lock = folder, connection, RLock()

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """Begin a transaction, or join this thread's own. A `durable` one outlasts a power cut."""
        with self._lock, _explain_errors(self.folder):
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection

    def execute(self, query: str, *values: object) -> list[Any]:
        """Run one statement, and return its rows."""
        with self.transaction() as sql:
            return sql.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """Return the one value that a query selects."""
        return self.execute(query, *values)[0][0]

    def digest(self, address: str) -> str:
        """Return a hash by which to recognise an address in a later run, as the address may hold a password."""
        salt = self.value("SELECT salt FROM run")
        return hashlib.pbkdf2_hmac("sha256", address.encode(errors="replace"), salt.encode(), HASH_ROUNDS).hex()[:16]

    def alias(self, address: str, taken: Sequence[str]) -> str:
        """Return a name for a camera that was given none. It is the same in every run, unless it is `taken`."""
        digest, known = self.digest(address), dict(self.execute("SELECT digest, name FROM aliases"))
        if digest not in known or known[digest] in taken:
            used = {*taken, *known.values(), *self.cameras()}
            known[digest] = next(name for number in count(1) if (name := f"camera-{number}") not in used)
            self.execute("REPLACE INTO aliases VALUES (?, ?)", digest, known[digest])
        return known[digest]

    def set_bins(self, bin_s: float) -> None:
        self.execute("UPDATE run SET bin_s = ?", bin_s)

    def cameras(self) -> dict[str, CameraRow]:
        """Return the cameras that have ever given a picture, by name."""
        return {name: CameraRow(name, *rest) for name, *rest, _start in self.execute("SELECT * FROM cameras")}

    def unfinished(self, source: str) -> tuple[dict[str, bool], list[ActivityRow]]:
        """Return what a killed run left: tracks with no person_id, and activities that are not final.

        For each track's key, it says whether the track crosses a counting line.
        """
        keys = self.execute("SELECT key, crossings FROM tracks WHERE source = ? AND person_id IS NULL", source)
        query = "SELECT a.*, t.person_id FROM activities a JOIN tracks t ON key = track"
        rows = self.execute(f"{query} WHERE a.source = ? AND state != 'final'", source)
        # A pending row may be older than its person's number.
        found = [replace(ActivityRow(*row), person_id=person_id) for *row, person_id in rows]
        return {key: bool(crossed) for key, crossed in keys}, [replace(row, staff=bool(row.staff)) for row in found]

    def counted_since(self, source: str, start: float) -> tuple[Changes, list[CrossingRow]]:
        """Return a camera's activities and seen spans from about one of its seconds on, and its lines' crossings."""
        recent = "WHERE t.source = ? AND t.end >= ?"
        rows = self.execute(f"SELECT a.* FROM tracks t JOIN activities a ON key = track {recent}", source, start)
        seen = self.execute(f"SELECT start, end FROM seen t {recent}", source, start)
        crossed = self.execute(f"SELECT crossings FROM tracks t {recent} AND crossings NOT NULL", source, start)
        crossings = [CrossingRow(*one) for (own,) in crossed for one in json.loads(own)]
        return Changes(activities={row[0]: ActivityRow(*row) for row in rows}, seen=seen), crossings

    def save(self, camera: CameraRow, changes: Changes, person_ids: Mapping[str, int] | None = None) -> None:
        """Store a camera and its changes, all or none. `person_ids` are for stored tracks, by key."""
        name = camera.name
        if changes.setup:
            with writing_to(self.folder):
                (self.folder / CAMERAS / name).mkdir(parents=True, exist_ok=True)
        # What has been published must outlast a power cut. The rest need only outlast the process.
        with self.transaction(durable=bool(changes.messages)) as sql:
            # The last column of `cameras`, `start`, belongs to `delete_before`.
            start = self.value("SELECT coalesce(max(start), 0) FROM cameras WHERE name = ?", name)
            self._insert("cameras", *astuple(camera), start)
            if changes.setup:
                self._insert("setups", name, json.dumps(asdict(changes.setup)))
            if changes.view:
                self._insert("views", name, changes.view)
            sql.executemany("REPLACE INTO seen VALUES (?, ?, ?)", [(name, *span) for span in changes.seen])
            sql.executemany("REPLACE INTO doubts VALUES (?, ?, ?, ?)", [(name, *span) for span in changes.unreliable])
            for key, track in changes.tracks.items():
                sql.execute("DELETE FROM tracks WHERE key = ?", (key,))
                if track:
                    span, blob = track.observations[[0, -1], TIME].tolist(), track.observations.astype("<f8").tobytes()
                    actions, crossed = (
                        json.dumps(track.actions),
                        json.dumps(track.crossings) if track.crossings else None,
                    )
                    self._insert("tracks", key, name, track.person_id, *span, actions, track.thumbnail, blob, crossed)
            sql.executemany("UPDATE tracks SET person_id = ?2 WHERE key = ?1", list((person_ids or {}).items()))
            for key, activity in changes.activities.items():
                sql.execute("DELETE FROM activities WHERE id = ?", (key,))
                if activity:
                    self._insert("activities", *astuple(activity))
            self._post(changes.messages)

    def save_alerts(self, messages: Sequence[Mapping[str, object]]) -> None:
        """Store the messages of alerts, and with them which alerts are firing."""
        with self.transaction(durable=True):
            for message in messages:
                self.execute("DELETE FROM firing WHERE alert = ?", message["alert"])
                if message["state"] == "firing":
                    self._insert("firing", message["alert"], message["id"])
            self._post(messages)

    def firing_alerts(self, names: Sequence[str]) -> dict[str, str]:
        """Return the ids of those of this run's alerts that were left firing, by name. Any others are forgotten."""
        self.execute("DELETE FROM firing WHERE alert NOT IN (SELECT value FROM json_each(?))", json.dumps(names))
        return dict(self.execute("SELECT alert, id FROM firing"))

    def _post(self, messages: Sequence[Mapping[str, object]]) -> None:
        for message in messages:
            self.execute("INSERT INTO outbox (made, message) VALUES (?, ?)", time.time(), json.dumps(message))

    def _insert(self, table: str, *values: object) -> None:
        self.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", *values)

    def record_unseen(self, name: str, timezone: str, start: float, end: float) -> None:
        """Store that a camera which has never given a picture was watched between two Unix times."""
        with writing_to(self.folder):
            (self.folder / CAMERAS / name).mkdir(parents=True, exist_ok=True)
        query = "INSERT INTO unseen VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE SET end = max(end, ?4)"
        self.execute(query, name, timezone, start, end)

    def register_sinks(self, kinds: Mapping[str, str]) -> None:
        """Store this run's sinks, as kinds by key. A new one takes over the messages of any that it replaces."""
        with self.transaction():
            known = dict(self.execute("SELECT name, kind FROM receivers"))
            delivered = dict(self.execute("SELECT name, delivered FROM receivers"))
            latest = self.value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")
            for sink in kinds.keys() - known.keys():
                replaced = [old for old, kind in known.items() if kind == kinds[sink] and old not in kinds]
                position = min((delivered[old] for old in replaced), default=latest)
                self.execute("INSERT INTO receivers VALUES (?, ?, ?)", sink, kinds[sink], position)
                for old in replaced:
                    self.execute("DELETE FROM receivers WHERE name = ?", old)
                    self.execute("UPDATE OR REPLACE refused SET receiver = ? WHERE receiver = ?", sink, old)

    def clear_outbox(self) -> None:
        """Delete the messages that every sink has taken."""
        self.execute("DELETE FROM outbox WHERE number <= coalesce((SELECT min(delivered) FROM receivers), number)")

    def delete_before(self, unix_time: float) -> None:
        """Delete whatever had ended by then, with any message that is still undelivered."""
        for camera in self.cameras().values():
            limit = (camera.name, min(unix_time - camera.epoch, camera.end))
            query = "SELECT key FROM tracks WHERE source = ? AND end < ? LIMIT ?"
            while keys := self.execute(query, *limit, DELETED_AT_ONCE):
                with self.transaction() as sql:
                    sql.executemany("DELETE FROM activities WHERE track = ?", keys)
                    sql.executemany("DELETE FROM tracks WHERE key = ?", keys)
            # First, so that a reader never takes the deleted time for missing time.
            self.execute("UPDATE cameras SET start = max(start, ?2) WHERE name = ?1", *limit)
            self.execute("DELETE FROM seen WHERE source = ? AND end < ?", *limit)
            self.execute("DELETE FROM doubts WHERE source = ? AND end < ?", *limit)
        self.execute("DELETE FROM outbox WHERE made < ?", unix_time)
        self.execute("DELETE FROM refused WHERE made < ?", unix_time)
        self.execute("DELETE FROM unseen WHERE end < ?", unix_time)
        self.execute("UPDATE unseen SET start = max(start, ?)", unix_time)

    def close(self) -> None:
        with self._lock:
            # As one plain file, it can be copied, and read from a disk that is full or read-only.
            with suppress(sqlite3.Error):
                self._connection.execute("PRAGMA busy_timeout = 0")
                self._connection.execute("PRAGMA journal_mode = DELETE")
            self._connection.close()


@contextmanager
def writing_database(folder: Path) -> Iterator[Database]:
    """Open or create a folder's database, and lock out other writers until it closes or the process ends."""
    if folder.is_file():
        raise FootfallError(folder, "this is a file, and watch needs a folder", "Choose another folder")
    if is_result(folder):
        cause = "it holds a result of analyze, which the database of watch would hide"
        raise FootfallError(folder, cause, "Give watch a folder of its own with --out")
    with ExitStack() as held:
        with writing_to(folder), _explain_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(folder / ".lock", blocking=False))
            except Timeout:
                fix = "Stop that one, or choose another folder"
                raise FootfallError(folder, "another watch is writing to it", fix) from None
            connection = sqlite3.connect(
                folder / DATABASE, timeout=BUSY_S, isolation_level=None, check_same_thread=False
            )
            held.callback(connection.close)
            version = check_version(connection, folder)
            for setting in ("journal_mode = WAL", "secure_delete = ON", f"journal_size_limit = {16 << 20}"):
                connection.execute(f"PRAGMA {setting}")
            upgrade_schema(connection, version)
        yield held.enter_context(closing(Database(folder, connection)))


@contextmanager
def _explain_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        fix = "Free some disk space, or check the disk and the permissions, and start again. What was stored is whole"
        raise FootfallError(folder / DATABASE, f"it cannot be written ({error})", fix) from None
    except sqlite3.DatabaseError as error:
        fix = "Restore it, or use another folder"
        raise FootfallError(folder / DATABASE, f"it is damaged ({error})", fix) from None
