"""Occupancy, queues, totals and alerts, from scripted people and with no waiting."""

import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from support.live_runs import ScriptedRun, boxes_at, plan_for, tracklets_of, value_of
from support.scripted_sources import as_video

import footfall
from footfall import Camera, FootfallError, Project, Site, Zone
from footfall.live.activity_log import close_unfinished
from footfall.live.alerts import Alert
from footfall.live.board import NumberBoard
from footfall.live.numbers import NumberKey, as_rows
from footfall.pipeline.alert_config import AlertConfig
from footfall.pipeline.config_file import ConfigFile
from footfall.scene.files import scene_as_json
from footfall.storage.database import writing_database
from footfall.storage.database_rows import ActivityRow, Changes
from footfall.storage.database_sites import save_sites
from footfall.video.synthetic.actors import BACK, DEMO_ACTORS, LEFT, RIGHT, Actor
from footfall.video.synthetic.stage import SCENE

TILL = Zone("till", "queue", ((100, 270), (400, 270), (400, 340), (100, 340)))
STREET = Zone("street", "line", ((350, 205), (350, 359)), True, (600, 300))
WHOLE = replace(SCENE, zones=(*SCENE.zones, TILL, STREET))
MORNING = datetime.fromisoformat("2027-03-01T10:00+00:00").timestamp()


def going_in(time):
    return Actor.at(time, RIGHT, 250).walk(520, 228).walk(520, BACK)


def going_out(time):
    return Actor.at(time, 440, BACK).walk(440, 240).walk(RIGHT, 280)


def played(actors, seconds, scene=WHOLE, start="2027-03-01 10:00", **options):
    """The numbers at each whole second, and the messages."""
    watcher, random = footfall.Watcher(scene, fps=10, start=start, timezone="UTC", **options), np.random.default_rng(0)
    numbers, messages = [], []
    for frame in range(10 * seconds + 1):
        messages += [one | {"now": frame / 10} for one in watcher.push(boxes_at(actors, frame / 10, random))]
        if frame % 10 == 0:
            numbers.append(watcher.numbers)
    return numbers, messages


def series(numbers, number, **labels):
    return [value_of(second, number, **labels) for second in numbers]


def steps(values):
    return [value for place, value in enumerate(values) if values[place - 1 : place] != [value]]


def test_occupancy_is_right_within_four_seconds_of_each_crossing_and_never_below_zero():
    actors = [going_out(0), going_in(10.3), going_in(20.6), going_out(32), going_out(42), going_out(52), going_in(62)]
    numbers, _ = played(actors, 120)
    occupancy, expected = series(numbers, "occupancy"), [0, 1, 2, 1, 0, 0, 1]
    assert [occupancy[int(actor.truth[0][1] + 4)] for actor in actors] == expected
    assert steps(occupancy) == steps(expected)
    assert (value_of(numbers[-1], "entering_today"), value_of(numbers[-1], "exiting_today")) == (3, 4)


def test_standing_on_the_threshold_does_not_move_the_occupancy():
    actor = Actor.at(1, RIGHT, 260).walk(480, 235).walk(480, 200).stand(20).walk(480, BACK)
    assert steps(series(played([actor], 40)[0], "occupancy")) == [0, 1]


def test_the_days_totals_are_those_of_a_batch():
    numbers, _ = played(DEMO_ACTORS, 100)
    rows = [(time, *box) for time in np.arange(500) / 10 for box in boxes_at(DEMO_ACTORS, time)]
    batch = footfall.analyze(np.array(rows), columns="time,left,top,right,bottom,track_id", scene=WHOLE)
    for activity in ("entering", "exiting", "passing", "browsing"):
        assert value_of(numbers[-1], "activities_today", activity=activity) == batch.totals().counts[activity] > 0
    for way in ("in", "out"):
        expected = len(batch.crossings.filter(line="street", direction=way))
        assert value_of(numbers[-1], f"crossings_{way}_today", zone="street") == expected > 0
    browsing = series(numbers, "zone_occupancy", zone="window")
    assert (browsing[3], browsing[10], browsing[-1]) == (0, 1, 0)
    assert steps(series(numbers, "people_in_view"))[-1] == 0 < max(series(numbers, "people_in_view"))


