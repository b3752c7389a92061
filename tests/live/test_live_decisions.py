"""What is published, and when, as the tracks grow second by second."""

import gc
import sqlite3
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest
from support.live_runs import ScriptedRun, crowd, plan_for, tracklets_of
from support.scripted_sources import as_tracks

import footfall
from footfall import FootfallError, Zone
from footfall.live.activity_log import close_unfinished
from footfall.scene.definitions import Definition
from footfall.storage.database import writing_database
from footfall.storage.database_rows import Changes
from footfall.storage.outbox import Outbox
from footfall.types import CROSSINGS
from footfall.video.synthetic.actors import BACK, DEMO_ACTORS, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

AT_DOOR = Actor.at(1, RIGHT, 260).walk(480, 235)
AT_WINDOW = Actor.at(1, LEFT, 260).walk(180, 226)
DEMO = [tracklet for actor in DEMO_ACTORS for tracklet in tracklets_of(actor)]


def defining(name, *steps):
    return plan_for(replace(SCENE, activities=(Definition(name=name, steps=steps),)))


@pytest.fixture
def database(tmp_path):
    with writing_database(tmp_path) as opened:
        opened.register_sinks({"output": "output"})
        yield opened


def test_each_activity_is_announced_once_in_time_and_stored_under_its_id(database, tmp_path):
    run = ScriptedRun(database=database).play(DEMO)
    truth, ended = (
        sorted(row for actor in DEMO_ACTORS for row in actor.truth),
        sorted(run.published("end", "activity", "time")),
    )
    assert [name for name, _ in ended] == [name for name, _ in truth]
    assert [time for _, time in ended] == pytest.approx([time for _, time in truth], abs=1)
    assert sorted(run.published("new", "id")) == sorted(run.published("end", "id"))
    crossings = [now - time for name, now, time in run.published("new", "activity", "now", "time") if name in CROSSINGS]
    assert len(crossings) == 5
    assert max(crossings) < 6
    stored = footfall.load(tmp_path).activities
    columns = ("id", "person_id", "activity", "start", "end", "time", "clock_time")
    assert sorted(stored[columns].rows()) == sorted(run.published("end", *columns))
    again = footfall.analyze(tmp_path, scene=SCENE).activities
    assert sorted(again["person_id", "activity"].rows()) == sorted(stored["person_id", "activity"].rows())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("jitter", [2, 5])
def test_standing_on_the_threshold_is_no_entry_until_they_go_in(jitter, seed):
    actor = AT_DOOR.walk(480, 200).stand(20).walk(480, BACK)
    run = ScriptedRun().play(tracklets_of(actor, jitter, (10, 17), seed))
    ((name, now),) = run.published("new", "activity", "now")
    assert name == "entering"
    assert 0 < now - actor.truth[0][1] < 8


@pytest.mark.parametrize("phase", [0, 0.3, 0.6])
def test_stepping_in_and_straight_out_announces_no_entry(phase):
    actor = AT_DOOR.stand(phase).walk(480, 180).walk(480, 250).walk(LEFT, 280)
    assert ScriptedRun().play(tracklets_of(actor)).published("new", "activity") == ["passing"]


def test_a_long_walk_to_the_door_with_a_moment_unseen_is_never_a_pass():
    first, second = tracklets_of(Actor.at(1, LEFT, 260).walk(480, 235, 0.7).walk(480, BACK), breaks=[6])
    assert ScriptedRun().play([first, replace(second, rows=second.rows[20:])]).published("new", "activity") == [
        "entering"
    ]


def test_an_alert_fires_while_the_person_is_there_and_keeps_its_id():
    waiting = AT_DOOR.walk(480, 170)
    plan = defining("blocking", {"regime": "stopped", "in": "entrance", "at_least_s": 30})
    run = ScriptedRun(plan).play(tracklets_of(waiting.stand(100).walk(480, BACK)))
    alert = [message for message in run.messages if message["activity"] == "blocking"]
    assert [message["type"] for message in alert] == ["new", "update", "update", "end"]
    assert len({message["id"] for message in alert}) == 1
    assert 30 < alert[0]["now"] - waiting.waypoints[-1][0] < 33
    assert alert[-1]["end"] - alert[-1]["start"] == pytest.approx(100, abs=1)


