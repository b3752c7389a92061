"""Support vector machines, one for each class against the rest, by coordinate descent on the dual.

scikit-learn's SVC is as accurate, but takes several times as long over the many small fits of the search.
"""

import numpy as np

from footfall.compiled import kernel
from footfall.types import Floats, Ints

TOLERANCE = 0.005  # of the margin
MAX_PASSES = 100  # steps, for each example


def fit_one_vs_rest(gram: Floats, classes: Ints, count: int, cost: float) -> Floats:
    """Return weights of (examples, count). A row of the kernel times these gives a score for each class."""
    signs = np.where(classes == np.arange(count)[:, None], 1.0, -1.0)
    return solve_duals(np.ascontiguousarray(gram, np.float32), signs, float(cost)).T


@kernel
def solve_duals(gram: Floats, signs: Floats, cost: float) -> Floats:
    """For each row y of `signs`, return the w = y a that minimises ½ wᵀ K w − Σ a with 0 ≤ a ≤ cost."""
    weights = np.zeros(signs.shape)
    count = len(gram)
    for machine in range(len(signs)):
        y, w, scores = signs[machine], weights[machine], np.zeros(count, np.float32)
        for _ in range(MAX_PASSES * count):
            chosen, worst = -1, TOLERANCE
            for i in range(count):
                slack, size = 1 - y[i] * scores[i], y[i] * w[i]
                violation = max(slack if size < cost else 0.0, -slack if size > 0 else 0.0)
                if violation > worst:
                    chosen, worst = i, violation
            if chosen < 0:
                break
            size = y[chosen] * w[chosen] + (1 - y[chosen] * scores[chosen]) / gram[chosen, chosen]
            weight = y[chosen] * min(max(size, 0.0), cost)
            step, row = np.float32(weight - w[chosen]), gram[chosen]
            w[chosen] = weight
            for i in range(count):
                scores[i] += step * row[i]
    return weights