def test_a_queue_has_those_who_wait_and_its_alert_fires_and_clears_once():
    waiting = [Actor.at(6 * n, LEFT, 300).walk(330 - 70 * n, 300).stand(60 - n).walk(RIGHT, 255) for n in range(3)]
    alert = {"name": "long queue", "number": "queue_length", "at_least": 3, "for_s": 20, "clear_after_s": 10}
    numbers, messages = played([*waiting, Actor.at(30, RIGHT, 330).pass_by()], 110, alerts=[alert])
    length = series(numbers, "queue_length")
    assert steps(length) == [0, 1, 2, 3, 2, 1, 0]
    joined = next(time for time in np.arange(0, 9, 0.1) if waiting[0].place(time)[0] > 100)
    assert value_of(numbers[50], "queue_wait_seconds") == pytest.approx(50 - joined, abs=1)
    assert value_of(numbers[-1], "queue_wait_seconds") == 0
    fired, cleared = (one for one in messages if one["type"] == "alert")
    assert (fired["state"], fired["value"], fired["zone"], fired["now"]) == ("firing", 3, "till", length.index(3) + 20)
    assert (cleared["state"], cleared["id"], cleared["now"]) == ("cleared", fired["id"], length.index(2, 30) + 10)
    assert steps(series(numbers, "alert_firing")) == [0, 1, 0]


@pytest.mark.parametrize(
    ("start", "hours", "occupancy", "entered"),
    [
        ("2027-03-01 17:59:40", "9-18", [0, 1, 0], [0, 1]),
        ("2027-03-01 23:59:40", None, [0, 1, 0], [0, 1, 0]),
        ("2027-03-01 23:59:40", "18:00-02:00", [0, 1], [0, 1]),
        ("2027-03-02 01:59:40", "18:00-02:00", [0, 1, 0], [0, 1]),
    ],
)
def test_nobody_is_inside_at_closing_and_totals_turn_with_the_day(start, hours, occupancy, entered):
    numbers, _ = played([going_in(1)], 25, start=start, hours=hours)
    assert (steps(series(numbers, "occupancy")), steps(series(numbers, "entering_today"))) == (occupancy, entered)


def test_staff_are_in_no_number():
    scene = replace(WHOLE, zones=(*WHOLE.zones, Zone("back", "staff", ((0, 250), (60, 250), (60, 359), (0, 359)))))
    numbers, _ = played([Actor.at(0, 20, 300).walk(250, 300).stand(9).walk(480, 240).walk(480, BACK)], 30, scene)
    for number in ("occupancy", "queue_length", "people_in_view", "crossings_in_today"):
        assert set(series(numbers, number)) == {0}


def test_a_site_adds_its_doors_and_is_missing_while_one_is_down():
    plans = [replace(plan_for(), camera=Camera(name, scene=SCENE, site="leeds")) for name in ("front", "back")]
    project = Project([plan.camera for plan in plans], [Site("leeds", "10-18")])
    board = NumberBoard(plans, project, [], ConfigFile())

    def report(door, seen, *crossings):
        rows = {
            f"{door}{at}": ActivityRow("", door, "", 1, name, at, at, at, None, 1, False, "final")
            for name, at in crossings
        }
        board.tallies[door].take(Changes(activities=rows, seen=[seen] if seen else []))
        board.update(door, seen and board.tallies[door].numbers(MORNING, seen[1], None), print)
        return [one["value"] for one in as_rows(board.readings) if not one["camera"]]

    assert report("front", (0, 60), ("entering", 5), ("entering", 9)) == [None] * 4
    assert report("back", (0, 60), ("exiting", 2), ("exiting", 30)) == [1, 2, 2, 0]
    assert report("back", None) == report("front", (0, 200), ("entering", 99)) == [None] * 4
    assert report("back", (180, 200)) == [2, 3, 2, 120]


def alerted(values, **settings):
    """The seconds at which an alert fires or clears, given its number at each."""
    alert = Alert(AlertConfig(name="a", number="occupancy", **settings), NumberKey("occupancy"))
    return [second for second, value in enumerate(values) if alert.update(value, second)]


def test_an_alert_does_not_flap():
    assert alerted([3] * 9 + [2] * 9 + [3] * 9, at_least=3) == []
    assert alerted([3] * 5 + [2] + [3] * 9, at_least=3) == [10]
    assert alerted([3] * 11 + ([2] * 25 + [3]) * 9 + [2] * 40, at_least=3) == [10, 275]
    assert alerted([3] * 11 + [2] * 99 + [1] * 40, at_least=3, clear_at=1) == [10, 140]
    assert alerted([3] * 11 + [None] * 99 + [0] * 40, at_least=3) == [10, 140]
    assert alerted([3] * 5 + [None] * 99 + [3] * 5, at_least=3) == []
    assert alerted([1, 0, 0, 1, 1, 2], at_most=0, for_s=1, clear_at=2, clear_after_s=0) == [2, 5]


@pytest.mark.parametrize("moment", [12, 20, 33])
def test_a_crash_loses_no_crossing_of_a_line_or_a_door(moment, tmp_path):
    plan, tracklets = plan_for(WHOLE), [one for actor in DEMO_ACTORS for one in tracklets_of(actor)]
    with writing_database(tmp_path) as database:
        ScriptedRun(plan, database).play(tracklets, until=moment)
        close_unfinished(database)
        stored, crossings = database.counted_since("door", 0)
    crossed = [actor for actor in DEMO_ACTORS if (actor.waypoints[0][1] < 350) != (actor.place(moment - 0.2)[0] < 350)]
    result = footfall.load(tmp_path)
    assert len(crossings) == len(result.crossings.filter(line="street")) == len(crossed) > 0
    assert stored.activities.keys() == set(result.activities["id"])


def test_a_door_is_in_service_only_between_the_runs_that_have_it(tmp_path):
    def project(*doors):
        return Project([Camera(door, scene=SCENE, site="leeds") for door in doors])

    with writing_database(tmp_path) as database:
        ScriptedRun(database=database).play([], until=3)
        for now, doors in enumerate([("door", "old"), ("door", "new"), ("door", "new")], 1):
            save_sites(database, project(*doors), now)
    assert footfall.load(tmp_path).project.site("leeds").doors == {
        "door": (None, None),
        "old": (None, 2),
        "new": (2, None),
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "zones.json").write_text(json.dumps(scene_as_json(WHOLE)))
    as_video(folder / "door.mp4", [going_in(1), Actor.at(3, LEFT, 300).walk(250, 300).stand(6).walk(RIGHT, 255)])
    return folder


def watch_project(folder, text, out, **options):
    (config := folder / f"{out.name}.toml").write_text(f'scene = "zones.json"\n{text}')
    notes = []
    footfall.watch(config=config, out=out, listen=0, on_note=notes.append, **options)
    return notes


FRONT = '[[cameras]]\nname = "front"\nsite = "leeds"\nurl = "door.mp4"\n'
BACK_DOOR = '[[cameras]]\nname = "back"\nsite = "leeds"\nrecordings = "back"\n'


def test_a_live_folder_has_the_site_and_zone_tables_of_a_batch(folder, tmp_path):
    watch_project(folder, f'[[sites]]\nname = "leeds"\nhours = "24/7"\n{FRONT}', tmp_path)
    live = footfall.load(tmp_path)
    project = Project([Camera("front", folder / "door.mp4", WHOLE, site="leeds")], [Site("leeds", "24/7")])
    batch = footfall.analyze(project, start=live.footage[0].clock)
    assert list(live.project.sites) == list(batch.project.sites)
    for table, columns in {
        "site_counts": ["site", "clock_start", "entering", "exiting", "max_occupancy"],
        "zone_counts": ["site", "camera", "zone", "visits", "crossings", "max_people"],
        "visits": ["site", "zone", "person_id"],
        "crossings": ["site", "line", "direction"],
    }.items():
        assert getattr(live, table)[columns].rows() == getattr(batch, table)[columns].rows() != []
    assert live.site_counts["entering"].sum() == 1


