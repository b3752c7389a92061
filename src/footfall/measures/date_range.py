"""Cuts a Result to a period of whole days."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta

import polars as pl

from footfall import wording
from footfall.errors import FootfallError
from footfall.measures.counts import count_in_bins
from footfall.measures.doors import with_doors
from footfall.measures.funnel import funnel_stages
from footfall.measures.hours import business_span, hours_of
from footfall.measures.observations import WHO
from footfall.measures.tables import with_camera_measures
from footfall.result import MEASURE_COLUMNS, SITE_COLUMNS, Result
from footfall.types import Footage, Span

_OF_PEOPLE = ("activities", "segments", "tracks", "actions", "thumbnails")
_OF_MOMENTS = {"corrections": "time", "crossings": "time", "visits": "start", "density": "time", "zone_counts": "start"}


def period_before(first: date, last: date) -> tuple[date, date]:
    """Return the first and the last day of the period of the same length that ends the day before `first`."""
    first, last = _bounded(first), _bounded(last)
    length = last - first + timedelta(1)
    return first - length, first - timedelta(1)


def period_text(period: tuple[date, date]) -> str:
    """Return a period as "Mon 1 Mar to Sun 7 Mar 2027"."""
    first, last = period
    year = f" {first.year}" if first.year != last.year else ""
    return ("" if first == last else f"{wording.day(first)}{year} to ") + f"{wording.day(last)} {last.year}"


def without_tracks(result: Result) -> Result:
    """Return the result with none of the tables that only drawings need, as is enough for the period before."""
    return replace(result, **{name: getattr(result, name).clear() for name in ("tracks", "segments", "thumbnails")})


def cut_to_period(result: Result, first: date, last: date) -> Result | None:
    """Return the result of the business days from `first` to `last`, both included, or None if they have no footage.

    Someone who is in view at the cut belongs whole to the period in which the funnel counts them. Crossings of lines
    and visits to zones go by when they begin. A site's days stay as they are. A camera with no footage is left out.
    A result that is `without_tracks` gets none of the measures that need them.
    """
    first, last = _bounded(first), _bounded(last)
    whole, kept = {one.name: one for one in result.footage}, dict[str, Footage]()
    for camera in result.cameras:
        hours = hours_of(result.project, camera.site)
        for name in camera.sources:
            clock = _clocked(whole[name]).clock
            assert clock
            assert clock.tzinfo
            start, end = (edge - clock.timestamp() for edge in business_span(first, last, hours, clock.tzinfo))
            if whole[name].start < end and whole[name].end > start:
                kept[name] = _cut_footage(whole[name], start, end)
    if not kept:
        return None
    tables = {name: getattr(result, name) for name in (*_OF_PEOPLE, *_OF_MOMENTS, "counts")}
    if len(kept) < len(whole):
        tables = {name: table.filter(pl.col("source").is_in(list(kept))) for name, table in tables.items()}
    if straddling := {name: one for name, one in kept.items() if one is not whole[name]}:
        tables = _cut_tables(tables, straddling, result)

    project = with_doors(result.project)
    cameras = [replace(one, sources=[name for name in one.sources if name in kept]) for one in project.cameras]
    notes = [f"{camera.name} has no footage in this period." for camera in cameras if not camera.sources]
    # A note on one source begins with its name.
    notes += [note for note in result.notes if (name := note.partition(": ")[0]) in kept or name not in whole]
    days = pl.col("date").is_between(pl.lit(first.isoformat()), pl.lit(last.isoformat()))
    tables |= {name: getattr(result, name).filter(days) for name in SITE_COLUMNS}
    tables |= {name: schema.to_frame() for name, schema in MEASURE_COLUMNS.items()}
    cut = replace(
        result,
        **tables,
        footage=tuple(kept[name] for name in whole if name in kept),
        project=replace(project, cameras=tuple(camera for camera in cameras if camera.sources)),
        notes=tuple(notes),
        period=(first, last),
    )
    return cut if result.tracks.is_empty() and len(result.activities) else with_camera_measures(cut)


def _bounded(day: date) -> date:
    """Return the day, unless it is so near an end of the calendar that sums with it would overflow."""
    return min(max(day, date(1600, 1, 1)), date(2999, 12, 31))


def _clocked(footage: Footage) -> Footage:
    if not footage.clock:
        cause = "its clock time is not known, so a period cannot be chosen"
        raise FootfallError(footage.name, cause, 'Analyse it again with --start "2027-01-02 09:30"')
    return footage


def _cut_footage(footage: Footage, start: float, end: float) -> Footage:
    if start <= footage.start and footage.end <= end:
        return footage

    def within(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple((max(a, start), min(b, end)) for a, b in spans if a < end and b > start)

    unreliable = tuple(
        one._replace(start=a, end=b) for one in footage.unreliable for a, b in within([(one.start, one.end)])
    )
    edges = max(footage.start, start), min(footage.end, end)
    missing, quiet = within(footage.missing), within(footage.quiet)
    return replace(footage, start=edges[0], end=edges[1], missing=missing, quiet=quiet, unreliable=unreliable)


def _cut_tables(tables: dict[str, pl.DataFrame], cut: dict[str, Footage], result: Result) -> dict[str, pl.DataFrame]:
    """Return the tables without the rows that the `cut` sources have outside their new spans."""
    own, whole = pl.col("source").is_in(list(cut)), {one.name: one for one in result.footage}
    # An end that was not cut keeps all that lies at or beyond it.
    starts = {name: one.start if one.start > whole[name].start else float("-inf") for name, one in cut.items()}
    ends = {name: one.end if one.end < whole[name].end else float("inf") for name, one in cut.items()}

    def is_outside(column: str) -> pl.Expr:
        start, end = (
            pl.col("source").replace_strict(by, default=None, return_dtype=pl.Float64) for by in (starts, ends)
        )
        return own & ~(pl.col(column) + 5e-4).is_between(start, end, "left")  # times are rounded to milliseconds

    first_seen = tables["tracks"].filter(own).group_by(WHO).agg(pl.col("time").min())
    counted = funnel_stages(tables["activities"].filter(own)).select(*WHO, "time")
    others = pl.concat([counted, first_seen]).unique(WHO, keep="first").filter(is_outside("time"))
    tables |= {name: tables[name].join(others, WHO, "anti", maintain_order="left") for name in _OF_PEOPLE}
    tables |= {name: tables[name].remove(is_outside(column)) for name, column in _OF_MOMENTS.items()}
    counts = tables["counts"].partition_by("source", as_dict=True)
    for name, footage in cut.items():
        rows = tables["activities"].filter(source=name)
        counts[name,] = count_in_bins(rows, result.activity_names, footage, result.bin_s)
    return tables | {"counts": pl.concat(counts.values())}
