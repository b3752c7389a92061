"""Compiled kernels that find each track segment's best chain of patterns, and the margin of each link."""

from typing import NamedTuple

import numpy as np

from footfall.activity.graph import Graph
from footfall.activity.regimes import regime_costs
from footfall.activity.viterbi import viterbi
from footfall.compiled import kernel
from footfall.types import Bools, Floats, Ints

TIE_BREAK = 0.1  # nats a sample, which put a crossing at the boundary itself


class CostTerms(NamedTuple):
    """The fields of ActivityParameters that the kernels read, in a form that Numba takes."""

    max_misfit: float
    wrong_place_cost: float
    boundary_margin: float
    boundary_ramp: float
    unseen_samples: float
    unseen_walk_s: float


@kernel
def state_costs(
    regime_cost: Floats, depth: Floats, seen: Bools, jitter: float, graph: Graph, terms: CostTerms
) -> Floats:
    """Return the nats of each state at each sample of one track segment, as (samples, states).

    `regime_cost` is (samples, regimes), in nats. `depth` is (samples, places): how far inside each place the person is,
    negative outside. It and `jitter` are in seconds' walk. Samples that are not `seen` cost nothing.
    """
    count = len(regime_cost)
    costs = np.zeros((count, len(graph.pattern)))
    margin, ramp = terms.boundary_margin + 0.5 * jitter, terms.boundary_ramp
    for i in range(count):
        if not seen[i]:
            continue
        best = np.inf
        for k in range(regime_cost.shape[1]):
            best = min(best, regime_cost[i, k])
        for state in range(costs.shape[1]):
            cost, moving = terms.max_misfit, not graph.regimes[state, -1]
            for k in range(regime_cost.shape[1]):
                if graph.regimes[state, k]:
                    cost = min(cost, regime_cost[i, k] - best)
            for place in range(depth.shape[1]):
                trespass = -graph.places[state, place] * depth[i, place]
                if graph.places[state, place] < 0:
                    trespass += graph.clearance[state]
                if trespass <= 0:
                    continue
                cost += terms.wrong_place_cost * min(max(trespass - margin, 0.0) / ramp, 1.0)
                if moving or place != graph.door:
                    cost += TIE_BREAK * min(trespass / margin, 1.0)
                if place == graph.door and (i == 0 or i == count - 1):
                    inner = min(3, count - 1) if i == 0 else max(count - 4, 0)
                    gained = trespass + graph.places[state, place] * depth[inner, place]
                    onward = trespass + max(gained, 0.0) * terms.unseen_walk_s / 0.6
                    cost += terms.unseen_samples * terms.wrong_place_cost * min(max(onward - margin, 0.0) / ramp, 1.0)
            costs[i, state] = cost + graph.state_penalty[state]
    return costs


@kernel
def cost_without(costs: Floats, graph: Graph, banned: int, path: Ints) -> float:
    """Run Viterbi with the pattern numbered `banned` ruled out. Write the states to `path`, and return the nats."""
    begin, follow = graph.begin.copy(), graph.follow.copy()
    for state in range(len(begin)):
        if graph.pattern[state] == banned:
            begin[state] = np.inf
            follow[:, state] = np.inf
    return viterbi(costs, begin, follow, graph.finish, graph.min_samples, path)


@kernel
def fit_chains(
    samples: tuple[Floats, Floats, Bools],
    track_segments: tuple[Ints, Floats, Floats],
    regimes: tuple[Floats, Floats],
    graph: Graph,
    terms: CostTerms,
) -> list[float]:
    """Return five numbers for each fitted pattern, in one flat list: pattern, first, turn, stop and margin.

    `first` and `stop` bound its samples, and `turn` is where its last step begins. The margin is how many more nats the
    pattern and its two neighbours cost without it; leaving out the rest of the chain keeps the time linear.

    Args:
        samples: The velocity, the depth in each place and whether it was seen, for each sample.
        track_segments: Their offsets among the samples, and the velocity noise and the jitter of each.
        regimes: Their means and covariances.
    """
    (velocity, depth, seen), (offsets, noise, jitter) = samples, track_segments
    found, nothing = [0.0][:0], len(graph.pattern)  # no pattern has this number
    for segment in range(len(offsets) - 1):
        base, count = offsets[segment], offsets[segment + 1] - offsets[segment]
        rows = slice(base, base + count)
        regime_cost = regime_costs(velocity[rows], *regimes, noise[segment])
        costs = state_costs(regime_cost, depth[rows], seen[rows], jitter[segment], graph, terms)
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
            for value in (pattern, base + first, base + turn, base + stop):
                found.append(float(value))
            found.append(cost_without(near, graph, pattern, scratch) - with_it)
    return found
