import io
import json
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest
from support.gesture_films import GESTURES, film

from footfall import FootfallError
from footfall.action import svm
from footfall.action.actor import locate_by_background
from footfall.action.features import FeatureExtractor, describe
from footfall.action.fit import fit
from footfall.action.model import ActionModel
from footfall.action.motion import concatenate_motions
from footfall.action.options import DEFAULT, PAPER, SpottingParameters
from footfall.action.spotter import Spotter
from footfall.pipeline.models import load_model
from footfall.storage.models import MODEL, write_model
from footfall.storage.runs import Destination
from footfall.threads import in_threads
from footfall.training import actions as clips_module
from footfall.training.actions import describe_all, describe_video, find_clips
from footfall.video.writer import write_video


def gesture_motion(gesture, actor, options=DEFAULT, **filming):
    return describe(*film(gesture, actor, **filming)[:2], options=options)


def trained_model(actors, options=DEFAULT, **fitting):
    labels, groups = zip(*[(gesture, actor) for gesture in GESTURES for actor in range(actors)], strict=True)
    motions = [gesture_motion(gesture, actor, options) for gesture, actor in zip(labels, groups, strict=True)]
    return fit(motions, labels, groups, options, **fitting)


def predicted_actions(model, motions):
    return tuple(prediction.action for prediction in model.classify(motions))


@pytest.fixture(scope="module")
def model():
    return trained_model(4)


@pytest.mark.parametrize(
    ("options", "actors"), [(DEFAULT, 1), (DEFAULT, 2), (PAPER, 2), (replace(PAPER, segments=3), 2)]
)
def test_a_few_clips_are_enough(options, actors):
    assert (
        predicted_actions(trained_model(actors, options), [gesture_motion(gesture, 9, options) for gesture in GESTURES])
        == GESTURES
    )


@pytest.mark.parametrize(
    "filming", [{"zoom": 0.6}, {"zoom": 3}, {"rate": 6}, {"rate": 60}, {"facing": -1}, {"seconds": 7}]
)
def test_size_rate_side_and_length_do_not_matter(model, filming):
    assert predicted_actions(model, [gesture_motion(gesture, 9, **filming) for gesture in GESTURES]) == GESTURES


def test_a_shaking_camera_is_not_taken_for_motion():
    random = np.random.default_rng(0)
    scenery = cv2.GaussianBlur(random.uniform(0, 255, (140, 180)), (0, 0), 1.5).astype(np.uint8)
    frames = [scenery[y : y + 120, x : x + 160] for y, x in random.integers(0, 2, (10, 2))]
    extractor = FeatureExtractor(DEFAULT.motion)
    motion = concatenate_motions(
        [rows for i, frame in enumerate(frames) for rows in extractor.push(i / 10, frame, (65, 30, 95, 100))]
    )
    assert len(motion) == 9
    assert np.abs(motion.velocity).max() < 0.03


def test_classes_that_differ_only_in_side_turn_mirroring_off():
    examples = [(facing, actor) for facing in (-1, 1) for actor in range(3)]
    facings, actors = zip(*examples, strict=True)
    sided = fit(
        [gesture_motion("wave", actor, facing=facing) for facing, actor in examples], list(map(str, facings)), actors
    )
    assert predicted_actions(sided, [gesture_motion("wave", 9, facing=facing) for facing in (-1, 1)]) == ("-1", "1")


def test_an_action_never_seen_is_unknown(model):
    hop, wave = model.classify([gesture_motion("hop", 9), gesture_motion("wave", 9)])
    assert (hop.label(), wave.label(), wave.label(min_confidence=0.999)) == ("unknown", "wave", "unknown")
    assert model.probabilities([gesture_motion("wave", 9)]).sum() == pytest.approx(1)


def test_folds_keep_an_actor_on_one_side():
    actors, classes = np.arange(42) // 6, np.arange(42) % 3
    folds = svm._folds(classes, actors)
    assert (sum(test for _, test in folds) == 1).all()
    assert not any(set(actors[train]) & set(actors[test]) for train, test in folds)


