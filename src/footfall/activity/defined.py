"""Find the activities that the scene file defines.

Each step is looked for by the same search as the built-in patterns, but on its own, against "anything else". So a
definition can overlap other activities and never changes their counts.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from footfall.activity.fitter import PatternFitter
from footfall.activity.patterns import OTHER, Pattern, Step
from footfall.scene.definitions import Definition, DefinitionStep
from footfall.types import REGIMES, Activity


def find_defined_activities(
    fitter: PatternFitter, found: Sequence[Activity], actions: Sequence[Activity]
) -> list[Activity]:
    """Return the scene's own activities. Their steps may refer to the activities in `found` and to `actions`."""
    own: list[Activity] = []
    for definition in fitter.scene.activities:
        by_track: dict[int, list[list[Activity]]] = defaultdict(lambda: [[] for _ in definition.steps])  # noqa: B023
        for position, stage in enumerate(definition.steps):
            for span in sorted(_spans(stage, fitter, [*found, *own], actions), key=lambda span: span.end):
                if stage.lasts(span.end - span.start):
                    by_track[span.track][position].append(span)
        own += [match for spans in by_track.values() for match in _matches(definition, spans)]
    return own


def _spans(
    stage: DefinitionStep, fitter: PatternFitter, found: Sequence[Activity], actions: Sequence[Activity]
) -> Iterable[Activity]:
    """Return every span, of anyone, that fits one step of a definition."""
    if stage.activity or stage.action:
        return (one for one in (actions if stage.action else found) if one.name == (stage.activity or stage.action))
    parameters = fitter.parameters
    # "in" takes in a zone's boundary, and this clearance makes "not_in" all the rest.
    clearance = 2 * parameters.boundary_margin + parameters.boundary_ramp
    step = Step(stage.regimes, stage.within, stage.not_in, parameters.defined_min_s, clearance)
    wanted = Pattern("", (step,), stage.within[0] if stage.within else "plain")
    anything_else = Pattern(OTHER, (Step(REGIMES, state_penalty=parameters.wrong_place_cost / 2),))
    fits = fitter.fit([wanted, anything_else], parameters.defined_switch_cost)
    return (fit.as_activity(parameters) for fit in fits if fit.pattern is wanted)


def _matches(definition: Definition, spans: list[list[Activity]]) -> Iterator[Activity]:
    """Yield the definition's matches, given one person's spans for each step.

    Each match ends as early as it can, and takes the latest earlier steps. No span serves two matches.
    """
    wait = math.inf if definition.within_s is None else definition.within_s
    chains = [[span] for span in spans[0]]
    for candidates in spans[1:]:
        ends, longer = [chain[-1].end for chain in chains], []
        for span in candidates:
            # Neighbouring zones blur into each other, so one step may run into the first half of the next.
            latest = bisect_right(ends, (span.start + span.end) / 2) - 1
            if latest >= 0 and span.start - ends[latest] <= wait:
                longer.append([*chains[latest], span])
        chains = longer
    used_until = -math.inf
    for chain in chains:
        if chain[0].end > used_until:
            used_until = chain[-1].end
            confidence = min(span.confidence for span in chain)
            yield replace(chain[-1], name=definition.name, start=chain[0].start, confidence=confidence)
