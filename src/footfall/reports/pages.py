"""Fill in the templates."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from footfall import wording
from footfall.activity.discovery.routes import Findings
from footfall.measures.hours import Hours
from footfall.measures.summary import Summary, summarise
from footfall.measures.tables import with_measures
from footfall.reports.charts import chart_lines, spread_ticks
from footfall.reports.paths import draw_scene
from footfall.reports.people import cards_of
from footfall.reports.sections import Section, action_inks_of, inks_of
from footfall.reports.structure import add_routes, draw_regimes, own_ink
from footfall.result import CAPTURE_RATE_FORMULA, DWELL_BANDS, Result
from footfall.scene.zones import Scene
from footfall.types import Footage
from footfall.video.stills import decoded, photograph

MARK = '<meta name="generator" content="footfall">'
MAX_CAMERAS = 50  # that get drawings
MAX_COMPARED = 8  # cameras of one result that are set side by side
MAX_UNUSUAL = 8


def sections_of(result: Result, hours: Hours | None = None) -> list[Section]:
    """Return a section for each camera. With `hours`, the measures are taken again within them."""
    measured = with_measures(result, hours) if hours else result
    return [Section(camera.name, measured, camera, hours) for camera in result.cameras]


def render_report(result: Result) -> str:
    sections = sections_of(result)
    comparable = len(sections) <= MAX_COMPARED and all(section.timeline.zone for section in sections)
    return render_full_report(result, sections, summarise(sections) if comparable else None)


def render_full_report(result: Result, sections: Sequence[Section], summary: Summary | None) -> str:
    drawn = sections[:MAX_CAMERAS]
    people = sum(len(section.observations.people) for section in drawn)
    cards = [
        cards_of(result, one.observations, one.timeline, one.drawing, len(one.observations.people) / people)
        if len(one.observations.people)
        else None
        for one in drawn
    ]
    script = _templates().get_template("people.js").render()
    return render(
        "report.html",
        title="Footfall report",
        result=result,
        sections=sections,
        drawn=drawn,
        summary=summary,
        cards=cards,
        inks=inks_of(result),
        action_inks=action_inks_of(result),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def render_comparison(summary: Summary) -> str:
    return render("comparison.html", title="Footfall comparison", summary=summary)


def render_discovery(
    findings: Findings, routes: pl.DataFrame, ranking: pl.DataFrame, footage: Footage, scene: Scene
) -> str:
    picture = decoded(footage.view) if footage.view else photograph(scene.picture)
    common, odd = (draw_scene(footage, scene, findings.paths.reshape(-1, 2), picture) for _ in range(2))
    add_routes(common, findings)
    unusual = np.argsort(-(findings.route_nats + findings.motion_nats), stable=True)[:MAX_UNUSUAL]
    for rank, path in enumerate(findings.paths[unusual]):
        odd.add_line(path, own_ink(rank), f"Rank {rank + 1}")
        odd.add_label(path[-1], str(rank + 1))
    tables = {"routes": routes.to_dicts(), "unusual": ranking.head(MAX_UNUSUAL).to_dicts(), "count": len(ranking)}
    drawings = {"regimes": draw_regimes(findings), "common": common, "odd": odd}
    return render("discovery.html", title=f"Routes and regimes in {footage.name}", **tables, **drawings)


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    loader = PackageLoader("footfall.reports")
    # Templates are compiled on every run, and optimising them takes longer than it saves.
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, optimized=False
    )
    templates.filters |= {one.__name__: one for one in (wording.clock, wording.duration, wording.number, wording.rate)}
    templates.filters |= {"ink": own_ink}
    templates.globals |= {"formula": CAPTURE_RATE_FORMULA, "mark": MARK, "dwell_bands": DWELL_BANDS}
    templates.globals |= {"chart_lines": chart_lines, "spread_ticks": spread_ticks}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates
