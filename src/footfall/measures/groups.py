"""Who walks together: near and in step for most of their stay, and more so than the crowd round them explains."""

import numpy as np
import polars as pl

from footfall.compiled import kernel
from footfall.pace import Pace
from footfall.samples import STEP_S, Samples
from footfall.types import Bools, Floats, Ints

# Distances are in seconds' walk, and speeds in walking speeds.
TICK_S = 0.6
NEAR = 0.95  # about 1.3 m
AROUND = 2 * NEAR  # whoever is in step within this, and not near, is the crowd
IN_STEP = 0.4  # the difference of two velocities
WALKING = 0.3
MIN_WALK_S = 2.0  # strangers also stand side by side
MIN_SHARE = 0.55  # of the shorter stay
ABREAST = 3.0  # companions walk side by side, so one being ahead counts this many times as much
MAX_PARTY = 6  # so many who are only near each other are no crowd to one another
PEERS = 41  # people who come at about one time
MIN_DRIFT = 0.01  # tracks are not exact enough to show less
MAX_CHANCE = 0.025  # the strangers that someone would expect to keep as close by accident


def find_companions(samples: Samples, pace: Pace, people: int) -> Ints:
    """(n, 2): the pairs of tracks that walk together."""
    track, table = _on_ticks(samples, pace)
    stay = np.bincount(track, minlength=people)
    pairs = _pairs(track, table)
    first, second, ticks, walked = (pairs[name].to_numpy() for name in ("first", "second", "near", "walked"))
    close = (walked * TICK_S >= MIN_WALK_S) & (ticks >= MIN_SHARE * np.minimum(stay[first], stay[second]))

    party = _components(people, first[close], second[close])
    strangers = (party[first] != party[second]) | (np.bincount(party, minlength=people)[party[first]] > MAX_PARTY)
    around, drift = pairs["around"].to_numpy() * strangers, pairs["drift"].to_numpy().clip(MIN_DRIFT)

    by_arrival = np.argsort(samples.time[samples.offsets[np.searchsorted(samples.track, np.arange(people))]])

    def per_tick(values: Floats | Ints) -> Floats:
        """For each close pair, the mean over a tick of its people's pairs. Those before and after steady it."""
        own = (np.bincount(first, values, people) + np.bincount(second, values, people)) / stay.clip(1)
        usual = np.empty(people)
        usual[by_arrival] = pl.Series(own[by_arrival]).rolling_mean(PEERS, min_samples=1, center=True).to_numpy()
        return np.maximum(own, usual)[[first[close], second[close]]].mean(axis=0)

    crowd = per_tick(around)
    density = crowd / (AROUND**2 - NEAR**2)
    # Strangers' speeds differ by anything up to about twice their mean difference.
    as_steady = np.minimum(drift[close] * crowd / (2 * per_tick(around * drift) + 1e-9), 1)
    chance = density * pairs["spacing"].to_numpy()[close] / ABREAST * as_steady
    return np.column_stack([first, second])[close][chance <= MAX_CHANCE]


def find_groups(companions: Ints, staff: Bools) -> Ints:
    """For each track, the first track of its group. Staff are in none, or they would join up all whom they serve."""
    return _components(len(staff), *companions[~staff[companions].any(axis=1)].T)


def _on_ticks(samples: Samples, pace: Pace) -> tuple[Ints, Floats]:
    """Everyone at the same moments: each row's track, and the rows that `pairs_in_step` takes."""
    tick = np.round(samples.time / TICK_S)
    rows = np.flatnonzero((np.abs(samples.time - tick * TICK_S) <= 0.51 * STEP_S) & samples.seen)
    track = samples.track[samples.track_segment[rows]]
    rows, track = (
        part[(np.diff(tick[rows], prepend=np.nan) != 0) | (np.diff(track, prepend=-1) != 0)] for part in (rows, track)
    )
    units, velocity = pace.units(samples)[rows], samples.velocity[rows]
    points = samples.points[rows] + velocity * (tick[rows] * TICK_S - samples.time[rows])[:, None]
    order = np.lexsort((points[:, 0], tick[rows]))
    return track[order], np.column_stack([tick[rows], points, velocity / units, units])[order]


def _pairs(track: Ints, table: Floats) -> pl.DataFrame:
    """A row for each two tracks that are ever in step.

    `near`, `walked` and `around` count ticks. `drift` is the size of their mean difference in velocity, and `spacing`
    their mean squared distance while they walk near each other.
    """
    rows = np.array(pairs_in_step(table), np.int64).reshape(-1, 2)
    a, b = np.take_along_axis(rows, np.argsort(track[rows], axis=1), axis=1).T
    points, velocity, units = table[:, 1:3], table[:, 3:5], table[:, 5:]
    apart, heading = (points[b] - points[a]) / units[a], (velocity[a] + velocity[b]) / 2
    squared, speed = (apart**2).sum(axis=1), np.hypot(*heading.T)
    ahead = (apart * heading).sum(axis=1) / speed.clip(WALKING)
    vx, vy = (velocity[b] - velocity[a]).T
    columns = {"first": track[a], "second": track[b], "near": squared < NEAR**2, "walking": speed > WALKING}
    columns |= {"vx": vx, "vy": vy, "spacing": squared + (ABREAST**2 - 1) * ahead**2}
    near, walking = pl.col("near"), pl.col("walking")
    return (
        pl.DataFrame(columns)
        .group_by("first", "second", maintain_order=True)
        .agg(
            near=near.sum(),
            walked=(near & walking).sum(),
            around=(~near & walking).sum(),
            drift=(pl.mean("vx") ** 2 + pl.mean("vy") ** 2).sqrt(),
            spacing=(pl.col("spacing") * (near & walking)).sum() / (near & walking).sum(),
        )
    )


@kernel
def pairs_in_step(table: Floats) -> list[int]:
    """Row and row, for each two of one tick that are within AROUND of each other and move alike.

    A row is tick, x, y, velocity and a second's walk along x and y. Rows are in order of tick, then x.
    """
    found = [0][:0]
    for a in range(len(table)):
        for b in range(a + 1, len(table)):
            if table[b, 0] != table[a, 0] or table[b, 1] - table[a, 1] > AROUND * table[a, 5]:
                break
            apart = ((table[b, 1] - table[a, 1]) / table[a, 5]) ** 2 + ((table[b, 2] - table[a, 2]) / table[a, 6]) ** 2
            if apart < AROUND**2 and (table[b, 3] - table[a, 3]) ** 2 + (table[b, 4] - table[a, 4]) ** 2 < IN_STEP**2:
                found.append(a)
                found.append(b)
    return found


def _components(count: int, first: Ints, second: Ints) -> Ints:
    leader = np.arange(count)
    while (leader[first] != leader[second]).any():
        least = np.minimum(leader[first], leader[second])
        np.minimum.at(leader, np.concatenate([first, second]), np.tile(least, 2))
        leader = leader[leader]
    return leader
