"""Each compiled kernel of the action recogniser against a naive twin, and the arithmetic around them."""

import math

import cv2
import numpy as np
import pytest

from footfall.action import histograms, motion, shake
from footfall.action.channels import distances
from footfall.action.options import PAPER_STATISTICS
from footfall.action.patches import HEIGHT, WIDTH
from footfall.action.statistics import pooled
from footfall.action.svm import fit_one_vs_rest


def smooth_noise(seed, *shape, gain=1.0):
    noise = np.random.default_rng(seed).normal(0, gain, (*shape, HEIGHT, WIDTH)).astype(np.float32)
    return np.array([cv2.GaussianBlur(plane, (0, 0), 1.5) for plane in noise.reshape(-1, HEIGHT, WIDTH)]).reshape(
        noise.shape
    )


def naive_histogram(across, down, weight):
    """Each vector is shared between the two directions either side of it, by the law of sines."""
    sector, rest = np.divmod(np.arctan2(down, across).astype(float) % math.tau, math.pi / 4)
    length, result = weight * np.hypot(across, down) / math.sin(math.pi / 4), np.zeros((motion.ROWS, motion.COLUMNS, 8))
    for y in range(1, HEIGHT - 1):
        for x in range(1, WIDTH - 1):
            cell = result[y * motion.ROWS // HEIGHT, x * motion.COLUMNS // WIDTH]
            cell[int(sector[y, x]) % 8] += length[y, x] * math.sin(math.pi / 4 - rest[y, x])
            cell[int(sector[y, x] + 1) % 8] += length[y, x] * math.sin(rest[y, x])
    return result


def slopes(picture):
    return cv2.Sobel(picture, -1, 1, 0) / 8, cv2.Sobel(picture, -1, 0, 1) / 8


@pytest.fixture(scope="module")
def step():
    return (
        smooth_noise(0, gain=100),
        smooth_noise(1, 2, gain=5),
        smooth_noise(2, gain=5).clip(0, 1),
        np.float32([0.3, -0.2]),
    )


def test_cell_histograms_match_their_naive_twin(step):
    patch, flow, foreground, trunk = step
    damping, energy = (np.hypot(*slopes(patch)) + histograms.FAINT_EDGE) ** -0.5, foreground * np.hypot(*flow)
    edges = [naive_histogram(*slopes(patch), weight) for weight in (damping, damping * energy)]
    expected = [
        naive_histogram(flow[0] - trunk[0], flow[1] - trunk[1], foreground),
        *(naive_histogram(*slopes(part), foreground) for part in flow),
        *(both[..., :4] + both[..., 4:] for both in edges),
        naive_histogram(energy, 0 * energy, 1)[..., :1],
    ]
    assert histograms.cell_histograms(*step) == pytest.approx(np.concatenate(expected, axis=-1), abs=1e-3)


def test_mirrored_features_are_those_of_the_mirrored_picture(step):
    def features(patch, flow, foreground, trunk):
        # Symmetric seeds: the grid of particles starts at the left.
        steps = histograms.step_histograms(
            flow[None, :, :, : WIDTH - 1].copy(), trunk[None], patch[:, 1:] * 0 + 1, 4.0, 0.0
        )
        return motion.Motion(
            np.zeros(1), steps, histograms.cell_histograms(patch, flow, foreground, trunk)[None], trunk[None]
        )

    patch, flow, foreground, trunk = step
    flip = np.float32([-1, 1])
    flipped = [part[..., ::-1].copy() for part in (patch, flow * flip[:, None, None], foreground)]
    expected, mirrored = features(*flipped, trunk * flip), features(*step).mirrored()
    assert mirrored.cells == pytest.approx(expected.cells, abs=1e-3)
    assert mirrored.velocity == pytest.approx(expected.velocity)
    assert np.corrcoef(mirrored.directions[0], expected.directions[0])[0, 1] > 0.8


@pytest.mark.parametrize(("turn", "shortest"), [(math.pi, 0.0), (1.0, 0.0), (1.0, 2.0)])
def test_particles_match_their_naive_twin(turn, shortest):
    flows, seeds = smooth_noise(3, 4, 2, gain=6), smooth_noise(4, gain=5)
    drifts, expected = np.float32([[0.5, 0], [0.4, 0.1], [0, 0], [0.2, 0]]), np.zeros((4, 32))
    for y, x in histograms.STRIDE * np.argwhere(seeds[:: histograms.STRIDE, :: histograms.STRIDE] > 0.5):
        place, path = complex(x, y), []
        for flow, drift in zip(flows, drifts, strict=True):
            if not (0 <= round(place.real) < WIDTH and 0 <= round(place.imag) < HEIGHT):
                break
            move = complex(*flow[:, round(place.imag), round(place.real)])
            step = move + complex(*drift)
            if path and min(abs(step), abs(path[-1])) > histograms.MIN_STEP and abs(np.angle(step / path[-1])) > turn:
                break
            place, path = place + move, [*path, step]
        for frame, step in enumerate(path if abs(sum(path)) >= shortest else []):
            expected[frame, round(np.angle(step) * 32 / math.tau) % 32] += abs(step)
    assert expected[-1].any()
    assert histograms.step_histograms(flows, drifts, seeds, turn, shortest) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("shift", [(0, 0), (0.4, -0.3), (-1.2, 0.8)])
def test_camera_shift_matches_a_search_and_ignores_the_body(shift):
    def moved(picture, by):
        return cv2.warpAffine(picture, np.column_stack([np.eye(2), by]), (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)

    before = smooth_noise(5, gain=150)
    after = moved(before, shift)
    trials = [(x / 10, y / 10) for x in range(-15, 16) for y in range(-15, 16)]
    searched = min(trials, key=lambda by: np.abs(moved(before, by) - after).sum())
    after[5:50, 14:34] = moved(before, (4, 0))[5:50, 14:34]
    assert shake.camera_shift(before, after) == pytest.approx(searched, abs=0.15)


@pytest.mark.parametrize("cost", [0.5, 50])
def test_the_svm_matches_projected_gradient_descent(cost):
    random = np.random.default_rng(6)
    classes = np.arange(24) % 3
    points = random.normal(size=(24, 5)) + classes[:, None]
    gram = np.exp(-((points[:, None] - points) ** 2).sum(axis=-1) / 5) + 0.1
    signs, sizes = np.where(classes[:, None] == np.arange(3), 1, -1), np.zeros((24, 3))
    for _ in range(5000):
        sizes = (sizes + (1 - signs * (gram @ (signs * sizes))) / np.linalg.norm(gram, 2)).clip(0, cost)
    assert gram @ fit_one_vs_rest(gram, classes, 3, cost) == pytest.approx(gram @ (signs * sizes), abs=0.03)


def test_distances_between_sets_match_their_naive_twin():
    random = np.random.default_rng(7)
    these, those = random.random((3, 4, 6)), random.random((5, 2, 6))
    for (i, j), found in np.ndenumerate(distances(these, those)):
        squares = ((these[i, :, None, 1:] - those[j, :, 1:]) ** 2).sum(axis=-1)
        assert found == pytest.approx((these[i, :, 0] @ squares.min(axis=1) + those[j, :, 0] @ squares.min(axis=0)) / 2)


def test_the_papers_statistics():
    ramp = np.arange(6.0)[:, None] * np.ones(32)
    assert [pooled(ramp, name)[0] for name in PAPER_STATISTICS] == pytest.approx([5, 2.5, ramp.std(), 0.5, 2.5, 4.5])
    assert [sum(len(pooled(ramp, name, cuts)) for name in PAPER_STATISTICS) for cuts in (1, 3)] == [192, 576]
