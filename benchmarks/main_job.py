"""Time `analyze` on looped video beside decoding alone and the baseline, and `demo` with nothing compiled yet.

    uv run benchmarks/main_job.py BASELINE_PYTHON

BASELINE_PYTHON is an interpreter with supervision, trackers and pandas. Needs ffmpeg and the data in ../shared.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
from measure import FOOTFALL, SHARED, measure

import footfall

VIDEOS = SHARED / "data" / "video"
JOBS = [  # the clip, minutes to loop it for, and whether to run the baseline
    (VIDEOS / "caviar_shop" / "OneStopMoveNoEnter1front.mp4", 10, True),
    (VIDEOS / "caviar_shop" / "OneStopMoveNoEnter1front.mp4", 60, False),
    (VIDEOS / "caviar_shop" / "EnterExitCrossingPaths1front.mpg", 10, True),
    (VIDEOS / "adl_rundle_6" / "video.mp4", 2, True),
]


def looped(clip, minutes, folder):
    with av.open(clip) as video:
        seconds = sum(1 for _ in video.demux(video=0)) / video.streams.video[0].guessed_rate
    path = folder / f"loop{clip.suffix}"
    loops = ["-stream_loop", str(math.ceil(60 * minutes / seconds))]
    subprocess.run(
        ["ffmpeg", "-v", "fatal", "-y", *loops, "-i", clip, "-t", str(60 * minutes), "-c", "copy", path], check=True
    )
    return path


def decode(path):
    with av.open(path) as video:
        video.streams.video[0].thread_type = "AUTO"
        for _ in video.decode(video=0):
            pass


def seconds_of(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def main(baseline_python, folder):
    cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / "empty cache")}
    print(f"demo, first run: {measure(FOOTFALL, 'demo', '--out', folder / 'demo', env=cold)[0]:.1f} s")
    print(f"demo, later runs: {min(measure(FOOTFALL, 'demo', '--out', folder / 'demo')[0] for _ in range(2)):.1f} s")
    # Commands first: a child's peak memory is never reported as less than its parent's.
    for clip, minutes, compare in JOBS:
        words = ["analyze", looped(clip, minutes, folder), "--scene", clip.with_name("zones.json"), "--out"]
        seconds, megabytes = measure(FOOTFALL, *words, folder / "result", "--overwrite")
        line = f"{clip.parent.name}/{clip.name}, {minutes} min: command {seconds:.1f} s, {megabytes:.0f} MB"
        if compare:
            baseline, _ = measure(baseline_python, SHARED / "tools" / "baseline.py", *words, folder / "baseline")
            line += f"; baseline {baseline:.1f} s, {baseline / seconds:.1f}× as long"
        print(line, flush=True)
    measure(FOOTFALL, "train", SHARED / "data" / "actions" / "weizmann_silhouettes", "--out", folder / "model")
    words = ["analyze", VIDEOS / "caviar_shop", "--overwrite", "--out", folder / "result"]
    plain, acted = (
        min(measure(FOOTFALL, *words, *more)[0] for _ in range(2)) for more in ([], ["--model", folder / "model"])
    )
    print(f"the five shop clips: command {plain:.1f} s, and {acted:.1f} s with an action model")
    footfall.analyze(JOBS[2][0])
    for clip, minutes, _ in (job for job in JOBS if job[2]):
        video = looped(clip, minutes, folder)
        api = seconds_of(footfall.analyze, video, scene=clip.with_name("zones.json"))
        print(f"{clip.name}, {minutes} min: API {api:.1f} s; decoding {seconds_of(decode, video):.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__), Path(scratch))
