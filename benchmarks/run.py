"""Every benchmark of accuracy on video, speed and memory. Needs ffmpeg and the data in ../shared.

    uv run benchmarks/run.py [PART...] [--folder DIR]

The peers bring another OpenCV, so they are installed in an environment of their own, in the folder.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import SHARED

PEERS = ["supervision", "trackers", "pandas", "ruptures", "scikit-image", "onnx", "onnxruntime", "trackeval", "pedpy"]
CALLED = {
    "accuracy": "accuracy.main",
    "density": "density.main",
    "verbs": "verbs.main",
    "video": "video.busy",
    "batch": "batch.main",
    "segments": "segments.main",
}
SCRIPTS = {
    "formats": [["formats.py"]],
    "flow": [["flow.py", SHARED / "data" / "flow"]],
    "report": [["report.py"]],
    "studio": [["studio.py"]],
    "history": [["history.py"]],
    "live": [
        ["live.py", trial]
        for trial in ("latency", "occupancy", "streams", "kills", "outage", "full-disk", "day", "people")
    ],
}


def peers_in(folder):
    if not (python := folder / "peers" / "bin" / "python").exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, folder / "peers"], check=True)
        subprocess.run(
            ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python, *PEERS], check=True
        )
    return python


def run(part, folder):
    """Each in a process of its own: a child's peak memory is never reported as less than its parent's."""
    print(f"\n## {part}", flush=True)
    if part in CALLED:
        call = f"import pathlib, sys, {CALLED[part].split('.')[0]}; {CALLED[part]}(*map(pathlib.Path, sys.argv[1:]))"
    for words in SCRIPTS.get(part) or [["-c", call, peers_in(folder), folder]]:
        subprocess.run([sys.executable, *words], cwd=Path(__file__).parent, check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(CALLED | SCRIPTS))
    parser.add_argument("--folder", type=Path, help="where to keep the inputs and the peers between runs")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - (CALLED | SCRIPTS).keys():
        parser.error(f"there is no part called {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        (place := (asked.folder or Path(scratch)).resolve()).mkdir(exist_ok=True)
        for name in asked.parts or CALLED | SCRIPTS:
            run(name, place)
