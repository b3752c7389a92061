"""The messages that a live run publishes. docs/live.md describes each kind."""

import secrets
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from footfall.live.numbers import NumberKey, Reading
from footfall.pipeline.alert_config import AlertConfig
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


def number_message(key: NumberKey, reading: Reading) -> Message:
    fields = {"type": "number", "source": key.camera, **key._asdict(), **reading._asdict()}
    return fields | _envelope(new_id("m"))


def alert_message(
    state: str, episode: str, alert: AlertConfig, key: NumberKey, value: int | None, unix: float, zone: ZoneInfo
) -> Message:
    """Return the message that an alert on the number `key` is "firing" or "cleared"."""
    fields = {"id": episode, **key._asdict(), "alert": alert.name, "state": state, "value": value, "limit": alert.limit}
    clock = {"clock_time": _clock(unix, zone)}
    return {"type": "alert", "source": key.camera, **fields, **clock, **_envelope(f"{episode}-{state}")}


def _clock(unix: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(round(unix, 3), zone).isoformat(timespec="milliseconds")


def _envelope(message_id: str) -> Message:
    return {"message_id": message_id, "format_version": FORMAT_VERSION}


def _message(kind: str, message_id: str, camera: CameraRow, fields: Message, **times: float) -> Message:
    """Return a message with each of `times` both in the camera's seconds and by the clock."""
    clocks = {f"clock_{key}": _clock(camera.epoch + time, ZoneInfo(camera.timezone)) for key, time in times.items()}
    seconds = {key: round(time, 3) for key, time in times.items()}
    return {"type": kind, "source": camera.name, **fields, **seconds, **clocks, **_envelope(message_id)}
