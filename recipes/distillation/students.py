"""The recipe `distil`: the teachers, and then the students, which learn from their mean probabilities."""

import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from recipes.build import SEED, Build, by_corpus
from recipes.data.conventions import ENTITY_LABELS
from recipes.data.labelled import FINE_TYPES, Named, gold_passes
from recipes.data.raw_text import RAW_CORPORA, raw_sentences
from recipes.data.variations import lone_name
from recipes.distillation import bilstm
from recipes.distillation.encoders import Bert, Encoder, Mini
from recipes.distillation.fitting import Network, fit
from recipes.distillation.teachers import Teachers
from recipes.distillation.text import Batch, Vocabulary, batches
from recipes.export import BERT_ENCODER, MINI_ENCODER
from recipes.shipping import ship_student
from tagwright.io.atomic import atomic_file
from tagwright.io.corpus import TaggedSentence
from tagwright.models.names import NameTable
from tagwright.progress import Progress

_TEACHER_ENCODER = "FacebookAI/roberta-large"
_TEACHER_RATES = (3e-5, 4e-5, 2.5e-5)
_LONE_NAMES = 60_000


@dataclass(frozen=True)
class Plan:
    rate: float
    batch_size: int
    seconds: float
    """Chosen for an H100."""
    losses: dict[str, float]
    """The weight of each head's loss."""


_PLANS = {
    "bilstm": Plan(4e-3, 16_000, 200, {"upos": 1, "xpos": 0.4, "ner": 4, "fine types": 0.15, "states": 0.3}),
    "mini": Plan(4e-4, 24_000, 300, {"upos": 1, "xpos": 0.6, "ner": 3, "fine types": 0.4, "states": 0.4}),
    "bert": Plan(8e-4, 16_000, 260, {"upos": 1, "xpos": 0.6, "ner": 3, "fine types": 0.1, "states": 0.1}),
}


def rebuild_distil(build: Build) -> None:
    """If the work folder has the students' weights, it only ships them."""
    rng = random.Random(SEED)
    gold = gold_passes(build.labelled, build.names, rng, build.scale)
    raw = {corpus: raw_sentences(build, corpus) for corpus in RAW_CORPORA}
    if not all((build.work / f"{name}.npz").exists() for name in _PLANS):
        lone_names = [lone_name(build.names, rng).words for _ in range(round(_LONE_NAMES * build.scale))]
        _distil(build, gold, [*lone_names, *chain.from_iterable(raw.values())])
    untagged = {corpus: [TaggedSentence(words, []) for words in sentences] for corpus, sentences in raw.items()}
    for name in _PLANS:
        ship_student(build, name, build.work / f"{name}.npz", by_corpus(gold), untagged)


def _distil(build: Build, gold: list[Named], raw: list[list[str]]) -> None:
    tags = [example.tags for examples in build.labelled.values() for example in examples]
    tasks = ("upos", "xpos", *FINE_TYPES)
    labels = {task: sorted({tag for each in tags for tag in each.get(task, ())}) for task in tasks}
    labels["ner"] = ENTITY_LABELS
    vocabulary = Vocabulary([example.words for _, example in gold] + raw, NameTable.of(build.names.codes))
    large = _TEACHER_ENCODER if build.scale == 1 else MINI_ENCODER
    teachers = Teachers(vocabulary, gold, labels)
    for rate in _TEACHER_RATES:
        teachers.label(teachers.train(Encoder(large, vocabulary, dropout=0.1), rate, build.new_bar("a teacher")))
    small = bilstm.BiLstm(vocabulary, Encoder(large, vocabulary))
    facts = {
        "bilstm": {"keys": small.keys, "alphabet": small.alphabet, "hidden": bilstm.HIDDEN, "layers": bilstm.LAYERS}
    }
    bodies = {"bilstm": small, "mini": Mini(MINI_ENCODER, vocabulary), "bert": Bert(BERT_ENCODER, vocabulary, rank=64)}
    for name, body in bodies.items():
        student = Network(body, {head: each.shape[1] for head, each in teachers.targets.items()})
        work = _work(vocabulary, body, teachers.targets["ner"], len(gold), _PLANS[name], build.scale)
        _train(student, teachers.targets, work, _PLANS[name], build.new_bar(name))
        with atomic_file(build.work / f"{name}.npz") as file:
            np.savez(file, **_arrays(student, {"labels": labels, **facts.get(name, {})}))


def _work(
    vocabulary: Vocabulary, body: Any, entities: Tensor, gold_sentences: int, plan: Plan, scale: float
) -> Iterator[tuple[float, Batch]]:
    """Batches until the time is up. A pass has only half of the raw sentences that name nothing."""
    is_name = (entities[:, ENTITY_LABELS.index("O")] < 0.5) & (entities.sum(1) > 0.5)
    chances = 0.5 + 0.5 * (vocabulary.text.sums(is_name) > 0)
    chances[:gold_sentences] = 1
    began = time.monotonic()
    while True:
        text = vocabulary.text.take((torch.rand_like(chances) < chances).nonzero()[:, 0])
        text = vocabulary.in_any_case(text, is_name[text.rows])
        for batch in batches(text, vocabulary, body.pieces, plan.batch_size, longest=128):
            yield min(1.0, (time.monotonic() - began) / (plan.seconds * scale)), batch
            if time.monotonic() - began >= plan.seconds * scale:
                return


def _train(
    student: Network, targets: dict[str, Tensor], work: Iterator[tuple[float, Batch]], plan: Plan, progress: Progress
) -> None:
    def loss_of(batch: Batch) -> Tensor:
        losses = []
        for head, scores in student(batch).items():
            wanted = targets[head][batch.rows].float()
            gaps = (scores - wanted).square().mean(1) if head == "states" else -wanted * scores.log_softmax(1)
            losses.append(plan.losses["fine types" if head in FINE_TYPES else head] * gaps.sum())
        return torch.stack(losses).sum() / plan.batch_size

    learning = {name: weight for name, weight in student.named_parameters() if weight.requires_grad}
    new = [learning.pop(name) for name in list(learning) if name.startswith("head") or name.endswith("traits")]
    tables = [learning.pop(name) for name in list(learning) if "word_embeddings" in name]
    groups: list[dict[str, Any]] = [
        {"params": list(learning.values()), "lr": plan.rate, "weight_decay": 0.02},
        {"params": new, "lr": max(plan.rate, 1e-3), "weight_decay": 0.0},
        {"params": tables, "lr": plan.rate / 2, "weight_decay": 0.0},
    ]
    fit(groups, loss_of, work, progress)


@torch.no_grad()
def _arrays(student: Network, facts: dict[str, Any]) -> dict[str, Any]:
    tensors = student.eval().body.saved()
    for part, whole in student.head.named_parameters():
        tensors |= {f"head.{head}.{part}": each for head, each in student.by_head(whole, 0).items()}
    arrays = {name: tensor.detach().half().cpu().numpy() for name, tensor in tensors.items()}
    return arrays | {"facts": np.frombuffer(json.dumps(facts).encode(), np.uint8)}
