"""Fill in the templates of the pages, and of a Result in Jupyter."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from footfall import wording
from footfall.action.options import UNKNOWN
from footfall.activity.discovery.routes import Findings
from footfall.measures.comparison import CameraComparison
from footfall.measures.date_range import period_text
from footfall.measures.flows import other_moves
from footfall.measures.parameters import MEASURES
from footfall.reports.charts import chart_profile, chart_site_entries, chart_site_occupancy
from footfall.reports.contents import Contents
from footfall.reports.discovery import add_routes, draw_regimes
from footfall.reports.maps import draw_scene, palette_colour
from footfall.reports.person_cards import person_cards
from footfall.reports.sections import Section
from footfall.result import CAPTURE_RATE_FORMULA, DWELL_BANDS, Result
from footfall.scene.zones import Scene
from footfall.types import Footage
from footfall.video.stills import decode_picture, photograph

MARK = '<meta name="generator" content="footfall">'
MAX_CAMERAS = 50  # that get drawings
MAX_COMPARED = 8  # cameras of one result that are set side by side
MAX_UNUSUAL = 8

MAX_CELL_CAMERAS, MAX_CELL_ROWS = 3, 10


def compare(sections: Sequence[Section]) -> CameraComparison:
    """Return the figures of the sections' cameras side by side."""
    names, timelines = [one.name for one in sections], [one.timeline for one in sections]
    return CameraComparison(names, timelines, [one.conversion for one in sections])


def render_report(result: Result, before: Result | None = None, audits: Sequence[str] = ()) -> str:
    """Return the report.html of a result folder, with a sentence for each of its `audits`.

    A result that `cut_to_period` made is compared with `before`, the period before it, whose tracks are not used.
    """
    contents = Contents(result, before=before, audits=audits)
    matched = all(section.timeline.zone for section in contents.sections)
    return render_full_report(contents, compare(contents.sections), matched)


def render_full_report(contents: Contents, comparison: CameraComparison, matched: bool) -> str:
    """Return the report of one result. With `matched`, a few cameras have like-for-like figures and busy times."""
    result, sections = contents.result, contents.sections
    drawn = sections[:MAX_CAMERAS]
    people = sum(len(section.measures.observations.people) for section in drawn)
    script = render("person_cards.js")
    return render(
        "report.html",
        title="Footfall report",
        result=result,
        sections=sections,
        drawn=drawn,
        comparison=comparison,
        matched=matched and len(sections) <= MAX_COMPARED,
        contents=contents,
        changes=contents.changes,
        cards=[person_cards(section.measures, section.drawing, people, contents.room) for section in drawn],
        action_colours={name: palette_colour(n) for n, name in enumerate(result.action_names)} | {UNKNOWN: "other"},
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def render_comparison(results: Sequence[Contents], comparison: CameraComparison) -> str:
    """Return the page that compares several results."""
    return render(
        "comparison.html",
        title="Footfall comparison",
        sections=[section for one in results for section in one.sections],
        sites=[site for one in results for site in one.sites],
        audits={one.sections[0].name: one.audits for one in results},
        conversions={name: sold for one in results for name, sold in one.conversions.items()},
        comparison=comparison,
    )


def render_discovery(
    findings: Findings, routes: pl.DataFrame, ranking: pl.DataFrame, footage: Footage, scene: Scene
) -> str:
    """Return the page of `discover`: the common routes, the regimes and the most unusual tracks."""
    picture = decode_picture(footage.view) if footage.view else photograph(scene.picture)
    common, odd = (draw_scene(footage, scene, findings.paths.reshape(-1, 2), picture) for _ in range(2))
    add_routes(common, findings)
    unusual = np.argsort(-(findings.route_nats + findings.motion_nats), stable=True)[:MAX_UNUSUAL]
    for rank, path in enumerate(findings.paths[unusual]):
        odd.add_line(path, palette_colour(rank), f"Rank {rank + 1}")
        odd.add_label(path[-1], str(rank + 1))
    tables = {"routes": routes.to_dicts(), "unusual": ranking.head(MAX_UNUSUAL).to_dicts(), "count": len(ranking)}
    drawings = {"regimes": draw_regimes(findings), "common": common, "odd": odd}
    return render("discovery.html", title=f"Routes and regimes in {footage.name}", **tables, **drawings)


def render(template: str, **values: object) -> str:
    """Return a template of this package, filled in with the values."""
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    loader = PackageLoader("footfall.reports")
    # Templates are compiled on every run, and optimising them takes longer than it saves.
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, optimized=False
    )
    filters = (wording.clock, wording.day, wording.duration, wording.number, wording.rate, palette_colour)
    templates.filters |= {
        one.__name__: one
        for one in (*filters, chart_profile, chart_site_entries, chart_site_occupancy, other_moves, period_text)
    }
    templates.globals |= {"formula": CAPTURE_RATE_FORMULA, "mark": MARK, "dwell_bands": DWELL_BANDS}
    templates.globals |= {"min_stop_s": MEASURES.min_stop_s}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def render_cell(result: Result) -> str:
    """Return an HTML fragment with no script, whose style reaches nothing else in the notebook."""
    contents, rows = Contents(result), result.activities.head(MAX_CELL_ROWS).to_dicts()
    values = {"comparison": compare(contents.sections), "contents": contents, "sections": contents.sections}
    return render("notebook.html", result=result, drawn=contents.sections[:MAX_CELL_CAMERAS], rows=rows, **values)
