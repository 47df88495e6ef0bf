"""Cutting texts and sentences into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from tagwright.decoding.lattice import edges_of
from tagwright.errors import TagwrightError, brief

_Item = TypeVar("_Item")


def batched(
    items: Iterable[_Item], size_of: Callable[[_Item], int], limit: int, first: int = 0
) -> Iterator[list[_Item]]:
    """Runs of items of about `limit` in size. Given a `first` size, they start at that and grow."""
    batch, size, goal = [], 0, first or limit
    for item in items:
        batch.append(item)
        size += size_of(item) + 1
        if size >= goal:
            yield batch
            batch, size, goal = [], 0, min(4 * goal, limit)
    if batch:
        yield batch


def word_batches(sentences: list[Any], size: int) -> list[list[list[str]]]:
    """Of about equal size, and made with no Python work for each sentence."""
    if set(map(type, sentences)) != {list}:
        sentences = list(map(word_list, sentences))
    words = sum(map(len, sentences))
    if words <= 1.5 * size:
        return [sentences]
    goals = np.linspace(0, words, 1 + round(words / size))[:-1]
    cuts = np.unique(np.searchsorted(edges_of(sentences), goals)).tolist()
    return [sentences[first:stop] for first, stop in pairwise([*cuts, len(sentences)])]


def word_list(words: Sequence[str]) -> list[str]:
    if isinstance(words, str):
        raise TagwrightError(
            f'A sentence must be a list of words, and got the string {brief(words)}. Pass [["They", "book", "rooms"]] '
            "to tag_words, or raw text to tag."
        )
    return words if isinstance(words, list) else list(words)
