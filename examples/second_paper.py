"""The experiment of Alreshidi and Bilal (2019), over many random splits.

    uv run examples/second_paper.py ../shared/data/actions/weizmann_silhouettes --out second-paper

It prints tables of what each step adds and of the paper's rivals, and draws sample frames, the confusion matrix and the
descriptors. FOLDER has one subfolder of clips for each action, or is the Weizmann (daria_bend.avi) or KTH
(person01_boxing_d1_uncomp.avi) download.

The project's own figures come from Weizmann's silhouettes. The paper used the colour frames, so the two are close
relatives and not the same experiment.
"""

import argparse
import math
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from footfall import FootfallError
from footfall.action.fit import fit
from footfall.action.options import DEFAULT, PAPER, PAPER_STATISTICS
from footfall.action.statistics import directions, pooled
from footfall.training.actions import Clip, describe_all, find_clips
from footfall.video.converter import as_picture
from footfall.video.reader import Video, whole

# As the paper's Table 1 gives them.
RIVALS = {"Ullah et al.": 95.24, "Kong et al.": 85.69, "Khan et al.": 79.41}


def clips_in(folder):
    files = sorted(folder.glob("[!.]*_*.avi"))
    if not files:
        return find_clips(folder)
    names = [file.stem.split("_")[:2] for file in files]
    # Weizmann numbers one actor's repeats (lena_run1, lena_run2), but wave1 and wave2 are different actions.
    return [
        Clip(file, action if action.startswith("wave") else action.rstrip("0123456789"), actor)
        for file, (actor, action) in zip(files, names, strict=True)
    ]


def steps():
    """Each row adds one step to the row above, as far as the paper's method. The rest vary that."""
    unselected = replace(PAPER, select=False)
    carried = replace(PAPER.motion, sharpest_turn=math.pi, shortest_path=0.0)
    plain = replace(unselected, motion=replace(carried, path_s=0.0))
    return {
        "Mean histogram of foreground flow": replace(plain, channels=("directions.mean",)),
        "+ the six statistics": plain,
        "+ particle advection": replace(unselected, motion=carried),
        "+ the drift filter": replace(unselected, motion=replace(PAPER.motion, shortest_path=0.0)),
        "+ the length filter": unselected,
        "+ channel selection (the paper preset)": PAPER,
        "The preset with three segments": replace(PAPER, segments=3),
        "The preset with paths as long as the clip": replace(PAPER, motion=replace(PAPER.motion, path_s=math.inf)),
        "The preset with local-jet flow": replace(PAPER, motion=replace(PAPER.motion, flow="jet")),
        "The preset with DIS flow": replace(PAPER, motion=replace(PAPER.motion, flow="dis")),
        "The preset with mirrored clips": replace(PAPER, mirror=True),
        "footfall's default": DEFAULT,
    }


def experiment(clips, motions, options, per_class, splits):
    """The counts of (true, predicted) actions in each split. Every call makes the same splits."""
    names, classes = np.unique([clip.action for clip in clips], return_inverse=True)
    actors, random = np.array([clip.actor for clip in clips]), np.random.default_rng(0)
    counts = np.zeros((splits, len(names), len(names)))
    for table in counts:
        shuffled = [random.permutation(np.flatnonzero(classes == action)) for action in range(len(names))]
        train = np.concatenate([rows[:per_class] for rows in shuffled])
        test = np.concatenate([rows[per_class:] for rows in shuffled])
        model = fit([motions[i] for i in train], names[classes[train]], actors[train], options, windows=False)
        np.add.at(table, (classes[test], model.probabilities([motions[i] for i in test]).argmax(axis=1)), 1)
    return counts


def draw_confusion(counts, names, title):
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = Figure((6.5, 6), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    axes.set(xlabel="Predicted (% of the row)", ylabel="True", title=title)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names)
    for (row, column), share in np.ndenumerate(shares):
        if share >= 0.5:
            axes.text(column, row, f"{share:.0f}", ha="center", va="center", color="white" if share > 50 else "black")
    return figure


