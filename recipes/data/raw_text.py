"""The sentences that models label for other models: news, Wikipedia, reports, chat, mail and tweets."""

import json
import random
import sys
from bisect import bisect_left
from itertools import accumulate

from recipes.build import Build
from recipes.data.conventions import MAIN_TYPES
from recipes.data.variations import with_other_names
from tagwright.io.corpus.sources import locate, sources
from tagwright.io.files import read_lines
from tagwright.tagging.batches import batched
from tagwright.tagging.loading import load
from tagwright.tagging.segmenter import segment_many
from tagwright.training.neural.example import Example

# Their own labels are not used.
_AS_TEXT = ("fire-fin", "btc", "wnut17", "tweebank-ner", "litbank-names", "anatem", "few-nerd-partial", "re-docred")
RAW_CORPORA = (*sorted(name for name, source in sources().items() if source.task == "text"), *_AS_TEXT)
LONGEST = 70
_MOST_WORDS = {"raw-congress-press": 2_000_000, "raw-wikipedia-longtail": 6_500_000, "raw-wikipedia-general": 5_000_000}
_BATCH_CHARACTERS = 200_000


def raw_sentences(build: Build, corpus: str) -> list[list[str]]:
    """With a share of them again under other names, so that a student learns to read the context."""
    kept = build.kept(f"text/{corpus}.json", lambda: json.dumps(_sentences(build, corpus)).encode())
    return [list(map(sys.intern, words)) for words in json.loads(kept)]


def first_words(sentences: list[list[str]], words: int) -> list[list[str]]:
    return sentences[: bisect_left(list(accumulate(map(len, sentences))), words)]


def _sentences(build: Build, corpus: str) -> list[list[str]]:
    rng = random.Random(corpus)
    if corpus in _AS_TEXT:  # their ways of splitting words are unlike ours
        lines = [" ".join(sentence.words) for sentence in build.corpora.as_published(corpus, "train", "ner")]
        lines = [line.replace("@ ", "@").replace("# ", "#") for line in lines]
    else:
        lines = list(filter(str.strip, read_lines(locate(corpus, "train"))))
    rng.shuffle(lines)
    lines = lines[: len(first_words([line.split(" ") for line in lines], _MOST_WORDS.get(corpus, sys.maxsize)))]
    split = (sentences for batch in batched(lines, len, _BATCH_CHARACTERS) for sentences in segment_many(batch))
    distinct = dict.fromkeys(tuple(each.plain_words or each.words) for sentences in split for each in sentences)
    found = [words for words in map(list, distinct) if len(words) <= LONGEST and not build.corpora.is_reported(words)]
    sample = [words for words in found if rng.random() < (0.12 if "wikipedia" in corpus else 0.3)]
    for words, tags in zip(sample, load("crf", "ner").tag_words(sample), strict=True):
        if any(tag[2:] in MAIN_TYPES for tag in tags):
            found.append(with_other_names(Example(words, {"ner": tags}), build.names, rng).words)
    return found
