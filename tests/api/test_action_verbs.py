"""Body actions through `train`, `classify`, `evaluate` and `analyze`."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support.gesture_films import GESTURES, film

import footfall
from footfall import FootfallError
from footfall.video.writer import write_video

COMMAND = Path(sys.executable).with_name("footfall")
EMPTY = np.full((120, 160), 170, np.uint8)
SCRIPT = [
    ["", "walk", "", "wave", "", "hop"],
    ["", "kick", "", "walk", "", ""],
]  # 2.4 s each, on the left and the right


def save(path, frames):
    path.parent.mkdir(exist_ok=True, parents=True)
    write_video(path, ((n / 25, np.dstack([frame] * 3)) for n, frame in enumerate(frames)), 25)
    return path


def acted(gestures, actor):
    return [frame for gesture in gestures for frame in (film(gesture, actor)[0] if gesture else [EMPTY] * 60)]


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for gesture in GESTURES:
        for actor in range(4):
            save(folder / gesture / f"actor{actor}_{gesture}.mp4", acted([gesture], actor))
        (folder / gesture / "notes.txt").write_text("a stray file")
    return folder


@pytest.fixture(scope="module")
def model(clips, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model") / "model"
    assert "Learnt: kick, walk, wave" in subprocess.check_output([COMMAND, "train", clips, "--out", folder], text=True)
    return folder


@pytest.fixture(scope="module")
def scene_video(tmp_path_factory):
    sides = (acted(gestures, actor) for actor, gestures in enumerate(SCRIPT, 7))
    return save(tmp_path_factory.mktemp("scene") / "scene.mp4", map(np.hstack, zip(*sides, strict=True)))


@pytest.fixture(scope="module")
def result(scene_video, model, tmp_path_factory):
    scene = {
        "format_version": 1,
        "activities": [{"name": "waved a while", "steps": [{"action": "wave", "at_least_s": 1.5}]}],
    }
    footfall.analyze(scene_video, model=model, scene=scene, out=(out := tmp_path_factory.mktemp("result") / "out"))
    return out


def test_classify_names_clips_under_the_paths_given(model, tmp_path):
    for gesture in ("wave", "hop"):
        save(tmp_path / f"{gesture}.mp4", acted([gesture], 9))
    words = [COMMAND, "classify", "./wave.mp4", "hop.mp4", "--model", model]
    best, wary = (
        pl.read_csv(subprocess.check_output([*words, *more], cwd=tmp_path))
        for more in ([], ["--min-confidence", "0.5"])
    )
    assert best["id"].to_list() == ["./wave.mp4", "hop.mp4"]
    assert best["label"][1] in GESTURES
    assert wary["label"].to_list() == ["wave", "unknown"]


def test_clips_with_nothing_in_them(model, tmp_path):
    with pytest.raises(FootfallError, match=r"one\.mp4: it is too short"):
        footfall.classify(save(tmp_path / "one.mp4", [EMPTY]), model=model)
    still = save(tmp_path / "still.mp4", acted(["wave"], 9)[:1] * 50)
    assert footfall.classify(still, model=model, min_confidence=0.5)["label"].to_list() == ["unknown"]


def test_evaluation_keeps_each_actor_on_one_side(clips):
    scored = footfall.evaluate(clips)
    assert (scored.accuracy, scored.method) == (1, "leaving one actor out")
    actors = pl.col("id").str.extract(r"actor(\d)")
    assert scored.predictions.group_by("split").agg(actors.n_unique())["id"].to_list() == [1] * 4
    few = footfall.evaluate(clips, examples_per_class=1, draws=2).predictions
    assert few.group_by("split").agg(actors.n_unique())["id"].to_list() == [3, 3]


def test_unlabelled_time_is_not_an_example(tmp_path):
    """The first wave and kick are labelled, and the later ones are not."""
    video = save(tmp_path / "long.mp4", acted(["wave", "kick", "wave", "kick", "wave", "kick"], 1))
    (tmp_path / "spans.csv").write_text("Start;Stop;Behavior\n0;1,2;wave\n1,2;2,3;wave\n2,5;3,6;kick\n3,6;4,7;kick\n")
    model = footfall.train(video, labels=tmp_path / "spans.csv")
    assert model.labels == ("kick", "wave")
    tests = [save(tmp_path / f"{gesture}.mp4", acted([gesture], 2)) for gesture in ("wave", "kick")]
    assert footfall.classify(tests, model=model)["label"].to_list() == ["wave", "kick"]
    with pytest.raises(FootfallError, match="nobody is seen in this span"):
        footfall.train(video, labels=pl.DataFrame({"start": [0, 99], "end": [1, 100], "label": ["a", "b"]}))


def main_actions(result):
    """Each bout of a second or more, with the side and the slot of the script that it falls in."""
    bouts = result.actions.filter(pl.col("end") - pl.col("start") > 1).with_columns(
        time=(pl.col("start") + pl.col("end")) / 2
    )
    bouts = bouts.sort("time").join_asof(result.tracks, on="time", by="person_id", check_sortedness=False)
    return bouts.with_columns(right=pl.col("x") > 160, slot=(pl.col("time") / 2.4).cast(int)).sort("right", "slot")


def test_analyze_follows_each_person_and_knows_what_it_does_not_know(result):
    loaded = footfall.load(result)
    assert main_actions(loaded)["right", "slot", "action"].rows() == [
        (False, 1, "walk"),
        (False, 3, "wave"),
        (False, 5, "unknown"),
        (True, 1, "kick"),
        (True, 3, "walk"),
    ]
    assert loaded.totals().counts["waved a while"] == 1
    budget = pl.read_csv(result / "time_budget.csv").filter(name="wave").row(0, named=True)
    assert (budget["bouts"], budget["seconds"], budget["share"]) == pytest.approx(
        (1, 2.3, 2.3 / budget["stay_s"]), abs=0.1
    )
    assert ": wave, 0:07 to 0:" in (result / "report.html").read_text("utf-8")


def test_an_action_model_does_not_change_who_is_counted(scene_video, model):
    plain, wary = footfall.analyze(scene_video), footfall.analyze(scene_video, model=model, min_confidence=1)
    assert_frame_equal(wary.tracks, plain.tracks)
    assert_frame_equal(wary.activities, plain.activities)
    assert set(wary.actions["action"]) == {"unknown"}


def test_actions_survive_a_second_analysis_of_the_result(result, model):
    assert_frame_equal(footfall.analyze(result).actions, footfall.load(result).actions)
    with pytest.raises(FootfallError, match="needs the video itself"):
        footfall.analyze(result, model=model)


def test_spans_can_name_a_tracked_person(scene_video, tmp_path):
    spans = pl.DataFrame({"person_id": 1, "start": [2.4, 3.6], "end": [3.6, 4.8], "label": ["first", "second"]})
    model = footfall.train(scene_video, labels=spans)
    assert model.labels == ("first", "second")
    with pytest.raises(FootfallError, match="no person 99"):
        footfall.train(scene_video, labels=pl.DataFrame({"start": 0, "end": 1, "label": ["a"], "person_id": 99}))


def test_a_result_is_scored_against_a_coding(result, tmp_path):
    rows = main_actions(footfall.load(result)).filter(pl.col("action") != "unknown")
    rows.select("person_id", label="action", start=2.4 * pl.col("slot"), end=2.4 * pl.col("slot") + 2.4).write_csv(
        tmp_path / "c.csv"
    )
    scored = footfall.evaluate(result, labels=tmp_path / "c.csv")
    assert (scored.seconds, scored.event_f1) == (pytest.approx(9.6, abs=0.01), 1)
    assert scored.kappa > 0.85
    assert "Cohen's kappa 0." in subprocess.check_output(
        [COMMAND, "evaluate", result, "--labels", tmp_path / "c.csv"], text=True
    )
    with pytest.raises(FootfallError, match="several people"):
        footfall.evaluate(result, labels=pl.DataFrame({"start": [2.5], "end": [4.5], "label": ["walk"]}))


def test_kappa_and_event_f1_by_hand(result):
    found = [("scene.mp4", 1, *row, 1.0) for row in (("wave", 0.0, 8.0), ("kick", 8.0, 13.0), ("walk", 20.0, 90.0))]
    loaded = footfall.load(result)
    loaded = replace(loaded, actions=pl.DataFrame(found, loaded.actions[:, :6].schema, orient="row"))
    scored = footfall.evaluate(
        loaded, labels=pl.DataFrame({"start": [0, 10], "end": [10, 20], "label": ["wave", "kick"]})
    )
    by_chance = (10 * 8 + 10 * 5) / 20**2
    assert (scored.agreement, scored.kappa) == pytest.approx((11 / 20, (11 / 20 - by_chance) / (1 - by_chance)))
    assert scored.classes.rows() == [("kick", 1, 1, 0, 0), ("wave", 1, 1, 1, 1)]
