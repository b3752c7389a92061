"""`analyze` on long video, beside decoding alone and the baseline."""

import sys

from inputs import DATA, SHOP, looped
from measure import BASELINE, FOOTFALL, measure

DECODE = """
import av, sys, time
start, video = time.perf_counter(), av.open(sys.argv[1])
video.streams.video[0].cctx.thread_type = "AUTO"
for _ in video.decode(video=0): pass
"""
LOOPS = [  # the clip, minutes to loop it for, and whether to run the baseline
    (SHOP / "OneStopMoveNoEnter1front.mp4", 10, True),
    (SHOP / "OneStopMoveNoEnter1front.mp4", 60, False),
    (SHOP / "EnterExitCrossingPaths1front.mpg", 10, True),
    (DATA / "video" / "adl_rundle_6" / "video.mp4", 2, True),
]


def analyze(folder, video, zones, *more):
    return measure(FOOTFALL, "analyze", video, "--scene", zones, "--out", folder / "result", "--overwrite", *more)


def busy(peer_python, folder):
    analyze(folder, SHOP, SHOP / "zones.json")
    for clip, minutes, compare in LOOPS:
        video, zones = looped(clip, minutes, folder), clip.with_name("zones.json")
        seconds, megabytes = min(analyze(folder, video, zones) for _ in range(1 + compare))
        line = f"{clip.parent.name}/{clip.name}, {minutes} min: {seconds:.1f} s, {megabytes:.0f} MB"
        if compare:
            decoding = min(measure(sys.executable, "-c", DECODE, video)[0] for _ in range(2))
            words = "analyze", video, "--scene", zones, "--out", folder / "peer", "--rate", "10"
            baseline, _ = measure(peer_python, BASELINE, *words)
            line += f"; decoding {decoding:.1f} s ({seconds / decoding:.2f}× that)"
            line += f"; baseline {baseline:.1f} s ({baseline / seconds:.1f}×)"
        print(line, flush=True)
    measure(FOOTFALL, "train", DATA / "actions" / "weizmann_silhouettes", "--out", folder / "model", "--overwrite")
    plain, acted = (
        min(analyze(folder, SHOP, SHOP / "zones.json", *more)[0] for _ in range(3))
        for more in ([], ["--model", folder / "model"])
    )
    print(f"the five shop clips: {plain:.1f} s, and {acted:.1f} s with an action model ({acted / plain:.2f}×)")
