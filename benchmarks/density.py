"""Density and speed in front of a bottleneck, beside PedPy's."""

import json
import subprocess
from pathlib import Path

import polars as pl
from inputs import DATA

import footfall

TRACKS, RATE = DATA / "tracks" / "formats" / "petrack_bottleneck.txt", 25
AREAS = {  # left, bottom, right and top, in metres.
    "0.8 m square": (-0.4, 0.5, 0.4, 1.3),
    "2 m square": (-1, 0.5, 1, 2.5),
    "whole room": (-2.8, 0, 2.8, 6.7),
}


def main(peer_python, _):
    for name, (left, bottom, right, top) in AREAS.items():
        polygon = [[left, bottom], [right, bottom], [right, top], [left, top]]
        peer = [peer_python, Path(__file__).with_name("pedpy_peer.py"), TRACKS, json.dumps(polygon)]
        frames = pl.read_csv(subprocess.check_output(peer)).drop_nulls("frame")
        result = footfall.analyze(TRACKS, scene={"format_version": 1, "zones": [{"kind": "plain", "polygon": polygon}]})

        # PedPy gives each frame's mean speed, which is weighted here by the people in that frame, as footfall's is.
        means = [pl.mean("density"), (pl.col("speed").dot("density") / pl.sum("density")).alias("speed")]
        seconds = frames.group_by(time=(pl.col("frame") // RATE).cast(float)).agg(means)
        seconds = result.density.join(seconds, "time", suffix="_peer")
        for figure, theirs in frames.select(means).row(0, named=True).items():
            ours, gaps = result.zone_counts[f"mean_{figure}"].item(), seconds[figure] / seconds[f"{figure}_peer"] - 1
            print(
                f"{name}, {figure}: {ours:.4f}, PedPy {theirs:.4f} ({ours / theirs - 1:+.2%}). "
                f"Second by second, the median difference is {gaps.abs().median():.2%}."
            )
        occupied = frames.filter(pl.col("density") > 0)["speed"].mean()
        print(
            f"{name}: with every frame weighted alike, {result.density['speed'].mean():.4f} m/s, PedPy {occupied:.4f}"
        )
