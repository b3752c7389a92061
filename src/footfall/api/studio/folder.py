"""The studio's folder: find or make it, so that a video is read only once, and keep the scene file in it."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from footfall.api.analyze import analyze, load
from footfall.api.arguments import SourceOptions, as_hints
from footfall.api.studio.backdrop import read_picture
from footfall.batch.sources import find_sources
from footfall.errors import FootfallError, IncompleteError
from footfall.formats.table import TrackFile
from footfall.pipeline.models import Model
from footfall.pipeline.stored import holds_result
from footfall.result import Result
from footfall.scene.files import read_scene, scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.atomic import new_file
from footfall.storage.corrections import locked
from footfall.storage.folder import RESULT, is_result
from footfall.types import Progress

MARK_FILE, SCENE_FILE = "studio.json", "studio-scene.json"
# A folder is known again by a digest of these, so their order must stay.
INPUT_OPTIONS = ("fps", "start", "timezone", "columns", "classes", "size", "detector")


def open_folder(
    sources: Sequence[Path],
    out: Path | None,
    scene: Scene | None,
    models: Sequence[Model],
    options: dict[str, Any],
    picture: Path | None,
    overwrite: bool,
    progress: Progress | None,
) -> tuple[Path, Result]:
    """Return the studio's folder and its result. The sources are analysed unless it already holds theirs.

    `options` are the `INPUT_OPTIONS` of `analyze`, in that order.
    """
    if len(sources) == 1 and holds_result(sources[0]):
        if given := [name for name, value in options.items() if value is not None]:
            cause = f"it is a result, which is not read again, so --{given[0]} can make no difference"
            raise FootfallError(sources[0], cause, "Leave that out, or name the video or track file")
        if out is None or out.resolve() == sources[0].resolve():
            return sources[0], load(sources[0])
    stated = options["size"] or (scene and scene.size)
    size = stated or (picture and read_picture(picture).shape[1::-1])
    hinted: dict[str, Any] = {name: options[name] for name in SourceOptions.__annotations__} | {"size": size}
    found, failures = find_sources(sources, as_hints(**hinted))
    if not found:
        raise failures[0]
    if size and not stated and any(isinstance(one.content, TrackFile) and one.content.size == size for one in found):
        options = options | {"size": size}  # the tracks are shares of the picture
    asked = hashlib.sha256(repr(([(one.name, one.digest) for one in found], options)).encode()).hexdigest()[:16]
    stem = f"{next(filter(Path.exists, sources)).resolve().stem[:100]}-studio"
    names = (Path(stem if number == 1 else f"{stem}-{number}") for number in count(1))
    folder = out or next(name for name in names if not name.exists() or _holds(name, asked))
    if not _holds(folder, asked):
        with suppress(IncompleteError):  # the result's notes say what is left out
            analyze(*sources, out=folder, scene=scene, model=models, overwrite=overwrite, progress=progress, **options)
        with new_file(folder / MARK_FILE) as file:
            file.write_text(json.dumps(_mark(folder, asked)), encoding="utf-8")
    return folder, load(folder)


def request_of(folder: Path) -> dict[str, Any]:
    """Return the settings that a result was made with. A live run's folder has none."""
    return RESULT.read_manifest(folder)["request"] if is_result(folder) else {}


def _mark(folder: Path, asked: str) -> dict[str, Any]:
    sources = [source["digest"] for source in RESULT.read_manifest(folder)["sources"]]
    return {"format_version": 1, "asked": asked, "sources": sources}


def _holds(folder: Path, asked: str) -> bool:
    """Return whether the folder still has the result that a studio made for this digest of sources and options."""
    with suppress(OSError, ValueError, KeyError, FootfallError):
        return bool(json.loads((folder / MARK_FILE).read_bytes()) == _mark(folder, asked))
    return False


def scene_text(scene: Scene) -> bytes:
    return json.dumps(scene_as_json(scene), indent=1).encode()


def revision_of(text: bytes) -> str:
    """Return a digest of a scene file, by which a tab tells whether another has saved since."""
    return hashlib.sha256(text).hexdigest()[:16]


def latest_scene(folder: Path, analysed: Scene) -> Scene:
    """Return the saved zones, unless the folder has since been analysed with others."""
    if not (saved := folder / SCENE_FILE).exists():
        return analysed
    outdated = is_result(folder) and (folder / RESULT.manifest).stat().st_mtime_ns > saved.stat().st_mtime_ns
    return analysed if outdated and analysed.zones else read_scene(saved)


def save_scene(folder: Path, scene: Scene, began_from: str | None) -> tuple[str, Path | None]:
    """Return the new revision, and where the earlier file is kept if it is not the revision `began_from`."""
    path, text, kept = folder / SCENE_FILE, scene_text(scene), None
    with locked(path):
        if path.exists() and (earlier := path.read_bytes()) != text and revision_of(earlier) != began_from:
            kept = next(name for n in count(1) if not (name := path.with_stem(f"{path.stem}-earlier-{n}")).exists())
            with new_file(kept) as file:
                file.write_bytes(earlier)
        with new_file(path) as file:
            file.write_bytes(text)
    return revision_of(text), kept
