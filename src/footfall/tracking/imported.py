"""From another tracker's ids to people."""

from dataclasses import replace

from footfall.tracking.feet import restore_feet
from footfall.tracking.id_splits import split_ids
from footfall.tracking.id_swaps import undo_swaps
from footfall.tracking.join import link
from footfall.types import Tracks


def repair_tracks(tracks: Tracks) -> Tracks:
    """One track for each person, in order of appearance. Its id lists the ids that they had, separated by spaces."""
    people = link(undo_swaps(restore_feet(split_ids(tracks))))
    return replace(people, ids=[" ".join(dict.fromkeys(ids.split())) for ids in people.ids])
