import gzip
import random

import pytest
import safetensors.numpy

import tagwright
from recipes.data.conventions import in_our_conventions
from recipes.data.pools import OpenCorpora
from recipes.data.raw_text import text_to_label
from recipes.data.variations import as_command
from tagwright.io.corpus import TaggedSentence
from tagwright.models.catalogue import BUNDLED
from tagwright.tagging.lemmas import LEMMAS_FILE, Lemmatizer
from tagwright.training.few_shot.base import GUESSER_FILE
from tagwright.training.neural.example import Example

FURTHER = "O|PRODUCT|EVENT|WORK|NORP"


@pytest.mark.parametrize(
    ("corpus_name", "text", "theirs", "ours"),
    [
        ("btc", "President Obama spoke", "B-PER I-PER O", "O B-PER O"),
        ("re-docred", "an American writer", "O B-LOC O", "O B-NORP O"),
        ("re-docred", "during World War", "O B-MISC I-MISC", "O B-EVENT I-EVENT"),
        ("re-docred", "wrote Dune", "O B-MISC", f"O {FURTHER}"),
        ("uner-en-ewt", "bought Windows today", "O O O", f"O {FURTHER} O"),
        ("few-nerd-partial", "Messi scored", "O O", "O|PER|ORG|LOC|PRODUCT|EVENT|WORK|NORP O"),
        ("fire-fin", "Acme reported revenue", "B-Company O B-FinancialEntity", "B-ORG O O"),
    ],
)
def test_a_corpus_teaches_only_what_it_marks(corpus_name, text, theirs, ours):
    assert in_our_conventions(TaggedSentence(text.split(), theirs.split()), corpus_name).tags == ours.split()


def test_a_command_is_cut_from_an_infinitive():
    example = Example("We want to check the logs".split(), {"xpos": "PRP VBP TO VB DT NNS".split()})
    assert as_command(example, random.Random(0)) == Example(["Check", "the", "logs"], {"xpos": ["VB", "DT", "NNS"]})


def test_text_that_is_reported_on_is_never_labelled(corpus):
    corpora = OpenCorpora(50)
    before = text_to_label(corpora, 500, 0)
    corpora._reported_text.add("".join(before[0][1]))
    assert before[0] not in text_to_label(corpora, 500, 0)


def test_every_recipe_runs_on_a_tiny_slice(corpus, cli, tmp_path, monkeypatch):
    shipped = {path: path.read_bytes() for path in BUNDLED.rglob("card.json")}
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "cache"))
    cli(
        "models",
        "rebuild",
        "bert",
        "mini",
        "classical",
        "languages",
        "multilingual",
        "bilstm",
        "cascade",
        "--trial",
        "--work",
        tmp_path,
    )
    rebuilt = tmp_path / "trial" / "models"
    assert {path.relative_to(rebuilt) for path in rebuilt.rglob("card.json")} == {
        path.relative_to(BUNDLED) for path in shipped
    }
    assert all(path.read_bytes() == card for path, card in shipped.items())
    for name in ("mini", "bilstm"):
        tagger = tagwright.load(rebuilt / "en" / name, "ner")
        assert tagger.entity_types == ["LOC", "ORG", "PER", "PRODUCT", "EVENT", "WORK", "NORP"]
        assert len(tagger.tag_words([["Anna", "left"]])[0]) == 2


def test_the_guesser_and_the_lemmas_are_rebuilt_on_a_tiny_slice(corpus, cli, tmp_path):
    shipped = {path: path.read_bytes() for path in (GUESSER_FILE, LEMMAS_FILE)}
    cli("models", "rebuild", "guesser", "lemmas", "--trial", "--work", tmp_path)
    rebuilt = tmp_path / "trial" / "models" / "en"
    assert (
        safetensors.numpy.load_file(rebuilt / GUESSER_FILE.name).keys()
        == safetensors.numpy.load_file(GUESSER_FILE).keys()
    )
    lemmatizer = Lemmatizer.model_validate_json(gzip.decompress((rebuilt / LEMMAS_FILE.name).read_bytes()))
    assert lemmatizer.lemma("geese", "NOUN") == "goose"
    assert all(path.read_bytes() == content for path, content in shipped.items())
