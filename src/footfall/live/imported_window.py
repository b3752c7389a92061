"""The recent boxes of another tracker, made into people as `analyze` does with a track file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from footfall.errors import FootfallError
from footfall.formats.classes import EVERY_CLASS, person_classes
from footfall.formats.names import BOX as SIDES
from footfall.live.analyser import LinkedTrack, TrackWindow
from footfall.live.parameters import LIVE
from footfall.storage.database_rows import BOX, TIME
from footfall.tracking.imported import repair_tracks
from footfall.tracking.tracklets import Tracklet
from footfall.types import Bools, Floats, Tracks, offsets_of

ID, CLASS, COLUMNS = 5, 6, 7  # the columns of a row, after TIME and BOX
MAX_UNTRACKED = 100  # frames with boxes and never an id, after which there is taken to be no tracker


class ImportedWindow(TrackWindow):
    """Holds the boxes of people who are not yet final. `classes` are those to keep, in place of people."""

    def __init__(self, name: str, classes: Sequence[str]) -> None:
        super().__init__()
        self._name, self._asked = name, set(classes)
        self._frames = [np.empty((0, COLUMNS))]
        self._classes: dict[tuple[str, str], int] = {}  # a number for each name and id that have come together
        self._untracked: int | None = 0  # None once there has been an id

    def add(self, time: float, columns: Mapping[str, Any]) -> None:
        """Take one frame's boxes, as `frame_columns` gives them."""
        if not (count := len(columns.get("left", ()))):
            return
        rows = np.full((count, COLUMNS), time)
        rows[:, BOX], rows[:, ID] = np.column_stack([columns[side] for side in SIDES]), columns["track_id"]
        names, numbers = (
            [None] * count if own is None else own for own in map(columns.get, ("class_name", "class_id"))
        )
        for row, name, number in zip(rows, names, numbers, strict=True):
            spelt = "" if name is None else str(name).lower(), "" if number is None else f"{number:g}"
            row[CLASS] = self._classes.setdefault(spelt, len(self._classes))
        rows = rows[np.isfinite(rows).all(axis=1) & (rows[:, ID] != -1)]
        self._untracked = None if len(rows) or self._untracked is None else self._untracked + 1
        if self._untracked == MAX_UNTRACKED:
            fix = "Pass them through a tracker first, or call model.track with persist=True"
            raise FootfallError(self._name, "the detections have no tracker ids", fix)
        self._frames.append(rows[np.unique(rows[:, ID], return_index=True)[1]])

    def link(self, growing: Sequence[Tracklet], tracked_until: float) -> list[LinkedTrack]:
        rows, horizon = np.concatenate(self._frames), tracked_until - LIVE.final_s
        tracks = [part for own in _people(rows[self._wanted(rows)]) for part in _parts(own, horizon)]
        # What is final leaves at once, so that it can never be counted again.
        final = np.concatenate([rows[:0, :COLUMNS], *(track.observations for track in tracks if track.final)])
        oldest = min([horizon, *(track.start for track in tracks if not track.final)])
        self._frames = [rows[(rows[:, TIME] >= oldest) & ~np.isin(_marks(rows), _marks(final))]]
        return tracks

    def _wanted(self, rows: Floats) -> Bools:
        """Mark the rows of ids that are mostly of a wanted class. A detector changes its mind from frame to frame."""
        names, numbers = ({spelt[part] for spelt in self._classes} - {""} for part in range(2))
        wanted = self._asked or (person_classes(names, False) if names else None)
        if wanted is None and numbers:
            wanted = person_classes(numbers, True)
        if wanted is None or EVERY_CLASS in wanted:
            return np.ones(len(rows), bool)
        votes = np.array([1 if wanted & {*spelt} else -1 if any(spelt) else 0 for spelt in self._classes])
        track = np.unique(rows[:, ID], return_inverse=True)[1]
        return np.bincount(track, votes[rows[:, CLASS].astype(int)])[track] >= 0


def _people(rows: Floats) -> list[Floats]:
    """Return each person's observations, as in TrackRow, from rows that are in order of time."""
    if not len(rows):
        return []
    rows = rows[np.argsort(rows[:, ID], stable=True)]
    ids, sizes = np.unique(rows[:, ID], return_counts=True)
    time, boxes = rows[:, TIME].copy(), rows[:, BOX].copy()
    left, _, right, bottom = boxes.T
    feet = np.column_stack([(left + right) / 2, bottom])
    people = repair_tracks(Tracks(ids.astype(str).tolist(), offsets_of(sizes), time, feet, boxes))
    assert people.boxes is not None
    table = np.column_stack([people.time, people.boxes, people.points])
    return [table[people.rows(track)].copy() for track in range(len(people))]


def _parts(observations: Floats, horizon: float) -> list[LinkedTrack]:
    """Return a track, as final if it ended before `horizon`. A very long stay becomes a final part and the rest."""
    early = observations[:, TIME] < horizon
    if early.all() or not early.any() or horizon - observations[0, TIME] < LIVE.max_stay_s:
        return [LinkedTrack(observations, final=bool(early.all()))]
    rest = LinkedTrack(observations[~early])
    return [LinkedTrack(observations[early], final=True, next_part=rest), rest]


def _marks(rows: Floats) -> Any:
    """Return what tells each row from the others, and is not changed by a repair: its time and its box's top left."""
    return np.ascontiguousarray(rows[:, : BOX.start + 2]).view("V24").ravel()
