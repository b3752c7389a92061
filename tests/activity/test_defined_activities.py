"""Activities that the scene file defines."""

import re
from dataclasses import replace

import pytest
from support.scripted_sources import as_tracks

import footfall
from footfall import FootfallError, Zone
from footfall.scene.files import scene_as_json
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

BENCH = Zone("bench", "plain", ((60, 290), (200, 290), (200, 350), (60, 350)))
ZONES = scene_as_json(replace(SCENE, zones=(*SCENE.zones, BENCH)))
ACTORS = [
    Actor.at(0, LEFT, 260).walk(180, 226).browse(4).walk(480, 225).walk(480, BACK),
    Actor.at(20, RIGHT, 260).walk(480, 235).walk(480, 200).stand(35).walk(480, BACK),
    Actor.at(70, RIGHT, 260).walk(480, 235).walk(480, 195).stand(28).walk(480, BACK),
    Actor.at(110, LEFT, 320).walk(130, 320).stand(6).walk(200, 226).browse(4).walk(RIGHT, 260),
    Actor.at(140, RIGHT, 320).pass_by(),
    Actor.at(160, 480, BACK).walk(480, 230).walk(200, 226).browse(4).walk(LEFT, 260),
]


def analyze(*activities, **options):
    return footfall.analyze(as_tracks(ACTORS, jitter=1.5), scene=ZONES | {"activities": activities}, **options)


def who(steps, **more):
    return analyze({"name": "it", "steps": steps, **more}).activities.filter(activity="it")["track_ids"].to_list()


@pytest.mark.parametrize(
    ("steps", "more", "expected"),
    [
        (["browsing", "entering"], {}, ["1"]),
        (["exiting", "browsing"], {}, ["6"]),
        ([{"regime": "stopped", "in": "entrance", "at_least_s": 30}], {}, ["2"]),
        ([{"regime": "stopped", "in": "entrance", "at_most_s": 30}], {}, ["3"]),
        ([{"in": "bench"}], {}, ["4", "5"]),
        ([{"in": "bench", "regime": "left"}], {}, ["5"]),
        ([{"regime": "stopped", "not_in": ["window", "entrance"], "at_least_s": 3}], {}, ["4"]),
        ([{"in": "bench", "regime": "stopped"}, "browsing"], {}, ["4"]),
        ([{"in": "bench", "regime": "stopped"}, "browsing"], {"within_s": 1}, []),
        ([{"regime": "right"}, {"regime": "up", "in": "entrance"}], {"within_s": 1}, ["1"]),
        ([{"activity": "browsing", "at_least_s": 10}], {}, []),
    ],
)
def test_who_fits(steps, more, expected):
    assert who(steps, **more) == expected


def test_definitions_build_on_each_other_and_leave_the_built_in_counts_alone(tmp_path):
    waited = {"name": "=waited", "steps": [{"regime": "stopped", "in": "entrance", "at_least_s": 30}]}
    sat = {"name": "sat", "steps": [{"regime": "stopped", "in": "bench"}]}
    result = analyze(waited, sat, {"name": "sat, then looked", "steps": ["sat", "browsing"]}, out=tmp_path / "out")
    assert result.totals().counts == analyze().totals().counts | {"=waited": 1, "sat": 1, "sat, then looked": 1}
    start, end, zone = result.activities.filter(activity="=waited").select("start", "end", "zone").row(0)
    assert (start, end - start, zone) == (
        pytest.approx(ACTORS[1].waypoints[2][0], abs=0.5),
        pytest.approx(35, abs=1),
        "entrance",
    )
    assert ",'=waited," in (tmp_path / "out" / "counts.csv").read_text()
    loaded = footfall.load(tmp_path / "out")
    assert (loaded.totals(), loaded.scene) == (result.totals(), result.scene)


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        (
            {"steps": [{"in": "bench"}, {"in": "windw"}]},
            'steps[1] of "it": there is no zone called "windw". Use "window"',
        ),
        ({"steps": [{"regime": "stoped"}]}, 'no regime called "stoped". Use "stopped"'),
        (
            {"steps": ["browsing", "enter"]},
            'steps[1] of "it": there is no earlier activity called "enter". Use "entering"',
        ),
        ({"steps": ["it"]}, 'no earlier activity called "it"'),
        ({"steps": [{"action": "wave"}]}, 'no action in the models given called "wave"'),
        ({"steps": [{"in": "bench", "seconds": 3}]}, "activities[0].steps[0].seconds: there is no such key"),
        ({"steps": [{"at_least_s": 3}]}, "must be one kind of step"),
        ({"steps": [{"in": "bench", "activity": "passing"}]}, "must be one kind of step"),
        ({"steps": [{"in": "bench", "at_least_s": 5, "at_most_s": 2}]}, "at_most_s below at_least_s"),
        ({"steps": [{"in": "bench", "not_in": "bench"}]}, "both in and not in"),
        ({"steps": []}, "activities[0].steps"),
        ({"name": "passing", "steps": ["entering"]}, 'already an activity called "passing"'),
        ({"name": "capture_rate", "steps": ["entering"]}, "column of counts.csv"),
    ],
)
def test_a_mistake_is_pointed_at(definition, message):
    with pytest.raises(FootfallError, match=re.escape(message)):
        analyze({"name": "it"} | definition)
