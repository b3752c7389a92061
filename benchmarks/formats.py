"""Time ten million CSV rows beside `polars.read_csv`, and the refusal of files that are past a limit.

uv run benchmarks/formats.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from measure import FOOTFALL, best_of

from footfall.formats.hints import Hints
from footfall.formats.read import read_tracks

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.oversized_files import OVERSIZED

ROWS, STEPS = 10_000_000, 250
MEMORY_CAP = 1 << 30
# From a small parent, as a child's peak memory starts at its parent's.
CAPPED = f"""
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
"""


def loading(path):
    row, random = np.arange(ROWS), np.random.default_rng(0)
    x, y = random.uniform(0, 1000, (2, ROWS)).round(1)
    frame = row % STEPS + row // STEPS * 10
    points = pl.DataFrame({"track_id": row // STEPS, "time": frame / 25, "x": x, "y": y})
    boxes = points.select(
        "track_id", frame=frame, x_min="x", y_min="y", x_max=(x + 40).round(1), y_max=(y + 99).round(1)
    )
    tables = {
        "points, by track": lambda: points,
        "points, by time": lambda: points.sort("time"),
        "points with named tracks": lambda: points.with_columns(track_id=pl.format("p{}", "track_id")),
        "points, shuffled": lambda: points.sample(fraction=1, shuffle=True, seed=0),
        "boxes with classes, by frame": lambda: boxes.sort("frame").with_columns(class_name=pl.lit("person")),
    }
    for name, table in tables.items():
        table().write_csv(path)
        bare, ours = best_of(3, lambda: pl.read_csv(path)), best_of(3, lambda: read_tracks(path, Hints(25)))
        print(f"{name}: {ours:.2f} s, {ours / bare:.2f}× read_csv", flush=True)


def refusals(folder):
    for name, (write, message) in OVERSIZED.items():
        write(folder / name)
        start = time.perf_counter()
        command = [
            sys.executable,
            "-c",
            CAPPED,
            FOOTFALL,
            "analyze",
            folder / name,
            "--fps",
            "25",
            "--out",
            folder / "out",
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        verdict = "refused" if message in done.stderr else f"NOT REFUSED ({done.stderr[-200:]})"
        print(f"{name}: {verdict} in {time.perf_counter() - start:.1f} s, {done.stdout.strip()} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        refusals(Path(scratch))
        loading(Path(scratch) / "large.csv")
