"""Accuracy and speed of the action recogniser.

    uv run benchmarks/actions.py ../shared/data/actions [PART...]

No clip's features are cached, and every setting that training chooses is chosen again inside each training set.
"""

import argparse
import shutil
import tempfile
import time
from functools import cache
from itertools import combinations
from pathlib import Path

import composed
import cv2
import gestures
import numpy as np
import polars as pl

import footfall
from footfall.action.fit import fit
from footfall.action.options import DEFAULT, PAPER, UNKNOWN
from footfall.pipeline.actions import describe_clip
from footfall.threads import in_threads
from footfall.training.actions import describe_video, find_clips, ordinary_people
from footfall.video.reader import Video, whole

WEIZMANN, UT = "weizmann_silhouettes", "ut_interaction"
SPLITS = 30
ON_THE_SPOT = ("boxing", "handclapping", "handwaving")
ORDINARY = {
    "one_by_one and PETS09": ("one_by_one.mp4", "pets09_s2l1/video.*"),
    "CAVIAR and the office": ("caviar_*/*.mp*", "cdnet_office/video.*"),
    "the doors": ("doors/*/*.mp4",),
}


class DataSet:
    def __init__(self, folder, options):
        self.clips, self.options = find_clips(folder), options
        self.motions = in_threads(lambda clip: describe_video(clip.path, options), self.clips)
        self.actions, self.actors = np.array([(clip.action, clip.actor) for clip in self.clips]).T

    def fit(self, train, windows=False):
        motions = [self.motions[i] for i in np.flatnonzero(train)]
        ordinary = ordinary_people(self.options.motion) if windows else []
        return fit(motions, self.actions[train], self.actors[train], self.options, windows=windows, ordinary=ordinary)

    def right(self, model, test, motions=None):
        predictions = model.classify([(motions or self.motions)[i] for i in np.flatnonzero(test)])
        return np.array([prediction.action for prediction in predictions]) == self.actions[test]

    def over_splits(self, count, by_actor):
        """The mean accuracy with `count` training clips of each action."""
        random, shares = np.random.default_rng(0), []
        for _ in range(SPLITS):
            actors = random.choice(np.unique(self.actors), count, replace=False)
            allowed = np.isin(self.actors, actors) if by_actor else np.ones(len(self.clips), bool)
            train = np.zeros(len(self.clips), bool)
            for action in np.unique(self.actions):
                train[random.choice(np.flatnonzero(allowed & (self.actions == action)), count, replace=False)] = True
            shares.append(self.right(self.fit(train), ~allowed if by_actor else ~train).mean())
        return np.mean(shares)


load = cache(DataSet)


def read(path):
    return [(frame.luma, frame.time) for frame in Video(whole(path), rate=1000).frames()]


