"""Lay patterns out as the tables that the search reads. Each step of each pattern is one state."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from footfall.activity.patterns import Pattern, Step
from footfall.motion.samples import STEP_S
from footfall.regimes.model import Regimes
from footfall.scene.zones import Kind
from footfall.types import Bools, Floats, Ints

PLACES: tuple[Kind, ...] = ("entrance", "window")
USUAL_STEPS = 100  # the n of the description length; fixed, so that a longer track does not change earlier decisions


class Graph(NamedTuple):
    pattern: Ints
    opens: Bools  # whether the state is its pattern's first
    regimes: Bools  # (states, regimes)
    places: Floats  # (states, PLACES): 1 within, −1 outside, 0 either
    least: Ints
    begin: Floats
    follow: Floats
    finish: Floats


def build_graph(patterns: Sequence[Pattern], regimes: Regimes) -> Graph:
    switch = math.log(len(regimes.names) * USUAL_STEPS)
    states = [(number, i, step) for number, pattern in enumerate(patterns) for i, step in enumerate(pattern.steps)]
    pattern = np.array([number for number, _, _ in states])
    opens = np.array([i == 0 for _, i, _ in states])
    closes = np.append(opens[1:], True)
    steps = [step for _, _, step in states]
    places = np.array([[(kind in step.within) - (kind in step.outside) for kind in PLACES] for step in steps], float)
    begin = np.where(opens, switch + np.array([patterns[number].extra_cost for number in pattern]), np.inf)

    # Only a pattern changes sides of the entrance, and two neighbours may not spell out a pattern between them.
    spelled: set[tuple[Step, Step]] = {pair for one in patterns for pair in pairwise(one.steps)}
    allowed = np.array([[(a, b) not in spelled for b in steps] for a in steps])
    allowed &= closes[:, None] & (places[:, :1] == places[:, 0])
    follow = np.where(allowed, begin, np.inf)
    follow[np.flatnonzero(~closes), np.flatnonzero(~opens)] = switch
    return Graph(
        pattern=pattern,
        opens=opens,
        regimes=np.array([[name in step.regimes for name in regimes.names] for step in steps]),
        places=places,
        least=np.array([max(round(step.least_s / STEP_S), 1) for step in steps]),
        begin=begin,
        follow=follow,
        finish=np.where(closes, 0.0, np.inf),
    )
