"""A source's facts, as JSON holds them."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from footfall.types import Footage, Part, UnreliableInterval


def footage_as_json(footage: Footage) -> dict[str, Any]:
    clock = footage.clock
    return {
        **{key: getattr(footage, key) for key in ("name", "digest", "start", "end", "size", "missing")},
        "doubts": footage.unreliable,
        "rate": footage.rate,
        "quiet": footage.quiet,
        "metres_per_unit": footage.metres_per_unit,
        "folder": footage.folder,
        "clock": clock and clock.isoformat(),
        "timezone": getattr(clock and clock.tzinfo, "key", None),
        "parts": [{key: getattr(part, key) for key in ("name", "start", "digest", "fps")} for part in footage.parts],
    }


def parse_footage(source: dict[str, Any], view: bytes | None) -> Footage:
    clock = datetime.fromisoformat(source["clock"]) if source["clock"] else None
    return Footage(
        name=source["name"],
        start=source["start"],
        end=source["end"],
        size=source["size"] and tuple(source["size"]),
        missing=tuple(map(tuple, source["missing"])),
        unreliable=tuple(UnreliableInterval(*doubt) for doubt in source["doubts"]),
        digest=source["digest"],
        view=view,
        rate=source.get("rate"),
        quiet=tuple(map(tuple, source.get("quiet", ()))),
        metres_per_unit=source.get("metres_per_unit"),
        folder=source.get("folder", ""),
        clock=clock.astimezone(ZoneInfo(source["timezone"])) if clock and source["timezone"] else clock,
        parts=tuple(Part(part["name"], part["start"], part["digest"], part["fps"]) for part in source["parts"]),
    )
