"""Whether a system keeps to the tag set that it was asked for, and how it strays."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

from tagwright.spans import may_follow
from tagwright.tagsets import COMMON_ENTITY_TYPES, UPOS, XPOS, XPOS_TO_UPOS, Tag
from tagwright.task import task_named

Kind = Literal["in_tagset", "other_tagset", "spelt_out", "invented"]
KINDS: tuple[Kind, ...] = ("in_tagset", "other_tagset", "spelt_out", "invented")

# Pairs of a Penn and a Universal tag that can name the same reading of a word.
_COMPATIBLE = {
    *XPOS_TO_UPOS.items(),
    *((verb, "AUX") for verb in XPOS if verb.startswith("VB")),
    ("IN", "SCONJ"),
    ("TO", "ADP"),
    ("DT", "PRON"),
    ("WDT", "DET"),
    ("RB", "PART"),
}
_OTHER_ENTITY_TYPES = set(
    "MISC GPE FAC NORP DATE TIME MONEY PERCENT EVENT PRODUCT LAW LANGUAGE WORK_OF_ART CARDINAL ORDINAL QUANTITY".split()
)
_NAMES = {
    name: tag
    for tag, names in {
        "ADP": "preposition, adposition, prep",
        "AUX": "auxiliary, auxiliary verb, modal",
        "CCONJ": "conjunction, conj",
        "DET": "article",
        "NOUN": "noun",
        "NUM": "number",
        "PUNCT": "punc, period, full stop",
        "PER": "person, people, name",
        "ORG": "organization, organisation, company",
        "LOC": "location, place, country, city",
    }.items()
    for name in names.split(", ")
}


def _plain(label: str) -> str:
    return re.sub(r"[\s_-]+", " ", label).strip(" .,;*\"'").lower()


class TagReader:
    """Says of a written label what kind it is, and which of the asked tags it may mean."""

    def __init__(self, task: str, asked: list[Tag]) -> None:
        self._asked = {tag.name for tag in asked}
        self._others = _OTHER_ENTITY_TYPES if task_named(task).marks_spans else {*UPOS, *XPOS}
        known = [*(() if task_named(task).marks_spans else (*XPOS.values(), *UPOS.values())), *asked]
        spellings = {_plain(text): tag.name for tag in known for text in (tag.meaning, tag.name)}
        self._spellings = {text: tag for text, tag in (_NAMES | spellings).items() if text}

    def read(self, label: str) -> tuple[Kind, set[str]]:
        if label in self._asked:
            return "in_tagset", {label}
        if label in self._others:
            return "other_tagset", self._counterparts(label)
        name = self._spellings.get(_plain(label), "")
        meanings = {name} if name in self._asked else self._counterparts(name)
        return ("spelt_out", meanings) if meanings else ("invented", set())

    def _counterparts(self, name: str) -> set[str]:
        paired = {other for pair in _COMPATIBLE if name in pair for other in pair}
        return {*paired, COMMON_ENTITY_TYPES.get(name, "")} & self._asked

    def mapped(self, task: str, tags: list[str], gold: list[str]) -> list[str]:
        """`tags` in the asked set. A coarser tag, such as NOUN for NNS, is right if the gold tag is one of its."""
        if task_named(task).marks_spans:
            return [tag[:2] + min(self.read(tag[2:])[1], default=tag[2:]) if tag[1:2] == "-" else tag for tag in tags]
        return [right if right in self.read(tag)[1] else tag for tag, right in zip(tags, gold, strict=True)]


def illegal_steps(tags: list[str]) -> int:
    return sum(not may_follow(before, tag or "O") for before, tag in pairwise(["O", *tags]))


def agreement(pairs: Iterable[tuple[list[str], list[str]]]) -> float | None:
    """The share of words that two taggings give the same tag; no tag agrees with nothing."""
    same = [bool(a) and a == b for first, second in pairs for a, b in zip(first, second, strict=True)]
    return sum(same) / len(same) if same else None
