"""Time the report and the annotated video, and see how much of each head the blur leaves.

    uv run benchmarks/report.py

Needs the data in ../shared, and chromium on the PATH.
"""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from measure import SHARED, best_of
from playwright.sync_api import sync_playwright

import footfall
from footfall.pipeline.replay import locate_video, replay_pictures
from footfall.reports.annotation.folder import write_videos
from footfall.reports.annotation.track_index import TrackIndex
from footfall.reports.pages import render_report
from footfall.video.privacy import obscure_everyone
from footfall.video.stills import decode_picture

DATA = SHARED / "data"
PETS, PETS_RATE = DATA / "video" / "pets09_s2l1", 7


def time_report(browser, name, result, folder):
    seconds = best_of(3, lambda: render_report(result))

    def open_page():
        with browser.new_page() as page:
            page.goto((folder / "report.html").as_uri())
            page.wait_for_selector(".person")
            page.screenshot()

    megabytes = (folder / "report.html").stat().st_size / 1e6
    print(f"{name}: report of {megabytes:.1f} MB, drawn in {seconds:.2f} s, opens in {best_of(3, open_page):.2f} s")


def time_video(name, result, folder):
    length = sum(footage.seconds_seen for footage in result.footage)
    seconds = best_of(1, lambda: write_videos(folder, result, whole=True, clips=False, blur=True, progress=None))
    print(f"{name}: {length:.0f} s of annotated video in {seconds:.1f} s")


def heads_left(name, result):
    """Of the true boxes in every frame, those whose head has over a quarter of its pixels as they were."""
    footage, truth = locate_video(result.footage[0]), np.loadtxt(PETS / "gt" / "gt.txt", delimiter=",")
    tracks, view, shares = TrackIndex(result, footage, (0, footage.end)), decode_picture(footage.view), []
    for time, picture in replay_pictures(footage, 0, footage.end, np.prod(footage.size), PETS_RATE):
        blurred = picture.copy()
        obscure_everyone(blurred, tracks.boxes(time), view, tracks.usual_length or len(picture) / 4)
        untouched = cv2.absdiff(picture, blurred).max(axis=2) == 0
        for x, y, width, height in truth[truth[:, 0] == round(time * PETS_RATE) + 1, 2:6].clip(0).astype(int):
            if (head := untouched[y : y + height // 5, x + width // 4 : x + 3 * width // 4]).size:
                shares.append(head.mean())
    print(f"{name}: {np.count_nonzero(np.array(shares) > 0.25)} of {len(shares)} heads left")


def main():
    shop = DATA / "video" / "caviar_shop"
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        browser, out = playwright.chromium.launch(executable_path=shutil.which("chromium")), Path(temporary)
        crowd = footfall.analyze(DATA / "tracks" / "grand_central" / "tracks.csv", out=out / "crowd")
        time_report(browser, "Grand Central", crowd, out / "crowd")
        clips = footfall.analyze(sorted(shop.glob("*.mp[g4]")), scene=shop / "zones.json", out=out / "shop")
        time_report(browser, "CAVIAR shop", clips, out / "shop")
        time_video("CAVIAR shop", clips, out)
        pets = footfall.analyze(PETS / "video.avi", fps=PETS_RATE, out=out / "pets")
        heads_left("PETS", pets)
        heads_left("PETS with no tracks", replace(pets, tracks=pets.tracks.clear()))


if __name__ == "__main__":
    main()
