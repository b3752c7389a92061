"""`track` and `segment`: people's paths, without the activities."""

from pathlib import Path
from typing import Any, Unpack

import polars as pl

from footfall.activity.regimes import Regimes, untrained_regimes
from footfall.api.arguments import PathName, SourceOptions, as_hints, check_positive
from footfall.detection.networks.function import DetectorFunction
from footfall.errors import FootfallError
from footfall.formats.raw import check_file
from footfall.formats.read import read_tracks
from footfall.formats.table import tracks_as_table, whole_ids
from footfall.formats.write import check_track_suffix, write_tracks
from footfall.pace import Pace, learn_pace
from footfall.pipeline.tables import segments_table
from footfall.samples import SampledTracks
from footfall.storage.atomic import check_writable, new_file
from footfall.types import Progress


def track(
    video: PathName,
    out: PathName | None = None,
    *,
    fps: float | None = None,
    detector: PathName | DetectorFunction | None = None,
    detections: PathName | None = None,
    every_frame: bool = False,
    progress: Progress | None = None,
) -> pl.DataFrame:
    """Track the people in a video.

    Args:
        video: A video file, or a folder of frames.
        out: A file to write: MOTChallenge (.txt), CVAT (.xml, .zip), .csv, .parquet or .xlsx.
        fps: The true frame rate, where the file has none or a wrong one.
        detector, every_frame, progress: As in `analyze`.
        detections: A MOTChallenge file of another detector's boxes, to track in place of detecting.

    Returns:
        A row for each observation: `track_id`, `time` in seconds, and in pixels the feet (`x`, `y`) and the box.

    Example:
        >>> footfall.track(footfall.demo("demo").video).columns
        ['track_id', 'time', 'x', 'y', 'left', 'top', 'right', 'bottom']
    """
    from footfall.detection.networks.function import as_detector
    from footfall.pipeline.detector_factory import choose_detector
    from footfall.pipeline.track_video import track_video

    check_positive("fps", fps)
    if not (path := Path(video)).is_dir():
        check_file(path)
    if out is not None:
        check_track_suffix(Path(out))
        check_writable(Path(out))
        if detections is not None and Path(out).resolve() == Path(detections).resolve():
            raise FootfallError(
                out, "the tracks would replace the detections that they are made from", "Choose another name"
            )
    factory = choose_detector(as_detector(detector), every_frame, None if detections is None else Path(detections))
    footage, people, frame_times = track_video(path, path.name, fps, factory, progress)
    if out is not None:
        with new_file(Path(out)) as file:
            assert footage.size
            write_tracks(file, people, frame_times, footage.size)
    return tracks_as_table(people).cast({"track_id": pl.Int64})


def segment(
    tracks: Any,
    regimes: Regimes | None = None,
    **options: Unpack[SourceOptions],
) -> pl.DataFrame:
    """Cut each track into stretches of up, down, left, right and stopped. Tracks are neither joined nor dropped.

    Args:
        tracks: A track file or a data frame.
        regimes: In place of those that come from the tracks' walking speed. They are in the units of `track_steps`.
        options: `fps`, `columns`, `classes`, `size` and `timezone`; see `SourceOptions`.

    Returns:
        A row for each stretch: `source`, the track's own id as `person_id`, `regime`, `start` and `end` in seconds, and
        `speed` in the tracks' units a second.

    Example:
        >>> import polars as pl
        >>> walk = pl.DataFrame({"track_id": 1, "time": range(10), "x": [0, 1, 2, 3, 4, 5, 5, 5, 5, 5], "y": 0})
        >>> footfall.segment(walk)["regime"].to_list()
        ['right', 'stopped']
    """
    file = read_tracks(tracks, as_hints(**options))
    source, read = file.name, file.tracks
    samples, ids = SampledTracks(read), whole_ids(pl.Series(read.ids, dtype=pl.String))
    pace, regimes = (Pace(1, 1), regimes) if regimes else (learn_pace(samples), untrained_regimes())
    table = segments_table(ids, samples, pace, regimes, None).drop("metres", "metres_per_s")
    return table.select(pl.lit(source).alias("source"), pl.all())
