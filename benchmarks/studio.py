"""How long the studio takes from the drop of a dragged zone to its new counts and paths on the screen."""

import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import polars as pl
from measure import FOOTFALL, SHARED
from playwright.sync_api import sync_playwright

import footfall
from footfall.scene.files import scene_as_json

TRACKS = SHARED / "data" / "tracks"
PEOPLE, MOVES = 1000, 20

# Ends after the frame that shows the answer has been drawn.
STOPWATCH = """() => {
  window.lag = new Promise((resolve) => addEventListener("pointerup", ({ timeStamp }) => {
    const wait = () => document.getElementById("counts").ariaBusy === "false"
      ? setTimeout(() => resolve(performance.now() - timeStamp))
      : requestAnimationFrame(wait);
    requestAnimationFrame(wait);
  }, { once: true }));
}"""


def zara():
    day = pl.read_csv(TRACKS / "zara01/tracks.csv")
    days = [day.with_columns(pl.col("track_id") + 1000 * n, pl.col("time") + 400 * n) for n in range(7)]
    return pl.concat(days), ["--scene", TRACKS / "zara01/zones.json"]


def grand_central(folder):
    zones = (
        footfall.Zone("entrance", "entrance", ((700, 40), (1200, 40), (1200, 200), (700, 200))),
        footfall.Zone("window", "window", ((700, 500), (1200, 500), (1200, 800), (700, 800))),
    )
    (scene := folder / "scene.json").write_text(json.dumps(scene_as_json(footfall.Scene(zones))))
    tracks = pl.read_csv(TRACKS / "grand_central/tracks.csv")
    first = tracks.filter(pl.col("track_id").rank("dense") <= 1.02 * PEOPLE)
    return first, ["--scene", scene, "--picture", TRACKS / "grand_central/view.jpg"]


def lags(page, steps):
    """With several steps, the drop comes while the counts of an earlier place are still being worked out."""
    for move in range(MOVES):
        box = page.locator("polygon.zone[data-zone='0']").bounding_box()
        x, y = box["x"] + 0.5 * box["width"], box["y"] + 0.4 * box["height"]
        page.evaluate(STOPWATCH)
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + (-9 if move % 2 else 10), y + (-20 if move % 2 else 21), steps=steps)
        page.mouse.up()
        yield page.evaluate("window.lag")


def main():
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        folder, browser = Path(temporary), playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (tracks, options) in {"zara": zara(), "grand_central": grand_central(folder)}.items():
            tracks.write_parquet(source := folder / f"{name}.parquet")
            command = [FOOTFALL, "studio", source, "--out", folder / name, "--no-browser", *options]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
                try:
                    page = browser.new_page(viewport={"width": 1366, "height": 768})
                    page.goto(server.stdout.readline().split()[-1])
                    page.wait_for_selector("#counts[aria-busy=false]", timeout=120_000)
                    people = footfall.load(folder / name).tracks["person_id"].n_unique()
                    for gesture, steps in (("one move", 1), ("a drag of 6 moves", 6)):
                        times = list(lags(page, steps))
                        median, longest = statistics.median(times), max(times)
                        print(f"{name}, {people:,} people, {gesture}: median {median:.0f} ms, longest {longest:.0f} ms")
                    page.close()
                finally:
                    server.terminate()


if __name__ == "__main__":
    main()
