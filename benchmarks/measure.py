"""Run a command, and measure its wall time and peak memory."""

import os
import subprocess
import sys
import time
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
FOOTFALL = Path(sys.executable).with_name("footfall")
BASELINE = SHARED / "tools" / "baseline.py"
YOLOX = SHARED / "models" / "yolox_nano.onnx"
CALL = """
import footfall, shutil, time
from pathlib import PosixPath
work = getattr(footfall, {verb!r})
for _ in range({runs}):
    shutil.rmtree({cache!r}, ignore_errors=True)
    start = time.perf_counter()
    work(*{arguments!r}, **{options!r})
print(time.perf_counter() - start)
"""


def measure(*command, **options):
    """Seconds and megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure_call(verb, arguments, options, cache, warm):
    """Seconds for a call in a new process: its second, or else its first, which also loads the kernels."""
    code = CALL.format(verb=verb, arguments=arguments, options=options, cache=cache, runs=1 + warm)
    return float(subprocess.check_output([sys.executable, "-c", code], stderr=subprocess.DEVNULL))


def best_of(runs, work):
    """The least time that a function takes, after one run to warm up."""
    work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
