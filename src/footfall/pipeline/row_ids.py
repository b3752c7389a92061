"""The ids of activities and of bouts of actions, which are the same on every run."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from footfall.pipeline.camera_tracks import CameraTracks
from footfall.types import Activity


def with_ids(recording: CameraTracks, activities: Iterable[Activity]) -> list[Activity]:
    """Return a recording's activities, each with an id."""
    return [_with_id(recording, one, f"{one.time:.1f}") for one in activities]


def actions_with_ids(recording: CameraTracks) -> list[Activity]:
    """Return a recording's bouts, each with an id. It comes from the start, which is stored, as the middle is not."""
    return [_with_id(recording, one, f"from {one.start:.3f}") for one in recording.actions]


def _with_id(recording: CameraTracks, row: Activity, when: str) -> Activity:
    """The letter keeps a spreadsheet from reading an id such as 12e345 as a number."""
    if row.id:
        return row
    text = f"{recording.footage.name}\n{recording.people.ids[row.track]}\n{row.name}\n{when}"
    return replace(row, id="a" + hashlib.sha256(text.encode()).hexdigest()[:12])
