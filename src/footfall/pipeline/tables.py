"""One source's findings as the tables of a Result."""

import hashlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from footfall.activity.regimes import Regimes
from footfall.activity.segmentation import Segments
from footfall.formats.table import BOX, tracks_as_table
from footfall.result import ACTION_COLUMNS, ACTIVITY_COLUMNS, SEGMENT_COLUMNS, THUMBNAIL_COLUMNS
from footfall.samples import Samples
from footfall.scene.ground import to_metres
from footfall.types import Activity, Floats, Footage, Tracks


def activities_table(source: str, found: Sequence[Activity], people: pl.DataFrame) -> pl.DataFrame:
    """`people` has the columns that go with a person, and a row for each track."""
    track_ids = people["track_ids"].to_list()
    digests = (hashlib.sha256(f"{source}\n{track_ids[a.track]}\n{a.name}\n{a.time:.1f}".encode()) for a in found)
    # The letter keeps a spreadsheet from reading an id such as 12e345 as a number.
    rows = [
        (
            f"a{digest.hexdigest()[:12]}",
            source,
            one.name,
            one.start,
            one.end,
            one.time,
            one.zone or None,
            one.confidence,
        )
        for one, digest in zip(found, digests, strict=True)
    ]
    columns = {name: kind for name, kind in ACTIVITY_COLUMNS.items() if name not in people.columns}
    table = pl.DataFrame(rows, columns, orient="row").hstack(
        people[pl.Series([one.track for one in found], dtype=pl.Int64)]
    )
    return table.with_columns(pl.col(pl.Float64).round(3)).sort("time", "person_id", "id")[ACTIVITY_COLUMNS.names()]


def actions_table(source: str, found: Sequence[Activity]) -> pl.DataFrame:
    rows = [(source, one.track + 1, one.name, one.start, one.end, one.confidence) for one in found]
    table = pl.DataFrame(rows, ACTION_COLUMNS, orient="row")
    return table.with_columns(pl.col(pl.Float64).round(3)).sort("person_id", "start", "action")


def segments_table(
    source: str, found: Segments, regimes: Regimes, person_ids: pl.Series, samples: Samples, ground: Floats | None
) -> pl.DataFrame:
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
    return table.with_columns(pl.col("speed").round_sig_figs(4), source=pl.lit(source))[SEGMENT_COLUMNS.names()]


def thumbnails_table(source: str, thumbnails: Sequence[bytes]) -> pl.DataFrame:
    rows = [(source, person, jpeg) for person, jpeg in enumerate(thumbnails, 1) if jpeg]
    return pl.DataFrame(rows, THUMBNAIL_COLUMNS, orient="row")


def tracks_table(footage: Footage, people: Tracks, ground: Floats | None) -> pl.DataFrame:
    table = tracks_as_table(people, "track_ids").with_columns(person_id=pl.Series(people.owner + 1, dtype=pl.Int64))
    if ground is not None:
        table = table.hstack(
            pl.DataFrame(to_metres(ground, people.points), ["x_m", "y_m"], orient="row").fill_nan(None)
        )
    optional = [
        name if name in table.columns else pl.lit(None, pl.Float64).alias(name) for name in (*BOX, "x_m", "y_m")
    ]
    unix_ms = (pl.col("time") + pl.lit(footage.clock and footage.clock.timestamp(), pl.Float64)) * 1000
    clock_time = unix_ms.round().cast(pl.Int64).cast(pl.Datetime("ms", "UTC"))
    source = pl.lit(footage.name).alias("source")
    return table.select(source, "person_id", "time", "x", "y", *optional, "track_ids", clock_time=clock_time)
