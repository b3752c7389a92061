"""Put linked pieces together as people."""

import numpy as np

from footfall.linking.links import find_successors
from footfall.types import Ints, Tracks, offsets_of


def link(tracks: Tracks) -> Tracks:
    """One track for each person, in order of appearance. Its id lists the pieces' ids, separated by spaces."""
    return join(tracks, find_successors(tracks))


def join(tracks: Tracks, successor: Ints) -> Tracks:
    if not len(tracks):
        return tracks
    by_start = np.argsort(tracks.starts, kind="stable")
    chains, following = [], successor.tolist()
    for piece in by_start[~np.isin(by_start, successor)].tolist():
        chains.append(chain := [piece])
        while (piece := following[piece]) >= 0:
            chain.append(piece)

    # Where two pieces overlap in time, the later one takes over.
    handover = np.where(successor >= 0, tracks.starts[successor], np.inf)
    sizes = np.bincount(tracks.owner[tracks.time < handover[tracks.owner]], minlength=len(tracks))
    pieces, chain_starts = np.concatenate(chains), offsets_of([len(chain) for chain in chains])
    placed = offsets_of(sizes[pieces])
    rows = np.arange(placed[-1]) + np.repeat(tracks.offsets[pieces] - placed[:-1], sizes[pieces])
    looks = tracks.looks
    return Tracks(
        ids=[" ".join(tracks.ids[piece] for piece in chain) for chain in chains],
        offsets=placed[chain_starts],
        time=tracks.time[rows],
        points=tracks.points[rows],
        boxes=None if tracks.boxes is None else tracks.boxes[rows],
        looks=None if looks is None else np.array([np.average(looks[c], 0, sizes[c]) for c in chains]),
    )
