"""Which zones a project's camera has: those of its own scene, or those that the studio has made from them.

The studio writes neither the project file nor a scene that it names, which other cameras may share. It saves beside the
project file, under a name that holds a digest of the camera's own scene. So saved zones are used for as long as that
scene stays as it was, whichever folder the results go to.
"""

import hashlib
import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from footfall.project import SceneLike, as_scene
from footfall.scene.files import read_scene, scene_as_json
from footfall.scene.zones import Scene
from footfall.storage.runs import digest_of_settings

_DIGITS = 8


def scene_file_stem(name: str) -> str:
    """Return a name that is safe on any disk, and that no other name gives even where capitals make no difference."""
    safe = re.sub(r"[^\w.-]+", "-", name).strip(".-")[-80:].lower()
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


@dataclass(frozen=True)
class ProjectScene:
    """One camera's zones, before the settings that override them."""

    camera: str
    scene: Scene  # the one to use
    own_file: Path | None
    saved_file: Path  # where the studio saves, which need not exist

    @classmethod
    def open(cls, project_file: Path, camera: str, given: SceneLike | None) -> Self:
        """Read the scene that is `given` to a camera, and any that was saved in its place."""
        scene, own_file = as_scene(given), Path(given) if isinstance(given, str | os.PathLike) else None
        # Of what the user wrote, which no later version of footfall puts otherwise.
        written = json.loads(own_file.read_bytes()) if own_file else None if given is None else scene_as_json(scene)
        name = f"{scene_file_stem(camera)}@{digest_of_settings(written)[:_DIGITS]}.json"
        saved_file = project_file.with_name(f"{project_file.stem}-scenes") / name
        if saved_file.exists():
            scene = replace(read_scene(saved_file), picture=scene.picture)
        return cls(camera, scene, own_file, saved_file)

    @property
    def note(self) -> str | None:
        """What tells the user that other zones are used than they may expect. It has no path, as reports are shared."""
        folder, stem = self.saved_file.parent, scene_file_stem(self.camera)
        if self.saved_file.exists():
            saved = f"{self.camera}: its zones are those that the studio saved in {folder.name}/{self.saved_file.name}"
            return f"{saved}, in place of {self.own_file.name}." if self.own_file else None
        earlier = sorted(folder.glob(f"{stem}@{'?' * _DIGITS}.json"))
        own = self.own_file.read_bytes() if earlier and self.own_file else None
        if earlier and all(file.read_bytes() != own for file in earlier):  # or the user has made them the camera's own
            kept = ", ".join(f"{folder.name}/{file.name}" for file in earlier)
            return f"{self.camera}: its scene has changed, so the zones that the studio saved in {kept} are not used."
        return None
