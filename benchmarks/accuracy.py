"""Crossings and tracks on the public videos, with footfall's network and with YOLOX-Nano in its place."""

import subprocess

from inputs import DATA, SHOP
from measure import FOOTFALL, SHARED, YOLOX, measure

SCORE, VIDEO = SHARED / "tools" / "score.py", DATA / "video"
TRACKED = {
    "pets09_s2l1/video.avi": ["--fps", "7"],
    "adl_rundle_6/video.mp4": [],
    "kitti_17/video.mp4": [],
    "caviar_corridor/OneLeaveShop1cor.mpg": [],
    "cdnet_office/video.mp4": [],
    "mot16_02/video.mp4": [],
    "mot16_04/video.mp4": [],
}


def main(peer_python, folder):
    def score(title, *words):
        print(title, subprocess.check_output([peer_python, SCORE, *words], text=True), end="", flush=True)

    def analyze(source, scene, out, options):
        measure(FOOTFALL, "analyze", source, "--scene", scene, "--out", out, "--overwrite", *options)

    def track(video, title, options):
        measure(FOOTFALL, "track", VIDEO / video, "--out", folder / "tracks.txt", *TRACKED[video], *options)
        score(f"{video}, {title}:", "mot", next((VIDEO / video).with_name("gt").glob("*.txt")), folder / "tracks.txt")

    for title, options in (("footfall", []), ("YOLOX-Nano", ["--detector", YOLOX])):
        for scene in sorted(VIDEO.glob("doors/*/scene.json")):
            name = scene.parent.name
            analyze(next(scene.parent.glob(f"{name}.*")), scene, folder / "doors" / name, options)
        score(f"Doors, {title}:\n", "doors", VIDEO / "doors", folder / "doors")
        analyze(SHOP, SHOP / "zones.json", folder / "shop", options)
        score(f"Shop, {title}:", "events", SHOP / "events.csv", folder / "shop" / "activities.csv")
        for video in TRACKED:
            track(video, title, options)
    for video in TRACKED:
        if (given := (VIDEO / video).parent / "det" / "det.txt").exists():
            track(video, "given boxes", ["--detections", given])
