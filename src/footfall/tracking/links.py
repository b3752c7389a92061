"""Link the tracklets of someone who was hidden or missed: a walker by their motion, and a stander by their place."""

import math

import numpy as np

from footfall.boxes import body_lengths, centres, iou, longer_sides
from footfall.compiled import kernel
from footfall.tracking.assignment import assign_greedily
from footfall.tracking.match_costs import RESIZE_S, share_a_head, squared_distances
from footfall.tracking.motion_model import TIME, UNIT, end_states, link_cost
from footfall.tracking.parameters import TrackingParameters
from footfall.types import Floats, Ints, Tracks

WALK = 0.8  # body lengths a second
REACH = 0.7  # seconds' walk: so far apart may two boxes of one person be at one time
JITTER, SLIP = 0.05, 0.12  # of a box's centre, in seconds' walk: from frame to frame, and as someone is being hidden
# Nats: the most that other colours may cost with no gap, how much more for each second of gap, and at any gap.
APPEARANCE_CAP, APPEARANCE_CAP_RISE, MAX_APPEARANCE_CAP = 1.0, 1.5, 4.0
RESIZE_COST = 2.5  # nats, for a box that has jumped in size

RESTING_S = 1.5  # of a track's end, over which its drift is measured


def link_occlusions(tracks: Tracks, params: TrackingParameters) -> dict[int, int]:
    """Return the track that continues each track, where one does. The cheapest links are made first."""
    assert tracks.boxes is not None and tracks.appearance is not None
    first, stop = tracks.offsets[:-1], tracks.offsets[1:]
    time, middles, walk = np.ascontiguousarray(tracks.time), centres(tracks.boxes), WALK * body_lengths(tracks.boxes)
    heads = end_states(time, middles, first, stop, JITTER * walk[first], walk[first], SLIP, False)
    tails = end_states(time, middles, first, stop, JITTER * walk[stop - 1], walk[stop - 1], SLIP, True)
    first_boxes, last_boxes, places = (
        tracks.boxes[first],
        tracks.boxes[stop - 1],
        np.argsort(tracks.starts, stable=True),
    )
    ends = heads, tails, first_boxes, last_boxes, tracks.appearance, places
    limits = params.max_overlap_s, params.max_gap_s, params.neutral_appearance, params.appearance_weight
    return assign_greedily(link for link in occlusion_links(*ends, *limits) if link[0] < params.max_link_cost)


@kernel
def occlusion_links(
    heads: Floats,
    tails: Floats,
    first_boxes: Floats,
    last_boxes: Floats,
    appearance: Floats,
    order: Ints,
    max_overlap_s: float,
    max_gap_s: float,
    neutral_appearance: float,
    appearance_weight: float,
) -> list[tuple[float, int, int]]:
    """Return the cost, earlier track and later track of each link within reach. `order` lists the tracks by start."""
    starts, links = heads[:, TIME][order], []
    for earlier, tail in enumerate(tails):
        own, (left, top, right, bottom) = slice(earlier, earlier + 1), last_boxes[earlier]
        nearest = np.searchsorted(starts, tail[TIME] - max_overlap_s)
        for later in order[nearest : np.searchsorted(starts, tail[TIME] + max_gap_s)]:
            if heads[later, TIME] <= heads[earlier, TIME] or tails[later, TIME] <= tail[TIME]:
                continue
            gap, theirs, (a, b, c, d) = (
                abs(heads[later, TIME] - tail[TIME]),
                slice(later, later + 1),
                first_boxes[later],
            )
            if gap < RESIZE_S and share_a_head(last_boxes[own], first_boxes[theirs])[0, 0]:
                links.append((RESIZE_COST, earlier, later))
            if math.hypot(a + c - left - right, b + d - top - bottom) / 2 < (REACH + 1.5 * gap) * tail[UNIT]:
                unlike = squared_distances(appearance[own], appearance[theirs])[0, 0]
                # Light changes at a door, and nobody is replaced in an instant.
                cap = min(APPEARANCE_CAP + APPEARANCE_CAP_RISE * gap, MAX_APPEARANCE_CAP)
                of_colours = min(appearance_weight * (unlike - neutral_appearance), cap)
                links.append((link_cost(tail, heads[later]) + of_colours, earlier, later))
    return links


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
