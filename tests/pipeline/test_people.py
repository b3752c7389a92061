"""One person across broken ids; groups; staff; metres; and why."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support.scripted_sources import as_tracks, as_video, assert_follows_script, names

import footfall
from footfall import FootfallError, Zone
from footfall.video.synthetic.actors import BACK, DEMO_ACTORS, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

SHOPPER = Actor.at(1, LEFT, 260).walk(180, 226).browse(5).walk(480, 225).walk(480, BACK)


def people(result):
    return sorted(result.activities["track_ids"].unique())


def test_two_who_both_lose_their_ids_as_they_cross_are_kept_apart():
    actors = [Actor.at(0, LEFT, 270).pass_by(), Actor.at(0, RIGHT, 272).pass_by()]
    tracks = as_tracks(actors, jitter=2).filter(~pl.col("time").is_between(3.5, 5.0))
    tracks = tracks.with_columns(
        track_id=pl.when(pl.col("time") > 4).then(13 - pl.col("track_id")).otherwise("track_id")
    )
    assert people(footfall.analyze(tracks, scene=SCENE)) == ["1 12", "2 11"]


def test_ids_that_overlap_for_a_moment_are_joined():
    tracks = as_tracks([SHOPPER], jitter=1)
    pieces = pl.concat(
        [
            tracks.filter(pl.col("time") < 12.2),
            tracks.filter(pl.col("time") >= 12).with_columns(track_id=pl.lit(7, pl.Int64)),
        ]
    )
    result = footfall.analyze(pieces, scene=SCENE)
    assert people(result) == ["1 7"]
    assert_follows_script(result, [SHOPPER])


def test_one_leaving_as_another_arrives_is_two_people():
    first = Actor.at(0, LEFT, 270).pass_by()
    second = Actor.at(first.waypoints[-1][0] - 0.2, RIGHT, 270).pass_by()
    assert people(footfall.analyze(as_tracks([first, second], jitter=2), scene=SCENE)) == ["1", "2"]


def test_a_track_of_100_000_steps_is_cut_where_it_turns():
    velocity = np.resize(np.repeat([(50, 0), (0, 0), (-50, 0), (0, 0)], 50, axis=0), (100_000, 2))
    x, y = (velocity + np.random.default_rng(0).normal(0, 5, velocity.shape)).cumsum(0).T / 5
    tracks = pl.DataFrame({"track_id": 1, "time": np.arange(100_000) / 5, "x": x, "y": y})
    assert footfall.segment(tracks)["regime"].to_list() == ["right", "stopped", "left", "stopped"] * 500
    assert names(footfall.analyze(tracks, preset="paper")).count("browsing") == 1000


@pytest.mark.parametrize("source", ["tracks", "video"])
def test_companions_share_a_group_and_strangers_do_not(tmp_path, source):
    couple = [
        Actor.at(1, RIGHT + 35 * i, 250 + 8 * i).walk(450 + 35 * i, 235 + 8 * i).walk(450 + 35 * i, BACK)
        for i in range(2)
    ]
    ahead, behind = (Actor.at(start, LEFT, 300).pass_by().dressed((50, 130, 40)) for start in (2, 4.5))
    oncoming = Actor.at(3, RIGHT, 315).pass_by().dressed((30, 170, 225))
    actors = [*couple, ahead, behind, oncoming]
    tracks = as_tracks(actors, jitter=1.5) if source == "tracks" else as_video(tmp_path / "a.mp4", actors)
    result = footfall.analyze(tracks, scene=SCENE)
    assert result.activities.group_by("activity").agg(pl.len(), pl.n_unique("group_id")).sort("activity").rows() == [
        ("entering", 2, 1),
        ("passing", 3, 3),
    ]
    assert (result.totals().capture_rate, result.totals(groups=True).capture_rate) == (2 / 5, 1 / 4)
    assert result.counts.select("entering", "entering_groups").rows() == [(2, 1)]


def test_strangers_who_only_stand_together_are_no_group():
    actors = [Actor.at(0, side, 260).walk(180 + side / 25, 226).stand(30).walk(side, 260) for side in (LEFT, RIGHT)]
    assert footfall.analyze(as_tracks(actors), scene=SCENE).totals(groups=True).counts["browsing"] == 2


def test_staff_keep_their_rows_and_are_left_out_of_the_counts():
    office = Zone("office", "staff", ((520, 100), (570, 100), (570, 140), (520, 140)))
    from_office = Actor.at(0, 545, BACK).walk(500, 240).walk(LEFT, 300)
    wanders_in = Actor.at(20, RIGHT, 260).walk(540, 230).walk(545, BACK)
    guard = Actor.at(40, LEFT, 260).walk(100, 226).stand(200).walk(LEFT, 260)
    tracks, scene = as_tracks([from_office, wanders_in, guard]), replace(SCENE, zones=(*SCENE.zones, office))
    result = footfall.analyze(tracks, scene=scene)
    assert result.activities.filter("staff").select("track_ids", "activity").rows() == [("1", "exiting")]
    assert result.counts.select("entering", "exiting", "browsing", "staff").sum().row(0) == (1, 0, 1, 1)
    stricter = footfall.analyze(tracks, scene=scene, staff_after_minutes=3)
    assert stricter.counts.select("entering", "exiting", "browsing", "staff").sum().row(0) == (1, 0, 0, 2)


def with_visits(actor, visits, seconds):
    for _ in range(visits):
        actor = actor.walk(480, 150).stand(seconds / visits).walk(480, 250).stand(5)
    return actor


@pytest.mark.parametrize(
    ("actor", "expected"),
    [
        (with_visits(Actor.at(0, LEFT, 260).walk(480, 250), 1, 2100), (1, 1, 0)),
        (with_visits(Actor.at(0, LEFT, 260).walk(480, 250), 2, 2100), (2, 2, 0)),
        (Actor.at(0, LEFT, 260).walk(480, 250).walk(480, 150).stand(2100), (1, 0, 0)),
        (with_visits(Actor.at(0, LEFT, 260).walk(480, 250), 6, 2100), (0, 0, 1)),
        (Actor.at(0, 480, 150).stand(2100).walk(480, 250).stand(60).walk(480, 150), (0, 0, 1)),
        (Actor.at(0, 480, 150).stand(2100), (0, 0, 1)),
    ],
    ids=["lingers", "steps out once", "never leaves", "doorman", "sweeps the step", "cashier"],
)
def test_a_long_stay_alone_erases_no_crossing(actor, expected):
    result = footfall.analyze(as_tracks([actor], rate=5, jitter=1), scene=SCENE)
    assert result.counts.select("entering", "exiting", "staff").sum().row(0) == expected


def corridor(parties, size, per_second, spread=0.2, length=20, width=4, seed=0):
    """Parties who walk abreast, in metres, all one way. A party's ids differ only in their last digit."""
    random, tracks = np.random.default_rng(seed), []
    for party, start in enumerate(np.cumsum(random.exponential(1 / per_second, parties))):
        speed, lane = max(random.normal(1.3, spread), 0.6), random.uniform(0, width)
        time = np.arange(np.ceil(start * 10), (start + length / speed) * 10) / 10
        for member in range(size(party)):
            x, y = random.normal((random.normal(0, 0.1), lane + 0.6 * member), 0.02, (len(time), 2)).T
            tracks.append(
                pl.DataFrame({"id": 10 * party + member, "time": time, "x": x + speed * (time - start), "y": y})
            )
    return pl.concat(tracks)


