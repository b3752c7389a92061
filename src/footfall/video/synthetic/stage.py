"""The empty shop front, and its zones."""

from collections.abc import Sequence

import cv2
import numpy as np

from footfall.scene.zones import Scene, Zone
from footfall.types import Image

Box = tuple[int, int, int, int]  # left, top, right, bottom

WIDTH, HEIGHT = 640, 360
THRESHOLD_ROW = 200  # where the front meets the floor
DOOR = (390, 30, 570, THRESHOLD_ROW)
DISPLAY = (50, 60, 330, 180)

SCENE = Scene(
    zones=(
        Zone("entrance", "entrance", ((390, 100), (570, 100), (570, 200), (390, 200))),
        Zone("window", "window", ((50, 202), (330, 202), (340, 250), (40, 250))),
    ),
    size=(WIDTH, HEIGHT),
)


def person_height(foot_row: float) -> float:
    """Return the height in pixels of someone whose feet are on this row of the picture."""
    return 28 + 0.3 * foot_row


def backdrop(width: int = WIDTH, doors: Sequence[Box] = (DOOR,)) -> Image:
    """Return the empty shop front as a BGR picture."""
    random = np.random.default_rng(1)
    picture = np.full((HEIGHT, width, 3), (168, 180, 190), np.uint8)
    for row in range(8, THRESHOLD_ROW, 16):
        cv2.line(picture, (0, row), (width, row), (150, 162, 174))
    picture[THRESHOLD_ROW:] = (158, 160, 162)
    for column in range(-400, width + 400, 48):
        far, near = (column, THRESHOLD_ROW), (round(width / 2 + (column - width / 2) * 1.55), HEIGHT)
        cv2.line(picture, far, near, (136, 138, 140), 1, cv2.LINE_AA)
    for row in (200, 220, 243, 269, 298, 331):
        cv2.line(picture, (0, row), (width, row), (136, 138, 140))

    for (left, top, right, bottom), shelves in ((DISPLAY, (112, 166)), *((door, (68, 104)) for door in doors)):
        cv2.rectangle(picture, (left, top), (right, bottom), (205, 226, 238), -1)
        for shelf in shelves:
            cv2.line(picture, (left, shelf), (right, shelf), (90, 120, 150), 2)
            for x in range(left + 8, right - 16, 21):
                colour = random.integers(110, 235, 3).tolist()
                cv2.rectangle(picture, (x, shelf - int(random.integers(12, 30))), (x + 13, shelf - 2), colour, -1)
        cv2.rectangle(picture, (left, top), (right, bottom), (84, 78, 74), 3)
    for left, _, right, _ in doors:
        picture[112 : THRESHOLD_ROW + 2, left + 2 : right - 1] = (170, 200, 220)
    cv2.rectangle(picture, (50, 16), (330, 48), (96, 72, 40), -1)
    cv2.putText(picture, "CORNER SHOP", (92, 41), cv2.FONT_HERSHEY_DUPLEX, 0.9, (235, 240, 240), 1, cv2.LINE_AA)
    grain = cv2.GaussianBlur(random.normal(0, 7, (HEIGHT, width)), (0, 0), 1.5)
    return np.asarray((picture + grain[..., None]).clip(0, 255), np.uint8)
