import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from tagwright.evals.measures.consistency import TagReader, illegal_steps
from tagwright.evals.measures.scoring import confusion_counts, per_tag_scores
from tagwright.io.corpus import TaggedSentence
from tagwright.task import TASKS
from tagwright.training.intervals import interval, paired_difference
from tagwright.training.metrics import calibration_error, measures


def taggings(tags):
    pair = st.tuples(st.sampled_from(tags), st.sampled_from(tags))
    sentences = st.lists(st.lists(pair, min_size=1, max_size=6), min_size=1, max_size=4)
    return sentences.map(lambda found: [[[each[side] for each in sentence] for sentence in found] for side in (0, 1)])


def overall(task, gold, predicted):
    return measures(task, [TaggedSentence(tags, tags) for tags in gold], predicted)


@given(taggings(["A", "B", "C"]))
def test_word_scores_agree_with_scikit_learn(pair):
    gold, predicted = ([tag for tags in side for tag in tags] for side in pair)
    assert overall("upos", *pair)["accuracy"] == pytest.approx(accuracy_score(gold, predicted))
    ours = per_tag_scores(confusion_counts("upos", *pair))
    theirs = precision_recall_fscore_support(gold, predicted, labels=list(ours), zero_division=0)
    assert np.array([list(each.model_dump().values()) for each in ours.values()]) == pytest.approx(np.array(theirs).T)


@given(taggings(["O", "B-A", "I-A", "B-B", "I-B"]))
def test_span_scores_agree_with_strict_seqeval(pair):
    gold, predicted = ([*side, ["B-A"]] for side in pair)
    theirs = classification_report(gold, predicted, mode="strict", scheme=IOB2, output_dict=True, zero_division=0)
    assert overall("ner", gold, predicted)["f1"] == pytest.approx(theirs["micro avg"]["f1-score"])
    for label, scores in per_tag_scores(confusion_counts("ner", gold, predicted)).items():
        assert list(scores.model_dump().values()) == pytest.approx(list(theirs[label].values()))


def test_calibration_error_weighs_each_bin():
    assert calibration_error([0.95, 0.95, 0.55, 0.55], [True, True, True, False]) == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("task", "label", "kind", "meaning"),
    [
        ("xpos", "JJ", "in_tagset", "JJ"),
        ("xpos", "ADJ", "other_tagset", "JJR"),
        ("xpos", "adjective", "spelt_out", "JJ"),
        ("upos", "NNS", "other_tagset", "NOUN"),
        ("ner", "Person", "spelt_out", "PER"),
        ("ner", "GPE", "other_tagset", "LOC"),
        ("upos", "BLORP", "invented", None),
    ],
)
def test_stray_tags_are_sorted_by_kind(task, label, kind, meaning):
    found, meanings = TagReader(task, list(TASKS[task].tagset.values())).read(label)
    assert found == kind
    assert meaning in meanings if meaning else not meanings


def test_illegal_steps():
    assert illegal_steps(["I-A", "I-A", "O", "I-A", "B-B", "I-A", ""]) == 3


def test_intervals_allow_for_errors_that_come_by_the_sentence():
    clustered, spread = np.array([[10, 10, 10]] * 90 + [[0, 10, 10]] * 10), np.array([[9, 10, 10]] * 100)
    assert interval(clustered) == pytest.approx((0.84, 0.96), abs=0.002)
    assert interval(spread) == pytest.approx((0.9, 0.9), abs=0.004)
    assert paired_difference(clustered, clustered) == pytest.approx((0, -0.003, 0.003))


def test_a_small_sample_with_no_mistake_still_leaves_doubt():
    assert interval(np.array([[2, 2, 2]] * 10)) == pytest.approx((0.85, 1))
    assert interval(np.array([[0, 2, 2]] * 10)) == pytest.approx((0, 0.15))
    assert interval(np.array([[9, 10, 10]])) == (0, 1)


@pytest.mark.parametrize("count", [6, 30])
def test_intervals_hold_the_truth_when_errors_come_by_the_document(count):
    generator = np.random.default_rng(0)
    documents = [str(number) for number in range(count) for _ in range(20)]
    by_document = by_sentence = 0
    for _ in range(300):
        right = generator.binomial(10, np.repeat(generator.beta(8, 2, count), 20))
        tallies = np.stack([right, np.full_like(right, 10), np.full_like(right, 10)], 1)
        low, high = interval(tallies, documents)
        by_document += low <= 0.8 <= high
        low, high = interval(tallies)
        by_sentence += low <= 0.8 <= high
    assert by_sentence / 300 < 0.7 < 0.9 < by_document / 300 < 0.98
