"""Link the pieces of someone who was hidden or missed for a moment, by their motion, size and clothes."""

import numpy as np

from footfall.boxes import areas, body_lengths, centres, longer_sides, shared_areas
from footfall.tracking.links import TIME, UNIT, end_states, link_cost
from footfall.types import Bools, Floats, Ints, Tracks

MAX_GAP_S, MAX_OVERLAP_S = 5.0, 1.0
WALK = 0.8  # body lengths a second
REACH = 0.7  # seconds' walk: so far apart may two boxes of one person be at one time
JITTER, SLIP = 0.05, 0.12  # of a box's centre, in seconds' walk: from frame to frame, and as someone is being hidden
MAX_LOOK_COSTS, LOOK_GAP_S = (1.5, 4.0), 2.0  # across no gap, and across one so long
EVEN_LOOK, LOOK_WEIGHT = 2.0, 1.5  # at this squared distance, clothes speak neither way
RESIZE_S, RESIZE_COVER, RESIZE_COST = 0.45, 0.5, 2.5  # the longest gap, the share of the smaller box, and nats
HEAD = 0.15  # of a body
MAX_COST = 3.0  # nats; a dearer link is less likely than one person leaving as another arrives


def link_occlusions(tracks: Tracks) -> Ints:
    """For each track, the track that continues it, or -1. The cheapest links are made first."""
    assert tracks.boxes is not None and tracks.appearance is not None
    first, stop = tracks.offsets[:-1], tracks.offsets[1:]
    time, middles, walk = np.ascontiguousarray(tracks.time), centres(tracks.boxes), WALK * body_lengths(tracks.boxes)
    heads, tails = (
        end_states(time, middles, first, stop, JITTER * walk[ends], walk[ends], SLIP, is_tail)
        for ends, is_tail in ((first, False), (stop - 1, True))
    )
    order, links = np.argsort(tracks.starts, stable=True), []
    nearest, furthest = np.searchsorted(tracks.starts[order], [tracks.ends - MAX_OVERLAP_S, tracks.ends + MAX_GAP_S])
    for earlier, tail in enumerate(tails):
        later = order[nearest[earlier] : furthest[earlier]]
        later = later[(heads[later, TIME] > heads[earlier, TIME]) & (tails[later, TIME] > tail[TIME])]
        apart = np.hypot(*(middles[first[later]] - middles[stop[earlier] - 1]).T) / tail[UNIT]
        gaps = np.abs(heads[later, TIME] - tail[TIME])
        resized = (gaps < RESIZE_S) & _share_a_head(tracks.boxes[[stop[earlier] - 1]], tracks.boxes[first[later]])
        links += [(RESIZE_COST, earlier, one) for one in later[resized]]
        later, gaps = (column[apart < REACH + 1.5 * gaps] for column in (later, gaps))
        unlike = ((tracks.appearance[later] - tracks.appearance[earlier]) ** 2).sum(axis=1)
        # Light changes at a door, and nobody is replaced in an instant.
        look_costs = np.minimum(LOOK_WEIGHT * (unlike - EVEN_LOOK), np.interp(gaps, [0, LOOK_GAP_S], MAX_LOOK_COSTS))
        links += [
            (link_cost(tail, heads[one]) + cost, earlier, one) for one, cost in zip(later, look_costs, strict=True)
        ]
    successor, continued = np.full(len(tracks), -1), np.zeros(len(tracks), bool)
    for cost, earlier, one in sorted(links):
        if cost < MAX_COST and successor[earlier] < 0 and not continued[one]:
            successor[earlier], continued[one] = one, True
    return successor


def _share_a_head(box: Floats, others: Floats) -> Bools:
    """A box jumps in size when it takes in a reflection on the floor, or when legs come out from behind something."""
    smaller, larger = np.minimum(areas(box), areas(others)), np.maximum(areas(box), areas(others))
    nested = (shared_areas(box, others)[0] > RESIZE_COVER * smaller) & (larger > 2 * smaller)
    return nested & (np.abs(others[:, 1] - box[0, 1]) < HEAD * np.maximum(longer_sides(box), longer_sides(others)))
