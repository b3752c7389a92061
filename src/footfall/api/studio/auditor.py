"""The Audit view. Nothing that it sends tells what footfall found, until a round of stretches has been watched."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from footfall.api.studio.state import StudioState
from footfall.errors import FootfallError
from footfall.measures.audit.outcome import score_audit
from footfall.measures.audit.parameters import AUDIT
from footfall.measures.audit.sampling import find_audit, open_audit
from footfall.measures.in_and_out import door_names, has_entrance, is_line
from footfall.project import Camera
from footfall.scene.files import scene_as_json
from footfall.storage.audits import Audit, AuditStretch, Tap, save_taps

Door = tuple[str, str | None]
"""A camera's name, and that of one of its entrances or lines, or None for all its entrances."""


class Auditor:
    """The audits of the cameras that share a scene. Until the user chooses a `door`, it is the first."""

    def __init__(self, folder: Path, state: StudioState, camera: str | None, door: Door | None) -> None:
        self._folder, self._state, name = folder, replace(state, corrections=()), state.camera_named(camera)
        self._cameras = {one.name: replace(one, scene=state.scenes[name]) for one in state.analysis.cameras[name]}
        self._doors = [(one.name, line) for one in self._cameras.values() for line in _lines_of(one)]
        self._door = door if door in self._doors else next(iter(self._doors), None)

    def as_json(self) -> dict[str, Any]:
        """Return the doors and, of the chosen one's audit, the progress, the next stretch and any outcome."""
        answer: dict[str, Any] = {"doors": self._doors, "door": self._door, "audit": None}
        if not self._door:
            return answer
        camera, line = self._cameras[self._door[0]], self._door[1]
        own = [one for one in camera.scene.zones if (one.name == line if line else one.kind == "entrance")]
        answer["zones"] = scene_as_json(replace(camera.scene, zones=tuple(own)))["zones"]
        answer["is_line"] = is_line(camera, line)
        if not (audit := find_audit(self._state.analysis.stored, self._folder, *self._door)):
            return answer
        watched = sum(one.taps is not None for one in audit.stretches)
        left = [(n, one) for n, one in enumerate(audit.stretches) if one.taps is None and self._can_play(audit, one)]
        goal = min([watched + len(left), *(size for size in AUDIT.rounds if size > watched)])
        round_done = watched in AUDIT.rounds or not left
        following = [
            {"number": number, "source": one.source, "start": one.play_start, "end": one.play_end}
            for number, one in left[:1]
        ]
        progress = {"watched": watched, "goal": goal, "next": next(iter(following), None)}
        return answer | {"audit": progress | {"outcome": self._outcome(audit) if round_done else None}}

    def begin(self, afresh: bool) -> None:
        """Draw the stretches from the footage that can be played, unless there is an audit and it is to be kept."""
        camera, line = self._chosen()
        if not (sources := [one for one in self._cameras[camera].sources if self._is_playable(one)]):
            cause = "its video cannot be found, and its tracks would not show who was missed"
            raise FootfallError(camera, cause, "Put it beside the result, and start again")
        open_audit(self._state.result(sources), self._folder, camera, line, afresh)

    def save(self, number: int, start: float, taps: list[Tap]) -> None:
        """Store the taps of the stretch that has this number and is played from `start`."""
        audit = find_audit(self._state.analysis.stored, self._folder, *self._chosen())
        if not audit or start not in [one.play_start for one in audit.stretches[number : number + 1]]:
            raise FootfallError("The audit", "it has been begun again in another tab", "Reload the page")
        save_taps(self._folder, audit.id, number, taps)

    def _chosen(self) -> Door:
        if not self._door:
            raise FootfallError("The audit", "there is no entrance or counting line", "Draw one under Zones")
        return self._door

    def _is_playable(self, source: str) -> bool:
        analysis = self._state.analysis
        return source in analysis.videos or not analysis.recordings[source].footage.parts

    def _can_play(self, audit: Audit, stretch: AuditStretch) -> bool:
        recording = self._state.analysis.recordings.get(stretch.source)
        same = recording is not None and recording.footage.digest == audit.sources[stretch.source].digest
        return same and self._is_playable(stretch.source)

    def _outcome(self, audit: Audit) -> dict[str, Any]:
        outcome = score_audit(self._state.result(self._cameras[self._chosen()[0]].sources), audit)
        if not outcome.stretches:
            return {"sentence": "This audit is of footage that is not open here, or whose video cannot be found."}
        return {"sentence": outcome.sentence, "percentages": outcome.percentages}


def _lines_of(camera: Camera) -> list[str | None]:
    """Return what can be audited: all the entrances, each of several, and each counting line."""
    lines = [name for name in door_names(camera) if is_line(camera, name)]
    apart = door_names(camera) if len(door_names(camera)) > len(lines) + 1 else lines
    return [None, *apart] if has_entrance(camera) else [*apart]
