"""Set a result beside a manual count, period by period, and say what could not be scored."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from footfall import wording
from footfall.errors import FootfallError
from footfall.formats.hints import Hints
from footfall.formats.manual_counts import PLACE_ROLES, ManualCount, meaning_of
from footfall.formats.names import listed
from footfall.measures import intervals
from footfall.measures.in_and_out import DIRECTIONS
from footfall.measures.pairing import ACCURACY_FORMULA
from footfall.result import Result
from footfall.training.clicks import MARKERS, compare_clicks
from footfall.training.count_periods import PlacedRows, place_rows
from footfall.training.count_places import CountedPlace, find_place, names_in
from footfall.training.tallies import BLANK, NO_FOOTAGE, compare_tally
from footfall.types import Floats

COMPARISON_COLUMNS = pl.Schema(
    {"start": pl.Float64, "end": pl.Float64, "activity": pl.String}
    | dict.fromkeys(("manual", "counted", "difference", "matched"), pl.Int64)
    | {"seconds_seen": pl.Float64}
    | dict.fromkeys(("not_scored", "period", "clock_start", "clock_end", "source", "line", "camera", "site"), pl.String)
)


@dataclass(frozen=True)
class CountCheck:
    """A manual count beside footfall's. docs/checking.md gives the columns."""

    comparison: pl.DataFrame  # a row for each period and activity; `not_scored` has the cause where it is left out
    by_click: bool  # whether people were matched one by one. In a tally, the lesser count of a period is `matched`.
    outside: int  # how many footfall counted at the same places, in time that the manual count does not cover
    notes: tuple[str, ...]  # how the file was read, and what was not scored

    @property
    def totals(self) -> pl.DataFrame:
        """The sums of the scored periods for each place and activity, with their `accuracy`."""
        scored = self.comparison.filter(pl.col("not_scored").is_null())
        sums = scored.group_by("site", "camera", "line", "activity", maintain_order=True).agg(
            pl.col("manual", "counted", "difference", "matched").sum(), periods=pl.len()
        )
        either = pl.col("manual") + pl.col("counted") - pl.col("matched")
        return sums.with_columns(accuracy=(pl.col("matched") / either).fill_nan(None))

    @property
    def places(self) -> list[str]:
        """Those of the columns `site`, `camera` and `line` that tell the rows apart."""
        return [name for name in ("site", "camera", "line") if self.comparison[name].n_unique() > 1]

    @property
    def accuracy(self) -> float | None:
        """Matched ÷ (matched + missed + false) over the scored periods, or None where that is 0 ÷ 0."""
        manual, counted, matched = self.totals["manual", "counted", "matched"].sum().row(0)
        return wording.ratio(matched, manual + counted - matched)

    @property
    def sentence(self) -> str:
        """The outcome as plain text."""
        rest = f" Not scored: {self.outside:,} more that footfall counted outside the manual count's periods."
        return self._scores() + (rest if self.outside else "")

    def _scores(self) -> str:
        if self.accuracy is None:
            return "Neither count has anybody in the scored periods." if len(self.totals) else "No period is scored."
        manual, counted, matched = self.totals["manual", "counted", "matched"].sum().row(0)
        accuracy = self.accuracy if matched == manual == counted else min(self.accuracy, 0.999)
        sums = f"Manual {manual:,}, counted {counted:,}"
        if self.by_click:
            errors = f"{matched:,} matched, {manual - matched:,} missed and {counted - matched:,} false"
            return f"{sums}: {errors}. Accuracy is {accuracy:.1%}, as {ACCURACY_FORMULA}."
        return (
            f"{sums}: period by period, footfall has {manual - matched:,} too few and {counted - matched:,} too many. "
            f"Accuracy is at most {accuracy:.1%}, as a miss and a false count in one period cancel."
        )


def check_count(result: Result, count: ManualCount, hints: Hints) -> CountCheck:
    """Compare a result's activities, or its crossings of lines, with a tally sheet or a clicker's log."""
    notes = list(count.notes)
    entries = _by_place(result, count, notes)
    placed = place_rows(count, {place: own["row"].unique().to_numpy() for place, own in entries.items()}, hints)
    parts, outside = list[pl.DataFrame](), 0
    for place, own in entries.items():
        if count.is_log:
            cells = compare_clicks(result, place, placed[place], own, notes)
        else:
            cells = compare_tally(result, count.raw, placed[place], own, notes)
        if len(cells):
            rows, more = _with_found(result, place, placed[place], cells, notes)
            parts, outside = [*parts, rows], outside + more
    if not parts:
        raise FootfallError(count.raw.subject, "none of the time that it observed has footage", "Check its times")
    comparison = pl.concat(parts)
    for (cause,), rows in comparison.drop_nulls("not_scored").group_by("not_scored", maintain_order=True):
        periods = rows.unique(["period", "source", "line"], maintain_order=True)["period"].to_list()
        people = "" if cause == BLANK else f", with a manual count of {rows['manual'].sum():,}"
        some = f"{len(periods):,} periods" if len(periods) > 1 else "1 period"
        notes.append(f"Not scored ({cause}): {some}{people}. See {listed(periods, 3)}.")
    counted = {one.camera for place in entries for one in place.footage}
    if others := [camera.name for camera in result.cameras if camera.name not in counted]:
        notes.append(f"Not scored, as the manual count is not of them: {listed(others, 5)}.")
    notes = [*filter(None, (one.note for one in placed.values())), *notes]
    return CountCheck(comparison, count.is_log, outside, tuple(dict.fromkeys(notes)))


