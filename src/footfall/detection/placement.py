"""Explain the foreground with as few person-shaped templates as will cover it.

A template is a head, a torso and legs. It gains from foreground that no other template covers and loses from
background, so one wide blob takes two people and the pieces of one person take one.
"""

import numpy as np

from footfall.compiled import kernel
from footfall.detection.pixels import SOLID
from footfall.types import Floats, Image, Ints

# What a pixel of each label is worth. Shade low down is more often shadow than clothing.
UPPER_GAINS, LEG_GAINS = np.array([-0.35, 0.6, 0.85, 1.0]), np.array([-0.3, 0.0, 0.55, 1.0])
NECK, HIPS = 0.14, 0.58  # of the height, from the top
HEAD_GIRTH = 0.55
REACH = 0.7  # girths to each side of the middle that arms, stride and bags take up
LEAST_SCALE, SCALE_STEP, SCALES = 1.07**-5, 1.07, 8  # heights that are tried, against the usual one
SHORTER_LOSS, TALLER_LOSS = 2.5, 6.0  # areas lost for the squared log of the scale; there are children, but no giants
UNSEEN_LOSS = 0.3  # for a pixel above or below the picture, or a giant who is mostly out of it would explain all
LONE_GAIN, LEAST_GAIN = 0.12, 0.2  # of the template's area: for someone alone, and for one more in a group
LOOK_SPREAD = (45.0, 12.0, 12.0)  # how Y, U and V differ between two sightings of one person
MIRRORED = 128  # in `cover`, a claim on only the shade under someone: their reflection in the floor
MOST_PEOPLE = 256
X, FOOT, HEIGHT, GAIN = range(4)
# Summing is most of the work, so both gains go in one integer: the legs' in its upper half.
GAIN_UNIT = 0.05
_PACKED = (np.rint(LEG_GAINS / GAIN_UNIT).astype(np.int64) << 32) + np.rint(UPPER_GAINS / GAIN_UNIT).astype(np.int64)
_BARRED = np.array([0, -1, -1, MIRRORED - 1], np.int16)  # for each label, the claims that make a pixel worth nothing


@kernel
def _sum(table: Ints, left: float, top: float, right: float, bottom: float) -> int:
    last_row, last_column = table.shape[0] - 1, table.shape[1] - 1
    x0, x1 = np.uint32(min(max(left + 0.5, 0), last_column)), np.uint32(min(max(right + 0.5, 0), last_column))
    y0, y1 = np.uint32(min(max(top + 0.5, 0), last_row)), np.uint32(min(max(bottom + 0.5, 0), last_row))
    return table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0]


@kernel
def gain_table(labels: Image, cover: Image, left: int, top: int, right: int, bottom: int) -> Ints:
    """A summed-area table of what each pixel in a window is worth, as in _PACKED."""
    table = np.empty((bottom - top + 1, right - left + 1), np.int64)
    table[0] = table[:, 0] = 0
    for y in range(bottom - top):
        row, claimed, above, sums = (
            labels[top + y, left:right],
            cover[top + y, left:right],
            table[y, 1:],
            table[y + 1, 1:],
        )
        total = 0
        for x in range(len(row)):
            total += _PACKED[row[x] & SOLID] * ((claimed[x] & _BARRED[row[x] & SOLID]) == 0)
            sums[x] = above[x] + total
    return table


@kernel
def template_gain(table: Ints, x: float, foot: float, height: float, girth: float) -> float:
    half, top = girth * height / 2, foot - height
    neck, hips = top + NECK * height, top + HIPS * height
    upper = _sum(table, x - HEAD_GIRTH * half, top, x + HEAD_GIRTH * half, neck) + _sum(
        table, x - half, neck, x + half, hips
    )
    legs = _sum(table, x - half, hips, x + half, foot)
    return float(np.int32(upper) + ((legs + (1 << 31)) >> 32)) * GAIN_UNIT


