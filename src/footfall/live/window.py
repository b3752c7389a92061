"""The window of recent tracklets, linked into people as if the recording ended now."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from footfall.live.parameters import LIVE
from footfall.storage.database_rows import TIME
from footfall.tracking.postprocess import link_tracklets
from footfall.tracking.tracklets import Tracklet
from footfall.types import Floats


@dataclass(frozen=True, eq=False)
class LinkedTrack:
    """One person's tracklets, as one analysis linked them."""

    observations: Floats  # as in TrackRow
    tracklets: tuple[Tracklet, ...]
    final: bool = False  # whether nothing more can be linked to it
    next_part: "LinkedTrack | None" = None  # the rest of a long stay

    @property
    def start(self) -> float:
        return float(self.observations[0, TIME])

    @property
    def end(self) -> float:
        return float(self.observations[-1, TIME])


class TrackWindow:
    """The tracklets of people who are not yet final, and a bounded number of final tracks."""

    def __init__(self) -> None:
        self.open: list[Tracklet] = []  # they have ended, but their people are not final
        self.context: list[LinkedTrack] = []  # final tracks, to learn the pace of walking from
        self._relinked: list[LinkedTrack] = []  # those of them that are linked again with the open tracklets

    def cut(self, end: float) -> None:
        """Drop whatever seemed to be there after `end`."""
        cut = (replace(tracklet, rows=tracklet.rows[tracklet.time <= end]) for tracklet in self.open)
        self.open = [tracklet for tracklet in cut if len(tracklet.rows)]

    def link(self, growing: Sequence[Tracklet], tracked_until: float) -> list[LinkedTrack]:
        """Return the tracks that were not final before. `growing` are the tracklets that have not ended."""
        if not self.open and not growing:
            return []
        old = [tracklet for track in self._relinked for tracklet in track.tracklets]
        old_ids = _tracklet_ids(self._relinked)
        current = [track for track in _linked([*old, *self.open, *growing]) if _tracklet_ids([track]) - old_ids]
        if rejoined := _tracklet_ids(current) & old_ids:  # what is final must not be counted again
            self._relinked = [track for track in self._relinked if not _tracklet_ids([track]) & rejoined]
            return self.link(growing, tracked_until)
        horizon = tracked_until - LIVE.final_s
        self._drop_strays(current, growing, horizon)
        return [part for track in current for part in _parts(track, horizon, set(map(id, growing)))]

    def retire(self, tracks: Sequence[LinkedTrack]) -> None:
        """Move the final ones among the tracks that `link` returned into the context."""
        final = [track for track in tracks if track.final]
        done, recent = _tracklet_ids(final), self.context + final
        self.open = [tracklet for tracklet in self.open if id(tracklet) not in done]
        rows = np.cumsum([len(track.observations) for track in reversed(recent)])
        kept = min(int(np.searchsorted(rows, LIVE.context_rows)), LIVE.context_people)
        self.context = recent[len(recent) - kept :]
        self._relinked = [one for one in self._relinked + final if one in self.context[-LIVE.relinked_people :]]

    def _drop_strays(self, tracks: Sequence[LinkedTrack], growing: Sequence[Tracklet], horizon: float) -> None:
        """Drop old tracklets that are nobody's, unless they lead up to something that may yet walk off."""
        owned = _tracklet_ids(tracks)
        strays = [tracklet for tracklet in (*self.open, *growing) if id(tracklet) not in owned]
        if stale := {id(tracklet): tracklet.time[-1] for tracklet in strays if tracklet.time[-1] < horizon}:
            waiting = _tracklet_ids(track for track in _linked(strays, keep_unconfirmed=True) if track.end >= horizon)
            expired = horizon - LIVE.max_tracklet_s
            dropped = {key for key, end in stale.items() if key not in waiting or end < expired}
            self.open = [tracklet for tracklet in self.open if id(tracklet) not in dropped]


def _tracklet_ids(tracks: Iterable[LinkedTrack]) -> set[int]:
    return {id(tracklet) for track in tracks for tracklet in track.tracklets}


def _linked(tracklets: Sequence[Tracklet], keep_unconfirmed: bool = False) -> list[LinkedTrack]:
    people, own = link_tracklets(tracklets, keep_unconfirmed)
    assert people.boxes is not None
    table = np.column_stack([people.time, people.boxes, people.points])
    return [LinkedTrack(table[people.rows(track)].copy(), tuple(theirs)) for track, theirs in enumerate(own)]


def _parts(track: LinkedTrack, horizon: float, growing: set[int]) -> list[LinkedTrack]:
    """Return the track, as final if it ended before `horizon`. A very long stay becomes a final part and the rest."""
    old = [id(tracklet) not in growing and tracklet.time[-1] < horizon for tracklet in track.tracklets]
    if all(old):
        return [replace(track, final=True)]
    count = old.index(False)
    if (cut := track.tracklets[count].time[0]) - track.start < LIVE.max_stay_s:
        return [track]
    early = track.observations[:, TIME] < cut
    rest = LinkedTrack(track.observations[~early], track.tracklets[count:])
    return [LinkedTrack(track.observations[early], track.tracklets[:count], final=True, next_part=rest), rest]
