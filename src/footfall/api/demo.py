"""`demo`: film a scripted shop front, analyse the video like any other, and compare."""

import json
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from footfall.api.analyze import analyze
from footfall.api.arguments import PathName
from footfall.errors import FootfallError
from footfall.result import Result
from footfall.scene.files import scene_as_json
from footfall.storage.atomic import new_file
from footfall.types import Progress
from footfall.video.synthetic.actors import DEMO_SECONDS
from footfall.video.synthetic.demo_script import (
    DEMO_CAST,
    DEMO_SCENE,
    GIVING_UP,
    JOINING,
    QUEUE,
    SERVED,
    SIDE_ENTRANCE,
    by_side_door,
    demo_stage,
)
from footfall.video.synthetic.film import film
from footfall.video.writer import write_video

RATE = 10
TOLERANCE_S = 1.5
VIDEO, ZONES, TRUTH, RESULT = "demo-shop-front.mp4", "demo-scene.json", "demo-truth.csv", "result"


@dataclass(frozen=True)
class Demo:
    result: Result
    comparison: pl.DataFrame
    """`activity`, `scripted` and `found`: the times side by side, with one empty for a miss or a false find."""
    video: Path
    report: Path


def demo(out: PathName = "footfall-demo", *, progress: Progress | None = None) -> Demo:
    """Render a video of a shop front with two doors and a queue, analyse it, and compare the result with the script.

    Args:
        out: A folder for the video, its scene file, the script's truth and the result.
        progress: As in `analyze`.

    Example:
        >>> footfall.demo("demo").comparison["found"].count()
        21
    """
    folder = Path(out)
    if (folder / RESULT).exists() and not (folder / VIDEO).exists():
        raise FootfallError(folder / RESULT, "it exists, and is not the demo's", "Choose another folder")
    truth = pl.DataFrame([row for actor in DEMO_CAST for row in actor.truth], ["activity", "time"], orient="row")
    with new_file(folder / VIDEO) as file:
        write_video(file, film(DEMO_CAST, DEMO_SECONDS, RATE, progress, demo_stage()), RATE)
    with new_file(folder / ZONES) as file:
        file.write_text(json.dumps(scene_as_json(DEMO_SCENE), indent=1), encoding="utf-8")
    with new_file(folder / TRUTH) as file:
        truth.sort("time").write_csv(file, float_precision=2)
    own = (folder / RESULT / "run.json").is_file() and VIDEO in (folder / RESULT / "run.json").read_text("utf-8")
    result = analyze(folder / VIDEO, out=folder / RESULT, scene=folder / ZONES, overwrite=own, progress=progress)
    return Demo(result, _side_by_side(truth, _as_scripted(result)), folder / VIDEO, folder / RESULT / "report.html")


def _as_scripted(result: Result) -> list[tuple[str, float]]:
    """Return each activity, and the start and the end of each wait, in the script's words and with its time."""
    rows = result.activities["activity", "time", "zone"].rows()
    found = [(by_side_door(name) if zone == SIDE_ENTRANCE.name else name, time) for name, time, zone in rows]
    for start, end, abandoned in result.visits.filter(zone=QUEUE.name)["start", "end", "abandoned"].rows():
        found += [(JOINING, start), (GIVING_UP if abandoned else SERVED, end)]
    return found


def _side_by_side(truth: pl.DataFrame, found: list[tuple[str, float]]) -> pl.DataFrame:
    unmatched, rows = list(found), []
    for activity, time in truth.sort("time").rows():
        match = next((row for row in unmatched if row[0] == activity and abs(row[1] - time) <= TOLERANCE_S), None)
        if match:
            unmatched.remove(match)
        rows.append((activity, time, match and match[1]))
    rows += [(activity, None, time) for activity, time in unmatched]
    columns = {"activity": pl.String, "scripted": pl.Float64, "found": pl.Float64}
    return pl.DataFrame(rows, columns, orient="row").sort(pl.coalesce("scripted", "found"))
