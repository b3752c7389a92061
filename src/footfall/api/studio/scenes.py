"""The studio's scene file."""

import hashlib
import json
from itertools import count
from pathlib import Path

from footfall.scene.files import read_scene, scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.atomic import new_file
from footfall.storage.entries import locked
from footfall.storage.folder import RESULT, is_result

SCENE = "studio-scene.json"


def scene_text(scene: Scene) -> bytes:
    return json.dumps(scene_as_json(scene), indent=1).encode()


def revision_of(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


def latest_scene(folder: Path, analysed: Scene) -> Scene:
    """The saved zones, unless the folder has since been analysed with others."""
    if not (saved := folder / SCENE).exists():
        return analysed
    outdated = is_result(folder) and (folder / RESULT.manifest).stat().st_mtime_ns > saved.stat().st_mtime_ns
    return analysed if outdated and analysed.zones else read_scene(saved)


def save_scene(folder: Path, scene: Scene, began_from: str | None) -> tuple[str, Path | None]:
    """The new revision; and where the earlier file is kept, if it is not the one that these zones began from."""
    path, text, kept = folder / SCENE, scene_text(scene), None
    with locked(path):
        if path.exists() and (earlier := path.read_bytes()) != text and revision_of(earlier) != began_from:
            kept = next(name for n in count(1) if not (name := path.with_stem(f"{path.stem}-earlier-{n}")).exists())
            with new_file(kept) as file:
                file.write_bytes(earlier)
        with new_file(path) as file:
            file.write_bytes(text)
    return revision_of(text), kept
