"""Fill in the report's template."""

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from footfall.report.paths import draw_paths
from footfall.report.timeline import clock, draw_timeline
from footfall.result import ACTIVITIES, CAPTURE_RATE_FORMULA, Result
from footfall.types import Footage

MOST_SOURCES = 50  # that get drawings
MOST_PEOPLE = 200  # in one source's drawings
MOST_BINS = 200


def render_report(result: Result) -> str:
    templates = Environment(
        loader=PackageLoader("footfall.report", ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["clock"] = clock
    return templates.get_template("report.html").render(
        result=result,
        activities=ACTIVITIES,
        formula=CAPTURE_RATE_FORMULA,
        sections=[_section(result, footage) for footage in result.footage[:MOST_SOURCES]],
    )


def _section(result: Result, footage: Footage) -> dict[str, object]:
    activities = result.activities.filter(source=footage.name)
    everyone = activities["person_id"].unique().sort()
    shown = everyone.gather_every(max(-(-len(everyone) // MOST_PEOPLE), 1))
    is_shown = (pl.col("source") == footage.name) & pl.col("person_id").is_in(shown.implode())
    activities, bins = activities.filter(is_shown), result.counts.filter(source=footage.name)
    tracks, segments = result.tracks.filter(is_shown), result.segments.filter(is_shown)
    return {
        "footage": footage,
        "people": len(everyone),
        "shown": len(shown),
        "paths": draw_paths(footage, result.scene, tracks, activities, segments),
        "timeline": draw_timeline(footage, activities),
        "bins": bins.head(MOST_BINS).to_dicts(),
        "bin_count": len(bins),
    }
