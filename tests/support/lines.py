"""Counting lines, and the plainest count of their crossings."""

import itertools

import polars as pl


def line(name, start, end, inside, kind="line"):
    return {"kind": kind, "name": name, "line": [start, end], "inside": inside}


def scene_of(*zones, **more):
    return {"format_version": 1, "zones": list(zones), **more}


def _turn(a, b, c):
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) > 0


def geometric_count(tracks, zone):
    """Return how many steps of `tracks` cut the line inwards, and how many outwards."""
    (a, b), counts = zone["line"], {True: 0, False: 0}
    for track in tracks.sort("time").partition_by("track_id"):
        for p, q in itertools.pairwise(track["x", "y"].rows()):
            if _turn(a, b, p) != _turn(a, b, q) and _turn(p, q, a) != _turn(p, q, b):
                counts[_turn(a, b, q) == _turn(a, b, zone["inside"])] += 1
    return counts[True], counts[False]


def counted(result, name):
    return tuple(len(result.crossings.filter(line=name, direction=way)) for way in ("in", "out"))


def read_petrack(path):
    """Read the file without footfall: `track_id`, `frame`, `time`, and `x` and `y` in metres."""
    names = ["track_id", "frame", "x", "y", "z"]
    table = pl.read_csv(path, separator="\t", comment_prefix="#", has_header=False, new_columns=names)
    return table.with_columns(time=pl.col("frame") / 25)
