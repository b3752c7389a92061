"""Turn each person's chain of built-in patterns into the rows that are reported."""

from dataclasses import replace
from itertools import groupby

from footfall.activity.fitter import Fit, PatternFitter
from footfall.activity.parameters import ActivityParameters
from footfall.activity.patterns import OTHER, Pattern, built_in_patterns
from footfall.types import Activity


def find_activities(fitter: PatternFitter) -> list[Activity]:
    """Return the built-in activities of the fitter's people, in order of track and time."""
    parameters = fitter.parameters
    chains = fitter.fit(built_in_patterns(fitter.scene, parameters), parameters.switch_cost)
    by_track = groupby(chains, key=lambda fit: fit.track)
    return [fit.as_activity(parameters) for _, fits in by_track for fit in _reported(list(fits), parameters)]


def _reported(fits: list[Fit], parameters: ActivityParameters) -> list[Fit]:
    """Return one person's rows: repeats merged, brief fits left out, and `other` for what remains."""
    rows = [fit for fit in _merged(fits) if fit.seen_s >= fit.pattern.min_s and fit.pattern.activity != OTHER]
    if sum(fit.seen_s for fit in fits) < parameters.min_presence_s and not any(row.pattern.is_turn for row in rows):
        return []
    rows = [row for row in rows if not row.pattern.only_alone] or rows
    if not rows:
        longest = max(fits, key=lambda fit: fit.seen_s)
        return [replace(longest, pattern=Pattern(OTHER, ()), start=fits[0].start, end=fits[-1].end)]
    for unexplained, group in groupby(fits, key=lambda fit: fit.pattern.activity == OTHER):
        run = list(group)
        if unexplained and sum(fit.seen_s for fit in run) >= parameters.min_other_s:
            rows.append(replace(max(run, key=lambda fit: fit.seen_s), start=run[0].start, end=run[-1].end))
    return sorted(rows, key=lambda fit: fit.start)


def _merged(fits: list[Fit]) -> list[Fit]:
    """Join fits of one activity and place that are close in time, unless a crossing lies between them."""
    merged: list[Fit] = []
    latest: dict[str, int] = {}
    for fit in fits:
        pattern = fit.pattern
        if pattern.is_turn:
            latest.clear()
        earlier = merged[latest[pattern.activity]] if pattern.activity in latest else None
        same_place = earlier is not None and (pattern.zone == "plain" or earlier.zone == fit.zone)
        if earlier and same_place and fit.start - earlier.end < pattern.merge_within_s:
            surer = max(earlier, fit, key=lambda one: one.margin)
            joined = replace(surer, start=earlier.start, end=fit.end, seen_s=earlier.seen_s + fit.seen_s)
            merged[latest[pattern.activity]] = joined
        else:
            latest[pattern.activity] = len(merged)
            merged.append(fit)
    return merged
