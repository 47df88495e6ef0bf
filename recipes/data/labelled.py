"""The corpora that people labelled, as examples for all three tasks and seven types of entity."""

import random
from collections.abc import Iterator

from recipes.data.conventions import CONVENTIONS, in_our_conventions
from recipes.data.events import DATED_EVENTS, dated_events
from recipes.data.pools import OpenCorpora
from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.tagger import batched
from tagwright.training.neural.example import Example

# Corpora whose own fine types `mini` also learns, so that its states can tell apart more than our seven.
FINE_TYPES = ("few-nerd-partial", "multiconer2-en")
# A sentence, with the name of its corpus.
Named = tuple[str, Example]
_LONGEST = 50
_RARE_TAGS = ("B-PRODUCT", "B-EVENT", "B-WORK")


def labelled_examples(corpora: OpenCorpora) -> dict[str, list[Example]]:
    """By corpus. ud-en-ewt's examples also have the entities of uner-en-ewt."""
    upos = corpora.gold("upos")
    xpos = corpora.gold("xpos")
    pool = {
        name: [
            Example(coarse.words, {"upos": coarse.tags, "xpos": fine.tags})
            for coarse, fine in zip(upos[name], xpos[name], strict=True)
        ]
        for name in upos
    }
    for name in dict.fromkeys([*CONVENTIONS, *FINE_TYPES]):
        pool[name] = [_entity_example(sentence, name) for sentence in _entity_sentences(corpora, name)]
    # The two English Web Treebank corpora differ in order and in a few words, so they are joined by text.
    entities = {tuple(example.words): example.tags for example in pool.pop("uner-en-ewt")}
    for example in pool["ud-en-ewt"]:
        example.tags |= entities.get(tuple(example.words), {})
    return pool | {DATED_EVENTS: dated_events(corpora, random.Random(0))}


def _entity_sentences(corpora: OpenCorpora, name: str) -> list[TaggedSentence]:
    sentences = corpora.as_published(name, "train", "ner")
    if name.startswith("crossner"):  # their train splits are tiny by design
        sentences = sentences + corpora.as_published(name, "dev", "ner")
    return sentences if name == "uner-en-ewt" else corpora.unreported(sentences)


def _entity_example(sentence: TaggedSentence, corpus: str) -> Example:
    tags = {"ner": in_our_conventions(sentence, corpus).tags} if corpus in CONVENTIONS else {}
    if corpus in FINE_TYPES:
        tags[corpus] = [tag[2:] or tag for tag in sentence.tags]
    return Example(sentence.words, tags)


class Sampler:
    """Hands out each corpus's sentences without repeats, those with names, and above all rare types, sooner."""

    def __init__(self, pool: dict[str, list[Example]], rng: random.Random, scale: float = 1.0) -> None:
        self._scale = scale
        self._waiting: dict[str, Iterator[Example]] = {}
        for name, examples in pool.items():
            short = [example for example in examples if len(example.words) <= _LONGEST]
            self._waiting[name] = iter(sorted(short, key=lambda example: -rng.random() - _worth(example)))

    def take(self, words: dict[str, int]) -> list[Named]:
        """About that many words of each corpus, or as many as are left."""
        taken: list[Named] = []
        for name, count in words.items():
            runs = batched(self._waiting[name], lambda example: len(example.words) - 1, round(count * self._scale))
            taken += [(name, example) for example in next(runs, [])]
        return taken


def _worth(example: Example) -> float:
    tags = example.tags.get("ner", [])
    has_name = any(tag.startswith("B-") for tag in tags)
    has_rare_type = any(tag in _RARE_TAGS for tag in tags)
    return 0.4 * has_name + 0.5 * has_rare_type
