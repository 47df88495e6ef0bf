import pytest

from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.corpus import read_corpus
from tagwright.training.cross_validation import consecutive_folds, estimate_score, shortages
from tagwright.training.labels_file import labeller_of, write_labels
from tagwright.training.train import likely_language


def test_folds_are_runs_of_neighbours_and_keep_copies_together():
    sentences = [TaggedSentence([word], ["O"]) for word in "abcdefghiA"]
    assert consecutive_folds(sentences) == [[0, 9], [1, 2], [3, 4], [5, 6], [7, 8]]


def test_folds_keep_documents_whole():
    sentences = [TaggedSentence([str(number)], ["O"], f"d{number % 5}") for number in range(10)]
    assert consecutive_folds(sentences) == [[number, number + 5] for number in range(5)]


@pytest.mark.parametrize("sizes", [(50, 1, 1, 1, 1), (1, 1, 1, 1, 50), (1, 1, 50, 1, 1, 1), (9, 9)])
def test_no_fold_is_empty_however_uneven_the_documents(sizes):
    documents = [f"d{number}" for number, size in enumerate(sizes) for _ in range(size)]
    folds = consecutive_folds([TaggedSentence([str(at)], ["O"], document) for at, document in enumerate(documents)])
    assert (len(folds), all(folds)) == (5, True)
    assert [at for fold in folds for at in fold] == list(range(len(documents)))


def test_a_perfect_score_on_little_has_a_wide_interval():
    sentence = TaggedSentence(["aspirin"], ["B-DRUG"])
    few, many = (estimate_score("ner", [sentence] * count, [sentence.tags] * count) for count in (3, 300))
    assert (few.score, many.score) == (1, 1)
    assert few.low < 0.5 < 0.98 < many.low


def test_rare_and_absent_types_are_told_how_many_to_add():
    sentences = [TaggedSentence(["a"], ["B-COMMON"])] * 20 + [TaggedSentence(["b", "c"], ["B-RARE", "I-RARE"])]
    assert shortages(sentences, ["ABSENT"]) == [
        "ABSENT has 0 examples. Add at least 20 more.",
        "RARE has 1 example. Add at least 19 more.",
    ]


def test_model_labels_are_read_back_whole_and_corrections_are_never_replaced(tmp_path):
    sentences = [
        TaggedSentence(["#", '"', "word", "5", '"x"', "é/ü"], ["O", "O", "B-A", "I-A", "O", "B-B"]),
        TaggedSentence(["1", "=", ","], ["O", "B-A", "O"]),
    ]
    path = write_labels(tmp_path / "model", sentences, "some-llm")
    assert [(each.words, each.tags) for each in read_corpus(path, "ner")] == [(s.words, s.tags) for s in sentences]
    assert labeller_of(path) == "some-llm"
    assert write_labels(tmp_path / "model", sentences, "some-llm") == path
    path.write_text("corrected\tO\n")
    assert write_labels(tmp_path / "model", sentences, "some-llm").name == "model.labels-2.tsv"
    assert (path.read_text(), labeller_of(path)) == ("corrected\tO\n", None)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The committee met on Monday and agreed to the plan .", "en"),
        ("Der Ausschuss hat sich am Montag getroffen und dem Plan nicht zugestimmt .", "de"),
        ("собака лает", "und"),
    ],
)
def test_the_language_of_training_text_is_detected(text, language):
    assert likely_language([text.split()]) == language
