"""An outside system's tags, read from a file and held to the same rules as any other system's."""

from itertools import pairwise
from pathlib import Path

from tagwright.errors import TagwrightError, brief
from tagwright.evals.dataset import Dataset, mapped_tags
from tagwright.io.corpus import TaggedSentence
from tagwright.io.corpus.sentence import to_iob2
from tagwright.spans import may_follow
from tagwright.tagging.corpus import read_corpus
from tagwright.task import task_named


def read_predictions(path: Path, dataset: Dataset) -> tuple[list[TaggedSentence], str | None]:
    """Its sentences, and a note if they had to be read in a scheme that has no illegal tags."""
    spec = dataset.spec
    sentences = read_corpus(path, spec.task, lang=spec.lang, tag_names=spec.tag_names, as_written=True)
    note = None
    if task_named(dataset.task).marks_spans:
        every_tagging = [sentence.tags for sentence in sentences]
        prefixes = {tag[:2] for tags in every_tagging for tag in tags}
        if prefixes & {"S-", "E-", "U-", "L-"}:
            every_tagging = list(map(_from_bioes, every_tagging))
        elif prefixes - {"O"} and not any(map(_opens_with_b, every_tagging)):
            every_tagging = list(map(to_iob2, every_tagging))
            note = "its entities do not start with B-, so its tags were read as IO or IOB1"
        for sentence, tags in zip(sentences, every_tagging, strict=True):
            sentence.tags = tags
    for sentence in sentences:
        sentence.tags = mapped_tags(sentence.tags, spec)
    return sentences, note


def tags_for_sample(path: Path, predicted: list[TaggedSentence], dataset: Dataset) -> list[list[str]]:
    """The file may cover the whole data or just the sample; sentences are found by their words."""
    if [each.words for each in predicted] == [each.words for each in dataset.everything]:
        return [predicted[index].tags for index in dataset.indices]
    by_words = {tuple(each.words): each.tags for each in predicted}
    for index, sentence in zip(dataset.indices, dataset.sentences, strict=True):
        if tuple(sentence.words) not in by_words:
            raise TagwrightError(
                f"{path} has no prediction for sentence {index + 1} of {dataset.name}, "
                f"{brief(' '.join(sentence.words))}. Tag the data's own words, split as they are there."
            )
    return [by_words[tuple(sentence.words)] for sentence in dataset.sentences]


def _opens_with_b(tags: list[str]) -> bool:
    """IOB1 has B- only between two entities of one type, so any other B- shows that a file is in IOB2."""
    return any(
        tag.startswith("B-") and not may_follow(before, f"I-{tag[2:]}") for before, tag in pairwise(["O", *tags])
    )


def _from_bioes(tags: list[str]) -> list[str]:
    """BIOES or BILOU as IOB2. An entity that lacks its start still lacks it."""
    prefixes = {"S-": "B-", "U-": "B-", "E-": "I-", "L-": "I-"}
    return [prefixes.get(tag[:2], tag[:2]) + tag[2:] for tag in tags]
