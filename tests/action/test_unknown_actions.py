"""Actions seen from the hips up, and ordinary people, who are `unknown`."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.gesture_films import film
from support.paths import ROOT

from footfall.action.features import describe
from footfall.action.fit import fit
from footfall.action.model import ActionModel
from footfall.action.options import DEFAULT
from footfall.action.ordinary import PEOPLE, ordinary_motion
from footfall.action.patches import BodyFramer
from footfall.action.spotter import Spotter
from footfall.pipeline.actions import describe_clip
from footfall.pipeline.clip_actor import locate_actor
from footfall.training.actions import ordinary_people

GESTURES = ("beckon", "flap", "wave")


@pytest.fixture(scope="module")
def filmed():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "benchmarks")
        from gestures import film_gesture

    def grey(gesture, actor):
        times, pictures = zip(*list(film_gesture(gesture, actor, 0))[::2], strict=True)
        return [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in pictures], np.array(times)

    return {(gesture, actor): grey(gesture, actor) for gesture in GESTURES for actor in range(3)}


@pytest.fixture(scope="module")
def motions(filmed):
    return {key: describe_clip(*clip, DEFAULT, key) for key, clip in filmed.items()}


@pytest.fixture(scope="module")
def model(motions):
    keys = [key for key in motions if key[1] < 2]
    return fit([motions[key] for key in keys], *zip(*keys, strict=True), ordinary=ordinary_people(DEFAULT.motion))


def test_someone_who_stands_before_shelves_is_found_whole_with_room_for_their_arms(filmed):
    frames, times = filmed["wave", 0]
    left, top, right, bottom = np.median(locate_actor(frames, times), axis=0)
    assert 130 < (left + right) / 2 < 190
    assert 40 < top < 85
    assert bottom > len(frames[0]) + 20


def test_the_actor_is_whoever_moves_and_not_a_larger_bystander(filmed):
    (frames, times), bystander = filmed["flap", 1], cv2.resize(filmed["beckon", 0][0][0][30:, 30:-30], (320, 168))
    boxes = locate_actor([np.hstack([bystander, frame]) for frame in frames], times)
    assert np.median(boxes[:, 0]) > 320


def test_a_mover_who_is_no_person_is_found_by_the_background():
    frames = [cv2.circle(np.full((120, 160), 170, np.uint8), (30 + 5 * n, 60), 6, 20, -1) for n in range(20)]
    boxes = locate_actor(frames, np.arange(20) / 10)
    assert boxes[2:-2, ::2].mean(axis=1) == pytest.approx(30 + 5 * np.arange(2, 18), abs=4)


def test_a_body_is_framed_larger_only_while_its_feet_are_hidden():
    whole, half = (BodyFramer().frame(0, (0, 100, 40, 200, feet)) for feet in (201, 270))
    assert (whole.tolist(), half.tolist()) == ([0, 100, 40, 200], [0, 100, 40, pytest.approx(235)])


def test_gestures_learnt_from_two_people_are_named_in_a_third(model, motions):
    assert tuple(one.label() for one in model.classify([motions[gesture, 2] for gesture in GESTURES])) == GESTURES


def test_other_ordinary_people_do_not_stand_out(model):
    others = [ordinary_motion(PEOPLE + seed, DEFAULT.motion) for seed in range(20)]
    assert not model.contrast.stands_out(others, model.of_windows.predict(others)[0].argmax(axis=1)).any()


def test_the_contrast_is_stored(model):
    stored = ActionModel.from_parts(*model.to_parts())
    assert np.array_equal(stored.contrast.ordinary, model.contrast.ordinary)


def test_a_walker_is_unknown_even_where_the_examples_are_too_varied_to_refuse_anything():
    keys = [(gesture, actor) for gesture in ("wave", "kick") for actor in range(2)]
    examples = [describe(*film(*key)[:2]) for key in keys]
    model = fit(examples, *zip(*keys, strict=True), ordinary=ordinary_people(DEFAULT.motion))
    model = replace(model, of_windows=replace(model.of_windows, novelty_threshold=np.inf))

    def spotted(model, gesture):
        spotter, (frames, times, boxes) = Spotter(model), film(gesture, 9)
        spans = [span for shot in zip(times, frames, boxes, strict=True) for span in spotter.push(*shot)]
        return {span.action for span in spans + spotter.flush()}

    assert (spotted(model, "walk"), spotted(model, "wave")) == ({"unknown"}, {"wave"})
    assert "unknown" not in spotted(replace(model, contrast=None), "walk")
    assert spotted(replace(model, min_confidence=1.0), "wave") == {"unknown"}


def test_a_model_of_one_clip_an_action_allows_for_other_people(motions):
    examples, ordinary = [motions[gesture, 0] for gesture in GESTURES], ordinary_people(DEFAULT.motion)
    plain, wide = (fit(examples, GESTURES, ordinary=some).of_windows for some in ([], ordinary))
    assert wide.novelty_threshold > plain.novelty_threshold