def test_a_channel_of_noise_is_removed():
    random, classes = np.random.default_rng(0), np.arange(60) % 3
    points = np.array(
        [np.eye(3)[classes] + random.normal(0, 0.35, (60, 3)), random.standard_cauchy((60, 3)).clip(-4, 4)]
    )
    distance = ((points[:, :, None] - points[:, None]) ** 2).sum(axis=-1)
    distance /= distance.mean(axis=(1, 2), keepdims=True)
    assert svm.GreedySearch(distance[:, None], classes, np.arange(60) // 6, np.arange(60), PAPER).choose().channels == (
        0,
    )


@pytest.mark.parametrize("cluttered", [False, True])
def test_the_actor_is_found_and_missed_while_out_of_the_picture(cluttered):
    frames, times, truth = film("walk", seconds=7, rate=10)
    if cluttered:
        shelves = np.kron(np.random.default_rng(0).integers(110, 250, (12, 16)), np.ones((10, 10))).astype(np.uint8)
        frames = [np.where(frame < 100, frame, shelves) for frame in frames]
    boxes, middles = locate_by_background(frames, times), truth[:, ::2].mean(axis=1)
    inside = abs(middles - 80) < 50
    assert boxes[inside] == pytest.approx(truth[inside], abs=8)
    assert np.isnan(boxes[abs(middles - 80) > 110]).all()


def test_clips_with_nothing_to_describe(model):
    frames, times, _ = film("wave")
    with pytest.raises(FootfallError, match="too short"):
        describe(frames[:1], times[:1])
    with pytest.raises(FootfallError, match="no one is seen"):
        describe([np.zeros_like(frame) for frame in frames], times)
    with pytest.raises(FootfallError, match="8-bit greyscale"):
        describe([frame / 255 for frame in frames], times)
    assert model.classify([describe([frames[0]] * len(times), times)])[0].label() == "unknown"
    assert np.isfinite(model.probabilities([describe(frames[:4], times[:4])])).all()


def test_one_action_is_too_few():
    with pytest.raises(FootfallError, match="fewer than two"):
        fit([gesture_motion("wave", 0)] * 2, ["wave"] * 2)


def test_a_model_survives_json_and_npz(model):
    (values, arrays), file = model.to_parts(), io.BytesIO()
    np.savez(file, **arrays)
    loaded = ActionModel.from_parts(
        json.loads(json.dumps(values, allow_nan=False)), np.load(io.BytesIO(file.getvalue()))
    )
    assert loaded.options == model.options
    assert loaded.classify([gesture_motion("kick", 9)]) == model.classify([gesture_motion("kick", 9)])


def test_a_damaged_model_is_refused(model, tmp_path):
    values, arrays = model.to_parts()
    damaged = [({**values, "actions": ["one"]}, arrays), ({**values, "options": None}, arrays), (values, {})]
    damaged += [(values, {**arrays, name: array[..., 1:]}) for name, array in arrays.items()]
    for number, parts in enumerate(damaged):
        write_model(Destination(folder := tmp_path / str(number), MODEL, {}, False), "actions", *parts)
        with pytest.raises(FootfallError, match="damaged"):
            load_model(folder)


