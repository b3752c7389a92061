"""Several actors' silhouettes in one untrimmed video, and the share of person-seconds that a model gets right."""

import numpy as np

import footfall
from footfall.action.spotter import ActionSpan
from footfall.video.reader import Video, whole
from footfall.video.writer import write_video

RATE = 25
FLOOR, FIGURE = 170, 50  # grey levels


def read_masks(path):
    return [frame.luma > 128 for frame in Video(whole(path), rate=RATE).frames()]


def compose(clips, path, pause_s=0.0, seed=0):
    """Each actor has a strip of the picture and plays their clips in it, in random order and places, with cuts or
    pauses between.

    Returns, for each strip, the action and the silhouette's own box in each frame.
    """
    random, strips = np.random.default_rng(seed), []
    for actor in sorted({clip.actor for clip in clips}):
        own = [clip for clip in clips if clip.actor == actor]
        strips.append([])
        for i in random.permutation(len(own)):
            masks = np.array(read_masks(own[i].path))
            used = np.flatnonzero(masks.any(axis=(0, 1)))
            masks = np.roll(masks, random.integers(-used[0], masks.shape[2] - used[-1]), axis=2)
            strips[-1] += [(own[i].action, mask) for mask in masks] + [(None, masks[0] & False)] * round(pause_s * RATE)
    height, width = strips[0][0][1].shape
    truth = [[] for _ in strips]

    def pictures():
        for number in range(max(map(len, strips))):
            picture = np.full((height, width * len(strips), 3), FLOOR, np.uint8)
            for place, strip in enumerate(strips):
                if number < len(strip):
                    action, mask = strip[number]
                    rows, columns = np.nonzero(mask)
                    columns += place * width
                    picture[rows, columns] = FIGURE
                    box = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if len(rows) else [np.nan] * 4
                    truth[place].append((action, box))
            yield number / RATE, picture

    write_video(path, pictures(), RATE)
    return truth


def analysed(model, path):
    """Each person's times and boxes, and each person's spans, as `analyze` gives them."""
    result = footfall.analyze(path, model=footfall.Model(model, "benchmark"))
    people = result.tracks.partition_by("person_id")
    boxes = [(one["time"].to_numpy(), one.select("left", "top", "right", "bottom").to_numpy()) for one in people]
    rows = (
        result.actions.filter(person_id=one["person_id"][0])["start", "end", "action", "confidence"].rows()
        for one in people
    )
    return boxes, [[ActionSpan(*row) for row in own] for own in rows]


def answers(truth, people, spans):
    """The true action and the answer for each actor in each frame.

    The answer is that of the nearest box, and None where no box lies within half a body's height.
    """
    pairs = []
    for strip in truth:
        for number, (action, (left, top, right, bottom)) in enumerate(strip):
            time, near = number / RATE, [((bottom - top) / 2, None)]
            for (times, boxes), found in zip(people, spans, strict=True):
                box = boxes[np.abs(times - time).argmin()]
                off = abs(box[0] + box[2] - left - right) / 2
                near += [(off, span.action) for span in found if span.start - 0.05 <= time < span.end + 0.05]
            if action:
                pairs.append((action, min(near, key=lambda pair: pair[0])[1]))
    return pairs
