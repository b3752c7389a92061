"""The experiments of Nascimento, Figueiredo and Marques (HAREM 2005), through footfall's public API.

    uv run examples/first_paper.py OUT_DIR [DATA_DIR]

Prints the tables as Markdown and draws the figures in OUT_DIR. The experiments on real tracks need DATA_DIR, which
holds video/caviar_shop, tracks/zara01 and tracks/zara02.
"""

import sys
from itertools import pairwise
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
from matplotlib.patches import Ellipse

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


def print_table(headings, rows):
    for cells in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print()


def synthetic(out):
    random = np.random.default_rng(0)
    directions = {"rightwards": RIGHTWARDS, "leftwards": LEFTWARDS}
    print_table(["Direction", "Right"], [(name, f"{trial(a, NOISE, random)[0]:.1%}") for name, a in directions.items()])

    figure, axes = plt.subplots(1, 4, figsize=(13, 3.4), layout="constrained")
    regimes = fitted_regimes(NOISE, random)
    for one, (activity, sequence) in zip(axes, RIGHTWARDS.items(), strict=True):
        draw_regimes(one, regimes, np.concatenate([simulate(sequence, NOISE, random)[0] for _ in range(15)]), activity)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(out / "synthetic-displacements.png", dpi=80)

    noises = np.arange(1, 9)
    results = np.array([trial(RIGHTWARDS, noise, random) for noise in noises])
    rows = [(f"{n / 5:.1f}", f"{a:.1%}", f"{c:.1%}", f"{e:.2f}") for n, (a, c, e) in zip(noises, results, strict=True)]
    print_table(["Noise ÷ step", "Class right", "Number of segments right", "Switch error (steps)"], rows)
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    left.plot(noises / 5, 100 * results[:, :2], "o-", label=["class", "number of segments"])
    left.set(xlabel="noise ÷ step", ylabel="% right")
    left.legend()
    right.plot(noises / 5, results[:, 2], "o-")
    right.set(xlabel="noise ÷ step", ylabel="switch error (steps)")
    figure.savefig(out / "noise.png", dpi=80)


def shop_tracks(folder):
    """The clips' tracks, found with no zones; and the label of each whole track in which just one thing happens.

    The zones serve only to tell which track an event in events.csv belongs to.
    """
    tracked = footfall.analyze(folder)
    tracks = tracked.tracks.with_columns(
        track_id=pl.format("{}/{}", pl.col("source").str.split(".").list.first(), "person_id")
    )
    events, labels = pl.read_csv(folder / "events.csv").filter(required="yes"), {}
    zoned = footfall.analyze(folder, scene=folder / "zones.json").activities.filter(pl.col("activity") != "other")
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
    """Classify each labelled track with regimes that were fitted elsewhere. Shows at most two of each class."""
    steps, costs = footfall.track_steps(tracks), {}
    for track in labels:
        costs[track] = footfall.pattern_costs(steps[track], regimes_for(track), least=3)
    named = {track: min(row, key=row.get) for track, row in costs.items()}
    by_class = {label: [track for track in labels if labels[track] == label] for label in RIGHTWARDS}
    tally = (f"{label} {sum(named[t] == label for t in own)}/{len(own)}" for label, own in by_class.items() if own)
    right = sum(named[track] == labels[track] for track in labels)
    print(f"{name}: {right} of {len(labels)} right ({', '.join(tally)})\n")

    shown = list(labels) if len(labels) <= 8 else [track for own in by_class.values() for track in own[:2]]

    def cell(track, label):
        text = f"{costs[track][label]:.1f}"
        return f"**{text}**" if named[track] == label else text

    rows = [[label, *(cell(track, label) for track in shown)] for label in RIGHTWARDS]
    print_table(["Class", *(f"{labels[track]} {track.split('/')[-1]}" for track in shown)], rows)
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


def real(data, out):
    tracks, labels = shop_tracks(data / "video" / "caviar_shop")
    clip = pl.col("track_id").str.split("/").list.first()
    without = {name: fit_to_tracks(tracks.filter(clip != name)) for name in {track.split("/")[0] for track in labels}}
    held_out("shop", tracks, labels, lambda track: without[track.split("/")[0]], out)
    for tested, fitted in (("zara01", "zara02"), ("zara02", "zara01")):
        regimes, folder = fit_to_tracks(data / "tracks" / fitted / "tracks.csv"), data / "tracks" / tested
        labels = dict(pl.read_csv(folder / "labels.csv", infer_schema=False).rows())
        held_out(tested, pl.read_csv(folder / "tracks.csv"), labels, lambda _, regimes=regimes: regimes, out)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    (out := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    synthetic(out)
    if len(sys.argv) == 3:
        real(Path(sys.argv[2]), out)