def _by_place(result: Result, count: ManualCount, notes: list[str]) -> dict[CountedPlace, pl.DataFrame]:
    """Return the `row`, `count` and `activity` of each place's entries. Those that have no place get a note."""
    entries, subject = count.entries, count.raw.subject
    # Names that footfall made up, or does not have, cannot be expected of the user.
    unnamed = {"site": not names_in(result, "site"), "camera": [one.inferred for one in result.cameras] == [True]}
    unchecked = [role for role, free in unnamed.items() if free and entries[role].drop_nulls().n_unique() == 1]
    labels = (*result.activity_names, *result.action_names)
    markers = MARKERS if count.is_log else {}
    found, strays = defaultdict(list), defaultdict[str, int](int)
    for (label, *names), own in entries.group_by("label", *PLACE_ROLES, maintain_order=True):
        said = {role: str(name) for role, name in zip(PLACE_ROLES, names, strict=True) if name}
        activity, rest = meaning_of(str(label), labels) or (markers.get(str(label).lower()), "")
        place: CountedPlace | str = f'footfall has no activity called "{listed([label])}"'
        if "staff" in (rest or str(label).lower()).split():
            place = "staff are left out of the counts"
        elif activity:
            said |= {"line": rest} if rest else {}
            crossing = activity in DIRECTIONS or activity in MARKERS.values()
            place = find_place(result, said, crossing, subject)
            if isinstance(place, str) and unchecked:
                place = find_place(result, {r: n for r, n in said.items() if r not in unchecked}, crossing, subject)
        if isinstance(place, str):
            strays[place] += int(own["count"].sum())
        else:
            found[place].append(own.select("row", "count", activity=pl.lit(activity)))
    places = {place: pl.concat(parts).sort("row", maintain_order=True) for place, parts in found.items()}
    if all(set(own["activity"]) <= set(MARKERS.values()) for own in places.values()):
        cause = next(iter(strays), "it counts nobody")
        role = next((role for role in PLACE_ROLES if f"no {role} called" in cause), None)
        known = names_in(result, role) if role else ["in", "out", *labels]
        raise FootfallError(subject, cause, f"Use the result's names: {listed(known)}")
    notes += [f"Not scored, as {cause}: a manual count of {people:,}." for cause, people in strays.items()]
    return places


def _with_found(
    result: Result, place: CountedPlace, placed: PlacedRows, cells: pl.DataFrame, notes: list[str]
) -> tuple[pl.DataFrame, int]:
    """Return a place's rows of the comparison, and how many footfall counted there outside their periods."""
    axis, rows, staff, outside = placed.axis, [], 0, 0
    names = DIRECTIONS if place.is_line(result) else {}
    for (activity,), own in cells.with_row_index().group_by("activity"):
        found, periods = place.found(result, str(activity)), own["start", "end"].to_numpy()
        times = axis.times(found.filter(~pl.col("staff")))
        counted = own["counted"] if "counted" in own else intervals.count_between(times, *periods.T)
        own = own.with_columns(counted=counted, seconds_seen=intervals.seconds_between(axis.seen, *periods.T))
        scored = _scored(own)
        staff += int(intervals.contains(scored, axis.times(found.filter("staff"))).sum())
        covered = intervals.contains(intervals.as_intervals(own["start", "end"].rows()), times)
        outside += int((~found["staff"]).sum()) - int(covered.sum())
        own = own.with_columns(activity=pl.lit(names.get(str(activity), activity)))
        rows += [row | axis.describe(row["start"], row["end"]) | place.columns for row in own.to_dicts()]
    table = pl.DataFrame(sorted(rows, key=lambda row: row["index"]), COMPARISON_COLUMNS)
    where = " ".join(filter(None, place.columns.values())) if len(result.cameras) > 1 or names else "the footage"
    unreliable = intervals.as_intervals(
        (a + axis.shift(one), b + axis.shift(one)) for one in axis.footage for a, b, _ in one.unreliable
    )
    if seconds := intervals.total(intervals.intersection(unreliable, _scored(cells))):
        notes.append(f"The scored time includes {wording.duration(seconds)} that footfall marked as unreliable.")
    if staff:
        notes.append(f"Not counted: {staff:,} by people taken for staff in {where}, whom the manual count may include.")
    elif names and result.activities.filter("staff", pl.col("source").is_in(place.sources)).height:
        notes.append("Lines do not count the people taken for staff, whom the manual count may include.")
    least = pl.col("matched").fill_null(pl.min_horizontal("manual", "counted"))
    table = table.with_columns(
        counted=pl.when(pl.col("not_scored").ne_missing(NO_FOOTAGE)).then("counted"),
        difference=pl.when(pl.col("not_scored").is_null()).then(pl.col("counted") - pl.col("manual")),
        matched=pl.when(pl.col("not_scored").is_null()).then(least),
    )
    return table, outside


def _scored(cells: pl.DataFrame) -> Floats:
    return intervals.as_intervals(cells.filter(pl.col("not_scored").is_null())["start", "end"].rows())
