"""Link the tracklets of someone who was hidden or missed for a moment, by motion, size and appearance."""

import numpy as np

from footfall.boxes import areas, body_lengths, centres, longer_sides, shared_areas
from footfall.tracking.assignment import assign_greedily
from footfall.tracking.motion_model import TIME, UNIT, end_states, link_cost
from footfall.tracking.parameters import TrackingParameters
from footfall.types import Bools, Floats, Tracks

WALK = 0.8  # body lengths a second
REACH = 0.7  # seconds' walk: so far apart may two boxes of one person be at one time
JITTER, SLIP = 0.05, 0.12  # of a box's centre, in seconds' walk: from frame to frame, and as someone is being hidden
APPEARANCE_CAPS = (0, 2.0), (1.5, 4.0)  # from a gap in seconds to the most that other colours may cost
RESIZE_S, RESIZE_COVER, RESIZE_COST = 0.45, 0.5, 2.5  # the longest gap, the share of the smaller box, and nats
HEAD = 0.15  # of a body


def link_occlusions(tracks: Tracks, params: TrackingParameters) -> dict[int, int]:
    """Return the track that continues each track, where one does. The cheapest links are made first."""
    assert tracks.boxes is not None and tracks.appearance is not None
    first, stop = tracks.offsets[:-1], tracks.offsets[1:]
    time, middles, walk = np.ascontiguousarray(tracks.time), centres(tracks.boxes), WALK * body_lengths(tracks.boxes)
    heads = end_states(time, middles, first, stop, JITTER * walk[first], walk[first], SLIP, False)
    tails = end_states(time, middles, first, stop, JITTER * walk[stop - 1], walk[stop - 1], SLIP, True)
    order, links = np.argsort(tracks.starts, stable=True), []
    nearest = np.searchsorted(tracks.starts[order], tracks.ends - params.max_overlap_s)
    furthest = np.searchsorted(tracks.starts[order], tracks.ends + params.max_gap_s)
    for earlier, tail in enumerate(tails):
        later = order[nearest[earlier] : furthest[earlier]]
        later = later[(heads[later, TIME] > heads[earlier, TIME]) & (tails[later, TIME] > tail[TIME])]
        apart = np.hypot(*(middles[first[later]] - middles[stop[earlier] - 1]).T) / tail[UNIT]
        gaps = np.abs(heads[later, TIME] - tail[TIME])
        resized = (gaps < RESIZE_S) & _share_a_head(tracks.boxes[[stop[earlier] - 1]], tracks.boxes[first[later]])
        links += [(RESIZE_COST, earlier, one) for one in later[resized].tolist()]
        later, gaps = (column[apart < REACH + 1.5 * gaps] for column in (later, gaps))
        unlike = ((tracks.appearance[later] - tracks.appearance[earlier]) ** 2).sum(axis=1)
        # Light changes at a door, and nobody is replaced in an instant.
        costs = params.appearance_weight * (unlike - params.neutral_appearance)
        for one, cost in zip(later.tolist(), np.minimum(costs, np.interp(gaps, *APPEARANCE_CAPS)), strict=True):
            links.append((link_cost(tail, heads[one]) + cost, earlier, one))
    return assign_greedily(link for link in links if link[0] < params.max_link_cost)


def _share_a_head(box: Floats, others: Floats) -> Bools:
    """Return, for each of `others`, whether it is `box` (1, 4) at another size with its top in the same place.

    A box jumps in size when it takes in a reflection on the floor, or when legs come out from behind something.
    """
    smaller, larger = np.minimum(areas(box), areas(others)), np.maximum(areas(box), areas(others))
    nested = (shared_areas(box, others)[0] > RESIZE_COVER * smaller) & (larger > 2 * smaller)
    return nested & (np.abs(others[:, 1] - box[0, 1]) < HEAD * np.maximum(longer_sides(box), longer_sides(others)))
