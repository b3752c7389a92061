"""What the page draws and plays: everyone's paths, and one person's moment as paths or as a clip."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from footfall.api.studio.people import PersonKey
from footfall.api.studio.state import StudioState
from footfall.pipeline.locators import positions_at
from footfall.reports.annotation.folder import write_clip
from footfall.reports.annotation.frames import FrameAnnotator
from footfall.scene.extent import drawing_extent
from footfall.types import Floats, Image, Span, Tracks
from footfall.video.writer import write_video

MAX_PATHS, MAX_POINTS, PATH_STEP_S = 2000, 40, 0.6
MAX_CLIP_S, PLAY_STEP_S = 60.0, 0.2
MAX_NEIGHBOURS = 8
BARE_RATE = 8  # frames a second, as it is played fast


class BareFrames(FrameAnnotator):
    """The frames of an annotated video, as blurred, without the annotations."""

    def _annotated(self, picture: Image, time: float, marked: int | None) -> Image:
        return picture


def all_paths(state: StudioState, sources: Sequence[str]) -> dict[str, Any]:
    """Return the paths in these sources: an even share of them, if there are too many to draw quickly."""
    tracks = {name: state.people(name) for name in sources}
    everyone = [(name, people, track) for name, people in tracks.items() for track in range(len(people))]
    chosen = np.unique(np.linspace(0, len(everyone) - 1, min(len(everyone), MAX_PATHS)).round().astype(int))
    paths = [
        {"source": name, "person_id": track + 1, "points": _whole_path(people, track)}
        for name, people, track in (everyone[number] for number in chosen)
    ]
    return {"paths": paths, "people": len(everyone)}


def drawing_bounds(state: StudioState, camera: str) -> list[float]:
    """Return the left, top, right and bottom of what is drawn, with room for zones just off the picture."""
    scene = state.scenes[camera]
    points = np.concatenate([state.people(source).points for source in state.sources_of(camera)])
    origin, extent, on_picture = drawing_extent(scene, points)
    corners = np.array([origin, origin + extent, *(point for zone in scene.zones for point in zone.points)])
    corners = corners.clip(origin - 0.1 * extent, origin + 1.1 * extent)
    least = extent.max() * (0 if on_picture else np.array([1.2, 0.5]))  # room to draw round a narrow set of paths
    margin = 0.02 * extent.max() + np.maximum(least - extent, 0) / 2
    return [*(corners.min(axis=0) - margin).tolist(), *(corners.max(axis=0) + margin).tolist()]


def moment(state: StudioState, person: PersonKey, span: Span | None) -> dict[str, Any]:
    """Return everyone's movement in a span of seconds, which by default is the beginning of this person's stay.

    With a span, the person may be one who has no track, such as person 0. Nobody is then marked.
    """
    footage = (state.recording(person.source) if span else state.recording_with(person)).footage
    people, marked = state.people(person.source), person.track
    tracked = 0 <= marked < len(people)
    stay = (float(people.starts[marked]), float(people.ends[marked])) if tracked or not span else span
    start = min(max((span or stay)[0], footage.start), max(footage.end - PLAY_STEP_S, footage.start))
    end = max(min((span or stay)[1], footage.end, start + MAX_CLIP_S), start + PLAY_STEP_S)
    moving = [{"id": track + 1, "marked": track == marked} | one for track, one in _moving(people, start, end).items()]
    own = {"path": _whole_path(people, marked), "neighbours": _neighbours(people, marked)} if tracked else {}
    return {"start": start, "end": end, "stay": stay, "people": moving, "path": [], "neighbours": []} | own


def clip(state: StudioState, person: PersonKey, span: Span, blur: bool) -> bytes:
    """Return an MP4 of a span of seconds, with the person marked. It shows the rows as they were found."""
    video, result = state.analysis.video_of(person.source), state.result([person.source], whole=True, verdicts=False)
    start, end = span[0], min(span[1], span[0] + MAX_CLIP_S)
    marked = person.person_id if 0 <= person.track < len(state.recording(person.source).people) else None
    with TemporaryDirectory() as temporary:
        path = Path(temporary, "clip.mp4")
        write_clip(path, result, video, start, end, marked=marked, blur=blur)
        return path.read_bytes()


def bare_paths(state: StudioState, source: str, span: Span) -> list[dict[str, Any]]:
    """Return everyone's movement in a span of seconds as it was tracked, with nothing to say who did what."""
    people = replace(state, corrections=()).people(source)
    return list(_moving(people, span[0], min(span[1], span[0] + MAX_CLIP_S)).values())


def bare_clip(state: StudioState, source: str, span: Span, blur: bool) -> bytes:
    """Return an MP4 of a span of seconds, with nothing drawn on it."""
    video, span = state.analysis.video_of(source), (span[0], min(span[1], span[0] + MAX_CLIP_S))
    with TemporaryDirectory() as temporary:
        path = Path(temporary, "clip.mp4")
        write_video(path, BareFrames(state.analysis.stored, video, span, blur).frames(*span, BARE_RATE), BARE_RATE)
        return path.read_bytes()


def _moving(people: Tracks, start: float, end: float) -> dict[int, dict[str, Any]]:
    """Return by track the places, at even steps, of those who are in view between two times."""
    moving = {}
    for track in np.flatnonzero((people.starts <= end) & (people.ends >= start)).tolist():
        first, last = max(people.starts[track], start), min(people.ends[track], end)
        times = np.linspace(first, last, int(max(last - first, 0) / PLAY_STEP_S) + 2)
        moving[track] = {"from": first, "to": last, "points": _rounded(positions_at(people, track, times))}
    return moving


def _neighbours(people: Tracks, track: int) -> list[tuple[int, float, float]]:
    """Return the person_id and the stay of those who appear soonest after this person is lost, or the reverse."""
    gaps = np.minimum(np.abs(people.starts - people.ends[track]), np.abs(people.starts[track] - people.ends))
    nearest = [other for other in np.argsort(gaps)[: MAX_NEIGHBOURS + 1].tolist() if other != track]
    return [(other + 1, float(people.starts[other]), float(people.ends[other])) for other in nearest]


def _whole_path(people: Tracks, track: int) -> list[list[float]]:
    start, end = people.time[people.rows(track)][[0, -1]]
    times = np.linspace(start, end, min(int((end - start) / PATH_STEP_S) + 2, MAX_POINTS))
    return _rounded(positions_at(people, track, times))


def _rounded(points: Floats) -> list[list[float]]:
    """Return the points with no more digits than can be seen, whatever the units."""
    return points.round(4 - int(np.log10(np.ptp(points, axis=0).max() or 1.0))).tolist()
