"""Inputs of any length, made from the public data. Each is made once in a folder."""

import math
import shutil
import subprocess

import av
import cv2
import polars as pl
from measure import SHARED

DATA = SHARED / "data"
SHOP = DATA / "video" / "caviar_shop"


def ffmpeg(*words):
    subprocess.run(["ffmpeg", "-v", "fatal", "-y", *map(str, words)], check=True)


def looped(clip, minutes, folder):
    if not (path := folder / f"{clip.stem}-{minutes}min{clip.suffix}").exists():
        with av.open(clip) as video:
            seconds = sum(1 for _ in video.demux(video=0)) / video.streams.video[0].guessed_rate
        ffmpeg("-stream_loop", math.ceil(60 * minutes / seconds), "-i", clip, "-t", 60 * minutes, "-c", "copy", path)
    return path


def repeated(table, times, folder):
    """A track or label file, with its people again and again, later each time."""
    if not (path := folder / f"{table.parent.name}-{table.stem}-{times}x.csv").exists():
        rows = pl.scan_csv(table)
        steps = {"track_id": 20_000, "time": 5000}
        moved = [name for name in steps if name in rows.collect_schema()]
        pl.concat(rows.with_columns(pl.col(name) + steps[name] * n for name in moved) for n in range(times)).sink_csv(
            path
        )
    return path


def some_clips(actors, folder):
    """Weizmann's ten actions, for so many actors. Past the ninth they come again, mirrored and rescaled."""
    if not (path := folder / f"clips-{actors}").exists():
        for action in (DATA / "actions" / "weizmann_silhouettes").iterdir():
            (path / action.name).mkdir(parents=True)
            clips = sorted(action.iterdir())
            for number in range(actors):
                clip, target = clips[number % 9], path / action.name / f"actor{number}_clip{clips[0].suffix}"
                if number < 9:
                    shutil.copy(clip, target)
                else:
                    ffmpeg("-i", clip, "-vf", f"hflip,scale={180 + 2 * number}:-2", target)
    return path


def picture_pair(scale, folder):
    paths = [folder / f"frame{number}-{scale:.1f}.png" for number in (10, 11)]
    for path in paths:
        picture = cv2.imread(DATA / "flow" / "Grove2" / f"{path.name[:7]}.png")
        cv2.imwrite(path, cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC))
    return paths
