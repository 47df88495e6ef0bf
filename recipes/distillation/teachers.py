"""The teachers, which learn from people's labels and then label all the text."""

import torch
from torch import Tensor
from torch.nn import functional

from recipes.data.conventions import ENTITY_LABELS, MAIN_TYPES
from recipes.data.labelled import FINE_TYPES, GOLD, Named
from recipes.distillation.encoders import Encoder
from recipes.distillation.fitting import Network, fit
from recipes.distillation.text import DEVICE, Batch, Vocabulary, batches, on_device
from tagwright.progress import Progress
from tagwright.training.neural.example import Example

STATES = 128
_TIERS = 3
_LOSS_WEIGHTS = {"upos": 1.0, "xpos": 0.72, "ner": 1.2, **dict.fromkeys(FINE_TYPES, 0.48)}
_BATCH_PIECES, _LABELLING_PIECES = 3000, 40_000
_SENTENCES_SAMPLED = 8000


class Teachers:
    def __init__(self, vocabulary: Vocabulary, gold: list[Named], labels: dict[str, list[str]]) -> None:
        """The vocabulary's text opens with the sentences of `gold`."""
        self._vocabulary = vocabulary
        self._gold_text = vocabulary.text.take(torch.arange(len(gold), device=DEVICE))
        self._tiers = on_device([GOLD[corpus][1] for corpus, example in gold for _ in example.words])
        self._gold = {task: _codes([example for _, example in gold], task, labels[task]) for task in labels}
        self._sizes = {task: len(each) for task, each in labels.items()}
        self._count = 0
        self.targets = {
            name: torch.zeros(len(vocabulary.text.types), width, dtype=torch.half, device=DEVICE)
            for name, width in (self._sizes | {"states": STATES}).items()
        }
        """For each word: their mean probabilities by task, and the main directions of the first one's states."""

    def train(self, encoder: Encoder, rate: float, progress: Progress) -> Network:
        """It has an entity head for each tier, so that other corpora's conventions do not spoil ours."""
        sizes = {task: size for task, size in self._sizes.items() if task != "ner"}
        teacher = Network(encoder, sizes | {f"ner/{tier}": len(ENTITY_LABELS) for tier in range(_TIERS)})
        bits = 1 << torch.arange(len(ENTITY_LABELS), device=DEVICE)
        main_or_none = on_device([label[2:] in ("", *MAIN_TYPES) for label in ENTITY_LABELS]).bool()

        def loss_of(batch: Batch) -> Tensor:
            allowed = (self._gold["ner"][batch.rows, None] & bits) > 0
            # From a farther tier a head learns only the further types, which the home corpus does not mark.
            loose = allowed | (main_or_none & (allowed & main_or_none).any(1, keepdim=True))
            losses = []
            for head, scores in teacher(batch).items():
                task, _, tier = head.partition("/")
                if tier:
                    choices = torch.where(self._tiers[batch.rows, None] <= int(tier), allowed, loose)
                    gaps = -scores.log_softmax(1).masked_fill(~choices, -1e4).logsumexp(1) * allowed.any(1)
                else:
                    wanted = self._gold[task][batch.rows]
                    gaps = functional.cross_entropy(scores, wanted, ignore_index=-1, reduction="none")
                losses.append(_LOSS_WEIGHTS[task] * gaps.sum())
            return torch.stack(losses).sum() / _BATCH_PIECES

        work = list(batches(self._gold_text, self._vocabulary, encoder.pieces, _BATCH_PIECES, longest=160))
        rates = {encoder: rate, teacher.head: 10 * rate}
        groups = [{"params": list(part.parameters()), "lr": each} for part, each in rates.items()]
        fit(groups, loss_of, ((number / len(work), batch) for number, batch in enumerate(work)), progress)
        return teacher.eval().bfloat16() if DEVICE.type == "cuda" else teacher.eval()

    @torch.no_grad()
    def label(self, teacher: Network) -> None:
        """Its probabilities join the running mean."""
        self._count += 1
        text, reading = self._vocabulary.text, (self._vocabulary, teacher.body.pieces, _LABELLING_PIECES, 500)
        sample = text.take(torch.randperm(len(text.lengths), device=DEVICE)[:_SENTENCES_SAMPLED])
        if self._count == 1:
            mean, axes = _main_axes(torch.cat([_read(teacher, batch)[1] for batch in batches(sample, *reading)]))
        for batch in batches(text, *reading):
            probabilities, states = _read(teacher, batch)
            for task in self._sizes:
                so_far = self.targets[task][batch.rows].float()
                self.targets[task][batch.rows] = so_far.lerp(probabilities[task], 1 / self._count).half()
            if self._count == 1:
                self.targets["states"][batch.rows] = ((states - mean) @ axes).clamp(-8, 8).half()


def _codes(examples: list[Example], task: str, labels: list[str]) -> Tensor:
    """(words,): each tag's number, or -1. For entities, a bit for each label that the word may have."""
    tags = [tag for each in examples for tag in each.tags.get(task, [""] * len(each.words))]
    if task != "ner":
        numbers = {label: number for number, label in enumerate(labels)}
        return on_device([numbers.get(tag, -1) for tag in tags])
    bits = {
        tag: sum(1 << bit for bit, label in enumerate(labels) if tag == label or (label[2:] or label) in tag.split("|"))
        for tag in set(tags)
    }
    return on_device([bits[tag] for tag in tags])


def _read(teacher: Network, batch: Batch) -> tuple[dict[str, Tensor], Tensor]:
    """Its probabilities by task, and its states two thirds of the way up."""
    last, middle = teacher.body.states(batch, -1, 2 * teacher.body.model.config.num_hidden_layers // 3)
    found = {head: scores.softmax(1) for head, scores in teacher.by_head(teacher.head(last), 1).items()}
    found["ner"] = torch.stack([found[f"ner/{tier}"] for tier in range(_TIERS)]).mean(0)
    return found, middle.float()


def _main_axes(states: Tensor) -> tuple[Tensor, Tensor]:
    """The states' mean, and (width, STATES): their principal components, half whitened."""
    mean, spread = states.mean(0), states.std(0)
    _, strengths, axes = torch.pca_lowrank((states - mean) / spread, STATES, niter=4)
    axes = axes / strengths.sqrt() / spread[:, None]
    return mean, axes / ((states - mean) @ axes).std()
