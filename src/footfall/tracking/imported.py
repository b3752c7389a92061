"""Repair the tracks that another tracker made, so that each is one person."""

from dataclasses import replace

import numpy as np

from footfall.pace import learn_pace
from footfall.samples import SampledTracks
from footfall.tracking.assignment import assign_greedily
from footfall.tracking.feet import restore_feet
from footfall.tracking.ids import split_ids, undo_swaps
from footfall.tracking.join import join
from footfall.tracking.motion_model import candidate_links, fit_ends
from footfall.tracking.parameters import LINKING, LinkingParameters
from footfall.types import Tracks


def repair_tracks(tracks: Tracks, params: LinkingParameters = LINKING) -> Tracks:
    """Return one track for each person, in order of appearance.

    Reused ids are split, hidden feet restored, swaps undone and broken tracks linked. A person's id lists the ids that
    they had, earliest first, separated by spaces.
    """
    tracks, old_ids = undo_swaps(restore_feet(split_ids(tracks, params), params), params)
    people, chains = join(tracks, _link(tracks, params) if len(tracks) > 1 else {})
    ids = (dict.fromkeys(old_id for track in chain for old_id in old_ids[track]) for chain in chains)
    return replace(people, ids=[" ".join(own) for own in ids])


def _link(tracks: Tracks, params: LinkingParameters) -> dict[int, int]:
    """Return the track that continues each track, where one does, judged by time, position and velocity."""
    samples = SampledTracks(tracks)
    pace = learn_pace(samples)
    first_unit, last_unit, _ = samples.heights * max(pace.x, pace.y)
    first, last = (np.searchsorted(samples.track, np.arange(len(tracks)), side) for side in ("left", "right"))
    # A short track cannot show its own jitter.
    jitter = np.maximum(samples.jitter[first], samples.usual_jitter)
    heads = fit_ends(tracks, tracks.offsets[:-1], tracks.offsets[1:], jitter, first_unit[first], tail=False)
    tails = fit_ends(tracks, tracks.offsets[:-1], tracks.offsets[1:], jitter, last_unit[last - 1], tail=True)
    return assign_greedily(candidate_links(heads, tails, params.max_overlap_s, params.link_slack, params.max_link_cost))
