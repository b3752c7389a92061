"""Put linked pieces together as people."""

import numpy as np

from footfall.tracking.links import find_successors
from footfall.types import Ints, Tracks, offsets_of


def link(tracks: Tracks) -> Tracks:
    """One track for each person, in order of appearance. Its id lists the pieces' ids, separated by spaces."""
    return join(tracks, find_successors(tracks))


def chains_of(tracks: Tracks, successor: Ints) -> list[list[int]]:
    """Return the tracks of each person, earliest first. `successor` gives the track that continues each, or -1."""
    by_start = np.argsort(tracks.starts, kind="stable")
    chains, following = [], successor.tolist()
    for tracklet in by_start[~np.isin(by_start, successor)].tolist():
        chains.append(chain := [tracklet])
        while (tracklet := following[tracklet]) >= 0:
            chain.append(tracklet)
    return chains


def join(tracks: Tracks, successor: Ints) -> Tracks:
    if not len(tracks):
        return tracks
    chains = chains_of(tracks, successor)
    # Where two pieces overlap in time, the later one takes over.
    handover = np.where(successor >= 0, tracks.starts[successor], np.inf)
    sizes = np.bincount(tracks.owner[tracks.time < handover[tracks.owner]], minlength=len(tracks))
    tracklets, chain_starts = np.concatenate(chains), offsets_of([len(chain) for chain in chains])
    placed = offsets_of(sizes[tracklets])
    rows = np.arange(placed[-1]) + np.repeat(tracks.offsets[tracklets] - placed[:-1], sizes[tracklets])
    appearance = tracks.appearance
    return Tracks(
        ids=[" ".join(tracks.ids[tracklet] for tracklet in chain) for chain in chains],
        offsets=placed[chain_starts],
        time=tracks.time[rows],
        points=tracks.points[rows],
        boxes=None if tracks.boxes is None else tracks.boxes[rows],
        appearance=None if appearance is None else np.array([np.average(appearance[c], 0, sizes[c]) for c in chains]),
    )
