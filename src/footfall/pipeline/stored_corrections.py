"""Bring a stored result up to date with the corrections in its folder, with no video and no model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from footfall.errors import FootfallError
from footfall.pipeline.camera_tracks import CameraTracks, recordings_of
from footfall.pipeline.correction_notes import correction_notes
from footfall.pipeline.locators import corrections_by_source
from footfall.result import Result
from footfall.storage.corrections import Correction, corrections_in


def with_stored_corrections(result: Result, folder: Path) -> Result:
    """Return a folder's result, corrected again if its corrections have changed. What was found stays as it is."""
    if (corrections := _pending(result, folder)) is None:
        return result
    from footfall.pipeline.run import Pipeline  # a result that needs no more opens without Numba

    pipeline = Pipeline((), result.action_names, result.bin_s, found_names(result))
    return pipeline.run(
        result.project, decided_recordings(result), result.failures, corrections=corrections, earlier=result
    )


def with_pending_note(result: Result, folder: Path) -> Result:
    """Return a folder's result as it is, with a first note if its tables lack some of the folder's corrections."""
    try:
        if _pending(result, folder) is None:
            return result
        note = 'These tables lack the latest corrections, which "Update the result" in the studio writes.'
    except FootfallError as error:
        note = str(error)
    return replace(result, notes=(note, *result.notes))


def holds_corrections(result: Result, corrections: Mapping[str, Sequence[Correction]]) -> bool:
    """Return whether a result's tables were made with exactly these corrections of its sources."""
    wanted = {(one.id, one.made.isoformat()) for own in corrections.values() for one in own}
    return wanted == set(result.corrections["id", "made"].iter_rows())


def decided_recordings(result: Result) -> list[CameraTracks]:
    """Return each source with the activities that were found in it, and with the result's notes on all of them."""
    (first, *others), outdated = recordings_of(result, as_decided=True), correction_notes(result)
    return [replace(first, notes=[note for note in result.notes if note not in outdated]), *others]


def found_names(result: Result) -> tuple[str, ...]:
    """Return the result's activities, but for those that only its corrections gave it."""
    found = pl.concat([result.found_activities["activity"], result.activities["found_as"]])
    given = set(result.corrections["label"]) - set(found.unique())
    return tuple(name for name in result.activity_names if name not in given)


def _pending(result: Result, folder: Path) -> dict[str, list[Correction]] | None:
    """Return the folder's corrections by source, or None if the tables have them or were handed on without the file."""
    file = corrections_in(folder)
    corrections = corrections_by_source(file.read(), result.footage)
    return corrections if file.path.exists() and not holds_corrections(result, corrections) else None
