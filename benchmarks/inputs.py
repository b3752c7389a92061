"""Inputs of any length, made from the public data. Each is made once in a folder."""

import json
import math
import shutil
import subprocess

import av
import cv2
import numpy as np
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


def busy_hall(minutes, folder):
    """The concourse at 960×540, looped, and its scene."""
    clip = DATA / "video" / "doors" / "concourse_from_above" / "concourse_from_above.mp4"
    if not (scaled := folder / "hall.mp4").exists():
        ffmpeg("-i", clip, "-an", "-vf", "scale=960:540", "-c:v", "libx264", scaled)
    line = {"kind": "entrance", "line": [[172, 390], [735, 390]], "inside": [450, 487]}
    (scene := folder / "hall.json").write_text(json.dumps({"format_version": 1, "size": [960, 540], "zones": [line]}))
    return looped(scaled, minutes, folder), scene


def partly_empty(path, busy_share, size, rate, bit_rate):
    """A shop clip after a wait in its empty scene, with a camera's noise and a key frame every two seconds."""
    clip = SHOP / "EnterExitCrossingPaths1front.mpg"
    with av.open(clip) as video:
        frames = [frame.to_ndarray(format="bgr24") for frame in video.decode(video=0)]
    cv2.imwrite(still := path.with_suffix(".png"), np.median(frames[::10], axis=0).astype(np.uint8))
    inputs = "-loop", 1, "-framerate", 25, "-t", len(frames) / 25 * (1 / busy_share - 1), "-i", still, "-i", clip
    graph = "[0]setsar=1,format=yuv420p[a];[1]setsar=1[b];[a][b]concat"
    graph += f",fps={rate},scale={size},setsar=1,noise=alls=4:allf=t"
    ffmpeg(*inputs, "-filter_complex", graph, "-preset", "veryfast", "-b:v", bit_rate, "-g", 2 * rate, "-bf", 0, path)
    return path


def mostly_empty(minutes, folder):
    """1080p in which people are in view for a tenth of the time, and its scene."""
    if not (path := folder / "empty.mp4").exists():
        partly_empty(path, 0.1, "1920x1080", 25, "4M")
    return looped(path, minutes, folder), SHOP / "zones.json"
