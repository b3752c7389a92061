"""Why one person got their activities: what their track costs with each pattern, and without it."""

import numpy as np

from footfall.activity.chain import cost_without
from footfall.activity.fitting import Fitter
from footfall.activity.graph import Graph, build_graph
from footfall.activity.patterns import OTHER, built_in_patterns
from footfall.regimes.search import cheapest_path
from footfall.types import Floats


def pattern_costs(fitter: Fitter, track: int) -> list[tuple[str, float, float]]:
    """For each built-in activity, the nats of the cheapest chain that has it, and of the cheapest that does not."""
    patterns = built_in_patterns(fitter.scene)
    graph = build_graph(patterns)
    own = np.flatnonzero(fitter.samples.track == track).tolist()
    spells = [fitter.state_costs(patterns, graph, spell) for spell in own]
    rows = []
    for number, pattern in enumerate(patterns):
        if pattern.activity != OTHER and spells:
            having = np.array([_cost_with(costs, graph, number) for costs in spells])
            lacking = np.array([cost_without(costs, graph, number, np.zeros(len(costs), np.int64)) for costs in spells])
            best = np.minimum(having, lacking)
            rows.append((pattern.activity, float(best.sum() + (having - best).min()), float(lacking.sum())))
    return rows


def _cost_with(costs: Floats, graph: Graph, pattern: int) -> float:
    """Over two copies of the graph: a path starts in the first, ends in the second, and crosses by the pattern."""
    never, gate = np.full_like(graph.begin, np.inf), np.where(graph.pattern == pattern, 0.0, np.inf)
    follow = np.block([[graph.follow, graph.follow + gate], [graph.follow + never, graph.follow]])
    begin, finish = np.append(graph.begin, graph.begin + gate), np.append(never, graph.finish)
    path = np.zeros(len(costs), np.int64)
    return cheapest_path(np.tile(costs, 2), begin, follow, finish, np.tile(graph.least, 2), path)
