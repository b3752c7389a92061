"""Open some days of a result. Of a project's history, only their recordings are read."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from footfall.errors import FootfallError
from footfall.measures.date_range import cut_to_period, period_before, without_tracks
from footfall.measures.doors import business_days
from footfall.measures.hours import hours_of
from footfall.pipeline.stored import Amend, amended, from_history, open_folder, whole_result
from footfall.pipeline.stored_corrections import with_pending_note, with_stored_corrections
from footfall.project import Project
from footfall.result import Result
from footfall.storage.corrections import corrections_in
from footfall.storage.history import History
from footfall.types import DAY_S, Footage

MAX_REPORT_DAYS = 31  # of a report whose period nobody chose
Days = tuple[date | None, date | None]
"""The first and the last business day of a period, both included. None leaves that end open."""


def open_corrected(folder: Path, corrected: bool = True) -> Result | History:
    """Return what a folder holds. A result is `corrected` with the folder's corrections, or notes those it lacks."""
    source = open_folder(folder)
    if isinstance(source, History):
        return source
    return (with_stored_corrections if corrected else with_pending_note)(source, folder)


def load_period(folder: Path, days: Days, corrected: bool = True) -> Result:
    """Return the result of a period of what `open_corrected` finds in a folder."""
    return open_period(open_corrected(folder, corrected), days, folder=folder)[0]


def open_period(
    source: Result | History,
    days: Days,
    compared: bool = False,
    amend: Sequence[Amend] = (),
    folder: Path | None = None,
) -> tuple[Result, Result | None]:
    """Return the result of a period and, if it is `compared`, that of the one before, if that has footage.

    Each of `amend` changes what was opened before it is cut, as other opening hours do. Errors name a result's
    `folder`. If a history lacks some of its folder's corrections, a note says so.
    """
    if isinstance(source, Result):
        source, amend = amended(source, amend), ()  # once for both periods
    elif corrections_in(folder := source.folder).path.exists():
        amend = [partial(with_pending_note, folder=folder), *amend]
    if not any(days):
        return whole_result(source, amend), None
    if not (whole := days_of(source.footage, source.project)):
        fix = 'Analyse it again with --start "2027-01-02 09:30", or leave out --from and --to'
        name = next(one.name for one in source.footage if not one.clock)
        raise FootfallError(name, "its clock time is not known, so a period cannot be chosen", fix)
    first, last = days[0] or whole[0], days[1] or whole[1]
    if first > last or not (result := _cut(source, first, last, True, amend)):
        cause = f"it has no footage from {first} to {last}" if first <= last else "it has no footage on those days"
        raise FootfallError(folder or "result", cause, f"Choose days from {whole[0]} to {whole[1]}")
    return result, _cut(source, *period_before(first, last), False, amend) if compared else None


def usual_period(history: History) -> Days:
    """Return the days to report on: all of a short history, and of a long one those that were last added."""
    whole = days_of(history.footage, history.project)
    if not whole or (whole[1] - whole[0]).days < MAX_REPORT_DAYS:
        return None, None
    first, last = map(date.fromisoformat, history.index.get("added", map(str, whole)))
    return max(first, last - timedelta(MAX_REPORT_DAYS - 1)), last


def days_of(footage: Sequence[Footage], project: Project) -> tuple[date, date] | None:
    """Return the first and the last business day of some footage, or None if there is none or some has no clock."""
    if not footage or not all(one.clock for one in footage):
        return None
    ends = min(footage, key=lambda one: one.unix_span[0]), max(footage, key=lambda one: one.unix_span[1])
    days = [day for one in ends for day in business_days(one, hours_of(project, one.site)) if day]
    return min(days), max(days)


def _cut(source: Result | History, first: date, last: date, tracks: bool, amend: Sequence[Amend]) -> Result | None:
    if isinstance(source, Result):
        return cut_to_period(source if tracks else without_tracks(source), first, last)
    hours = {camera.site: hours_of(source.project, camera.site) for camera in source.project.cameras}
    start, end = ((day - date(1970, 1, 1)).days * DAY_S for day in (first, last))
    margin = timedelta(1 if amend else 0)  # other hours may put a night on another day
    needed = [
        one
        for one in source.between(start - 2 * DAY_S, end + 3 * DAY_S)  # in any time zone, and however late it closes
        if any(
            day and first <= day + margin and day - margin <= last
            for day in business_days(one.footage, hours[one.footage.site])
        )
    ]
    return cut_to_period(amended(from_history(source, needed, tracks), amend), first, last) if needed else None
