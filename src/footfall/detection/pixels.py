"""The per-pixel loops of the background model.

`light` is a gain and an offset for each of Y, U and V: the background is expected to look like gain × value + offset.
"""

import numpy as np

from footfall.compiled import kernel
from footfall.types import Floats, Image

SHADE, DEEP_SHADE, SOLID = 1, 2, 3  # a pixel's label; 0 is background
BLACK, GREY = 16.0, 128.0  # the zero of luma and of chroma
LEAST_CONTRAST = 5.0  # grey levels that compression alone can change
RELATIVE_CONTRAST = 0.06
NOISE_CONTRAST = 3.5  # times the pixel's mean deviation
COLOUR_CONTRAST = 9.0
DARKEST_SHADE, DEEP_SHADE_FROM = 0.6, 0.75  # of the lit value
FLAT_CONTRAST = 0.01  # what noise amounts to on a plain surface
LIGHT_STRIDE = 11  # pixels between the samples that the light is fitted to
f = np.float32  # doubles would halve the width of the vector instructions


@kernel
def label_pixels(
    luma: Image, chroma: Image, back: Image, back_chroma: Image, noise: Image, chroma_noise: Image, light: Floats
) -> Image:
    """0 for background, SHADE or DEEP_SHADE where it may be the background in shadow, else SOLID."""
    labels = np.empty(luma.shape, np.uint8)
    pairs = np.empty(luma.shape[1] // 2, np.uint16)  # one value marks two pixels
    tinted = pairs.view(np.uint8)
    for y in range(len(luma)):
        if y % 2 == 0:
            _tint_row(chroma, back_chroma, chroma_noise, y // 2, light, pairs)
        _label_row(luma[y], back[y], noise[y], tinted, light[0, 0], light[0, 1], labels[y])
    return labels


@kernel
def _tint_row(chroma: Image, back: Image, noise: Image, y: int, light: Floats, pairs: Image) -> None:
    gain_u, offset_u, gain_v, offset_v = light[1, 0], light[1, 1] - f(GREY), light[2, 0], light[2, 1] - f(GREY)
    seen_u, back_u, noise_u, seen_v, back_v, noise_v = (
        chroma[0, y],
        back[0, y],
        noise[0, y],
        chroma[1, y],
        back[1, y],
        noise[1, y],
    )
    for x in range(len(pairs)):
        u, v = f(seen_u[x]) - f(GREY), f(seen_v[x]) - f(GREY)
        lit_u, lit_v = gain_u * back_u[x] + offset_u, gain_v * back_v[x] + offset_v
        from_lit = abs(u - lit_u) + abs(v - lit_v)
        from_shaded = abs(u - f(DARKEST_SHADE) * lit_u) + abs(v - f(DARKEST_SHADE) * lit_v)
        # Shadow fades a colour towards grey, so the measure is the distance from that stretch.
        distance = (from_lit + from_shaded - f(1 - DARKEST_SHADE) * (abs(lit_u) + abs(lit_v))) * f(0.5)
        beyond = (distance > f(COLOUR_CONTRAST)) & (distance > f(NOISE_CONTRAST) * (noise_u[x] + noise_v[x]))
        pairs[x] = np.uint16(SOLID * 0x0101) if beyond else np.uint16(0)


@kernel
def _label_row(
    luma: Image, back: Image, noise: Image, tinted: Image, gain: float, offset: float, labels: Image
) -> None:
    for x in range(len(labels)):
        lit = gain * back[x] + (offset - f(BLACK))
        lit = lit if lit < f(255 - BLACK) else f(255 - BLACK)
        seen = f(luma[x]) - f(BLACK)
        change = abs(seen - lit)
        changed = (change > f(LEAST_CONTRAST) + f(RELATIVE_CONTRAST) * abs(lit)) & (
            change > f(NOISE_CONTRAST) * noise[x]
        )
        label = np.uint8(DEEP_SHADE) if seen < f(DEEP_SHADE_FROM) * lit else np.uint8(SHADE)
        label = np.uint8(SOLID) if (seen > lit) | (seen < f(DARKEST_SHADE) * lit) else label
        labels[x] = (label if changed else np.uint8(0)) | tinted[x]


@kernel
def novelty(luma: Image, back: Image, labels: Image, left: int, top: int, right: int, bottom: int) -> float:
    """From 0 to 1, how unlike the background's edges those of the labelled pixels in a box are.

    Edges are taken as relative contrast, which a change of light leaves alone and a person does not.
    """
    unlike, total = 0.0, 1e-9
    for y in range(max(top, 1), min(bottom, len(luma) - 1)):
        for x in range(max(left, 1) + y % 2, min(right, luma.shape[1] - 1), 2):
            if labels[y, x]:
                for down in range(2):
                    before, after = (y - down, x - 1 + down), (y + down, x + 1 - down)
                    now = (f(luma[before]) - f(luma[after])) / (f(luma[before]) + f(luma[after]) + f(BLACK))
                    was = (back[before] - back[after]) / (back[before] + back[after] + f(BLACK))
                    unlike += abs(now - was)
                    total += abs(now) + abs(was) + FLAT_CONTRAST
    return unlike / total


@kernel
def learn(plane: Image, back: Image, noise: Image, busy: Image, light: Floats, rate: float, noise_rate: float) -> None:
    """Move one plane of the background and its mean deviation towards the frame, wherever `busy` is 0."""
    inverse, offset = f(1) / light[0], light[1]
    seen, level, usual, skipped = plane.reshape(-1), back.reshape(-1), noise.reshape(-1), busy.reshape(-1)
    for i in range(len(seen)):
        free = f(1) if skipped[i] == 0 else f(0)
        error = (f(seen[i]) - offset) * inverse - level[i]
        level[i] += free * f(rate) * error
        # Capped, so that someone who went unnoticed does not blind the pixel.
        cap = f(3) * usual[i] + f(1)
        deviation = abs(error) if abs(error) < cap else cap
        usual[i] += free * f(noise_rate) * (deviation + f(1e-3) - usual[i])  # never subnormal, which is slow


@kernel
def fit_light(luma: Image, chroma: Image, back: Image, back_chroma: Image, busy: Image) -> Floats:
    """The light that turns the background into the frame, from a grid of pixels that are not `busy`."""
    pairs, count = np.empty((3, 2, (len(luma) // LIGHT_STRIDE + 1) * (luma.shape[1] // LIGHT_STRIDE + 1))), 0
    for y in range(0, len(luma), LIGHT_STRIDE):
        for x in range(0, luma.shape[1], LIGHT_STRIDE):
            if busy[y, x] == 0:
                pairs[0, 0, count], pairs[0, 1, count] = back[y, x], luma[y, x]
                for i in range(2):
                    pairs[i + 1, 0, count], pairs[i + 1, 1, count] = (
                        back_chroma[i, y // 2, x // 2],
                        chroma[i, y // 2, x // 2],
                    )
                count += 1
    light = np.empty((3, 2), np.float32)
    for i in range(3):
        light[i, 0], light[i, 1] = _fit_line(pairs[i, 0, :count], pairs[i, 1, :count], GREY if i else BLACK)
    return light


@kernel
def _fit_line(was: Floats, now: Floats, zero: float) -> tuple[float, float]:
    """Gain and offset by least squares, shedding outliers in each round."""
    gain, offset, tolerance = 1.0, 0.0, 256.0
    for _ in range(4):
        count = sum_x = sum_y = sum_xx = sum_xy = spread = 0.0
        for i in range(len(was)):
            x, y = was[i] - zero, now[i] - zero
            error = abs(y - gain * x - offset)
            if error <= tolerance:
                count += 1
                sum_x += x
                sum_y += y
                sum_xx += x * x
                sum_xy += x * y
                spread += error
        if count < 8:
            break
        # The term added above and below holds the gain near 1 in a plane with no contrast.
        gain = max((sum_xy - sum_x * sum_y / count + 4 * count) / (sum_xx - sum_x * sum_x / count + 4 * count), 0.05)
        offset = (sum_y - gain * sum_x) / count
        tolerance = 2 + 2 * spread / count
    return gain, offset + zero * (1 - gain)
