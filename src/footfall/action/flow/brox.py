"""Flow by the energy of Brox et al., with large pictures shared among threads.

The energy is the sum of Ψ(grey-value change²) + gamma Ψ(gradient change²) + alpha Ψ(|∇u|² + |∇v|²), with
Ψ(s²) = √(s² + ε²). Three loops nest: warping makes the changes linear in the flow, freezing Ψ' makes the equations
linear, and over-relaxation solves them. Every array but the pictures is a checkerboard.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from footfall.action.flow.checkerboard import MARGIN, beside, board_shape, gather, spread
from footfall.action.flow.pyramid import coarse_to_fine
from footfall.compiled import kernel
from footfall.threads import in_threads
from footfall.types import Floats

GREY_EPSILON = 0.3  # grey levels: the rounding of an 8-bit picture
FLOW_EPSILON = 0.01
OVER_RELAXATION = 1.85
ZERO: Any = np.int64(0)  # a kernel is compiled anew for each plain literal that it is passed
ONE: Any = np.int64(1)
f: Any = np.float32  # doubles would halve the width of the vector instructions

BAND_ROWS, BAND_PIXELS = 128, 20_000  # bands depend on the picture alone, so the result is the same on any machine
OVERLAP = 8  # rows that a band solves beyond its own, to hide the seam


@kernel
def minimise(
    first: Floats, second: Floats, flow: Floats, top: int, bottom: int,
    alpha: float, gamma: float, warps: int, reweightings: int, sweeps: int,
) -> Floats:  # fmt: skip
    """Return a better flow for the rows from `top` to `bottom`. Flows have the shape (2, height, width)."""
    height, width = bottom - top, first.shape[1]
    row, squares = board_shape(height, width)
    boards = np.zeros((21, 2, squares), np.float32)
    u, v, before, after, seen, inside = boards[0], boards[1], boards[2], boards[3], boards[4], boards[5]
    links, terms, system = boards[6:8], boards[8:16], boards[16:21]
    spread(first, top, bottom, before, row)
    spread(flow[0], top, bottom, u, row)
    spread(flow[1], top, bottom, v, row)
    for _ in range(warps):
        warp(second, top, bottom, u, v, row, after, seen, inside)
        for colour in range(2):
            linearise(before, after, seen, u, v, colour, row, terms)
        for _ in range(reweightings):
            for colour in range(2):
                weigh_links(u, v, inside, f(alpha), colour, row, links)
            for colour in range(2):
                build_system(terms, links, u, v, f(gamma), colour, row, system)
            for half_sweep in range(2 * sweeps):
                relax(system, links, half_sweep & 1, row, u, v)
    better = np.empty((2, height, width), np.float32)
    gather(u, row, better[0])
    gather(v, row, better[1])
    return better


@kernel
def warp(
    picture: Floats, top: int, bottom: int, u: Floats, v: Floats, row: int, warped: Floats, seen: Floats, inside: Floats
) -> None:
    """Sample the picture where the flow points. `seen` marks flow that stays in it; `inside` is 0 in the margins."""
    height, width = picture.shape
    pixels, stride, one = picture.reshape(-1), np.uint64(width), np.uint64(1)
    right, low = f(width - 1.001), f(height - 1.001)
    for y in range(-MARGIN, bottom - top + MARGIN):
        near_y = min(max(y, 0), bottom - top - 1)
        from_y = f(min(max(y + top, 0), height - 1))
        for x in range(-MARGIN, row - MARGIN):
            near_x = min(max(x, 0), width - 1)
            # Unsigned indices spare the test for negative ones.
            near = np.uint64((near_y + MARGIN) * row + near_x + MARGIN)
            square = np.uint64((y + MARGIN) * row + x + MARGIN)
            to_x, to_y = f(near_x) + u[near & one, near >> one], from_y + v[near & one, near >> one]
            at_x, at_y = min(to_x if to_x > 0 else f(0), right), min(to_y if to_y > 0 else f(0), low)
            column, line = np.int32(at_x), np.int32(at_y)
            across, down = at_x - f(column), at_y - f(line)
            corner = np.uint64(line) * stride + np.uint64(column)
            upper = pixels[corner] + across * (pixels[corner + one] - pixels[corner])
            lower = pixels[corner + stride] + across * (pixels[corner + stride + one] - pixels[corner + stride])
            warped[square & one, square >> one] = upper + down * (lower - upper)
            inside[square & one, square >> one] = f(square == near)
            seen[square & one, square >> one] = f((square == near) & (abs(to_x - at_x) + abs(to_y - at_y) < f(0.5)))


@kernel
def _slope(board: Floats, colour: int, step: int, row: int, slope: Floats) -> None:
    far_back, back = beside(board, colour - 2 * step, row), beside(board, colour - step, row)
    ahead, far_ahead = beside(board, colour + step, row), beside(board, colour + 2 * step, row)
    for i in range(len(slope)):
        slope[i] = (ahead[i] - back[i]) * f(8 / 12) - (far_ahead[i] - far_back[i]) * f(1 / 12)


@kernel
def _add_curvature(board: Floats, colour: int, step: int, row: int, gain: float, total: Floats) -> None:
    back, here, ahead = beside(board, colour - step, row), beside(board, colour, row), beside(board, colour + step, row)
    for i in range(len(total)):
        total[i] += f(gain) * (back[i] + ahead[i] - here[i] - here[i])


@kernel
def linearise(
    before: Floats, after: Floats, seen: Floats, u: Floats, v: Floats, colour: int, row: int, terms: Floats
) -> None:
    """Fill `terms` so that the changes of grey value and of gradient are x u + y v + z, xx u + xy v + xz and
    xy u + yy v + yz. The derivatives are those of the mean of the two pictures."""
    x, y, z, xx, xy, yy, xz, yz = _terms(terms, colour, row)
    _slope(before, colour, ONE, row, x)
    _slope(after, colour, ONE, row, xz)
    _slope(before, colour, row, row, y)
    _slope(after, colour, row, row, yz)
    for i in range(len(x)):
        xx[i] = xy[i] = yy[i] = 0
    for board in (before, after):
        _add_curvature(board, colour, ONE, row, 0.5, xx)
        _add_curvature(board, colour, row, row, 0.5, yy)
        _add_curvature(board, colour, row + 1, row, 0.125, xy)
        _add_curvature(board, colour, row - 1, row, -0.125, xy)
    was, now, counts = beside(before, colour, row), beside(after, colour, row), beside(seen, colour, row)
    across, down = beside(u, colour, row), beside(v, colour, row)
    for i in range(len(x)):
        xx[i], xy[i], yy[i] = counts[i] * xx[i], counts[i] * xy[i], counts[i] * yy[i]
    for slope, change, by_u, by_v in ((x, xz, xx, xy), (y, yz, xy, yy)):
        for i in range(len(x)):
            earlier, later = counts[i] * slope[i], counts[i] * change[i]
            slope[i] = f(0.5) * (earlier + later)
            change[i] = later - earlier - by_u[i] * across[i] - by_v[i] * down[i]
    for i in range(len(x)):
        z[i] = counts[i] * (now[i] - was[i]) - x[i] * across[i] - y[i] * down[i]


@kernel
def _terms(terms: Floats, colour: int, row: int) -> tuple[Floats, ...]:
    return (
        beside(terms[0], colour, row), beside(terms[1], colour, row), beside(terms[2], colour, row),
        beside(terms[3], colour, row), beside(terms[4], colour, row), beside(terms[5], colour, row),
        beside(terms[6], colour, row), beside(terms[7], colour, row),
    )  # fmt: skip


@kernel
def _around(across: Floats, down: Floats, colour: int, row: int, ahead: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Left, right, above and below: the neighbours if `ahead` is 1, and the links to them if it is 0."""
    return (
        beside(across, colour - 1, row), beside(across, colour + ahead, row),
        beside(down, colour - row, row), beside(down, colour + ahead * row, row),
    )  # fmt: skip


