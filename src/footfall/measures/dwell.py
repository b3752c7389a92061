"""How long people stay and stand in each zone, and how many are there at once."""

from typing import Any

import numpy as np

from footfall.measures.observations import Observations
from footfall.measures.occupancy import people_present
from footfall.result import DWELL_BANDS, DWELL_BANDS_S
from footfall.types import Floats
from footfall.wording import ratio

MIN_STOP_S = 1.5  # as for browsing


def dwell_rows(observations: Observations, seconds_seen: float) -> list[dict[str, Any]]:
    """Return a row for the stays and one for the stops in each zone, and then in the whole view, which has no zone."""
    rows = []
    for zone, inside in (*observations.inside.items(), (None, observations.seconds > 0)):
        first, last = observations.visits(inside)
        stays, stops = (
            np.bincount(observations.who[own], observations.seconds[own], len(observations.people)).astype(float)
            for own in (inside, inside & observations.stopped)
        )
        stays = stays[np.unique(observations.who[first])]
        most = people_present(observations.time[first], observations.time[last] + 1e-3)[1].max(initial=0)
        at_once = {"max_people": int(most), "mean_people": ratio(float(stays.sum()), seconds_seen)}
        rows.append({"zone": zone, "kind": "stay", **_distribution(stays), **at_once})
        rows.append({"zone": zone, "kind": "stop", **_distribution(stops[stops >= MIN_STOP_S])})
    return rows


def _distribution(seconds: Floats) -> dict[str, Any]:
    bands = np.bincount(np.searchsorted(DWELL_BANDS_S, seconds, "right"), minlength=len(DWELL_BANDS))
    row = {"people": len(seconds), **dict(zip(DWELL_BANDS, bands.tolist(), strict=True))}
    if len(seconds):
        median, p90 = np.quantile(seconds, (0.5, 0.9)).tolist()
        row |= {"median_s": median, "mean_s": float(seconds.mean()), "p90_s": p90}
    return row
