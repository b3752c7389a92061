"""The page's counts and notes, all read from the tables of a result."""

from typing import Any

import polars as pl

from footfall.action.options import UNKNOWN
from footfall.api.studio.state import StudioState
from footfall.api.studio.store import revision_of
from footfall.formats.names import listed
from footfall.pipeline.models import SOMETHING_ELSE
from footfall.result import Result, Totals
from footfall.scene.files import scene_as_json
from footfall.scene.zones import Zone
from footfall.types import ACTIVITIES


def totals_as_json(totals: Totals) -> dict[str, Any]:
    # As pairs, since JavaScript reorders keys that look like numbers.
    return vars(totals) | {"counts": list(totals.counts.items()), "capture_rate": totals.capture_rate}


def named_actions(result: Result) -> pl.DataFrame:
    """Return the bouts of the actions that the user has a name for, with whether their person is `staff`."""
    who = ("source", "person_id")
    staff = result.activities.filter("staff").select(*who, "staff").unique()
    bouts = result.actions.filter(~pl.col("action").is_in([UNKNOWN, SOMETHING_ELSE]))
    return bouts.join(staff, who, "left", maintain_order="left").with_columns(pl.col("staff").fill_null(False))


def action_names(result: Result) -> list[str]:
    names = dict.fromkeys([*result.action_names, *result.actions["action"].unique(maintain_order=True)])
    return [name for name in names if name not in (UNKNOWN, SOMETHING_ELSE)]


def counts_as_json(state: StudioState, camera: str | None, source: str | None) -> dict[str, Any]:
    """Return the totals, each zone's counts and each path's activity, for one source or for all of a camera's."""
    name, sources = state.camera_named(camera), state.sources_of(camera)
    result = state.result(sources)
    scene, rows = result.project.camera(name).scene, result.activities.filter(~pl.col("staff"))
    # A path takes the colour of the rarest thing that its person did, so that the common does not hide it.
    rarest = rows.sort(pl.col("activity") == "other", pl.len().over("activity"), "activity")
    rarest = rarest.unique(["source", "person_id"], keep="first")
    shown = pl.col("source").is_in([source] if source else state.sources_of(name))
    tables = [table.filter(shown) for table in (rows, result.crossings, result.visits)]
    zones = zip(scene.zones, scene_as_json(scene)["zones"], strict=True)
    bouts = named_actions(result).filter(shown, ~pl.col("staff"))
    found = state.result(sources, verdicts=False) if len(result.corrections) else result
    return {
        "totals": totals_as_json(result.totals(source)),
        "found": totals_as_json(found.totals(source)),
        "shop_front": scene.is_shop_front,
        "actions": [(action, len(bouts.filter(action=action))) for action in action_names(result)],
        "zones": [as_json | _zone_counts(zone, *tables) for zone, as_json in zones],
        "people": rarest["source", "person_id", "activity"].rows(),
        "tracked": {one: len(state.recording(one).people) for one in sources},
        "notes": [*result.notes, *_studio_notes(state, name)],
        "revision": revision_of(state.saved[name].scene),
    }


def _zone_counts(zone: Zone, activities: pl.DataFrame, crossings: pl.DataFrame, visits: pl.DataFrame) -> dict[str, Any]:
    """Return what happened in a zone: its activities, and its crossings, its waits or its visitors."""
    # Passers only happen to be midway there.
    own = activities.filter(~pl.col("activity").is_in(["passing", "other"]), zone=zone.name)
    counts: dict[str, Any] = {"counts": own.group_by("activity").len().sort("activity").rows()}
    visits, crossings = visits.filter(zone=zone.name), crossings.filter(line=zone.name)
    if zone.kind == "line":
        counts["crossings"] = {way: len(crossings.filter(direction=way)) for way in ("in", "out")}
    elif zone.kind == "queue":
        waits = visits["end"] - visits["start"]
        counts["queue"] = {"waits": len(waits), "median_s": waits.median(), "abandoned": visits["abandoned"].sum()}
    elif not zone.line and zone.kind not in ("ignore", "staff"):
        counts["visitors"] = len(visits.unique(["source", "person_id"]))
    return counts


def _studio_notes(state: StudioState, camera: str) -> list[str]:
    analysis, notes = state.analysis, [note] if (note := state.saved[camera].note) else []
    if analysis.pipeline.action_names and analysis.models:
        lost = [source for source in state.sources_of(camera) if source not in analysis.videos]
        notes += [f"{source}: no new actions can be found without its video." for source in lost]
    if analysis.unavailable:
        notes.append(
            f"A model found {', '.join(analysis.unavailable)} in this result. To count them with other zones too, "
            "start the studio with --model."
        )
    taught = {label for model in analysis.pipeline.models for label in model.labels}
    if state.scenes[camera].is_shop_front and (replaced := [name for name in ACTIVITIES[:-1] if name in taught]):
        notes.append(f"A model counts {listed(replaced, 4)} here, in place of the zones.")
    return notes
