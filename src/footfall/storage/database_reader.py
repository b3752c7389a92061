"""Read the database of a live run, which may still be going on."""

import hashlib
import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

from footfall.errors import FootfallError, check_format_version
from footfall.project import Site
from footfall.storage.database_rows import CAMERAS, DATABASE, VERSION, ActivityRow, Setup, TrackRow
from footfall.types import Footage, UnreliableInterval, merge_spans


@dataclass(frozen=True)
class StoredCamera:
    """All that the database holds about one camera."""

    footage: Footage
    setup: Setup | None  # None if it has never given a picture
    tracks: list[TrackRow]  # in order of person_id, then time
    activities: list[ActivityRow]  # those that have been published


def locate_database(folder: Path) -> tuple[Path, str | None] | None:
    """Return the folder of the live run that `folder` belongs to, or None if there is none.

    With it comes a camera's name if `folder` is that camera's, as shop/cameras/door is.
    """
    if (folder / DATABASE).is_file():
        return folder, None
    place = folder.resolve()
    if place.parent.name == CAMERAS and (place.parent.parent / DATABASE).is_file():
        return place.parent.parent, place.name
    return None


def check_version(connection: sqlite3.Connection, folder: Path) -> int:
    """Return the database's version, which is 0 if it has no tables yet. A later one is refused."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    check_format_version(folder, version, VERSION)
    return int(version)


def read_database(folder: Path, only: str | None = None) -> tuple[list[StoredCamera], list[Site], float]:
    """Return the cameras, or the `only` one, as they were at one moment; their sites; and the seconds of a time bin."""
    try:
        # Not read-only, as that could not undo a write that a kill cut short.
        with closing(sqlite3.connect(folder / DATABASE, timeout=30)) as sql:
            sql.execute("BEGIN")
            names = sql.execute("SELECT name FROM cameras ORDER BY name") if check_version(sql, folder) else ()
            cameras = [_camera(sql, name) for (name,) in list(names) if only in (None, name)]
            if cameras := [*cameras, *(one for one in _unseen(sql) if only in (None, one.footage.name))]:
                return *_with_sites(sql, cameras, folder), sql.execute("SELECT bin_s FROM run").fetchone()[0]
    except (sqlite3.Error, ValueError, KeyError, TypeError) as error:
        fix = "Check the disk, or restore it"
        raise FootfallError(folder / DATABASE, f"it cannot be read ({error})", fix) from None
    raise FootfallError(folder, "no camera has given a picture yet", "See what watch says about its cameras")


def _has_table(sql: sqlite3.Connection, name: str) -> bool:
    return bool(sql.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def _with_sites(
    sql: sqlite3.Connection, cameras: list[StoredCamera], folder: Path
) -> tuple[list[StoredCamera], list[Site]]:
    if not _has_table(sql, "doors"):
        return cameras, []
    site_of = dict(sql.execute("SELECT camera, site FROM camera_sites"))
    cameras = [replace(one, footage=replace(one.footage, site=site_of.get(one.footage.name))) for one in cameras]
    sites = []
    for name, hours, sales, from_here in sql.execute("SELECT * FROM sites ORDER BY name").fetchall():
        if any(one.footage.site == name for one in cameras):
            if sales and (near := (folder.resolve() / from_here).resolve()).is_file():
                sales = str(near)  # the project may have been moved or copied
            doors = sql.execute("SELECT camera, since, until FROM doors WHERE site = ?", (name,))
            sites.append(Site(name, hours, sales, {door: (since, until) for door, since, until in doors}))
    return cameras, sites


def _unseen(sql: sqlite3.Connection) -> list[StoredCamera]:
    """Return the cameras that have never given a picture, with all the time that they were watched as missing."""
    if not _has_table(sql, "unseen"):
        return []
    query = "SELECT name, timezone, start, end FROM unseen WHERE name NOT IN (SELECT name FROM cameras) ORDER BY name"
    cameras = []
    for name, timezone, start, end in sql.execute(query):
        span, clock = (0.0, round(end - start, 3)), datetime.fromtimestamp(round(start, 3), ZoneInfo(timezone))
        footage = Footage(name, *span, missing=(span,), digest=_digest(name, start, 0.0), clock=clock)
        cameras.append(StoredCamera(footage, None, [], []))
    return cameras


def _digest(name: str, epoch: float, start: float) -> str:
    return hashlib.sha256(f"{name} {epoch} {start}".encode()).hexdigest()[:16]


def _camera(sql: sqlite3.Connection, name: str) -> StoredCamera:
    def rows(query: str) -> sqlite3.Cursor:
        return sql.execute(query, (name,))

    camera = rows("SELECT epoch, timezone, width, height, start, end FROM cameras WHERE name = ?").fetchone()
    epoch, timezone, width, height, start, end = camera
    seen = merge_spans((max(a, start), b) for a, b in rows("SELECT start, end FROM seen WHERE source = ?") if b > start)
    unreliable = rows("SELECT start, end, cause FROM doubts WHERE source = ? ORDER BY start")
    footage = Footage(
        name,
        start,
        end,
        (width, height),
        missing=tuple((a, b) for (_, a), (b, _) in pairwise([(start, start), *seen, (end, end)]) if b > a),
        unreliable=tuple(UnreliableInterval(max(a, start), b, cause) for a, b, cause in unreliable if b > start),
        digest=_digest(name, epoch, start),
        view=next((jpeg for (jpeg,) in rows("SELECT jpeg FROM views WHERE source = ?")), None),
        clock=datetime.fromtimestamp(epoch, ZoneInfo(timezone)),
    )
    query = "SELECT person_id, observations, actions, thumbnail FROM tracks WHERE source = ? AND person_id IS NOT NULL"
    tracks = [TrackRow.parse(*row) for row in rows(f"{query} ORDER BY person_id, start")]
    activities = [ActivityRow(*row) for row in rows("SELECT * FROM activities WHERE source = ? AND state != 'pending'")]
    setup = Setup(**json.loads(rows("SELECT setup FROM setups WHERE source = ?").fetchone()[0]))
    return StoredCamera(footage, setup, tracks, activities)
