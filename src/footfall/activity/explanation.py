"""Why one person got their activities: in words, and by what their track costs with each pattern and without it."""

import numpy as np
import polars as pl

from footfall.activity.fitter import PatternFitter
from footfall.activity.graph import Graph, build_graph
from footfall.activity.pattern_search import cost_without
from footfall.activity.patterns import OTHER, built_in_patterns
from footfall.activity.viterbi import viterbi
from footfall.scene.zones import Scene
from footfall.types import CROSSINGS, Floats

BY_MODEL = "The trained model found this path most like its examples."


def with_reasons(activities: pl.DataFrame, segments: pl.DataFrame, scene: Scene) -> pl.DataFrame:
    """Adds `reason`, a sentence. The segments are those of the same people."""
    who, seconds = ("source", "person_id"), pl.col("end") - pl.col("start")
    stays = segments.group_by(who).agg(stay=seconds.sum(), stood=(seconds * (pl.col("regime") == "stopped")).sum())
    # A model names a whole stay, and knows of no zone or moment within it.
    whole = (seconds > pl.col("stay") - 0.01) & pl.col("zone").is_null()
    no_moment = (2 * pl.col("time") - pl.col("start") - pl.col("end")).abs() < 0.005
    unlike = pl.col("activity").is_in(CROSSINGS) | (
        (pl.col("activity") == "browsing") & (pl.col("stood") < pl.col("stay") / 2)
    )
    rules = {name: text.split("{}") for name, text in _rules(scene).items()}
    before, after = ({name: parts[n] for name, parts in rules.items() if parts[n:]} for n in (0, 1))
    zone = pl.col("zone") + pl.col("activity").replace_strict(after, default=None, return_dtype=pl.String)
    rule = pl.col("activity").replace_strict(before, default=BY_MODEL) + zone.fill_null("")
    lacks_zone = pl.col("activity").is_in(list(after)) & pl.col("zone").is_null()
    reason = pl.when(lacks_zone | (whole & no_moment & unlike)).then(pl.lit(BY_MODEL)).otherwise(rule)
    return activities.join(stays, who, "left", maintain_order="left").select(*activities.columns, reason=reason)


def _rules(scene: Scene) -> dict[str, str]:
    """The zone's name goes between the braces."""
    rules = {
        "entering": "Walked along, then turned up the picture, where the shop is taken to be.",
        "exiting": "Came down the picture, where the shop is taken to be, then turned and walked along.",
        "passing": "Walked by, and did not enter, exit or stop to browse.",
        "browsing": "Stood still for about two seconds or more.",
        OTHER: "This fits none of entering, exiting, passing and browsing.",
    }
    if scene.of_kind("entrance"):
        rules["entering"] = "Crossed into “{}” from outside, and stayed on that side."
        rules["exiting"] = "Crossed out of “{}” from inside, and stayed outside."
    if scene.of_kind("window"):
        rules["browsing"] = "Stood in “{}” for about two seconds or more."
    for definition in scene.activities:
        steps = (step.activity or step.action or " or ".join(step.regime) or "present" for step in definition.steps)
        places = (f" in {' or '.join(step.within)}" * bool(step.within) for step in definition.steps)
        told = ", then ".join(step + place for step, place in zip(steps, places, strict=True))
        rules[definition.name] = f"Fits the scene file's definition: {told.replace('{}', '{ }')}."
    return rules


def pattern_costs(fitter: PatternFitter, track: int) -> list[tuple[str, float, float]]:
    """For each built-in activity, the nats of the cheapest chain that has it, and of the cheapest that does not."""
    patterns = built_in_patterns(fitter.scene)
    graph = build_graph(patterns)
    own = np.flatnonzero(fitter.samples.track == track).tolist()
    spells = [fitter.state_costs(patterns, graph, spell) for spell in own]
    rows = []
    for number, pattern in enumerate(patterns):
        if pattern.activity != OTHER and spells:
            having = np.array([_cost_with(costs, graph, number) for costs in spells])
            lacking = np.array([cost_without(costs, graph, number, np.zeros(len(costs), np.int64)) for costs in spells])
            best = np.minimum(having, lacking)
            rows.append((pattern.activity, float(best.sum() + (having - best).min()), float(lacking.sum())))
    return rows


def _cost_with(costs: Floats, graph: Graph, pattern: int) -> float:
    """Over two copies of the graph: a path starts in the first, ends in the second, and crosses by the pattern."""
    never, gate = np.full_like(graph.begin, np.inf), np.where(graph.pattern == pattern, 0.0, np.inf)
    follow = np.block([[graph.follow, graph.follow + gate], [graph.follow + never, graph.follow]])
    begin, finish = np.append(graph.begin, graph.begin + gate), np.append(never, graph.finish)
    path = np.zeros(len(costs), np.int64)
    return viterbi(np.tile(costs, 2), begin, follow, finish, np.tile(graph.least, 2), path)
