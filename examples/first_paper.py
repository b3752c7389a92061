"""The experiments of Nascimento, Figueiredo and Marques (HAREM 2005), through footfall's public API.

    uv run examples/first_paper.py OUT_DIR [DATA_DIR]

Prints the tables as Markdown, each under its name, and draws the figures in OUT_DIR. The experiments on real tracks
need DATA_DIR, which holds video/caviar_shop, tracks/zara01 and tracks/zara02.
"""

import sys
from itertools import pairwise
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
import polars as pl
from matplotlib.patches import Ellipse, Rectangle

import footfall

MEANS = {"up": (0, -5), "down": (0, 5), "left": (-5, 0), "right": (5, 0), "stopped": (0, 0)}
RIGHTWARDS = {
    "entering": ("right", "up"),
    "exiting": ("down", "right"),
    "passing": ("right",),
    "browsing": ("right", "stopped", "right"),
}
LEFTWARDS = {name: tuple(r.replace("right", "left") for r in regimes) for name, regimes in RIGHTWARDS.items()}
COLOURS = dict(zip(MEANS, ("#009e73", "#d55e00", "#0072b2", "#cc79a7", "#e69f00"), strict=True))
TRACKS, NOISE = 100, 1.0
WHOLE_S = 4.0  # a shorter track was cut off by the start or end of its clip


def simulate(sequence, noise, random):
    """Steps by equation 1, and the regime of each."""
    regimes = np.repeat(sequence, random.integers(8, 21, len(sequence)))
    return np.array([MEANS[name] for name in regimes]) + random.normal(0, noise, (len(regimes), 2)), regimes


def fitted_regimes(noise, random):
    steps, labels = zip(*(simulate([name], noise, random) for name in MEANS for _ in range(20)), strict=True)
    return footfall.fit_regimes(np.concatenate(steps), np.concatenate(labels))


def switches(path):
    return np.flatnonzero(path[1:] != path[:-1]) + 1


def trial(activities, noise, random):
    """Accuracy; the share whose number of segments MDL gets right; and their mean error of switch time, in steps."""
    regimes, right, counted, errors = fitted_regimes(noise, random), [], [], []
    for activity, sequence in activities.items():
        for _ in range(TRACKS):
            steps, truth = simulate(sequence, noise, random)
            costs = footfall.pattern_costs(steps, regimes)
            right.append(min(costs, key=costs.get) == activity)
            found = switches(footfall.segment_steps(steps, regimes, most=3)[0])
            counted.append(len(found) == len(sequence) - 1)
            errors += list(abs(found - switches(truth))) if counted[-1] else []
    return np.mean(right), np.mean(counted), np.mean(errors)


def draw_regimes(axes, regimes, steps, title):
    axes.plot(*steps.T, ".", color="black", markersize=2, alpha=0.5)
    for name, mean, covariance in zip(regimes.names, regimes.means, regimes.covariances, strict=True):
        spreads, directions = np.linalg.eigh(covariance)
        angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
        axes.add_patch(
            Ellipse(
                mean, *4 * np.sqrt(spreads), angle=angle, fill=False, color=COLOURS[name], lw=2, label=name, zorder=3
            )
        )
    axes.set(title=title, aspect="equal")
    axes.invert_yaxis()


def print_table(name, headings, rows):
    print(f"<!-- {name} -->")
    for cells in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print()


def draw_synthetic_tracks(activities, path):
    """The paper's figures 4 and 6. Each track starts at random in a small area, and a ring marks each switch."""
    random = np.random.default_rng(1)
    figure, axes = plt.subplots(1, 4, figsize=(13, 3), layout="constrained")
    for one, (activity, sequence) in zip(axes, activities.items(), strict=True):
        for _ in range(8):
            steps, regimes = simulate(sequence, NOISE, random)
            points = random.uniform(-10, 10, 2) + np.vstack([(0, 0), np.cumsum(steps, axis=0)])
            for start, stop in pairwise([0, *switches(regimes), len(regimes)]):
                one.plot(*points[start : stop + 1].T, color=COLOURS[regimes[start]], linewidth=1)
            one.plot(*points[switches(regimes)].T, "o", color="black", markerfacecolor="none")
        one.add_patch(Rectangle((-10, -10), 20, 20, color="grey", alpha=0.3))
        one.set(title=f"{activity}: {', '.join(sequence)}", aspect="equal", adjustable="datalim")
        one.invert_yaxis()
    figure.savefig(path, dpi=80)


def picture_at(video, seconds):
    capture = cv2.VideoCapture(str(video))
    for _ in range(round(seconds * capture.get(cv2.CAP_PROP_FPS)) + 1):
        picture = capture.read()[1]
    return picture[..., ::-1]


