"""Draw the stretches of an audit, and work out the chance that each had."""

import math
from collections.abc import Sequence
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
from footfall.storage.audits import Audit, AuditedSource, AuditStretch, audits_in, locked_audits
from footfall.types import Floats

GOLDEN = (math.sqrt(5) - 1) / 2
MAX_DRAWS = 2_000


def found_crossings(result: Result, camera: Camera, line: str | None) -> pl.DataFrame:
    """Return the rows of `door_crossings` that an audit scores: what footfall found, before any correction."""
    return door_crossings(result, camera, line)


def open_audit(result: Result, folder: Path, camera: str, line: str | None = None) -> Audit:
    """Return the stored audit of a camera's entrances or of one `line`, after drawing and storing one if need be."""
    file, drawn = audits_in(folder), draw_audit(result, camera, line)
    with locked_audits(folder):
        stored = next((audit for audit in file.read() if audit.id == drawn.id), None)
        if stored is None:
            file.change(put=[drawn])
    return stored or drawn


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
    return Audit(id=f"{camera}/{line or ''}", camera=camera, line=line, sources=sources, stretches=tuple(stretches))


def inclusion_chances(audit: Audit, watched: Sequence[AuditStretch]) -> Floats:
    """Return the chance that each watched stretch had of being among them."""
    if len(watched) == len(audit.stretches) and sum(one.share for one in watched) > 1 - 1e-3:
        return np.ones(len(watched))  # they are all the footage
    skipped = [one.draw for one in audit.stretches if one.taps is None]
    draws = np.setdiff1d(np.arange(max(one.draw for one in watched) + 1), skipped)
    points = np.sort(draws * GOLDEN % 1)
    gaps = np.diff(points, append=points[0] + 1)
    return np.minimum(gaps, np.array([[one.share] for one in watched])).sum(axis=1).clip(max=1)
