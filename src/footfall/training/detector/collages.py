"""Training examples made of photographs: crops, and people and things cut out of one and pasted on another."""

import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from footfall.training.detector.example import IGNORED_WEIGHT, MIN_VISIBLE, SIDE, TrainingImage
from footfall.training.detector.photos import CROWD, MAX_OUTLINES, PERSON, THING, Photo
from footfall.types import Floats, Image

PARTLY_LABELLED_SHARE, PARTLY_LABELLED_WEIGHT = 0.27, 0.5
HEIGHTS = (32, 235)  # pixels, of the person whom a crop is made round
MOVING_SHARE = 0.8  # of the people in a view that has any change
DOOR_SHARE = 0.1


def log_uniform(random: Random, low: float, high: float) -> float:
    return low * (high / low) ** random.random()


class Collages:
    """Draws random crops and cut-outs from a set of photographs."""

    def __init__(self, photos: Sequence[Photo], random: Random) -> None:
        self.random = random
        peopled = [photo for photo in photos if photo.of_kind(PERSON).any()]
        complete = [photo for photo in photos if photo.complete]
        self._complete = [photo for photo in peopled if photo.complete] or peopled
        self._partial = [photo for photo in peopled if not photo.complete] or peopled
        self._people, self._things = _cutouts(complete, PERSON), _cutouts(complete, THING)
        self._empty = [part for photo in complete for part in _empty_parts(photo)]

    def backdrop(self, side: int = SIDE) -> Image:
        """Return a square part of a photograph that shows nobody."""
        if not self._empty:
            return np.full((side, side, 3), self.random.randrange(256), np.uint8)
        part = self.random.choice(self._empty)
        length = int(side / log_uniform(self.random, 0.7, 1.8))
        top, left = (self.random.randint(0, max(have - length, 0)) for have in part.shape[:2])
        crop = cv2.cvtColor(part[top : top + length, left : left + length], cv2.COLOR_RGBA2RGB)
        square = cv2.copyMakeBorder(crop, 0, length - crop.shape[0], 0, length - crop.shape[1], cv2.BORDER_REFLECT)
        picture = cv2.resize(square, (side, side))
        return cv2.flip(picture, 1) if self.random.random() < 0.5 else picture

    def cloth(self, side: int) -> Image:
        """Return a square patch from the middle of someone, for the folds and patterns in it."""
        photo, index = self.random.choice(self._people) if self._people else (self.random.choice(self._complete), 0)
        left, top, right, bottom = photo.objects["box"][index]
        rows = slice(int(0.8 * top + 0.2 * bottom), int(0.3 * top + 0.7 * bottom) + 1)
        return cv2.resize(photo.pixels[rows, int(left) : int(right) + 1], (side, side))[..., :3]

    def mosaic(self, moving: bool) -> TrainingImage:
        """Return a mosaic of one, two or four crops. With `moving`, most of its people are not in the background."""
        example = TrainingImage(picture := self.backdrop(), picture.copy())
        x, y = self.random.randrange(90, SIDE - 90), self.random.randrange(100, SIDE - 100)
        layout = self.random.random()
        columns = [(0, SIDE)] if layout < 0.25 else [(0, x), (x, SIDE)]
        for left, right in columns:
            for top, bottom in [(0, y), (y, SIDE)] if layout > 0.7 else [(0, SIDE)]:
                self._crop(example, np.array([left, top, right, bottom]), moving)
        return example

    def crowd(self, example: TrainingImage) -> None:
        """Paste people as a high camera sees them: smaller further up, and perhaps squashed or leaning."""
        random, size = self.random, log_uniform(self.random, 30, 190)
        squash, slope = random.uniform(0.55, 1.0) if random.random() < 0.4 else 1.0, random.uniform(0, 0.9)
        lean = 90 if random.random() < 0.1 else 5
        places: list[tuple[float, float]] = []
        for _ in range(random.randint(1, min(int(1100 / size), 18)) if self._people else 0):
            if places and random.random() < 0.5:
                x, y = random.choice(places)
                places.append((x + random.gauss(0, 0.28 * size), y + random.gauss(0, 0.16 * size)))
            else:
                places.append((random.uniform(0, SIDE), random.uniform(0, SIDE)))
        for x, y in sorted(places, key=lambda place: place[1]):
            height = size * (1 + slope * (y / SIDE - 0.5)) * random.uniform(0.9, 1.1)
            moved = random.random() < MOVING_SHARE
            layers = [example.picture] if moved else [example.picture, example.background]
            self._paste(example, layers, random.choice(self._people), (x, y), height, squash, random.gauss(0, lean))

    def clutter(self, example: TrainingImage) -> None:
        """Paste things that move and are no people, and into the background alone, people who have since left."""
        random = self.random
        for _ in range(random.choice([0, 0, 0, 1, 1, 2]) if self._things else 0):
            place, size = (random.uniform(0, SIDE), random.uniform(0, SIDE)), log_uniform(random, 16, 170)
            turn = random.choice([0, random.uniform(0, 360)])
            self._paste(example, [example.picture], random.choice(self._things), place, size, 1.0, turn)
        for _ in range(random.choice([0, 0, 0, 1, 2]) if self._people else 0):
            place, size = (random.uniform(0, SIDE), random.uniform(0, SIDE)), log_uniform(random, 25, 200)
            self._paste(None, [example.background], random.choice(self._people), place, size, 1.0, 0)
        if random.random() < DOOR_SHARE:
            self._door(example)

    def _door(self, example: TrainingImage) -> None:
        """The frame and the glass of a door, which are as upright as a person and are not where they were."""
        random = self.random
        top, height = random.randrange(-40, SIDE // 2), int(log_uniform(random, 60, 1.2 * SIDE))
        left, width = random.randrange(-20, SIDE - 20), int(height * random.uniform(0.2, 0.7))
        thickness, lean = max(int(height * log_uniform(random, 0.015, 0.1)), 1), int(random.gauss(0, 0.04) * height)
        grey, glare = random.uniform(10, 245), random.choice([0, random.uniform(0, 0.4)])
        colour = [grey * random.uniform(0.9, 1.1) for _ in range(3)]
        leaf = np.add([[0, 0], [width, 0], [width + lean, height], [lean, height]], (left, top))
        gap = random.choice([thickness, random.randint(0, 2 * width)])
        for layer, slide in ((example.background, 0), (example.picture, random.randint(0, width))):
            leaves = [np.add(leaf, (shift, 0)) for shift in (-slide, width + gap + slide)]
            cv2.addWeighted(cv2.fillPoly(layer.copy(), leaves, (220, 230, 235)), glare, layer, 1 - glare, 0, layer)
            cv2.polylines(layer, leaves, True, colour, thickness, cv2.LINE_AA)

    def _crop(self, example: TrainingImage, tile: Floats, moving: bool) -> None:
        random, size = self.random, tile[2:] - tile[:2]
        photo = random.choice(self._partial if random.random() < PARTLY_LABELLED_SHARE else self._complete)
        boxes = photo.objects["box"][photo.of_kind(PERSON)]
        # Fixed cameras see whole people, where photographs favour faces.
        widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
        (box,) = random.choices(list(boxes), ((heights / widths).clip(0.3, 3) * heights.clip(0, 80)).tolist())
        height = log_uniform(random, HEIGHTS[0], min(HEIGHTS[1], 1.2 * size[1]))
        scale = min(max(height / (box[2:] - box[:2]).max(), 0.8 * size.min() / min(photo.pixels.shape[:2])), 2.2)
        stretch = log_uniform(random, 0.88, 1.2) * (1.15 if photo.pixels.shape[0] == photo.pixels.shape[1] else 1)
        place = [random.uniform(0.1, 0.9) * size[0], random.uniform(0.2, 0.85) * size[1]]
        lean = random.gauss(0, 8) if random.random() < 0.3 else 0
        matrix = _affine((box[:2] + box[2:]) / 2, place, scale * stretch * random.choice([-1, 1]), scale, lean)
        pixels, owners, inside = _warp_photo(photo.pixels, matrix, tuple(size.tolist()))
        window = np.s_[tile[1] : tile[3], tile[0] : tile[2]]
        for layer in (example.picture, example.background):
            cv2.copyTo(pixels, inside, layer[window])
        if moving:
            moved = np.zeros(256 + len(photo.objects), np.uint8)  # a look-up table, by object number
            moved[1 : 1 + len(photo.objects)] = [255 if random.random() < MOVING_SHARE else 0 for _ in photo.objects]
            behind = np.roll(pixels, (random.randrange(size[1]), size[0] // 2), (0, 1))
            blend = cv2.addWeighted(behind, share := random.uniform(0.4, 1), pixels, 1 - share, 0)
            cv2.copyTo(blend, cv2.LUT(owners, moved[:256]), example.background[window])
        if not photo.complete:
            example.discount(tile, PARTLY_LABELLED_WEIGHT)
        matrix[:, 2] += tile[:2]
        centres = (photo.objects["box"][:, :2] + photo.objects["box"][:, 2:]) / 2 @ matrix[:, :2].T + matrix[:, 2]
        # A body is nearer an ellipse than a rectangle, so turning it widens its box less.
        halves = np.sqrt(((photo.objects["box"][:, 2:] - photo.objects["box"][:, :2]) / 2) ** 2 @ matrix[:, :2].T ** 2)
        cut = np.hstack([centres - halves, centres + halves]).clip(np.tile(tile[:2], 2), np.tile(tile[2:], 2))
        visible = (cut[:, 2:] - cut[:, :2]).prod(1) / (4 * halves.prod(1))
        feet = photo.objects["feet"] @ matrix[:, :2].T + matrix[:, 2]
        for index in np.flatnonzero((visible > 0) & ~photo.of_kind(THING)):
            example.add(cut[index], feet[index], 0 if photo.objects["kind"][index] == CROWD else visible[index])

    def _paste(
        self,
        example: TrainingImage | None,
        layers: list[Image],
        cutout: tuple[Photo, int],
        place: tuple[float, float],
        size: float,
        squash: float,
        degrees: float,
    ) -> None:
        """Paste a cut-out on the layers, `size` pixels long and centred on `place`, and update `example`'s people."""
        photo, index = cutout
        box, feet = photo.objects["box"][index], photo.objects["feet"][index]
        scale, side = size / (box[2:] - box[:2]).max(), int(1.25 * size) + 4
        left, top, right, bottom = box.astype(int)
        source = photo.pixels[top : bottom + 1, left : right + 1].copy()
        source[..., 3] = (source[..., 3] == index + 1) * np.uint8(255)
        mirrored = scale * self.random.choice([-1, 1])
        matrix = _affine((box[2:] - box[:2]) / 2, (side / 2, side / 2), mirrored, scale * squash, degrees)
        sprite = cv2.warpAffine(cv2.blur(source, (2, 2)) if scale < 0.5 else source, matrix, (side, side))
        x, y = int(place[0] - side / 2), int(place[1] - side / 2)
        area = max(int(np.count_nonzero(sprite[..., 3] > 127)), 1)
        sprite = sprite[max(-y, 0) : max(SIDE - y, 0), max(-x, 0) : max(SIDE - x, 0)]
        window = np.s_[max(y, 0) : max(y, 0) + sprite.shape[0], max(x, 0) : max(x, 0) + sprite.shape[1]]
        if not (solid := sprite[..., 3] > 127).any():
            return
        alpha = cv2.blur(sprite[..., 3], (2, 2)).astype(np.float32) / 255
        for layer in layers:
            layer[window] = cv2.blendLinear(sprite[..., :3].copy(), layer[window].copy(), alpha, 1 - alpha)
        if example is None:
            return
        cover = np.zeros((SIDE, SIDE), np.uint8)
        cover[window] = solid
        _hide(example, cover)
        if photo.objects["kind"][index] == PERSON:
            a, b, width, height = cv2.boundingRect(cover)
            standing = matrix @ [*(feet - box[:2]), 1] + (x, y)
            example.add(np.array([a, b, a + width, b + height], float), standing, np.count_nonzero(solid) / area)


def _cutouts(photos: Sequence[Photo], kind: int) -> list[tuple[Photo, int]]:
    """Return the photograph and the index of each object of this kind that can be cut out whole."""
    whole = ((photo, (photo.of_kind(kind) & photo.objects["whole"])[:MAX_OUTLINES]) for photo in photos)
    return [(photo, int(index)) for photo, marked in whole for index in np.flatnonzero(marked)]


def _hide(example: TrainingImage, cover: Image) -> None:
    """Drop the people whom `cover` now mostly hides from the targets. A body fills about two thirds of its box."""
    people, example.people = example.people, []
    for box, feet in people:
        left, top, right, bottom = box.astype(int).tolist()
        quarter = (right - left) // 4
        core = cover[top:bottom, left + quarter : right - quarter]
        if np.count_nonzero(core) < (1 - 1.5 * MIN_VISIBLE) * core.size:
            example.people.append((box, feet))
        else:
            example.discount(box, IGNORED_WEIGHT)


def _affine(source: Sequence[float], target: Sequence[float], across: float, down: float, degrees: float) -> Floats:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    linear = np.array([[cos * across, -sin * down], [sin * across, cos * down]])
    return np.column_stack([linear, target - linear @ source])


def _warp_photo(pixels: Image, matrix: Floats, size: tuple[int, int]) -> tuple[Image, Image, Image]:
    """Return the transformed colours and object numbers, and a mask of where the photograph lies."""
    smooth = cv2.blur(pixels, (3, 3)) if abs(matrix[1, 1]) < 0.45 else pixels
    centred = np.column_stack([matrix[:, :2], matrix[:, 2] + (matrix[:, :2].sum(1) - 1) / 2])
    colours = cv2.cvtColor(cv2.warpAffine(smooth, centred, size, borderMode=cv2.BORDER_REPLICATE), cv2.COLOR_RGBA2RGB)
    owners = cv2.warpAffine(cv2.extractChannel(pixels, 3), centred, size, flags=cv2.INTER_NEAREST)
    inside = cv2.warpAffine(np.ones(pixels.shape[:2], np.uint8), centred, size, flags=cv2.INTER_NEAREST)
    return colours, owners, inside


def _empty_parts(photo: Photo) -> list[Image]:
    boxes, pixels = photo.objects["box"][~photo.of_kind(THING)], photo.pixels
    if not len(boxes):
        return [pixels] * 8  # as they are rare
    (left, top), (right, bottom) = boxes[:, :2].min(0).astype(int), boxes[:, 2:].max(0).astype(int) + 1
    parts = pixels[:, :left], pixels[:, right:], pixels[:top], pixels[bottom:]
    return [part for part in parts if min(part.shape[:2]) >= SIDE / 2]
