"""Who walks together."""

import numpy as np

from footfall.compiled import kernel
from footfall.motion.pace import Pace
from footfall.motion.samples import STEP_S, Samples
from footfall.types import Bools, Floats, Ints

TICK_S = 0.6
NEAR = 0.95  # seconds' walk: about 1.3 m
IN_STEP = 0.4  # the difference of two velocities, in walking speeds
WALKING = 0.3
LEAST_WALK_S = 2.0  # strangers also stand side by side
LEAST_SHARE = 0.55  # of the shorter stay


def find_groups(samples: Samples, pace: Pace, staff: Bools) -> Ints:
    """For each track, the first track of its group. Staff are in none, or they would join up all whom they serve."""
    people = len(staff)
    tick = np.round(samples.time / TICK_S)
    rows = np.flatnonzero(
        (np.abs(samples.time - tick * TICK_S) <= 0.51 * STEP_S) & samples.seen & ~staff[samples.track[samples.spell]]
    )
    track = samples.track[samples.spell[rows]]
    rows, track = (
        part[(np.diff(tick[rows], prepend=np.nan) != 0) | (np.diff(track, prepend=-1) != 0)] for part in (rows, track)
    )
    units, velocity = pace.units(samples)[rows], samples.velocity[rows]
    points = samples.points[rows] + velocity * (tick[rows] * TICK_S - samples.time[rows])[:, None]
    order = np.lexsort((points[:, 0], tick[rows]))
    table = np.column_stack([tick[rows], points, velocity / units, units])[order]
    pairs = np.array(pairs_in_step(table), np.int64).reshape(-1, 3)

    first, second = np.sort(track[order][pairs[:, :2]], axis=1).T
    keys, which, together = np.unique(first * people + second, return_inverse=True, return_counts=True)
    walked = np.bincount(which, pairs[:, 2], len(keys)) * TICK_S
    stay, first, second = np.bincount(track, minlength=people), keys // max(people, 1), keys % max(people, 1)
    close = (walked >= LEAST_WALK_S) & (together >= LEAST_SHARE * np.minimum(stay[first], stay[second]))
    return _components(people, first[close], second[close])


@kernel
def pairs_in_step(table: Floats) -> list[int]:
    """Row, row and whether they are walking, for each two rows of one tick that are near and move alike.

    A row is tick, x, y, velocity and a second's walk along x and y. Rows are in order of tick, then x.
    """
    found = [0][:0]
    for a in range(len(table)):
        for b in range(a + 1, len(table)):
            if table[b, 0] != table[a, 0] or table[b, 1] - table[a, 1] > NEAR * table[a, 5]:
                break
            apart = ((table[b, 1] - table[a, 1]) / table[a, 5]) ** 2 + ((table[b, 2] - table[a, 2]) / table[a, 6]) ** 2
            if apart < NEAR**2 and (table[b, 3] - table[a, 3]) ** 2 + (table[b, 4] - table[a, 4]) ** 2 < IN_STEP**2:
                found.append(a)
                found.append(b)
                found.append(int(table[a, 3] ** 2 + table[a, 4] ** 2 > WALKING**2))
    return found


def _components(count: int, first: Ints, second: Ints) -> Ints:
    leader = np.arange(count)
    while (leader[first] != leader[second]).any():
        least = np.minimum(leader[first], leader[second])
        np.minimum.at(leader, np.concatenate([first, second]), np.tile(least, 2))
        leader = leader[leader]
    return leader
