"""Draw the stretches of an audit, and work out the chance that each had."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from footfall.errors import FootfallError
from footfall.measures import intervals
from footfall.measures.audit.parameters import AUDIT
from footfall.measures.in_and_out import door_crossings, door_names, usual_door
from footfall.project import Camera
from footfall.result import Result
from footfall.scene.zones import Zone
from footfall.storage.audits import Audit, AuditedSource, AuditStretch, audits_in, locked_audits
from footfall.storage.runs import digest_of_settings
from footfall.types import Floats

GOLDEN = (math.sqrt(5) - 1) / 2
MAX_DRAWS = 2_000


def found_crossings(result: Result, camera: Camera, line: str | None) -> pl.DataFrame:
    """Return the rows of `door_crossings` that an audit scores: what footfall found, before any correction."""
    if len(result.corrections):
        corrected = pl.col("source").is_in(result.corrections["source"].implode())
        result = replace(
            result,
            activities=pl.concat([result.activities.remove(corrected), result.found_activities]),
            crossings=pl.concat([result.crossings.remove(corrected), result.found_crossings]),
        )
    return door_crossings(result, camera, line)


def zones_digest(result: Result, camera: Camera) -> str:
    """Return a digest of a camera's zones. Their names, and the size that they were drawn at, make no difference."""
    scene = camera.scene.fitted_to(next((one.size for one in result.footage_of(camera.name) if one.size), None))
    return digest_of_settings(sorted((one.kind, np.round(one.points, 3).tolist(), _side(one)) for one in scene.zones))


def _side(zone: Zone) -> bool:
    """Return which side of a line is its inside."""
    (x0, y0), (x1, y1), (x, y) = zone.points[0], zone.points[-1], zone.inside or zone.points[0]
    return bool((x1 - x0) * (y - y0) > (y1 - y0) * (x - x0))


def find_audit(result: Result, folder: Path, camera: str, line: str | None) -> Audit | None:
    """Return the stored audit of a camera's entrances or of one `line`."""
    # Or by its footage, as a camera that footfall named is renamed when it gains a source.
    own = {(one.name, one.digest) for one in result.footage_of(camera)}
    for audit in audits_in(folder).read():
        audited = {(name, source.digest) for name, source in audit.sources.items()}
        if audit.line == line and (audit.camera == camera or own & audited):
            return audit
    return None


def open_audit(result: Result, folder: Path, camera: str, line: str | None = None, afresh: bool = False) -> Audit:
    """Return the stored audit of a camera's entrances or of one `line`, after drawing and storing one if need be.

    With `afresh`, a new one takes the place of any that is stored.
    """
    drawn = draw_audit(result, camera, line)
    with locked_audits(folder):
        stored = find_audit(result, folder, camera, drawn.line)
        if stored and not afresh:
            return stored
        audits_in(folder).change([drawn], [stored.id] if stored else [])
    return drawn


def draw_audit(result: Result, camera: str, line: str | None = None, seed: int | None = None) -> Audit:
    """Return a new audit, with no taps, of a camera's entrances or of one `line`.

    The footage is cut into stretches. Each weighs as much as the crossings that were found in it, and never less than
    the average, as a stretch in which nobody was found may be one in which everybody was missed. The draws step round
    those weights by the golden ratio from a random start. However many are watched, they are then spread over all the
    footage, as long as they are taken in order.
    """
    own, footage = result.project.camera(camera), result.footage_of(camera)
    if line is None:
        line = usual_door(own, "audit", "Choose one")
    elif line not in door_names(own):
        raise FootfallError("audit", f'{camera} has no entrance or counting line called "{line}"', "Choose another")
    seen = [(one.name, start, end) for one in footage for start, end in intervals.seen_in(one).tolist()]
    if not seen:
        raise FootfallError("audit", f"{camera} has no footage", "Choose another camera")
    found = found_crossings(result, own, line)
    times = {name: rows["time"].to_numpy() for (name,), rows in found.group_by("source")}
    rate = max(len(found), 1) / sum(end - start for _, start, end in seen)
    length = min(max(AUDIT.crossings_per_stretch / rate, AUDIT.min_stretch_s), AUDIT.max_stretch_s)

    cuts, weights = [], []
    for name, first, last in seen:
        edges = np.linspace(first, last, max(round((last - first) / length), 1) + 1)
        counts = intervals.count_between(times.get(name, np.empty(0)), edges[:-1], edges[1:])
        weights += np.maximum(counts, rate * np.diff(edges)).tolist()
        cuts += [(name, start, end, first, last) for start, end in pairwise(edges)]
    shares = np.array(weights) / sum(weights)
    points = (np.random.default_rng(seed).random() + GOLDEN * np.arange(MAX_DRAWS)) % 1
    drawn = np.searchsorted(shares.cumsum()[:-1], points, "right")

    stretches = []
    for draw in np.sort(np.unique(drawn, return_index=True)[1])[: AUDIT.max_stretches].tolist():
        name, start, end, first, last = cuts[drawn[draw]]
        played = {"play_start": max(start - AUDIT.margin_s, first), "play_end": min(end + AUDIT.margin_s, last)}
        stretches.append(
            AuditStretch(source=name, start=start, end=end, **played, share=shares[drawn[draw]], draw=draw)
        )
    sources = {one.name: AuditedSource(digest=one.digest, start=one.start, end=one.end) for one in footage}
    key, zones = f"{camera}/{line or ''}", zones_digest(result, own)
    return Audit(id=key, camera=camera, line=line, zones=zones, sources=sources, stretches=tuple(stretches))


def inclusion_chances(audit: Audit, watched: Sequence[AuditStretch]) -> Floats:
    """Return the chance that each watched stretch had of being among them."""
    if len(watched) == len(audit.stretches) and sum(one.share for one in watched) > 1 - 1e-3:
        return np.ones(len(watched))  # they are all the footage
    skipped = [one.draw for one in audit.stretches if one.taps is None]
    draws = np.setdiff1d(np.arange(max(one.draw for one in watched) + 1), skipped)
    points = np.sort(draws * GOLDEN % 1)
    gaps = np.diff(points, append=points[0] + 1)
    return np.minimum(gaps, np.array([[one.share] for one in watched])).sum(axis=1).clip(max=1)
