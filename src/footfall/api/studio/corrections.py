"""Find the row that each correction is about, in a result that may have changed since."""

from collections.abc import Sequence

import polars as pl

from footfall.api.studio.people import find_again
from footfall.pipeline.camera_tracks import CameraTracks
from footfall.pipeline.matching import EarlierRow, Row, match_rows
from footfall.storage.corrections import Correction

CROSSING_S = 5.0  # how far a moved zone may shift one


def match(
    corrections: Sequence[Correction], activities: pl.DataFrame, recordings: Sequence[CameraTracks]
) -> tuple[dict[str, Correction], list[Correction]]:
    """Return the correction of each row that has one, by the row's id, and those that fit no row.

    Where the id is gone, the row is the same person's at about that time, under the name that it had or that it was
    given. Of two corrections that fit a row equally well, the later one has it.
    """
    ids = set(activities["id"])
    matched = {one.id: one for one in corrections if one.id in ids}
    if not (rest := [one for one in reversed(corrections) if one.id not in ids]):
        return matched, []
    free = activities.filter(~pl.col("id").is_in(list(matched)))
    rows = free["source", "person_id", "activity", "start", "end", "time"].rows()
    later = {new: Row((source, person), *row) for new, (source, person, *row) in enumerate(rows)}
    earlier = {
        old: EarlierRow(
            {find_again(recordings, one.who): 0}, one.activity, one.start, one.end, one.who.time, [one.label]
        )
        for old, one in enumerate(rest)
    }
    pairs = match_rows(earlier, later, 0.0, CROSSING_S)
    matched |= {free["id"][new]: rest[old] for new, old in pairs.items()}
    return matched, [rest[old] for old in sorted(earlier.keys() - pairs.values())]
