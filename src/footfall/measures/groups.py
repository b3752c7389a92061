"""Finds people who walk together: near and in step for most of their stay, more than the crowd round them explains.

Distances are in seconds of the scene's typical walk, and speeds are multiples of its typical walking speed.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from footfall.compiled import kernel
from footfall.measures.parameters import MEASURES
from footfall.pace import Pace
from footfall.samples import STEP_S, SampledTracks, Samples
from footfall.types import Bools, Floats, Ints


def find_companions(samples: SampledTracks, pace: Pace, people: int) -> Ints:
    """Return the pairs of tracks that walk together, as (n, 2). `people` is the number of tracks."""
    stay, pairs = _stays_and_pairs(samples, pace, people)
    first, second, ticks, walked = (pairs[name].to_numpy() for name in ("first", "second", "near", "walked"))
    close = walked * MEASURES.tick_s >= MEASURES.min_walk_s
    close &= ticks >= MEASURES.min_near_share * np.minimum(stay[first], stay[second])

    party = _components(people, first[close], second[close])
    strangers = (party[first] != party[second]) | (np.bincount(party)[party[first]] > MEASURES.max_group_size)
    around, drift = pairs["around"].to_numpy() * strangers, pairs["drift"].to_numpy().clip(MEASURES.min_drift)

    by_arrival = np.argsort(samples.tracks.starts)

    def per_tick(values: Floats | Ints) -> Floats:
        """Return, for each close pair, its people's sum of `values` per tick: at least that of those who came then."""
        own = (np.bincount(first, values, people) + np.bincount(second, values, people)) / stay.clip(1)
        usual = np.empty(people)
        usual[by_arrival] = pl.Series(own[by_arrival]).rolling_mean(MEASURES.crowd_window, min_samples=1, center=True)
        return np.maximum(own, usual)[[first[close], second[close]]].mean(axis=0)

    crowd = per_tick(around)
    density = crowd / (MEASURES.crowd_radius**2 - MEASURES.near**2)
    # Strangers' speeds differ by anything up to about twice their mean difference.
    as_steady = np.minimum(drift[close] * crowd / (2 * per_tick(around * drift) + 1e-9), 1)
    chance = density * pairs["spacing"].to_numpy()[close] / MEASURES.ahead_weight * as_steady
    return np.column_stack([first, second])[close][chance <= MEASURES.max_chance]


def find_groups(companions: Ints, staff: Bools) -> Ints:
    """Return the first track of each track's group. Staff are in none, or they would join up all whom they serve."""
    return _components(len(staff), *companions[~staff[companions].any(axis=1)].T)


class _Ticks(NamedTuple):
    """Where people are at each tick, as parallel arrays."""

    tick: Floats
    track: Ints
    points: Floats
    velocity: Floats
    units: Floats  # a second's walk along x and y

    def rows(self, chosen: Ints | Bools) -> _Ticks:
        return _Ticks._make(column[chosen] for column in self)


def _on_ticks(samples: Samples, pace: Pace) -> _Ticks:
    """Return each track at each tick, from the one sample that is nearest."""
    tick = np.round(samples.time / MEASURES.tick_s)
    rows = np.flatnonzero((np.abs(samples.time - tick * MEASURES.tick_s) <= 0.51 * STEP_S) & samples.seen)
    track = samples.track[samples.track_segment[rows]]
    is_first = (np.diff(tick[rows], prepend=np.nan) != 0) | (np.diff(track, prepend=-1) != 0)
    rows, track = rows[is_first], track[is_first]
    tick, velocity, units = tick[rows], samples.velocity[rows], samples.height[rows, None] * (pace.x, pace.y)
    points = samples.points[rows] + velocity * (tick * MEASURES.tick_s - samples.time[rows])[:, None]
    return _Ticks(tick, track, points, velocity / units, units)


