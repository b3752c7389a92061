"""Find each spell's cheapest chain of patterns, and how much dearer it would be without each link."""

import numpy as np

from footfall.activity.graph import Graph
from footfall.activity.regimes import regime_costs
from footfall.activity.viterbi import viterbi
from footfall.compiled import kernel
from footfall.types import Bools, Floats, Ints

# Depths are in seconds' walk; costs are nats for each sample.
WORST_MISFIT = 6.0  # against the best regime, so that a fidget does not end a stop
WRONG_PLACE = 1.8  # going in and out again costs three switches, which this pays for in about two seconds
THRESHOLD = 0.08  # half the width of a zone's boundary, before jitter is added
RAMP = 0.2  # past the threshold, the depth at which a place is wholly wrong
TIE_BREAK = 0.1  # puts a crossing at the boundary itself
UNSEEN_SAMPLES = 10  # a track's first and last places stand for the time before and after it
UNSEEN_WALK_S = 0.4  # and someone last seen heading deeper went on that far
SPELL, PATTERN, FIRST, TURN, STOP, MARGIN = range(6)


@kernel
def state_costs(fits: Floats, depth: Floats, seen: Bools, jitter: float, graph: Graph) -> Floats:
    """Each state's cost at each sample of a spell, from the regimes' costs and the depths in each place."""
    count = len(fits)
    costs = np.zeros((count, len(graph.pattern)))
    threshold = THRESHOLD + 0.5 * jitter
    for i in range(count):
        if not seen[i]:
            continue
        best = np.inf
        for k in range(fits.shape[1]):
            best = min(best, fits[i, k])
        for state in range(costs.shape[1]):
            cost, moving = WORST_MISFIT, not graph.regimes[state, -1]
            for k in range(fits.shape[1]):
                if graph.regimes[state, k]:
                    cost = min(cost, fits[i, k] - best)
            for place in range(depth.shape[1]):
                astray = -graph.places[state, place] * depth[i, place]
                if graph.places[state, place] < 0:
                    astray += graph.clearance[state]
                if astray <= 0:
                    continue
                cost += WRONG_PLACE * min(max(astray - threshold, 0.0) / RAMP, 1.0)
                if moving or place != graph.door:
                    cost += TIE_BREAK * min(astray / threshold, 1.0)
                if place == graph.door and (i == 0 or i == count - 1):
                    inner = min(3, count - 1) if i == 0 else max(count - 4, 0)
                    gained = astray + graph.places[state, place] * depth[inner, place]
                    onward = astray + max(gained, 0.0) * UNSEEN_WALK_S / 0.6
                    cost += UNSEEN_SAMPLES * WRONG_PLACE * min(max(onward - threshold, 0.0) / RAMP, 1.0)
            costs[i, state] = cost + graph.rent[state]
    return costs


@kernel
def cost_without(costs: Floats, graph: Graph, banned: int, path: Ints) -> float:
    begin, follow = graph.begin.copy(), graph.follow.copy()
    for state in range(len(begin)):
        if graph.pattern[state] == banned:
            begin[state] = np.inf
            follow[:, state] = np.inf
    return viterbi(costs, begin, follow, graph.finish, graph.least, path)


@kernel
def fit_chains(
    velocity: Floats,
    depth: Floats,
    seen: Bools,
    offsets: Ints,
    noise: Floats,
    jitter: Floats,
    means: Floats,
    covariances: Floats,
    graph: Graph,
) -> list[float]:
    """SPELL, PATTERN, FIRST, TURN, STOP and MARGIN of each fitted pattern, one after another.

    FIRST and STOP bound its samples, and TURN is where its last step begins. The margin is taken over the pattern and
    its two neighbours, which keeps the time linear in the length of the chain.
    """
    found, nothing = [0.0][:0], len(graph.pattern)  # no pattern has this number
    for spell in range(len(offsets) - 1):
        base, count = offsets[spell], offsets[spell + 1] - offsets[spell]
        rows = slice(base, base + count)
        fits = regime_costs(velocity[rows], means, covariances, noise[spell])
        costs = state_costs(fits, depth[rows], seen[rows], jitter[spell], graph)
        path, scratch, bounds = np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros(count + 1, np.int64)
        whole = cost_without(costs, graph, nothing, path)
        links = 0
        for i in range(count):
            if graph.opens[path[i]] and (i == 0 or path[i] != path[i - 1]):
                bounds[links] = i
                links += 1
        bounds[links] = count
        for link in range(links):
            first, stop = bounds[link], bounds[link + 1]
            pattern, turn = graph.pattern[path[first]], stop - 1
            while turn > first and path[turn - 1] == path[turn]:
                turn -= 1
            near = costs[bounds[max(link - 1, 0)] : bounds[min(link + 2, links)]]
            with_it = whole if len(near) == count else cost_without(near, graph, nothing, scratch)
            for value in (spell, pattern, base + first, base + turn, base + stop):
                found.append(float(value))
            found.append(cost_without(near, graph, pattern, scratch) - with_it)
    return found
