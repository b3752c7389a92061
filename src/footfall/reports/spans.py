"""Sets of time, as arrays of starts and ends that are in order and do not overlap."""

from collections.abc import Iterable

import numpy as np

from footfall.types import Bools, Floats, Span, merge_spans


def as_spans(spans: Iterable[Span]) -> Floats:
    return np.array(merge_spans(span for span in spans if span[0] < span[1]), float).reshape(-1, 2)


def total(spans: Floats) -> float:
    return float(np.diff(spans).sum())


def holds(spans: Floats, times: Floats) -> Bools:
    return np.searchsorted(spans.ravel(), times, "right") % 2 == 1


def common(first: Floats, second: Floats) -> Floats:
    edges = np.union1d(first, second)
    kept = holds(first, edges[:-1]) & holds(second, edges[:-1])
    return np.column_stack([edges[:-1][kept], edges[1:][kept]])


def outside(spans: Floats) -> Floats:
    return np.concatenate([[-np.inf], spans.ravel(), [np.inf]]).reshape(-1, 2)


def seconds_between(spans: Floats, starts: Floats, ends: Floats) -> Floats:
    """How much of each period the spans cover."""
    if not len(spans):
        return np.zeros(len(starts))
    so_far = np.repeat(np.append(0, np.diff(spans).cumsum()), 2)[1:-1]
    return (np.interp(ends, spans.ravel(), so_far) - np.interp(starts, spans.ravel(), so_far)).round(3)


def count_between(times: Floats, starts: Floats, ends: Floats) -> Floats:
    return np.searchsorted(times, ends) - np.searchsorted(times, starts)  # type: ignore[return-value]
