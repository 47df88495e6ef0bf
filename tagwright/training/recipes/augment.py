"""Altered copies of training sentences, so that a light model leans on context and not on case or memory."""

import random

from tagwright.io.corpus import TaggedSentence
from tagwright.spans import tags_to_spans

# Most people's names in new text are words that no corpus or cluster holds.
_MADE_UP_SHARE = 0.5


def lower_cased(sentences: list[TaggedSentence], share: float, rng: random.Random) -> list[TaggedSentence]:
    return [
        TaggedSentence([word.lower() for word in each.words], each.tags) for each in sentences if rng.random() < share
    ]


def with_other_names(sentences: list[TaggedSentence], share: float, rng: random.Random) -> list[TaggedSentence]:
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
                if label == "PER" and rng.random() < _MADE_UP_SHARE:
                    name = tuple(_spliced(word, rng.choice(rng.choice(names[label]))) for word in name)
                words[start:end], tags[start:end] = name, [f"B-{label}"] + [f"I-{label}"] * (len(name) - 1)
            copies.append(TaggedSentence(words, tags))
    return copies


def _spliced(word: str, other: str) -> str:
    return (
        word[: len(word) // 2] + other[len(other) // 2 :]
        if word.isalpha() and other.isalpha() and len(word) > 3
        else word
    )


def opened_before_a_name(sentences: list[TaggedSentence], share: float, rng: random.Random) -> list[TaggedSentence]:
    """Cut to start, with a capital, at the plain word before an entity. The corpora hold few commands and
    headlines, so a model would otherwise take any capitalised word before a name for a part of it."""
    copies = []
    for sentence in sentences:
        words, tags = sentence.words, sentence.tags
        starts = [span.start - 1 for span in tags_to_spans(tags) if span.start and tags[span.start - 1] == "O"]
        starts = [at for at in starts if words[at].islower() and len(words[at]) > 2 and words[at] not in ("the", "and")]
        if starts and rng.random() < share:
            at = rng.choice(starts)
            copies.append(TaggedSentence([words[at].capitalize(), *words[at + 1 :]], tags[at:]))
    return copies


def entity_copies(sentences: list[TaggedSentence], share: float, rng: random.Random) -> list[TaggedSentence]:
    renamed = with_other_names(sentences, share, rng)
    return renamed + opened_before_a_name(renamed, 0.4, rng)
