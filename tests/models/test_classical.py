import math

import numpy as np
import pytest

from tagwright.decoding.lattice import Chain, Lattice
from tagwright.errors import TagwrightError
from tagwright.io.corpus import TaggedSentence
from tagwright.models.classical.lexicon import Lexicon
from tagwright.models.classical.linear import Crf, Memm
from tagwright.training.classical.likelihood import crf_gradient, memm_gradient
from tagwright.training.classical.linear import LinearSettings, train_linear
from tagwright.training.job import TrainingJob

TEXT = "They book rooms in New York, and Priya reads zorblish books."


@pytest.mark.parametrize("gradient_of", [lambda *arguments: crf_gradient(*arguments, 0.0), memm_gradient])
def test_gradients_match_finite_differences(gradient_of):
    rng = np.random.default_rng(0)
    emissions, chain, gold = rng.normal(size=(4, 3)), rng.normal(size=(4, 4)), np.array([0, 2, 2, 1])
    gradients = emissions.copy(), np.zeros_like(chain)
    gradient_of(gradients[0], gold, chain, gradients[1])
    for values, gradient in zip((emissions, chain), gradients, strict=True):
        for cell in np.ndindex(values.shape):
            losses = []
            for step in (1e-5, -2e-5):
                values[cell] += step
                losses.append(gradient_of(emissions.copy(), gold, chain, np.zeros_like(chain)))
            values[cell] += 1e-5
            assert gradient[cell] == pytest.approx((losses[0] - losses[1]) / 2e-5, abs=1e-6)


def test_the_crf_loss_is_the_lattices_negative_log_likelihood():
    rng = np.random.default_rng(1)
    emissions, chain, gold = rng.normal(size=(4, 3)), rng.normal(size=(4, 4)), np.array([1, 0, 2, 1])
    lattice = Lattice(emissions.copy(), np.array([0, 4]), Chain.from_matrix(chain))
    loss = crf_gradient(emissions, gold, chain, np.zeros_like(chain), 0.0)
    assert loss == pytest.approx(lattice.posterior()[1][0] - lattice.path_score(gold))


def test_label_bias_misleads_the_memm_and_not_the_crf():
    # Each state after the first has one way on, so a local softmax cannot let "o" undo the likelier start.
    rib, rob = TaggedSentence(list("rib"), ["R1", "I", "B1"]), TaggedSentence(list("rob"), ["R2", "O2", "B2"])
    stray = TaggedSentence(list("rob"), rib.tags)
    corpus = [rib] * 85 + [stray] * 5 + [rob] * 10
    found = {}
    for family in (Memm, Crf):
        settings = LinearSettings(["word[0]"], Lexicon.empty(), rate=0.5, sparsity=0.0, dropout=0.0)
        trained = train_linear(TrainingJob(task="xpos", train=corpus, dev=corpus), settings, local=family is Memm)
        model = family("xpos", trained.labels["xpos"], trained.settings, trained.tensors)
        found[family] = [model.labels[label] for label in model.score([rob.words]).best_path()]
    assert found == {Memm: rib.tags, Crf: rob.tags}


@pytest.mark.parametrize("task", ["upos", "ner"])
def test_a_memms_paths_are_probabilities_as_they_stand(load, task):
    partitions = load("memm", task).scorer.score([["Ask", "Omar"], [], ["Hi"], TEXT.split()]).posterior()[1]
    assert partitions == pytest.approx(0, abs=1e-4)


def test_the_hmm_reads_unknown_words_by_their_ending_and_case(load):
    words = ["Zorblat", "blorfed", "the", "snarkliest", "glorbs", "wugfully", "with", "Quixley", "."]
    assert load("hmm", "xpos").tag_words([words]) == [["NNP", "VBD", "DT", "JJS", "NNS", "RB", "IN", "NNP", "."]]


@pytest.mark.parametrize("task", ["upos", "xpos", "ner"])
@pytest.mark.parametrize("family", ["baseline", "hmm", "memm", "crf"])
def test_reasons_add_up_to_the_real_score_difference(load, family, task):
    tagger = load(family, task)
    for word in ("They", "book", "York", "zorblish", "."):
        found = tagger.explain(TEXT, word)
        lattice = tagger.lattice(found.words)
        best, rival = (
            lattice.path_score(np.array([tagger.labels.index(tag) for tag in tags]))
            for tags in (found.tags, found.rival_tags)
        )
        assert found.tags == tagger.tag(TEXT).sentences[0].tags
        assert found.rival_tags[found.index] != found.tags[found.index]
        assert sum(term.chosen - term.rival for term in found.terms) == pytest.approx(best - rival, abs=1e-3)


def test_reasons_are_readable(load):
    reasons = [term.about for term in load("crf").explain("I can book a flight.", "book").terms]
    assert 'at "book": the previous word is "can"' in reasons
    assert any(reason.startswith("AUX then VERB, not ") for reason in reasons)


def test_a_word_that_is_not_there_gets_the_words_that_are(load):
    with pytest.raises(TagwrightError, match="'ca'"):
        load("crf").explain("We can't go.", "can't")
    with pytest.raises(TagwrightError, match="occurs 1 time"):
        load("crf").explain("We can't go.", "go", 2)


def test_n_best_starts_with_the_best_path_and_has_true_probabilities(load):
    tagger = load("crf")
    paths = tagger.n_best(["Time", "flies"], 17 * 17)
    assert paths[0].tags == tagger.tag_words([["Time", "flies"]])[0]
    assert math.fsum(path.probability for path in paths) == pytest.approx(1)