def test_a_live_folder_opens_without_its_sales_file(tmp_path):
    with writing_database(tmp_path) as database:
        ScriptedRun(database=database).play(tracklets_of(going_in(1)))
        save_sites(
            database, Project([Camera("door", scene=SCENE, site="a")], [Site("a", sales=tmp_path / "gone.csv")]), 0
        )
    result = footfall.load(tmp_path)
    assert result.site_counts["entering"].sum() == 1
    assert "gone.csv" in result.notes[-1]


@pytest.mark.parametrize(("moved", "to", "out"), [("shop", "new", "new/out"), ("shop/out", "out", "out")])
def test_a_live_folder_finds_its_sales_when_it_is_moved_with_them_or_alone(tmp_path, moved, to, out):
    sales = tmp_path / "shop" / "sales.csv"
    with writing_database(tmp_path / "shop" / "out") as database:
        ScriptedRun(database=database).play(tracklets_of(going_in(1)))
        save_sites(database, Project([Camera("door", scene=SCENE, site="a")], [Site("a", sales=sales)]), 0)
    (footage,) = footfall.load(tmp_path / "shop" / "out").footage
    sales.write_text(f"time,amount\n{footage.clock_at((footage.start + footage.end) / 2):%F %T},12.50\n")
    (tmp_path / moved).rename(tmp_path / to)
    assert footfall.load(tmp_path / out).site_days["sales"].to_list() == [1]


def test_a_camera_with_only_recordings_is_skipped_and_its_site_is_missing(folder, tmp_path):
    messages, alert = [], '[[alerts]]\nname = "empty"\nnumber = "occupancy"\nat_most = 9\nfor_s = 0\n'
    notes = watch_project(folder, FRONT + BACK_DOOR + alert, tmp_path, on_message=messages.append)
    assert "back has recordings and no url, so it is not watched. The figures of leeds are missing" in notes[0]
    result = footfall.load(tmp_path)
    assert (result.totals().entered, result.site_counts["entering"].count()) == (1, 0)
    assert "alert" not in [one["type"] for one in messages]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BACK_DOOR, "no camera has a url.*footfall analyze --config"),
        (FRONT + '[[cameras]]\nname = "till"\n', "line 6: camera 2: it has no url. Add a line"),
        (FRONT + BACK_DOOR.replace('"back"', '"front"'), "camera 2: it has the same name as camera 1"),
        (
            'number = "queue_lenght"\nat_least = 3',
            'line 8: alert 1 number: no live camera gives "queue_lenght". Write queue_length',
        ),
        (
            'number = "queue_length"\nzone = "window"\nat_least = 3',
            'line 9: .*"window" has no queue_length. Use "till"',
        ),
        ('number = "zone_occupancy"\nat_least = 3', 'more than one zone .* Add zone = "entrance" or "window"'),
        ('number = "occupancy"', "line 6: alert 1: it needs either at_least or at_most"),
        ('number = "occupancy"\nat_least = 3\nclear_at = 4', "clear_at must be below at_least"),
        ('number = "occupancy"\natleast = 3', "line 9: .*no such setting here. Write at_least"),
    ],
)
def test_a_mistake_in_the_file_is_refused_with_its_line_and_its_fix(text, message, folder, tmp_path):
    with pytest.raises(FootfallError, match=message):
        watch_project(folder, text if text[0] == "[" else f'{FRONT}[[alerts]]\nname = "a"\n{text}', tmp_path)


def test_a_result_of_analyze_is_refused_as_the_folder(folder, tmp_path):
    footfall.analyze(
        np.array([(1, time / 5, 9 * time, 300) for time in range(50)]), columns="track_id,time,x,y", out=tmp_path
    )
    with pytest.raises(FootfallError, match="result of analyze, which the database of watch would hide"):
        watch_project(folder, FRONT, tmp_path)
    assert not (tmp_path / "footfall.sqlite").exists()


@pytest.mark.parametrize(("preset", "activity"), [(None, "other"), ("paper", "passing")])
def test_with_no_zones_only_the_preset_reads_a_shop_front(preset, activity, tmp_path):
    footfall.watch(as_video(tmp_path / "a.mp4", DEMO_ACTORS[:1]), out=tmp_path / "out", listen=0, preset=preset)
    assert footfall.load(tmp_path / "out").activities["activity"].to_list() == [activity]