@pytest.mark.parametrize(("seconds", "glances"), [(3, 1), (15, 0)])
def test_a_step_with_an_upper_bound_waits_for_its_end(seconds, glances):
    plan = defining("glanced", {"regime": "stopped", "in": "window", "at_most_s": 6})
    run = ScriptedRun(plan).play(tracklets_of(AT_WINDOW.stand(seconds).walk(LEFT, 260)))
    assert run.published("new", "activity").count("glanced") == glances


def test_a_model_names_people_only_once_they_have_gone():
    def scripted(start):
        return [Actor.at(start, LEFT, 300).pass_by(0.9), Actor.at(start + 12, RIGHT, 310).pass_by(2.6)]

    examples = as_tracks([*scripted(0), *scripted(40), *scripted(80)], jitter=1)
    model = footfall.train(examples, labels=dict(enumerate(["strolling", "running"] * 3, 1)))
    tracklets = [tracklet for actor in scripted(1) for tracklet in tracklets_of(actor)]
    published = (
        ScriptedRun(plan_for(replace(SCENE, zones=()), [model.recogniser]))
        .play(tracklets)
        .published("new", "activity", "now", "end")
    )
    assert [name for name, _, _ in published] == ["strolling", "running"]
    assert all(now > end + 10 for _, now, end in published)


def test_the_inside_of_a_line_is_worked_out_and_stored(database, tmp_path):
    line = Zone("entrance", "entrance", ((390, 200), (570, 200)), line=True)
    run = ScriptedRun(plan_for(replace(SCENE, zones=(line,))), database).play(DEMO)
    assert [run.published("end", "activity").count(name) for name in ("entering", "exiting")] == [2, 3]
    assert footfall.load(tmp_path).scene.zones[0].inside[1] < 200


def test_what_a_later_analysis_takes_back_is_withdrawn_and_keeps_its_id_if_it_returns(database, tmp_path):
    run = ScriptedRun(database=database)
    (entry,) = tracklets_of(AT_DOOR.walk(480, BACK))
    for now in range(10, 30):
        run.update([entry] if now < 14 else [], now)
    assert [message["type"] for message in run.messages] == ["new", "withdraw"]
    assert run.published("new", "id") == run.published("withdraw", "id")
    assert footfall.load(tmp_path).tracks.is_empty()
    for now in range(30, 33):
        run.update([entry], now)
    assert run.published("new", "id") == footfall.load(tmp_path).activities["id"].to_list() * 2


@pytest.mark.parametrize("moment", range(4, 60, 5))
def test_a_crash_at_any_moment_loses_and_doubles_nothing(moment, database, tmp_path):
    run = ScriptedRun(database=database).play(DEMO, until=moment)
    close_unfinished(database)
    close_unfinished(database)
    stored, undelivered = (
        footfall.load(tmp_path).activities,
        [text for _, text in Outbox(database, "output").undelivered()],
    )
    assert set(run.published("new", "id")) <= set(stored["id"])
    for kind in ("new", "end"):
        assert sum(f'"type": "{kind}"' in text for text in undelivered) == len(stored)
    done = [name for actor in DEMO_ACTORS for name, _ in actor.truth if actor.waypoints[-1][0] < moment - 1]
    begun = [name for actor in DEMO_ACTORS for name, _ in actor.truth if actor.waypoints[0][0] < moment]
    for name in ("entering", "exiting", "passing", "browsing"):
        assert done.count(name) <= len(stored.filter(activity=name)) <= begun.count(name)


def test_a_crash_keeps_what_was_pending_when_its_person_was_announced(database, tmp_path):
    run = ScriptedRun(defining("inside", {"in": "entrance"}), database)
    (tracklet,) = tracklets_of(AT_DOOR.walk(480, 150))
    for now in tracklet.time[-1] - 1, tracklet.time[-1]:
        run.update([replace(tracklet, rows=tracklet.rows[tracklet.time <= now])], now)
    assert run.published("new", "activity") == ["inside"]
    close_unfinished(database)
    assert footfall.load(tmp_path).activities["person_id", "activity"].rows() == [(1, "entering"), (1, "inside")]


