"""Faults that counters are known for, each on a tracker's points and, where a camera can show it, on video."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_tracks, as_video, assert_follows_script, names

import footfall
from footfall import Scene, Zone
from footfall.video.synthetic.actors import BACK, DEMO_ACTORS, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

GREEN, YELLOW, WHITE = (50, 130, 40), (30, 170, 225), (235, 235, 235)
DOOR_LINE = Zone("entrance", "entrance", ((390, 200), (570, 200)), line=True)
AT_DOOR = Actor.at(1, RIGHT, 260).walk(480, 235)
AT_WINDOW = Actor.at(1, LEFT, 260).walk(180, 226)


@pytest.fixture(params=["tracks", "video"])
def analyze(request, tmp_path):
    def run(actors, scene=SCENE):
        source = as_tracks(actors, jitter=1.5) if request.param == "tracks" else as_video(tmp_path / "a.mp4", actors)
        return footfall.analyze(source, scene=scene)

    return run


def with_zones(*zones):
    return replace(SCENE, zones=zones)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("jitter", [2, 5])
@pytest.mark.parametrize("scene", [SCENE, with_zones(DOOR_LINE, SCENE.zones[1])], ids=["area", "line"])
def test_standing_on_the_threshold_under_three_ids_is_one_entry(scene, jitter, seed):
    actor = AT_DOOR.walk(480, 200).stand(20).walk(480, BACK)
    result = footfall.analyze(as_tracks([actor], jitter=jitter, new_ids_at=(10, 17), seed=seed), scene=scene)
    assert result.activities.select("activity", "track_ids").rows() == [("entering", "1 101 201")]
    assert result.activities["time"][0] == pytest.approx(actor.truth[0][1], abs=1)


def test_standing_on_the_threshold_then_going_in_or_away(analyze):
    waiting = AT_DOOR.walk(480, 200).stand(20)
    assert names(analyze([waiting.walk(480, BACK)])) == ["entering"]
    assert names(analyze([waiting.walk(480, 250).walk(RIGHT, 260)])) == ["passing"]


def test_a_track_that_begins_on_the_threshold_and_goes_in_is_an_entry():
    actor = Actor.at(0, 480, 200).stand(20).walk(480, BACK)
    assert names(footfall.analyze(as_tracks([actor], jitter=2), scene=SCENE)) == ["entering"]


def test_stepping_in_and_straight_out_is_no_visit(analyze):
    assert names(analyze([AT_DOOR.walk(480, 180).walk(480, 250).walk(LEFT, 280)])) == ["passing"]


def test_a_short_visit_is_a_visit(analyze):
    actors = [AT_DOOR.walk(480, 160).stand(3).walk(480, 250).walk(LEFT, 280)]
    assert_follows_script(analyze(actors), actors)


def test_an_entrance_at_the_edge_needs_no_stay(analyze):
    edge = with_zones(Zone("entrance", "entrance", ((0, 210), (24, 210), (24, 300), (0, 300))))
    going_in = [Actor.at(1 + 3 * i, RIGHT, 240 + 15 * i).walk(LEFT, 240 + 15 * i) for i in range(3)]
    coming_out = Actor.at(18, LEFT, 250).walk(RIGHT, 250)
    assert names(analyze([*going_in, coming_out], edge)) == ["entering"] * 3 + ["exiting"]


def test_vanishing_one_step_inside_is_an_entry_and_one_step_short_is_not():
    for last_row, expected in ((198, "entering"), (203, "passing")):
        assert names(footfall.analyze(as_tracks([AT_DOOR.walk(480, last_row)], rate=30), scene=SCENE)) == [expected]


@pytest.mark.parametrize("points", [DOOR_LINE.points, DOOR_LINE.points[::-1]], ids=["drawn-right", "drawn-left"])
def test_walking_round_the_end_of_a_line_is_no_entry(analyze, points):
    round_the_end = Actor.at(1, LEFT, 270).walk(340, 240).walk(350, 160).walk(480, 150)
    through = Actor.at(12, RIGHT, 260).walk(500, 235).walk(500, BACK).dressed(GREEN)
    passer = Actor.at(8, LEFT, 310).pass_by().dressed(YELLOW)
    result = analyze([round_the_end, through, passer], with_zones(replace(DOOR_LINE, points=points)))
    assert sorted(names(result)) == ["entering", "passing", "passing"]
    assert result.activities.filter(activity="entering")["time"][0] == pytest.approx(through.truth[0][1], abs=1)
    assert "above the line" in result.notes[0]


@pytest.mark.parametrize("rate", [5, 30])
@pytest.mark.parametrize(
    "matrix",
    [np.eye(2), [[-1, 0], [0, 1]], [[0, -1], [1, 0]], [[2, 0], [0, 2]], [[0.006, 0.008], [-0.008, 0.006]]],
    ids=["plain", "mirrored", "quarter-turn", "doubled", "turned-and-in-metres"],
)
def test_tracks_give_the_same_activities_however_they_lie(matrix, rate):
    tracks = as_tracks(DEMO_ACTORS, rate, jitter=1)
    x, y = np.array(matrix) @ tracks.select("x", "y").to_numpy().T
    zones = [replace(zone, points=tuple(map(tuple, zone.points @ np.array(matrix).T))) for zone in SCENE.zones]
    result = footfall.analyze(tracks.with_columns(x=x, y=y), scene=Scene(tuple(zones)))
    assert_follows_script(result, DEMO_ACTORS)


@pytest.mark.parametrize(
    ("effect", "move", "options"),
    [
        (lambda picture: picture[:, ::-1], lambda x, y: (640 - x, y), {}),
        (lambda picture: np.rot90(picture), lambda x, y: (y, 640 - x), {}),
        (lambda picture: np.rot90(picture, -1), lambda x, y: (360 - y, x), {}),
        (lambda picture: picture, lambda x, y: (x, y), {"scale": 2, "rate": 5}),
        (lambda picture: picture, lambda x, y: (x, y), {"rate": 30}),
    ],
    ids=["mirrored", "turned-left", "turned-right", "doubled-at-5", "at-30"],
)
def test_video_gives_the_same_activities_however_it_lies(tmp_path, effect, move, options):
    actors = DEMO_ACTORS[:4]
    video = as_video(tmp_path / "a.mp4", actors, effect=lambda _, picture: effect(picture), **options)
    zones = tuple(replace(zone, points=tuple(move(*point) for point in zone.points)) for zone in SCENE.zones)
    size = effect(np.empty((360, 640))).shape[::-1]
    assert_follows_script(footfall.analyze(video, scene=Scene(zones, size)), actors)


def test_equal_time_at_the_window_is_browsing_only_for_the_one_who_stops(analyze):
    slow = Actor.at(1, LEFT, 265).walk(100, 255).walk(110, 235).walk(250, 235, 0.36).walk(260, 255).walk(RIGHT, 265)
    stopper = Actor.at(18, LEFT, 265).walk(100, 255).walk(180, 230).browse(4).walk(260, 255).walk(RIGHT, 265)
    assert names(analyze([slow, stopper.dressed(GREEN)])) == ["passing", "browsing"]


def test_a_stop_away_from_the_window_is_not_browsing(analyze):
    assert names(analyze([Actor.at(1, LEFT, 300).walk(200, 300).stand(5).walk(RIGHT, 300)])) == ["passing"]


def test_a_stop_survives_being_hidden_and_given_a_new_id():
    actor = AT_WINDOW.browse(20).walk(LEFT, 260)
    result = footfall.analyze(as_tracks([actor], jitter=2, new_ids_at=[13], hidden=(12, 14)), scene=SCENE)
    assert_follows_script(result, [actor])


def test_a_stop_survives_being_hidden_on_video(tmp_path):
    def blank_out(time, picture, empty=[]):  # noqa: B006
        empty.append(picture)
        return empty[0] if 12 < time < 14 else picture

    actors = [AT_WINDOW.browse(20).walk(LEFT, 260)]
    assert_follows_script(footfall.analyze(as_video(tmp_path / "a.mp4", actors, effect=blank_out), scene=SCENE), actors)


def test_people_who_cross_stay_two_and_keep_their_own_ways(analyze):
    actors = [Actor.at(1, LEFT, 270).pass_by(), Actor.at(1, RIGHT, 274).pass_by().dressed(GREEN)]
    result = analyze(actors)
    assert_follows_script(result, actors)
    ways = result.tracks.group_by("person_id").agg(way=pl.col("x").last() - pl.col("x").first())["way"].sort()
    assert ways[0] < -0.9 * result.tracks["x"].max() < 0.9 * result.tracks["x"].max() < ways[1]


def test_two_who_walk_out_side_by_side_are_two(analyze):
    actors = [
        Actor.at(1, 450, BACK).walk(450, 240).walk(LEFT, 240),
        Actor.at(1, 476, BACK).walk(476, 250).walk(LEFT, 252).dressed(WHITE),
    ]
    assert_follows_script(analyze(actors), actors)


def test_twenty_pass_while_one_stands(analyze):
    shirts = np.random.default_rng(0).integers(20, 235, (20, 3)).tolist()
    passers = [Actor.at(3 + 1.7 * i, (LEFT, RIGHT)[i % 2], 262 + 17 * (i % 4)).pass_by() for i in range(20)]
    actors = [AT_WINDOW.browse(40).walk(LEFT, 260), *map(Actor.dressed, passers, shirts, strict=True)]
    result = analyze(actors)
    assert_follows_script(result, actors)
    assert result.totals().capture_rate == 0


def test_staff_in_an_ignore_zone_are_not_counted(analyze):
    counter = Zone("counter", "ignore", ((20, 290), (300, 290), (300, 355), (20, 355)))
    staff = Actor.at(1, 60, 320).walk(260, 320).stand(3).walk(60, 325).walk(260, 315)
    shopper = AT_DOOR.walk(480, BACK).dressed(GREEN)
    assert sorted(names(analyze([staff, shopper]))) == ["entering", "passing"]
    assert names(analyze([staff, shopper], with_zones(*SCENE.zones, counter))) == ["entering"]


def test_a_track_that_ends_standing_keeps_the_stop(analyze):
    actors = [AT_WINDOW.browse(6)]
    result = analyze(actors)
    assert_follows_script(result, actors)
    assert result.segments["regime"][-1] == "stopped"


def test_a_long_track_is_a_chain_with_other_for_what_fits_nothing():
    actor = AT_WINDOW.browse(4).walk(480, 225).walk(480, 150).stand(40).walk(480, 240).walk(RIGHT, 260)
    result = footfall.analyze(as_tracks([actor], jitter=1), scene=SCENE)
    assert result.activities.select("activity", "zone").rows() == [
        ("browsing", "window"),
        ("entering", "entrance"),
        ("other", None),
        ("exiting", "entrance"),
    ]
    assert (result.totals().entered, result.totals().went_by) == (1, 0)


def test_shuffling_along_the_window_is_one_browse():
    actor = AT_WINDOW.stand(4).walk(240, 226).stand(4).walk(RIGHT, 260)
    assert names(footfall.analyze(as_tracks([actor]), scene=SCENE)) == ["browsing"]


def test_blips_get_no_row_and_someone_who_only_stands_is_other():
    actors = [Actor.at(0, 100, 300).walk(120, 300), Actor.at(30, 500, 300).stand(8)]
    assert names(footfall.analyze(as_tracks(actors, jitter=1), scene=SCENE)) == ["other"]


def test_each_row_names_its_own_zone():
    back_door = Zone("back door", "entrance", ((0, 300), (40, 300), (40, 360), (0, 360)))
    actor = Actor.at(0, 480, BACK).walk(480, 330).walk(LEFT, 330)
    result = footfall.analyze(as_tracks([actor]), scene=with_zones(*SCENE.zones, back_door))
    assert result.activities.select("activity", "zone").rows() == [("exiting", "entrance"), ("entering", "back door")]


def test_a_close_call_is_less_sure_than_a_clear_one():
    def entry(depth):
        actor = AT_DOOR.walk(480, 200 - depth).walk(480, 250).walk(RIGHT, 260)
        return footfall.analyze(as_tracks([actor]), scene=SCENE).activities.filter(activity="entering")["confidence"][0]

    assert 0.5 <= entry(45) < 0.9 < entry(90)


@pytest.mark.parametrize("flip", [False, True], ids=["rightwards", "leftwards"])
def test_without_a_scene_the_papers_patterns_decide_only_if_asked(flip):
    actors = [
        Actor.at(0, 0, 300).walk(400, 300).walk(400, 100, 2),
        Actor.at(30, 300, 100).walk(300, 300, 2).walk(640, 300),
        Actor.at(60, 0, 300).walk(640, 300),
        Actor.at(90, 0, 300).walk(200, 300).stand(4).walk(640, 300),
        Actor.at(120, 300, 350).walk(300, 50, 2),
    ]
    tracks = as_tracks(actors, jitter=1)
    result = footfall.analyze(tracks.with_columns(x=640 - pl.col("x")) if flip else tracks, preset="paper")
    assert names(footfall.analyze(tracks)) == ["other"] * 5
    assert names(result) == ["entering", "exiting", "passing", "browsing", "other"]
    assert "motion alone" in result.notes[0]
