"""A project's result folder, which keeps every recording that has been analysed into it.

Each run adds a part: Parquet files of the tables of the recordings that it counted. A part is never changed, so adding
a day costs the same however long the history is. The CSV files are copies, for other programs.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import polars as pl

from footfall.project import Project
from footfall.result import SITE_COLUMNS, SOURCE_TABLES, Failure, Result
from footfall.storage.folder import RESULT, TRACKS, parse_footage, parse_project, read_views, reading_result
from footfall.types import ACTIVITIES, Footage

HISTORY = "history"
_RESTORE = "Restore it from a backup, or analyse into a new folder"


@dataclass(frozen=True)
class StoredRecording:
    """One recording of a history."""

    footage: Footage  # without its view
    part: str
    files: Sequence[str]  # their names, which a recorder may use again
    notes: Sequence[str]
    read_with: str  # a digest of the settings that decided its people
    counted_with: str  # and of those that then decided its rows


@dataclass
class CameraState:
    """What a history remembers of a camera, beside its scene and calibration."""

    files: dict[str, tuple[int, int, str]] = field(default_factory=dict)  # the size, mtime and digest of each, by name
    notes: Sequence[str] = ()  # on its scene
    setup: str = ""  # a digest of its scene, its site and its models, which outlasts its place in the project file
    joined_late: bool = False  # after the project's first run


@dataclass
class History:
    """The index of a project's result folder. Tables are read only when they are asked for."""

    folder: Path
    project: Project = field(default_factory=lambda: Project([]))  # its cameras have no sources
    recordings: list[StoredRecording] = field(default_factory=list)
    states: dict[str, CameraState] = field(default_factory=dict)
    activity_names: tuple[str, ...] = ACTIVITIES
    action_names: tuple[str, ...] = ()
    bin_s: float = 900.0
    failures: tuple[Failure, ...] = ()  # of the last run
    index: dict[str, Any] = field(default_factory=dict)  # the rest of run.json's `history`
    stage: Path | None = None  # where a run that is under way has its new files

    @property
    def footage(self) -> list[Footage]:
        return [one.footage for one in self.recordings]

    def path_of(self, name: str) -> Path:
        """Return where a file is, given its name within the folder."""
        return self.stage / name if self.stage and (self.stage / name).exists() else self.folder / name

    def between(self, start: float, end: float) -> list[StoredRecording]:
        """Return the recordings that have footage between two Unix times, and any that have no clock."""
        return [one for one in self.recordings if (span := one.footage.unix_span)[0] < end and span[1] >= start]

    def table(self, name: str, recordings: Iterable[StoredRecording]) -> pl.DataFrame:
        """Return a table's rows of some recordings. With none, it is empty."""
        sources = defaultdict(list)
        for one in recordings:
            sources[one.part].append(one.footage.name)
        scans = [
            pl.scan_parquet(self.path_of(file_of(part, name)), glob=False).filter(pl.col("source").is_in(names))
            for part, names in (sources or {self.recordings[-1].part: []}).items()
        ]
        with reading_result(self.folder, _RESTORE):
            return pl.concat(scans, how="diagonal").collect()

    def site_table(self, name: str) -> pl.DataFrame:
        """Return the whole of `site_counts` or `site_days`."""
        path = self.path_of(f"{HISTORY}/{name}.parquet")
        return pl.read_parquet(path, glob=False) if path.exists() else SITE_COLUMNS[name].to_frame()

    def result(self, recordings: Sequence[StoredRecording], tables: Sequence[str] = SOURCE_TABLES) -> Result:
        """Return the result of some recordings, with no measures. Only the named tables have rows."""
        order = {camera.name: place for place, camera in enumerate(self.project.cameras)}
        recordings = sorted(recordings, key=lambda one: (order[one.footage.camera], one.footage.unix_span[0]))
        views = dict(self.table("views", recordings if "tracks" in tables else ()).iter_rows())
        sources = defaultdict(list)
        for one in recordings:
            sources[one.footage.camera].append(one.footage.name)
        cameras = [replace(self.project.cameras[order[name]], sources=own) for name, own in sources.items()]
        notes = [*map(str, self.failures), *(note for one in recordings for note in one.notes)]
        return Result(
            **{name: self.table(name, recordings if name in tables else ()) for name in SOURCE_TABLES},  # type: ignore[arg-type]
            footage=tuple(replace(one.footage, view=views.get(one.footage.name)) for one in recordings),
            project=replace(self.project, cameras=tuple(cameras)),
            activity_names=self.activity_names,
            action_names=self.action_names,
            notes=tuple(dict.fromkeys([*notes, *(note for name in sources for note in self.states[name].notes)])),
            failures=self.failures,
            bin_s=self.bin_s,
        )


def file_of(part: str, table: str) -> str:
    """Return the name within the folder of a part's table. The parts' tracks are one Parquet data set."""
    return f"{TRACKS}/{part}.parquet" if table == "tracks" else f"{HISTORY}/{part}/{table}.parquet"


def read_history(folder: Path) -> History | None:
    """Return the history in a folder, or None if it holds none."""
    return parse_history(folder, RESULT.read_manifest(folder)) if RESULT.is_in(folder) else None


def parse_history(folder: Path, run: dict[str, Any]) -> History | None:
    """Return the history that a folder's run.json describes, or None if it describes a single result."""
    if "history" not in run:
        return None
    with reading_result(folder, _RESTORE):
        keys = [one.name for one in fields(StoredRecording)[1:]]
        recordings = [StoredRecording(parse_footage(one, None), *map(one.__getitem__, keys)) for one in run["sources"]]
        return History(
            folder,
            parse_project(run, read_views(folder, len(run["cameras"])), folder),
            recordings,
            {name: CameraState(**state) for name, state in run["history"].pop("cameras").items()},
            tuple(run["activities"]),
            tuple(run["actions"]),
            run["bin_s"],
            tuple(Failure(**failure) for failure in run["left_out"]),
            run["history"],
        )
