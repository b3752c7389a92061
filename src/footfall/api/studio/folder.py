"""Find or make the studio's folder, so that a video is read only once and the user's work stays with its footage."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from footfall.api.analyze import analyze, load
from footfall.api.arguments import SourceOptions, as_hints
from footfall.api.studio.backdrop import PICTURE_FILE, read_picture
from footfall.api.studio.record import RECORD_FILE, changing_record, read_record
from footfall.api.studio.store import MODEL_FOLDERS, SCENE_FILE, SCENES_FOLDER, FolderStore
from footfall.batch.sources import Source, find_sources
from footfall.errors import FootfallError, IncompleteError
from footfall.formats.table import TrackFile
from footfall.pipeline.models import Model
from footfall.pipeline.stored import holds_result
from footfall.scene.zones import Scene
from footfall.storage.atomic import writing_to
from footfall.storage.atomic_folder import is_unused
from footfall.storage.audits import audits_in
from footfall.storage.corrections import corrections_in, examples_in
from footfall.storage.folder import RESULT, is_result
from footfall.types import Progress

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
) -> tuple[Path, bool]:
    """Return the studio's folder, and whether the sources have just been analysed, as they are unless it holds them.

    `options` are the `INPUT_OPTIONS` of `analyze`, in that order.
    """
    if len(sources) == 1 and holds_result(sources[0]):
        if given := [name for name, value in options.items() if value is not None]:
            cause = f"it is a result, which is not read again, so --{given[0]} can make no difference"
            raise FootfallError(sources[0], cause, "Leave that out, or name the video or track file")
        if out is None or out.resolve() == sources[0].resolve():
            if "history" in (manifest := RESULT.manifest_if_any(sources[0])):
                fix = f"Run `footfall studio --config {manifest['request']['project']}`"
                raise FootfallError(sources[0], "it holds a project's history, which needs its project file", fix)
            return sources[0], False
    stated = options["size"] or (scene and scene.size)
    size = stated or (picture and read_picture(picture).shape[1::-1])
    hinted: dict[str, Any] = {name: options[name] for name in SourceOptions.__annotations__} | {"size": size}
    found, failures = find_sources(sources, as_hints(**hinted))
    if not found:
        raise failures[0]
    if size and not stated and any(isinstance(one.content, TrackFile) and one.content.size == size for one in found):
        options = options | {"size": size}  # the tracks are shares of the picture
    asked = _digest(([(one.name, one.digest) for one in found], options))
    named = _digest(sorted(str(path.resolve()) for path in sources))
    stem = f"{next(filter(Path.exists, sources)).resolve().stem[:100]}-studio"
    folder, earlier = (out, None) if out else _choose_folder(stem, found, asked, named)
    if read_record(folder).asked == asked and _digests(found) <= _inputs(folder):
        return folder, False

    settings: dict[str, Any] = {"scene": scene, "overwrite": overwrite}
    if before := earlier or (folder if _grows(folder, found) else None):
        settings = _settings_of(before, scene) | {"overwrite": True}
    with suppress(IncompleteError):  # the result's notes say what is left out
        analyze(*sources, out=folder, model=models, progress=progress, **settings, **options)
    if earlier:
        _copy_work(earlier, folder)
    with changing_record(folder) as record:
        record.asked, record.named = asked, named
    FolderStore(folder, scene).prefer_saved_scenes()
    return folder, True


def _choose_folder(stem: str, found: Sequence[Source], asked: str, named: str) -> tuple[Path, Path | None]:
    """Return the folder to use and, if it is a new one, an earlier folder whose work it should begin with.

    A folder is analysed again only if it loses no footage by that. The latest that will do is chosen.
    """
    taken: list[Path] = []
    for number in count(1):
        if is_unused(fresh := Path(stem if number == 1 else f"{stem}-{number}")):
            break
        taken.insert(0, fresh)
    digests, records = _digests(found), {folder: read_record(folder) for folder in taken}
    same = [folder for folder in taken if records[folder].asked == asked and digests <= _inputs(folder)]
    if usable := same or [folder for folder in taken if _grows(folder, found)]:
        return usable[0], None
    made_here = (folder for folder in taken if records[folder].asked and is_result(folder))
    return fresh, next((one for one in made_here if records[one].named == named or digests & _inputs(one)), None)


def _grows(folder: Path, found: Sequence[Source]) -> bool:
    """Return whether a studio made the folder, from footage that is all among these sources."""
    return bool(read_record(folder).asked) and is_result(folder) and _inputs(folder) <= _digests(found)


def _inputs(folder: Path) -> set[str]:
    return {one["digest"] for one in RESULT.manifest_if_any(folder).get("request", {}).get("inputs", ())}


def _digests(found: Sequence[Source]) -> set[str]:
    return {one.digest for one in found}


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _settings_of(folder: Path, scene: Scene | None) -> dict[str, Any]:
    """Return the arguments of `analyze` that keep a result's bins, and its zones where no file of the studio's does."""
    result = load(folder)
    unsaved = not any((folder / name).exists() for name in (SCENE_FILE, SCENES_FOLDER))
    return {"scene": scene or (result.scene if unsaved else None), "bin_minutes": result.bin_s / 60}


def _copy_work(earlier: Path, folder: Path) -> None:
    """Copy all that the user has made in one folder to another."""
    entries = (kind(earlier).path.name for kind in (corrections_in, examples_in, audits_in))
    files = (*entries, RECORD_FILE, SCENE_FILE, PICTURE_FILE)
    with writing_to(folder):
        for path in (earlier / name for name in (*files, SCENES_FOLDER, *MODEL_FOLDERS.values())):
            if path.is_dir() and not path.is_symlink():
                shutil.copytree(path, folder / path.name, symlinks=True, dirs_exist_ok=True)
            elif path.is_file():
                shutil.copy(path, folder, follow_symlinks=False)
