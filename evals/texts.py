"""A data set as the user wrote it: whole texts, with each word's place in them."""

from typing import NamedTuple

from tagwright.document import Sentence
from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.entities import spaced_sentence


class Text(NamedTuple):
    """A record of the file, or a sentence where the file has no records."""

    text: str
    indices: list[int]
    """Of its sentences in the file."""
    sentences: list[Sentence]
    """With their gold tags, and offsets in `text`."""


def texts_of(sentences: list[TaggedSentence]) -> list[Text]:
    texts: list[Text] = []
    for index, sentence in enumerate(sentences):
        if sentence.record is None:
            texts.append(_alone(index, sentence))
            continue
        placed = _placed(sentence, sentence.offsets)
        # The next record may have the same text, and then its offsets start again.
        if not texts or texts[-1].text != sentence.record or texts[-1].sentences[-1].ends[-1] > placed.starts[0]:
            texts.append(Text(sentence.record, [], []))
        texts[-1].indices.append(index)
        texts[-1].sentences.append(placed)
    return texts


def _alone(index: int, sentence: TaggedSentence) -> Text:
    """Words that the file gives no text for stand with spaces between."""
    if sentence.text and (offsets := _offsets_in(sentence.text, sentence)):
        return Text(sentence.text, [index], [_placed(sentence, offsets)])
    text, spaced = spaced_sentence(sentence.words)
    return Text(text, [index], [Sentence(sentence.words, sentence.tags, spaced.starts, spaced.ends)])


def _offsets_in(text: str, sentence: TaggedSentence) -> tuple[tuple[int, int], ...]:
    """Empty if the text does not spell the words. The words of "del" for de and el share its place."""
    contractions = {
        first: (last - first, form)
        for first, last, form in sentence.contractions
        if form != "".join(sentence.words[first:last])
    }
    offsets: list[tuple[int, int]] = []
    end = 0
    while len(offsets) < len(sentence.words):
        words, form = contractions.get(len(offsets), (1, sentence.words[len(offsets)]))
        start = text.find(form, end)
        if start < 0:
            return ()
        end = start + len(form)
        offsets += [(start, end)] * max(words, 1)
    return tuple(offsets[: len(sentence.words)])


def _placed(sentence: TaggedSentence, offsets: tuple[tuple[int, int], ...]) -> Sentence:
    return Sentence(sentence.words, sentence.tags, [start for start, _ in offsets], [end for _, end in offsets])
