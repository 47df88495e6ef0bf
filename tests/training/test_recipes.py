import gzip
import os
import random
from pathlib import Path

import numpy as np
import pytest

import tagwright
from recipes.__main__ import rebuild
from recipes.build import Build
from recipes.classical import rebuild_classical
from recipes.crf import rebuild_crf
from recipes.data.conventions import in_our_conventions
from recipes.data.raw_text import raw_sentences
from recipes.data.variations import as_command
from recipes.lemmas import rebuild_lemmas
from tagwright.io.corpus import TaggedSentence
from tagwright.models.catalogue import BUNDLED, find_bundled
from tagwright.models.classical.lexicon import Lexicon
from tagwright.models.folder import read_tensors
from tagwright.progress import no_progress
from tagwright.tagging.lemmas import LEMMAS_FILE, Lemmatizer
from tagwright.task import TASKS
from tagwright.training.neural.example import Example

TINY_ENCODER = str(Path(__file__).parents[1] / "stored" / "format-2" / "encoder")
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


@pytest.fixture
def build(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("TAGWRIGHT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TAGWRIGHT_CORPORA", os.environ["TAGWRIGHT_CORPORA"])  # so that it is put back
    shipped = {path: path.stat().st_mtime_ns for path in BUNDLED.rglob("*.*")}
    yield Build.for_trial(tmp_path / "trial", lambda title: no_progress)
    assert {path: path.stat().st_mtime_ns for path in BUNDLED.rglob("*.*")} == shipped


def test_text_that_is_reported_on_is_never_labelled(build, tmp_path):
    first, *_ = raw_sentences(build, "raw-wikinews")
    build.corpora._reported_text.add("".join(first))
    build.work = tmp_path / "again"
    assert first not in raw_sentences(build, "raw-wikinews")


def test_a_student_is_shipped_as_it_was_trained(build, monkeypatch):
    """A tiny encoder stands for all three. The runtime must give the scores that each network gave in torch."""
    from recipes.distillation import students
    from recipes.distillation.fitting import Network
    from recipes.distillation.text import Vocabulary, batches

    for name in ("export", "distillation.students"):
        monkeypatch.setattr(f"recipes.{name}.MINI_ENCODER", TINY_ENCODER)
        monkeypatch.setattr(f"recipes.{name}.BERT_ENCODER", TINY_ENCODER)
    monkeypatch.setattr("recipes.distillation.teachers.STATES", 8)
    monkeypatch.setattr(students, "_TEACHER_RATES", (1e-3,))
    made = {Vocabulary: [], Network: []}
    for kind, objects in made.items():
        monkeypatch.setattr(students, kind.__name__, lambda *given, k=kind, o=objects: o.append(k(*given)) or o[-1])
    students.rebuild_distil(build)

    (vocabulary,) = made[Vocabulary]
    for name, network in zip(("bilstm", "mini", "bert"), made[Network], strict=True):
        every = batches(vocabulary.text, vocabulary, network.body.pieces, 200, longest=60)
        batch = max(every, key=lambda each: len(each.ids) * len(each.types))
        owners = batch.owners.view(batch.ids.shape).tolist()
        sentences = [
            [vocabulary.words[batch.types[at]] for at in sorted({*row} - {len(batch.types)})] for row in owners
        ]
        tagger = tagwright.load(build.out / "en" / name, "upos")
        shipped = tagger.scorer.score(sentences).emissions * tagger.card.tasks["upos"].temperature
        trained = network(batch)["upos"].detach().cpu().numpy()
        assert np.abs(shipped - trained).mean() < 0.1 * trained.std(0).mean()
        assert tagger.trained_on([build.labelled["ud-en-ewt"][0].words, ["Not", "learnt"]]).tolist() == [True, False]
        assert {"raw-cfpb", "ud-en-ewt"} < {use.name for use in tagger.card.corpora}


def test_the_classical_models_and_the_lemmas_are_rebuilt(build):
    clusters = Lexicon.from_tensors(read_tensors(*find_bundled("memm", "ner", "en")))
    build.kept_lexicon("clusters-en", lambda: clusters)  # which spares three downloads
    for recipe in (rebuild_classical, rebuild_crf, rebuild_lemmas):
        recipe(build)
    families = ("baseline", "hmm", "memm", "crf")
    assert {path.parent.name for path in build.out.rglob("card.json")} == {f"{a}-{b}" for a in families for b in TASKS}
    assert tagwright.load(build.out / "en" / "crf-upos").tag_words([["the", "zorb", "."]])[0][::2] == ["DET", "PUNCT"]
    lemmatizer = Lemmatizer.model_validate_json(gzip.decompress((build.out / "en" / LEMMAS_FILE.name).read_bytes()))
    assert lemmatizer.lemma("geese", "NOUN") == "goose"


def test_the_models_of_other_languages_are_rebuilt(build, tmp_path):
    rebuild(["multilingual", "languages"], tmp_path, trial=True)
    others = {path.relative_to(BUNDLED) for path in BUNDLED.rglob("card.json") if path.parts[-3] != "en"}
    assert {path.relative_to(build.out) for path in build.out.rglob("card.json")} > others
