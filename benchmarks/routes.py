"""How often a model of tracks names the routes that it was taught, and refuses the others.

uv run benchmarks/routes.py ../shared/data/tracks
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import footfall

DRAWS = 8


def read(path):
    return dict(pl.read_csv(path, infer_schema=False).rows())


def score(tracks, truth, examples):
    """The share of the taught classes' other tracks that is named rightly, and of the rest that is refused."""
    model = footfall.train(tracks, labels=examples)
    named = dict(footfall.classify(tracks, model=model, min_confidence=1e-9)["id", "label"].rows())
    tested = [(label, named[track]) for track, label in truth.items() if track not in examples]
    right = [label == answer for label, answer in tested if label in model.labels]
    return np.mean(right), np.mean([answer == "unknown" for label, answer in tested if label not in model.labels])


def half_taught(truth, count, seed):
    """`count` examples of each of a random half of the classes, among those that have more."""
    random = np.random.default_rng(seed)
    members = {label: [track for track in truth if truth[track] == label] for label in sorted(set(truth.values()))}
    enough = [label for label, own in members.items() if len(own) > count]
    taught = random.permutation(enough)[: len(members) // 2]
    return {str(track): str(label) for label in taught for track in random.permutation(members[label])[:count]}


def main(root):
    print("| Data | Taught | Taught tracks named rightly | Others refused |\n|---|---|---|---|")
    for name, count in (("edinburgh", 0), ("edinburgh", 3), ("labomni", 2), ("labomni", 3), ("labomni", 5), ("vru", 5)):
        truth = read(root / name / "labels.csv")
        draws = (
            [half_taught(truth, count, seed) for seed in range(DRAWS)]
            if count
            else [read(root / name / "examples.csv")]
        )
        right, refused = np.mean([score(root / name / "tracks.csv", truth, one) for one in draws], axis=0)
        taught = f"Half the classes, {count} examples each" if count else "`examples.csv`"
        print(f"| {name} | {taught} | {right:.1%} | {refused:.1%} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