def draw_samples(clips):
    """The paper's figure 2: a frame from the middle of one clip of each action."""
    columns = min(len(clips), 5)
    rows = math.ceil(len(clips) / columns)
    figure = Figure((2.6 * columns, 2 * rows), layout="constrained")
    for place, clip in enumerate(clips, 1):
        frames = list(Video(whole(clip.path)).frames())
        middle, axes = frames[len(frames) // 2], figure.add_subplot(rows, columns, place)
        axes.imshow(as_picture(middle.luma, middle.chroma)[..., ::-1])
        axes.set(title=clip.action, xticks=[], yticks=[])
    return figure


def print_rivals(means):
    print("\n<!-- rivals -->\n| Method | Accuracy | Tested by | Figure from |\n|---|---|---|---|")
    for name, accuracy in RIVALS.items():
        print(f"| {name} | {accuracy:.1f}% | Leaving one clip out | The paper |")
    print("| Alreshidi and Bilal | 72.1% | Six training clips of each action | The paper |")
    for name, options in (("footfall, `--preset paper`", PAPER), ("footfall's default", DEFAULT)):
        print(f"| {name} | {means[options]:.1%} | The same, as the mean of random splits | This script |")


def draw_descriptors(motions):
    """One clip of each action. The angle is the direction of motion as it looks in the picture."""
    columns = min(len(motions), 5)
    rows = math.ceil(len(motions) / columns)
    figure = Figure((2.8 * columns, 2.8 * rows + 0.6), layout="constrained")
    for place, (action, motion) in enumerate(motions.items(), 1):
        axes = figure.add_subplot(rows, columns, place, projection="polar", theta_direction=-1)
        axes.set_title(action)
        for statistic, style in zip(PAPER_STATISTICS, ("b-", "k-", "c:", "rs", "y^", "go"), strict=True):
            values = pooled(directions(motion), statistic)
            angles = np.linspace(0, math.tau, len(values) + 1)
            axes.plot(angles, np.append(values, values[0]), style, markersize=3, linewidth=1, label=statistic)
        axes.set_xticks(np.arange(4) * math.pi / 2, ["→", "↓", "←", "↑"])
        axes.set_rscale("function", functions=(lambda r: np.sqrt(np.abs(r)), np.square))
        axes.set_rlim(0, 1)
        axes.set_rticks([0.1, 0.5])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(PAPER_STATISTICS))
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--out", type=Path, default=Path("second-paper"), help="where to write the pictures")
    parser.add_argument("--splits", type=int, default=30)
    parser.add_argument("--per-class", type=int, default=6, help="training clips of each action")
    arguments = parser.parse_args()
    clips = clips_in(arguments.folder)
    names, firsts, sizes = np.unique([clip.action for clip in clips], return_index=True, return_counts=True)
    if arguments.splits < 1 or not 0 < arguments.per_class < sizes.max():
        parser.error(f"--splits must be 1 or more, and --per-class from 1 to {sizes.max() - 1}")

    @cache
    def described(motion_options):
        return describe_all([clip.path for clip in clips], replace(PAPER, motion=motion_options))

    arguments.out.mkdir(parents=True, exist_ok=True)
    print(f"{arguments.folder.name}: {len(clips)} clips, {arguments.per_class} of each action to train on\n")
    print(f"<!-- steps -->\n| Method | Mean of {arguments.splits} splits | Deviation |\n|---|---|---|")
    means = {}
    for name, options in steps().items():
        counts = experiment(clips, described(options.motion), options, arguments.per_class, arguments.splits)
        accuracy = counts.trace(axis1=1, axis2=2) / counts.sum(axis=(1, 2))
        means[options] = accuracy.mean()
        print(f"| {name} | {accuracy.mean():.1%} | {accuracy.std():.1%} |", flush=True)
        if options == PAPER:
            title = f"Paper preset on {arguments.folder.name}: {accuracy.mean():.1%}"
            draw_confusion(counts.sum(axis=0), names, title).savefig(arguments.out / "confusion.png")
    print_rivals(means)
    draw_samples([clips[first] for first in firsts]).savefig(arguments.out / "samples.png")
    examples = {name: described(PAPER.motion)[first] for name, first in zip(names, firsts, strict=True)}
    draw_descriptors(examples).savefig(arguments.out / "descriptors.png")
    print(f"\nPictures: {arguments.out}")


if __name__ == "__main__":
    try:
        main()
    except FootfallError as error:
        sys.exit(f"Error: {error}")
