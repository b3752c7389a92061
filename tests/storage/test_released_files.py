"""What earlier releases stored still opens, through public names alone. `released/README.md` describes the files."""

import hashlib
import json
import shutil
from contextlib import contextmanager

import httpx
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import gesture_films
from support.paths import RELEASED
from support.scripted_sources import as_tracks, as_video

import footfall
from footfall.activity.explanation import BY_MODEL
from footfall.video.synthetic.actors import DEMO_ACTORS
from footfall.video.writer import write_video

FIRST, SECOND = RELEASED / "1", RELEASED / "2"
ANSWERS = json.loads((SECOND / "answers.json").read_text("utf-8"))
RESULTS = ("video", "tracks", "live")
CSV_TABLES = ("activities", "segments", "counts", "actions", "time_budget")


def test_a_result_opens_whole_and_can_be_a_source(tmp_path):
    result = footfall.load(FIRST / "result")
    for name in ("activities", "segments", "counts"):
        stored = pl.read_csv(FIRST / "result" / f"{name}.csv", schema_overrides={"track_ids": pl.String})
        assert getattr(result, name)[stored.columns].rows() == stored.rows()
    assert result.tracks.drop("clock_time", "camera", "site").equals(
        pl.read_parquet(FIRST / "result" / "tracks.parquet")
    )
    (footage,) = result.footage
    assert (footage.clock, footage.parts[0].name, footage.view[:2]) == (None, "door.mp4", b"\xff\xd8")
    again = footfall.analyze(FIRST / "result", scene=FIRST / "scene.json", out=tmp_path / "again")
    assert again.activities["id"].to_list() == result.activities["id"].to_list()
    assert (again.tracks.schema, again.counts.schema) == (result.tracks.schema, result.counts.schema)


def test_track_models_give_the_answers_that_they_gave():
    for folder, answers in (("track-model", [0.998, 0.998, 0.702]), ("paper-model", [0.718, 0.808, 0.589])):
        assert footfall.classify(as_tracks(DEMO_ACTORS), model=FIRST / folder)["confidence"][:3].to_list() == answers


def test_an_action_model_knows_its_actions(tmp_path):
    for gesture in ("wave", "kick"):
        frames, times, _ = gesture_films.film(gesture, actor=1)
        write_video(clip := tmp_path / f"{gesture}.mp4", zip(times, np.stack([frames] * 3, -1), strict=True), 25)
        assert footfall.classify(clip, model=FIRST / "action-model")["label"].item() == gesture


@pytest.fixture
def second(tmp_path, monkeypatch):
    """A copy of what 0.2.0 stored, as the studio and SQLite write beside what they open."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    copy = shutil.copytree(SECOND, tmp_path / "2")
    for camera in ("door", "street"):
        (copy / "live" / "cameras" / camera).mkdir(parents=True, exist_ok=True)  # Git keeps no empty folder
    return copy


def stored_tables(name):
    """The tables of one of RESULTS by their names, read without footfall."""
    folder = SECOND / ("live-tables" if name == "live" else name)
    tables = {path.stem: pl.read_parquet(path) for path in folder.glob("*.parquet")}
    for path in folder.glob("*.csv"):
        tables[path.stem] = pl.read_csv(path, schema_overrides={"track_ids": pl.String})
    assert tables.keys() >= {*CSV_TABLES, "tracks"}
    return tables


def assert_has_tables(result, tables):
    """Check every row and column of `tables`, in order. The result may have more columns."""
    for name, stored in tables.items():
        assert getattr(result, name)[stored.columns].rows() == stored.rows(), name


def as_json(value):
    return json.loads(json.dumps(value))


def describe_scene(scene):
    zones = [{key: getattr(zone, key) for key in ("name", "kind", "points", "line", "inside")} for zone in scene.zones]
    settings = {key: getattr(scene, key) for key in ("size", "staff_after_minutes", "ground")}
    return as_json(settings | {"zones": zones, "activities": [one.name for one in scene.activities]})


def describe_footage(footage):
    described = {key: getattr(footage, key) for key in ("name", "start", "end", "size", "missing", "rate", "digest")}
    described["clock"] = footage.clock.isoformat()
    described["parts"] = [part.name for part in footage.parts]
    described["view"] = footage.view and hashlib.sha256(footage.view).hexdigest()[:16]
    return as_json(described)


def reasons_of(result):
    """What `explain` says of each activity, by its id."""
    people = result.activities["source", "person_id"].unique().rows()
    explained = [footfall.explain(result, person_id, source).activities for source, person_id in people]
    return dict(pl.concat(explained)["id", "reason"].rows())


@contextmanager
def studio_client(folder):
    """Yield a function that posts to one of the studio's addresses, with the zones that it opened with."""
    with (
        footfall.studio(folder, browser=False, wait=False) as studio,
        httpx.Client(base_url=studio.url, trust_env=False, timeout=300) as client,
    ):
        zones = client.get("api/opening").json()["scene"]["zones"]

        def post(name, **request):
            return client.post(f"api/{name}", json={"zones": zones} | request).raise_for_status().json()

        yield post


