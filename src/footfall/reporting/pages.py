"""Fill in the templates."""

import numpy as np
import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from footfall.action.options import UNKNOWN
from footfall.discovery.findings import Findings
from footfall.reporting.paths import add_people, draw_scene
from footfall.reporting.structure import add_routes, draw_regimes, own_ink
from footfall.reporting.timeline import clock, draw_timeline
from footfall.result import CAPTURE_RATE_FORMULA, Result
from footfall.scene.zones import Scene
from footfall.training.evaluation import Evaluation
from footfall.types import ACTIVITIES, Footage

MOST_SOURCES = 50  # that get drawings
MOST_PEOPLE = 200  # in one source's drawings
MOST_BOUTS = 5000
MOST_BINS = 200
MOST_UNUSUAL = 8


def render_report(result: Result) -> str:
    names = result.activity_names
    inks = {name: name if name in ACTIVITIES else own_ink(n - len(ACTIVITIES)) for n, name in enumerate(names)}
    action_inks = {name: own_ink(number) for number, name in enumerate(result.action_names)} | {UNKNOWN: "other"}
    sections = [_section(result, footage, inks) for footage in result.footage[:MOST_SOURCES]]
    values = {
        "activities": names,
        "inks": inks,
        "action_inks": action_inks,
        "formula": CAPTURE_RATE_FORMULA,
        "sections": sections,
    }
    return _render("report.html", title="Footfall report", result=result, **values)


def render_evaluation(scored: Evaluation) -> str:
    shares = scored.confusion / np.maximum(scored.confusion.sum(axis=1, keepdims=True), 1)
    return _render("evaluation.html", title="Evaluation", scored=scored, shares=shares.round(2))


def render_discovery(
    findings: Findings, routes: pl.DataFrame, ranking: pl.DataFrame, footage: Footage, scene: Scene
) -> str:
    common, odd = (draw_scene(footage, scene, findings.paths.reshape(-1, 2)) for _ in range(2))
    add_routes(common, findings)
    unusual = np.argsort(-(findings.route_nats + findings.motion_nats), stable=True)[:MOST_UNUSUAL]
    for rank, path in enumerate(findings.paths[unusual]):
        odd.add_line(path, own_ink(rank), f"Rank {rank + 1}")
        odd.add_label(path[-1], str(rank + 1))
    tables = {"routes": routes.to_dicts(), "unusual": ranking.head(MOST_UNUSUAL).to_dicts(), "count": len(ranking)}
    drawings = {"regimes": draw_regimes(findings), "common": common, "odd": odd}
    return _render("discovery.html", title=f"Routes and regimes in {footage.name}", **tables, **drawings)


def _render(template: str, **values: object) -> str:
    loader = PackageLoader("footfall.reporting")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {"clock": clock, "ink": own_ink}
    return templates.get_template(template).render(values)


def _section(result: Result, footage: Footage, inks: dict[str, str]) -> dict[str, object]:
    activities = result.activities.filter(source=footage.name, staff=False)
    everyone = activities["person_id"].unique().sort()
    shown = everyone.gather_every(max(-(-len(everyone) // MOST_PEOPLE), 1))
    is_shown = (pl.col("source") == footage.name) & pl.col("person_id").is_in(shown.implode())
    activities, bins = activities.filter(is_shown), result.counts.filter(source=footage.name)
    tracks = result.tracks.filter(is_shown)
    acted = result.actions.filter(is_shown).head(MOST_BOUTS).rename({"action": "activity"}).with_columns(time="start")
    paths = draw_scene(footage, result.scene, tracks.select("x", "y").to_numpy())
    add_people(paths, tracks, activities, result.segments.filter(is_shown), inks)
    return {
        "footage": footage,
        "people": len(everyone),
        "shown": len(shown),
        "paths": paths,
        "timeline": draw_timeline(footage, activities),
        "actions": draw_timeline(footage, acted) if len(acted) else None,
        "bins": bins.head(MOST_BINS).to_dicts(),
        "bin_count": len(bins),
    }
