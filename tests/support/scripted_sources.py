"""Scripted actors as track tables and as videos."""

import cv2
import numpy as np
import polars as pl

from footfall.video.synthetic.film import film
from footfall.video.synthetic.stage import HEIGHT, WIDTH
from footfall.video.writer import write_video


def as_tracks(actors, rate=10, jitter=0.0, new_ids_at=(), hidden=(0, 0), seed=0):
    """What a tracker would report. The first actor's id changes at each of `new_ids_at`, and is lost while `hidden`."""
    random, rows = np.random.default_rng(seed), []
    for number, actor in enumerate(actors):
        for time in np.arange(np.ceil(actor.waypoints[0][0] * rate), actor.waypoints[-1][0] * rate + 1e-6) / rate:
            x, y = actor.place(time) + random.normal(0, jitter, 2)
            changes = sum(time >= moment for moment in new_ids_at) if number == 0 else 0
            if 0 <= x <= WIDTH and 0 <= y <= HEIGHT and not (number == 0 and hidden[0] < time < hidden[1]):
                rows.append((number + 1 + 100 * changes, time, x, y))
    return pl.DataFrame(rows, ["track_id", "time", "x", "y"], orient="row")


def as_video(path, actors, seconds=None, rate=10, effect=lambda time, picture: picture, scale=0.6):
    seconds = seconds or max(actor.waypoints[-1][0] for actor in actors) + 1
    pictures = (
        (time, cv2.resize(effect(time, picture), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
        for time, picture in film(actors, seconds, rate)
    )
    write_video(path, pictures, rate)
    return path


def names(result):
    return result.activities["activity"].to_list()


def assert_follows_script(result, actors, tolerance=1.0):
    truth = sorted(row for actor in actors for row in actor.truth)
    found = sorted(result.activities.select("activity", "time").rows())
    assert [name for name, _ in found] == [name for name, _ in truth], result.activities
    np.testing.assert_allclose([time for _, time in found], [time for _, time in truth], atol=tolerance)
