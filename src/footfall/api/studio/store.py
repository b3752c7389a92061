"""Where a studio's result and scenes are kept: how it opens the one, writes it again, and saves the others."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from footfall.api.analyze import write_result
from footfall.api.project_scenes import scene_file_stem
from footfall.api.studio.record import changing_record, read_record
from footfall.batch.checkpoints import claim
from footfall.errors import FootfallError
from footfall.pipeline.models import Model
from footfall.pipeline.stored import open_result
from footfall.pipeline.stored_audits import audit_sentences
from footfall.project import Camera
from footfall.result import Result
from footfall.scene.files import read_scene, scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.atomic import new_file
from footfall.storage.audits import audits_digest, audits_in
from footfall.storage.corrections import Correction, corrections_digest, corrections_in
from footfall.storage.folder import RESULT, is_result
from footfall.storage.runs import Destination, file_stamp

SCENE_FILE, SCENES_FOLDER = "studio-scene.json", "studio-scenes"
MODEL_FOLDERS = {"tracks": "studio-model", "actions": "studio-action-model"}


class SavedScene(NamedTuple):
    scene: Scene
    path: Path  # where it is saved, or will be
    note: str | None = None  # on other zones that the user may have expected


def cameras_by_scene(result: Result) -> dict[str, list[Camera]]:
    """Return the cameras that share each scene, by the name of the first.

    Each has its own, but for track files with nothing to tell their cameras apart: no name, clock or picture.
    """
    footage, groups = {one.name: one for one in result.footage}, dict[Scene | str, list[Camera]]()
    for camera in result.cameras:
        first = footage[camera.sources[0]]
        unknown = camera.inferred and not first.clock and not first.view
        groups.setdefault(camera.scene if unknown else camera.name, []).append(camera)
    return {own[0].name: own for own in groups.values()}


def takes_options(camera: Camera, stored: Result) -> bool:
    """Return whether the studio's one scene and one picture are for a camera: the first, or any that has no name."""
    return camera.inferred or camera.name == stored.cameras[0].name


def revision_of(scene: Scene) -> str:
    """Return a digest of a scene, by which a tab tells whether another has saved since."""
    return hashlib.sha256(_as_text(scene)).hexdigest()[:16]