@kernel
def _search(labels: Image, cover: Image, size: Floats, span: Floats, found: Floats) -> None:
    """Write to `found` the best template whose waist is within `span`: left, top, right, bottom."""
    base, slope, girth, least = size[0], size[1], size[2], size[3]
    tallest = max((base + slope * span[3]) / (1 - min(slope, 1.4) / 2), least)
    tallest = min(tallest, 2.0 * labels.shape[0]) * LEAST_SCALE * SCALE_STEP**SCALES
    left, right = max(int(span[0] - girth * tallest), 0), min(int(span[2] + girth * tallest), labels.shape[1])
    top, bottom = max(int(span[1] - 0.6 * tallest), 0), min(int(span[3] + 0.6 * tallest), labels.shape[0])
    found[GAIN] = -np.inf
    if right <= left or bottom <= top:
        return
    table = gain_table(labels, cover, left, top, right, bottom)
    best = -np.inf
    x0, waist0, x1, waist1 = span[0], span[1], span[2], span[3]
    for fineness in (14.0, 56.0):  # all over in coarse steps, then finely around the best
        waist = waist0
        stride = 1.0
        while waist <= waist1:
            usual = (base + slope * waist) / (1 - min(slope, 1.4) / 2)
            stride = max(usual / fineness, 1.0)
            height = usual * LEAST_SCALE
            for _ in range(SCALES if usual >= least else 0):
                foot = waist + height / 2
                area = girth * usual * usual
                loss = (TALLER_LOSS if height > usual else SHORTER_LOSS) * area * np.log(height / usual) ** 2
                unseen = UNSEEN_LOSS * girth * height * (max(foot - len(labels), 0) + max(height - foot, 0))
                x = x0
                while x <= x1:
                    gain = template_gain(table, x - left, foot - top, height, girth) - loss
                    if gain - unseen > best:
                        best = gain - unseen
                        found[X], found[FOOT], found[HEIGHT], found[GAIN] = x, foot, height, gain / area
                    x += max(stride * 0.7, 1.0)
                height *= SCALE_STEP
            waist += stride
        if found[GAIN] < LEAST_GAIN / 4:
            return
        near, waist = found[HEIGHT] / 14, found[FOOT] - found[HEIGHT] / 2
        x0, waist0, x1, waist1 = found[X] - near, waist - near, found[X] + near, waist + near


@kernel
def _mark(cover: Image, person: Floats, girth: float, change: int) -> None:
    height = person[HEIGHT]
    reach, slack = REACH * girth * height, 0.05 * height
    for y in range(max(int(person[FOOT] - height - slack), 0), min(int(person[FOOT] + height), cover.shape[0])):
        claim = change if y < int(person[FOOT] + slack) else change * MIRRORED
        for x in range(max(int(person[X] - reach + 0.5), 0), min(int(person[X] + reach + 0.5), cover.shape[1])):
            cover[y, x] += claim


@kernel
def _settle(labels: Image, cover: Image, size: Floats, person: Floats) -> None:
    """Move one template to its best place nearby, given all the others."""
    _mark(cover, person, size[2], -1)
    x, waist, near = person[X], person[FOOT] - person[HEIGHT] / 2, 0.2 * person[HEIGHT]
    _search(labels, cover, size, np.array([x - near, waist - near, x + near, waist + near]), person)
    _mark(cover, person, size[2], 1)


@kernel
def place_people(labels: Image, blobs: Floats, size: Floats) -> Floats:
    """Rows of X, FOOT, HEIGHT and GAIN. `size` holds the fields of a PersonSize."""
    cover = np.zeros(labels.shape, np.int16)
    people = np.zeros((MOST_PEOPLE, 4))
    count = 0
    for blob in range(len(blobs)):
        first = count
        while count < MOST_PEOPLE:
            new = people[count]
            _search(labels, cover, size, blobs[blob], new)
            if new[GAIN] < LEAST_GAIN / 2:
                break
            _mark(cover, new, size[2], 1)
            # The first template in a pair of people sits between them, until the second pushes it aside.
            pushed = False
            for other in range(first, count):
                reach = 0.5 * (people[other, HEIGHT] + new[HEIGHT])
                if (
                    abs(people[other, X] - new[X]) < 2 * size[2] * reach
                    and abs(people[other, FOOT] - new[FOOT]) < reach
                ):
                    _settle(labels, cover, size, people[other])
                    pushed = True
            if pushed:
                _settle(labels, cover, size, new)
            if new[GAIN] < (LEAST_GAIN if count > first else LONE_GAIN):
                _mark(cover, new, size[2], -1)
                for other in range(first, count if pushed else first):
                    _settle(labels, cover, size, people[other])
                break
            count += 1
    return people[:count]


@kernel
def clothing(luma: Image, chroma: Image, labels: Image, people: Floats, girth: float) -> Floats:
    """The mean Y, U and V of each person's torso and legs, in LOOK_SPREADs, mainly over the foreground."""
    colours = np.zeros((len(people), 6))
    for i in range(len(people)):
        x, foot, height = people[i, X], people[i, FOOT], people[i, HEIGHT]
        left, right = max(int(x - girth * height / 2), 0), min(int(x + girth * height / 2) + 1, labels.shape[1])
        for part in range(2):
            top, bottom = (NECK, HIPS) if part == 0 else (HIPS, 1.0)
            total = 1e-9
            for row in range(
                max(int(foot - height * (1 - top)), 0), min(int(foot - height * (1 - bottom)), len(labels))
            ):
                for column in range(left, right):
                    weight = 0.01 + labels[row, column] / SOLID
                    total += weight
                    colours[i, 3 * part] += weight * (luma[row, column] - 128.0)
                    colours[i, 3 * part + 1] += weight * (chroma[0, row // 2, column // 2] - 128.0)
                    colours[i, 3 * part + 2] += weight * (chroma[1, row // 2, column // 2] - 128.0)
            for channel in range(3):
                colours[i, 3 * part + channel] /= total * LOOK_SPREAD[channel]
    return colours
