"""From what the user named to a folder that holds its result, so that a video is read only once."""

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
from footfall.scene.zones import Scene
from footfall.storage.atomic import new_file
from footfall.storage.folder import RESULT, is_result
from footfall.types import Progress

MARK = "studio.json"
# A folder is known again by a digest of these, so their order must stay.
READING_OPTIONS = ("fps", "start", "timezone", "columns", "classes", "size", "detector")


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
    """`options` are those of `analyze` that decide how the sources are read."""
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
        with new_file(folder / MARK) as file:
            file.write_text(json.dumps(_mark(folder, asked)), encoding="utf-8")
    return folder, load(folder)


def request_of(folder: Path) -> dict[str, Any]:
    return RESULT.read_manifest(folder)["request"] if is_result(folder) else {}


def _mark(folder: Path, asked: str) -> dict[str, Any]:
    sources = [source["digest"] for source in RESULT.read_manifest(folder)["sources"]]
    return {"format_version": 1, "asked": asked, "sources": sources}


def _holds(folder: Path, asked: str) -> bool:
    with suppress(OSError, ValueError, KeyError, FootfallError):
        return bool(json.loads((folder / MARK).read_bytes()) == _mark(folder, asked))
    return False
