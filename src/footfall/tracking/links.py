"""Link the tracklets of someone who was hidden or missed: a walker by their motion, and a stander by their place."""

import numpy as np

from footfall.boxes import areas, body_lengths, centres, iou, longer_sides, shared_areas
from footfall.tracking.assignment import assign_greedily
from footfall.tracking.motion_model import TIME, UNIT, end_states, link_cost
from footfall.tracking.parameters import TrackingParameters
from footfall.types import Bools, Floats, Ints, Tracks

WALK = 0.8  # body lengths a second
REACH = 0.7  # seconds' walk: so far apart may two boxes of one person be at one time
JITTER, SLIP = 0.05, 0.12  # of a box's centre, in seconds' walk: from frame to frame, and as someone is being hidden
APPEARANCE_CAPS = (0, 2.0), (1.5, 4.0)  # from a gap in seconds to the most that other colours may cost
RESIZE_S, RESIZE_COVER, RESIZE_COST = 0.45, 0.5, 2.5  # the longest gap, the share of the smaller box, and nats
HEAD = 0.15  # of a body

RESTING_S = 1.5  # of a track's end, over which its drift is measured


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


def link_stays(tracks: Tracks, successors: dict[int, int], params: TrackingParameters) -> None:
    """Add to `successors` a link wherever a track ends at rest, and a similar one begins at rest in its place."""
    assert tracks.boxes is not None and tracks.appearance is not None
    starts, ends, first, last = tracks.starts, tracks.ends, tracks.offsets[:-1], tracks.offsets[1:] - 1
    heads = np.setdiff1d(_at_rest(tracks, first, params.max_stay_drift), list(successors.values()))
    tails = np.setdiff1d(_at_rest(tracks, last, params.max_stay_drift), list(successors))
    heads = heads[np.argsort(starts[heads], stable=True)]
    head_times, free = starts[heads], np.ones(len(tracks), bool)
    for tail in tails[np.argsort(-ends[tails], stable=True)].tolist():
        near = heads[slice(*np.searchsorted(head_times, [ends[tail], ends[tail] + params.max_stay_gap_s], "right"))]
        alike = ((tracks.appearance[near] - tracks.appearance[tail]) ** 2).sum(axis=1) < params.max_stay_appearance
        in_place = iou(tracks.boxes[[last[tail]]], tracks.boxes[first[near]])[0] >= params.min_stay_iou
        if fits := near[free[near] & alike & in_place].tolist():
            successors[tail], free[fits[0]] = fits[0], False


def _at_rest(tracks: Tracks, ends: Ints, max_drift: float) -> Ints:
    """Return the tracks that hardly move near their row in `ends`."""
    assert tracks.boxes is not None
    own_end = ends[tracks.owner]
    near = np.abs(tracks.time - tracks.time[own_end]) <= RESTING_S
    drift = np.hypot(*(centres(tracks.boxes) - centres(tracks.boxes[ends])[tracks.owner]).T) * near
    furthest = np.maximum.reduceat(drift, tracks.offsets[:-1])
    return np.flatnonzero(furthest < max_drift * longer_sides(tracks.boxes[ends]))