def draw_people(result, folder, name, out):
    """The paper's figures 2 and 7: the tracks of three activities, and one person's boxes and centroids for each."""
    figures = {kind: plt.subplots(1, 3, figsize=(13, 3.2), layout="constrained") for kind in ("tracks", "boxes")}
    centroids = result.tracks.with_columns(
        x=(pl.col("left") + pl.col("right")) / 2, y=(pl.col("top") + pl.col("bottom")) / 2
    )
    for place, activity in enumerate(("entering", "exiting", "passing")):
        rows = result.activities.filter(activity=activity).sort(pl.col("start") - pl.col("end"))
        tracks = [
            centroids.filter(pl.col("time").is_between(start, end), source=source, person_id=person)
            for source, person, start, end in rows["source", "person_id", "start", "end"].rows()
        ]
        picture, longest = picture_at(folder / rows["source"][0], rows["time"][0]), tracks[0]
        of_tracks, of_boxes = (axes[place] for _, axes in figures.values())
        for one in (of_tracks, of_boxes):
            one.imshow(picture)
            one.set(title=activity, xticks=[], yticks=[], xlim=(0, picture.shape[1]), ylim=(len(picture), 0))
        for track in tracks:
            of_tracks.plot(track["x"], track["y"], color="#d55e00")
            of_tracks.plot(track["x"][0], track["y"][0], "s", color="#d55e00")
        each_second = longest.unique(pl.col("time").floor(), keep="first", maintain_order=True)
        for left, top, right, bottom in each_second["left", "top", "right", "bottom"].rows():
            of_boxes.add_patch(Rectangle((left, top), right - left, bottom - top, fill=False, color="#0072b2"))
        of_boxes.plot(longest["x"], longest["y"], ".", color="#d55e00", markersize=3)
    for kind, (figure, _) in figures.items():
        figure.savefig(out / f"{name}-{kind}.jpg", dpi=80)


def synthetic(out):
    random = np.random.default_rng(0)
    directions = {"rightwards": RIGHTWARDS, "leftwards": LEFTWARDS}
    print_table(
        "synthetic",
        ["Direction", "Right"],
        [(name, f"{trial(a, NOISE, random)[0]:.1%}") for name, a in directions.items()],
    )

    for name, activities in directions.items():
        draw_synthetic_tracks(activities, out / f"synthetic-{name}.png")

    figure, axes = plt.subplots(1, 4, figsize=(13, 3.4), layout="constrained")
    regimes = fitted_regimes(NOISE, random)
    for one, (activity, sequence) in zip(axes, RIGHTWARDS.items(), strict=True):
        draw_regimes(one, regimes, np.concatenate([simulate(sequence, NOISE, random)[0] for _ in range(15)]), activity)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(out / "synthetic-displacements.png", dpi=80)

    noises = np.arange(1, 9)
    results = np.array([trial(RIGHTWARDS, noise, random) for noise in noises])
    rows = [(f"{n / 5:.1f}", f"{a:.1%}", f"{c:.1%}", f"{e:.2f}") for n, (a, c, e) in zip(noises, results, strict=True)]
    print_table("noise", ["Noise ÷ step", "Class right", "Number of segments right", "Switch error (steps)"], rows)
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    left.plot(noises / 5, 100 * results[:, :2], "o-", label=["class", "number of segments"])
    left.set(xlabel="noise ÷ step", ylabel="% right")
    left.legend()
    right.plot(noises / 5, results[:, 2], "o-")
    right.set(xlabel="noise ÷ step", ylabel="switch error (steps)")
    figure.savefig(out / "noise.png", dpi=80)


def shop_tracks(folder, out):
    """The clips' tracks, found with no zones; and the label of each whole track in which just one thing happens.

    The zones serve only to tell which track an event in events.csv belongs to.
    """
    tracked = footfall.analyze(folder)
    tracks = tracked.tracks.with_columns(
        track_id=pl.format("{}/{}", pl.col("source").str.split(".").list.first(), "person_id")
    )
    events, labels = pl.read_csv(folder / "events.csv").filter(required="yes"), {}
    draw_people(result := footfall.analyze(folder, scene=folder / "zones.json"), folder, "shop", out)
    zoned = result.activities.filter(pl.col("activity") != "other")
    for source, person, activity, time in zoned.filter(pl.len().over("source", "person_id") == 1)[
        "source", "person_id", "activity", "time"
    ].rows():
        clip, track = source.split(".")[0], tracks.filter(source=source, person_id=person)
        confirmed = events.filter(
            pl.col("start") - 1.5 <= time, pl.col("end") + 1.5 >= time, clip=clip, activity=activity
        )
        if len(confirmed) and track["time"][-1] - track["time"][0] >= WHOLE_S:
            labels[f"{clip}/{person}"] = activity
    return tracks, labels


