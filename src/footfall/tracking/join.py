"""Join linked tracks into one track for each person."""

from collections.abc import Mapping

import numpy as np

from footfall.types import Tracks, offsets_of


def join(tracks: Tracks, successors: Mapping[int, int]) -> tuple[Tracks, list[list[int]]]:
    """Return the joined tracks in order of appearance, and the members of each, earliest first.

    `successors` maps a track to the one that continues it. Both they and the members are places in `tracks`. A joined
    track has the id of its first member.
    """
    if not len(tracks):
        return tracks, []
    continuations = set(successors.values())
    chains = [[track] for track in np.argsort(tracks.starts, stable=True).tolist() if track not in continuations]
    for chain in chains:
        while chain[-1] in successors:
            chain.append(successors[chain[-1]])
    # Where two members overlap in time, the later one takes over.
    handover = np.full(len(tracks), np.inf)
    handover[list(successors)] = tracks.starts[list(successors.values())]
    sizes = np.bincount(tracks.owner[tracks.time < handover[tracks.owner]], minlength=len(tracks))
    members, chain_starts = np.concatenate(chains), offsets_of([len(chain) for chain in chains])
    placed = offsets_of(sizes[members])
    rows = np.arange(placed[-1]) + np.repeat(tracks.offsets[members] - placed[:-1], sizes[members])
    ids, boxes = [tracks.ids[chain[0]] for chain in chains], None if tracks.boxes is None else tracks.boxes[rows]
    appearance = tracks.appearance
    if appearance is not None:
        appearance = np.array([np.average(appearance[chain], 0, sizes[chain]) for chain in chains])
    return Tracks(ids, placed[chain_starts], tracks.time[rows], tracks.points[rows], boxes, appearance), chains
