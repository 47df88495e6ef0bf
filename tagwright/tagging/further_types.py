"""Entity types that a model has learnt but gives only on request, such as PRODUCT.

The usual types are decided first, with the further ones counted as no entity. Asking for more therefore never changes
a person, an organisation or a place.
"""

from collections.abc import Collection

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Chain, Lattice
from tagwright.decoding.threads import one_blas_thread

_SMALLEST_PROBABILITY = 1e-30


class FurtherTypes:
    def __init__(self, labels: list[str], types: list[str]) -> None:
        self.types = types
        self.usual_labels = [label for label in labels if label[2:] not in types]
        self._labels = labels
        self._further_labels = ["O", *(label for label in labels if label[2:] in types)]
        self._usual_chain = Chain.free(len(self.usual_labels)).constrained(self.usual_labels)
        self._further_chain = Chain.free(len(self._further_labels)).constrained(self._further_labels)

    def usual_lattice(self, lattice: Lattice) -> Lattice:
        """Over `usual_labels`, from the model's lattice over all its labels."""
        marginals, _ = lattice.posterior()
        return self._narrowed(marginals, lattice.edges, self.usual_labels, self._usual_chain)

    def decode(self, lattice: Lattice, wanted: Collection[str], beam: int | None) -> tuple[Array, Array]:
        """Each word's tag, and that tag's probability."""
        marginals, _ = lattice.posterior()
        words = np.arange(len(marginals))
        usual = self._narrowed(marginals, lattice.edges, self.usual_labels, self._usual_chain)
        path = usual.best_path(beam)
        tags = np.array(self.usual_labels, object)[path]
        confidences = usual.posterior()[0][words, path]
        wanted_labels = np.array([label[2:] in wanted for label in self._further_labels])
        if not wanted_labels.any():
            return tags, confidences

        further = self._narrowed(marginals, lattice.edges, self._further_labels, self._further_chain)
        probabilities, _ = further.posterior()
        is_free = tags == "O"
        further.emissions[~is_free, 1:] = -np.inf
        path = further.best_path(beam)
        found = wanted_labels[path]
        tags[found] = np.array(self._further_labels, object)[path[found]]
        confidences[is_free] *= 1 - probabilities[is_free][:, wanted_labels].sum(1)
        confidences[found] = probabilities[words, path][found]
        return tags, confidences

    @one_blas_thread()
    def _narrowed(self, marginals: Array, edges: Array, kept: list[str], chain: Chain) -> Lattice:
        """With the probability of every label that is not `kept` given to O."""
        shares = np.zeros((len(self._labels), len(kept)))
        for row, label in enumerate(self._labels):
            shares[row, kept.index(label if label in kept else "O")] = 1
        emissions = np.log(marginals @ shares + _SMALLEST_PROBABILITY)
        return Lattice(emissions.astype(np.float32), edges, chain)
