"""PatternFitter, which fits any set of patterns to the people of one source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from footfall.activity.parameters import ACTIVITY, ActivityParameters
from footfall.activity.pattern_search import CostTerms, Graph, build_graph, fit_chains, places_of, state_costs
from footfall.activity.patterns import Pattern
from footfall.activity.regimes import regime_costs, untrained_regimes
from footfall.pace import Pace
from footfall.samples import STEP_S, SampledTracks, Samples
from footfall.scene.geometry import depths
from footfall.scene.zones import Scene
from footfall.threads import across_cores
from footfall.types import Activity, Floats, Ints

SAMPLES_FOR_A_THREAD = 5000


@dataclass(frozen=True)
class Fit:
    """One pattern fitted to a span of one track. Times are in seconds."""

    track: int
    pattern: Pattern
    zone: str
    start: float
    turn: float  # when the last step begins
    end: float
    seen_s: float  # how much of it was observed
    margin: float  # how many more nats the track would cost without this pattern here

    def as_activity(self, parameters: ActivityParameters) -> Activity:
        """Return the row that reports this fit, with the margin turned into a confidence."""
        time = self.turn if self.pattern.is_turn else (self.start + self.end) / 2
        confidence = 1 / (1 + float(np.exp(-max(self.margin, 0.0) / parameters.confidence_scale)))
        return Activity(self.track, self.pattern.activity, self.start, self.end, time, self.zone, confidence)


class PatternFitter:
    """Fits patterns to the resampled tracks of one source."""

    def __init__(
        self, samples: SampledTracks, pace: Pace, scene: Scene, parameters: ActivityParameters = ACTIVITY
    ) -> None:
        self.samples, self.pace, self.scene, self.parameters = samples, pace, scene, parameters
        self._on = partial(BlockFitter, pace=pace, scene=scene, parameters=parameters)
        self._kept = [self._on(samples.whole)] if samples.is_one_block else []

    def fit(self, patterns: Sequence[Pattern], switch_cost: float) -> Iterator[Fit]:
        """Yield the Viterbi chain of each track segment, in order of track and time. `switch_cost` is in nats."""
        for block in self._kept or map(self._on, self.samples):
            yield from block.fit(patterns, switch_cost)

    def state_costs(self, patterns: Sequence[Pattern], graph: Graph, track: int) -> list[Floats]:
        """Return the nats of each state of `graph`, as (samples, states) for each track segment of one track."""
        block = self._on(self.samples.of_track(track))
        return [block.state_costs(patterns, graph, segment) for segment in range(len(block.samples.track))]


class BlockFitter:
    """Fits patterns to one block of samples. Each place's geometry is measured once, and kept."""

    def __init__(self, samples: Samples, pace: Pace, scene: Scene, parameters: ActivityParameters) -> None:
        self.samples, self.scene = samples, scene
        regimes = untrained_regimes(parameters)
        self._regimes = regimes.means, regimes.covariances
        self._terms = CostTerms(*(float(getattr(parameters, name)) for name in CostTerms._fields))
        self._velocity, self._unit = pace.velocity(samples), samples.height * max(pace.x, pace.y)
        self._noise, self._jitter = pace.noise(samples), pace.relative(samples, samples.jitter)
        self._places: dict[str, tuple[Floats, Ints, list[str]]] = {}

    def fit(self, patterns: Sequence[Pattern], switch_cost: float) -> Iterator[Fit]:
        """Do as `PatternFitter.fit` does."""
        samples, graph = self.samples, build_graph(patterns, switch_cost)
        per_sample = self._velocity, self._depths(patterns), samples.seen

        def fit_range(first: int, stop: int) -> Floats:
            per_segment = samples.offsets[first : stop + 1], self._noise[first:stop], self._jitter[first:stop]
            return np.array(fit_chains(per_sample, per_segment, self._regimes, graph, self._terms))

        links = np.concatenate(across_cores(fit_range, samples.offsets, SAMPLES_FOR_A_THREAD))
        *indices, margin = links.reshape(-1, 5).T
        number, first, turn, stop = np.array(indices, np.int64)
        segment = np.searchsorted(samples.offsets, first, "right") - 1
        (start, end), (turn_time, _) = samples.edges(first, stop, segment), samples.edges(turn, stop, segment)
        seen = np.append(0, np.cumsum(samples.seen))
        seen_s = np.minimum((seen[stop] - seen[first]) * STEP_S, end - start)
        key_sample = np.where(turn > first, turn, (first + stop) // 2)
        columns = samples.track[segment], number, key_sample, start, turn_time, end, seen_s, margin
        for track, which, sample, *numbers in zip(*(column.tolist() for column in columns), strict=True):
            yield Fit(track, patterns[which], self._zone_name(patterns[which].zone, sample), *numbers)

    def state_costs(self, patterns: Sequence[Pattern], graph: Graph, segment: int) -> Floats:
        """Return the nats of each state of `graph` at each sample of one track segment, as (samples, states)."""
        rows = slice(self.samples.offsets[segment], self.samples.offsets[segment + 1])
        regime_cost = regime_costs(self._velocity[rows], *self._regimes, self._noise[segment])
        depth, seen = self._depths(patterns)[rows], self.samples.seen[rows]
        return state_costs(regime_cost, depth, seen, self._jitter[segment], graph, self._terms)

    def _depths(self, patterns: Sequence[Pattern]) -> Floats:
        columns = [self._place(name)[0] for name in places_of(patterns)]
        return np.column_stack(columns) if columns else np.zeros((len(self._unit), 0))

    def _place(self, name: str) -> tuple[Floats, Ints, list[str]]:
        """Return each sample's depth in the place, in seconds' walk, and its nearest zone; and the zones' names."""
        if name not in self._places:
            zones = self.scene.called(name)
            depth, nearest = depths(zones, self.samples.points, self.samples.offsets, self.scene.size)
            self._places[name] = depth / self._unit, nearest, [zone.name for zone in zones]
        return self._places[name]

    def _zone_name(self, place: str, sample: int) -> str:
        depth, nearest, names = self._place(place)
        return names[nearest[sample]] if names and (place != "plain" or depth[sample] > 0) else ""
