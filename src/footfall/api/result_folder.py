"""Write a result with its report and its annotated video."""

from collections.abc import Mapping
from typing import Any

from footfall.reports.pages import render_report
from footfall.result import Result
from footfall.storage.folder import REPORT, writing_result
from footfall.storage.runs import Destination
from footfall.types import Progress


def write_result(
    destination: Destination,
    result: Result,
    more: Mapping[str, Any],
    blur: bool = True,
    progress: Progress | None = None,
) -> None:
    """`more` goes in run.json. The destination's `extras` say whether to write videos and clips."""
    with writing_result(destination, result, more) as stage:
        (stage / REPORT).write_text(render_report(result), encoding="utf-8")
        if destination.extras:
            from footfall.reports.annotation.folder import write_videos

            whole, clips = (name in destination.extras for name in ("videos", "clips"))
            write_videos(stage, result, whole=whole, clips=clips, blur=blur, progress=progress)
