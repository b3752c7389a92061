"""The Review view: the rows to check, their corrections, and the error rate."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import polars as pl

from footfall.api.studio.counts import totals_as_json
from footfall.api.studio.people import PersonKey, find_person, locator_of
from footfall.api.studio.workspace import Workspace
from footfall.errors import FootfallError
from footfall.measures.counts import count_in_bins
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.row_matches import EarlierRow, Row, match_rows
from footfall.reports.annotation.folder import clip_span
from footfall.result import Result, Totals
from footfall.scene.definitions import check_name
from footfall.statistics import wilson
from footfall.storage.atomic import new_file
from footfall.storage.cache import cache_folder
from footfall.storage.corrections import Correction, corrections_in
from footfall.types import CROSSINGS, Span

PAGE = 100  # rows
MIN_SAMPLE = 5  # random rows, for their error rate to be shown
STAFF = "staff"  # as a label, it takes the row out of the counts
ROUND_CROSSING_S = 2.0  # of the clip, either side of a crossing
MAX_CROSSING_SHIFT_S = 5.0  # by which a moved zone may shift a crossing


class Review:
    """A result's activities, each with the `label` and the `verdict` of its correction, if it has one."""

    def __init__(self, workspace: Workspace, result: Result) -> None:
        self._workspace, self._result, self._stored = workspace, result, workspace.corrections.read()
        self._matched, self._unmatched = _match_corrections(self._stored, result.activities, workspace.recordings)
        found_as = dict(result.activities["id", "activity"].iter_rows()) if self._matched else {}
        checked = [(row, one.label, _verdict(found_as[row], one.label)) for row, one in self._matched.items()]
        labels = pl.DataFrame(checked, {"id": pl.String, "label": pl.String, "verdict": pl.String}, orient="row")
        self.rows = result.activities.join(labels, "id", "left", maintain_order="left")

    def as_json(self, order: str, source: str | None, activity: str | None, first: int | None) -> dict[str, Any]:
        """Return the error rates and one page of rows: from `first`, or else with the first unchecked row."""
        own = self.rows.filter(source=source) if source else self.rows
        own = own.filter(activity=activity) if activity else own
        keys = {"confidence": ["confidence", "id"], "time": ["source", "time", "id"], "random": ["id"]}
        listed = own.sort(keys[order])
        first = _checked_from_top(listed) if first is None else first
        first = min(first, max(len(listed) - 1, 0)) // PAGE * PAGE
        # An id is a digest, so their order is a random one, and a checked run from its top is a fair sample.
        sample = (shuffled := own.sort("id")).head(_checked_from_top(shuffled))
        return {
            "rows": [row | {"span": self._span(row)} for row in listed.slice(first, PAGE).to_dicts()],
            "first": first,
            "page": PAGE,
            "total": len(listed),
            "checked": _error_rate(own.drop_nulls("verdict")),
            "sample": _error_rate(sample) if len(sample) >= MIN_SAMPLE else None,
            "corrected": totals_as_json(self._corrected_totals(source)) if self._matched else None,
            "unmatched": [one.model_dump(mode="json") for one in self._unmatched],
            "elsewhere": [(str(folder), len(found)) for folder, found in self._elsewhere().items()],
        }

    def corrected(self) -> pl.DataFrame:
        """Return the activities as corrected, with what was first found in `found_as`."""
        kept = self.rows.filter(pl.col("verdict").ne_missing("removed"))
        activity = pl.coalesce(pl.col("label").replace(STAFF, None), "activity")
        staff = pl.col("staff") | pl.col("label").eq_missing(STAFF)
        return kept.with_columns(found_as="activity", activity=activity, staff=staff).drop("label")

    def correct(self, row_id: str, label: str | None) -> None:
        """Save a correction of one row. `label` is what really happened, or None for nothing."""
        if (found := self.rows.filter(id=row_id)).is_empty():
            raise FootfallError("The review", "that row is no longer in the results", "Reload the page")
        row = found.row(0, named=True)
        if label and label != STAFF:
            check_name(label, "The review", "the new label")
        correction = Correction(
            **{key: row[key] for key in ("id", "activity", "start", "end")},
            who=locator_of(self._workspace.recordings, PersonKey(row["source"], row["person_id"]), row["time"]),
            verdict=_verdict(row["activity"], label),
            label=label,
            made=datetime.now(UTC),
        )
        self._change([correction], row_id)

    def undo(self, row_id: str) -> None:
        """Delete the correction of a row, or one that fits no row."""
        self._change([], row_id)

    def copy_from_elsewhere(self) -> None:
        """Copy here the corrections of the same recordings that other folders have."""
        self._change([one for found in self._elsewhere().values() for one in found], "")

    def _span(self, row: dict[str, Any]) -> Span:
        start, end, time = row["start"], row["end"], row["time"]
        if row["activity"] in CROSSINGS:  # the walk up to the door can be long, and is not what is checked
            start, end = max(start, time - ROUND_CROSSING_S), min(end, time + ROUND_CROSSING_S)
        return clip_span(next(one for one in self._result.footage if one.name == row["source"]), start, end, time)

    def _change(self, put: list[Correction], replaced: str) -> None:
        earlier = self._matched.get(replaced)
        with self._workspace.writing:
            self._workspace.corrections.change(put, [earlier.id if earlier else replaced])
        for digest in {one.who.digest for one in put if one.who.digest}:
            with suppress(FootfallError), new_file(_last_folder_file(digest)) as file:
                file.write_bytes(os.fsencode(self._workspace.folder))

    def _elsewhere(self) -> dict[Path, list[Correction]]:
        """Return the corrections of these recordings that are only in other folders, by folder."""
        found: dict[Path, list[Correction]] = {}
        known = {*self._matched, *(one.id for one in self._stored)}
        for digest in {footage.digest for footage in self._result.footage}:
            with suppress(OSError, FootfallError):
                if (folder := Path(os.fsdecode(_last_folder_file(digest).read_bytes()))) != self._workspace.folder:
                    theirs = corrections_in(folder).read()
                    found.setdefault(folder, []).extend(
                        one for one in theirs if one.who.digest == digest and one.id not in known
                    )
        return {folder: theirs for folder, theirs in found.items() if theirs}

    def _corrected_totals(self, source: str | None) -> Totals:
        result, rows = self._result, self.corrected()
        names = tuple(dict.fromkeys([*result.activity_names, *rows["activity"].unique(maintain_order=True)]))
        bin_s = self._workspace.recounter.pipeline.bin_s
        counts = pl.concat(count_in_bins(rows.filter(source=one.name), names, one, bin_s) for one in result.footage)
        return replace(result, counts=counts, activity_names=names).totals(source)


