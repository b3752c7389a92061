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


def mostly_empty(minutes, folder):
    """1080p at 25 frames/s with a camera's noise, in which people are in view for a tenth of the time, and its scene.

    It is made of a shop clip, and of that clip's empty scene, with a key frame every two seconds.
    """
    clip, scale = SHOP / "EnterExitCrossingPaths1front.mpg", np.array([1920 / 384, 1080 / 288])
    if not (path := folder / "empty.mp4").exists():
        with av.open(clip) as video:
            frames = [frame.to_ndarray(format="bgr24") for frame in video.decode(video=0)]
        cv2.imwrite(still := folder / "empty.png", np.median(frames[::10], axis=0).astype(np.uint8))
        busy_s = len(frames) / 25
        graph = "[0]setsar=1,format=yuv420p[a];[1]setsar=1[b];[a][b]concat,scale=1920:1080,setsar=1,noise=alls=4:allf=t"
        inputs = "-loop", 1, "-framerate", 25, "-t", 9 * busy_s, "-i", still, "-i", clip
        ffmpeg(
            *inputs, "-filter_complex", graph, "-r", 25, "-preset", "veryfast", "-b:v", "4M", "-g", 50, "-bf", 0, path
        )
    zones = json.loads((SHOP / "zones.json").read_text()) | {"imageWidth": 1920, "imageHeight": 1080}
    zones["shapes"] = [shape | {"points": (shape["points"] * scale).tolist()} for shape in zones["shapes"]]
    (scene := folder / "empty.json").write_text(json.dumps(zones))
    return looped(path, minutes, folder), scene
