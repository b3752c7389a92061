"""One recording's rows of the tables of a Result."""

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
from footfall.pipeline.correct import CorrectedTracks, Outcome
from footfall.pipeline.decode import DecodedTracks
from footfall.pipeline.row_ids import actions_with_ids, with_ids
from footfall.pipeline.zone_tables import line_crossings, zone_tables
from footfall.result import (
    ACTION_COLUMNS,
    ACTIVITY_COLUMNS,
    CORRECTION_COLUMNS,
    FOUND_TABLES,
    SEGMENT_COLUMNS,
    SOURCE_TABLES,
    THUMBNAIL_COLUMNS,
)
from footfall.samples import SampledTracks, Samples
from footfall.scene.ground import to_metres
from footfall.types import Activity, Floats, Footage, Tracks


def tabulate(corrected: CorrectedTracks, names: Sequence[str], bin_s: float, whole: bool) -> dict[str, pl.DataFrame]:
    """Return each table by its name in a Result. Unless `whole` is set, the large ones are left empty."""
    decoded, found, outcomes = corrected
    footage, moving, rows = decoded.recording.footage, decoded.movement, _row_tables(decoded, outcomes)
    tables = {
        **rows,
        "counts": count_in_bins(rows["activities"], names, footage, bin_s),
        "corrections": corrections_table(outcomes, footage),
        **zone_tables(decoded, bin_s),
    }
    if not whole:
        return dict.fromkeys(SOURCE_TABLES, pl.DataFrame()) | tables
    ids = pl.Series(moving.places + 1)
    segments = segments_table(ids, moving.samples, moving.pace, untrained_regimes(), decoded.ground)
    tables |= {"segments": with_source_columns(segments, footage, SEGMENT_COLUMNS), **_people_tables(decoded)}
    before = _row_tables(found, ()) | {"crossings": line_crossings(found)} if outcomes else {}
    before |= _people_tables(found) if found.recording.people is not decoded.recording.people else {}
    return tables | {key: before.get(name, tables[name].clear()) for key, name in FOUND_TABLES.items()}


def corrections_table(outcomes: Sequence[Outcome], footage: Footage) -> pl.DataFrame:
    """Return a row for each correction of one source, with the row that it was applied to as that was found."""
    rows = []
    for correction, verdict, track, row, label in outcomes:
        own: dict[str, object] = {
            "id": correction.id,
            "table": correction.table,
            "made": correction.made.isoformat(),
            "label": label,
        }
        own |= {"verdict": verdict, "applied": track is not None, "person_id": None if track is None else track + 1}
        if row:
            own |= {"row_id": row.id, "found_as": None if verdict == "added" else row.name, "zone": row.zone or None}
            own |= {key: getattr(row, key) for key in ("start", "end", "time", "confidence")}
        else:
            time = correction.start if verdict == "added" else correction.who.time
            own |= {"found_as": correction.activity, "start": correction.start, "end": correction.end, "time": time}
        rows.append(own)
    table = pl.DataFrame(rows, CORRECTION_COLUMNS).with_columns(pl.col(pl.Float64).round(3))
    return with_source_columns(table, footage, CORRECTION_COLUMNS)


def _row_tables(decoded: DecodedTracks, outcomes: Sequence[Outcome]) -> dict[str, pl.DataFrame]:
    """Return `activities` and `actions`, each row with what it was found as and the user's verdict on it."""
    recording, checked = decoded.recording, {one.row.id: one for one in outcomes if one.row}

    def table(rows: Sequence[Activity], kind: str, schema: pl.Schema, **more: object) -> pl.DataFrame:
        columns = {"person_id": [one.track + 1 for one in rows], kind: [one.name for one in rows], **more}
        columns |= {name: [getattr(one, name) for one in rows] for name in ("id", "start", "end", "confidence")}
        columns["verdict"] = [checked[one.id].verdict if one.id in checked else None for one in rows]
        columns["found_as"] = [checked[one.id].found_as if one.id in checked else one.name for one in rows]
        made = pl.DataFrame(columns, {name: schema[name] for name in columns}, strict=False)
        return with_source_columns(made.with_columns(pl.col(pl.Float64).round(3)), recording.footage, schema)

    found, track_ids = with_ids(recording, decoded.activities), [*recording.people.ids, *[None] * decoded.added]
    tracks = np.array([one.track for one in found], np.int64)
    more = {
        "time": [one.time for one in found],
        "zone": [one.zone or None for one in found],
        "origin": [one.origin for one in found],
        "track_ids": [track_ids[one.track] for one in found],
        "group_id": decoded.groups[tracks] + 1,
        "staff": decoded.staff[tracks],
    }
    return {
        "activities": table(found, "activity", ACTIVITY_COLUMNS, **more).sort("time", "person_id", "id"),
        "actions": table(actions_with_ids(recording), "action", ACTION_COLUMNS).sort("person_id", "start", "action"),
    }


def _people_tables(decoded: DecodedTracks) -> dict[str, pl.DataFrame]:
    recording = decoded.recording
    pictured = [(person, jpeg) for person, jpeg in enumerate(recording.thumbnails, 1) if jpeg]
    thumbnails = pl.DataFrame(pictured, {"person_id": pl.Int64, "jpeg": pl.Binary}, orient="row")
    return {
        "tracks": _tracks(recording.footage, recording.people, decoded.ground),
        "thumbnails": with_source_columns(thumbnails, recording.footage, THUMBNAIL_COLUMNS),
    }


def segments_table(
    person_ids: pl.Series, samples: SampledTracks, pace: Pace, regimes: Regimes, ground: Floats | None
) -> pl.DataFrame:
    """Cut each track into stretches of one regime. `ground` is the 3×3 homography to metres, if there is one."""
    return pl.concat(_segments(person_ids, block, pace, regimes, ground) for block in samples)


def _segments(
    person_ids: pl.Series, samples: Samples, pace: Pace, regimes: Regimes, ground: Floats | None
) -> pl.DataFrame:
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
