"""`discover`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from footfall.activity.discovery.routes import Findings, find_structure
from footfall.activity.parameters import ACTIVITY
from footfall.api.arguments import PathName, SourceOptions, as_hints
from footfall.batch.recordings import read_recording
from footfall.errors import FootfallError
from footfall.pipeline.calibrate import fit_scene
from footfall.pipeline.stored import holds_result, open_result
from footfall.project import as_scene
from footfall.reports.pages import render_discovery
from footfall.scene.ground import ground_of, to_metres
from footfall.scene.zones import Scene
from footfall.storage.runs import Destination, FolderLayout, spreadsheet_safe
from footfall.types import Floats, Progress, Tracks

TABLES = ("regimes", "routes", "unusual")
DISCOVERY = FolderLayout("discovery", "discovery.json", 1, ("report.html", *(f"{name}.csv" for name in TABLES)))
MIN_TRACKS = 5


@dataclass(frozen=True)
class Discovery:
    """The findings. Places and speeds are in metres if `in_metres`, and else in the tracks' own units."""

    regimes: pl.DataFrame  # regime, share, mean velocity, speed and covariance
    routes: pl.DataFrame  # route, tracks, share, seconds, where it starts and ends, and its `metres`
    unusual: pl.DataFrame  # every track, most unusual first, with its route and description length
    in_metres: bool = False


def discover(
    tracks: Any,
    out: PathName | None = None,
    *,
    scene: PathName | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **options: Unpack[SourceOptions],
) -> Discovery:
    """Find the motion regimes and the common routes of one source, and rank its tracks by how unusual they are.

    Args:
        tracks: A track file, a data frame, a video or a result with one source.
        out: A folder for the tables and a page.
        scene: A scene file, for the picture to draw on and for its `ground`. With that, or with tracks that state their
            unit, the findings are in metres. A result has its own `ground`.
        overwrite: Let `out` replace the findings of a different run.
        progress: As in `analyze`.
        options: `fps`, `columns`, `classes`, `size` and `timezone`; see `SourceOptions`.

    Example:
        >>> _ = footfall.demo("demo")
        >>> footfall.discover("demo/result").unusual.columns[:3]
        ['rank', 'track_ids', 'route']
    """
    zones, hints = as_scene(scene), as_hints(**options)
    if out is not None:
        DISCOVERY.check_place(Path(out))
    recording = read_recording(tracks, replace(hints, size=hints.size or zones.size), progress)
    source = recording.footage
    measured = fit_scene(zones if zones.ground else _own_scene(tracks), recording)
    ground = ground_of(measured, source.metres_per_unit)
    request = {"inputs": source.digest} | ({"ground": measured.ground} if measured.ground else {})
    destination = None if out is None else Destination(Path(out), DISCOVERY, request, overwrite)
    people = recording.people if ground is None else _in_metres(recording.people, ground)
    lengths = people.ends - people.starts
    blip_s = min(ACTIVITY.min_presence_s, np.median(lengths) / 4 if len(lengths) else 0)
    people = people.only(lengths > blip_s)
    if len(people) < MIN_TRACKS:
        cause = f"it has {len(people)} tracks that are more than blips"
        raise FootfallError(source.name, cause, f"Give at least {MIN_TRACKS}")
    findings = replace(find_structure(people), in_metres=ground is not None)
    found = Discovery(_regimes(findings), *_routes_and_ranking(findings, people), findings.in_metres)
    if destination:
        with destination.writing({"source": source.name, "in_metres": found.in_metres}) as stage:
            for name in TABLES:
                spreadsheet_safe(getattr(found, name)).write_csv(stage / f"{name}.csv")
            if ground is not None:  # the routes are drawn on the picture
                paths = to_metres(np.linalg.inv(ground), findings.paths.reshape(-1, 2))
                findings = replace(findings, paths=paths.reshape(findings.paths.shape))
            page = render_discovery(findings, found.routes, found.unusual, recording.footage, zones)
            (stage / "report.html").write_text(page, encoding="utf-8")
    return found


def _own_scene(tracks: Any) -> Scene:
    """Return the scene of a result folder. Any other source has none."""
    is_stored = isinstance(tracks, str | Path) and holds_result(Path(tracks))
    return open_result(Path(tracks)).scene if is_stored else Scene()


def _in_metres(people: Tracks, ground: Floats) -> Tracks:
    """Return the tracks on the ground, without any points beyond its horizon."""
    points = to_metres(ground, people.points)
    return replace(people, points=points, boxes=None).where(np.isfinite(points).all(axis=1))


def _regimes(findings: Findings) -> pl.DataFrame:
    unit = np.array(findings.walking_speed)
    (vx, vy), spread = (findings.regimes.means * unit).T, findings.regimes.covariances * np.outer(unit, unit)
    columns = {"share": findings.regime_shares, "vx": vx, "vy": vy, "speed": np.hypot(vx, vy)}
    columns |= {"var_x": spread[:, 0, 0], "var_y": spread[:, 1, 1], "cov_xy": spread[:, 0, 1]}
    return pl.DataFrame(columns).select(pl.all().round_sig_figs(4)).with_row_index("regime", 1)


def _routes_and_ranking(findings: Findings, people: Tracks) -> tuple[pl.DataFrame, pl.DataFrame]:
    route, motion = (nats - np.median(nats) for nats in (findings.route_nats, findings.motion_nats))
    columns = {"track_ids": people.ids, "route": findings.route + 1, "start": people.starts, "end": people.ends}
    table = pl.DataFrame(columns | {"description_length": route + motion, "route_nats": route, "motion_nats": motion})
    table = table.with_columns(pl.col(pl.Float64).round(3), pl.col("route").replace(0, None))
    ends = pl.DataFrame(findings.paths[:, [0, -1]].reshape(-1, 4), ["from_x", "from_y", "to_x", "to_y"], orient="row")
    if findings.in_metres:
        ends = ends.with_columns(metres=np.linalg.norm(np.diff(findings.paths, axis=1), axis=2).sum(axis=1))
    usual = [(pl.col("end") - pl.col("start")).alias("seconds").median(), pl.col(ends.columns).median()]
    routes = (
        table.hstack(ends)
        .drop_nulls("route")
        .group_by("route")
        .agg(pl.len().alias("tracks"), (pl.len() / len(table)).alias("share"), *usual)
    )
    ranking = table.with_row_index("number").sort("description_length", descending=True, maintain_order=True)
    return routes.sort("route").with_columns(pl.col(pl.Float64).round(3)), ranking.with_row_index("rank", 1).drop(
        "number"
    )
