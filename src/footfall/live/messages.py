"""What is published. docs/live.md describes each kind."""

import secrets
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from footfall.storage.database_rows import ActivityRow, Bout, CameraRow

FORMAT_VERSION = 1
Message = dict[str, object]
News = Literal["new", "update", "end", "withdraw"]


def new_id(letter: str) -> str:
    """The letter keeps a spreadsheet from reading it as a number."""
    return letter + secrets.token_hex(8)


def activity_message(news: News, row: ActivityRow, camera: CameraRow) -> Message:
    facts = {
        key: getattr(row, key) for key in ("id", "revision", "person_id", "activity", "zone", "confidence", "staff")
    }
    return _message(news, f"{row.id}-{row.revision}", camera, facts, start=row.start, end=row.end, time=row.time)


def action_message(bout: Bout, person_id: int, camera: CameraRow) -> Message:
    action, start, end, confidence = bout
    facts: Message = {"person_id": person_id, "action": action, "confidence": round(confidence, 3)}
    return _message("action", new_id("m"), camera, facts, start=start, end=end)


def camera_message(state: str, cause: str, time: float, camera: CameraRow) -> Message:
    return _message("camera", new_id("m"), camera, {"state": state, "cause": cause or None}, time=time)


def _message(kind: str, message_id: str, camera: CameraRow, facts: Message, **times: float) -> Message:
    zone = ZoneInfo(camera.timezone)
    clocks = {
        f"clock_{key}": datetime.fromtimestamp(round(camera.epoch + time, 3), zone).isoformat(timespec="milliseconds")
        for key, time in times.items()
    }
    seconds = {key: round(time, 3) for key, time in times.items()}
    envelope = {"message_id": message_id, "format_version": FORMAT_VERSION}
    return {"type": kind, "source": camera.name, **facts, **seconds, **clocks, **envelope}