@kernel
def weigh_links(u: Floats, v: Floats, inside: Floats, alpha: float, colour: int, row: int, links: Floats) -> None:
    """Fill `links` with alpha Ψ' of the smoothness term, from each pixel to those on its right and below."""
    u_here, u_right, u_below = beside(u, colour, row), beside(u, colour + 1, row), beside(u, colour + row, row)
    v_here, v_right, v_below = beside(v, colour, row), beside(v, colour + 1, row), beside(v, colour + row, row)
    here, right, below = beside(inside, colour, row), beside(inside, colour + 1, row), beside(inside, colour + row, row)
    to_right, to_below = beside(links[0], colour, row), beside(links[1], colour, row)
    for i in range(len(here)):
        ux, vx = u_right[i] - u_here[i], v_right[i] - v_here[i]
        uy, vy = u_below[i] - u_here[i], v_below[i] - v_here[i]
        roughness = right[i] * (ux * ux + vx * vx) + below[i] * (uy * uy + vy * vy)
        weight = here[i] * alpha / np.sqrt(roughness + f(FLOW_EPSILON**2))
        to_right[i], to_below[i] = weight * right[i], weight * below[i]


@kernel
def build_system(
    terms: Floats, links: Floats, u: Floats, v: Floats, gamma: float, colour: int, row: int, system: Floats
) -> None:
    """Fill `system` with each pixel's two equations: the inverse of their matrix, then their constant terms."""
    x, y, z, xx, xy, yy, xz, yz = _terms(terms, colour, row)
    left, right, above, below = _around(links[0], links[1], colour, row, ZERO)
    across, down = beside(u, colour, row), beside(v, colour, row)
    uu, uv, vv = beside(system[0], colour, row), beside(system[1], colour, row), beside(system[2], colour, row)
    for_u, for_v = beside(system[3], colour, row), beside(system[4], colour, row)
    # Three loops, as one would have more pairs of arrays than the compiler will test for overlap.
    for i in range(len(x)):
        change = x[i] * across[i] + y[i] * down[i] + z[i]
        change_x, change_y = xx[i] * across[i] + xy[i] * down[i] + xz[i], xy[i] * across[i] + yy[i] * down[i] + yz[i]
        uu[i] = f(1) / np.sqrt(change * change + f(GREY_EPSILON**2))
        vv[i] = gamma / np.sqrt(change_x * change_x + change_y * change_y + f(GREY_EPSILON**2))
    for i in range(len(x)):
        for_u[i] = -uu[i] * x[i] * z[i] - vv[i] * (xx[i] * xz[i] + xy[i] * yz[i])
        for_v[i] = -uu[i] * y[i] * z[i] - vv[i] * (xy[i] * xz[i] + yy[i] * yz[i])
    for i in range(len(x)):
        grey, gradient, pull = uu[i], vv[i], left[i] + right[i] + above[i] + below[i] + f(1e-6)
        a = grey * x[i] * x[i] + gradient * (xx[i] * xx[i] + xy[i] * xy[i]) + pull
        b = grey * x[i] * y[i] + gradient * xy[i] * (xx[i] + yy[i])
        c = grey * y[i] * y[i] + gradient * (xy[i] * xy[i] + yy[i] * yy[i]) + pull
        inverse = f(1) / (a * c - f(1 - 1e-6) * b * b)  # rounding must not make the determinant negative
        uu[i], uv[i], vv[i] = c * inverse, -b * inverse, a * inverse


