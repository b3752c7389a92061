"""Results against the truth of the public data sets."""

from collections import Counter

import lap
import numpy as np
import polars as pl

from footfall.boxes import iou

TOLERANCE_S = 1.5


def missed_and_false(result, events, activities=("entering", "exiting", "passing", "browsing")):
    """Rows are matched one to one. A row of the truth that is not required only excuses a match."""
    rows = result.activities.filter(pl.col("activity").is_in(activities)).select("source", "activity", "time").rows()
    found, truth = [(name.rsplit(".")[0], *rest) for name, *rest in rows], pl.read_csv(events).rows()
    gains = [
        (row[:2] == (clip, activity) and start - TOLERANCE_S <= row[2] <= end + TOLERANCE_S) * (1 + (required == "yes"))
        for row in found
        for clip, activity, start, end, required in truth
    ]
    pairs = dict(best_pairs(np.array(gains, float).reshape(len(found), len(truth))))
    missed = [row[:3] for place, row in enumerate(truth) if row[4] == "yes" and place not in pairs.values()]
    return missed, [row for place, row in enumerate(found) if place not in pairs]


def mota_and_idf1(truth, found):
    """CLEAR's accuracy and the identity F1, matching boxes that overlap by half."""
    truth, found = (np.loadtxt(path, delimiter=",") for path in (truth, found))
    truth, errors, last, together = truth[truth[:, 6] != 0], 0, {}, Counter()
    for frame in range(1, int(truth[:, 0].max()) + 1):
        real, ours = truth[truth[:, 0] == frame], found[found[:, 0] == frame]
        fit = iou(*(np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]) for rows in (real, ours)))
        together.update((real[i, 1], ours[j, 1]) for i, j in np.argwhere(fit >= 0.5))
        kept = np.array([last.get(person, -1) for person in real[:, 1]])[:, None] == ours[:, 1]
        pairs = best_pairs((fit + 100 * kept) * (fit >= 0.5))
        errors += len(real) + len(ours) - 2 * len(pairs)
        errors += sum(last.get(real[i, 1], ours[j, 1]) != ours[j, 1] for i, j in pairs)
        last |= {real[i, 1]: ours[j, 1] for i, j in pairs}
    shared = np.array([[together[a, b] for b in np.unique(found[:, 1])] for a in np.unique(truth[:, 1])], float)
    return 100 - 100 * errors / len(truth), 200 * sum(shared[pair] for pair in best_pairs(shared)) / (
        len(truth) + len(found)
    )


def best_pairs(gains):
    partners = lap.lapjv(-gains, extend_cost=True)[1] if gains.size else []
    return [(i, j) for i, j in enumerate(partners) if j >= 0 and gains[i, j] > 0]
