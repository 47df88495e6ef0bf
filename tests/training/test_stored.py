"""Models of each family that users can train, as format 2 wrote them. Those that need an encoder have a tiny one."""

import json
from itertools import compress
from pathlib import Path

import pytest

import tagwright

STORED = Path(__file__).parents[1] / "stored" / "format-2"
EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("family", ["baseline", "hmm", "memm", "crf", "few-shot", "bilstm", "bert"])
def test_a_model_of_format_2_tags_as_it_did(family, tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path))
    tagger = tagwright.load(STORED / family, encoder=STORED / "encoder" if family == "bert" else None)
    (sentence,) = tagger.tag(EXPECTED["text"], confidence=True).sentences
    assert tagger.card.format_version == 2
    # Encoders run in 8 bits, which processors round differently, so a near tie may go either way.
    is_clear = [confidence > 0.4 for confidence in EXPECTED[family]["confidences"]]
    assert list(compress(sentence.tags, is_clear)) == list(compress(EXPECTED[family]["tags"], is_clear))
    tolerance = 0.03 if family in ("few-shot", "bert") else 1e-3
    assert sentence.confidences == pytest.approx(EXPECTED[family]["confidences"], abs=tolerance)


@pytest.mark.parametrize("family", ["lora", "soft-prompt"])
def test_a_chat_model_of_format_2_answers_as_it_did(family, monkeypatch):
    from tagwright.prompts.llm.local import load_chat_model

    monkeypatch.chdir(STORED)  # where its base model is
    model, tokenizer = load_chat_model(str(STORED / family))
    asked = tokenizer(EXPECTED["text"], return_tensors="pt", return_token_type_ids=False).to(model.device)
    assert model(**asked).logits[0, -1, :8].tolist() == pytest.approx(EXPECTED[family]["logits"], abs=1e-4)


def test_a_few_shot_model_of_format_2_scores_unseen_words_as_it_did():
    emissions = tagwright.load(STORED / "few-shot").lattice(EXPECTED["few-shot"]["words"]).emissions
    assert emissions.ravel().tolist() == pytest.approx(EXPECTED["few-shot"]["emissions"], rel=0.03, abs=0.2)
