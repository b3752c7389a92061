"""Error and time of each flow method, beside DeepFlow's in the same run.

    uv run benchmarks/flow.py ../shared/data/flow

Each subfolder holds frame10.png, frame11.png and flow10.flo. DeepFlow is in OpenCV's contrib build, which cannot
share an environment with the plain one, so uv runs this file again in an environment of its own.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np

REPEATS = 5


def measure(estimate, folder):
    """For each pair, the mean end-point error and the least milliseconds."""
    figures = {}
    for truth_file in sorted(folder.glob("*/flow10.flo")):
        pair = [cv2.imread(str(truth_file.with_name(f"frame1{i}.png")), cv2.IMREAD_GRAYSCALE) for i in (0, 1)]
        truth, seconds = cv2.readOpticalFlow(str(truth_file)), []
        for _ in range(REPEATS):
            start = time.perf_counter()
            flow = estimate(*pair)
            seconds.append(time.perf_counter() - start)
        known = (np.abs(truth) < 1e9).all(axis=-1)
        error = np.linalg.norm(flow[known] - truth[known], axis=-1).mean()
        figures[truth_file.parent.name] = float(error), 1000 * min(seconds)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_peer:
        solver = cv2.optflow.createOptFlow_DeepFlow()
        json.dump(measure(lambda a, b: solver.calc(a, b, None), arguments.folder), sys.stdout)
        return

    import footfall
    from footfall.action.flow.methods import METHODS

    peer = ["uv", "run", "--quiet", "--isolated", "--no-project", "--with", "opencv-contrib-python-headless"]
    rows = {"DeepFlow": json.loads(subprocess.check_output([*peer, __file__, arguments.folder, "--as-peer"]))}
    for name in METHODS:
        rows[name] = measure(lambda a, b, name=name: footfall.optical_flow(a, b, method=name), arguments.folder)
    peer_ms = np.mean([ms for _, ms in rows["DeepFlow"].values()])
    print("| Method |", " | ".join(rows["DeepFlow"]), "| Mean error | ms a pair | Speed against DeepFlow |")
    for name, figures in rows.items():
        errors, ms = np.array(list(figures.values())).T
        cells = [f"{error:.3f}" for error in (*errors, errors.mean())]
        print(f"| {name} |", " | ".join(cells), f"| {ms.mean():.0f} | {peer_ms / ms.mean():.1f}× |")


if __name__ == "__main__":
    main()
