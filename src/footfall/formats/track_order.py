"""The passes over all of a table's rows: numbering its tracks, and a counting sort by track, then time."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from footfall.compiled import kernel
from footfall.formats.numbers import clean_ids
from footfall.threads import in_threads
from footfall.types import Bools, Floats, Ints, Tracks, offsets_of

BLANK, UNTRACKED = -2, -1  # in place of a track's number
BLOCK = 1 << 16  # rows whose columns are all placed while they are in the cache
RECENT_SECONDS = 4096


def number_tracks(column: pl.Series) -> tuple[list[str], Ints]:
    """Return the distinct ids in natural order, and each row's index among them, or BLANK or UNTRACKED."""
    whole = column.cast(pl.Int64, strict=False) if column.dtype.is_integer() else None
    codes = None if whole is None or whole.has_nulls() else _read_only(whole)
    if codes is not None and codes.min(initial=0) >= -1 and (top := int(codes.max(initial=0))) < 4 * len(codes):
        used, track = np.zeros(top + 2, bool), np.empty(len(codes), np.int32)
        _number_codes(codes, used, np.empty(len(used), np.int32), track)
        return pl.Series(np.flatnonzero(used[1:])).cast(pl.String).to_list(), track
    # Only the distinct ids are cleaned as text.
    coded = _on_all_cores(column, pl.first().cast(pl.String).fill_null("").cast(pl.Categorical))
    distinct = _on_all_cores(coded, pl.first().unique())
    clean, known = clean_ids(distinct).to_list(), distinct.to_physical().to_numpy()
    ids = sorted(sorted(set(clean) - {None, "-1"}), key=len)
    number_of = {name: number for number, name in enumerate(ids)} | {None: BLANK, "-1": UNTRACKED}
    numbers = np.zeros(known.max(initial=0) + 1, np.int32)
    numbers[known] = [number_of[name] for name in clean]
    return ids, numbers[coded.to_physical().to_numpy()]


def _on_all_cores(column: pl.Series, work: pl.Expr) -> pl.Series:
    return column.to_frame().lazy().select(work).collect(engine="streaming").to_series()


def sort_into_tracks(ids: list[str], track: Ints, table: pl.DataFrame) -> tuple[Tracks, Ints]:
    """Return the tracks, and those of their rows that have the same time as the row before.

    `track` is each row's index in `ids`. The columns of `table` are the time, x, y and perhaps a box's four sides.
    """
    sizes, places = np.zeros(len(ids), np.int64), np.empty(len(track), np.uint32)
    _counting_sort(track, sizes, places)
    time, points = np.empty((len(track), 1)), np.empty((len(track), 2))
    boxes = np.empty((len(track), 4)) if "left" in table else None
    arrays = [array for array in (time, points, boxes) if array is not None]
    targets = [(array, side) for array in arrays for side in range(array.shape[1])]

    def fill(first: int) -> None:
        for column, (into, side) in zip(table.get_columns(), targets, strict=True):
            _scatter(_read_only(column.slice(first, BLOCK)), places[first : first + BLOCK], into, side)

    in_threads(fill, range(0, len(track), BLOCK))
    present = ids if sizes.all() else [name for name, size in zip(ids, sizes.tolist(), strict=True) if size]
    tracks = Tracks(present, offsets_of(sizes[sizes > 0]), time[:, 0], points, boxes)
    stalls = _stalls(tracks)
    if (tracks.time[stalls] < tracks.time[stalls - 1]).any():
        order = np.lexsort((tracks.time, tracks.owner))
        for array in arrays:
            array[:] = array[order]
        stalls = _stalls(tracks)
    return tracks, stalls


def whole_seconds(times: pl.Series) -> Floats:
    """Return, in order, the whole seconds in which there is any of these times."""
    return np.unique(_new_seconds(_read_only(times.drop_nulls().cast(pl.Float64))))


def _read_only(column: pl.Series) -> NDArray[Any]:
    """Return a column as one type of array, whether or not it is a copy, so that a kernel is compiled once."""
    values = column.to_numpy().view()
    values.flags.writeable = False
    return values


def _stalls(tracks: Tracks) -> Ints:
    """Return the rows whose time is no later than that of the row before in their track."""
    stalled = tracks.time[1:] <= tracks.time[:-1]
    stalled[tracks.offsets[1:-1] - 1] = False
    return np.flatnonzero(stalled) + 1


@kernel
def _number_codes(codes: Ints, used: Bools, numbers: Ints, track: Ints) -> None:
    """Mark the `used` ids, from -1 on. Fill `numbers` with each one's rank, and `track` with that of each row."""
    for code in codes:
        used[np.uint64(code + 1)] = True
    numbers[0] = UNTRACKED
    for place in range(1, len(used)):
        numbers[place] = numbers[place - 1] + used[place]
    for row in range(len(codes)):
        track[row] = numbers[np.uint64(codes[row] + 1)]


@kernel
def _counting_sort(track: Ints, sizes: Ints, places: Ints) -> None:
    """Fill `sizes` with each track's number of rows, and `places` with where each row goes in a stable sort."""
    current, size = 0, 0  # rows often come in runs of one track, which are then counted in a register
    for row in range(len(track)):
        if track[row] != current:
            current, size = track[row], sizes[track[row]]
        places[row] = size
        sizes[current] = size = size + 1
    firsts = sizes.copy()
    for number in range(len(sizes)):
        firsts[number] = firsts[number - 1] + sizes[number - 1] if number else 0
    for row in range(len(track)):
        places[row] += firsts[np.uint32(track[row])]


@kernel
def _scatter(values: Floats, places: Ints, into: Floats, side: int) -> None:
    for row in range(len(values)):
        into[places[row], side] = values[row]


@kernel
def _new_seconds(times: Floats) -> list[float]:
    """Return the whole second of each time, leaving out most repeats."""
    recent, found = np.empty(RECENT_SECONDS), [0.0][:0]
    recent[:] = np.nan
    for time in times:
        second = np.floor(time)
        slot = np.uint64(np.int64(second)) % np.uint64(RECENT_SECONDS)
        if recent[slot] != second:
            recent[slot] = second
            found.append(second)
    return found
