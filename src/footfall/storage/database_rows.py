"""The tables of a live run's database, and the types of their rows."""

import json
import secrets
import sqlite3
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from footfall.types import Floats, Origin, Span, UnreliableInterval

DATABASE, CAMERAS, VERSION = "footfall.sqlite", "cameras", 2
TIME, BOX, FEET, TRACK_COLUMNS = 0, slice(1, 5), slice(5, 7), 7  # the columns of a track's observations

# In the tables, `receivers` are sinks, `doubts` are unreliable intervals, and `source` is a camera's name.
SCHEMA = """
CREATE TABLE run (salt TEXT NOT NULL, bin_s REAL NOT NULL);
CREATE TABLE aliases (digest TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE cameras (
    name TEXT PRIMARY KEY, epoch REAL NOT NULL, timezone TEXT NOT NULL, width INTEGER NOT NULL,
    height INTEGER NOT NULL, end REAL NOT NULL, people INTEGER NOT NULL, recording TEXT NOT NULL,
    recording_start REAL NOT NULL, online INTEGER NOT NULL, start REAL NOT NULL DEFAULT 0
);
CREATE TABLE setups (source TEXT PRIMARY KEY, setup TEXT NOT NULL);
CREATE TABLE views (source TEXT PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE seen (source TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL, PRIMARY KEY (source, start));
CREATE TABLE doubts (
    source TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL, cause TEXT NOT NULL, PRIMARY KEY (source, start)
);
CREATE TABLE tracks (
    key TEXT PRIMARY KEY, source TEXT NOT NULL, person_id INTEGER, start REAL NOT NULL, end REAL NOT NULL,
    actions TEXT NOT NULL, thumbnail BLOB NOT NULL, observations BLOB NOT NULL, crossings TEXT
);
CREATE INDEX tracks_by_end ON tracks (source, end);
CREATE INDEX unnumbered_tracks ON tracks (source) WHERE person_id IS NULL;
CREATE TABLE activities (
    id TEXT PRIMARY KEY, source TEXT NOT NULL, track TEXT NOT NULL, person_id INTEGER, activity TEXT NOT NULL,
    start REAL NOT NULL, end REAL NOT NULL, time REAL NOT NULL, zone TEXT, confidence REAL NOT NULL,
    staff INTEGER NOT NULL, state TEXT NOT NULL, revision INTEGER NOT NULL, origin TEXT
);
CREATE INDEX activities_by_track ON activities (track);
CREATE INDEX unfinished_activities ON activities (source) WHERE state != 'final';
CREATE TABLE outbox (number INTEGER PRIMARY KEY AUTOINCREMENT, made REAL NOT NULL, message TEXT NOT NULL);
CREATE TABLE receivers (name TEXT PRIMARY KEY, kind TEXT NOT NULL, delivered INTEGER NOT NULL);
"""

# These came later. They are made when a database is opened for writing, and a reader may find none.
ADDED_SCHEMA = """
CREATE TABLE IF NOT EXISTS refused (
    receiver TEXT NOT NULL, number INTEGER NOT NULL, made REAL NOT NULL, message TEXT NOT NULL, cause TEXT NOT NULL,
    PRIMARY KEY (receiver, number)
);
CREATE TABLE IF NOT EXISTS unseen (
    name TEXT PRIMARY KEY, timezone TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS sites (name TEXT PRIMARY KEY, hours TEXT, sales TEXT, sales_from_here TEXT);
CREATE TABLE IF NOT EXISTS camera_sites (camera TEXT PRIMARY KEY, site TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS doors (
    site TEXT NOT NULL, camera TEXT NOT NULL, since REAL, until REAL, PRIMARY KEY (site, camera)
);
CREATE TABLE IF NOT EXISTS firing (alert TEXT PRIMARY KEY, id TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS retained (topic TEXT PRIMARY KEY);
"""


def upgrade_schema(connection: sqlite3.Connection, version: int) -> None:
    """Bring a database from `version` to the present one. Version 0 has no tables yet."""
    if not version:
        first_row = f"INSERT INTO run VALUES ('{secrets.token_hex(16)}', 900)"
        connection.executescript(f"BEGIN; {SCHEMA} {first_row}; PRAGMA user_version = {VERSION}; COMMIT")
    if version == 1:
        columns = "ALTER TABLE activities ADD origin TEXT; ALTER TABLE tracks ADD crossings TEXT"
        connection.executescript(f"BEGIN; {columns}; PRAGMA user_version = 2; COMMIT")
    connection.executescript(ADDED_SCHEMA)


class ActionRow(NamedTuple):
    """A span of one body action. A track stores its actions as JSON, each as a list in this order."""

    action: str
    start: float
    end: float
    confidence: float


class CrossingRow(NamedTuple):
    """A crossing of a counting line. A track stores its own as JSON, for the day's totals after a restart."""

    line: str
    direction: str  # "in" or "out"
    time: float


@dataclass
class CameraRow:
    """A camera's timeline and counters, which outlast a run."""

    name: str
    epoch: float  # the Unix time of the first frame ever, which is time 0
    timezone: str
    width: int  # of that frame; every place is scaled to it
    height: int
    end: float = 0.0  # how far it has been watched, whether or not it gave pictures
    people: int = 0  # the last person_id
    recording: str = ""  # where a file stands in for the camera: its fingerprint, and the time at which it began
    recording_start: float = 0.0
    online: bool = False  # by the last message about it


@dataclass(frozen=True)
class Setup:
    """The scene and the names of the activities and actions that a camera was last watched with, and its notes."""

    scene: dict[str, object]
    activities: tuple[str, ...]
    actions: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class TrackRow:
    """A person's track, or one part of a very long one."""

    person_id: int | None  # None until they are sure to be someone
    observations: Floats  # (n, 7): TIME in seconds, BOX as left, top, right and bottom, and FEET as x and y
    actions: tuple[ActionRow, ...]
    thumbnail: bytes
    crossings: tuple[CrossingRow, ...] = ()
    final: bool = False  # whether it is being stored for the last time

    @classmethod
    def parse(cls, person_id: int, observations: bytes, actions: str, thumbnail: bytes) -> TrackRow:
        """Return the track that these stored columns hold."""
        rows = np.frombuffer(observations, "<f8").reshape(-1, TRACK_COLUMNS)
        return cls(person_id, rows, tuple(ActionRow(*action) for action in json.loads(actions)), thumbnail)


@dataclass(frozen=True)
class ActivityRow:
    """An activity, with its fields in the order of the table's columns. Times are the camera's seconds."""

    id: str
    source: str
    track: str  # its key
    person_id: int | None
    activity: str
    start: float
    end: float
    time: float
    zone: str | None
    confidence: float
    staff: bool
    state: Literal["pending", "open", "final"] = "pending"  # not yet published; published; never to change again
    revision: int = 0  # the number of messages about it
    origin: Origin | None = None  # version 1 did not record it


@dataclass
class Changes:
    """What one transaction stores about one camera. None deletes a row."""

    tracks: dict[str, TrackRow | None] = field(default_factory=dict)  # by key
    activities: dict[str, ActivityRow | None] = field(default_factory=dict)
    messages: list[dict[str, object]] = field(default_factory=list)
    seen: list[Span] = field(default_factory=list)  # a span with a known start replaces that span
    unreliable: list[UnreliableInterval] = field(default_factory=list)
    setup: Setup | None = None
    view: bytes | None = None
