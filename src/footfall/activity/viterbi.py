"""The Viterbi algorithm, with a minimum duration for each state."""

import numpy as np

from footfall.compiled import kernel
from footfall.types import Floats, Ints


@kernel
def viterbi(costs: Floats, begin: Floats, follow: Floats, finish: Floats, min_steps: Ints, path: Ints) -> float:
    """Write each step's state to `path`, and return the total cost, which is exact, or infinite if nothing fits.

    A step in a state pays `costs[step, state]`. The first run pays `begin[state]`, each later one
    `follow[earlier, state]`, and the last also `finish[state]`. A run lasts at least `min_steps[state]` steps.
    Time is linear in the steps, whatever the minimum durations are.
    """
    steps, states = costs.shape
    # Both tables leave out the state's own running total, so a run's cost needs no sum over its steps.
    opened = np.empty((steps, states))  # the least cost of starting a run at this step
    came_from, run_start = np.empty((steps, states), np.int16), np.empty((steps, states), np.int32)
    total, held, closed = np.zeros(states), np.empty(states), np.empty(states)
    held[:] = np.inf
    for step in range(steps):
        for state in range(states):
            best, source = (begin[state] if step == 0 else np.inf), -1
            for earlier in range(states if step else 0):
                cost = closed[earlier] + follow[earlier, state]
                if cost < best:
                    best, source = cost, earlier
            opened[step, state], came_from[step, state] = best - total[state], source
        for state in range(states):
            total[state] += costs[step, state]
            start = step + 1 - min_steps[state]
            if start >= 0 and opened[start, state] < held[state]:
                held[state], run_start[step, state] = opened[start, state], start
            else:
                run_start[step, state] = run_start[step - 1, state] if step else 0
            closed[state] = held[state] + total[state]

    best, state = np.inf, 0
    for last in range(states):
        if closed[last] + finish[last] < best:
            best, state = closed[last] + finish[last], last
    stop = steps if best < np.inf else 0
    while stop > 0:
        start = run_start[stop - 1, state]
        for step in range(start, stop):
            path[step] = state
        stop, state = start, came_from[start, state]
    return best
