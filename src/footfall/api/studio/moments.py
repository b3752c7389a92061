"""Paths to draw, and moments to play."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from footfall.api.studio.people import Person, places_at, recording_of
from footfall.api.studio.workspace import Workspace
from footfall.errors import FootfallError
from footfall.pipeline.calibrate import in_units_of
from footfall.reports.annotation.clips import write_clip
from footfall.result import Result
from footfall.scene.extent import frame_round
from footfall.types import Floats, Span, Tracks

MAX_PATHS, MAX_POINTS, PATH_STEP_S = 2000, 40, 0.6
MAX_S, PLAY_STEP_S = 60.0, 0.2


def all_paths(workspace: Workspace, source: str | None) -> dict[str, Any]:
    """An even share of them, where there are too many to see or to draw quickly."""
    recordings = [one for one in workspace.recordings if source in (None, one.footage.name)]
    sources = [(one.footage.name, in_units_of(workspace.scene.size, one)) for one in recordings]
    everyone = [(name, people, track) for name, people in sources for track in range(len(people))]
    chosen = np.unique(np.linspace(0, len(everyone) - 1, min(len(everyone), MAX_PATHS)).round().astype(int))
    paths = [
        {"source": name, "person_id": track + 1, "points": _whole_path(people, track)}
        for name, people, track in (everyone[number] for number in chosen)
    ]
    return {"paths": paths, "people": len(everyone)}


def frame_of(workspace: Workspace) -> list[float]:
    """Left, top, right and bottom of what is drawn, with room for zones that run a little off the picture."""
    points = np.concatenate([in_units_of(workspace.scene.size, recording).points for recording in workspace.recordings])
    origin, extent, on_picture = frame_round(workspace.scene, points)
    corners = np.array([origin, origin + extent, *(point for zone in workspace.scene.zones for point in zone.points)])
    corners = corners.clip(origin - 0.1 * extent, origin + 1.1 * extent)
    least = extent.max() * (0 if on_picture else np.array([1.2, 0.5]))  # room to draw round a narrow set of paths
    margin = 0.02 * extent.max() + np.maximum(least - extent, 0) / 2
    return [*(corners.min(axis=0) - margin).tolist(), *(corners.max(axis=0) + margin).tolist()]


def moment(workspace: Workspace, person: Person, span: Span | None) -> dict[str, Any]:
    """Everyone's movement in a span, which by default is the beginning of this person's stay."""
    recording, marked = recording_of(workspace.recordings, person), person[1] - 1
    people, footage = in_units_of(workspace.scene.size, recording), recording.footage
    stay = float(people.starts[marked]), float(people.ends[marked])
    start = max((span or stay)[0], footage.start)
    end = max(min((span or stay)[1], footage.end, start + MAX_S), start + PLAY_STEP_S)
    moving = []
    for track in np.flatnonzero((people.starts <= end) & (people.ends >= start)).tolist():
        first, last = max(people.starts[track], start), min(people.ends[track], end)
        times = np.linspace(first, last, int((last - first) / PLAY_STEP_S) + 2)
        moving.append(
            {"marked": track == marked, "from": first, "to": last, "points": _short(places_at(people, track, times))}
        )
    return {"start": start, "end": end, "stay": stay, "people": moving, "path": _whole_path(people, marked)}


def clip(workspace: Workspace, result: Result, person: Person, span: Span) -> bytes:
    recording_of(workspace.recordings, person)
    if not (video := workspace.videos.get(person[0])):
        raise FootfallError(person[0], "the video cannot be found", "Put it beside the result, and start again")
    start, end = span[0], min(span[1], span[0] + MAX_S)
    with TemporaryDirectory() as temporary:
        write_clip(
            path := Path(temporary, "clip.mp4"), result, video, start, end, marked=person[1], blur=workspace.blur
        )
        return path.read_bytes()


def _whole_path(people: Tracks, track: int) -> list[list[float]]:
    start, end = people.time[people.rows(track)][[0, -1]]
    times = np.linspace(start, end, min(int((end - start) / PATH_STEP_S) + 2, MAX_POINTS))
    return _short(places_at(people, track, times))


def _short(points: Floats) -> list[list[float]]:
    """With no more digits than can be seen, whatever the units."""
    return points.round(4 - int(np.log10(np.ptp(points, axis=0).max() or 1.0))).tolist()
