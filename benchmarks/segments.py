"""Time segmentation beside ruptures.

ruptures prunes its search at each change that it finds, so it is quicker the more often it cuts. With a fixed penalty,
noise makes it cut more often. footfall's time does not depend on the data, so the noisiest input is the hardest.
"""

import subprocess
import time

import numpy as np
import polars as pl
from measure import best_of

import footfall
from footfall.activity.regimes import untrained_regimes

TRACKS, STEPS, HELD = 5000, 300, 60  # a regime is held for so many steps
NOISES = (1.0, 0.5, 0.2)  # of each step along each axis, in walking speeds
PEER = """
import sys, time, numpy, ruptures
steps = numpy.load(sys.argv[1])
start, cpu = time.perf_counter(), time.process_time()
cuts = [len(ruptures.KernelCPD("linear", min_size=2).fit(one).predict(pen=1.3)) for one in steps]
print(time.perf_counter() - start, time.process_time() - cpu, numpy.mean(cuts))
"""


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main(peer_python, folder):
    print("| Noise | Steps a second | Segments a track: ours, ruptures' | CPU s: ours, ruptures' | CPU | Clock |")
    print("|---|---|---|---|---|---|")
    for noise in NOISES:
        random = np.random.default_rng(0)
        steps = untrained_regimes().means[random.integers(5, size=(TRACKS, STEPS // HELD)).repeat(HELD, 1)]
        steps += random.normal(0, noise, steps.shape)
        np.save(folder / "steps.npy", steps)
        runs = (subprocess.check_output([peer_python, "-c", PEER, folder / "steps.npy"]).split() for _ in range(3))
        peer, peer_cpu, cuts = np.array(list(runs), float).min(axis=0)
        x, y = steps.cumsum(axis=1).reshape(-1, 2).T
        for rate in (5, 25):
            times = np.tile(np.arange(STEPS) / rate, TRACKS)
            frame = pl.DataFrame({"track_id": np.arange(TRACKS).repeat(STEPS), "time": times, "x": x, "y": y})

            def work(frame=frame):
                return footfall.segment(frame)

            seconds, cpu = best_of(10, work), min(cpu_seconds(work) for _ in range(10))
            found, used = f"{len(work()) / TRACKS:.1f}, {cuts:.1f}", f"{cpu:.3f}, {peer_cpu:.3f}"
            print(f"| {noise} | {rate} | {found} | {used} | {peer_cpu / cpu:.1f}× | {peer / seconds:.1f}× |")
