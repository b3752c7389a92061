"""Which rows of a table are of people. A detector changes its mind, so a track's rows vote on its class."""

import re

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.formats.names import listed
from footfall.formats.numbers import clean_ids
from footfall.formats.raw import RawTable, rows_left_out
from footfall.samples import BRIDGED_S
from footfall.steps import continues, intervals, outliers, step_lengths
from footfall.types import Bools, Ints, Tracks, offsets_of

EVERY_CLASS = "all"
MAX_GAP_S, LASTING_S, UNANIMOUS = 0.5, 3.0, 0.8  # see `_majority_vote`
_PLAIN_PERSON = re.compile(r"persons?|people|pedestrians?|peds?|humans?|persona|personne|pessoa|人|行人")
_PERSON = re.compile(
    rf"(\w+_)?({_PLAIN_PERSON.pattern}|man|men|woman|women|male|female|adult|child|kid|boy|girl"
    r"|customer|shopper|visitor|staff|employee|worker|walker)(_?\d+)?"
)
_THING = re.compile(
    r"(car|truck|bus|van|vehicle|train|bicycle|bike|motorcycle|motorbike|scooter|dog|cat|bird|horse"
    r"|(shopping_)?cart|trolley|stroller|pram|(hand)?bag|backpack|suitcase|umbrella|chair|bench|face|head)(_?\d+)?"
)
_NUMBERED = ("class", "cls", "objectclass")  # a number in a column such as "label" or "type" may mean anything


def wanted_rows(
    raw: RawTable, asked: tuple[str, ...], track: Ints, path: pl.DataFrame
) -> tuple[Bools | None, list[str]]:
    """Return which rows to keep, or None for all of them; and a note on the rest.

    `asked` are the classes from --classes. `track` is each row's track number, and `path` has its time, x and y.
    """
    columns = {role: raw[role] for role in ("class", "class_id") if role in raw}
    spellings = {role: _spellings(column) for role, column in columns.items()}
    spellings = {role: names for role, names in spellings.items() if names}
    if not spellings or EVERY_CLASS in asked:
        return None, []
    main = next(iter(spellings))
    present = sorted(set(spellings[main].values()))
    if asked or raw.people:
        wanted = set(clean_ids(pl.Series(asked or raw.people)).str.to_lowercase())
    else:
        numbered = {role: role == "class_id" or raw.roles[role].key in _NUMBERED for role in spellings}
        people = {role: person_classes(set(names.values()), numbered[role]) for role, names in spellings.items()}
        if (main := next((role for role in people if people[role] is not None), "")) == "":
            return None, []
        wanted, spellings = people[main] or set(), {main: spellings[main]}
    if wanted >= set(spellings[main].values()):
        return None, []
    keep = pl.repeat(False, len(raw.table), eager=True)
    for role, names in spellings.items():
        keep |= columns[role].is_in([value for value, name in names.items() if name in wanted]).fill_null(False)
    if not keep.any():
        cause = f"none of its classes ({listed(present)}) is {' or '.join(asked) or 'known to be people'}"
        raise FootfallError(raw.subject, cause, f"Name those to keep, as in --classes {listed(present[:1])}")
    classed = keep | columns[main].is_in(list(spellings[main])).fill_null(False)
    votes = (2 * keep.cast(pl.Int8) - classed.cast(pl.Int8)).to_numpy()
    left_out = pl.Series(~_majority_vote(votes, track, path))
    others = sorted({spellings[main][value] for value in columns[main].filter(left_out & classed & ~keep).unique()})
    notes = rows_left_out(raw.subject, int(left_out.sum()), f"of class {listed(others, 6)}")
    return (~left_out).to_numpy() if others else None, notes


def _majority_vote(votes: Ints, track: Ints, path: pl.DataFrame) -> Bools:
    """Mark the rows whose track has no more votes against it (-1) than for it (1). A row with no class has none (0).

    An id may pass from a car to a person, so each unbroken run of it votes by itself. So does a lasting stretch
    between two brief holes, if its rows all but agree.
    """
    keep = votes >= 0
    disputed = np.intersect1d(np.unique(track[~keep]), np.unique(track[keep]))
    rows = np.flatnonzero(np.isin(track, disputed[disputed >= 0]))
    time, points = path["time"].gather(rows).to_numpy(), path["x", "y"][rows].to_numpy(order="c")
    order = np.lexsort((time, track[rows]))
    order = order[np.isfinite(time[order]) & np.isfinite(points[order]).all(axis=1)]
    if not len(order):
        return keep
    rows, (ids, sizes) = rows[order], np.unique(track[rows[order]], return_counts=True)
    tracks = Tracks(ids.astype(str).tolist(), offsets_of(sizes), time[order], points[order])
    seconds = intervals(tracks)
    speed = step_lengths(tracks) / np.where(seconds > 0, seconds, np.inf)
    breaks = ~continues(tracks) | (seconds > BRIDGED_S) | outliers(speed)
    run, stretch = np.cumsum(breaks), np.cumsum(breaks | (seconds > MAX_GAP_S))
    own = np.bincount(stretch, votes[rows])[stretch]
    lasting = np.bincount(stretch, seconds * (np.diff(stretch, prepend=0) == 0))[stretch] >= LASTING_S
    sure = lasting & (np.abs(own) >= UNANIMOUS * np.bincount(stretch)[stretch])
    tally = np.where(sure, own, np.bincount(run, votes[rows])[run])
    # Where each class has ids of its own, one id is in two places at once, and there is nothing to vote on.
    doubled = continues(tracks) & (seconds == 0) & (np.diff(votes[rows], prepend=0) != 0)
    shared = np.isin(run, run[doubled])
    keep[rows] = np.where(shared, keep[rows], tally >= 0)
    return keep


def _spellings(column: pl.Series) -> dict[object, str]:
    """Map each distinct value of a column to its class name in lower case."""
    distinct = column.unique()
    return {value: name.lower().strip(".") for value, name in zip(distinct, clean_ids(distinct), strict=True) if name}


def person_classes(names: set[str], numbered: bool) -> set[str] | None:
    """Return the names that mean people, or None if they are not kinds of object at all, as activities are not."""
    if numbered and all(re.fullmatch(r"-?\d+", name) for name in names):
        # COCO's person is 0 as YOLO counts. Others count from 1, which is only safe to assume where it stands alone.
        return names if names <= {"-1", "1"} else names & {"-1", "0"} if "0" in names else set()
    if any(map(_PLAIN_PERSON.fullmatch, names)):
        return set(filter(_PERSON.fullmatch, names))
    things = set(filter(_THING.fullmatch, names))
    return names - things if things else None