def test_prediction_needs_only_numpy():
    check = "import sys, footfall.action.model; sys.exit(bool({'numba', 'cv2', 'polars'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_spotting_follows_changes_of_action_and_gaps(model):
    spotter, spans, held = Spotter(model), [], []
    for start, gesture in [(0, "wave"), (6, "kick"), (12, "hop"), (20, "wave")]:
        for frame, time, box in zip(*film(gesture, 9, seconds=6), strict=True):
            spans += spotter.push(start + time, frame, box)
            held.append(sum(map(len, spotter._rows)))
    spans += spotter.flush()
    lasting = [span for span in spans if span.end - span.start > 1]
    assert [span.action for span in lasting] == ["wave", "kick", "unknown", "wave"]
    assert np.array([(span.start, span.end) for span in lasting]) == pytest.approx(
        np.array([(0, 6), (6, 12), (12, 18), (20, 26)]), abs=0.9
    )
    assert all(earlier.end <= later.start for earlier, later in pairwise(spans))
    assert max(held) < 50
    assert spotter.flush() == []


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, ["wave", "wave"]),
        ({"max_gap_s": 5}, ["wave"]),
        ({"min_window_steps": 99}, ["unknown", "unknown"]),
    ],
)
def test_spotting_follows_its_parameters(model, parameters, expected):
    spotter, spans = Spotter(model, SpottingParameters(**parameters)), []
    for frame, time, box in zip(*film("wave", 9, seconds=6), strict=True):
        spans += spotter.push(time, frame, None if 3 < time < 3.7 else box)
    assert [span.action for span in spans + spotter.flush() if span.end - span.start > 1] == expected


@pytest.mark.parametrize("count", [1, 2, 8, 20, 35])
@pytest.mark.parametrize("rate", [2, 25])
def test_spans_cover_a_track_of_any_length(model, count, rate):
    spotter, (frames, times, boxes) = Spotter(model), film("wave", 9, seconds=count / rate, rate=rate)
    spans = [span for observation in zip(times, frames, boxes, strict=True) for span in spotter.push(*observation)]
    assert sum(span.end - span.start for span in spans + spotter.flush()) == pytest.approx(times[-1])


@pytest.fixture
def folder(tmp_path):
    for gesture in GESTURES[:2]:
        (tmp_path / "clips" / gesture).mkdir(parents=True)
        frames, times, _ = film(gesture, seconds=1)
        pictures = [cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) for frame in frames]
        write_video(tmp_path / "clips" / gesture / f"ann_{gesture}_1.mp4", zip(times, pictures, strict=True), 25)
    return tmp_path / "clips"


def test_stray_files_are_skipped(folder):
    for stray in ("notes.txt", "loose.mp4", "wave/Thumbs.db", "wave/._ann_wave_1.mp4"):
        (folder / stray).write_text("stray")
    assert [(clip.action, clip.actor) for clip in find_clips(folder)] == [("kick", "ann"), ("wave", "ann")]
    with pytest.raises(FootfallError, match="subfolder"):
        find_clips(folder / "wave")


def test_the_cache_is_used_mended_and_kept_apart_by_options(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    paths, cache = [clip.path for clip in find_clips(folder)], tmp_path / "footfall" / "motion"
    fresh = describe_all(paths, DEFAULT)
    next(cache.iterdir()).write_bytes(b"PK\x03\x04 cut short")
    describe_all(paths, DEFAULT)
    assert len(describe_all(paths, PAPER)[0]) > len(fresh[0])
    monkeypatch.setattr(clips_module, "describe_video", None)
    assert np.array_equal(describe_all(paths, DEFAULT)[1].cells, fresh[1].cells)


@pytest.mark.parametrize(
    ("name", "options", "floor"),
    [("weizmann_silhouettes", DEFAULT, 0.96), ("weizmann_silhouettes", PAPER, 0.72), ("ut_interaction", DEFAULT, 0.8)],
)
def test_accuracy_on_unseen_actors(shared, name, options, floor):
    clips, right = find_clips(shared / "actions" / name), []
    motions = in_threads(lambda clip: describe_video(clip.path, options), clips)
    labels, actors = np.array([(clip.action, clip.actor) for clip in clips]).T
    for first in range(3):
        held_out = np.isin(actors, np.unique(actors)[first::3])
        train, test = ([motions[i] for i in np.flatnonzero(rows)] for rows in (~held_out, held_out))
        right.extend(
            labels[held_out]
            == predicted_actions(fit(train, labels[~held_out], actors[~held_out], options, windows=False), test)
        )
    assert np.mean(right) >= floor