@pytest.mark.parametrize("name", RESULTS)
def test_every_stored_row_and_column_is_there(second, name):
    assert_has_tables(footfall.load(second / name), stored_tables(name))


@pytest.mark.parametrize("name", RESULTS)
def test_sources_names_and_totals_are_as_they_were(second, name):
    result, answers = footfall.load(second / name), ANSWERS[name]
    assert [describe_footage(footage) for footage in result.footage] == answers["footage"]
    assert list(result.activity_names) == answers["activity_names"]
    assert list(result.action_names) == answers["action_names"]
    for expected in answers["totals"]:
        totals = result.totals(expected["source"])
        assert totals == result.totals_by_source()[expected["source"]]
        for key in ("counts", "entered", "went_by", "staff", "seconds_seen"):
            assert getattr(totals, key) == expected[key]


def test_notes_are_kept(second):
    for name in ("video", "tracks"):
        assert set(footfall.load(second / name).notes) >= set(ANSWERS[name]["notes"])
    assert any('No zone is labelled "entrance"' in note for note in footfall.load(second / "live").notes)


@pytest.mark.parametrize(
    ("name", "scene"),
    [("video", "door"), ("tracks", "door"), ("live/cameras/door", "door"), ("live/cameras/street", "street")],
)
def test_a_result_has_its_scene_and_the_reasons_that_it_had(second, name, scene):
    result = footfall.load(second / name)
    assert describe_scene(result.scene) == ANSWERS["scenes"][scene]
    assert reasons_of(result) == ANSWERS[name]["reasons"]


def test_a_whole_live_folder_is_explained_by_each_cameras_scene(second):
    door, street = (ANSWERS[f"live/cameras/{camera}"]["reasons"] for camera in ("door", "street"))
    assert reasons_of(footfall.load(second / "live")) == door | street


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_reported_on_with_the_same_figures(second, name):
    corrected, expected = footfall.report(second / name).table, ANSWERS[name]["studio"]["corrected"]
    assert corrected["entered", "went_by"].sum().row(0) == (expected["entered"], expected["went_by"])
    (second / name / "corrections.json").unlink()
    made = footfall.report(second / name, out=second / "report.html")
    # A camera may be called something else now, so rows are told apart by their order.
    expected = pl.DataFrame(ANSWERS[name]["report"])["hours_seen", "entered", "went_by", "stopped", "capture_rate"]
    assert_frame_equal(made.table[expected.columns], expected, check_dtypes=False)
    assert "browsed, then entered" in made.path.read_text("utf-8")


def test_the_report_names_the_source_that_was_left_out(second):
    assert "side_20270302_100000.csv" in footfall.report(second / "tracks").html


@pytest.mark.parametrize(
    ("name", "options"), [("video", {}), ("tracks", {"model": SECOND / "track-model", "bin_minutes": 5})]
)
def test_a_result_as_a_source_gives_the_same_tables_in_todays_format(second, name, options):
    (second / name / "corrections.json").unlink()
    footfall.analyze(second / name, scene=second / "scene.json", out=second / "again", **options)
    again = footfall.load(second / "again")
    assert_has_tables(again, stored_tables(name))
    assert [describe_footage(footage) for footage in again.footage] == ANSWERS[name]["footage"]
    # 0.2.0 credited a model's row to the built-in rule, if that had the same name.
    by_model = dict.fromkeys(again.activities.filter(origin="model")["id"], BY_MODEL)
    assert (reasons_of(again), bool(by_model)) == (ANSWERS[name]["reasons"] | by_model, "model" in options)
    for table in (*CSV_TABLES, "tracks", "thumbnails"):
        assert getattr(footfall.load(second / name), table).schema == getattr(again, table).schema


