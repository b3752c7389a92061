"""Store which site each live camera is at, so that the folder opens with the same site tables as a batch."""

from pathlib import Path

from footfall.project import Project
from footfall.storage.database import Database


def save_sites(database: Database, project: Project, now: float) -> None:
    """Store the sites of a run that begins at the Unix time `now`. A camera that it lacks keeps its earlier site.

    A door is in service, and so may be down, from the first run that has it until the first that does not.
    """
    doors = {(one.site, one.name) for one in project.cameras if one.site and one.scene.of_kind("entrance")}
    with database.transaction() as sql:
        for camera in project.cameras:
            sql.execute("DELETE FROM camera_sites WHERE camera = ?", (camera.name,))
            if camera.site:
                site = project.site(camera.site)
                sql.execute("INSERT INTO camera_sites VALUES (?, ?)", (camera.name, site.name))
                sales = _both_paths(Path(site.sales), database.folder) if site.sales else (None, None)
                sql.execute("REPLACE INTO sites VALUES (?, ?, ?, ?)", (site.name, site.hours, *sales))
        earlier = set(sql.execute("SELECT site, camera FROM doors"))
        seen_before = database.cameras()
        for name, door in doors:
            joins_late = door not in seen_before and any(one == name for one, _ in earlier)
            query = "INSERT INTO doors VALUES (?, ?, ?, NULL) ON CONFLICT DO UPDATE SET until = NULL"
            sql.execute(query, (name, door, now if joins_late else None))
        for name, door in earlier - doors:
            sql.execute("UPDATE doors SET until = coalesce(until, ?) WHERE site = ? AND camera = ?", (now, name, door))


def _both_paths(file: Path, folder: Path) -> tuple[str, str]:
    """Return a file's whole path, and its path from `folder`, which still holds when the two are moved together."""
    file = file.resolve()
    try:
        return str(file), file.relative_to(folder.resolve(), walk_up=True).as_posix()
    except ValueError:  # on another drive
        return str(file), str(file)
