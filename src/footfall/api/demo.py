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
from footfall.video.synthetic.actors import DEMO_ACTORS, DEMO_SECONDS
from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import SCENE
from footfall.video.writer import write_video

RATE = 15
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
    """Render a video of a shop front, analyse it, and compare the result with the script.

    Args:
        out: A folder for the video, its scene file, the script's truth and the result.
        progress: As in `analyze`.

    Example:
        >>> footfall.demo("demo").comparison["found"].count()
        12
    """
    folder = Path(out)
    if (folder / RESULT).exists() and not (folder / VIDEO).exists():
        raise FootfallError(folder / RESULT, "it exists, and is not the demo's", "Choose another folder")
    truth = pl.DataFrame([row for actor in DEMO_ACTORS for row in actor.truth], ["activity", "time"], orient="row")
    with new_file(folder / VIDEO) as file:
        write_video(file, film(DEMO_ACTORS, DEMO_SECONDS, RATE, progress=progress), RATE)
    with new_file(folder / ZONES) as file:
        file.write_text(json.dumps(scene_as_json(SCENE), indent=1), encoding="utf-8")
    with new_file(folder / TRUTH) as file:
        truth.sort("time").write_csv(file, float_precision=2)
    own = (folder / RESULT / "run.json").is_file() and VIDEO in (folder / RESULT / "run.json").read_text("utf-8")
    result = analyze(folder / VIDEO, out=folder / RESULT, scene=folder / ZONES, overwrite=own, progress=progress)
    return Demo(result, _side_by_side(truth, result.activities), folder / VIDEO, folder / RESULT / "report.html")


def _side_by_side(truth: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    unmatched, rows = found.select("activity", "time").rows(), []
    for activity, time in truth.sort("time").rows():
        match = next((row for row in unmatched if row[0] == activity and abs(row[1] - time) <= TOLERANCE_S), None)
        if match:
            unmatched.remove(match)
        rows.append((activity, time, match and match[1]))
    rows += [(activity, None, time) for activity, time in unmatched]
    columns = {"activity": pl.String, "scripted": pl.Float64, "found": pl.Float64}
    return pl.DataFrame(rows, columns, orient="row").sort(pl.coalesce("scripted", "found"))
