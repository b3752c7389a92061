"""A small ray caster for capsules and boxes, which draws the bodies and props that the detector trains on.

The world is in metres, with z up. A solid is one row of floats, so that a body is an array that can be moved at once.
"""

from dataclasses import dataclass

import numpy as np

from footfall.compiled import kernel
from footfall.types import Floats, Image, Ints

CAPSULE, BOX = 0, 1
# A row has the centre, then three axes as long as the solid's radii, the half length of a capsule's straight part in
# radii, the shape, the colour, where its cloth lies in the texture, the texture's pixels per metre, and its strength.
CENTRE, AXES, VECTORS, COLOUR = slice(0, 3), slice(3, 12), slice(0, 12), 14
STRAIGHT, SHAPE, TEXTURE_X, TEXTURE_Y, TEXTURE_SCALE, TEXTURE_STRENGTH, OWNER = 12, 13, 17, 18, 19, 20, 21
NEAREST = 0.25  # metres from the lens


@dataclass(frozen=True)
class Pinhole:
    """A pinhole camera with a square picture."""

    position: Floats
    rotation: Floats  # its rows are right, down and forward
    focal: float  # pixels
    side: int  # of the square picture

    @classmethod
    def aimed(cls, pitch: float, roll: float, distance: float, focal: float, side: int) -> Pinhole:
        """Return a camera aimed at the waist of someone at the origin, `pitch` radians below the horizon."""
        forward, right = np.array([0, np.cos(pitch), -np.sin(pitch)]), np.array([1.0, 0, 0])
        down, cos, sin = np.cross(forward, right), np.cos(roll), np.sin(roll)
        rotation = np.array([cos * right + sin * down, cos * down - sin * right, forward])
        return cls(np.array([0, 0, 0.9]) - distance * forward, rotation, focal, side)

    def project(self, points: Floats) -> Floats:
        seen = (points - self.position) @ self.rotation.T
        return self.focal * seen[..., :2] / np.maximum(seen[..., 2:], NEAREST) + self.side / 2

    def ground_matrix(self, height: float = 0.0) -> Floats:
        """Return the homography from pixels to metres on a level plane. Its third output is negative in the sky."""
        rays = self.rotation.T @ np.array([[1, 0, -self.side / 2], [0, 1, -self.side / 2], [0, 0, self.focal]])
        x, y, z = self.position
        return np.array([[z - height, 0, -x], [0, z - height, -y], [0, 0, -1]]) @ rays


def placed(solids: Floats, x: float, y: float, heading: float, scale: float = 1.0) -> Floats:
    """Return solids that were built at the origin, turned by `heading` radians and put down at (x, y)."""
    cos, sin = scale * np.cos(heading), scale * np.sin(heading)
    moved = _mapped(solids, np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, scale]]))
    moved[:, :2] += x, y
    return moved


def flattened(solids: Floats, sun: Floats) -> Floats:
    """Return the solids' shadows on the ground, as solids of almost no height."""
    return _mapped(solids, np.array([[1, 0, 0], [0, 1, 0], [-sun[0] / sun[2], -sun[1] / sun[2], 0.004]]))


def _mapped(solids: Floats, matrix: Floats) -> Floats:
    """Return the solids with their centres and axes multiplied by a 3×3 matrix."""
    vectors = (solids[:, VECTORS].reshape(-1, 3) @ matrix).reshape(-1, VECTORS.stop)
    return np.hstack([vectors, solids[:, VECTORS.stop :]])


class Canvas:
    """A picture with a depth buffer, which also knows whose each pixel is."""

    def __init__(self, camera: Pinhole, picture: Image, owners: int = 1) -> None:
        self.camera, self.picture = camera, picture
        self.depth = np.full(picture.shape[:2], np.inf, np.float32)
        self.owner = np.zeros(picture.shape[:2], np.int16)
        self.areas = np.zeros(owners, np.int64)  # pixels that each owner would cover if nothing hid them

    def draw(self, solids: Floats, sun: Floats, ambient: float, texture: Floats) -> None:
        """Draw solids, of which each owner's follow one another. The texture is square, and its side a power of two."""
        rotation, local = self.camera.rotation, solids.copy()
        local[:, CENTRE] -= self.camera.position
        local = _mapped(local, rotation.T)
        inverses = np.linalg.inv(local[:, AXES].reshape(-1, 3, 3).transpose(0, 2, 1))
        buffers = self.picture, self.depth, self.owner, self.areas
        cast_rays(local, inverses, self.camera.focal, rotation @ sun, ambient, texture, *buffers)


