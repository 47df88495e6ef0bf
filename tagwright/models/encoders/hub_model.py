"""`hf:ID`: any Hugging Face token-classification model, decoded on our lattice."""

from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.errors import TagwrightError
from tagwright.io.corpus.sentence import (
    ENTITY_TAG,
    LOOSE_ENTITY_TAG,
    NUMBERED_TAG,
    are_prefixed_parts_of_speech,
    standard_spellings,
)
from tagwright.models.card import Card, TaskCard
from tagwright.models.encoders.engine import Engine, load_engine, source_identity
from tagwright.models.scorer import chain_for
from tagwright.tagsets import UPOS
from tagwright.task import task_named
from tagwright.text.normalise import normalise
from tagwright.text.scripts import scripts_in

# Tells a model that opens entities with I- (IOB1) from one that opens them with B-.
_PROBE = "Maria Lopez flew from Berlin to Paris for Siemens and the United Nations .".split()
# Where one output serves both B- and I-, this keeps a run of words one entity.
_OPENING_COST = 1e-3


def task_of(name: str, labels: list[str], asked: str | None) -> str:
    """What a model's labels say that it does. Where they do not say, it is the task that was asked for."""
    if all(map(NUMBERED_TAG.fullmatch, labels)):
        if asked == "xpos":  # which takes any tags
            return asked
        raise TagwrightError(
            f"The labels of {name} have no names, only numbers such as {labels[0]}, so its task is unclear. "
            "Name them in id2label in its config.json, or ask for the task xpos to get the numbers."
        )
    if are_prefixed_parts_of_speech(labels):
        if asked:
            return asked
        raise TagwrightError(
            f"{name} has labels such as {max(labels, key=len)}, which may be parts of speech or entities. "
            "Ask for the task upos, xpos or ner."
        )
    if 2 * sum(map(bool, map(LOOSE_ENTITY_TAG.fullmatch, labels))) > len(labels) or "O" in labels:
        return "ner"
    return "upos" if 2 * len(UPOS.keys() & labels) > len(labels) else "xpos"


class HubModel:
    def __init__(self, engine: Engine, task: str) -> None:
        self._engine = engine
        own: list[str] = engine.facts["labels"]
        # `_shares` is (the model's labels, ours): what is added to each score as it stands for each. The best counts.
        self.labels, self._shares = self._as_iob2(own) if task_named(task).marks_spans else _as_word_tags(own)
        self._chain = chain_for(task, self.labels)

    def _as_iob2(self, own: list[str]) -> tuple[list[str], Array]:
        spellings = standard_spellings(own)
        marks = [_prefix_and_type(spellings[label]) for label in own]
        types = dict.fromkeys(kind for _, kind in marks if kind)
        labels = ["O", *(f"{prefix}-{kind}" for kind in types for prefix in "BI")]
        probed = {marks[label][0] for label in self._engine.word_outputs([_PROBE]).argmax(1)}
        shares = np.full((len(own), len(labels)), -np.inf)
        for row, (prefix, kind) in enumerate(marks):
            ours = "O" if not kind else f"B-{kind}" if prefix in "BSU" else f"I-{kind}"
            shares[row, labels.index(ours)] = 0.0
            if prefix == "I" and (probed - {"O"} == {"I"} or ("B", kind) not in marks):
                shares[row, labels.index(f"B-{kind}")] = -_OPENING_COST
        return labels, shares

    def score(self, sentences: list[list[str]]) -> Lattice:
        outputs = self._engine.word_outputs([[normalise(word) for word in words] for words in sentences])
        emissions = np.full((len(outputs), len(self.labels)), -np.inf, np.float32)
        for own, ours in zip(*np.nonzero(np.isfinite(self._shares)), strict=True):
            emissions[:, ours] = np.maximum(emissions[:, ours], outputs[:, own] + self._shares[own, ours])
        return Lattice(emissions, edges_of(sentences), self._chain)


def _prefix_and_type(tag: str) -> tuple[str, str]:
    if tag == "O":
        return "O", ""
    return (tag[0], tag[2:]) if ENTITY_TAG.fullmatch(tag) else ("I", tag)


def _as_word_tags(own: list[str]) -> tuple[list[str], Array]:
    """B-NOUN and I-NOUN are both NOUN."""
    names = own
    if are_prefixed_parts_of_speech(own):
        names = [label[2:] if len(label) > 2 and LOOSE_ENTITY_TAG.fullmatch(label) else label for label in own]
    labels = list(dict.fromkeys(names))
    return labels, np.where(np.equal.outer(names, labels), 0.0, -np.inf)


def load_hub_model(name: str, lang: str, task: str | None = None) -> tuple[Card, HubModel]:
    def build() -> tuple[Any, Any, dict[str, Any]]:
        import torch
        from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

        from tagwright.models.encoders.export import PieceScores
        from tagwright.models.encoders.hub import from_hub, piece_settings

        # Any other model would load too, with a head of random weights.
        if not any(kind.endswith("ForTokenClassification") for kind in from_hub(AutoConfig, name).architectures or ()):
            raise TagwrightError(
                f"{name} is not a token-classification model. Choose one, such as hf:dslim/bert-base-NER, "
                f"or train this one with `tagwright train --family bert --encoder {name}`."
            )
        model = from_hub(AutoModelForTokenClassification, name, use_safetensors=True, dtype=torch.float32)
        tokenizer = from_hub(AutoTokenizer, name)
        labels = [model.config.id2label[number] for number in range(model.config.num_labels)]
        pieces = (piece.strip(" #") for piece in tokenizer.batch_decode([[number] for number in range(len(tokenizer))]))
        # A script that the vocabulary can only spell letter by letter is one that the model has hardly seen.
        scripts = scripts_in((piece for piece in pieces if len(piece) > 1), smallest_share=0.001)
        if "Han" in scripts_in(tokenizer.get_vocab(), 0.05):  # whose letters are its words
            scripts.append("Han")
        facts = {
            "pieces": piece_settings(model, tokenizer),
            "outputs": len(labels),
            "labels": labels,
            "scripts": scripts,
        }
        return PieceScores(model), tokenizer, facts

    if not name:
        raise TagwrightError("hf: needs a model's name, such as hf:dslim/bert-base-NER.")
    engine = load_engine(source_identity(name), build)
    own_task = task_of(name, engine.facts["labels"], task)
    model = HubModel(engine, own_task)
    tasks = {own_task: TaskCard(labels=model.labels)}
    settings = {"source": source_identity(name), "facts": engine.facts}
    return Card(family="hf", language=lang, tasks=tasks, scripts=engine.facts["scripts"], settings=settings), model
