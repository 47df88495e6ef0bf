"""What is more common in some texts than in the rest, by Dunning's log-likelihood ratio."""

from collections.abc import Hashable, Mapping
from math import log
from typing import Generic, NamedTuple, TypeVar

_Key = TypeVar("_Key", bound=Hashable)


class Contrast(NamedTuple, Generic[_Key]):
    key: _Key
    inside: int
    outside: int
    score: float
    """G². Chance alone passes 3.84 one time in twenty."""


def distinctive(
    inside: Mapping[_Key, int], everywhere: Mapping[_Key, int], sizes: tuple[int, int] | None = None
) -> list[Contrast[_Key]]:
    """The keys that are more common inside than outside, the most surely so first.

    `everywhere` counts both sides. `sizes` are those of the same two, in words; by default, the sums of the counts.
    """
    size, whole_size = sizes or (sum(inside.values()), sum(everywhere.values()))
    share = size / max(whole_size, 1)
    contrasts = []
    for key, count in inside.items():
        total = everywhere[key]
        if count * whole_size > total * size > 0:
            sides = (count, total * share), (total - count, total * (1 - share))
            score = 2 * sum(seen * log(seen / expected) for seen, expected in sides if seen)
            contrasts.append(Contrast(key, count, total - count, score))
    # In a very small group one mention scores highly, and still shows nothing.
    return sorted(contrasts, key=lambda each: (each.inside == 1, -each.score))