def shaken(frames):
    """Jitter with a deviation of 1.5 pixels, and noise of 3 grey levels."""
    random = np.random.default_rng(0)
    for picture, at in frames:
        move = np.column_stack([np.eye(2), random.normal(0, 1.5, 2)])
        moved = cv2.warpAffine(picture, move, picture.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        yield (moved + random.normal(0, 3, moved.shape)).clip(0, 255).astype(np.uint8), at


CHANGES = {
    "shaken and noisy": shaken,
    "at 0.6 of the size": lambda frames: [
        (cv2.resize(p, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA), t) for p, t in frames
    ],
    "at a third of the frame rate": lambda frames: frames[::3],
}


def accuracy(root, changes=()):
    for name in (WEIZMANN, UT):
        data = load(root / name, DEFAULT)
        models = [(data.fit(data.actors != actor), data.actors == actor) for actor in np.unique(data.actors)]
        for change in changes or [""]:

            def changed(clip, change=change):
                return describe_clip(*zip(*CHANGES[change](read(clip.path)), strict=True), DEFAULT, clip.path)

            motions = in_threads(changed, data.clips) if change else None
            right = np.concatenate([data.right(model, test, motions) for model, test in models])
            label = f"{name}, leave one actor out" + (change and f", test clips {change}")
            print(f"{label}: {right.mean():.1%} ({right.sum()} of {len(right)})")


def spoilt(root):
    accuracy(root, CHANGES)


def few(root):
    for count in (1, 2):
        share = load(root / WEIZMANN, DEFAULT).over_splits(count, by_actor=True)
        print(f"{WEIZMANN}, {count} a class, tested on the other actors: {share:.1%}")


def paper(root):
    print(f"{WEIZMANN}, paper preset, 6 a class: {load(root / WEIZMANN, PAPER).over_splits(6, by_actor=False):.1%}")


def unknown(root):
    for name in (WEIZMANN, UT):
        data, refused = load(root / name, DEFAULT), {True: [], False: []}
        for number, action in enumerate(np.unique(data.actions)):
            test = np.isin(data.actors, np.unique(data.actors)[number % 3 :: 3])
            model = data.fit(~test & (data.actions != action))
            for i in np.flatnonzero(test):
                refused[data.actions[i] == action].append(model.classify([data.motions[i]])[0].label() == UNKNOWN)
        show_refusals(name, refused)


def show_refusals(name, refused):
    left_out, rest = np.mean(refused[True]), np.mean(refused[False])
    print(f"{name}, called unknown: {left_out:.1%} of a class left out, {rest:.1%} of the rest")


def untrimmed(root):
    data = load(root / WEIZMANN, DEFAULT)
    casts = [np.isin(data.actors, np.unique(data.actors)[first::3]) for first in range(3)]
    models = [data.fit(~cast, windows=True) for cast in casts]
    for pause_s in (1.5, 0):
        pairs = []
        for seed, (cast, model) in enumerate(zip(casts, models, strict=True)):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "composed.mp4"
                truth = composed.compose([data.clips[i] for i in np.flatnonzero(cast)], path, pause_s, seed)
                pairs += composed.answers(truth, *composed.analysed(model, path))
        right, followed = np.mean([(action == answer, answer is not None) for action, answer in pairs], axis=0)
        print(f"untrimmed, {pause_s} s between clips: {right:.1%} of person-seconds right,", end=" ")
        print(f"{followed:.1%} followed, {right / followed:.1%} of those right")


def unknown_spans(root):
    data, refused = load(root / WEIZMANN, DEFAULT), {True: [], False: []}
    for first in range(3):
        cast = np.isin(data.actors, np.unique(data.actors)[first::3])
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "composed.mp4"
            truth = composed.compose([data.clips[i] for i in np.flatnonzero(cast)], path, 1.5, first)
            for left_out in np.unique(data.actions)[first::3]:
                model = data.fit(~cast & (data.actions != left_out), windows=True)
                for action, answer in composed.answers(truth, *composed.analysed(model, path)):
                    refused[action == left_out] += [answer == UNKNOWN] if answer else []
    show_refusals("untrimmed, seconds followed", refused)


def hips_up(root):
    with tempfile.TemporaryDirectory() as folder:
        data = DataSet(gestures.write_gestures(Path(folder)), DEFAULT)
    pairs = [np.isin(data.actors, pair) for pair in combinations(np.unique(data.actors), 2)]
    share = np.mean([data.right(data.fit(train), ~train).mean() for train in pairs])
    print(f"rendered gestures from the hips up, trained on two people: {share:.1%}")


def kth_model(root, actions):
    with tempfile.TemporaryDirectory() as folder:
        for action in actions:
            (Path(folder) / action).mkdir()
            shutil.copy(root / "kth" / f"person15_{action}_d1_uncomp.avi", Path(folder) / action)
        return footfall.train(folder)


def seconds_by_action(result):
    return dict(result.actions.group_by("action").agg((pl.col("end") - pl.col("start")).sum()).rows())


def kth(root):
    model = kth_model(root, (*ON_THE_SPOT, "jogging", "running", "walking"))
    for path in sorted((root / "kth").glob("*.avi")):
        result = footfall.analyze(path, model=model)
        seconds = ", ".join(f"{name} {value:.1f} s" for name, value in sorted(seconds_by_action(result).items()))
        same = result.activities.equals(footfall.analyze(path).activities)
        print(f"{path.stem}: {result.tracks['person_id'].n_unique()} found, as without the model: {same}; {seconds}")


def ordinary(root):
    models = {UT: footfall.train(root / UT), "KTH on the spot": kth_model(root, ON_THE_SPOT)}
    for name, model in models.items():
        for footage, patterns in ORDINARY.items():
            named = total = 0
            for path in (path for pattern in patterns for path in sorted((root.parent / "video").glob(pattern))):
                seconds = seconds_by_action(footfall.analyze(path, model=model))
                total += sum(seconds.values())
                named += sum(seconds.values()) - seconds.get(UNKNOWN, 0)
            print(
                f"a model of {name} on {footage}: {named:.0f} of {total:.0f} person-seconds named, {named / total:.1%}"
            )


def speed(root):
    clips = find_clips(root / WEIZMANN)
    frames = sum(len(read(clip.path)) for clip in clips)
    DataSet(root / WEIZMANN, DEFAULT).fit(np.ones(len(clips), bool))  # compiles the kernels
    start, cpu_start = time.perf_counter(), time.process_time()
    data = DataSet(root / WEIZMANN, DEFAULT)
    described, cpu = time.perf_counter(), time.process_time() - cpu_start
    data.fit(np.ones(len(clips), bool), windows=True)
    print(f"decode and describe: {frames / (described - start):.0f} source frames/s, {frames / cpu:.0f} a CPU second")
    print(f"describe and fit {len(clips)} clips: {time.perf_counter() - start:.1f} s")


def main():
    parts = {
        part.__name__: part
        for part in (accuracy, spoilt, few, paper, unknown, untrimmed, unknown_spans, hips_up, kth, ordinary, speed)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.folder)


if __name__ == "__main__":
    main()
