import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
import pytest

import tagwright

STORED = Path(__file__).parents[1] / "stored" / "format-1"
TEXT = "Anna Berg lives in Oslo."


def test_every_public_name_can_be_imported():
    assert [getattr(tagwright, name).__name__ for name in tagwright.__all__] == tagwright.__all__
    assert isinstance(tagwright.load("default"), tagwright.Tagger)


@pytest.mark.parametrize("model", ["default", "crf"])
def test_a_tagger_with_no_task_gives_tags_and_entities(load, model):
    document = load(model).tag(TEXT, confidence=True)
    assert document.sentences[0].tags[0] == "PROPN"
    assert document.entities == load(model, "ner").tag(TEXT, confidence=True).entities
    assert [entity["text"] for entity in load(model).tag(TEXT).to_dict()["entities"]] == ["Anna Berg", "Oslo"]
    assert load(model, "upos").tag(TEXT).entities == []


def test_a_model_that_has_no_entities_says_what_would():
    document = tagwright.load("default", lang="de").tag("Anna Berg wohnt in Oslo.")
    with pytest.warns(UserWarning, match=r"bert \(a download\) for upos and ner"):
        assert document.entities == []


@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_columns_empty_cells_give_empty_documents(load, dtype):
    column = pd.Series([TEXT, None, float("nan"), "nan", TEXT], dtype=dtype)
    documents = list(load("crf", "ner").tag_many(column))
    assert [each.text for each in documents] == [TEXT, "", "", "nan", TEXT]
    assert [len(each.sentences) for each in documents] == [1, 0, 0, 1, 1]
    with pytest.raises(tagwright.TagwrightError, match="42"):
        list(load("crf").tag_many([42]))


@pytest.mark.parametrize(
    "options",
    [{"model": "default", "task": "ner"}, {"model": "crf", "decoder": "greedy"}, {"model": "crf", "lang": "auto"}],
)
def test_a_tagger_is_pickled_by_reference(options):
    tagger = tagwright.load(**options)
    pickled = pickle.dumps(tagger)
    assert len(pickled) < 1000
    assert pickle.loads(pickled) is pickle.loads(pickled)
    assert pickle.loads(pickled).fingerprint == tagger.fingerprint
    assert pickle.loads(pickled).tag(TEXT) == tagger.tag(TEXT)


def test_a_folders_tagger_works_in_a_process_that_starts_elsewhere(tmp_path, monkeypatch):
    shutil.copytree(STORED / "hmm", tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    tagger = tagwright.load("mine")
    monkeypatch.chdir(STORED)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(tagger.tag_words, [TEXT.split()]).result() == tagger.tag_words([TEXT.split()])


def test_a_document_keeps_its_entities_through_a_pickle(load):
    document = pickle.loads(pickle.dumps(load("crf").tag(TEXT)))
    assert [entity.text for entity in document.entities] == ["Anna Berg", "Oslo"]


def test_a_tagger_explains(load):
    found = load("crf").explain("They book rooms.", "book")
    assert (found.model, found.tag, found.word) == ("crf", "VERB", "book")
    assert sum(term.chosen - term.rival for term in found.terms) == pytest.approx(found.margin, abs=1e-3)
