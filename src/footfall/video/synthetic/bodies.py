"""Random people and props, built of solids at the origin. They face along y, and x is to their right."""

import colorsys
import math
from dataclasses import dataclass
from random import Random

import numpy as np

from footfall.types import Floats
from footfall.video.synthetic.solids import BOX, CAPSULE

Point = Floats | tuple[float, float, float]
Material = tuple[float, ...]  # a colour, and the texture's place, scale and strength, as in a solid's row

Arm = tuple[float, float, float, float]  # radians forward and outward from hanging: the upper arm's, then the forearm's


@dataclass(frozen=True)
class Posture:
    """One moment of a person's movement. The same seed with another posture gives the same person, moved."""

    phase: float = 0.0  # radians; a whole turn is a step of each leg
    stride: float = 0.0  # 0 is standing, and 1 a usual walk
    arms: tuple[Arm | None, Arm | None] = (None, None)  # left and right; None swings with the stride


class _Builder:
    """Collects the solids of one body or prop."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.rows: list[list[float]] = []

    def material(self, colour: tuple[float, ...], strength: float) -> Material:
        draw = self.random.uniform
        return (*colour, draw(1000, 3000), draw(1000, 3000), draw(25, 130), strength)

    def cloth(self, dark: float = 0.4) -> Material:
        draw, kind = self.random.uniform, self.random.random()
        if kind < dark:
            colour = colorsys.hsv_to_rgb(draw(0.5, 1.1), draw(0, 0.5), draw(10, 70))
        elif kind < dark + 0.25:
            colour = colorsys.hsv_to_rgb(draw(0, 1), draw(0, 0.25), draw(70, 255))
        else:
            colour = colorsys.hsv_to_rgb(draw(0, 1), draw(0.2, 0.9), draw(50, 240))
        return self.material(colour, draw(0.15, 0.7) if self.random.random() < 0.7 else draw(0.6, 1.5))

    def limb(self, start: Point, end: Point, width: float, material: Material, depth: float = 0.0) -> None:
        """A capsule between two points. `width` and `depth` are radii, across and from front to back."""
        depth = depth or width
        (x0, y0, z0), (x1, y1, z1) = start, end
        length = math.dist(start, end) + 1e-6
        x, y, z = (x1 - x0) / length, (y1 - y0) / length, (z1 - z0) / length
        flat = math.hypot(y, z)
        across, forward = ((flat, -x * y / flat, -x * z / flat), (0, z / flat, -y / flat)) if flat > 1e-3 else _ALONG_X
        cap = min(width, depth)
        axes = [*(width * part for part in across), *(depth * part for part in forward), cap * x, cap * y, cap * z]
        self.rows.append([(x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2, *axes, length / 2 / cap, CAPSULE, *material, 0])

    def lump(self, centre: Point, radii: Point, material: Material, shape: int = CAPSULE) -> None:
        """An ellipsoid, or a box."""
        self.rows.append([*centre, *np.diag(radii).ravel(), 0, shape, *material, 0])


_ALONG_X = (0, 1, 0), (0, 0, 1)


def person(random: Random, posture: Posture | None = None) -> Floats:
    """Return the solids of an adult who walks, stands or sits, in any clothes, perhaps with a bag, hat or umbrella."""
    body, draw = _Builder(random), random.uniform
    tone = draw(60, 240)
    skin = body.material((tone, tone * draw(0.68, 0.82), tone * draw(0.52, 0.72)), 0.15)
    top, girth = body.cloth(), draw(0.85, 1.4)
    sits, phase = random.random() < 0.06, draw(0, math.tau)
    stride = draw(0.6, 1.25) if random.random() < 0.72 else draw(0, 0.2)
    if posture:
        sits, phase, stride = False, posture.phase, posture.stride
    hips = np.array([0, 0, 0.52 if sits else 0.93 - 0.03 * stride])
    neck = hips + 0.53 * _direction(math.pi - draw(-0.05, 0.6 if random.random() < 0.25 else 0.2), draw(-0.05, 0.05))
    _legs(body, hips, girth, skin, phase, stride, sits)

    body.limb(hips + _up(0.07), neck - _up(0.14), 0.175 * girth, top, draw(0.1, 0.135) * girth)
    if random.random() < 0.3:  # a coat or a skirt
        hem = hips - _up(draw(0.05, 0.35))
        body.limb(hips, hem, 0.2 * girth, top if random.random() < 0.7 else body.cloth(), 0.15 * girth)
    if random.random() < 0.3:  # an open jacket
        front = np.array([0, 0.095 * girth, 0])
        body.limb(hips + front + _up(0.12), neck + front - _up(0.12), draw(0.04, 0.09), body.cloth(0.15), 0.045)
    reach = np.array([draw(0.16, 0.19) * girth**0.6, -0.04 * stride * math.sin(phase), 0])
    shoulders = [neck - _up(0.075) + side * reach for side in (-1, 1)]
    body.limb(neck - _up(0.035), shoulders[0], 0.062 * girth, top)
    body.limb(neck - _up(0.035), shoulders[1], 0.062 * girth, top)
    hands = _arms(body, shoulders, girth, top, skin, stride * math.sin(phase), posture or Posture())
    _head(body, neck, skin, top)
    _belongings(body, neck, random.choice(hands), girth)
    return np.array(body.rows)


def _legs(body: _Builder, hips: Floats, girth: float, skin: Material, phase: float, stride: float, sits: bool) -> None:
    draw, trousers, shoes = body.random.uniform, body.cloth(0.6), body.cloth(0.55)
    shins = skin if body.random.random() < 0.15 else trousers
    for side in (-1, 1):
        swing = 1.45 if sits else 0.08 * stride + 0.38 * stride * side * math.sin(phase)
        bend = draw(1.0, 1.7) if sits else stride * (0.12 + 0.8 * max(side * math.cos(phase + 0.6), 0) ** 2)
        hip, splay = hips + np.array([side * 0.085 * girth, 0, 0]), side * draw(-0.03, 0.1)
        knee = hip + 0.44 * _direction(swing, splay)
        ankle = knee + 0.42 * _direction(swing - bend, splay / 2)
        body.limb(hip, knee, 0.08 * girth, trousers)
        body.limb(knee, ankle, draw(0.048, 0.062) * girth, shins)
        toe = ankle + 0.16 * _direction(1.4 + 0.7 * (swing - bend), side * 0.2)
        body.limb(ankle - _up(0.03), toe - _up(0.02), 0.045, shoes)


def _arms(
    body: _Builder, shoulders: list[Floats], girth: float, top: Material, skin: Material, swing: float, posture: Posture
) -> list[Floats]:
    """Add the arms, and return the places of the hands."""
    draw, hands = body.random.uniform, []
    sleeve = top if body.random.random() < 0.85 else body.cloth()
    forearm = skin if body.random.random() < 0.3 else sleeve
    for side, shoulder, arm in zip((-1, 1), shoulders, posture.arms, strict=True):
        busy = body.random.random() < 0.3  # holding something, or pointing
        lift = draw(-0.2, 1.3 if body.random.random() < 0.2 else 0.4) if busy else -0.4 * side * swing
        elbow = shoulder + 0.29 * _direction(lift, side * draw(0.05, 0.3))
        bend, inward = (draw(1.0, 2.4), draw(0, 0.8)) if busy else (draw(0.1, 0.6), draw(-0.1, 0.2))
        hand = elbow + 0.29 * _direction(lift + bend, -side * inward)
        if arm:
            elbow = shoulder + 0.29 * _direction(arm[0], side * arm[1])
            hand = elbow + 0.29 * _direction(arm[2], side * arm[3])
        hands.append(hand)
        body.limb(shoulder, elbow, 0.053 * girth, sleeve)
        body.limb(elbow, 0.2 * elbow + 0.8 * hand, 0.042 * girth, forearm)
        body.lump(hand, (0.037, 0.045, 0.05), skin)
    return hands


def _head(body: _Builder, neck: Floats, skin: Material, top: Material) -> None:
    draw, style, shade = body.random.uniform, body.random.random(), body.random.random()
    head = neck + np.array([draw(-0.02, 0.02), draw(0, 0.08), draw(0.13, 0.16)])
    body.limb(neck, head, 0.05, skin)
    body.lump(head, (0.078, 0.095, 0.115), skin)
    body.lump(head + np.array([0, 0.09, -0.01]), (0.016, 0.025, 0.028), skin)
    level = draw(8, 55) if shade < 0.65 else draw(55, 200)
    hair = body.material((level,) * 3 if shade > 0.9 else (level, 0.78 * level, 0.58 * level), draw(0.2, 0.7))
    crown = head + np.array([draw(-0.015, 0.015), -0.022, 0.028])
    if style < 0.06:  # bald on top
        body.lump(crown - _up(0.04), (0.084, 0.088, 0.07), hair)
    elif style < 0.14:  # a hood
        body.lump(crown - _up(0.02), (0.11, 0.115, 0.135), top)
    elif style < 0.26:
        hat = body.cloth()
        body.lump(crown + _up(0.015), (0.092, 0.112, 0.092), hat)
        brim = body.random.choice([(0.075, 0.1, 0.012), (0.16, 0.17, 0.012), (0.01, 0.01, 0.01)])
        body.lump(head + np.array([0, 0.17 - brim[1], 0.045]), brim, hat)
    else:
        volume = draw(1, 1.18)
        body.lump(crown, (0.085 * volume, 0.1 * volume, 0.1 * volume), hair)
        if style > 0.7:
            body.limb(crown - (0, 0.03, 0.03), crown - (0, 0.085, draw(0.12, 0.32)), draw(0.05, 0.105), hair, 0.055)
    if body.random.random() < 0.25:  # a collar or a scarf
        body.lump(neck + _up(0.015), (0.105, 0.11, 0.05), body.cloth(0.25))


def _belongings(body: _Builder, neck: Floats, hand: Floats, girth: float) -> None:
    draw, chance = body.random.uniform, body.random.random
    if chance() < 0.22:
        pack, back = body.cloth(), neck - (0, 0.2 * girth, 0.2)
        body.limb(back, back - _up(draw(0.1, 0.25)), draw(0.12, 0.17), pack, draw(0.07, 0.12))
        for side in (-0.1, 0.1):
            body.lump(neck + np.array([side, 0, -0.1]), (0.025, 0.135 * girth, 0.135), pack)
    if chance() < 0.3:
        radii = (draw(0.04, 0.09), draw(0.1, 0.22), draw(0.1, 0.19))
        where = hand - _up(radii[2]) if hand[2] < 0.95 else (math.copysign(0.25 * girth, hand[0]), -0.05, 0.95)
        body.lump(where, radii, body.cloth(0.3), BOX if chance() < 0.5 else CAPSULE)
    if chance() < 0.05:
        canopy, radius = neck + np.array([draw(-0.15, 0.15), draw(0, 0.15), draw(0.3, 0.45)]), draw(0.42, 0.55)
        body.lump(canopy, (radius, radius, 0.15), body.cloth(0.35))
        body.limb(hand, canopy + _up(0.2), 0.012, body.cloth(0.7))


def prop(random: Random) -> Floats:
    """Return the solids of something that is no person: a car, door, post, bin, trolley, dog, plant or balloons."""
    thing = _Builder(random)
    random.choice([_car, _door, _door, _post, _post, _bin, _crate, _trolley, _dog, _bunch])(thing)
    return np.array(thing.rows)


def _car(car: _Builder) -> None:
    draw = car.random.uniform
    paint, glass = (*car.cloth(0.25)[:-1], draw(0, 0.4)), car.material((draw(10, 110),) * 3, draw(0.2, 1))
    width, length, roof, tyre = draw(0.8, 1.0), draw(1.7, 2.4), draw(1.3, 1.7), car.material((20, 20, 20), 0.1)
    car.lump((0, 0, 0.55), (0.93 * width, length - 0.3, 0.3), paint, BOX)
    car.limb((0, 0.42 - length, 0.6), (0, length - 0.42, 0.6), width, paint, 0.42)
    car.limb((0, -0.45 * length, 0.95), (0, 0.2 * length, 0.95), 0.88 * width, glass, roof - 0.95)
    car.lump((0, -0.15 * length, roof - 0.08), (0.62 * width, 0.36 * length, 0.09), paint, car.random.randrange(2))
    lamp = car.cloth(0)
    for side in (-width, width):
        car.lump((1.05 * side, 0.35 * length, 1.0), (0.11, 0.05, 0.06), paint)
        for end in (-length, length):
            car.lump((0.9 * side, 0.6 * end, 0.32), (0.13, 0.33, 0.33), tyre)
            car.lump((0.62 * side, 0.88 * end, 0.75), (0.2, 0.18, 0.12), lamp)


def _door(door: _Builder) -> None:
    width, bar, frame = door.random.uniform(0.3, 0.6), door.random.uniform(0.02, 0.07), door.cloth()
    for side in (-width, width):
        door.lump((side, 0, 1.05), (bar, 0.03, 1.05), frame, BOX)
    for height in (0.05, door.random.uniform(0.7, 1.3), 2.1):
        door.lump((0, 0, height), (width, 0.03, bar), frame, BOX)
    if door.random.random() < 0.5:
        half = door.random.choice([0.45, 1.05])
        door.lump((0, 0, half), (width, 0.02, half), door.cloth(0.2), BOX)


def _post(post: _Builder) -> None:
    draw = post.random.uniform
    top = (0, 0, draw(0.7, 2.4))
    post.limb((0, 0, 0), top, draw(0.02, 0.13), post.cloth())
    post.lump(top, (draw(0.03, 0.3), draw(0.02, 0.15), draw(0.03, 0.3)), post.cloth(), post.random.randrange(2))


def _bin(thing: _Builder) -> None:
    draw = thing.random.uniform
    thing.limb((0, 0, 0.1), (0, 0, draw(0.4, 1.0)), draw(0.15, 0.35), thing.cloth(), draw(0.12, 0.3))


def _crate(crate: _Builder) -> None:
    """A suitcase, a counter or a turnstile."""
    draw = crate.random.uniform
    half = draw(0.15, 0.6)
    crate.lump((0, 0, half), (draw(0.1, 0.35), draw(0.15, 0.9), half), crate.cloth(0.3), BOX)


def _trolley(trolley: _Builder) -> None:
    draw, frame = trolley.random.uniform, trolley.cloth()
    trolley.lump((0, 0, 0.6), (0.25, 0.4, draw(0.1, 0.25)), trolley.cloth(), trolley.random.randrange(2))
    trolley.limb((-0.25, -0.5, 1.0), (0.25, -0.5, 1.0), 0.02, frame)
    for side in (-0.25, 0.25):
        trolley.limb((side, -0.5, 1.0), (side, 0.35, 0.1), 0.02, frame)
        trolley.lump((draw(-0.2, 0.2), draw(-0.3, 0.3), 0.8), (0.12, 0.15, 0.1), trolley.cloth(0.1), BOX)
        for end in (-0.35, 0.35):
            trolley.lump((side, end, 0.1), (0.03, 0.1, 0.1), frame)


def _dog(dog: _Builder) -> None:
    draw = dog.random.uniform
    level, size = draw(15, 230), draw(0.25, 0.55)
    fur = dog.material((level, level * draw(0.75, 1), level * draw(0.55, 0.8)), 0.4)
    dog.limb((0, -0.5 * size, size), (0, 0.5 * size, size), 0.26 * size, fur)
    dog.limb((0, 0.75 * size, 1.3 * size), (0, 1.05 * size, 1.2 * size), 0.16 * size, fur)
    dog.limb((0, -0.6 * size, size), (draw(-0.1, 0.1), -1.1 * size, draw(0.8, 1.5) * size), 0.05 * size, fur)
    for side in (-0.15 * size, 0.15 * size):
        for end in (-0.5 * size, 0.5 * size):
            dog.limb((side, end, size), (side, end + draw(-0.3, 0.3) * size, 0), 0.08 * size, fur)


def _bunch(bunch: _Builder) -> None:
    draw, colours = bunch.random.uniform, [bunch.cloth(0.2), bunch.cloth(0.2)]
    spread, top = draw(0.1, 0.4), draw(0.6, 2.0)
    for _ in range(bunch.random.randrange(4, 22)):
        centre = (draw(-spread, spread), draw(-spread, spread), draw(0.1, top))
        bunch.lump(centre, (draw(0.06, 0.18), draw(0.06, 0.18), draw(0.08, 0.2)), bunch.random.choice(colours))


def _direction(forward: float, sideways: float) -> Floats:
    """A unit vector that hangs straight down until it is swung by these angles."""
    upright = math.cos(sideways)
    return np.array([math.sin(sideways), upright * math.sin(forward), -upright * math.cos(forward)])


def _up(metres: float) -> Floats:
    return np.array([0, 0, metres])
