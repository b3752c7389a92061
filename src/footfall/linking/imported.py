"""From another tracker's ids to people."""

from dataclasses import replace

from footfall.linking.occlusion import restore_feet
from footfall.linking.people import link
from footfall.linking.splitting import split_ids
from footfall.linking.swaps import undo_swaps
from footfall.types import Tracks


def people_of(tracks: Tracks) -> Tracks:
    """One track for each person, in order of appearance. Its id lists the ids that they had, separated by spaces."""
    people = link(undo_swaps(restore_feet(split_ids(tracks))))
    return replace(people, ids=[" ".join(dict.fromkeys(ids.split())) for ids in people.ids])
