"""Add recordings to a history, take some out, and keep its CSV files up to date."""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import polars as pl

from footfall.result import SOURCE_TABLES, ZONE_COLUMNS, Result
from footfall.storage.folder import FIRST_TABLES, footage_as_json, project_as_json, write_views, writing_tables
from footfall.storage.history import HISTORY, History, StoredRecording, file_of
from footfall.storage.runs import Destination, as_csv_table, file_stamp, plainly_text, spreadsheet_safe, text_columns

PART_ROWS = 2_000_000  # of tracks, beyond which a run begins another part
_TABLES = (*SOURCE_TABLES, "time_budget", "views")
_IN_CSV = (*FIRST_TABLES, *ZONE_COLUMNS, "corrections")


class HistoryWriter:
    """Changes a history in a folder of its own, `stage`. The history shows each change at once."""

    def __init__(self, history: History, stage: Path) -> None:
        self.history, self.stage = history, stage
        history.stage = stage
        self._earlier: list[str] = history.index.get("parts", [])
        self._parts, self._holed = list(self._earlier), set[str]()
        self._names = (f"{number:06}" for number in count(max(map(int, self._parts), default=0) + 1))
        self._waiting: list[tuple[dict[str, pl.DataFrame], Sequence[StoredRecording]]] = []
        self._text = {name: set(history.index.get("csv", {}).get(name, {}).get("text", ())) for name in _IN_CSV}

    def add(self, result: Result, recordings: Sequence[StoredRecording]) -> None:
        """Add the rows of these recordings. They are in the history after the next `flush`."""
        views = [(footage.name, footage.view) for footage in result.footage if footage.view]
        tables = {name: getattr(result, name) for name in _TABLES if name != "views"}
        tables["views"] = pl.DataFrame(views, {"source": pl.String, "jpeg": pl.Binary}, orient="row")
        self._waiting.append((tables, recordings))
        if sum(len(own["tracks"]) for own, _ in self._waiting) > PART_ROWS:
            self.flush()

    def drop(self, recordings: Collection[StoredRecording]) -> None:
        """Take recordings out of the history."""
        if not (names := {(one.part, one.footage.name) for one in recordings}):
            return
        self._holed |= {part for part, _ in names}
        self.history.recordings = [one for one in self.history.recordings if (one.part, one.footage.name) not in names]

    def flush(self) -> None:
        """Write what was added as a part."""
        if not self._waiting:
            return
        self._parts.append(part := next(self._names))
        for name in _TABLES:
            table = pl.concat(own[name] for own, _ in self._waiting)
            self._write(file_of(part, name), table)
            if name in self._text:
                self._text[name].update(text_columns(table))
        for _, recordings in self._waiting:
            self.history.recordings += [replace(one, part=part) for one in recordings]
        self._waiting.clear()

    def write_table(self, name: str, table: pl.DataFrame, kept: bool = False) -> None:
        """Write a table whole, as CSV. One that is `kept` can be had again from `History.site_table`."""
        as_csv_table(table).write_csv(self.stage / f"{name}.csv")
        if kept:
            self._write(f"{HISTORY}/{name}.parquet", table)

    def finish(self, undo: ExitStack) -> dict[str, Any]:
        """Write the remaining files, and return the manifest. `undo` gets what takes back any change in place."""
        self.flush()
        self._rewrite_holed_parts()
        history, views = self.history, [camera.calibration.view for camera in self.history.project.cameras]
        write_views(self.stage, views)
        index = {"parts": self._parts, "csv": {name: self._write_csv(name, undo) for name in _IN_CSV}}
        return {
            **project_as_json(history.project, views),
            "sources": [
                footage_as_json(one.footage) | {key: value for key, value in vars(one).items() if key != "footage"}
                for one in history.recordings
            ],
            "activities": history.activity_names,
            "actions": history.action_names,
            "bin_s": history.bin_s,
            "left_out": [failure._asdict() for failure in history.failures],
            "history": history.index | index | {"cameras": {name: vars(one) for name, one in history.states.items()}},
            "files": [file_of(part, name) for part in sorted({*self._parts} & {*self._earlier}) for name in _TABLES],
        }

    def _write(self, name: str, table: pl.DataFrame) -> None:
        (self.stage / name).parent.mkdir(parents=True, exist_ok=True)
        table.write_parquet(self.stage / name)

    def _rewrite_holed_parts(self) -> None:
        """Put in the place of each part that has lost recordings a new one with the rest, if there are any."""
        history, renamed = self.history, {}
        for part in sorted(self._holed):
            if rest := [one for one in history.recordings if one.part == part]:
                renamed[part] = next(self._names)
                for name in _TABLES:
                    self._write(file_of(renamed[part], name), history.table(name, rest))
            for name in _TABLES:
                (self.stage / file_of(part, name)).unlink(missing_ok=True)
        self._parts = [renamed.get(part, part) for part in self._parts if part in renamed or part not in self._holed]
        history.recordings = [
            replace(one, part=renamed[one.part]) if one.part in renamed else one for one in history.recordings
        ]

    def _write_csv(self, name: str, undo: ExitStack) -> dict[str, Any]:
        """Write a table's parts end to end, reusing as much of the earlier file as still holds. Return its record."""
        earlier, path = self.history.folder / f"{name}.csv", self.stage / f"{name}.csv"
        record, text = self.history.index.get("csv", {}).get(name, {}), sorted(self._text[name])
        ends: list[int] = []
        if record.get("text") == text and earlier.is_file() and record["stamp"] == file_stamp(earlier):
            same = takewhile(lambda pair: pair[0] == pair[1], zip(self._earlier, self._parts, strict=False))
            ends = record["ends"][: len(list(same))]
        # A year's file is too large to copy every night, so rows that only follow the others go into the same one.
        if ends and ends == record["ends"] and earlier.stat().st_nlink == 1:
            with suppress(OSError):
                path.hardlink_to(earlier)
                undo.callback(os.truncate, earlier, ends[-1])
        if ends and not path.exists():
            os.truncate(shutil.copyfile(earlier, path), ends[-1])
        with path.open("ab") as file:
            for part in self._parts[len(ends) :]:
                table = pl.read_parquet(self.history.path_of(file_of(part, name)), glob=False)
                has_rows = bool(ends) and ends[-1] > len(spreadsheet_safe(table.clear()).write_csv().encode())
                table = spreadsheet_safe(table if has_rows else plainly_text(table, text))
                table.write_csv(file, include_header=not ends)
                file.flush()
                ends.append(path.stat().st_size)
        return {"ends": ends, "text": text, "stamp": file_stamp(path)}


@contextmanager
def writing_history(destination: Destination, history: History, more: Mapping[str, Any]) -> Iterator[HistoryWriter]:
    """Yield a writer whose changes all take effect at the end, or not at all. `more` goes in run.json."""
    manifest: dict[str, Any] = {}
    with ExitStack() as undo:
        with destination.writing(manifest) as stage, writing_tables():
            yield (writer := HistoryWriter(history, stage))
            manifest |= writer.finish(undo) | dict(more)
        undo.pop_all()
    history.stage = None
