"""Find the activities of an earlier analysis again in a later one, in which people and times may have changed."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

from footfall.tracking.assignment import assign_greedily
from footfall.types import CROSSINGS

RENAMED_S = 1e6  # the cost of a match under another name, which is more than any shift in time


class Row(NamedTuple):
    """An activity of the later analysis."""

    person: Hashable
    activity: str
    start: float
    end: float
    time: float


class EarlierRow(NamedTuple):
    people: Mapping[Hashable, float]  # whom it may be of now, and the cost of each, in seconds
    activity: str
    start: float
    end: float
    time: float
    other_names: Collection[str | None] = ()


def match_rows(
    earlier: Mapping[int, EarlierRow], later: Mapping[int, Row], slack_s: float, max_shift_s: float
) -> dict[int, int]:
    """Return the key of the earlier row that each later one continues, where there is one.

    The two are of one person and one activity, and overlap to within `slack_s`. A crossing may have moved by at most
    `max_shift_s`. The nearest in time are paired first.
    """
    by_person, candidates = defaultdict(list), []
    for new, row in later.items():
        by_person[row.person].append((new, row))
    for old, was in earlier.items():
        for person, cost in was.people.items():
            for new, row in by_person[person]:
                shift = abs(row.time - was.time)
                if was.start - slack_s > row.end or row.start - slack_s > was.end:
                    continue
                if row.activity == was.activity:
                    if row.activity not in CROSSINGS or shift <= max_shift_s:
                        candidates.append((cost + shift, new, old))
                elif row.activity in was.other_names:
                    candidates.append((cost + shift + RENAMED_S, new, old))
    return assign_greedily(candidates)
