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
LIGHT_STRIDE = 7  # pixels between the samples that the light is fitted to


@kernel
def label_pixels(
    luma: Image, chroma: Image, back: Image, back_chroma: Image, noise: Image, chroma_noise: Image, light: Floats
) -> Image:
    """0 for background, SHADE or DEEP_SHADE where it may be the background in shadow, else SOLID."""
    height, width = luma.shape
    labels = np.empty((height, width), np.uint8)
    tinted = np.empty(width, np.uint8)
    f = np.float32  # doubles would halve the width of the vector instructions
    gain, offset = light[0, 0], light[0, 1]
    gain_u, offset_u, gain_v, offset_v = light[1, 0], light[1, 1] - f(GREY), light[2, 0], light[2, 1] - f(GREY)
    for y in range(height):
        if y % 2 == 0:
            row = y // 2
            for x in range(width // 2):
                u, v = f(chroma[0, row, x]) - f(GREY), f(chroma[1, row, x]) - f(GREY)
                lit_u, lit_v = gain_u * back_chroma[0, row, x] + offset_u, gain_v * back_chroma[1, row, x] + offset_v
                from_lit = abs(u - lit_u) + abs(v - lit_v)
                from_shaded = abs(u - f(DARKEST_SHADE) * lit_u) + abs(v - f(DARKEST_SHADE) * lit_v)
                # Shadow fades a colour towards grey, so the measure is the distance from that stretch.
                stretch = f(1 - DARKEST_SHADE) * (abs(lit_u) + abs(lit_v))
                usual = chroma_noise[0, row, x] + chroma_noise[1, row, x]
                allowed = f(2) * max(f(COLOUR_CONTRAST), f(NOISE_CONTRAST) * usual)
                tinted[2 * x] = tinted[2 * x + 1] = from_lit + from_shaded - stretch > allowed
        for x in range(width):
            lit = min(max(gain * back[y, x] + offset, f(0)), f(255)) - f(BLACK)
            seen = f(luma[y, x]) - f(BLACK)
            allowed = max(f(LEAST_CONTRAST) + f(RELATIVE_CONTRAST) * lit, f(NOISE_CONTRAST) * noise[y, x])
            changed = abs(seen - lit) > allowed
            solid = (changed & ((seen > lit) | (seen < f(DARKEST_SHADE) * lit))) | (tinted[x] != 0)
            shade = DEEP_SHADE if seen < f(DEEP_SHADE_FROM) * lit else SHADE
            labels[y, x] = SOLID if solid else (shade if changed else 0)
    return labels


@kernel
def learn(plane: Image, back: Image, noise: Image, busy: Image, light: Floats, rate: float, noise_rate: float) -> None:
    """Move one plane of the background and its mean deviation towards the frame, wherever `busy` is 0."""
    f = np.float32
    inverse, offset = f(1) / light[0], light[1]
    for y in range(plane.shape[0]):
        for x in range(plane.shape[1]):
            free = f(busy[y, x] == 0)
            error = (f(plane[y, x]) - offset) * inverse - back[y, x]
            back[y, x] += free * f(rate) * error
            # Capped, so that someone who went unnoticed does not blind the pixel.
            deviation = min(abs(error), f(3) * noise[y, x] + f(1))
            noise[y, x] += free * f(noise_rate) * (deviation - noise[y, x])


@kernel
def fit_light(plane: Image, back: Image, busy: Image, zero: float) -> tuple[float, float]:
    """The gain and offset that turn the background into the frame, by a line fit that sheds outliers."""
    was = back[::LIGHT_STRIDE, ::LIGHT_STRIDE].flatten()
    now = plane[::LIGHT_STRIDE, ::LIGHT_STRIDE].flatten()
    skipped = busy[::LIGHT_STRIDE, ::LIGHT_STRIDE].flatten()
    gain, offset, tolerance = 1.0, 0.0, 256.0
    for _ in range(4):
        count = sum_x = sum_y = sum_xx = sum_xy = spread = 0.0
        for i in range(len(was)):
            x, y = was[i] - zero, now[i] - zero
            error = abs(y - gain * x - offset)
            if skipped[i] == 0 and error <= tolerance:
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
