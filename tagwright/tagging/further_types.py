"""Entity types that a model has learnt but gives only on request, such as PRODUCT.

A sentence is decoded once, over all the model's labels, and the types that were not asked for are then shown as O.
Asking for more therefore never changes a person, an organisation or a place.
"""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from tagwright.decoding.compiled import Array


class ShownTags:
    def __init__(self, labels: tuple[str, ...], hidden_types: Collection[str]) -> None:
        self.hidden_types = hidden_types
        self.names = np.array(["O" if label[2:] in hidden_types else label for label in labels], object)
        """(labels,): the tag that each label is shown as."""
        self.is_alike: Array = np.equal.outer(self.names, self.names).astype(bool)
        """(labels, labels): whether two labels are shown as one tag."""

    def probabilities(self, marginals: Array, path: Array) -> Array:
        """(words,): of the tag that each word shows, from `marginals` (words, labels) and each word's label."""
        if not self.hidden_types:
            return np.asarray(marginals[np.arange(len(path)), path])
        return np.asarray(np.minimum(marginals.sum(1, where=self.is_alike[path]), 1))


shown_tags = lru_cache(64)(ShownTags)
