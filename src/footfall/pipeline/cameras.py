"""Tell which recordings are of one camera, where no project says so."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, combinations, count, pairwise
from pathlib import Path, PurePosixPath

import cv2

from footfall.project import Camera
from footfall.types import Footage, Image
from footfall.video.names import shared_length
from footfall.video.stamps import camera_of, folder_of
from footfall.video.stills import decode_picture
from footfall.video.views import differ, view_signature

OVERLAP_S = 60.0  # one recorder's files may overlap by a little


def infer_cameras(template: Camera, footage: Sequence[Footage]) -> tuple[list[Camera], list[Footage]]:
    """Return a copy of `template` for each camera that the footage is of, and the footage with its cameras' names."""
    groups = _grouped_by_camera(footage, bool(template.scene.zones))
    names, cameras = [_name(group) for group in groups], {}
    for name, group in zip(names, groups, strict=True):
        first = group[0]
        if names.count(name) > 1 or not _label(first):
            name = _with_folder(name, first)
        name = next(one for one in chain([name], (f"{name} ({n})" for n in count(2))) if one not in cameras)
        sources = [one.name for one in group]
        cameras[name] = replace(template, name=name, sources=sources, site=first.site, inferred=not first.camera)
    camera_of_source = {source: camera.name for camera in cameras.values() for source in camera.sources}
    return list(cameras.values()), [replace(one, camera=camera_of_source[one.name]) for one in footage]


def _grouped_by_camera(footage: Sequence[Footage], zoned: bool) -> list[list[Footage]]:
    """Return a group for each camera. Either all of one has a clock, and is in order of time, or none of it has."""
    clocked = sorted((one for one in footage if one.clock), key=lambda one: _unix(one, one.start))
    unclocked = [one for one in footage if not one.clock]
    groups = [
        own_series
        for named in _grouped(clocked, lambda one: (_label(one), bool(one.size)))
        for placed in _by_folder(named)
        for own_series in _by_time(placed)
    ]
    groups.sort(key=_name)
    return groups + [group for named in _grouped(unclocked, _label) for group in _by_view(named, zoned)]


def _grouped(footage: Iterable[Footage], key: Callable[[Footage], Hashable]) -> list[list[Footage]]:
    groups = defaultdict(list)
    for one in footage:
        groups[key(one)].append(one)
    return list(groups.values())


def _unix(footage: Footage, seconds: float) -> float:
    return footage.clock_at(seconds).timestamp()


def _label(footage: Footage) -> str:
    """Return the camera that an earlier result gave it, or else what a dated file name says of the camera."""
    if footage.camera:
        return footage.camera
    camera = camera_of(Path("/", PurePosixPath(footage.name).name)) or ""
    before, _, after = camera.rpartition("/")[2].partition("*")
    return " ".join(_words(before) + _words(re.sub(r"\d{4,}", "", after)))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.casefold())


def _folder(footage: Footage) -> str:
    return footage.folder or folder_of(Path("/", footage.name)).partition("/")[2]


def _by_folder(footage: list[Footage]) -> list[list[Footage]]:
    """Split by folder if two folders run at once or show different places. Otherwise they are weeks of one camera."""
    if len(folders := _grouped(footage, _folder)) < 2:
        return folders
    views = [_signature(max(own, key=lambda one: one.seconds_seen)) for own in folders]
    at_once = len(_without_overlaps(footage)) > max(len(_without_overlaps(own)) for own in folders)
    return folders if at_once or any(differ(*pair) for pair in combinations(views, 2)) else [footage]


def _by_time(footage: list[Footage]) -> list[list[Footage]]:
    """Split files that run at once, by the part of their names in which they differ."""
    if len(series := _without_overlaps(footage)) < 2:
        return series
    words = {one.name: _words(PurePosixPath(one.name).stem) for one in footage}
    together = [(words[one.name], words[other.name]) for one, other in pairwise(footage) if _run_at_once(one, other)]
    head = min(map(shared_length, together), default=0)
    tail = min((shared_length([one[::-1], other[::-1]]) for one, other in together), default=0)
    named = _grouped(footage, lambda one: tuple(words[one.name][head : -tail or None]))
    split = [own_series for own in named for own_series in _without_overlaps(own)]
    return series if len(split) > 2 * len(series) else split  # or else the names say nothing of cameras


def _run_at_once(earlier: Footage, later: Footage) -> bool:
    begins = _unix(later, later.start) + min(OVERLAP_S, (later.end - later.start) / 10)
    return _unix(earlier, earlier.end) > begins


def _without_overlaps(footage: list[Footage]) -> list[list[Footage]]:
    """Deal footage that is in order of time into as few series as have no overlap."""
    series: list[list[Footage]] = []
    for one in footage:
        if not (own_series := next((own_series for own_series in series if not _run_at_once(own_series[-1], one)), [])):
            series.append(own_series)
        own_series.append(one)
    return series


def _by_view(footage: list[Footage], zoned: bool) -> list[list[Footage]]:
    """Split video by what it shows. Track files are of one place if one set of zones was given for them."""
    groups: list[tuple[Image | None, list[Footage]]] = []
    for one in footage:
        signature = _signature(one) if len(footage) > 1 else None
        for known, group in groups:
            same = not differ(signature, known) if one.view and group[0].view else zoned or bool(_label(one))
            if same and group[0].size == one.size:
                group.append(one)
                break
        else:
            groups.append((signature, [one]))
    return [group for _, group in groups]


def _signature(footage: Footage) -> Image | None:
    view = decode_picture(footage.view)
    return None if view is None else view_signature(cv2.cvtColor(view, cv2.COLOR_BGR2GRAY))


def _name(footage: Sequence[Footage]) -> str:
    first = footage[0].name
    if footage[0].camera:
        return footage[0].camera
    cameras = {camera_of(Path("/", PurePosixPath(one.name).name)) for one in footage}
    camera = (cameras.pop() or "") if len(cameras) == 1 else ""
    name = re.sub(r"[-_ .,]*\*[-_ .,]*", " ", camera.rpartition("/")[2]).strip()
    return name or (first if len(footage) == 1 else f"{first} and {len(footage) - 1} more")


def _with_folder(name: str, footage: Footage) -> str:
    return f"{folder}/{name}" if (folder := _folder(footage)) and "/" not in name else name
