"""How often the smallest people are caught when they are in view only between two key frames."""

import math

import av
import cv2
import numpy as np
from inputs import DATA

from footfall.synthetic.actors import Actor
from footfall.synthetic.figure import draw_figure
from footfall.synthetic.stage import person_height
from footfall.video.reader import Video, whole

RATE, KEY_S, SEEN = 25, 5, (1.5, 3.5)  # each is in view for these seconds after a key frame
HEIGHT, NOISE = 60, 3.5  # pixels of 1080; grey levels
WAYS = {"across": (0.75, 0), "slowly across": (-0.4, 0), "towards the camera": (0.03, 0.25), "nobody": (0, 0)}
EACH = 6  # of those ways, which are in heights a second
ENCODINGS = {"B-frames": {}, "no B-frames": {"bf": "0"}}


def walkers():
    random = np.random.default_rng(1)
    for number, (dx, dy) in enumerate(list(WAYS.values()) * EACH, 1):
        (x, y), (start, end) = random.uniform((200, 300), (1700, 1000)), np.add(SEEN, number * KEY_S)
        path = (start, x, y), (end, x + dx * HEIGHT * (end - start), y + dy * HEIGHT * (end - start))
        yield Actor(path, (), *map(tuple, random.integers(20, 200, (2, 3)).tolist()), HEIGHT / person_height(y))


def record(path, actors, options):
    with av.open(DATA / "video" / "caviar_corridor" / "OneLeaveShop1cor.mpg") as clip:
        scene = cv2.resize(next(clip.decode(video=0)).to_ndarray(format="bgr24"), (1920, 1080))
    random = np.random.default_rng(0)
    grain = random.normal(0, NOISE, scene.size).round().astype(np.int8)
    with av.open(path, "w") as video:
        options = {"preset": "veryfast", "g": str(KEY_S * RATE), "sc_threshold": "0"} | options
        stream = video.add_stream("libx264", RATE, options, width=1920, height=1080)
        for time in np.arange((len(actors) + 1) * KEY_S * RATE + 1) / RATE:
            picture = scene.copy()
            for actor in (actor for actor in actors if actor.present(time) and actor.ground_covered(math.inf)):
                draw_figure(picture, actor, time)
            planes, start = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420), random.integers(scene.size // 2)
            noisy = cv2.add(planes, grain[start : start + planes.size].reshape(planes.shape), dtype=cv2.CV_8U)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "yuv420p")))
        video.mux(stream.encode())


def main(_, folder):
    actors = list(walkers())
    for name, options in ENCODINGS.items():
        if not (path := folder / f"walkers, {name}.mp4").exists():
            record(path, actors, options)
        times = np.array([frame.time for frame in Video(whole(path), skip_idle=True).frames()])
        decoded = [sum(map(actor.present, times)) > 7 * (SEEN[1] - SEEN[0]) for actor in actors]
        caught = np.reshape(decoded, (EACH, -1)).sum(axis=0)
        tally = ", ".join(f"{way} {count} of {EACH}" for way, count in zip(WAYS, caught, strict=True))
        print(f"{name}, decoded: {tally}", flush=True)
