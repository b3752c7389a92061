"""Time segmentation beside ruptures, and `analyze`, `discover` and the learner on track files of two sizes.

    uv run benchmarks/tracks.py PEER_PYTHON

PEER_PYTHON is an interpreter with ruptures. Needs the data in ../shared.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measure import FOOTFALL, SHARED, best_of, measure

import footfall
from footfall.regimes.model import untrained_regimes
from footfall.regimes.segmentation import segment_spells

TRACKS, STEPS = 5000, 300
DATA = SHARED / "data" / "tracks"
PEER = """
import sys, time, numpy, ruptures
steps = numpy.load(sys.argv[1])
start = time.perf_counter()
for one in steps:
    ruptures.KernelCPD("linear", min_size=2).fit(one).predict(pen=1.3)
print(time.perf_counter() - start)
"""


def segmentation(peer_python, folder):
    random, regimes = np.random.default_rng(0), untrained_regimes()
    steps = regimes.means[random.integers(5, size=(TRACKS, STEPS // 60)).repeat(60, 1)]
    steps += random.normal(0, 0.2, steps.shape)
    np.save(folder / "steps.npy", steps)
    peer = min(float(subprocess.check_output([peer_python, "-c", PEER, folder / "steps.npy"])) for _ in range(3))
    offsets, noise = np.arange(TRACKS + 1) * STEPS, np.zeros((TRACKS, 2))
    times = {"kernel": best_of(15, lambda: segment_spells(steps.reshape(-1, 2), offsets, noise, regimes, 1))}
    x, y = steps.cumsum(axis=1).reshape(-1, 2).T
    for rate in (25, 10, 5):
        time = np.tile(np.arange(STEPS) / rate, TRACKS)
        frame = pl.DataFrame({"track_id": np.arange(TRACKS).repeat(STEPS), "time": time, "x": x, "y": y})
        times[f"footfall.segment at {rate} steps/s"] = best_of(15, lambda frame=frame: footfall.segment(frame))
    print(f"ruptures KernelCPD: {TRACKS * STEPS / peer / 1e6:.1f} M steps/s")
    for name, seconds in times.items():
        print(f"{name}: {TRACKS * STEPS / seconds / 1e6:.1f} M steps/s, {peer / seconds:.1f}× ruptures")


def commands(folder):
    station, larger = DATA / "grand_central" / "tracks.csv", folder / "larger.csv"
    table = pl.scan_csv(station)
    days = [table.with_columns(pl.col("track_id") + 20_000 * day, pl.col("time") + 5000 * day) for day in range(10)]
    pl.concat(days).sink_csv(larger)
    vru, out = DATA / "vru", ["--overwrite", "--out"]
    jobs = {
        "analyze, Zara": ["analyze", DATA / "zara01" / "as_tracked.csv", *out, folder / "result"],
        "analyze, Grand Central": ["analyze", station, *out, folder / "result"],
        "analyze, ten times that": ["analyze", larger, *out, folder / "result"],
        "discover, Grand Central": ["discover", station, *out, folder / "found"],
        "train, VRU": ["train", vru / "tracks.csv", "--labels", vru / "labels.csv", *out, folder / "model"],
        "classify, VRU": ["classify", vru / "tracks.csv", "--model", folder / "model"],
        "evaluate, VRU": ["evaluate", vru / "tracks.csv", "--labels", vru / "labels.csv"],
    }
    for name, words in jobs.items():
        seconds, megabytes = min(measure(FOOTFALL, *words) for _ in range(2))
        print(f"{name}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    peer_python = sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
        segmentation(peer_python, Path(scratch))
