import os
from types import SimpleNamespace

import numpy as np
import pytest

from tagwright.errors import TagwrightError
from tagwright.models.encoders.hub_model import HubModel, task_of


def tags_from(labels, asked=None):
    """Of a model whose output for the word "2" is its third label."""

    def word_outputs(sentences):
        chosen = [int(word) if word.isdigit() else 0 for words in sentences for word in words]
        return 9 * np.eye(len(labels))[chosen]

    task = task_of("toy", labels, asked)
    model = HubModel(SimpleNamespace(facts={"labels": labels}, word_outputs=word_outputs), task)
    return task, [model.labels[label] for label in model.score([["1", "2", "0"]]).best_path()]


@pytest.mark.parametrize(
    ("labels", "kind"),
    [("o b-per i-per", "PER"), ("O B_PER I_PER", "PER"), ("0 B-PER I-PER", "PER"), ("O B I", "ENTITY")],
)
def test_entity_labels_however_spelt(labels, kind):
    assert tags_from(labels.split()) == ("ner", [f"B-{kind}", f"I-{kind}", "O"])


@pytest.mark.parametrize(
    ("labels", "asked"),
    [("LABEL_0 LABEL_1 LABEL_2", None), ("LABEL_0 LABEL_1 LABEL_2", "upos"), ("B-VERB B-NOUN I-NOUN", None)],
)
def test_an_unclear_task_is_refused(labels, asked):
    with pytest.raises(TagwrightError, match="task"):
        tags_from(labels.split(), asked)


def test_prefixed_parts_of_speech_are_read_once_the_task_is_named():
    assert tags_from(["B-VERB", "B-NOUN", "I-NOUN"], "upos") == ("upos", ["NOUN", "NOUN", "VERB"])


def test_a_model_with_no_safetensors_is_not_sent_for_conversion(monkeypatch):
    hub = pytest.importorskip("tagwright.models.encoders.hub")
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    loader = SimpleNamespace(from_pretrained=lambda name, **options: os.environ.get("DISABLE_SAFETENSORS_CONVERSION"))
    assert hub.from_hub(loader, "toy") == "1"
