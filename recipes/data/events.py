"""Events that are named by their year, such as "2019 Canadian federal election". The open corpora mark hardly any."""

import gzip
import random

import regex

from recipes.data.conventions import ANY_TAG
from recipes.data.pools import OpenCorpora
from tagwright.io.corpus.sources import locate
from tagwright.spans import Span, spans_to_tags
from tagwright.tagging.segmenter import segment
from tagwright.training.neural.example import Example

DATED_EVENTS = "dated-events"
EVENTS_CORPUS = "raw-wikipedia-longtail"
_KINDS = "elections?|referendum|Olympics|Games|Championships?|Cup|Festival|earthquake|protests|summit"
_EVENT = regex.compile(
    r"(?<=\b[Tt]he )(?:1[89]|20)\d\d(?: \p{Lu}[\p{L}.]+){1,5}(?: \p{Ll}+al| state| parliamentary)?"
    rf" (?:{_KINDS})(?=[.,;]| \p{{Ll}})"
)
_LONGEST = 35
_MOST_OF_A_KIND = 70


def dated_events(corpora: OpenCorpora, rng: random.Random) -> list[Example]:
    """Sentences in which only such events, and the words next to them, are labelled."""
    with gzip.open(locate(EVENTS_CORPUS, "train"), "rt", encoding="utf-8") as lines:
        events = [event for line in lines if (event := _EVENT.search(line))]
    rng.shuffle(events)
    by_kind: dict[str, list[Example]] = {}
    for event in events:
        taken = by_kind.setdefault(event[0].split()[-1], [])
        if len(taken) >= _MOST_OF_A_KIND:
            continue
        for sentence in segment(event.string):
            inside = [at for at, start in enumerate(sentence.starts) if event.start() <= start < event.end()]
            if inside and len(sentence.words) <= _LONGEST and not corpora.is_reported(sentence.words):
                taken.append(Example(sentence.words, {"ner": _tags(len(sentence.words), inside[0], inside[-1] + 1)}))
    return [example for taken in by_kind.values() for example in taken]


def _tags(length: int, first: int, stop: int) -> list[str]:
    tags = spans_to_tags([Span(first, stop, "EVENT")], length)
    return [tag if first - 1 <= at <= stop else ANY_TAG for at, tag in enumerate(tags)]
