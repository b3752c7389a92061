"""The mistakes that other trackers make: reused, leaping and swapped ids, wavering classes and hidden legs."""

import heapq

import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_tracks, assert_follows_script, names

import footfall
from footfall.video.synthetic.actors import BACK, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE, person_height

IN = Actor.at(0, LEFT, 270).walk(480, 250).walk(480, BACK)
BY = Actor.at(0, LEFT, 270).pass_by()
time, track_id = pl.col("time"), pl.col("track_id")


def as_boxes(tracks):
    height = person_height(pl.col("y"))
    sides = {"left": pl.col("x") - height / 6, "top": pl.col("y") - height, "right": pl.col("x") + height / 6}
    return tracks.with_columns(**sides, bottom="y").drop("x", "y")


@pytest.fixture(params=[(5, True), (25, True), (10, False)], ids=["slow boxes", "fast boxes", "points"])
def tracked(request):
    rate, with_boxes = request.param
    return lambda actors: (as_boxes if with_boxes else pl.DataFrame)(as_tracks(actors, rate, jitter=1))


def under_one_id(parts, gap):
    """The parts one after another, `gap` seconds apart."""
    starts = np.cumsum([0, *(part["time"].max() - part["time"].min() + gap for part in parts)])
    return pl.concat(
        part.with_columns(track_id=1, time=time - time.min() + start)
        for part, start in zip(parts, starts, strict=False)
    )


def with_lowest_free_ids(tracks, wait=0.0):
    free, busy, ids = list(range(tracks["track_id"].n_unique())), [], {}
    stays = tracks.group_by("track_id").agg(first=time.min(), last=time.max()).sort("first", "track_id")
    for track, first, last in stays.rows():
        while busy and busy[0][0] + wait < first:
            heapq.heappush(free, heapq.heappop(busy)[1])
        ids[track] = heapq.heappop(free)
        heapq.heappush(busy, (last, ids[track]))
    return tracks.with_columns(track_id.replace_strict(ids))


def counts(tracks, scene=SCENE):
    return {name: count for name, count in footfall.analyze(tracks, scene=scene).totals().counts.items() if count}


@pytest.mark.parametrize("gap", [0.2, 1, 6, 15, 900])
@pytest.mark.parametrize(("actor", "activity"), [(IN, "entering"), (BY, "passing")])
def test_one_id_for_three_people_in_turn(tracked, actor, activity, gap):
    result = footfall.analyze(under_one_id([tracked([actor])] * 3, gap), scene=SCENE)
    assert result.activities["person_id", "activity", "track_ids"].rows() == [(n, activity, "1") for n in (1, 2, 3)]
    assert result.activities["id"].n_unique() == 3


@pytest.mark.parametrize("gap", [1, 6, 15])
def test_one_id_for_whoever_comes_in_where_the_last_one_left(tracked, gap):
    there, back = tracked([BY]), tracked([Actor.at(0, RIGHT, 270).pass_by()])
    assert counts(under_one_id([there, back, there], gap)) == {"passing": 3}


@pytest.mark.parametrize("seed", range(10))
def test_a_reused_id_is_not_cut_again_where_a_row_is_missed_at_a_turn(seed):
    tracks = under_one_id([as_tracks([IN], rate=2, jitter=1, seed=seed)] * 3, 1)
    assert counts(tracks.filter(np.random.default_rng(seed).random(len(tracks)) > 0.1)) == {"entering": 3}


def test_an_id_that_leaps_to_a_thing_in_the_shop(tracked):
    assert counts(under_one_id([tracked([BY]), tracked([Actor.at(0, 450, 130).stand(20)])], 0.2)) == {
        "passing": 1,
        "other": 1,
    }


def test_wild_points_do_not_part_a_person():
    tracks = as_tracks([IN], jitter=1).with_row_index()
    wild = tracks.with_columns(y=pl.when(pl.col("index") % 17 == 9).then(120).otherwise("y")).drop("index")
    result = footfall.analyze(wild, scene=SCENE)
    assert_follows_script(result, [IN])
    assert result.tracks["person_id"].max() == 1


