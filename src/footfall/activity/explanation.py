"""Why one person got their activities: in words, and by what their track costs with each pattern and without it."""

import numpy as np
import polars as pl

from footfall.activity.fitter import PatternFitter
from footfall.activity.pattern_search import Graph, build_graph, cost_without
from footfall.activity.patterns import OTHER, built_in_patterns
from footfall.activity.viterbi import viterbi
from footfall.scene.zones import Scene
from footfall.types import Floats

BY_MODEL = "The trained model found this path most like its examples."
_BY_ORIGIN = {"model": BY_MODEL, "correction": "Someone who checked the result said so."}


def with_reasons(activities: pl.DataFrame, scene: Scene) -> pl.DataFrame:
    """Add `reason` to rows of a camera with this scene: a sentence on why each was found."""
    rules = _rules(scene)
    reasons = [
        _BY_ORIGIN.get(origin) or rules.get(name, BY_MODEL).replace("{}", zone or "")
        for name, zone, origin in activities["activity", "zone", "origin"].iter_rows()
    ]
    return activities.with_columns(reason=pl.Series(reasons, dtype=pl.String))


def _rules(scene: Scene) -> dict[str, str]:
    """Return the reason for each activity that no model found. The zone's name goes between the braces."""
    rules = {
        "entering": "Walked along, then turned up the picture, where the shop is taken to be.",
        "exiting": "Came down the picture, where the shop is taken to be, then turned and walked along.",
        "passing": "Walked by, and did not enter, exit or stop to browse.",
        "browsing": "Stood still for about two seconds or more.",
        OTHER: "This fits none of entering, exiting, passing and browsing.",
    }
    if not scene.is_shop_front:
        rules[OTHER] = "Was in view. The scene has no entrance or window, so nobody enters, passes or browses."
    if scene.of_kind("entrance"):
        rules["entering"] = "Crossed into “{}” from outside, and stayed on that side."
        rules["exiting"] = "Crossed out of “{}” from inside, and stayed outside."
    if scene.of_kind("window"):
        rules["browsing"] = "Stood in “{}” for about two seconds or more."
    for definition in scene.activities:
        steps = (step.activity or step.action or " or ".join(step.regime) or "present" for step in definition.steps)
        places = (f" in {' or '.join(step.within)}" if step.within else "" for step in definition.steps)
        told = ", then ".join(step + place for step, place in zip(steps, places, strict=True))
        rules[definition.name] = f"Fits the scene file's definition: {told.replace('{}', '{ }')}."
    return rules


def pattern_costs(fitter: PatternFitter, track: int) -> list[tuple[str, float, float]]:
    """Return each built-in activity with the nats of a track's best sequence of patterns with it, and without it."""
    patterns = built_in_patterns(fitter.scene, fitter.parameters)
    graph = build_graph(patterns, fitter.parameters.switch_cost)
    segments = fitter.state_costs(patterns, graph, track)
    rows = []
    for number, pattern in enumerate(patterns):
        if pattern.activity != OTHER and segments:
            having = np.array([_cost_with(costs, graph, number) for costs in segments])
            lacking = np.array(
                [cost_without(costs, graph, number, np.zeros(len(costs), np.int64)) for costs in segments]
            )
            best = np.minimum(having, lacking)
            rows.append((pattern.activity, float(best.sum() + (having - best).min()), float(lacking.sum())))
    return rows


def _cost_with(costs: Floats, graph: Graph, pattern: int) -> float:
    """Return the cost of the best path that uses a pattern, which is the only way between two copies of the graph."""
    never, gate = np.full_like(graph.begin, np.inf), np.where(graph.pattern == pattern, 0.0, np.inf)
    follow = np.block([[graph.follow, graph.follow + gate], [graph.follow + never, graph.follow]])
    begin, finish = np.append(graph.begin, graph.begin + gate), np.append(never, graph.finish)
    path = np.zeros(len(costs), np.int64)
    return viterbi(np.tile(costs, 2), begin, follow, finish, np.tile(graph.min_samples, 2), path)
