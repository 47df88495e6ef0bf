"""One turn of the loop by which an agent adds entity types from examples: mark, apply, and ask what to mark next."""

from collections.abc import Iterable
from dataclasses import dataclass

from tagwright.document import Document, Sentence
from tagwright.spans import tags_to_spans
from tagwright.training.few_shot.lesson import Lesson, learn_marked, unsure_sentences
from tagwright.training.few_shot.marked import write_marked


@dataclass(frozen=True)
class Turn:
    lesson: Lesson
    tagged: list[str]
    """Every sentence, with the model's entities marked."""
    unsure: list[str]
    """Those to correct and add next."""


def learn_and_apply(marked: list[str], texts: Iterable[str], unsure_count: int = 3) -> Turn:
    lesson = learn_marked(marked)
    documents = lesson.tagger.tag_many(texts, confidence=True)
    pairs = [(document, sentence) for document in documents for sentence in document.sentences]
    tagged = [_marked(document, sentence) for document, sentence in pairs]
    words = [sentence.words for _, sentence in pairs]
    confidences = [sentence.confidences or [] for _, sentence in pairs]
    return Turn(lesson, tagged, [tagged[at] for at in unsure_sentences(lesson, words, confidences, unsure_count)])


def _marked(document: Document, sentence: Sentence) -> str:
    first = sentence.starts[0]
    marks = [
        (sentence.starts[span.start] - first, sentence.ends[span.end - 1] - first, span.label)
        for span in tags_to_spans(sentence.tags)
    ]
    return write_marked(document.text[first : sentence.ends[-1]], marks)
