"""Training examples that are rendered, for the steep and straight-down views that photographs do not have."""

import math

import cv2
import numpy as np

from footfall.training.detector.collages import MOVING_SHARE, Collages, log_uniform
from footfall.training.detector.example import SIDE, TrainingImage
from footfall.types import Floats, Image
from footfall.video.synthetic import bodies
from footfall.video.synthetic.solids import OWNER, Canvas, Pinhole, flattened, placed

TEXTURE_SIDE, PATCH = 1024, 64
FLOOR_SIDE = 384
PERSONAL_SPACE = 0.42  # metres between two people's middles


class Renders:
    """Renders random scenes, whose people are drawn from `cast` different bodies."""

    def __init__(self, collages: Collages, cast: int) -> None:
        self._collages, self._random = collages, collages.random
        self._people = [bodies.person(self._random) for _ in range(cast)]
        self._props = [bodies.prop(self._random) for _ in range(cast // 3 + 1)]
        count = TEXTURE_SIDE // PATCH
        cloth = np.block([[[collages.cloth(PATCH)] for _ in range(count)] for _ in range(count)]).astype(np.float32)
        detail = cloth - cv2.blur(cloth, (17, 17))
        self._texture = detail / np.sqrt(cv2.blur(detail**2, (33, 33)) + 30) * np.float32(0.6)

    def scene(self) -> TrainingImage:
        """Return a crowd among props, from a random camera in random light."""
        random, camera = self._random, self._camera()
        sun = np.array([random.gauss(0, 0.8), random.gauss(0, 0.8), random.uniform(0.5, 1.5)])
        light = sun / np.linalg.norm(sun), random.uniform(0.3, 0.8), self._texture
        people, props = self._crowd(camera), self._place_props(camera)
        canvas = Canvas(camera, self._floor(camera), len(people) + 1)
        still, moving = list[Floats](), list[Floats]()
        for owner, (solids, _) in enumerate(people, 1):
            solids[:, OWNER] = owner
            (moving if random.random() < MOVING_SHARE + 0.1 else still).append(solids)
        for solids in props:
            (moving if random.random() < 0.5 else still).append(solids)

        darkness = random.choice([0, 0.15, 0.3, 0.6]) * random.uniform(0.5, 1)
        softness = int(log_uniform(random, 1, 21))
        layers = []
        for group in (still, moving):
            if group:
                _shade(canvas, flattened(np.concatenate(group), sun), darkness, softness, self._texture)
                canvas.draw(np.concatenate(group), *light)
            layers.append(canvas.picture.copy())
        if random.random() < 0.35 and (gone := self._crowd(camera)[: random.choice([1, 2, 9])]):
            ghosts = Canvas(camera, layers[0].copy())  # people whom the background model has wholly or partly learnt
            ghosts.draw(np.concatenate([solids for solids, _ in gone]), *light)
            share = min(random.uniform(0.3, 1.3), 1)
            layers[0] = cv2.addWeighted(ghosts.picture, share, layers[0], 1 - share, 0)

        example = TrainingImage(layers[1], layers[0])
        for owner, (solids, place) in enumerate(people, 1):
            seen = (canvas.owner == owner).view(np.uint8)
            if area := cv2.countNonZero(seen):
                left, top, width, height = cv2.boundingRect(seen)
                inside = (np.abs(camera.project(solids[:, :3]) - SIDE / 2) < SIDE / 2).all(1).mean()
                box, feet = np.array([left, top, left + width, top + height], float), camera.project(np.r_[place, 0])
                example.add(box, feet, area / canvas.areas[owner] * math.sqrt(inside))
        return example

    def _camera(self) -> Pinhole:
        random = self._random
        pitch = random.uniform(*random.choice([(62, 90), (62, 90), (45, 80), (25, 60), (8, 35)]))
        roll = random.uniform(0, 360) if pitch > 55 and random.random() < 0.6 else random.gauss(0, 5)
        pixels_per_metre = log_uniform(random, *((32, 140) if pitch > 60 else (20, 120)))
        distance = max(log_uniform(random, 1.7, 12), 150 / pixels_per_metre)
        return Pinhole.aimed(math.radians(pitch), math.radians(roll), distance, pixels_per_metre * distance, SIDE)

    def _random_place(self, camera: Pinhole) -> Floats | None:
        """Return a random place on the ground, or None if someone there would be tiny or against the lens."""
        x, y, w = camera.ground_matrix(0.9) @ [*(self._random.uniform(-10, SIDE + 10) for _ in range(2)), 1]
        place = np.array([x / w, y / w, 0.9])
        depth = (place - camera.position) @ camera.rotation[2]
        return place[:2] if w > 0 and 1.3 < depth < camera.focal / 14 else None

    def _crowd(self, camera: Pinhole) -> list[tuple[Floats, Floats]]:
        """Return each person's solids and place."""
        random, people = self._random, list[tuple[Floats, Floats]]()
        flow, huddle = random.uniform(0, math.tau), random.choice([0.2, 0.5, 0.8])
        for _ in range(random.choice([0, 2, 4, 6, 8, 10, 14, 18, 24])):
            place = self._random_place(camera)
            if people and random.random() < huddle:
                angle, apart = random.uniform(0, math.tau), random.uniform(PERSONAL_SPACE, 0.9)
                place = random.choice(people)[1] + apart * np.array([math.cos(angle), math.sin(angle)])
            if place is not None and all(math.dist(place, other) >= PERSONAL_SPACE for _, other in people):
                heading = random.choice([random.gauss(flow, 0.3), random.uniform(0, math.tau)])
                stature = random.uniform(0.88, 1.08) if random.random() < 0.93 else random.uniform(0.6, 0.85)
                people.append((placed(random.choice(self._people), place[0], place[1], heading, stature), place))
        return people

    def _place_props(self, camera: Pinhole) -> list[Floats]:
        places = [self._random_place(camera) for _ in range(self._random.choice([0, 0, 1, 1, 2, 4]))]
        return [
            placed(self._random.choice(self._props), place[0], place[1], self._random.uniform(0, math.tau))
            for place in places
            if place is not None
        ]

    def floor(self) -> Image:
        """Return an empty floor, from a random camera."""
        return self._floor(self._camera())

    def _floor(self, camera: Pinhole) -> Image:
        random, backdrop = self._random, self._collages.backdrop()
        if random.random() < 0.4:
            return backdrop
        grey, contrast = random.uniform(40, 235), log_uniform(random, 0.05, 0.8)
        tint = [(1 - contrast) * grey * random.uniform(0.88, 1.1) for _ in range(3)]
        floor = cv2.transform(self._collages.backdrop(FLOOR_SIDE), np.column_stack([contrast * np.eye(3), tint]))
        if random.random() < 0.6:
            step, joint = random.choice([12, 16, 24, 32, 48, 96]), grey * random.uniform(0.5, 1.2)
            floor[::step] = floor[:, :: step * random.choice([1, 1, 2, 8])] = min(joint, 255)
        turn = np.vstack([cv2.getRotationMatrix2D((0, 0), random.uniform(0, 90), random.uniform(25, 70)), [0, 0, 1]])
        matrix, flags = turn @ camera.ground_matrix(), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        matrix[:2] += FLOOR_SIDE / 2 * matrix[2]
        picture = cv2.warpPerspective(floor, matrix, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_WRAP)
        across, down, constant = matrix[2]
        nearness = across * np.arange(SIDE) + down * np.arange(SIDE)[:, None] + constant
        return cv2.copyTo(backdrop, (nearness < random.uniform(0.2, 0.6) * nearness.max()).view(np.uint8), picture)


def _shade(canvas: Canvas, shadows: Floats, darkness: float, softness: int, texture: Floats) -> None:
    if darkness:
        shadows[:, OWNER] = 0
        cast = Canvas(canvas.camera, np.zeros_like(canvas.picture))
        cast.draw(shadows, np.zeros(3), 0.0, texture)
        shade = cv2.blur((cast.depth < canvas.depth) * np.uint8(255 * darkness), (softness, softness))
        cv2.multiply(canvas.picture, cv2.cvtColor(255 - shade, cv2.COLOR_GRAY2RGB), canvas.picture, 1 / 255)
