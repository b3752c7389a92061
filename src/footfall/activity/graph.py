"""Lay patterns out as the tables that the search reads. Each step of each pattern is one state."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from footfall.activity.patterns import Pattern, Step
from footfall.samples import STEP_S
from footfall.types import REGIMES, Bools, Floats, Ints

# The log cn of the description length. n is fixed, so that a longer track does not change earlier decisions.
USUAL_SWITCH = math.log(len(REGIMES) * 100)


class Graph(NamedTuple):
    pattern: Ints
    opens: Bools  # whether the state is its pattern's first
    regimes: Bools  # (states, regimes)
    places: Floats  # (states, places): 1 within, −1 outside, 0 either
    door: int  # the place that patterns cross into and out of, or -1
    clearance: Floats
    rent: Floats
    least: Ints
    begin: Floats
    follow: Floats
    finish: Floats


def places_of(patterns: Sequence[Pattern]) -> list[str]:
    return sorted({name for pattern in patterns for step in pattern.steps for name in step.within + step.outside})


def build_graph(patterns: Sequence[Pattern], switch_cost: float = USUAL_SWITCH) -> Graph:
    states = [(number, i, step) for number, pattern in enumerate(patterns) for i, step in enumerate(pattern.steps)]
    pattern = np.array([number for number, _, _ in states])
    opens = np.array([i == 0 for _, i, _ in states])
    closes = np.append(opens[1:], True)
    steps, names = [step for _, _, step in states], places_of(patterns)
    places = np.array([[(name in step.within) - (name in step.outside) for name in names] for step in steps], float)
    door = next((names.index(one.zone) for one in patterns if one.is_turn and one.zone in names), -1)
    begin = np.where(opens, switch_cost + np.array([patterns[number].extra_cost for number in pattern]), np.inf)

    # Two neighbours may not spell out a pattern between them, and only a pattern changes sides of the door.
    spelled: set[tuple[Step, Step]] = {pair for one in patterns for pair in pairwise(one.steps)}
    allowed = closes[:, None] & np.array([[(a, b) not in spelled for b in steps] for a in steps])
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
        rent=np.array([step.rent for step in steps], float),
        least=np.array([max(round(step.least_s / STEP_S), 1) for step in steps]),
        begin=begin,
        follow=follow,
        finish=np.where(closes, 0.0, np.inf),
    )
