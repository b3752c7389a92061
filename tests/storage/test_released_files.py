"""What earlier releases stored still opens. Each folder of `released` was written by that format's own code."""

import numpy as np
import polars as pl
from support import gesture_films
from support.paths import RELEASED
from support.scripted_sources import as_tracks

import footfall
from footfall.video.synthetic.scripts import DEMO_ACTORS
from footfall.video.writer import write_video

FIRST = RELEASED / "1"


def test_a_result_opens_whole_and_can_be_a_source(tmp_path):
    result = footfall.load(FIRST / "result")
    for name in ("activities", "segments", "counts"):
        stored = pl.read_csv(FIRST / "result" / f"{name}.csv", schema_overrides={"track_ids": pl.String})
        assert getattr(result, name)[stored.columns].rows() == stored.rows()
    assert result.tracks.drop("clock_time").equals(pl.read_parquet(FIRST / "result" / "tracks.parquet"))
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