@pytest.mark.parametrize(
    ("actor", "hidden"),
    [
        (IN, (5.0, 7.5)),
        (BY, (1.0, 6.0)),
        (Actor.at(0, LEFT, 260).walk(180, 226).stand(60).walk(480, 225).walk(480, BACK), (10, 50)),
        (Actor.at(0, LEFT, 270).walk(300, 270).walk(60, 300).walk(RIGHT, 330), (3.0, 5.0)),
    ],
    ids=["turns", "walks on", "stands", "turns back"],
)
def test_a_tracker_that_holds_an_id_while_someone_is_hidden_is_believed(tracked, actor, hidden):
    result = footfall.analyze(tracked([actor]).filter(~time.is_between(*hidden)), scene=SCENE)
    assert result.tracks["person_id"].max() == 1


def test_a_box_that_is_repeated_until_the_detector_runs_again_is_no_leap():
    tracks = as_tracks([BY], rate=25).with_columns(pl.col("x", "y").first().over(time // 1))
    assert footfall.analyze(tracks, scene=SCENE).tracks["person_id"].max() == 1


def test_a_tracker_that_restarts_and_counts_from_1_again():
    starts = np.cumsum(np.random.default_rng(0).uniform(2, 6, 200))
    tracks = as_tracks([Actor.at(start, LEFT, 270).walk(480, 250).walk(480, BACK) for start in starts], 5, jitter=1)
    restarted = tracks.with_columns(track_id.rank("dense").over(time // 60))
    result = footfall.analyze(restarted, scene=SCENE, staff_after_minutes=1)
    assert (result.totals().counts["entering"], result.totals().staff) == (200, 0)


@pytest.mark.parametrize("wait", [0, 2])
@pytest.mark.parametrize("name", ["zara01/tracks.csv", "zara02/as_tracked.csv"])
def test_reused_ids_give_the_counts_of_unique_ones(shared, name, wait):
    path = shared / "tracks" / name
    tracks, scene = pl.read_csv(path), path.with_name("zones.json")
    assert counts(with_lowest_free_ids(tracks, wait), scene) == pytest.approx(counts(tracks, scene), rel=0.04, abs=1)


def test_the_verbs_that_learn_keep_one_row_for_each_id():
    tracks = pl.concat(
        under_one_id([as_tracks([actor], jitter=1, seed=number)] * 2, 20).with_columns(track_id=number)
        for number, actor in enumerate([IN, BY, IN, BY])
    )
    model = footfall.train(tracks, labels={0: "in", 1: "by", 2: "in", 3: "by"})
    assert footfall.classify(tracks, model=model)["label"].to_list() == ["in", "by", "in", "by"]


def test_a_coding_of_a_reused_id_is_of_whoever_had_it_then():
    result = footfall.analyze(under_one_id([as_tracks([BY]), as_tracks([IN])], 20), scene=SCENE)
    coding = result.activities.select("start", "end", track_id=1, label="activity")
    assert footfall.evaluate(result, labels=coding).event_f1 == 1


def swapped(tracks, at):
    return tracks.with_columns(track_id=pl.when(time > at).then(3 - track_id).otherwise(track_id))


def meeting(first, second):
    """The second is delayed so that both reach their third waypoint together. Also that time."""
    lag = first.waypoints[2][0] - second.waypoints[2][0]
    waypoints = tuple((moment + lag, x, y) for moment, x, y in second.waypoints)
    return [first, Actor(waypoints)], first.waypoints[2][0]


@pytest.mark.parametrize("apart", [0, 15, 40, 90])
def test_two_ids_that_swap_on_the_threshold(tracked, apart):
    actors, at = meeting(
        Actor.at(0, LEFT, 270).walk(450, 260).walk(450, 205).walk(450, BACK),
        Actor.at(0, 450 + apart, BACK).walk(450 + apart, 180).walk(450 + apart, 205).walk(450 + apart, 280),
    )
    result = footfall.analyze(swapped(tracked(actors), at), scene=SCENE)
    assert sorted(result.activities["activity", "track_ids"].rows()) == [("entering", "1 2"), ("exiting", "2 1")]


def test_a_passer_who_swaps_ids_with_someone_who_stands(tracked):
    passer = Actor.at(5, LEFT, 238).walk(100, 238).walk(200, 238).walk(RIGHT, 238)
    tracks = swapped(tracked([passer, Actor.at(0, 200, 230).stand(20)]), passer.waypoints[2][0])
    assert counts(tracks) == {"passing": 1, "browsing": 1}


def test_two_who_meet_stop_and_turn_back_are_not_swapped(tracked):
    actors = [Actor.at(0, side, 270).walk(x, 270).stand(2).walk(side, 270) for side, x in ((LEFT, 305), (RIGHT, 335))]
    assert sorted(footfall.analyze(tracked(actors), scene=SCENE).activities["track_ids"]) == ["1", "2"]


def with_classes(tracks, name, when, otherwise):
    return tracks.with_columns(class_name=pl.when(when).then(pl.lit(name)).otherwise(pl.lit(otherwise)))


def test_a_track_has_the_class_that_most_of_its_rows_have(tracked):
    tracks, at_the_door = tracked([IN]), time > IN.truth[0][1] - 1
    dog = with_classes(tracks, "person", at_the_door, "dog").with_columns(track_id + 1, time + 20)
    result = footfall.analyze(pl.concat([with_classes(tracks, "suitcase", at_the_door, "person"), dog]), scene=SCENE)
    assert result.activities["activity", "track_ids"].rows() == [("entering", "1")]
    assert f"{len(dog)} rows of class dog left out" in result.notes[0]


@pytest.mark.parametrize("gap", [0.2, 2.8, 20])
def test_an_id_that_passes_from_cars_to_a_person(tracked, gap):
    car, person = (tracked([one]).with_columns(class_name=pl.lit(name)) for one, name in ((BY, "car"), (IN, "person")))
    assert counts(under_one_id([car, car, person, car], gap)) == {"entering": 1}


def test_classes_that_each_have_their_own_ids(tracked):
    car = tracked([Actor.at(0, 100, 340).stand(30)]).with_columns(class_name=pl.lit("car"))
    assert counts(pl.concat([car, tracked([IN]).with_columns(class_name=pl.lit("person"))])) == {"entering": 1}


@pytest.mark.parametrize("rate", [5, 25])
@pytest.mark.parametrize("ramp", [0.01, 0.5])
@pytest.mark.parametrize("seen", [(0, 99), (0, 10), (8, 99)], ids=["for a while", "at the end", "at the start"])
def test_hidden_legs_do_not_lift_a_passer_into_the_entrance(rate, ramp, seen):
    actor = Actor.at(0, LEFT, 222).walk(480, 222).stand(3).walk(RIGHT, 222)
    tracks = as_boxes(as_tracks([actor], rate, jitter=1)).filter(time.is_between(*seen))
    share = (pl.min_horizontal(time - 6.3, 10.7 - time) / ramp).clip(0, 1)
    result = footfall.analyze(tracks.with_columns(pl.col("bottom") - 38 * share), scene=SCENE)
    assert names(result) == ["passing"]
    assert result.tracks["y"].min() > 210


@pytest.mark.parametrize("lintel", [0, 100, 125])
def test_a_box_that_shrinks_as_the_head_goes_out_of_sight_still_enters(lintel):
    tracks = as_boxes(as_tracks([IN.stand(2)], 25, jitter=1)).with_columns(pl.col("top").clip(lintel))
    assert_follows_script(footfall.analyze(tracks, scene=SCENE), [IN])


def test_a_box_that_shrinks_both_ways_has_not_lost_its_legs():
    late = time > 4
    tracks = as_boxes(as_tracks([IN], jitter=1)).with_columns(pl.col("bottom") - 25 * late, pl.col("right") - 8 * late)
    assert footfall.analyze(tracks).tracks["y"].to_list() == tracks["bottom"].to_list()


def test_a_box_that_takes_in_a_shadow_for_a_moment_is_not_the_full_height():
    tracks = as_boxes(as_tracks([IN], jitter=1)).with_columns(pl.col("bottom") + 60 * time.is_between(2, 3.5))
    result = footfall.analyze(tracks, scene=SCENE)
    assert names(result) == ["entering"]
    assert result.tracks["y"][-1] == pytest.approx(tracks["bottom"][-1])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("three_in_gap1", {"entering": 3}),
        ("three_pass_gap15", {"passing": 3}),
        ("passer_then_dummy_inside", {"passing": 1, "other": 1}),
        ("swap_on_threshold", {"entering": 1, "exiting": 1}),
        ("dog_sometimes_person", {"entering": 1}),
        ("person_miscalled_in_door", {"entering": 1}),
        ("stops_behind_board", {"passing": 1}),
    ],
)
def test_field_cases(shared, name, expected):
    folder = shared.parent / "cases" / "tracks"
    assert counts(folder / f"{name}.csv", folder / "zones.json") == expected
