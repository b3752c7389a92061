"""Fit any set of patterns to the people of one source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from footfall.activity import pattern_search
from footfall.activity.graph import USUAL_SWITCH, Graph, build_graph, places_of
from footfall.activity.patterns import Pattern
from footfall.activity.regimes import regime_costs, untrained_regimes
from footfall.pace import Pace
from footfall.samples import STEP_S, Samples
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene
from footfall.threads import across_cores
from footfall.types import Activity, Floats, Ints

MARGIN_SCALE = 3.0  # smoothed samples overlap, so a margin overstates the odds about this much
SAMPLES_FOR_A_THREAD = 5000


@dataclass(frozen=True)
class Fit:
    track: int
    pattern: Pattern
    zone: str
    start: float
    turn: float  # when the last step begins
    end: float
    seen_s: float
    margin: float

    def as_activity(self) -> Activity:
        time = self.turn if self.pattern.is_turn else (self.start + self.end) / 2
        confidence = 1 / (1 + float(np.exp(-max(self.margin, 0.0) / MARGIN_SCALE)))
        return Activity(self.track, self.pattern.activity, self.start, self.end, time, self.zone, confidence)


class PatternFitter:
    def __init__(self, samples: Samples, pace: Pace, scene: Scene) -> None:
        self.samples, self.pace, self.scene, self._regimes = samples, pace, scene, untrained_regimes()
        self._velocity, self._unit = pace.velocity(samples), samples.height * max(pace.x, pace.y)
        self._noise, self._jitter = pace.noise(samples), pace.relative(samples, samples.jitter)
        self._place = cache(self._measure_place)

    def fit(self, patterns: Sequence[Pattern], switch_cost: float = USUAL_SWITCH) -> Iterator[Fit]:
        """The cheapest chain of each spell, in order of track and time."""
        samples, regimes = self.samples, self._regimes
        per_sample, graph = (self._velocity, self._depths(patterns), samples.seen), build_graph(patterns, switch_cost)

        def fit_spells(first: int, stop: int) -> Floats:
            per_spell = (samples.offsets[first : stop + 1], self._noise[first:stop], self._jitter[first:stop])
            links = np.array(
                pattern_search.fit_chains(*per_sample, *per_spell, regimes.means, regimes.covariances, graph)
            )
            return links.reshape(-1, 6) + np.eye(6)[pattern_search.SPELL] * first

        table = np.concatenate(across_cores(fit_spells, samples.offsets, SAMPLES_FOR_A_THREAD))
        spell, number, first, turn, stop = table[:, : pattern_search.MARGIN].astype(np.int64).T
        (start, end), (turn_time, _) = samples.edges(first, stop, spell), samples.edges(turn, stop, spell)
        seen = np.append(0, np.cumsum(samples.seen))
        seen_s = np.minimum((seen[stop] - seen[first]) * STEP_S, end - start)
        key_sample = np.where(turn > first, turn, (first + stop) // 2)
        columns = (
            samples.track[spell],
            number,
            key_sample,
            start,
            turn_time,
            end,
            seen_s,
            table[:, pattern_search.MARGIN],
        )
        for track, which, sample, *numbers in zip(*(column.tolist() for column in columns), strict=True):
            yield Fit(track, patterns[which], self._zone_name(patterns[which].zone, sample), *numbers)

    def state_costs(self, patterns: Sequence[Pattern], graph: Graph, spell: int) -> Floats:
        rows = slice(self.samples.offsets[spell], self.samples.offsets[spell + 1])
        fits = regime_costs(self._velocity[rows], self._regimes.means, self._regimes.covariances, self._noise[spell])
        return pattern_search.state_costs(
            fits, self._depths(patterns)[rows], self.samples.seen[rows], self._jitter[spell], graph
        )

    def _depths(self, patterns: Sequence[Pattern]) -> Floats:
        columns = [self._place(name)[0] for name in places_of(patterns)]
        return np.column_stack(columns) if columns else np.zeros((len(self._unit), 0))

    def _measure_place(self, name: str) -> tuple[Floats, Ints, list[str]]:
        zones = self.scene.called(name)
        depth, nearest = depths(zones, self.samples.points, self.samples.offsets, self.scene.size)
        return depth / self._unit, nearest, [zone.name for zone in zones]

    def _zone_name(self, place: str, sample: int) -> str:
        depth, nearest, names = self._place(place)
        return names[nearest[sample]] if names and (place != "plain" or depth[sample] > 0) else ""
