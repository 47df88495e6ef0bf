"""Training sentences as they come outside the corpora: with other names, in other cases and in other layouts."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from recipes.data.conventions import ANY_TAG, MAIN_TYPES
from recipes.data.name_lists import NameLists
from tagwright.spans import Span, spans_to_tags, tags_to_spans
from tagwright.task import TASKS
from tagwright.training.neural.example import Example

_NAME_TAGS = {"upos": "PROPN", "xpos": "NNP"}
_TITLES = "Mr. Mrs. Ms. Dr. Prof. Professor Judge Senator President Rev. Sir CEO Captain".split()
_SMALL_WORDS = set("a an the and or but of in on at to for as by 's n't".split())
_ARTICLES = ("a", "an", "the")
_LONGEST_HEADLINE = 16


def _names_in(example: Example) -> list[Span]:
    return [span for span in tags_to_spans(example.tags.get("ner", ())) if span.label in MAIN_TYPES]


def _spliced(example: Example, start: int, end: int, words: list[str], entity_tags: list[str]) -> Example:
    """With a name, or a part of one, in the place of `words[start:end]`."""
    tags = {}
    for task, old in example.tags.items():
        new = [_NAME_TAGS.get(task, ANY_TAG) if word.istitle() else ANY_TAG for word in words]
        tags[task] = old[:start] + new + old[end:]
    tags["ner"][start : start + len(words)] = entity_tags
    return Example(example.words[:start] + words + example.words[end:], tags)


def _only(example: Example, kept: list[int]) -> Example:
    tags = {task: [old[at] for at in kept] for task, old in example.tags.items()}
    return Example([example.words[at] for at in kept], tags)


def with_other_names(example: Example, names: NameLists, rng: random.Random) -> Example:
    for start, end, label in reversed(_names_in(example)):
        if rng.random() < 0.25:
            continue
        name = names.draw(label, end - start, rng)
        tags = spans_to_tags([Span(0, len(name), label)], len(name))
        follows_a_capital = start > 0 and example.words[start - 1][0].isupper()
        if label == "PER" and not follows_a_capital and rng.random() < 0.08:
            name, tags = [rng.choice(_TITLES), *name], ["O", *tags]
        example = _spliced(example, start, end, name, tags)
    return example


def lone_name(names: NameLists, rng: random.Random) -> Example:
    """As in a table's cell, a list or a signature."""
    label = rng.choice(MAIN_TYPES)
    name = names.draw(label, 1 if rng.random() < 0.25 else 2, rng)
    empty = Example([], {task: [] for task in TASKS})
    return _spliced(empty, 0, 0, name, spans_to_tags([Span(0, len(name), label)], len(name)))


def as_command(example: Example, rng: random.Random) -> Example | None:
    """From an infinitive to the sentence's end, which reads as an instruction. The treebanks hold few of those."""
    fine = example.tags.get("xpos", [])
    starts = [at for at in range(1, len(fine) - 2) if fine[at] == "VB" and fine[at - 1] in ("TO", "MD")]
    starts = [at for at in starts if example.words[at] not in ("be", "have") and len(fine) - at <= _LONGEST_HEADLINE]
    if not starts:
        return None
    stop = len(fine) - 1 if fine[-1] == "." and rng.random() < 0.5 else len(fine)
    command = _only(example, list(range(rng.choice(starts), stop)))
    command.words[0] = command.words[0].capitalize()
    return command


def _lower_case(example: Example) -> Example:
    """Models read a sentence in capitals as this too."""
    return replace(example, words=[word.lower() for word in example.words])


def _names_recased(example: Example, recase: Callable[[str], str]) -> Example:
    words = list(example.words)
    for start, end, _ in _names_in(example):
        words[start:end] = map(recase, words[start:end])
    return replace(example, words=words)


def headline_case(word: str) -> str:
    return word if word in _SMALL_WORDS else word[:1].upper() + word[1:]


def _headline(example: Example) -> Example:
    if len(example.words) > _LONGEST_HEADLINE:
        return example
    entities = example.tags.get("ner") or ["O"] * len(example.words)
    last = len(example.words) - 1
    kept = [
        at
        for at, word in enumerate(example.words)
        if not entities[at].startswith("O") or (word.lower() not in _ARTICLES and (at, word) != (last, "."))
    ]
    headline = _only(example, kept) if kept else example
    return replace(headline, words=list(map(headline_case, headline.words)))


def in_any_case(example: Example, rng: random.Random, lower_cased_share: float) -> Example:
    """Mostly unchanged."""
    chance = rng.random()
    if chance < lower_cased_share:
        return _lower_case(example)
    chance -= lower_cased_share
    if chance < 0.025:
        return _names_recased(example, str.upper)
    if chance < 0.05:
        return _names_recased(example, str.lower)
    return _headline(example) if chance < 0.12 else example


@dataclass(frozen=True)
class Variety:
    """The share of sentences that get each change."""

    renamed: float
    lower_cased: float
    commands: float
    lone_names: float


def varied(examples: list[Example], names: NameLists, variety: Variety, rng: random.Random) -> list[Example]:
    """Each sentence once, changed or not, and some commands and lone names besides."""
    changed = [with_other_names(each, names, rng) if rng.random() < variety.renamed else each for each in examples]
    changed += [lone_name(names, rng) for _ in range(int(len(examples) * variety.lone_names))]
    commands = [as_command(each, rng) for each in examples if rng.random() < variety.commands]
    changed += filter(None, commands)
    return [in_any_case(each, rng, variety.lower_cased) for each in changed]
