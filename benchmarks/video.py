"""`analyze` on long video, beside decoding alone and the baseline."""

import sys

from inputs import DATA, SHOP, busy_hall, looped, mostly_empty
from measure import BASELINE, FOOTFALL, measure

DECODE = """
import av, sys, time
start, video = time.perf_counter(), av.open(sys.argv[1])
video.streams.video[0].cctx.thread_type = "AUTO"
for _ in video.decode(video=0): pass
"""


def analyze(folder, video, zones, *more):
    return measure(FOOTFALL, "analyze", video, "--scene", zones, "--out", folder / "result", "--overwrite", *more)


def works(folder):
    """For each: its name, the video, its scene, and whether to run the baseline."""
    quiet, busy = SHOP / "OneStopMoveNoEnter1front.mp4", SHOP / "EnterExitCrossingPaths1front.mpg"
    street = DATA / "video" / "adl_rundle_6"
    yield "quiet shop, 10 min", looped(quiet, 10, folder), SHOP / "zones.json", True
    yield "quiet shop, 60 min", looped(quiet, 60, folder), SHOP / "zones.json", False
    yield "busy shop, 10 min", looped(busy, 10, folder), SHOP / "zones.json", True
    yield "busy hall, 5 min", *busy_hall(5, folder), True
    yield "busy 1080p, 5 min", looped(street / "video.mp4", 5, folder), street / "zones.json", True
    yield "mostly empty 1080p, 5 min", *mostly_empty(5, folder), False


def main(peer_python, folder):
    analyze(folder, SHOP, SHOP / "zones.json")
    for name, video, zones, compare in works(folder):
        seconds, megabytes = analyze(folder, video, zones)
        decoding = measure(sys.executable, "-c", DECODE, video)[0]
        line = (
            f"{name}: {seconds:.1f} s, {megabytes:.0f} MB; decoding {decoding:.1f} s ({seconds / decoding:.2f}× that)"
        )
        if compare:
            words = "analyze", video, "--scene", zones, "--out", folder / "peer", "--rate", "10"
            baseline, _ = measure(peer_python, BASELINE, *words)
            line += f"; baseline {baseline:.1f} s ({baseline / seconds:.1f}×)"
        print(line, flush=True)
    measure(FOOTFALL, "train", DATA / "actions" / "weizmann_silhouettes", "--out", folder / "model", "--overwrite")
    plain, acted = (
        min(analyze(folder, SHOP, SHOP / "zones.json", *more)[0] for _ in range(3))
        for more in ([], ["--model", folder / "model"])
    )
    print(f"the five shop clips: {plain:.1f} s, and {acted:.1f} s with an action model ({acted / plain:.2f}×)")
