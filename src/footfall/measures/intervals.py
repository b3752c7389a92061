"""Sets of time, as (n, 2) arrays of half-open intervals that are in order and do not overlap."""

from collections.abc import Iterable

import numpy as np

from footfall.types import Bools, Floats, Footage, Ints, Span, merge_spans


def as_intervals(spans: Iterable[Span]) -> Floats:
    """Return the time that any of the spans covers."""
    return np.array(merge_spans(span for span in spans if span[0] < span[1]), float).reshape(-1, 2)


def seen_in(footage: Footage) -> Floats:
    """Return the time that a source shows, in its own seconds."""
    return intersection(np.array([[footage.start, footage.end]]), complement(as_intervals(footage.missing)))


def total(intervals: Floats) -> float:
    """Return the seconds that the intervals cover."""
    return float(np.diff(intervals).sum())


def contains(intervals: Floats, times: Floats) -> Bools:
    """Return whether each time is in an interval."""
    return np.searchsorted(intervals.ravel(), times, "right") % 2 == 1


def intersection(first: Floats, second: Floats) -> Floats:
    """Return the time that is in both sets."""
    edges = np.union1d(first, second)
    kept = contains(first, edges[:-1]) & contains(second, edges[:-1])
    return np.column_stack([edges[:-1][kept], edges[1:][kept]])


def complement(intervals: Floats) -> Floats:
    """Return all the time that is not in the set."""
    return np.concatenate([[-np.inf], intervals.ravel(), [np.inf]]).reshape(-1, 2)


def seconds_between(intervals: Floats, starts: Floats, ends: Floats) -> Floats:
    """Return how much of each period the intervals cover, to the millisecond."""
    if not len(intervals):
        return np.zeros(len(starts))
    so_far = np.repeat(np.append(0, np.diff(intervals).cumsum()), 2)[1:-1]
    return (np.interp(ends, intervals.ravel(), so_far) - np.interp(starts, intervals.ravel(), so_far)).round(3)


def count_between(times: Floats, starts: Floats, ends: Floats) -> Ints:
    """Return how many of the sorted times fall in each period."""
    return np.searchsorted(times, ends) - np.searchsorted(times, starts)
