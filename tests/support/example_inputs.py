"""Small generated files and objects, under the names that the manual's examples give to the reader's own."""

import json
import re
import shutil
from datetime import datetime, timedelta
from functools import partial
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import polars as pl
import supervision as sv

import footfall
from footfall.video.synthetic.actors import BACK, DEMO_ACTORS, Actor
from footfall.video.synthetic.film import film
from footfall.video.writer import write_video
from support import chain, gesture_films, track_files
from support.scripted_sources import as_tracks, as_video
from support.trade_days import steady_day

CUSTOMER = Actor.at(0, 665, 245).walk(530, 225).walk(520, BACK)


class ExampleInputs:
    """Makes each of MAKERS at most once, in `store`, and copies it to the current folder when an example names it."""

    def __init__(self, store):
        self._store, self._made = store, {}

    def provide(self, words, tables=()):
        """Supply those of `words` that name an input which is not there yet. `tables` are the page's CSV blocks."""
        for path in map(Path, words):
            if path.exists():
                continue
            if path.name in PAGE_TABLES:
                path.write_text(next(table for table in tables if table.startswith(PAGE_TABLES[path.name])))
            elif maker := MAKERS.get(path.as_posix()):
                top = Path(path.parts[0])
                made = self._make(maker, path)
                if made.is_dir():
                    shutil.copytree(made, top, dirs_exist_ok=True)
                else:
                    shutil.copy(made, top)

    def _make(self, maker, path):
        """Return the stored file, or the stored folder at the top of `path`."""
        key = (maker, path.parent, path.suffix)
        if key not in self._made:
            folder = self._store / str(len(self._made))
            (folder / path).parent.mkdir(parents=True)
            maker(folder / path)
            self._made[key] = folder / path.parts[0]
        return self._made[key]


def write_project(path):
    """A day of each of two weeks. Only the file is copied, so it names the rest by whole paths."""
    chain.write_chain(path.parent, [chain.MONDAY, chain.MONDAY + timedelta(7)])
    text = re.sub(
        r'(?m)^(sales|recordings|scene) = "(.*)"',
        lambda found: f"{found[1]} = '{path.parent / found[2]}'",
        chain.PROJECT,
    )
    path.write_text(text.replace('"results"', '"chain"'))


def write_scene(path, threshold=200):
    door = {"kind": "entrance", "line": [[390, threshold], [570, threshold]], "inside": [480, 150]}
    window = {"kind": "window", "polygon": [[50, 202], [330, 202], [340, 250], [40, 250]]}
    path.write_text(json.dumps({"format_version": 1, "size": [640, 360], "zones": [door, window]}))


def write_shop_video(path):
    as_video(path, [CUSTOMER], seconds=6, scale=0.5)


def write_video_folder(path):
    path.mkdir()
    write_shop_video(path / "door_20270104_090000.mp4")


def write_frames(path):
    path.mkdir()
    for number, (_, picture) in enumerate(film([CUSTOMER], 5, 12)):
        cv2.imwrite(str(path / f"{number}.jpg"), cv2.resize(picture, (320, 180), interpolation=cv2.INTER_AREA))


def write_picture(path, shift=0):
    _, picture = next(film([], 1, 1))
    cv2.imwrite(str(path), picture[100:160, shift : shift + 80])


def write_gesture(path, gesture="wave", actor=5):
    frames, times, _ = gesture_films.film(gesture, actor, seconds=1.5, rate=10)
    write_video(path, zip(times, np.stack([frames] * 3, -1), strict=True), 10)


def write_gesture_folder(path):
    path.mkdir()
    write_gesture(path / "d_1.mp4")


def write_clips(path):
    for label, gesture in (("wave", "wave"), ("run", "walk")):
        (path / label).mkdir(parents=True)
        for actor, name in enumerate("abc"):
            write_gesture(path / label / f"{name}_1.mp4", gesture, actor)


def write_session(path):
    """Someone who waves for half a minute, and then kicks."""
    frames = [*gesture_films.film("wave", seconds=30, rate=10)[0], *gesture_films.film("kick", seconds=14, rate=10)[0]]
    write_video(path, ((number / 10, np.dstack([frame] * 3)) for number, frame in enumerate(frames)), 10)


def demo_tracks():
    """The demo's people. Those who stop have the ids 14 and 31, and two who do not have 8 and 52."""
    return as_tracks(DEMO_ACTORS).with_columns(pl.col("track_id").replace({3: 14, 7: 31, 1: 52}))


def write_tracks(path):
    demo_tracks().write_csv(path)


