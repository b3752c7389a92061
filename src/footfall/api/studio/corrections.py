"""Find the row that each correction is about, in a result that may have changed since."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from footfall.api.studio.people import Person, find_again
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.storage.corrections import Correction
from footfall.types import CROSSINGS

CROSSING_S = 5.0  # how far a moved zone may shift one


def match(
    corrections: Sequence[Correction], activities: pl.DataFrame, readings: Sequence[CameraTracks]
) -> tuple[dict[str, Correction], list[Correction]]:
    """The correction of each row that has one, by the row's id; and the corrections that fit no row.

    Where the id is gone, the row is the same person's at about that time, under the name that it had or that it was
    given. A later correction comes before an earlier one.
    """
    ids = set(activities["id"])
    matched = {one.id: one for one in corrections if one.id in ids}
    if not (rest := [one for one in reversed(corrections) if one.id not in ids]):
        return matched, []
    by_person: dict[Person | None, list[tuple[str, str, float, float, float]]] = defaultdict(list)
    for source, person, *row in activities["source", "person_id", "id", "activity", "start", "end", "time"].rows():
        by_person[source, person].append(tuple(row))
    unmatched = []
    for one in rest:
        fitting = [
            (name != one.activity, abs(time - one.who.time), row)
            for row, name, start, end, time in by_person[find_again(readings, one.who)]
            if row not in matched and name in (one.activity, one.label) and start <= one.end and end >= one.start
            if name != one.activity or name not in CROSSINGS or abs(time - one.who.time) <= CROSSING_S
        ]
        if fitting:
            matched[min(fitting)[2]] = one
        else:
            unmatched.append(one)
    return matched, unmatched
