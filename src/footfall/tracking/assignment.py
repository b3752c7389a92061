"""Greedy one-to-one assignment."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

_Left = TypeVar("_Left", bound=Hashable)
_Right = TypeVar("_Right", bound=Hashable)


def assign_greedily(candidates: Iterable[tuple[float, _Left, _Right]]) -> dict[_Left, _Right]:
    """Return pairs from (cost, left, right) candidates, cheapest first, so that nothing is in two pairs."""
    pairs: dict[_Left, _Right] = {}
    taken = set()
    for _, left, right in sorted(candidates):
        if left not in pairs and right not in taken:
            pairs[left] = right
            taken.add(right)
    return pairs
