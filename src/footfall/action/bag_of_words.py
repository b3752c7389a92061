"""Describe a clip by its small cuboids of motion, wherever they fall on the grid (VLAD; Jégou et al. 2010).

A cuboid is 2×2 cells over three frames. Training clusters cuboids into words by k-means, and a clip is the sum, for
each word, of how its cuboids differ from that word.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from footfall.action.motion import ACROSS_BOUNDARIES, DOWN_BOUNDARIES, EDGES, ENERGY, FLOW, MOVING_EDGES, Motion
from footfall.action.statistics import learn_projection, project, root_shares
from footfall.types import Floats, Ints

KINDS = {"boundaries": (ACROSS_BOUNDARIES, DOWN_BOUNDARIES), "edges": (MOVING_EDGES,), "limbs": (FLOW, EDGES)}
WORDS, DIMENSIONS = 32, 20
STEPS_S = {"words": 0.1, "phrases": 0.2}  # between a cuboid's three times
PLACE_WEIGHTS = (0.6, 0.7, 0.15)  # of a cuboid's time, row and column, against a spread of 1 in its appearance
INVERSE_TEMPERATURE = 10.0  # of the softmax that shares a cuboid among words
MAX_FRAMES, SAMPLED_FRAMES, SAMPLES, ROUNDS = 400, 24, 8000, 10


def learn_words(motions: Sequence[Motion], kind: str, step_s: float) -> dict[str, Floats]:
    """Cluster a sample of the clips' cuboids. Return the PCA projection, and the cluster centres as `words`."""
    random, drawn = np.random.default_rng(0), []
    for motion in motions:
        appearance, places, weights = _cuboids(motion, kind, step_s, SAMPLED_FRAMES)
        chosen = random.choice(len(appearance), -(-SAMPLES // len(motions)), p=weights / weights.sum(dtype=float))
        drawn.append((appearance[chosen], places[chosen]))
    appearance, places = map(np.concatenate, zip(*drawn, strict=True))
    projection = learn_projection(appearance, DIMENSIONS)
    points = np.hstack([project(appearance, projection), places])
    words = points[random.choice(len(points), WORDS, replace=False)]
    for _ in range(ROUNDS):
        members = np.eye(WORDS, dtype=np.float32)[_nearness(points, words).argmax(axis=1)]
        words = (members.T @ points + words) / (members.sum(axis=0)[:, None] + 1)
    return {**projection, "words": words}


def encode(motion: Motion, kind: str, step_s: float, learnt: Mapping[str, Floats]) -> Floats:
    """Return the clip's VLAD vector, of unit length. `learnt` is what `learn_words` returned."""
    appearance, places, weights = _cuboids(motion, kind, step_s, MAX_FRAMES)
    points, words = np.hstack([project(appearance, learnt), places]), learnt["words"]
    nearness = INVERSE_TEMPERATURE * _nearness(points, words)
    shares = np.exp(np.maximum(nearness - nearness.max(axis=1, keepdims=True), -20))  # never subnormal, which is slow
    shares *= (weights / shares.sum(axis=1))[:, None]
    residuals = (shares.T @ points - shares.sum(axis=0)[:, None] * words).ravel()
    return np.sign(residuals) * np.sqrt(np.abs(residuals) / (np.abs(residuals).sum() + 1e-12))


def _nearness(points: Floats, words: Floats) -> Floats:
    """Return minus the squared distance from each point to each word, up to a constant for each point."""
    return 2 * points @ words.T - (words**2).sum(axis=1)


def _cuboids(motion: Motion, kind: str, step_s: float, max_frames: int) -> tuple[Floats, Floats, Floats]:
    """Return the appearance, the place and the weight of each cuboid."""
    frames, cells = motion.neighbours(step_s, max_frames), motion.cells
    if step_s > STEPS_S["words"]:  # or the frames between would count for nothing
        earlier, _, later = motion.neighbours(step_s / 2, len(motion)).T
        cells = (cells[earlier] + 2 * cells + cells[later]) / 4
    histograms = [root_shares(_blocks(cells[..., planes], frames), 0.1) for planes in KINDS[kind]]
    appearance = np.concatenate(histograms, axis=-1)
    weights = np.sqrt(_blocks(cells[..., ENERGY, None], frames).sum(axis=-1)) + 1e-4
    axes = [np.linspace(-end, end, n, dtype=np.float32) for end, n in zip(PLACE_WEIGHTS, weights.shape, strict=True)]
    places = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    return appearance.reshape(weights.size, -1), places.reshape(-1, 3), weights.ravel()


def _blocks(cells: Floats, frames: Ints) -> Floats:
    squares = np.concatenate([cells[:, :-1, :-1], cells[:, :-1, 1:], cells[:, 1:, :-1], cells[:, 1:, 1:]], axis=-1)
    return np.concatenate([squares[rows] for rows in frames.T], axis=-1)
