"""Time segmentation beside ruptures."""

import subprocess

import numpy as np
import polars as pl
from measure import best_of

import footfall
from footfall.activity.regimes import untrained_regimes
from footfall.activity.segmentation import label_steps

TRACKS, STEPS = 5000, 300
PEER = """
import sys, time, numpy, ruptures
steps = numpy.load(sys.argv[1])
start = time.perf_counter()
for one in steps:
    ruptures.KernelCPD("linear", min_size=2).fit(one).predict(pen=1.3)
print(time.perf_counter() - start)
"""


def main(peer_python, folder):
    random, regimes = np.random.default_rng(0), untrained_regimes()
    steps = regimes.means[random.integers(5, size=(TRACKS, STEPS // 60)).repeat(60, 1)]
    steps += random.normal(0, 0.2, steps.shape)
    np.save(folder / "steps.npy", steps)
    peer = min(float(subprocess.check_output([peer_python, "-c", PEER, folder / "steps.npy"])) for _ in range(3))
    offsets, noise = np.arange(TRACKS + 1) * STEPS, np.zeros((TRACKS, 2))
    times = {"kernel": best_of(15, lambda: label_steps(steps.reshape(-1, 2), offsets, noise, regimes, 1))}
    x, y = steps.cumsum(axis=1).reshape(-1, 2).T
    for rate in (25, 10, 5):
        time = np.tile(np.arange(STEPS) / rate, TRACKS)
        frame = pl.DataFrame({"track_id": np.arange(TRACKS).repeat(STEPS), "time": time, "x": x, "y": y})
        times[f"footfall.segment at {rate} steps/s"] = best_of(15, lambda frame=frame: footfall.segment(frame))
    print(f"ruptures KernelCPD: {TRACKS * STEPS / peer / 1e6:.1f} M steps/s")
    for name, seconds in times.items():
        print(f"{name}: {TRACKS * STEPS / seconds / 1e6:.1f} M steps/s, {peer / seconds:.1f}× ruptures")