def write_dated_tracks(path):
    clock = pl.lit(datetime(2027, 3, 1, 9)) + pl.duration(milliseconds=pl.col("time") * 1000)
    demo_tracks().with_columns(time=clock).write_csv(path)


def write_workbook(path):
    demo_tracks().rename({"track_id": "Who", "x": "East", "y": "South"}).write_excel(path)


def write_logs(path):
    steady_day(path, datetime(2027, 3, 1, 9), 1, lambda hour: 3)


def write_shop_result(path):
    write_scene(scene := path.with_name("zones.json"))
    write_logs(logs := path.with_name("logs"))
    footfall.analyze(logs, scene=scene, out=path)


def write_sales(path):
    path.write_text("shop,date,time,amount\nleeds,2027-03-01,09:20,12.50\nyork,2027-03-01,09:40,8.00\n")


def write_coding(path):
    path.write_text("start,end,label\n0.5,4.5,entering\n")


def write_mot(path):
    path.write_text(track_files.as_mot())


def write_mot_sequence(path):
    write_mot(path)
    (path.parents[1] / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")


def write_cvat(path):
    footfall.export(track_files.BOXES["id", "time", "left", "top", "right", "bottom"], path, fps=25)


def copy_person_network(path):
    """Stand in for what `train-detector` writes."""
    shutil.copy(files("footfall.detection") / "people.onnx", path)


# Inputs that a page shows in a CSV block, by how that block begins.
PAGE_TABLES = {"labels.csv": "track_id,label", "spans.csv": "start,end,label", "tally.csv": "start,end,in,out"}

MAKERS = {
    **dict.fromkeys(("monday.mp4", "tuesday.mp4", "day.mp4", "video.mp4"), write_shop_video),
    **dict.fromkeys(("recordings", "media/recorder"), write_video_folder),
    **dict.fromkeys(("tracks.csv", "more.csv", "clip.csv"), write_tracks),
    **dict.fromkeys(("leeds", "york"), write_shop_result),
    **dict.fromkeys(("zones.json", "monday-studio/studio-scene.json"), write_scene),
    "moved.json": partial(write_scene, threshold=190),
    "frames": write_frames,
    "a.png": write_picture,
    "b.png": partial(write_picture, shift=2),
    "clips": write_clips,
    "new.mp4": write_gesture,
    "more": write_gesture_folder,
    "session.mp4": write_session,
    "coding.csv": write_coding,
    "sales.csv": write_sales,
    "monday.csv": write_dated_tracks,
    "log.xlsx": write_workbook,
    "logs": write_logs,
    "chain.toml": write_project,
    "gt.txt": write_mot,
    "MOT17-09/gt/gt.txt": write_mot_sequence,
    "task.zip": write_cvat,
    "runs/detect/track/labels": track_files.as_label_folder,
    "detector/people.onnx": copy_person_network,
}


class Tensor(np.ndarray):
    def cpu(self):
        return np.asarray(self)


class UltralyticsStandIn:
    """Answers as an Ultralytics model would, for what the examples ask of one."""

    def __call__(self, picture, classes):
        """Find CUSTOMER, who is whatever differs from the empty stage."""
        _, empty = next(film([], 1, 1))
        empty = cv2.resize(empty, picture.shape[1::-1], interpolation=cv2.INTER_AREA)
        differs = cv2.medianBlur(cv2.absdiff(np.ascontiguousarray(picture), empty).max(axis=2), 5) > 40
        left, top, width, height = cv2.boundingRect(differs.astype(np.uint8))
        boxes = np.array([[left, top, left + width, top + height]] if width else [], float).reshape(-1, 4)
        scores = np.full(len(boxes), 0.9)
        return [SimpleNamespace(boxes=SimpleNamespace(xyxy=boxes.view(Tensor), conf=scores.view(Tensor)))]

    def track(self, video, stream):
        for frame in range(50):
            found = SimpleNamespace(xyxy=customer_box(frame), id=np.array([1]), cls=np.array([0]))
            boxes = SimpleNamespace(cpu=lambda found=found: SimpleNamespace(numpy=lambda: found))
            yield SimpleNamespace(boxes=boxes, names={0: "person"}, orig_shape=(360, 640))


def customer_box(frame):
    x, y = CUSTOMER.place(frame / 10)
    return np.array([[x - 15, y - 90, x + 15, y]])


def python_stand_ins():
    """Return the names that the Python examples leave to the reader."""
    return {
        "footfall": footfall,
        "frames": range(50),
        "detect_and_track": lambda frame: sv.Detections(customer_box(frame), tracker_id=np.array([1])),
        "model": UltralyticsStandIn(),
        "table": as_tracks([CUSTOMER]).rename({"track_id": "who"}),
    }