@kernel
def cast_rays(
    solids: Floats,
    inverses: Floats,
    focal: float,
    sun: Floats,
    ambient: float,
    texture: Floats,
    picture: Image,
    depth: Floats,
    owner: Ints,
    areas: Ints,
) -> None:
    """Draw solids into the buffers. They and the sun are in the camera's frame; `inverses` take it to each solid's."""
    half, wrap = len(picture) / 2, len(texture) - 1
    counted = np.full(depth.shape, -1, np.int16)
    for index in range(len(solids)):
        solid, m = solids[index], inverses[index]
        left, top, right, bottom = _bounds(solid, focal, len(picture))
        ox = -(m[0, 0] * solid[0] + m[0, 1] * solid[1] + m[0, 2] * solid[2])
        oy = -(m[1, 0] * solid[0] + m[1, 1] * solid[1] + m[1, 2] * solid[2])
        oz = -(m[2, 0] * solid[0] + m[2, 1] * solid[1] + m[2, 2] * solid[2])
        straight, is_box, who = solid[STRAIGHT], solid[SHAPE] == BOX, int(solid[OWNER])
        sx = solid[TEXTURE_SCALE] * np.sqrt(solid[3] ** 2 + solid[4] ** 2 + solid[5] ** 2)
        sy = solid[TEXTURE_SCALE] * np.sqrt(solid[6] ** 2 + solid[7] ** 2 + solid[8] ** 2)
        sz = solid[TEXTURE_SCALE] * np.sqrt(solid[9] ** 2 + solid[10] ** 2 + solid[11] ** 2)
        for row in range(top, bottom):
            v = (row + 0.5 - half) / focal
            for column in range(left, right):
                u = (column + 0.5 - half) / focal
                dx = m[0, 0] * u + m[0, 1] * v + m[0, 2]
                dy = m[1, 0] * u + m[1, 1] * v + m[1, 2]
                dz = m[2, 0] * u + m[2, 1] * v + m[2, 2]
                t = _hit_box(ox, oy, oz, dx, dy, dz) if is_box else _hit_capsule(ox, oy, oz, dx, dy, dz, straight)
                if t < NEAREST:
                    continue
                if counted[row, column] != who:
                    counted[row, column] = who
                    areas[who] += 1
                if t >= depth[row, column]:
                    continue
                depth[row, column], owner[row, column] = t, who
                x, y, z = ox + t * dx, oy + t * dy, oz + t * dz
                if is_box:
                    a, b, c = np.trunc(1.0001 * x), np.trunc(1.0001 * y), np.trunc(1.0001 * z)
                else:
                    a, b, c = x, y, z - min(max(z, -straight), straight)
                nx = m[0, 0] * a + m[1, 0] * b + m[2, 0] * c
                ny = m[0, 1] * a + m[1, 1] * b + m[2, 1] * c
                nz = m[0, 2] * a + m[1, 2] * b + m[2, 2] * c
                facing = (nx * sun[0] + ny * sun[1] + nz * sun[2]) / np.sqrt(nx * nx + ny * ny + nz * nz + 1e-12)
                light = ambient + (1.15 - ambient) * max(0.75 * facing + 0.25, 0.0)
                ty = int(solid[TEXTURE_Y] + z * sz + 0.7 * y * sy) & wrap
                tx = int(solid[TEXTURE_X] + x * sx + 0.5 * y * sy) & wrap
                for channel in range(3):
                    colour = solid[COLOUR + channel]
                    colour += (0.5 * colour + 25) * solid[TEXTURE_STRENGTH] * texture[ty, tx, channel]
                    picture[row, column, channel] = min(max(colour * light, 0.0), 255.0)


@kernel
def _bounds(solid: Floats, focal: float, side: int) -> tuple[int, int, int, int]:
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for a in (-1.0, 1.0):
        for b in (-1.0, 1.0):
            for c in (-1.0 - solid[STRAIGHT], 1.0 + solid[STRAIGHT]):
                zoom = focal / max(solid[2] + a * solid[5] + b * solid[8] + c * solid[11], 0.01)
                x = zoom * (solid[0] + a * solid[3] + b * solid[6] + c * solid[9]) + side / 2
                y = zoom * (solid[1] + a * solid[4] + b * solid[7] + c * solid[10]) + side / 2
                left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    return max(int(left), 0), max(int(top), 0), min(int(right) + 1, side), min(int(bottom) + 1, side)


@kernel
def _hit_capsule(ox: float, oy: float, oz: float, dx: float, dy: float, dz: float, straight: float) -> float:
    """How far along the ray it meets a capsule of radius 1 round the z axis, or -1."""
    a, b, c = dx * dx + dy * dy + 1e-12, ox * dx + oy * dy, ox * ox + oy * oy - 1
    if b * b < a * c:
        return -1.0
    t = (-b - np.sqrt(b * b - a * c)) / a
    if abs(oz + t * dz) <= straight:
        return float(t)
    oz -= straight if oz + t * dz > 0 else -straight
    a, b, c = a + dz * dz, b + oz * dz, c + oz * oz
    return float((-b - np.sqrt(b * b - a * c)) / a) if b * b >= a * c else -1.0


@kernel
def _hit_box(ox: float, oy: float, oz: float, dx: float, dy: float, dz: float) -> float:
    near, far = -np.inf, np.inf
    for origin, step in ((ox, dx), (oy, dy), (oz, dz)):
        first, second = (-1 - origin) / step, (1 - origin) / step
        near, far = max(near, min(first, second)), min(far, max(first, second))
    return near if near <= far else -1.0
