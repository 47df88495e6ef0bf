"""Training data and scores for the segmenter, from a treebank that keeps its raw text."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.tagger import Tagger
from tagwright.text.sentences import BREAK, JOINED, SPACE
from tagwright.text.words import split_words
from tagwright.training.metrics import f1


@dataclass(slots=True)
class Paragraph:
    text: str = ""
    sentences: list[tuple[int, int]] = field(default_factory=list)
    words: list[tuple[int, int, str]] = field(default_factory=list)  # start, end and tag


def as_written(sentence: TaggedSentence) -> TaggedSentence:
    """With each contraction as the one word that the segmenter finds, tagged as its first part."""
    words = sentence.words.copy()
    tags = sentence.tags.copy()
    for first, stop, written in reversed(sentence.contractions):
        words[first:stop] = [written]
        del tags[first + 1 : stop]
    return replace(sentence, words=words, tags=tags, contractions=())


def paragraphs_of(sentences: list[TaggedSentence]) -> list[Paragraph]:
    """Each paragraph's sentences with a space between them."""
    paragraphs: list[Paragraph] = []
    for sentence in sentences:
        if sentence.opens_paragraph or not paragraphs:
            paragraphs.append(Paragraph())
        paragraph = paragraphs[-1]
        start = position = len(paragraph.text)
        paragraph.text += f"{sentence.text or ' '.join(sentence.words)} "
        for word, tag in zip(sentence.words, sentence.tags, strict=True):
            position = max(position, paragraph.text.find(word, position)) + len(word)
            paragraph.words.append((position - len(word), position, tag))
        paragraph.sentences.append((start, len(paragraph.text) - 1))
    return paragraphs


def boundary_examples(sentences: list[TaggedSentence]) -> list[TaggedSentence]:
    """Each paragraph in our own words, tagged with what follows each."""
    examples = []
    for paragraph in paragraphs_of(sentences):
        words, offsets = split_words(paragraph.text)
        breaks = {end for _, end in paragraph.sentences}
        starts = set(offsets[:, 0].tolist())
        tags = [BREAK if end in breaks else JOINED if end in starts else SPACE for end in offsets[:, 1].tolist()]
        examples.append(TaggedSentence(words, tags))
    return examples


def raw_text_scores(tagger: Tagger, sentences: list[TaggedSentence]) -> dict[str, float]:
    """F1 of words, sentences and tagged words from raw paragraphs; an item is right only at its exact offsets."""
    paragraphs = paragraphs_of(sentences)
    totals = {name: np.zeros(3, int) for name in ("word_f1", "sentence_f1", "f1")}  # right, found and gold

    def count(name: str, ours: set[Any], gold: set[Any]) -> None:
        totals[name] += len(ours & gold), len(ours), len(gold)

    for paragraph, document in zip(paragraphs, tagger.tag_many(each.text for each in paragraphs), strict=True):
        found = {word for each in document.sentences for word in zip(each.starts, each.ends, each.tags, strict=True)}
        count("f1", found, set(paragraph.words))
        count("word_f1", {word[:2] for word in found}, {word[:2] for word in paragraph.words})
        count("sentence_f1", {(each.starts[0], each.ends[-1]) for each in document.sentences}, set(paragraph.sentences))
    return {name: f1(*counts.tolist()) for name, counts in totals.items()}


def in_paragraphs(sentences: list[TaggedSentence], size: int) -> list[TaggedSentence]:
    """With a paragraph opening at every `size`th sentence, and at no other."""
    return [replace(sentence, opens_paragraph=number % size == 0) for number, sentence in enumerate(sentences)]
