"""The sentences that the teacher labels: news, reports, Wikipedia, mail, tweets and reviews, rich in unseen names."""

import gzip
import random
from collections.abc import Iterator

from recipes.data.pools import OpenCorpora
from tagwright.io.corpus.aspects import read_aspects
from tagwright.io.corpus.sources import locate
from tagwright.tagging.segmenter import segment_many
from tagwright.tagging.tagger import batched

# Each corpus's share of the words, in hundredths. Sampling by line would give little but Wikipedia.
_SHARES = {
    "raw-voa-gmb": 10,
    "raw-wikinews": 9,
    "raw-wikipedia-business": 13,
    "raw-wikipedia-longtail": 14,
    "raw-wikipedia-general": 9,
    "raw-congress-press": 5,
    "raw-earnings-calls": 4,
    "raw-annual-reports": 2,
    "raw-sec-contracts": 1,
    "raw-masc": 9,
    "fire-fin": 3,
    "btc": 7,
    "wnut17": 4,
    "tweebank-ner": 1,
    "mams-atsa": 4,
    "litbank-names": 2,
    "anatem": 3,
}
# These are there for their style, and most of their sentences name nothing.
_EVERYDAY = ("raw-masc", "btc", "wnut17", "tweebank-ner", "mams-atsa", "litbank-names", "anatem", "fire-fin")
_SHORTEST, _LONGEST = 2, 45
# A sentence is taken if this many of its words are names not yet seen, or else by chance.
_NEW_NAMES_SHARE, _CHANCE = 0.06, 0.15
_PARAGRAPHS_AT_ONCE = 200


def text_to_label(corpora: OpenCorpora, words: int, seed: int) -> list[tuple[str, list[str]]]:
    """Each sentence with its corpus. They are mixed evenly, so that asking for more words only adds to the end."""
    placed = []
    for name, share in _SHARES.items():
        rng = random.Random(f"{seed} {name}")
        goal = words * share / 100
        taken = 0
        for sentence in _chosen(_sentences(corpora, name, rng), name in _EVERYDAY, rng):
            if taken >= goal:
                break
            if not corpora.is_reported(sentence):
                placed.append((taken / share, name, sentence))
                taken += len(sentence)
    return [(name, sentence) for _, name, sentence in sorted(placed)]


def _sentences(corpora: OpenCorpora, name: str, rng: random.Random) -> Iterator[list[str]]:
    """In a random order."""
    if name.startswith("raw-"):
        with gzip.open(locate(name, "train"), "rt", encoding="utf-8") as lines:
            paragraphs = [line for line in lines if line.strip()]
    elif name == "mams-atsa":
        paragraphs = [review.text for review in read_aspects(locate(name, "train"))]
    else:  # their own ways of splitting words are unlike ours
        paragraphs = [" ".join(sentence.words) for sentence in corpora.as_published(name, "train", "ner")]
        paragraphs = [text.replace("@ ", "@").replace("# ", "#") for text in paragraphs]
    rng.shuffle(paragraphs)
    for batch in batched(paragraphs, lambda paragraph: 0, _PARAGRAPHS_AT_ONCE):
        for sentences in segment_many(batch):
            yield from (sentence.plain_words or sentence.words for sentence in sentences)


def _chosen(sentences: Iterator[list[str]], take_all: bool, rng: random.Random) -> Iterator[list[str]]:
    """A student learns most from names that it has not met, and the teacher is paid by the word."""
    seen_names: set[str] = set()
    seen_sentences: set[tuple[str, ...]] = set()
    for words in sentences:
        if not _SHORTEST <= len(words) <= _LONGEST or tuple(words) in seen_sentences:
            continue
        new_names = {word for word in words if word[0].isupper()} - seen_names
        if take_all or len(new_names) >= _NEW_NAMES_SHARE * len(words) or rng.random() < _CHANCE:
            seen_names |= new_names
            seen_sentences.add(tuple(words))
            yield words