def _match_corrections(
    corrections: Sequence[Correction], activities: pl.DataFrame, recordings: Sequence[CameraTracks]
) -> tuple[dict[str, Correction], list[Correction]]:
    """Return the correction of each row that has one, by the row's id, and those that fit no row.

    Where the id is gone, the row is the same person's at about that time, under the name that it had or that it was
    given. Of two corrections that fit a row equally well, the later one has it.
    """
    ids = set(activities["id"])
    matched = {one.id: one for one in corrections if one.id in ids}
    if not (rest := [one for one in reversed(corrections) if one.id not in ids]):
        return matched, []
    free = activities.filter(~pl.col("id").is_in(list(matched)))
    rows = free["source", "person_id", "activity", "start", "end", "time"].rows()
    later = {new: Row((source, person), *row) for new, (source, person, *row) in enumerate(rows)}
    earlier = {}
    for old, one in enumerate(rest):
        person = find_person(recordings, one.who)
        earlier[old] = EarlierRow({person: 0}, one.activity, one.start, one.end, one.who.time, [one.label])
    pairs = match_rows(earlier, later, 0.0, MAX_CROSSING_SHIFT_S)
    matched |= {free["id"][new]: rest[old] for new, old in pairs.items()}
    return matched, [rest[old] for old in sorted(earlier.keys() - pairs.values())]


def _verdict(activity: str, label: str | None) -> Literal["confirmed", "relabelled", "removed"]:
    if label is None:
        return "removed"
    return "confirmed" if label == activity else "relabelled"


def _last_folder_file(digest: str) -> Path:
    """Return the cache file that names the folder in which a recording was last corrected."""
    return cache_folder("corrections") / f"{Path(digest).name}.path"


def _checked_from_top(rows: pl.DataFrame) -> int:
    unchecked = rows["verdict"].is_null().arg_true()
    return int(unchecked[0]) if len(unchecked) else len(rows)


def _error_rate(checked: pl.DataFrame) -> dict[str, Any] | None:
    if checked.is_empty():
        return None
    wrong = len(checked.filter(pl.col("verdict") != "confirmed"))
    rate = wrong / len(checked)
    return {"rows": len(checked), "wrong": wrong, "rate": rate, "interval": wilson(rate, len(checked))}
