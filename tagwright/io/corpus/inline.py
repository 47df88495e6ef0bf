"""A sentence on each line, as `tagwright tag` writes it: [Anna Berg](PER) left, or Anna/PROPN left/VERB."""

import re
from collections.abc import Iterator
from pathlib import Path

from tagwright.errors import brief
from tagwright.io.corpus.exports import GivenSpan, MarkedText
from tagwright.io.corpus.sentence import TaggedSentence
from tagwright.io.corpus.spans import Segmenter, tag_spans
from tagwright.io.files import fault
from tagwright.task import Task

_LABEL = r"\(([^\W\d][\w -]{0,60})\)"
_CONFIDENCE = r"\([01]\.\d\d\)"
# An entity's text may hold brackets of its own. Its confidence and its value may follow.
ENTITY = re.compile(rf"\[((?:[^\[\]]++|\[[^\[\]]*+\](?!\())+)\]{_LABEL}(?:{_CONFIDENCE})?(?:\{{[^{{}}]*\}})?")
_BROKEN_ENTITY = re.compile(r"\]\([A-Z_]{2,}\b(?![.:/])\)?")
_LANGUAGE = re.compile(r"\((?:[a-z]{2}|[^()]*: these tags are guesses)\) ")


def _sentence_lines(lines: list[str]) -> Iterator[tuple[int, str | None, str]]:
    """Each line's number, its document's name if one stands before a tab, and its sentence."""
    are_named = 2 * sum("\t" in line.strip() for line in lines) > sum(bool(line.strip()) for line in lines)
    for number, line in enumerate(lines, 1):
        title, text = line.split("\t", 1) if are_named and "\t" in line else ("", line)
        text = text[found.end() :] if (found := _LANGUAGE.match(text)) else text
        if text.strip():
            yield number, title.partition(" (")[0] or None, text.strip()


def read_marked(path: Path, lines: list[str], segment: Segmenter) -> list[TaggedSentence]:
    sentences = []
    for number, document, line in _sentence_lines(lines):
        text, *pieces = ENTITY.split(line)
        spans = []
        for words, label, following in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            spans.append(GivenSpan(len(text), len(text) + len(words), label.strip(), words))
            text += words + following
        try:
            if broken := _BROKEN_ENTITY.search(text):
                raise ValueError(f"{brief(broken[0])} closes no entity. Write [words](TYPE), never one inside another.")
            sentences += tag_spans(MarkedText(text, spans), document, segment).sentences
        except ValueError as error:
            raise fault(path, number, str(error)) from None
    return [sentence for sentence in sentences if sentence.words]


def is_slashed(line: str) -> bool:
    items = _LANGUAGE.sub("", line.strip().split("\t", 1)[-1], count=1).split()
    return "/" in items[0][1:] and "/" in items[-1][1:] and line.strip().count("\t") < 2


def read_slashed(path: Path, lines: list[str], task: Task) -> list[TaggedSentence]:
    sentences = []
    for number, document, line in _sentence_lines(lines):
        items = re.sub(rf"{_CONFIDENCE}(?!\S)", "", line).split()
        pairs = [item.rpartition("/")[::2] for item in items]
        with_lemmas = [re.fullmatch(r"(.+?)/([^a-z/]+)/.+", item) for item in items]
        if all(found and found[2] in task.tagset for found in with_lemmas):
            pairs = [(found[1], found[2]) for found in with_lemmas if found]
        for item, (word, tag) in zip(items, pairs, strict=True):
            if not word or not tag:
                raise fault(path, number, f"{brief(item)} is not word/TAG. Give it a word and a tag.")
        sentences.append(TaggedSentence([word for word, _ in pairs], [tag for _, tag in pairs], document))
    return sentences