def fit_to_tracks(tracks):
    """Equation 2 on real steps, each labelled with the untrained regime that it falls in."""
    steps, segments = footfall.track_steps(tracks), footfall.segment(tracks)
    labels = []
    for track, its_steps in steps.items():
        own = segments.filter(pl.col("person_id").cast(pl.String) == track)
        times = np.linspace(own["start"][0], own["end"][-1], len(its_steps))
        labels += own["regime"].gather(np.searchsorted(own["start"], times, "right") - 1).to_list()
    return footfall.fit_regimes(np.concatenate(list(steps.values())), labels)


def draw_switches(axes, track, steps, regimes, title):
    path, _ = footfall.segment_steps(steps, regimes, most=3, least=3)
    times = np.linspace(track["time"][0], track["time"][-1], len(path))
    x, y = (np.interp(times, track["time"], track[axis]) for axis in "xy")
    for start, stop in pairwise([0, *switches(path), len(path)]):
        axes.plot(
            x[start : stop + 1], y[start : stop + 1], ".-", color=COLOURS[regimes.names[path[start]]], markersize=3
        )
    axes.plot(x[switches(path)], y[switches(path)], "o", color="black", markerfacecolor="none", markersize=11)
    axes.plot(x[0], y[0], "ks")
    axes.set(title=title, aspect="equal", adjustable="datalim")
    axes.invert_yaxis()


def held_out(name, tracks, labels, regimes_for, out):
    """Classify each labelled track with regimes that were fitted elsewhere. Shows at most two of each class.

    Returns a row of the table of results.
    """
    steps, costs = footfall.track_steps(tracks), {}
    for track in labels:
        costs[track] = footfall.pattern_costs(steps[track], regimes_for(track), least=3)
    named = {track: min(row, key=row.get) for track, row in costs.items()}
    by_class = {label: [track for track in labels if labels[track] == label] for label in RIGHTWARDS}
    tally = [
        f"{sum(named[t] == label for t in own)} of {len(own)}" if own else "none" for label, own in by_class.items()
    ]
    right = sum(named[track] == labels[track] for track in labels)

    shown = list(labels) if len(labels) <= 8 else [track for own in by_class.values() for track in own[:2]]

    def cell(track, label):
        text = f"{costs[track][label]:.1f}"
        return f"**{text}**" if named[track] == label else text

    rows = [[label, *(cell(track, label) for track in shown)] for label in RIGHTWARDS]
    print_table(name, ["Class", *(f"{labels[track]} track" for track in shown)], rows)
    figure, axes = plt.subplots(3, 3, figsize=(11, 8), layout="constrained")
    draw_regimes(
        axes[0, 0], regimes_for(shown[0]), np.concatenate([steps[track] for track in labels])[::3], "displacements"
    )
    for one, track in zip(axes.flat[1:], shown, strict=False):
        own = tracks.filter(pl.col("track_id").cast(pl.String) == track)
        draw_switches(one, own, steps[track], regimes_for(track), f"{labels[track]}, named {named[track]}")
    for one in axes.flat[1 + len(shown) :]:
        one.axis("off")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.savefig(out / f"{name}.png", dpi=80)
    return [name, *tally, f"{right} of {len(labels)}", f"{len(by_class['passing'])} of {len(labels)}"]


def real(data, out):
    tracks, labels = shop_tracks(data / "video" / "caviar_shop", out)
    clip = pl.col("track_id").str.split("/").list.first()
    without = {name: fit_to_tracks(tracks.filter(clip != name)) for name in {track.split("/")[0] for track in labels}}
    rows = [held_out("shop", tracks, labels, lambda track: without[track.split("/")[0]], out)]
    for tested, fitted in (("zara01", "zara02"), ("zara02", "zara01")):
        regimes, folder = fit_to_tracks(data / "tracks" / fitted / "tracks.csv"), data / "tracks" / tested
        labels = dict(pl.read_csv(folder / "labels.csv", infer_schema=False).rows())
        rows.append(held_out(tested, pl.read_csv(folder / "tracks.csv"), labels, lambda _, own=regimes: own, out))
    print_table("by class", ["Tracks", *RIGHTWARDS, "All", 'Always answering "passing"'], rows)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    (out := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    synthetic(out)
    if len(sys.argv) == 3:
        real(Path(sys.argv[2]), out)
