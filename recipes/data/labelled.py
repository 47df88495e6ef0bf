"""The corpora that people labelled, as examples for all three tasks and seven types of entity."""

import random
from bisect import bisect_left
from itertools import accumulate

from recipes.data.conventions import CONVENTIONS, in_our_conventions
from recipes.data.events import DATED_EVENTS, dated_events
from recipes.data.name_lists import NameLists
from recipes.data.pools import OpenCorpora
from recipes.data.variations import Variety, varied
from tagwright.io.corpus import TaggedSentence
from tagwright.training.neural.example import Example

# Corpora whose own fine types are also learnt, so that a student's states can tell apart more than our seven.
FINE_TYPES = ("few-nerd-partial", "multiconer2-en")
# A sentence, with the name of its corpus.
Named = tuple[str, Example]
# Each corpus's words in a pass, and its tier. Tier 0 is our convention, 1 is near it, and 2 is far.
GOLD = {
    "ud-en-ewt": (210_000, 0),
    DATED_EVENTS: (5000, 0),
    "gum-en-open": (80_000, 0),
    "crossner-ai": (14_000, 1),
    "crossner-literature": (18_000, 1),
    "crossner-music": (18_000, 1),
    "fire-fin": (45_000, 1),
    "wnut17": (35_000, 1),
    "tweebank-ner": (25_000, 1),
    "re-docred": (45_000, 2),
    "few-nerd-partial": (110_000, 2),
    "btc": (25_000, 2),
    "masc-ne": (25_000, 2),
    "multiconer2-en": (55_000, 2),
}
_UNVARIED = ("btc", "masc-ne", "multiconer2-en")
_VARIETY = Variety(renamed=0.12, lower_cased=0.1, commands=0.08, lone_names=0.01)
_PASSES = 5
_LONGEST = 100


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


def sample(examples: list[Example], words: float, rng: random.Random, names_first: float) -> list[Example]:
    """About that many words, or all. `names_first`, from 0 to 1, is how far sentences with a name are preferred."""

    def place(example: Example) -> float:
        return rng.random() - names_first * any(tag[:2] == "B-" for tags in example.tags.values() for tag in tags)

    shuffled = sorted(examples, key=place)
    return shuffled[: max(1, bisect_left(list(accumulate(len(example.words) for example in shuffled)), words))]


def gold_passes(pool: dict[str, list[Example]], names: NameLists, rng: random.Random, scale: float) -> list[Named]:
    """What the teachers learn from. Each pass holds other sentences and other variations."""
    passes = []
    for corpus in list(GOLD) * _PASSES:
        chosen = sample(pool[corpus], GOLD[corpus][0] * scale, rng, names_first=0.2)
        chosen = chosen if corpus in _UNVARIED else varied(chosen, names, _VARIETY, rng)
        passes += [(corpus, example) for example in chosen if 0 < len(example.words) <= _LONGEST]
    return passes
