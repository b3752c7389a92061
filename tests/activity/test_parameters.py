"""Each threshold of ActivityParameters reaches the stage."""

import json
from dataclasses import asdict, fields, replace
from functools import cache

import numpy as np
import pytest
from support.scripted_sources import as_tracks

from footfall.activity.decoder import find_activities
from footfall.activity.defined import find_defined_activities
from footfall.activity.fitter import PatternFitter
from footfall.activity.missed_crossings import with_missed_crossings
from footfall.activity.parameters import ACTIVITY, ActivityParameters
from footfall.formats.hints import Hints
from footfall.formats.read import read_tracks
from footfall.pace import learn_pace
from footfall.project import as_scene
from footfall.samples import SampledTracks
from footfall.scene.files import scene_as_json
from footfall.scene.zones import Scene, Zone
from footfall.video.synthetic.actors import BACK, DEMO_ACTORS, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

ACTORS = [
    *DEMO_ACTORS,
    Actor.at(200, LEFT, 260).walk(150, 226).browse(4).walk(230, 226).browse(4).walk(RIGHT, 260),
    Actor.at(240, LEFT, 320).walk(300, 320).stand(8).walk(RIGHT, 320),
    Actor.at(280, RIGHT, 260).walk(480, 235).walk(480, 195).stand(8).walk(480, BACK),
    *(Actor.at(400 + 2 * y, RIGHT, 260).walk(480, 260).walk(480, y) for y in range(180, 230, 5)),
    Actor.at(340, 320, 300).walk(RIGHT, 300),
]
STOOD = {"name": "stood", "steps": [{"regime": "stopped"}]}
LINE = Zone("door", "entrance", ((300, 250), (300, 350)), line=True, inside=(400, 300))
SCENES = [as_scene(scene_as_json(SCENE) | {"activities": [STOOD]}), Scene((LINE,)), Scene(by_motion_alone=True)]


@cache
def activities_under(parameters):
    people = read_tracks(as_tracks(ACTORS), Hints()).tracks
    people = replace(people, boxes=np.tile(people.points, 2) + np.array([-20, -100, 20, 0]))
    samples, found = SampledTracks(people), []
    for scene in SCENES:
        fitter = PatternFitter(samples, learn_pace(samples), scene, parameters)
        built_in = with_missed_crossings(find_activities(fitter), people, scene, parameters)
        found += [*built_in, *find_defined_activities(fitter, built_in, [])]
    return found


@pytest.mark.parametrize("name", [field.name for field in fields(ActivityParameters)])
def test_a_very_different_value_changes_what_is_found(name):
    usual = getattr(ACTIVITY, name)
    changed = (replace(ACTIVITY, **{name: usual * factor}) for factor in (0.001, 30))
    assert any(activities_under(parameters) != activities_under(ACTIVITY) for parameters in changed)


def test_the_parameters_survive_json():
    assert ActivityParameters(**json.loads(json.dumps(asdict(ACTIVITY)))) == ACTIVITY
