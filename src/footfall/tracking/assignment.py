"""Greedy one-to-one assignment."""

from collections.abc import Hashable, Iterable


def assign_greedily[Left: Hashable, Right: Hashable](
    candidates: Iterable[tuple[float, Left, Right]],
) -> dict[Left, Right]:
    """Return pairs from (cost, left, right) candidates, cheapest first, so that nothing is in two pairs."""
    pairs: dict[Left, Right] = {}
    taken = set()
    for _, left, right in sorted(candidates):
        if left not in pairs and right not in taken:
            pairs[left] = right
            taken.add(right)
    return pairs
