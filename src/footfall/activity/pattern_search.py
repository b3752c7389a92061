"""Lay patterns out as a graph of states, and find each track segment's best sequence of them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from footfall.activity.parameters import ActivityParameters
from footfall.activity.patterns import Pattern, Step
from footfall.activity.regimes import regime_costs
from footfall.activity.viterbi import viterbi
from footfall.compiled import kernel
from footfall.samples import STEP_S
from footfall.types import REGIMES, Bools, Floats, Ints

TIE_BREAK = 0.1  # nats a sample, which put a crossing at the boundary itself


class Graph(NamedTuple):
    """Patterns as arrays for the compiled kernels, with one row for each state. What is not allowed costs infinity."""

    pattern: Ints  # the number of each state's pattern
    opens: Bools  # whether the state is its pattern's first
    regimes: Bools  # (states, regimes): those that the state allows
    places: Floats  # (states, places): 1 within, −1 outside, 0 either
    door: int  # the place that patterns cross into and out of, or -1
    clearance: Floats  # as in Step
    state_penalty: Floats  # as in Step
    min_samples: Ints  # the shortest stay in each state
    begin: Floats  # nats to start in each state
    follow: Floats  # (states, states): nats to go from one to another
    finish: Floats  # nats to end in each state


def places_of(patterns: Sequence[Pattern]) -> list[str]:
    """Return the places that the patterns mention, in the order of the columns of `Graph.places`."""
    return sorted({name for pattern in patterns for step in pattern.steps for name in step.within + step.outside})


def build_graph(patterns: Sequence[Pattern], switch_cost: float = ActivityParameters.switch_cost) -> Graph:
    """Return the state graph of the patterns, in which each change of state costs `switch_cost` nats."""
    states = [(number, i, step) for number, pattern in enumerate(patterns) for i, step in enumerate(pattern.steps)]
    pattern = np.array([number for number, _, _ in states])
    opens = np.array([i == 0 for _, i, _ in states])
    closes = np.append(opens[1:], True)
    steps, names = [step for _, _, step in states], places_of(patterns)
    places = np.array([[(name in step.within) - (name in step.outside) for name in names] for step in steps], float)
    door = next((names.index(one.zone) for one in patterns if one.is_turn and one.zone in names), -1)
    begin = np.where(opens, switch_cost + np.array([patterns[number].extra_cost for number in pattern]), np.inf)

    # Two patterns in a row may not imitate a longer one, and only a crossing changes sides of the door.
    inner_pairs: set[tuple[Step, Step]] = {pair for one in patterns for pair in pairwise(one.steps)}
    allowed = closes[:, None] & np.array([[(a, b) not in inner_pairs for b in steps] for a in steps])
    if door >= 0:
        allowed &= places[:, door, None] == places[:, door]
    follow = np.where(allowed, begin, np.inf)
    follow[np.flatnonzero(~closes), np.flatnonzero(~opens)] = switch_cost
    return Graph(
        pattern=pattern,
        opens=opens,
        regimes=np.array([[name in step.regimes for name in REGIMES] for step in steps]),
        places=places,
        door=door,
        clearance=np.array([step.clearance for step in steps], float),
        state_penalty=np.array([step.state_penalty for step in steps], float),
        min_samples=np.array([max(round(step.min_s / STEP_S), 1) for step in steps]),
        begin=begin,
        follow=follow,
        finish=np.where(closes, 0.0, np.inf),
    )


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
