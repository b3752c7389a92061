"""What the page draws and plays: everyone's paths, and one person's moment as paths or as a clip."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from footfall.api.studio.people import PersonKey, positions_at, recording_of
from footfall.api.studio.workspace import Workspace
from footfall.reports.annotation.folder import write_clip
from footfall.result import Result
from footfall.scene.extent import drawing_extent
from footfall.types import Floats, Span, Tracks

MAX_PATHS, MAX_POINTS, PATH_STEP_S = 2000, 40, 0.6
MAX_CLIP_S, PLAY_STEP_S = 60.0, 0.2


def all_paths(workspace: Workspace, source: str | None) -> dict[str, Any]:
    """Return the paths of one source or of all: an even share of them, if there are too many to draw quickly."""
    sources = workspace.people(source)
    everyone = [(name, people, track) for name, people in sources.items() for track in range(len(people))]
    chosen = np.unique(np.linspace(0, len(everyone) - 1, min(len(everyone), MAX_PATHS)).round().astype(int))
    paths = [
        {"source": name, "person_id": track + 1, "points": _whole_path(people, track)}
        for name, people, track in (everyone[number] for number in chosen)
    ]
    return {"paths": paths, "people": len(everyone)}


def drawing_bounds(workspace: Workspace) -> list[float]:
    """Return the left, top, right and bottom of what is drawn, with room for zones just off the picture."""
    points = np.concatenate([people.points for people in workspace.people(None).values()])
    origin, extent, on_picture = drawing_extent(workspace.scene, points)
    corners = np.array([origin, origin + extent, *(point for zone in workspace.scene.zones for point in zone.points)])
    corners = corners.clip(origin - 0.1 * extent, origin + 1.1 * extent)
    least = extent.max() * (0 if on_picture else np.array([1.2, 0.5]))  # room to draw round a narrow set of paths
    margin = 0.02 * extent.max() + np.maximum(least - extent, 0) / 2
    return [*(corners.min(axis=0) - margin).tolist(), *(corners.max(axis=0) + margin).tolist()]


def moment(workspace: Workspace, person: PersonKey, span: Span | None) -> dict[str, Any]:
    """Return everyone's movement in a span of seconds, which by default is the beginning of this person's stay."""
    footage, marked = recording_of(workspace.recordings, person).footage, person.track
    people = workspace.people(person.source)[person.source]
    stay = float(people.starts[marked]), float(people.ends[marked])
    start = max((span or stay)[0], footage.start)
    end = max(min((span or stay)[1], footage.end, start + MAX_CLIP_S), start + PLAY_STEP_S)
    moving = []
    for track in np.flatnonzero((people.starts <= end) & (people.ends >= start)).tolist():
        first, last = max(people.starts[track], start), min(people.ends[track], end)
        times = np.linspace(first, last, int((last - first) / PLAY_STEP_S) + 2)
        points = _rounded(positions_at(people, track, times))
        moving.append({"marked": track == marked, "from": first, "to": last, "points": points})
    return {"start": start, "end": end, "stay": stay, "people": moving, "path": _whole_path(people, marked)}


def clip(workspace: Workspace, result: Result, person: PersonKey, span: Span) -> bytes:
    """Return an MP4 of a span of seconds, with the person marked."""
    video = workspace.video_of(recording_of(workspace.recordings, person).footage.name)
    start, end = span[0], min(span[1], span[0] + MAX_CLIP_S)
    with TemporaryDirectory() as temporary:
        path = Path(temporary, "clip.mp4")
        write_clip(path, result, video, start, end, marked=person.person_id, blur=workspace.blur)
        return path.read_bytes()


def _whole_path(people: Tracks, track: int) -> list[list[float]]:
    start, end = people.time[people.rows(track)][[0, -1]]
    times = np.linspace(start, end, min(int((end - start) / PATH_STEP_S) + 2, MAX_POINTS))
    return _rounded(positions_at(people, track, times))


def _rounded(points: Floats) -> list[list[float]]:
    """Return the points with no more digits than can be seen, whatever the units."""
    return points.round(4 - int(np.log10(np.ptp(points, axis=0).max() or 1.0))).tolist()
