"""How long people stay and stand in each zone, and how many are there at once."""

from dataclasses import dataclass

import numpy as np

from footfall.reports.crowd import Crowd
from footfall.reports.occupancy import at_once
from footfall.reports.wording import ratio
from footfall.types import Bools, Floats

MIN_STOP_S = 1.5  # as for browsing
BANDS_S = (2, 5, 10, 30, 60, 300)
WHOLE_VIEW = "Anywhere in view"


@dataclass(frozen=True)
class Times:
    """Of the people who spent any."""

    people: int
    median: float | None
    mean: float | None
    long: float | None  # one in ten spent more
    bands: list[int]


@dataclass(frozen=True)
class Dwell:
    name: str
    stay: Times
    stop: Times
    most_at_once: int
    mean_at_once: float | None


def dwell_in_zones(crowd: Crowd, seconds_seen: float) -> list[Dwell]:
    places = [*crowd.inside.items(), (WHOLE_VIEW, crowd.seconds > 0)]
    return [_dwell(crowd, name, inside, seconds_seen) for name, inside in places]


def _dwell(crowd: Crowd, name: str, inside: Bools, seconds_seen: float) -> Dwell:
    first, last = crowd.visits(inside)
    stay, stop = (
        np.bincount(crowd.who[rows], crowd.seconds[rows], len(crowd.people)).astype(float)
        for rows in (inside, inside & crowd.stopped)
    )
    stays = stay[np.unique(crowd.who[first])]
    most = int(at_once(crowd.time[first], crowd.time[last] + 1e-3)[1].max(initial=0))
    return Dwell(name, _times(stays), _times(stop[stop >= MIN_STOP_S]), most, ratio(float(stays.sum()), seconds_seen))


def _times(seconds: Floats) -> Times:
    bands = np.bincount(np.searchsorted(BANDS_S, seconds, "right"), minlength=len(BANDS_S) + 1).tolist()
    if not len(seconds):
        return Times(0, None, None, None, bands)
    median, long = np.quantile(seconds, (0.5, 0.9)).tolist()
    return Times(len(seconds), median, float(seconds.mean()), long, bands)
