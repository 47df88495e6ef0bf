"""Output layers for training in torch: a softmax or a linear-chain CRF over word vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Chain, Lattice, edges_of
from tagwright.io.corpus import TaggedSentence
from tagwright.models.folder import Tensors
from tagwright.models.scorer import chain_for
from tagwright.tagging.tagger import batched
from tagwright.task import task_named
from tagwright.training.metrics import fit_temperature, main_score

HeadKind = Literal["softmax", "crf"]
# Finite, because the gradient of logsumexp over nothing but -inf is not a number.
_FORBIDDEN = -1e4
_DEV_BATCH_WORDS = 500
# Few words are names, so their loss would otherwise be drowned by that of parts of speech.
_ENTITY_WEIGHT = 3.0


@dataclass(slots=True)
class Example:
    """A training sentence, labelled for any number of tasks."""

    words: list[str]
    tags: dict[str, list[str]]


def crf_loss(emissions: Tensor, gold: Tensor, transitions: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """The summed negative log-likelihood of `gold` (batch, words), which is padded with -1.

    `emissions` is (batch, words, labels); `transitions[i, j]` scores label j after label i.
    """
    present = gold >= 0
    gold = gold.clamp(min=0)
    last = gold.gather(1, present.sum(1, keepdim=True) - 1)[:, 0]
    numerator = (
        (emissions.gather(2, gold[..., None])[..., 0] * present).sum()
        + (transitions[gold[:, :-1], gold[:, 1:]] * present[:, 1:]).sum()
        + (start[gold[:, 0]] + end[last]).sum()
    )
    # A step is a matrix product of shifted exponentials: far cheaper than logsumexp over (labels, labels).
    weights = transitions.exp()
    first, *rest = emissions.unbind(1)
    alpha = start + first  # (batch, labels): the log of the summed paths that end in each label
    for scores, running in zip(rest, present[:, 1:, None].unbind(1), strict=True):
        shift = alpha.detach().amax(1, keepdim=True)
        step = ((alpha - shift).exp() @ weights + 1e-30).log() + shift + scores
        alpha = torch.where(running, step, alpha)
    return torch.logsumexp(alpha + end, 1).sum() - numerator


class Head(nn.Module):
    def __init__(self, width: int, task: str, labels: Sequence[str], kind: HeadKind) -> None:
        super().__init__()
        self.task, self.labels, self.kind = task, list(labels), kind
        self._index = {label: index for index, label in enumerate(labels)}
        self.output = nn.Linear(width, len(labels))
        learns = kind == "crf"
        self.transitions = nn.Parameter(torch.zeros(len(labels), len(labels)), requires_grad=learns)
        self.start = nn.Parameter(torch.zeros(len(labels)), requires_grad=learns)
        self.end = nn.Parameter(torch.zeros(len(labels)), requires_grad=learns)
        # (1 + labels, labels); row 0 is the start of the sentence.
        legal = [[task_named(task).may_follow(before, tag) for tag in labels] for before in (None, *labels)]
        self.barred: Tensor
        self.register_buffer("barred", ~torch.tensor(legal) * _FORBIDDEN, persistent=False)

    def loss(self, vectors: Tensor, examples: list[Example]) -> Tensor:
        """Summed over the examples labelled for this head's task. `vectors` is (batch, words, width)."""
        rows = [row for row, example in enumerate(examples) if self.task in example.tags]
        if not rows:
            return vectors.new_zeros(())
        paths = [torch.tensor([self._index[tag] for tag in examples[row].tags[self.task]]) for row in rows]
        gold = nn.utils.rnn.pad_sequence(paths, batch_first=True, padding_value=-1).to(vectors.device)
        emissions = self.output(vectors)[rows, : gold.shape[1]]
        if self.kind == "softmax":
            return nn.functional.cross_entropy(emissions.mT, gold, ignore_index=-1, reduction="sum")
        start, transitions = self.start + self.barred[0], self.transitions + self.barred[1:]
        return crf_loss(emissions, gold, transitions, start, self.end)

    def tensors(self) -> Tensors:
        """As the runtime reads them: weight (width, labels), bias and chain."""
        start, transitions, end, weight, bias = (
            each.detach().cpu().numpy()
            for each in (self.start, self.transitions, self.end, self.output.weight, self.output.bias)
        )
        parts = {"weight": weight.T, "bias": bias, "chain": Chain(start, transitions, end).matrix()}
        return {f"{self.task}/{name}": np.array(part, np.float32) for name, part in parts.items()}


def summed_loss(
    heads: list[Head], vectors: Tensor, examples: list[Example], entity_weight: float = _ENTITY_WEIGHT
) -> Tensor:
    """Summed over the words, and averaged over the heads."""
    losses = [
        head.loss(vectors, examples) * (entity_weight if task_named(head.task).marks_spans else 1.0) for head in heads
    ]
    return torch.stack(losses).mean()


def word_vectors_of(
    encode: Callable[[list[list[str]]], Tensor], dev: dict[str, list[TaggedSentence]]
) -> dict[str, Array]:
    """For each task, (dev words, width). A sentence that several tasks share is encoded once."""
    distinct = sorted(dict.fromkeys(tuple(each.words) for sentences in dev.values() for each in sentences), key=len)
    vectors = {}
    with torch.inference_mode():
        for batch in batched(distinct, len, _DEV_BATCH_WORDS):
            for words, rows in zip(batch, encode(list(map(list, batch))).cpu().numpy(), strict=True):
                vectors[words] = rows[: len(words)]
    return {task: np.concatenate([vectors[tuple(each.words)] for each in sentences]) for task, sentences in dev.items()}


def finished_head(head: Head, vectors: Array, dev: list[TaggedSentence]) -> tuple[float, Tensors]:
    """Its dev score, and its tensors scaled so that its confidences are calibrated."""
    tensors = head.tensors()
    weight, bias, chain = tensors.values()
    lattice = Lattice(
        vectors @ weight + bias,
        edges_of([each.words for each in dev]),
        chain_for(head.task, head.labels, chain),
    )
    temperature = np.float32(fit_temperature(dev, head.labels, lattice))
    return main_score(head.task, dev, head.labels, lattice), {
        name: each / temperature for name, each in tensors.items()
    }
