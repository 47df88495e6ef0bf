"""Output layers for training in torch: a softmax or a linear-chain CRF over word vectors."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Chain, Lattice, edges_of
from tagwright.io.corpus import TaggedSentence
from tagwright.models.folder import Tensors
from tagwright.models.scorer import chain_for
from tagwright.tagging.batches import batched
from tagwright.task import task_named
from tagwright.training.metrics import fit_temperature, main_score
from tagwright.training.neural.example import Example

HeadKind = Literal["softmax", "crf"]
# Finite, because the gradient of logsumexp over nothing but -inf is not a number.
_FORBIDDEN = -1e4
_DEV_BATCH_WORDS = 500
# Few words are names, so their loss would otherwise be drowned by that of parts of speech.
_ENTITY_WEIGHT = 3.0


def log_partition(emissions: Tensor, present: Tensor, transitions: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """(batch,): the log of the summed scores of all paths.

    `emissions` is (batch, words, labels), `present` (batch, words); `transitions[i, j]` scores label j after label i.
    """
    # A step is a matrix product of shifted exponentials: far cheaper than logsumexp over (labels, labels).
    weights = transitions.exp()
    first, *rest = emissions.unbind(1)
    alpha = start + first  # (batch, labels): the log of the summed paths that end in each label
    for scores, running in zip(rest, present[:, 1:, None].unbind(1), strict=True):
        shift = alpha.detach().amax(1, keepdim=True)
        step = ((alpha - shift).exp() @ weights + 1e-30).log() + shift + scores
        alpha = torch.where(running, step, alpha)
    return torch.logsumexp(alpha + end, 1)


def crf_loss(
    emissions: Tensor, allowed: Tensor, present: Tensor, transitions: Tensor, start: Tensor, end: Tensor
) -> Tensor:
    """The summed negative log-likelihood of the paths that keep to `allowed` (batch, words, labels)."""
    both = torch.cat([emissions, emissions + ~allowed * _FORBIDDEN])
    every_path, allowed_paths = log_partition(both, present.repeat(2, 1), transitions, start, end).chunk(2)
    return (every_path - allowed_paths).sum()


class Head(nn.Module):
    def __init__(self, width: int, task: str, labels: Sequence[str], kind: HeadKind) -> None:
        super().__init__()
        self.task = task
        self.labels = list(labels)
        self.kind = kind
        self._choices = dict(zip(labels, np.eye(len(labels), dtype=bool), strict=True))
        self.output = nn.Linear(width, len(labels))
        learns = kind == "crf"
        self.transitions = nn.Parameter(torch.zeros(len(labels), len(labels)), requires_grad=learns)
        self.start = nn.Parameter(torch.zeros(len(labels)), requires_grad=learns)
        self.end = nn.Parameter(torch.zeros(len(labels)), requires_grad=learns)
        # (1 + labels, labels); row 0 is the start of the sentence.
        legal = [
            [not learns or task_named(task).may_follow(before, tag) for tag in labels] for before in (None, *labels)
        ]
        self.barred: Tensor
        self.register_buffer("barred", ~torch.tensor(legal) * _FORBIDDEN, persistent=False)

    def loss(self, vectors: Tensor, examples: list[Example]) -> Tensor:
        """Summed over the examples labelled for this head's task. `vectors` is (batch, words, width)."""
        rows = [row for row, example in enumerate(examples) if self.task in example.tags]
        if not rows:
            return vectors.new_zeros(())
        choices = [np.array([self._choices[tag] for tag in examples[row].tags[self.task]]) for row in rows]
        allowed = nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, choices)), batch_first=True).to(vectors.device)
        present = allowed.any(2)
        emissions = self.output(vectors[rows, : allowed.shape[1]])
        if self.kind == "softmax":
            scores: Tensor = emissions[present].log_softmax(1)
            return -(scores + ~allowed[present] * _FORBIDDEN).logsumexp(1).sum()
        start, transitions = self.start + self.barred[0], self.transitions + self.barred[1:]
        return crf_loss(emissions, allowed, present, transitions, start, self.end)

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


def best_heads(
    heads: list[Head], encode: Callable[[list[list[str]]], Tensor], dev: dict[str, list[TaggedSentence]]
) -> tuple[Tensors, dict[str, Any]]:
    """The calibrated tensors of each task's best head on `dev`, and how each kind of head scored."""
    tensors: Tensors = {}
    choices = {}
    for task, vectors in _word_vectors_of(encode, dev).items():
        finished = {head.kind: _finished(head, vectors, dev[task]) for head in heads if head.task == task}
        scores = {kind: round(score, 4) for kind, (score, _) in finished.items()}
        kept = max(scores, key=scores.__getitem__)
        choices[task] = {"kept": kept, "dev_scores": scores}
        tensors |= finished[kept][1]
    return tensors, choices


def _word_vectors_of(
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


def _finished(head: Head, vectors: Array, dev: list[TaggedSentence]) -> tuple[float, Tensors]:
    """Its dev score, and its tensors scaled so that its confidences are calibrated."""
    tensors = head.tensors()
    weight, bias, chain = tensors.values()
    edges = edges_of([each.words for each in dev])
    lattice = Lattice(vectors @ weight + bias, edges, chain_for(head.task, head.labels, chain))
    score = main_score(head.task, dev, head.labels, lattice)
    temperature = fit_temperature(dev, head.labels, lattice)
    return score, {name: tensor / np.float32(temperature) for name, tensor in tensors.items()}
