"""The messages that a live run publishes. docs/live.md describes each kind."""

import secrets
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from footfall.storage.database_rows import ActionRow, ActivityRow, CameraRow

FORMAT_VERSION = 1
Message = dict[str, object]
ActivityEvent = Literal["new", "update", "end", "withdraw"]
_ACTIVITY_FIELDS = ("id", "revision", "person_id", "activity", "zone", "confidence", "staff")


def new_id(letter: str) -> str:
    """Return a random id. Its first letter keeps a spreadsheet from reading it as a number."""
    return letter + secrets.token_hex(8)


def activity_message(event: ActivityEvent, row: ActivityRow, camera: CameraRow) -> Message:
    fields = {key: getattr(row, key) for key in _ACTIVITY_FIELDS}
    return _message(event, f"{row.id}-{row.revision}", camera, fields, start=row.start, end=row.end, time=row.time)


def action_message(row: ActionRow, person_id: int, camera: CameraRow) -> Message:
    fields: Message = {"person_id": person_id, "action": row.action, "confidence": round(row.confidence, 3)}
    return _message("action", new_id("m"), camera, fields, start=row.start, end=row.end)


def camera_message(state: str, cause: str, time: float, camera: CameraRow) -> Message:
    return _message("camera", new_id("m"), camera, {"state": state, "cause": cause or None}, time=time)


def _message(kind: str, message_id: str, camera: CameraRow, fields: Message, **times: float) -> Message:
    """Return a message with each of `times` both in the camera's seconds and by the clock."""
    zone = ZoneInfo(camera.timezone)
    clocks = {
        f"clock_{key}": datetime.fromtimestamp(round(camera.epoch + time, 3), zone).isoformat(timespec="milliseconds")
        for key, time in times.items()
    }
    seconds = {key: round(time, 3) for key, time in times.items()}
    envelope = {"message_id": message_id, "format_version": FORMAT_VERSION}
    return {"type": kind, "source": camera.name, **fields, **seconds, **clocks, **envelope}
