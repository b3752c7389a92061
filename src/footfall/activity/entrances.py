"""The built-in activities in a view that may have several entrances."""

import re
from dataclasses import replace
from itertools import groupby

from footfall.activity.decoder import find_activities
from footfall.activity.fitter import PatternFitter
from footfall.activity.missed_crossings import with_missed_crossings
from footfall.activity.patterns import OTHER
from footfall.types import CROSSINGS, Activity, Tracks


def find_built_in(fitter: PatternFitter, people: Tracks) -> list[Activity]:
    """Return the built-in activities in order of track and time, with each entrance's crossings counted apart.

    To be inside one entrance says nothing of another, so a person may go in by two, one after the other.
    """
    scene, found = fitter.scene, _under_one_scene(fitter, people)
    # Areas that have no names of their own are one entrance, which may have been drawn in parts.
    entrances, crossings = scene.of_kind("entrance"), []
    parts = [zone for zone in entrances if not zone.line and re.fullmatch(r"entrance( \d+)?", zone.name)]
    doors = [door for door in (parts, *([zone] for zone in entrances if zone not in parts)) if door]
    if len(doors) < 2:
        return found
    for door in doors:
        alone = replace(scene, zones=(*door, *scene.of_kind("window")))
        own = _under_one_scene(PatternFitter(fitter.samples, fitter.pace, alone, fitter.parameters), people)
        crossings += [one for one in own if one.name in CROSSINGS]
    crossed, rows = {one.track for one in crossings}, crossings
    for track, theirs in groupby(found, key=lambda one: one.track):
        own = list(theirs)
        rest = [one for one in own if one.name not in CROSSINGS]
        if track in crossed:
            rows += [one for one in rest if one.name == "browsing"]
        else:
            rows += rest or [replace(own[0], name=OTHER)]
    return sorted(rows, key=lambda one: (one.track, one.start))


def _under_one_scene(fitter: PatternFitter, people: Tracks) -> list[Activity]:
    return with_missed_crossings(find_activities(fitter), people, fitter.scene, fitter.parameters)