def groups_of(tracks):
    rows = footfall.analyze(tracks).activities.unique("person_id")
    return [sorted(map(int, ids)) for ids in rows.group_by("group_id").agg("track_ids")["track_ids"]]


@pytest.mark.parametrize(("per_second", "spread"), [(2, 0.2), (4, 0.2), (4, 0.05)])
def test_being_near_in_a_crowd_is_not_walking_together(per_second, spread):
    groups = groups_of(corridor(480, lambda party: 1, per_second, spread))
    assert len(groups) > 0.92 * 480
    assert max(map(len, groups)) <= 4


def test_couples_are_still_found_in_a_crowd():
    groups = groups_of(corridor(400, lambda party: 1 + (party % 5 == 0), 2))
    assert sum([10 * party, 10 * party + 1] in groups for party in range(0, 400, 5)) > 0.8 * 80


def test_a_family_of_five_is_no_crowd():
    assert groups_of(corridor(1, lambda party: 5, 1)) == [[0, 1, 2, 3, 4]]


def in_picture(x, y):
    """A camera that looks along the ground's y axis."""
    return 320 + 500 * x / (y + 5), 40 + 1500 / (y + 5)


GROUND = [{"pixel": in_picture(x, y), "metres": (x, y)} for x, y in ((-2, 1), (2, 1), (3, 9), (-3, 9), (0, 4))]


def test_a_homography_gives_metres_whatever_the_perspective():
    time = np.arange(0, 6.01, 0.1)
    x, y = in_picture(1 + 0 * time, 1 + 1.4 * time)
    tracks = pl.DataFrame({"track_id": 1, "time": time, "x": x, "y": y})
    result = footfall.analyze(tracks, scene={"format_version": 1, "ground": GROUND})
    assert result.tracks.select("x_m", "y_m").row(-1) == pytest.approx((1, 9.4), abs=1e-3)
    assert result.segments["metres"].sum() == pytest.approx(8.4, rel=0.03)
    assert result.segments["metres_per_s"].to_list() == pytest.approx([1.4] * len(result.segments), rel=0.05)
    assert footfall.analyze(tracks).segments["metres_per_s"].is_null().all()


@pytest.mark.parametrize(
    ("ground", "message"),
    [
        (GROUND[:3], "only 3 points"),
        ([*GROUND[:3], {"pixel": in_picture(0, 1), "metres": (0, 1)}], "do not fix a plane"),
        ([GROUND[0] | {"metres": (2, 1)}, GROUND[1] | {"metres": (-2, 1)}, *GROUND[2:4]], "contradict"),
    ],
)
def test_bad_ground_points_are_refused(ground, message):
    with pytest.raises(FootfallError, match=message):
        footfall.analyze(as_tracks([SHOPPER]), scene={"format_version": 1, "ground": ground})


def test_explain_gives_the_costs_behind_each_decision(tmp_path):
    result = footfall.analyze(as_tracks(DEMO_ACTORS, jitter=1), scene=SCENE, out=tmp_path / "out")
    for person in result.activities["person_id"].unique():
        why = footfall.explain(tmp_path / "out", person)
        won = why.costs.filter(pl.col("margin") > 0)
        assert set(won["activity"]) - {"passing"} == set(why.activities["activity"]) - {"passing"}
        assert won["cost"].to_list() == pytest.approx([why.costs["cost"].min()] * len(won))
        assert len(why.costs) == 4
        assert why.segments["person_id"].unique().to_list() == [person]
    with pytest.raises(FootfallError, match="no person 99"):
        footfall.explain(result, 99)
