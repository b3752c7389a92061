"""Stick figures that act, for tests that need no public data."""

import math

import cv2
import numpy as np

GESTURES = ("wave", "kick", "walk")


def film(gesture, actor=0, seconds=2.4, rate=25, zoom=1.0, facing=1):
    """Frames, their times and the figure's boxes. Each actor has their own size, place, tempo and shade."""
    random = np.random.default_rng(actor)
    height, home, tempo, phase, shade = random.uniform((55, 70, 0.9, 0, 20), (70, 90, 1.2, 6, 60))
    times, frames, boxes = np.arange(round(seconds * rate)) / rate, [], []
    for time in times:
        swing = math.sin(math.tau * tempo * time + phase)
        x = home + facing * (0.7 * height * (time - seconds / 2) if gesture == "walk" else 0)
        feet = 105 - (0.25 * height * abs(swing) if gesture == "hop" else 0)
        arms = (2.2 + 0.7 * swing, -0.2) if gesture == "wave" else (0.2, -0.2)
        legs = {"kick": (0.7 + 0.7 * swing, -0.1), "walk": (0.5 * swing, -0.5 * swing)}.get(gesture, (0.1, -0.1))
        picture = np.full((round(120 * zoom), round(160 * zoom)), 170, np.uint8)
        limbs = [(0.93, 0.45, 0, 0.15), *((0.78, 0.36, a, 0.06) for a in arms), *((0.5, 0.48, a, 0.09) for a in legs)]
        for joint, length, angle, girth in limbs:
            start = np.array([x, feet - joint * height])
            end = start + length * height * np.array([facing * math.sin(angle), math.cos(angle)])
            ends = [(16 * zoom * point).round().astype(int) for point in (start, end)]
            cv2.line(picture, *ends, shade, round(girth * height * zoom), cv2.LINE_AA, 4)
        frames.append(picture)
        boxes.append(zoom * np.array([x - 0.2 * height, feet - height, x + 0.2 * height, feet]))
    return frames, times, np.array(boxes)
