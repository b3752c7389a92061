"""One recording's rows of the tables of a Result."""

import hashlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from footfall.activity.regimes import Regimes, untrained_regimes
from footfall.activity.segmentation import segment_samples
from footfall.formats.names import BOX
from footfall.formats.table import tracks_as_table
from footfall.measures.clocks import camera_columns, with_source_columns
from footfall.measures.counts import count_in_bins
from footfall.pace import Pace
from footfall.pipeline.decode import DecodedTracks
from footfall.pipeline.zone_tables import zone_tables
from footfall.result import ACTION_COLUMNS, ACTIVITY_COLUMNS, SEGMENT_COLUMNS, THUMBNAIL_COLUMNS
from footfall.samples import Samples
from footfall.scene.ground import to_metres
from footfall.types import Activity, Floats, Footage, Tracks


def tabulate(decoded: DecodedTracks, names: Sequence[str], bin_s: float, whole: bool) -> dict[str, pl.DataFrame]:
    """Return each table by its name in a Result. Unless `whole` is set, the large ones are left empty."""
    recording, moving, ground = decoded.recording, decoded.movement, decoded.ground
    footage, activities = recording.footage, _activities(decoded)
    tables = {
        "activities": activities,
        "counts": count_in_bins(activities, names, footage, bin_s),
        "actions": _rows(recording.actions, "action", ACTION_COLUMNS, footage).sort("person_id", "start", "action"),
        **zone_tables(decoded, bin_s),
    }
    if not whole:
        return tables | dict.fromkeys(("segments", "tracks", "thumbnails"), pl.DataFrame())
    segments = segments_table(pl.Series(moving.places + 1), moving.samples, moving.pace, untrained_regimes(), ground)
    pictured = [(person, jpeg) for person, jpeg in enumerate(recording.thumbnails, 1) if jpeg]
    thumbnails = pl.DataFrame(pictured, {"person_id": pl.Int64, "jpeg": pl.Binary}, orient="row")
    return tables | {
        "segments": with_source_columns(segments, footage, SEGMENT_COLUMNS),
        "tracks": _tracks(footage, recording.people, ground),
        "thumbnails": with_source_columns(thumbnails, footage, THUMBNAIL_COLUMNS),
    }


def _activities(decoded: DecodedTracks) -> pl.DataFrame:
    found, footage, track_ids = decoded.activities, decoded.recording.footage, decoded.recording.people.ids
    tracks = np.array([one.track for one in found], np.int64)
    more = {
        "id": [one.id or _activity_id(footage.name, track_ids[one.track], one) for one in found],
        "time": [one.time for one in found],
        "zone": [one.zone or None for one in found],
        "origin": [one.origin for one in found],
        "track_ids": [track_ids[one.track] for one in found],
        "group_id": decoded.groups[tracks] + 1,
        "staff": decoded.staff[tracks],
    }
    return _rows(found, "activity", ACTIVITY_COLUMNS, footage, **more).sort("time", "person_id", "id")


def _activity_id(source: str, track_ids: str, activity: Activity) -> str:
    """The letter keeps a spreadsheet from reading an id such as 12e345 as a number."""
    return (
        "a" + hashlib.sha256(f"{source}\n{track_ids}\n{activity.name}\n{activity.time:.1f}".encode()).hexdigest()[:12]
    )


def _rows(found: Sequence[Activity], kind: str, schema: pl.Schema, footage: Footage, **more: object) -> pl.DataFrame:
    columns = {"person_id": [one.track + 1 for one in found], kind: [one.name for one in found], **more}
    columns |= {name: [getattr(one, name) for one in found] for name in ("start", "end", "confidence")}
    table = pl.DataFrame(columns, {name: schema[name] for name in columns}, strict=False)
    return with_source_columns(table.with_columns(pl.col(pl.Float64).round(3)), footage, schema)


def segments_table(
    person_ids: pl.Series, samples: Samples, pace: Pace, regimes: Regimes, ground: Floats | None
) -> pl.DataFrame:
    """Cut each track into stretches of one regime. `ground` is the 3×3 homography to metres, if there is one."""
    found = segment_samples(samples, pace, regimes)
    metres_per_s = np.full(len(found.first), np.nan)
    if ground is not None:
        before, after = (to_metres(ground, samples.points + lag * samples.velocity) for lag in (-0.01, 0.01))
        metres_per_s = found.mean_of(np.hypot(*(after - before).T) / 0.02)
    table = pl.DataFrame(
        {
            "person_id": person_ids.gather(found.track),
            "regime": pl.Series(regimes.names).gather(found.regime),
            "start": found.start.round(3),
            "end": found.end.round(3),
            "speed": found.speed,
            "metres": (metres_per_s * (found.end - found.start)).round(3),
            "metres_per_s": metres_per_s.round(3),
        },
        nan_to_null=True,
    )
    return table.with_columns(pl.col("speed").round_sig_figs(4))


def _tracks(footage: Footage, people: Tracks, ground: Floats | None) -> pl.DataFrame:
    table = tracks_as_table(people, "track_ids").with_columns(person_id=pl.Series(people.owner + 1, dtype=pl.Int64))
    if ground is not None:
        metres = pl.DataFrame(to_metres(ground, people.points), ["x_m", "y_m"], orient="row")
        table = table.hstack(metres.fill_nan(None))
    optional = [
        name if name in table.columns else pl.lit(None, pl.Float64).alias(name) for name in (*BOX, "x_m", "y_m")
    ]
    unix_ms = (pl.col("time") + pl.lit(footage.clock and footage.clock.timestamp(), pl.Float64)) * 1000
    clock_time = unix_ms.round().cast(pl.Int64).cast(pl.Datetime("ms", "UTC"))
    source, where = pl.lit(footage.name).alias("source"), camera_columns(footage)
    return table.select(source, "person_id", "time", "x", "y", *optional, "track_ids", clock_time=clock_time, **where)
