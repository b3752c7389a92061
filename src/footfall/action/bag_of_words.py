"""Describe a clip by its small pieces of motion, wherever they fall on the grid (VLAD; Jégou et al. 2010).

A piece is 2×2 cells over three frames. Training clusters pieces into words, and a clip is the sum, for each word, of
how its pieces differ from that word.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from footfall.action.motion import ACROSS_BOUNDARIES, DOWN_BOUNDARIES, EDGES, EFFORT, FLOW, MOVING_EDGES, Motion
from footfall.action.pca import learn_projection, project
from footfall.action.statistics import rooted
from footfall.types import Floats, Ints

KINDS = {"boundaries": (ACROSS_BOUNDARIES, DOWN_BOUNDARIES), "edges": (MOVING_EDGES,), "limbs": (FLOW, EDGES)}
WORDS, DIMENSIONS = 32, 20
STEPS_S = {"words": 0.1, "phrases": 0.2}  # between a piece's three times
PLACE_WEIGHTS = (0.6, 0.7, 0.15)  # of a piece's time, row and column, against a spread of 1 in its looks
SHARPNESS = 10.0  # of the sharing of a piece among words
MAX_FRAMES, SAMPLED_FRAMES, SAMPLES, ROUNDS = 400, 24, 8000, 10


def learn_words(motions: Sequence[Motion], kind: str, step_s: float) -> dict[str, Floats]:
    random, drawn = np.random.default_rng(0), []
    for motion in motions:
        looks, places, weights = _pieces(motion, kind, step_s, SAMPLED_FRAMES)
        chosen = random.choice(len(looks), -(-SAMPLES // len(motions)), p=weights / weights.sum(dtype=float))
        drawn.append((looks[chosen], places[chosen]))
    looks, places = map(np.concatenate, zip(*drawn, strict=True))
    projection = learn_projection(looks, DIMENSIONS)
    points = np.hstack([project(looks, projection), places])
    words = points[random.choice(len(points), WORDS, replace=False)]
    for _ in range(ROUNDS):
        members = np.eye(WORDS, dtype=np.float32)[_nearness(points, words).argmax(axis=1)]
        words = (members.T @ points + words) / (members.sum(axis=0)[:, None] + 1)
    return {**projection, "words": words}


def encode(motion: Motion, kind: str, step_s: float, learnt: Mapping[str, Floats]) -> Floats:
    looks, places, weights = _pieces(motion, kind, step_s, MAX_FRAMES)
    points, words = np.hstack([project(looks, learnt), places]), learnt["words"]
    nearness = SHARPNESS * _nearness(points, words)
    shares = np.exp(np.maximum(nearness - nearness.max(axis=1, keepdims=True), -20))  # never subnormal, which is slow
    shares *= (weights / shares.sum(axis=1))[:, None]
    residuals = (shares.T @ points - shares.sum(axis=0)[:, None] * words).ravel()
    return np.sign(residuals) * np.sqrt(np.abs(residuals) / (np.abs(residuals).sum() + 1e-12))


def _nearness(points: Floats, words: Floats) -> Floats:
    """Minus the squared distance, up to a constant for each point."""
    return 2 * points @ words.T - (words**2).sum(axis=1)


def _pieces(motion: Motion, kind: str, step_s: float, most_frames: int) -> tuple[Floats, Floats, Floats]:
    """The looks, the place and the weight of each piece."""
    frames, cells = motion.neighbours(step_s, most_frames), motion.cells
    if step_s > STEPS_S["words"]:  # or the frames between would count for nothing
        earlier, _, later = motion.neighbours(step_s / 2, len(motion)).T
        cells = (cells[earlier] + 2 * cells + cells[later]) / 4
    looks = np.concatenate([rooted(_blocks(cells[..., planes], frames), 0.1) for planes in KINDS[kind]], axis=-1)
    weights = np.sqrt(_blocks(cells[..., EFFORT, None], frames).sum(axis=-1)) + 1e-4
    axes = [
        np.linspace(-reach, reach, size, dtype=np.float32)
        for reach, size in zip(PLACE_WEIGHTS, weights.shape, strict=True)
    ]
    places = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    return looks.reshape(weights.size, -1), places.reshape(-1, 3), weights.ravel()


def _blocks(cells: Floats, frames: Ints) -> Floats:
    squares = np.concatenate([cells[:, :-1, :-1], cells[:, :-1, 1:], cells[:, 1:, :-1], cells[:, 1:, 1:]], axis=-1)
    return np.concatenate([squares[rows] for rows in frames.T], axis=-1)