@kernel
def relax(system: Floats, links: Floats, colour: int, row: int, u: Floats, v: Floats) -> None:
    """Solve each pixel of one colour given its neighbours, which are all of the other, and overshoot."""
    uu, uv, vv = beside(system[0], colour, row), beside(system[1], colour, row), beside(system[2], colour, row)
    for_u, for_v = beside(system[3], colour, row), beside(system[4], colour, row)
    left, right, above, below = _around(links[0], links[1], colour, row, ZERO)
    u_left, u_right, u_above, u_below = _around(u, u, colour, row, ONE)
    v_left, v_right, v_above, v_below = _around(v, v, colour, row, ONE)
    across, down = beside(u, colour, row), beside(v, colour, row)
    for i in range(len(across)):
        p = for_u[i] + left[i] * u_left[i] + right[i] * u_right[i] + above[i] * u_above[i] + below[i] * u_below[i]
        q = for_v[i] + left[i] * v_left[i] + right[i] * v_right[i] + above[i] * v_above[i] + below[i] * v_below[i]
        across[i] += f(OVER_RELAXATION) * (uu[i] * p + uv[i] * q - across[i])
        down[i] += f(OVER_RELAXATION) * (uv[i] * p + vv[i] * q - down[i])


@dataclass(frozen=True)
class Brox:
    """A solver for grey values from 0 to 255. Call it with two pictures to get a (2, height, width) flow."""

    alpha: float = 7.0  # smoothness
    gamma: float = 3.0  # gradient constancy
    blur: float = 0.6  # pixels
    ratio: float = 0.85  # of each scale's size to the next
    coarse_warps: int = 3  # scales with under a third of the pixels are cheap; the finer ones warp once
    reweightings: int = 3  # for each warp
    sweeps: int = 4  # for each reweighting
    median: int = 5  # pixels: the side of the median filter

    def __call__(self, first: Floats, second: Floats) -> Floats:
        before, after = (cv2.GaussianBlur(picture, (5, 5), self.blur) for picture in (first, second))
        return coarse_to_fine(before, after, partial(self._refine, first.size), self.ratio, self.median)  # type: ignore[arg-type]

    def _refine(self, full_size: int, first: Floats, second: Floats, flow: Floats) -> Floats:
        height, warps = len(first), self.coarse_warps if 3 * first.size < full_size else 1
        settings = float(self.alpha), float(self.gamma), warps, self.reweightings, self.sweeps
        if first.size < BAND_PIXELS or height < 8 * OVERLAP:
            return minimise(first, second, flow, 0, height, *settings)

        def solve(band: tuple[int, int]) -> Floats:
            top, bottom = max(band[0] - OVERLAP, 0), min(band[1] + OVERLAP, height)
            return minimise(first, second, flow, top, bottom, *settings)[:, band[0] - top : band[1] - top]

        bands = 2 * max(round(height / (2 * BAND_ROWS)), 1)
        return np.concatenate(in_threads(solve, list(pairwise(height * i // bands for i in range(bands + 1)))), axis=1)
