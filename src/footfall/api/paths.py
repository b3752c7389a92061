"""`track` and `segment`: people's paths, without the activities."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from footfall.api.analysis import PathName, check_positive
from footfall.engine.interpreting import segments_table
from footfall.engine.sources import check_file, read_frame
from footfall.formats.reading import read_track_file
from footfall.formats.table import tracks_as_table
from footfall.formats.writing import check_track_suffix, write_tracks
from footfall.motion.pace import learn_pace
from footfall.motion.samples import resample
from footfall.storage.atomic import check_writable, new_file
from footfall.types import Progress


def track(
    video: PathName, out: PathName | None = None, *, fps: float | None = None, progress: Progress | None = None
) -> pl.DataFrame:
    """Follow the people in a video. `out` is written as MOTChallenge text (.txt), CSV or Parquet."""
    from footfall.engine.watching import watch_video

    check_positive("fps", fps)
    check_file(path := Path(video))
    if out is not None:
        check_track_suffix(Path(out))
        check_writable(Path(out))
    _, people, frame_times = watch_video(path, path.name, fps, progress)
    if out is not None:
        with new_file(Path(out)) as file:
            write_tracks(file, people, frame_times)
    return tracks_as_table(people).cast({"track_id": pl.Int64})


def segment(tracks: Any, *, fps: float | None = None) -> pl.DataFrame:
    """Cut each track of a file or data frame into stretches of up, down, left, right and stopped.

    Tracks are neither joined nor dropped, and `person_id` is the track's own id.
    """
    check_positive("fps", fps)
    if isinstance(tracks, str | os.PathLike):
        check_file(path := Path(tracks))
        source, (read, _) = path.name, read_track_file(path, fps)
    else:
        source, (read, _) = "tracks", read_frame(tracks, fps)
    samples = resample(read)
    table = segments_table(samples, learn_pace(samples), source, np.arange(len(read)))
    ids = pl.Series(read.ids, dtype=pl.String)
    whole_numbers = ids.cast(pl.Int64, strict=False)
    ids = whole_numbers if whole_numbers.cast(pl.String).equals(ids) else ids
    return table.with_columns(person_id=ids.gather(table["person_id"]))
