"""The kernels of detection and of the ray caster, each against a slow, plain version of itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.generators import random_boxes, randoms

from footfall.boxes import areas, crop, iou, means_within, shared_areas
from footfall.detection import appearance, background, motion_gate, proposals
from footfall.detection.calibration import ScoreCalibration
from footfall.detection.contract import BOX_UNIT, MIN_SIZE
from footfall.detection.parameters import DETECTION as DEFAULTS
from footfall.detection.person_network import decode_map
from footfall.detection.proposals import Proposals
from footfall.video.synthetic import solids


def random_frame(random, height=48, width=64):
    return random.integers(0, 256, (height, width), np.uint8), random.integers(
        90, 170, (2, height // 2, width // 2), np.uint8
    )


@given(randoms)
def test_nms(random):
    boxes, scores, kept = random_boxes(random, 30), random.uniform(0, 1, 30), []
    cover = shared_areas(boxes, boxes) / np.minimum.outer(areas(boxes), areas(boxes))
    part = (cover > DEFAULTS.part_cover) & (scores[:, None] < DEFAULTS.part_score * scores)
    same = part | (iou(boxes, boxes) > DEFAULTS.nms_iou)
    for index in np.argsort(-scores):
        if not same[index, kept].any():
            kept.append(index)
    assert proposals.nms(boxes, scores).tolist() == kept


@given(randoms)
def test_decode_map(random):
    raw = random.normal(0.4, 0.5, (7, 5, 6)).astype(np.float32)
    middles, cells = (np.argwhere(np.ones((5, 6)))[:, ::-1] + 0.5) * 8, raw.reshape(7, -1).T.astype(float)
    near, far = middles - cells[:, 1:3] * 8 * BOX_UNIT, middles + cells[:, 3:5] * 8 * BOX_UNIT
    side = (far - near).max(axis=1)
    expected = np.column_stack([near, far, (near + far) / 2 + cells[:, 5:] * side[:, None], cells[:, 0]])
    wanted = (cells[:, 0] >= 0.2) & (side >= MIN_SIZE) & ((far - near).min(axis=1) > 1)
    np.testing.assert_allclose(decode_map(raw, 8, 0.2), expected[wanted], atol=1e-4)


@given(randoms)
def test_measure_light_recovers_the_light_whatever_the_people_wear(random):
    scene, gain, offset = (
        random.uniform(60, 180, (240, 320)).astype(np.float32),
        random.uniform(0.8, 1.2),
        random.uniform(-20, 20),
    )
    luma, people = (gain * scene + offset).round().astype(np.uint8), np.zeros((240, 320), np.uint8)
    last = luma + np.uint8(3)
    luma[:, :100], people[:, :100] = 0, 1
    found_gain, found_offset, noise = background.measure_light(luma, last, scene, people)
    np.testing.assert_allclose(found_gain * scene + found_offset, gain * scene + offset, atol=3)
    assert noise == 3


@given(randoms)
def test_compare_and_learn(random):
    (luma, chroma), (scene, scene_chroma) = (
        random_frame(random),
        (one.astype(np.float32) for one in random_frame(random)),
    )
    motion, people = random.integers(0, 2, (2, *luma.shape), np.uint8)
    still, rates = random.uniform(0, 4, luma.shape).astype(np.float32), np.float32([0.5, 0.1, 0.01])
    lit, new_still = (1.1 * scene - 4).clip(0, 255), np.where(motion, 0, still + 0.25)
    rate = np.select([people > 0, new_still >= 2], [0.01, 0.5], 0.1)
    levels = np.abs(luma - lit) + np.kron(np.abs(chroma - scene_chroma).sum(0), np.ones((2, 2)))
    expected = lit + rate * (luma - lit), scene_chroma + rate[::2, ::2] * (chroma - scene_chroma), new_still
    found = background.compare_and_learn(
        luma, chroma, motion, people, scene, scene_chroma, still, 1.1, -4.0, 0.25, rates, 2.0
    )
    np.testing.assert_allclose(found, levels.clip(0, 255), atol=1.001)
    for updated, wanted in zip((scene, scene_chroma, still), expected, strict=True):
        np.testing.assert_allclose(updated, wanted, atol=1e-3)


def sampled(start, end, shares, length):
    return (start + (end - start) * shares).astype(int).clip(0, length - 1)


@given(randoms)
def test_appearance_features(random):
    (luma, chroma), change, (box,) = (
        random_frame(random),
        random.integers(0, 256, (24, 32), np.uint8),
        random_boxes(random, 1),
    )
    count, bins = appearance.SAMPLES, appearance.BINS
    off_centre = (np.arange(count // 2) + 0.5) / (count // 2) - 0.5
    rows = sampled(box[1], box[3], 0.04 + 0.92 * (np.arange(count) + 0.5) / count, 48)[:, None]
    columns = sampled(box[0], box[2], 0.5 + 0.8 * off_centre, 64)
    weights = (1 - 3.2 * off_centre**2) ** 2 * (change[rows // 2, columns // 2] + float(appearance.STILL_WEIGHT))
    colours = 0.5 + (chroma[:, rows // 2, columns // 2] - 128.0) / (2 * appearance.CHROMA_RANGE)
    levels = np.stack([(luma[rows, columns].astype(float) ** 0.5 - 4) / 11.3, *colours]).clip(0, 0.999) * (bins - 1)
    votes = (1 - np.abs(levels[..., None] - np.arange(bins))).clip(0) * weights[..., None]
    counts = votes.reshape(3, appearance.BANDS, -1, bins).sum(2).swapaxes(0, 1)
    expected = np.sqrt(2 * counts / counts.sum(-1, keepdims=True)).ravel()
    np.testing.assert_allclose(appearance.appearance_features(luma, chroma, change, box[None])[0], expected, atol=1e-6)


@given(randoms)
def test_motion_shares(random):
    luma, earlier, (box,), count = (
        random_frame(random)[0],
        random_frame(random)[0],
        random_boxes(random, 1),
        appearance.SAMPLES,
    )
    down, across = np.arange(-count // 3, 2 * count + count // 3), np.arange(-count // 2, count + count // 2)
    rows = sampled(box[1], box[3], (down + 0.5) / (2 * count), 46)[:, None] + 1
    columns = sampled(box[0], box[2], (across + 0.5) / count, 62) + 1
    was = earlier.astype(int)
    contrast = np.max([np.abs(np.roll(was, step, axis) - was) for step in (-1, 1) for axis in (0, 1)], axis=0)
    moved = (np.abs(luma - was) > 9 + appearance.EDGE_TOLERANCE * contrast)[rows, columns]
    inside = ((down >= 0) & (down < 2 * count))[:, None] & (across >= 0) & (across < count)
    assert appearance.motion_shares(luma, earlier, box[None], 9)[0] == pytest.approx(
        moved[inside].mean() - moved[~inside].mean()
    )


@given(randoms, st.sampled_from([solids.CAPSULE, solids.BOX]))
def test_cast_rays_against_marching_along_each_ray(random, shape):
    camera = solids.Pinhole.aimed(random.uniform(0.2, 1.5), random.uniform(0, 6), 3.0, 30.0, 20)
    axes = np.linalg.qr(random.normal(size=(3, 3)))[0] * random.uniform(0.2, 0.5, (3, 1))
    centre, straight = np.array([0, 0, 0.9]), random.uniform(0, 1.5) if shape == solids.CAPSULE else 0
    canvas = solids.Canvas(camera, np.zeros((20, 20, 3), np.uint8), 2)
    row = [*centre, *axes.ravel(), straight, shape, 200, 100, 50, 0, 0, 1, 0, 1]
    canvas.draw(np.array([row]), np.array([0, 0, 1.0]), 0.5, np.zeros((4, 4, 3), np.float32))

    rays = np.dstack([*(np.mgrid[:20, :20][::-1] - 9.5) / 30, np.ones((20, 20))]) @ camera.rotation
    depths = np.linspace(1, 5, 801)
    own = (camera.position - centre + rays[:, :, None] * depths[:, None]) @ np.linalg.inv(axes)
    own[..., 2] -= own[..., 2].clip(-straight, straight)
    within = np.linalg.norm(own, np.inf if shape == solids.BOX else 2, axis=-1) <= 1
    hit = within.any(-1)
    assert np.count_nonzero(hit != (canvas.owner == 1)) <= 2  # a ray may graze it between two steps
    np.testing.assert_allclose(canvas.depth[hit], depths[within.argmax(-1)][hit], atol=0.006)
    assert canvas.areas[1] == np.count_nonzero(canvas.picture[..., 0] >= 100) == np.count_nonzero(canvas.owner)


@pytest.mark.parametrize(("usual", "sign"), [(0.55, 1), (0.76, 0), (0.95, -1)])
def test_scores_rise_where_the_network_is_never_sure_and_keep_their_order(usual, sign):
    calibration, scores = ScoreCalibration(DEFAULTS), np.array([0.2, 0.45, 0.9])
    calibration.learn(np.full(100, usual))
    corrected = calibration.corrected(Proposals.upright(np.ones((3, 4)), scores)).scores
    assert np.sign((corrected - scores).round(6)).tolist() == [sign] * 3
    assert np.abs(corrected - scores).max() < 0.11


@given(randoms)
def test_shared_areas(random):
    first, second = random_boxes(random, 4).round() + 5, random_boxes(random, 3).round() + 5
    pixels = [
        [{(x, y) for x in range(a, c) for y in range(b, d)} for a, b, c, d in one.astype(int)]
        for one in (first, second)
    ]
    assert shared_areas(first, second).tolist() == [[len(one & other) for other in pixels[1]] for one in pixels[0]]


@given(randoms)
def test_means_within_and_any_within(random):
    plane, boxes = random.integers(0, 256, (30, 25), np.uint8), random_boxes(random, 10)
    np.testing.assert_allclose(means_within(plane, boxes), [crop(plane, box).mean() for box in boxes])
    cells = (plane > 253).view(np.uint8)
    touched = [cells[b : d + 1, a : c + 1].any() for a, b, c, d in boxes.clip(0).astype(int)]
    assert motion_gate.any_within(cells, boxes).tolist() == touched


@given(randoms)
def test_merge_overlapping(random):
    boxes = random_boxes(random, 8, 20) + np.tile(random.uniform(0, 30, (8, 2)), 2)
    expected = boxes
    while len(pairs := np.argwhere(np.triu(shared_areas(expected, expected), 1))):
        pair = expected[pairs[0]]
        expected = np.vstack([np.delete(expected, pairs[0], 0), [*pair[:, :2].min(0), *pair[:, 2:].max(0)]])
    assert sorted(motion_gate.merge_overlapping(boxes).tolist()) == sorted(expected.tolist())