def test_a_live_folder_can_be_a_source(second):
    (second / "live" / "corrections.json").unlink()
    stored, columns = stored_tables("live"), ["source", "person_id", "activity", "zone"]
    door = footfall.analyze(second / "live" / "cameras" / "door", scene=second / "scene.json")
    assert sorted(door.activities[columns].rows()) == sorted(stored["activities"].filter(source="door")[columns].rows())
    whole = footfall.analyze(second / "live", out=second / "again")
    assert_has_tables(whole, {"tracks": stored["tracks"]["source", "person_id", "time", "x", "y"]})


def test_watch_adds_to_a_live_folder(second):
    video, stored = as_video(second / "later.mp4", DEMO_ACTORS[:1]), stored_tables("live")["activities"]
    cameras = [f"door={video}", f"back={shutil.copy(video, second / 'back.mp4')}"]
    footfall.watch(*cameras, scene=second / "scene.json", out=second / "live", timezone="Europe/Lisbon", listen=0)
    rows, is_old = footfall.load(second / "live").activities, pl.col("id").is_in(stored["id"].to_list())
    assert rows.filter(is_old)[stored.columns].rows() == stored.rows()
    added = rows.filter(~is_old)["source", "person_id", "activity"]
    assert sorted(added.rows()) == [("back", 1, "passing"), ("door", 4, "passing")]


@pytest.mark.parametrize("name", RESULTS)
def test_the_studio_shows_its_corrections_and_adds_to_them(second, name):
    expected = ANSWERS[name]["studio"]
    unchecked = next(key for key, (_, verdict, _) in expected["rows"].items() if verdict is None)
    with studio_client(second / name) as post:
        listing = post("rows")
        activities = [row for row in listing["rows"] if row["table"] == "activities"]
        rows = {row["id"]: [row["activity"], row["verdict"], row["label"]] for row in activities}
        wanted, counts = dict(expected["rows"]), dict(expected["corrected"]["counts"])
        if name == "video":  # 0.2.0 kept what a relabelled row had defined, and the other rows of staff
            del wanted["a55ced2bf00e5"]
            counts |= {"browsed, then entered": 0, "out": 1}
        assert (rows, listing["unmatched"]) == (wanted, [])
        assert listing["corrected"] == expected["corrected"] | {"counts": as_json(list(counts.items()))}
        post("correct", id=unchecked, label=None)
    with studio_client(second / name) as post:
        verdicts = {row["id"]: row["verdict"] for row in post("rows")["rows"] if row["table"] == "activities"}
    assert verdicts == {key: verdict for key, (_, verdict, _) in rows.items()} | {unchecked: "removed"}


def test_the_studio_shows_its_examples_and_the_model_that_it_trained(second):
    expected = ANSWERS["video"]["studio"]
    with studio_client(second / "video") as post:
        lessons = post("lessons")
    keys = ("id", "label", "span", "source", "person_id")
    assert [{key: one[key] for key in keys} for one in lessons["examples"]] == expected["examples"]
    (model,) = lessons["models"]
    shown = {"kind": model["kind"], "accuracy": model["score"]["accuracy"], "counts": model["counts"]}
    assert [shown] == expected["models"]


def test_a_scene_file_opens_whole_and_gives_the_same_activities():
    result = footfall.analyze(SECOND / "walks.csv", scene=SECOND / "scene.json")
    assert describe_scene(result.scene) == ANSWERS["scenes"]["door"]
    assert_has_tables(result, {"activities": pl.DataFrame(ANSWERS["walks"])})


@pytest.mark.parametrize("model", ["track-model", "paper-model"])
def test_the_models_of_0_2_0_give_their_stored_answers(model):
    answers = footfall.classify(SECOND / "walks.csv", model=SECOND / model, min_confidence=0.5)
    assert answers["id", "label", "confidence"].to_dict(as_series=False) == ANSWERS["models"][model]