class FolderStore:
    """The folder of `analyze` or of `watch`. `offered` is the scene that the studio was started with."""

    def __init__(self, folder: Path, offered: Scene | None) -> None:
        self.folder, self.offered = folder.resolve(), offered
        self.is_live = not is_result(folder)
        self.result_folder = self.folder / "result" if self.is_live else self.folder  # a live run goes on writing
        self._audited: tuple[object, bool] = None, True

    def stamp(self) -> object:
        """Return something that changes whenever the result is written. A live run's never does."""
        return None if self.is_live else stamp_of(self.folder / RESULT.manifest)

    def holds_audits(self) -> bool:
        """Return whether the stored report tells of the folder's audits as they now stand."""
        stamps = stamp_of(audits_in(self.folder).path), stamp_of(self.result_folder / RESULT.manifest)
        if self._audited[0] != stamps:
            told = RESULT.manifest_if_any(self.result_folder).get("audits", "")
            self._audited = stamps, told == audits_digest(self.folder)
        return self._audited[1]

    def open_result(self) -> tuple[Result, dict[str, Any]]:
        """Return the result as it is stored, and the request that it was made with. A live run has none."""
        return open_result(self.folder), {} if self.is_live else RESULT.read_manifest(self.folder)["request"]

    def write_result(self, make: Callable[[], tuple[Result, Mapping[str, Any]]]) -> None:
        """Replace the tables and the report. `make` gives the result and its request, once no other run can write."""
        with claim(self.result_folder, RESULT):
            result, request = make()
            manifest, corrections = RESULT.manifest_if_any(self.result_folder), corrections_in(self.folder).read()
            if "history" in manifest:
                cause = "it holds a project's history, which only `analyze --config` writes"
                raise FootfallError(self.folder, cause, "Run that")
            # Annotated videos are kept only as long as the request is the same.
            request = {**request, "corrections": corrections_digest(corrections)}
            request = {key: value for key, value in request.items() if key != "corrections" or value}
            unfinished: dict[str, Any] = {key: manifest[key] for key in ("failures", "read") if key in manifest}
            write_result(
                Destination(self.result_folder, RESULT, request, True), result, unfinished, audited=self.folder
            )
            if self.is_live and (corrections or corrections_in(self.result_folder).path.exists()):
                copy = corrections_in(self.result_folder)
                copy.change(corrections, [one.id for one in copy.read()])

    def scene_of(self, camera: Camera, stored: Result) -> SavedScene:
        """Return a stored camera's zones: those last saved, unless the user has since given ones that are new here."""
        path, offered = self._path(camera, stored), self.offered if takes_options(camera, stored) else None
        if not (file := self._saved_file(path, camera, stored)):
            return SavedScene(offered or camera.scene, path)
        known = read_record(self.folder).superseded.get(self._key(file))
        analysed = camera.scene if known is not None and camera.scene.zones else None
        for scene in (offered, analysed):
            if scene and revision_of(scene) not in (known or ()):
                with suppress(FootfallError):
                    if read_scene(file) == scene:
                        return SavedScene(scene, path)
                return SavedScene(scene, path, f"These are not the zones in {file}, which are kept if you save.")
        saved = read_scene(file)
        if offered and offered != saved:
            note = f"These are the zones last saved. To begin again from {offered.name}, delete {file}."
            return SavedScene(saved, path, note)
        return SavedScene(saved, path)

    def save_scene(self, camera: Camera, stored: Result, scene: Scene, began_from: str | None) -> Path | None:
        """Save a camera's scene. Return where the earlier one is kept, if it is not the revision `began_from`."""
        path, kept = self._path(camera, stored), None
        with changing_record(self.folder) as record:
            if path.exists() and _revision_in(path) not in (began_from, revision_of(scene)):
                kept = keep_earlier(path)
            write_scene(path, scene)
            earlier = self._saved_file(self.folder / SCENE_FILE, camera, stored) or path
            known = (one for file in (earlier, path) for one in record.superseded.get(self._key(file), ()))
            replaced = (revision_of(one) for one in (self.offered, camera.scene, scene) if one)
            record.superseded[self._key(path)] = sorted({*known, *replaced})
        return kept

    def models_by_camera(self) -> dict[str, list[Model]]:
        """Return the models of each camera that has its own."""
        return {}

    def how_to_use(self, model: Path) -> str | None:
        """Return what the user must do for a model that was trained here to reach the stored tables, if anything."""
        return None

    def check_unused(self, model: Path) -> None:
        """Refuse to let a trained model be deleted, if something else needs it."""

    def of_open_footage(self, corrections: Sequence[Correction]) -> list[Correction]:
        """Return the corrections, without those of any stored footage that is not open."""
        return list(corrections)

    def audit_sentences(self, result: Result) -> list[str]:
        """Return what the report of a result of the open footage says of the audits."""
        return audit_sentences(self.folder, result)

    def prefer_saved_scenes(self) -> None:
        """Note that the result's scenes are no news, as the studio has just analysed it with them."""
        if read_record(self.folder).superseded:
            analysed = {revision_of(camera.scene) for camera in open_result(self.folder).cameras}
            with changing_record(self.folder) as record:
                record.superseded = {key: sorted({*known, *analysed}) for key, known in record.superseded.items()}

    def _path(self, camera: Camera, stored: Result) -> Path:
        """Return a camera's scene file. An inferred camera's name may change as it grows, so a source's is used."""
        names = camera.sources if camera.inferred else [camera.name]
        own = [self.folder / SCENES_FOLDER / f"{scene_file_stem(name)}.json" for name in names]
        if (self.folder / SCENES_FOLDER).is_dir() and (existing := next(filter(Path.exists, own), None)):
            return existing
        return own[0] if len(cameras_by_scene(stored)) > 1 else self.folder / SCENE_FILE

    def _saved_file(self, path: Path, camera: Camera, stored: Result) -> Path | None:
        """Return the camera's own file or else, as the folder may once have had one scene, the file of that."""
        shared = takes_options(camera, stored)
        return next(filter(Path.exists, [path, self.folder / SCENE_FILE] if shared else [path]), None)

    def _key(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix()


def stamp_of(path: Path) -> object:
    """Return something that changes when a file is replaced, or None if there is none."""
    return file_stamp(path, inode=True)


def write_scene(path: Path, scene: Scene) -> None:
    with new_file(path) as file:
        file.write_bytes(_as_text(scene))


def keep_earlier(path: Path) -> Path:
    """Copy a scene file that is about to be replaced, and return where to."""
    kept = next(name for n in count(1) if not (name := path.with_stem(f"{path.stem}-earlier-{n}")).exists())
    with new_file(kept) as file:
        file.write_bytes(path.read_bytes())
    return kept


def _as_text(scene: Scene) -> bytes:
    return json.dumps(scene_as_json(scene), indent=1).encode()


def _revision_in(path: Path) -> str:
    with suppress(FootfallError):
        return revision_of(read_scene(path))
    return "unreadable"
