"""Match a clicker's log to what footfall found, over all the time that its keeper watched."""

import numpy as np
import polars as pl

from footfall import wording
from footfall.measures import intervals
from footfall.measures.in_and_out import DIRECTIONS
from footfall.measures.pairing import pair_times
from footfall.result import Result
from footfall.training.count_periods import FootageAxis, PlacedRows
from footfall.training.count_places import CountedPlace
from footfall.training.parameters import CHECK
from footfall.types import Floats, merge_spans

START, STOP = "(start)", "(stop)"
MARKERS = dict.fromkeys(("start", "begin", "resume"), START) | dict.fromkeys(("stop", "end", "pause"), STOP)
MIN_CLICKS = 8  # that can show a clock to be wrong
_FIX = 'To say otherwise, add rows with the labels "start" and "stop".'


def compare_clicks(
    result: Result, place: CountedPlace, placed: PlacedRows, own: pl.DataFrame, notes: list[str]
) -> pl.DataFrame:
    """Return the columns of `compare_tally`, and `counted`, for each observed period and each activity clicked."""
    axis, tolerance = placed.axis, CHECK.click_tolerance_s
    own = own.with_columns(time=placed.times[own["row"].to_numpy(), 0]).sort("time")
    if axis.by_clock and own["time"].n_unique() > 2 and (own["time"] % 60 == 0).all():  # a log to the minute
        own, tolerance = own.with_columns(pl.col("time") + 30), tolerance + 30
    near = intervals.as_intervals((start - tolerance, end + tolerance) for start, end in axis.watched(result).tolist())
    periods = _observed_periods(own, axis, near, tolerance, notes)
    if unseen := intervals.total(intervals.intersection(periods, intervals.complement(near))):
        notes.append(f"Not scored: about {wording.duration(unseen)} of the observed time, which has no footage.")
    observed, parts, lost = intervals.intersection(periods, near), [], 0
    for (activity,), rows in own.filter(~pl.col("activity").is_in(list(MARKERS.values()))).group_by(
        "activity", maintain_order=True
    ):
        clicks = rows["time"].to_numpy()
        bouts = place.found(result, str(activity)).filter(~pl.col("staff"))
        found = axis.times(bouts)
        reach = tolerance + (bouts["seconds"].quantile(0.9) or 0) / 2  # a passer may be clicked anywhere on their way
        notes += _clock_note(clicks, found, reach)
        clicks, found = (times[intervals.contains(observed, times)] for times in (clicks, found))
        matched, lost = np.sort(clicks[pair_times(clicks, found, reach)[0]]), lost + len(rows) - len(clicks)
        counts = {"manual": clicks, "matched": matched, "counted": found}
        columns = {name: intervals.count_between(times, *periods.T) for name, times in counts.items()}
        table = pl.DataFrame({"start": periods[:, 0], "end": periods[:, 1], **columns})
        parts.append(table.with_columns(activity=pl.lit(activity), not_scored=pl.lit(None, pl.String)))
    if lost:
        notes.append(f"Not scored: {lost:,} of the clicks, which have no footage or lie outside the observed time.")
    if len(absent := DIRECTIONS.keys() - set(own["activity"])) == 1:
        notes.append(f"Not scored, as the log has no such clicks: {absent.pop()}.")
    return pl.concat(parts).sort("start", maintain_order=True) if parts else pl.DataFrame()


def _observed_periods(log: pl.DataFrame, axis: FootageAxis, near: Floats, tolerance: float, notes: list[str]) -> Floats:
    """Return the time that was watched as intervals, from a log's `time` and `activity` in order of time.

    `near` is where a click can be scored. A quiet end is part of the time: otherwise whatever footfall
    counted after the last click would never be an error.
    """
    first, last = axis.spans.min() - tolerance, axis.spans.max() + tolerance
    times = log["time"].to_numpy()
    times = times[intervals.contains(near, times)]
    apart = np.maximum(axis.spans[:, 0] - times[:, None], times[:, None] - axis.spans[:, 1]).clip(0)
    if markers := log.filter(pl.col("activity").is_in([START, STOP]))["time", "activity"].rows():
        markers = [(first, START), *markers] if markers[0][1] == STOP else markers
        ends = [time for time, _ in markers[1:]] + [last]
        spans = [(time, end) for (time, kind), end in zip(markers, ends, strict=True) if kind == START]
    else:
        spans = []
        nearest = apart.argmin(axis=1)
        for place, (start, end) in enumerate(axis.spans.tolist()):
            own = times[nearest == place].tolist()
            if own and (not axis.by_clock or end - start <= CHECK.whole_source_s):
                spans.append((min(start, own[0]), max(end, own[-1] + 1e-3)))
                if len(own) > 1 and end - own[-1] > CHECK.quiet_gaps * (own[-1] - start) / len(own):
                    notes.append(f"The clicks end {wording.duration(end - own[-1])} before their footage does.")
                notes.append(f"The log is taken to cover the whole of each source that it has a click in. {_FIX}")
            elif own:
                runs = merge_spans(((time, time) for time in own), CHECK.break_s)
                spans += [(begun - tolerance, ended + tolerance) for begun, ended in runs]
                notes.append(f"The log is taken to cover the time from its first click to its last. {_FIX}")
    periods = intervals.as_intervals(spans)
    return periods[intervals.seconds_between(axis.seen, *periods.T) > 0]


def _clock_note(clicks: Floats, found: Floats, tolerance: float) -> list[str]:
    """Return a note if many more of the sorted clicks would lie on a crossing with their clock set otherwise."""
    if len(clicks) < MIN_CLICKS:
        return []
    steps = np.arange(CHECK.max_clock_error_s + 1)
    lags = np.column_stack([steps, -steps]).ravel()  # the nearest first, so that it wins a tie
    around = np.concatenate([[-np.inf], found, [np.inf]])

    def hits_at(lag: float) -> float:
        after = np.searchsorted(around, moved := clicks - lag)
        gaps = np.minimum(around[after] - moved, moved - around[after - 1])
        return float((1 - (gaps / 1.5) ** 2).clip(0).sum())

    hits = np.array([hits_at(lag) for lag in lags])
    lag = lags[hits.argmax()]
    if abs(lag) < tolerance - 1 or hits.max() < max(2 * hits[0], 2 * np.median(hits), len(clicks) / 2):
        return []
    way = "ahead of" if lag > 0 else "behind"
    return [f"The log's clock seems to be {wording.duration(abs(lag))} {way} the footage's, which lowers the accuracy."]
