"""Every verb, as a command and in Python, on a usual input and on ten times that, beside its peer."""

import os
import shutil

from inputs import DATA, looped, picture_pair, repeated, some_clips
from measure import BASELINE, FOOTFALL, measure, measure_call

CORRIDOR = DATA / "video" / "caviar_corridor" / "ShopAssistant1cor.mp4"
ZONES, VRU = DATA / "tracks" / "zara02" / "zones.json", DATA / "tracks" / "vru"
TV_L1 = """
import sys, skimage
skimage.registration.optical_flow_tvl1(*(skimage.io.imread(path, True) for path in sys.argv[1:]))
"""


def jobs(times, folder):
    """For each: the verb, its arguments, its options, and the peer's words."""
    video, out = looped(CORRIDOR, times, folder), {"out": folder / "out", "overwrite": True}
    tracks = repeated(DATA / "tracks" / "zara02" / "as_tracked.csv", times, folder)
    station = repeated(DATA / "tracks" / "grand_central" / "tracks.csv", times, folder)
    examples, labels = (repeated(VRU / name, times, folder) for name in ("tracks.csv", "labels.csv"))
    clips, pair = some_clips(2 * times, folder), picture_pair(times**0.5, folder)
    result, model, actions = ({"out": folder / name, "overwrite": True} for name in ("result", "model", "actions"))
    shop, peer = {"scene": DATA / "video" / "caviar_shop" / "zones.json"}, ["--out", folder / "peer"]
    return {
        "analyze, video": (
            "analyze",
            [video],
            shop | out,
            [BASELINE, "analyze", video, "--scene", shop["scene"], *peer, "--rate", "10"],
        ),
        "track": (
            "track",
            [video],
            {"out": folder / "tracks.txt"},
            [BASELINE, "track", video, "--out", folder / "peer.txt", "--rate", "10"],
        ),
        "analyze, Zara": (
            "analyze",
            [tracks],
            {"scene": ZONES} | out,
            [BASELINE, "analyze", tracks, "--scene", ZONES, *peer],
        ),
        "analyze, Grand Central": ("analyze", [station], result, None),
        "report": ("report", [result["out"]], {"out": folder / "report.html"}, None),
        "export": ("export", [result["out"]], {"out": folder / "tracks.parquet", "overwrite": True}, None),
        "discover": ("discover", [station], {"out": folder / "found", "overwrite": True}, None),
        "train, tracks": ("train", [examples], {"labels": labels} | model, None),
        "classify, tracks": ("classify", [examples], {"model": model["out"]}, None),
        "evaluate, tracks": ("evaluate", [examples], {"labels": labels}, None),
        "train, clips": ("train", [clips], actions, None),
        "classify, clips": ("classify", [clips], {"model": actions["out"]}, None),
        "flow": ("flow", pair, {"out": folder / "flow.flo"}, ["-c", TV_L1, *pair]),
    }


def main(peer_python, folder, only=""):
    os.environ["XDG_CACHE_HOME"] = str(cache := folder / "cache")

    def fresh(run, *words):
        shutil.rmtree(cache, ignore_errors=True)  # or clips would not be described again
        return run(*words)

    cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    shutil.rmtree(folder / "kernels", ignore_errors=True)
    for name, env in (("demo, first run", cold), ("demo", cold))[: 0 if only else 2]:
        print(f"{name}: {measure(FOOTFALL, 'demo', '--out', folder / 'demo', env=env)[0]:.1f} s", flush=True)
    print(f"--help: {min(measure(FOOTFALL, '--help')[0] for _ in range(5)):.2f} s")
    print("| Work | Input | Command | Memory | API | Peer |\n|---|---|---|---|---|---|")
    for times in (1, 10):
        for name, (verb, arguments, options, peer) in jobs(times, folder).items():
            if only not in name:
                continue
            flags = [word for key, value in options.items() for word in (f"--{key}", value) if word is not True]
            seconds, megabytes = min(
                fresh(measure, FOOTFALL, verb, *arguments, *flags) for _ in range(2 if times == 1 else 1)
            )
            api = measure_call(verb.replace("flow", "optical_flow"), arguments, options, cache, warm=times == 1)
            against = f"{(theirs := measure(peer_python, *peer)[0]):.1f} s ({theirs / seconds:.1f}×)" if peer else ""
            print(f"| {name} | {times}× | {seconds:.1f} s | {megabytes:.0f} MB | {api:.2f} s | {against} |", flush=True)
