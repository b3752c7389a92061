"""Confidence intervals."""

import math

Z = 1.96


def wilson(share: float, count: float) -> tuple[float, float]:
    """The 95% Wilson interval of a share that was seen in `count` trials."""
    if not count:
        return 0.0, 1.0
    middle, scale = share + Z**2 / (2 * count), 1 + Z**2 / count
    reach = Z * math.sqrt(share * (1 - share) / count + Z**2 / (4 * count**2))
    return max((middle - reach) / scale, 0.0), min((middle + reach) / scale, 1.0)
