"""The state graph that Viterbi searches. Each step of each pattern is one state."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from footfall.activity.parameters import ActivityParameters
from footfall.activity.patterns import Pattern, Step
from footfall.samples import STEP_S
from footfall.types import REGIMES, Bools, Floats, Ints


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
