"""`hf:ID`: any Hugging Face token-classification model, decoded on our lattice."""

from typing import Any

import numpy as np

from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.errors import TagwrightError
from tagwright.io.corpus.sentence import ENTITY_TAG
from tagwright.models.card import Card, TaskCard
from tagwright.models.encoders.engine import Engine, load_engine, source_identity
from tagwright.models.scorer import chain_for
from tagwright.tagsets import UPOS
from tagwright.text.normalise import normalise
from tagwright.text.scripts import scripts_in

# Tells a model that opens entities with I- (IOB1) from one that opens them with B-.
_PROBE = "Maria Lopez flew from Berlin to Paris for Siemens and the United Nations .".split()
# Where one output serves both B- and I-, this keeps a run of words one entity.
_OPENING_COST = 1e-3


class HubModel:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        own: list[str] = engine.facts["labels"]
        is_ner = "O" in own or any(map(ENTITY_TAG.fullmatch, own))
        self.task = "ner" if is_ner else "upos" if 2 * len(UPOS.keys() & own) > len(own) else "xpos"
        # (the model's labels, ours): what is added to each score as it stands for each; the best one counts.
        self._shares: Any
        self.labels, self._shares = self._as_iob2(own) if is_ner else (own, np.where(np.eye(len(own)), 0.0, -np.inf))
        self._chain = chain_for(self.task, self.labels)

    def _as_iob2(self, own: list[str]) -> tuple[list[str], Any]:
        marks = [
            ("O", "") if label == "O" else (label[0], label[2:]) if ENTITY_TAG.fullmatch(label) else ("I", label)
            for label in own
        ]
        labels = [
            "O",
            *(f"{prefix}-{kind}" for kind in dict.fromkeys(kind for _, kind in marks if kind) for prefix in "BI"),
        ]
        probed = {marks[label][0] for label in self._engine.word_outputs([_PROBE]).argmax(1)}
        shares = np.full((len(own), len(labels)), -np.inf)
        for row, (prefix, kind) in enumerate(marks):
            shares[row, labels.index(f"{'B' if prefix in 'BSU' else 'I'}-{kind}") if kind else 0] = 0.0
            if prefix == "I" and (probed - {"O"} == {"I"} or ("B", kind) not in marks):
                shares[row, labels.index(f"B-{kind}")] = -_OPENING_COST
        return labels, shares

    def score(self, sentences: list[list[str]]) -> Lattice:
        outputs = self._engine.word_outputs([[normalise(word) for word in words] for words in sentences])
        emissions = np.full((len(outputs), len(self.labels)), -np.inf, np.float32)
        for own, ours in zip(*np.nonzero(np.isfinite(self._shares)), strict=True):
            emissions[:, ours] = np.maximum(emissions[:, ours], outputs[:, own] + self._shares[own, ours])
        return Lattice(emissions, edges_of(sentences), self._chain)


def load_hub_model(name: str, lang: str) -> tuple[Card, HubModel]:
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
        scripts += ["Han"] * ("Han" in scripts_in(tokenizer.get_vocab(), 0.05))  # whose letters are its words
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
    model = HubModel(engine)
    tasks = {model.task: TaskCard(labels=model.labels)}
    return Card(family="hf", language=lang, tasks=tasks, scripts=engine.facts["scripts"]), model