def _stays_and_pairs(samples: SampledTracks, pace: Pace, people: int) -> tuple[Ints, pl.DataFrame]:
    """Return the number of ticks of each track, and a row for each two tracks that are ever in step.

    `near`, `walked` and `around` count ticks. `drift` is the size of their mean difference in velocity, and `spacing`
    their mean squared distance while they walk near each other.
    """
    stay, sums, waiting = np.zeros(people, np.int64), [], None
    for block in samples:
        ticks = _on_ticks(block, pace)
        stay += np.bincount(ticks.track, minlength=people)
        if waiting:
            ticks = _Ticks._make(map(np.concatenate, zip(waiting, ticks, strict=True)))
        # A tick waits for the next block if anyone who is still to come may be in it.
        next_start = samples.tracks.starts[block.track.max(initial=0) + 1 :].min(initial=np.inf)
        complete = ticks.tick < np.round(next_start / MEASURES.tick_s)
        order = np.lexsort((ticks.points[:, 0], ticks.tick))
        sums.append(_sums_by_pair(ticks.rows(order[complete[order]])))
        waiting = ticks.rows(~complete)
    pairs = pl.concat(sums).group_by("first", "second", maintain_order=True).sum() if len(sums) > 1 else sums[0]
    drift = ((pl.col("vx") / pl.col("ticks")) ** 2 + (pl.col("vy") / pl.col("ticks")) ** 2).sqrt()
    counts = ("first", "second", "near", "walked", "around")
    return stay, pairs.select(*counts, drift=drift, spacing=pl.col("spacing") / pl.col("walked"))


def _sums_by_pair(rows: _Ticks) -> pl.DataFrame:
    """Return sums over the ticks at which two tracks are in step. The rows are in order of tick, and then of x."""
    tick, track, points, velocity, units = rows
    found = pairs_in_step(tick, points, velocity, units, MEASURES.crowd_radius, MEASURES.in_step)
    pairs = np.array(found, np.int64).reshape(-1, 2)
    a, b = np.take_along_axis(pairs, np.argsort(track[pairs], axis=1), axis=1).T
    apart, heading = (points[b] - points[a]) / units[a], (velocity[a] + velocity[b]) / 2
    squared, speed = (apart**2).sum(axis=1), np.hypot(*heading.T)
    ahead = (apart * heading).sum(axis=1) / speed.clip(MEASURES.min_speed)
    vx, vy = (velocity[b] - velocity[a]).T
    ticks = pl.DataFrame({"first": track[a], "second": track[b], "squared": squared, "speed": speed})
    ticks = ticks.with_columns(vx=vx, vy=vy, spacing=squared + (MEASURES.ahead_weight**2 - 1) * ahead**2)
    near, walking = pl.col("squared") < MEASURES.near**2, pl.col("speed") > MEASURES.min_speed
    return ticks.group_by("first", "second", maintain_order=True).agg(
        near=near.sum(),
        walked=(near & walking).sum(),
        around=(~near & walking).sum(),
        ticks=pl.len(),
        vx=pl.sum("vx"),
        vy=pl.sum("vy"),
        spacing=(pl.col("spacing") * (near & walking)).sum(),
    )


@kernel
def pairs_in_step(tick: Floats, xy: Floats, velocity: Floats, units: Floats, radius: float, step: float) -> list[int]:
    """Return, in a flat list, each two rows of one tick within `radius` whose velocities differ by less than `step`.

    `xy`, `velocity` and `units` are (n, 2); `units` is a second's walk along x and y. Rows are sorted by tick, then x.
    """
    found = [0][:0]  # an empty list whose type Numba can tell
    for a in range(len(tick)):
        for b in range(a + 1, len(tick)):
            if tick[b] != tick[a] or xy[b, 0] - xy[a, 0] > radius * units[a, 0]:
                break
            apart = ((xy[b, 0] - xy[a, 0]) / units[a, 0]) ** 2 + ((xy[b, 1] - xy[a, 1]) / units[a, 1]) ** 2
            drift = (velocity[b, 0] - velocity[a, 0]) ** 2 + (velocity[b, 1] - velocity[a, 1]) ** 2
            if apart < radius**2 and drift < step**2:
                found.append(a)
                found.append(b)
    return found


def _components(count: int, first: Ints, second: Ints) -> Ints:
    """Return the lowest node of each node's connected component, given the edges from `first` to `second`."""
    leader = np.arange(count)
    while (leader[first] != leader[second]).any():
        least = np.minimum(leader[first], leader[second])
        np.minimum.at(leader, np.concatenate([first, second]), np.tile(least, 2))
        leader = leader[leader]
    return leader