def test_someone_who_stays_for_hours_is_one_member_of_staff_in_bounded_memory(database, tmp_path):
    actor = AT_WINDOW
    for lap in range(90):
        actor = actor.stand(120).walk(*((100, 300), (300, 320))[lap % 2])
    run = ScriptedRun(database=database).play(tracklets_of(actor, breaks=range(600, 10_800, 600), rate=2), step=100)
    assert run.max_rows < 2 * 3800
    assert set(run.published("end", "person_id", "staff")) == {(1, True)}
    result = footfall.load(tmp_path)
    assert (result.totals().staff, result.totals().went_by) == (1, 0)
    assert result.tracks["time"].max() - result.tracks["time"].min() > 10_800


def test_a_customer_who_stays_for_hours_keeps_their_entry_and_exit(database, tmp_path):
    actor = AT_WINDOW.walk(480, 240).walk(480, 150)
    for lap in range(50):
        actor = actor.stand(120).walk((420, 540)[lap % 2], 150)
    actor = actor.walk(480, 260).walk(100, 300)
    run = ScriptedRun(database=database).play(tracklets_of(actor, breaks=range(600, 6000, 600), rate=2), step=100)
    assert set(run.published("end", "person_id", "staff")) == {(1, False)}
    totals = footfall.load(tmp_path).totals()
    assert (totals.counts["entering"], totals.counts["exiting"], totals.staff) == (1, 1, 0)


def test_memory_is_flat_however_many_go_by(database):
    run, held, passers = ScriptedRun(database=database), [], 0
    for _ in range(3):
        run.play(crowd(200, run.camera.end), step=30)
        passers += len(run.published("end", "id"))
        run.messages.clear()
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.start()
    tracemalloc.stop()
    assert passers == 600
    assert held[2] - held[1] < 400 * 200  # the libraries fill small caches; one track is 3,000 bytes


def test_retention_deletes_only_what_is_old(database, tmp_path):
    run = ScriptedRun(database=database).play(DEMO)
    before = footfall.load(tmp_path)
    database.delete_before(run.camera.epoch + 22)
    database.save(run.camera, Changes())  # which must not bring the deleted time back
    after = footfall.load(tmp_path)
    recent = before.tracks.group_by("track_ids").max()
    kept = {person for person, end in recent["track_ids", "time"].rows() if end >= 22}
    assert 0 < len(kept) < len(recent)
    assert set(after.tracks["track_ids"]) == kept
    assert set(after.activities["id"]) == {
        key for key, who in before.activities["id", "track_ids"].rows() if who in kept
    }
    assert after.footage[0].start == 22


def test_a_new_sink_takes_over_the_backlog_of_the_one_it_replaces(database):
    database.register_sinks({"mistyped": "webhook"})
    run = ScriptedRun(database=database).play(DEMO, until=20)
    database.register_sinks({"mended": "webhook", "broker": "mqtt"})
    output, mended, broker = (Outbox(database, sink) for sink in ("output", "mended", "broker"))
    output.mark_delivered(10**6)
    database.clear_outbox()
    assert (mended.backlog, broker.backlog) == (len(run.messages), 0)
    mended.mark_delivered(10**6)
    database.clear_outbox()
    mended.mark_delivered(0)
    assert mended.undelivered() == []


def test_a_later_format_and_a_second_writer_are_refused(tmp_path):
    with writing_database(tmp_path), pytest.raises(FootfallError, match="another watch"), writing_database(tmp_path):
        pass
    with pytest.raises(FootfallError, match="no camera has given a picture"):
        footfall.load(tmp_path)
    with closing(sqlite3.connect(tmp_path / "footfall.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(FootfallError, match="later footfall"):
        footfall.load(tmp_path)
    with pytest.raises(FootfallError, match="later footfall"), writing_database(tmp_path):
        pass
