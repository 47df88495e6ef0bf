"""Altered copies of training sentences, so that a light model leans on context and not on case or memory."""

import random

from tagwright.corpus import TaggedSentence
from tagwright.spans import tags_to_spans


def lower_cased(sentences: list[TaggedSentence], share: float, rng: random.Random) -> list[TaggedSentence]:
    return [
        TaggedSentence([word.lower() for word in each.words], each.tags)
        for each in sentences
        if rng.random() < share
    ]


def with_other_names(
    sentences: list[TaggedSentence], share: float, rng: random.Random
) -> list[TaggedSentence]:
    """Each entity gives way to another of its type, drawn evenly, so that rare names appear in many contexts."""
    distinct: dict[str, dict[tuple[str, ...], None]] = {}
    for sentence in sentences:
        for start, end, label in tags_to_spans(sentence.tags):
            if sentence.words[start][0].isupper():
                distinct.setdefault(label, {})[tuple(sentence.words[start:end])] = None
    names = {label: list(found) for label, found in distinct.items()}
    copies = []
    for sentence in sentences:
        if (spans := tags_to_spans(sentence.tags)) and rng.random() < share:
            words, tags = list(sentence.words), list(sentence.tags)
            for start, end, label in reversed(spans):
                name = rng.choice(names[label])
                words[start:end], tags[start:end] = name, [f"B-{label}"] + [f"I-{label}"] * (len(name) - 1)
            copies.append(TaggedSentence(words, tags))
    return copies
