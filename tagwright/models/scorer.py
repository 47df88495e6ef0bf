"""What a family of taggers provides: scores for the lattice, and where it can, their reasons."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Protocol, runtime_checkable

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Chain, Lattice, edges_of
from tagwright.models.card import Card
from tagwright.models.folder import Tensors
from tagwright.task import task_named


class Scorer(Protocol):
    labels: list[str]

    def score(self, sentences: list[list[str]]) -> Lattice: ...


@dataclass(slots=True)
class Term:
    """One readable part of the scores of two rival paths."""

    about: str
    chosen: float
    rival: float


@runtime_checkable
class Explainable(Protocol):
    log_probabilities: bool
    """Whether terms are logs of probabilities, not weights."""

    def terms(self, words: list[str], chosen: Array, rival: Array) -> list[Term]:
        """The terms in which two paths differ. Their differences add up to that of the paths' scores."""


@runtime_checkable
class KnowsPieces(Protocol):
    def piece_starts(self, word: str) -> list[int]:
        """The offsets at which its encoder would cut `word`."""


def chain_for(task: str, labels: list[str], matrix: Array | None = None) -> Chain:
    """A model's chain, under the BIO constraints if it finds entities."""
    if matrix is not None and matrix.shape != (len(labels) + 1,) * 2:
        raise ValueError(f"the card has {len(labels)} labels and the weights have {len(matrix) - 1}")
    chain = Chain.free(len(labels)) if matrix is None else Chain.from_matrix(matrix)
    return chain.constrained(labels) if task_named(task).marks_spans else chain


class Network(Protocol):
    def word_scores(self, sentences: list[list[str]]) -> Array:
        """(words, outputs)."""


# For each network, the scores of the sentences that it has read inside `one_encoder_pass`.
_READ: ContextVar[dict[Network, dict[tuple[str, ...], Array]] | None] = ContextVar("read", default=None)


@contextmanager
def one_encoder_pass() -> Iterator[None]:
    """Inside it a network reads each sentence once, whichever of its tasks asks. Keep it to one batch of text."""
    outer = _READ.get()
    token = _READ.set({} if outer is None else outer)
    try:
        yield
    finally:
        _READ.reset(token)


class TaskColumns:
    """The scorer of one task, for a network whose output holds the labels of all its card's tasks in turn."""

    def __init__(self, network: Network, card: Card, task: str, tensors: Tensors) -> None:
        self.labels = card.tasks[task].labels
        self._network = network
        earlier = takewhile(lambda name: name != task, card.tasks)
        first = sum(len(card.tasks[name].labels) for name in earlier)
        self._columns = slice(first, first + len(self.labels))
        self._temperature = card.tasks[task].temperature
        self._chain = chain_for(task, self.labels, tensors[f"{task}/chain"])

    def score(self, sentences: list[list[str]]) -> Lattice:
        shared = _READ.get()
        known = {} if shared is None else shared.setdefault(self._network, {})
        keys = list(map(tuple, sentences))
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            scores = self._network.word_scores(list(map(list, new)))
            cuts = pairwise(edges_of(new).tolist())
            known.update(zip(new, [scores[first:stop] for first, stop in cuts], strict=True))
        rows = [known[key][:, self._columns] for key in keys] or [np.empty((0, len(self.labels)), np.float32)]
        return Lattice(np.concatenate(rows) / self._temperature, edges_of(sentences), self._chain)


def changed_steps(
    words: list[str], labels: list[str], chosen: Array, rival: Array
) -> list[tuple[str, tuple[int, int], tuple[int, int]]]:
    """The steps in which two paths differ: each in words, and as two cells of `Chain.matrix`."""
    ours, theirs = ([-1, *path.tolist(), -1] for path in (chosen, rival))
    names = labels
    steps = []
    for at in range(len(words) + 1):
        (a, b), (c, d) = ours[at : at + 2], theirs[at : at + 2]
        if (a, b) == (c, d):
            continue
        if at == 0:
            about = f"the sentence starts with {names[b]}, not {names[d]}"
        elif at == len(words):
            about = f"the sentence ends with {names[a]}, not {names[c]}"
        else:
            about = f"{names[a]} then {names[b]}, not {names[c]} then {names[d]}"
        steps.append((about, (a, b), (c, d)))
    return steps
