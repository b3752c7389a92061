"""How long people stay and stand in each zone, and how many are there at once."""

from typing import Any

import numpy as np

from footfall.measures.observations import Observations
from footfall.measures.occupancy import people_present
from footfall.measures.parameters import MEASURES
from footfall.result import DWELL_BANDS, DWELL_BANDS_S
from footfall.types import Floats
from footfall.wording import ratio


def dwell_rows(observations: Observations, seconds_seen: float) -> list[dict[str, Any]]:
    """Return a row for the stays and one for the stops in each zone, and then in the whole view, which has no zone."""
    rows, who, seconds = [], observations.who, observations.seconds
    for zone, inside in (*observations.inside.items(), (None, seconds > 0)):
        first, last = observations.visits(inside)
        stays = np.bincount(who[inside], seconds[inside])[np.unique(who[first])].astype(float)
        standing = inside & observations.stopped
        stops = np.bincount(who[standing], seconds[standing]).astype(float)
        most = people_present(observations.time[first], observations.time[last] + 1e-3)[1].max(initial=0)
        at_once = {"max_people": int(most), "mean_people": ratio(float(stays.sum()), seconds_seen)}
        rows.append({"zone": zone, "kind": "stay", **_distribution(stays), **at_once})
        rows.append({"zone": zone, "kind": "stop", **_distribution(stops[stops >= MEASURES.min_stop_s])})
    return rows


def _distribution(seconds: Floats) -> dict[str, Any]:
    bands = np.bincount(np.searchsorted(DWELL_BANDS_S, seconds, "right"), minlength=len(DWELL_BANDS))
    row: dict[str, Any] = {"people": len(seconds), **dict(zip(DWELL_BANDS, bands.tolist(), strict=True))}
    if len(seconds):
        median, p90 = np.quantile(seconds, (0.5, 0.9)).tolist()
        row |= {"median_s": median, "mean_s": float(seconds.mean()), "p90_s": p90}
    return row
