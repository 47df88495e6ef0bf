"""A rough division of an English sentence into clauses, from its Universal tags."""

from itertools import pairwise
from typing import NamedTuple

from tagwright.search import cues

NOUNS = frozenset(("NOUN", "PROPN"))
VERBS = frozenset(("VERB", "AUX"))
_JOINS = (",", ":", "-", "(", "because", "so")
_MAY_OPEN = cues.CONTRASTS.union(_JOINS)
_SUBJECTS = frozenset((*NOUNS, "PRON"))
_LOOK_AHEAD = 10
_BRIEF_CLAUSE = 6


class Clause(NamedTuple):
    first: int
    stop: int
    scope: tuple[int, int]
    """The clause with those beside it that it depends on, as "the food is good" does on "if you like salt"."""


def split_clauses(words: list[str], tags: list[str]) -> list[Clause]:
    """`words` are in lower case."""
    extents = list(pairwise(_edges(words, tags)))
    if len(extents) == 1:
        return [Clause(*extents[0], extents[0])]
    framing = [not cues.FRAMES.isdisjoint(words[first:stop]) for first, stop in extents]
    # Whether each clause hangs together with the one before it.
    tied = [False]
    reaches_on = framing[0]
    for number, (first, stop) in enumerate(extents[1:], 1):
        opening = words[first : first + 2]
        reaches_on = reaches_on and cues.CONTRASTS.isdisjoint(opening)
        tied.append(reaches_on or _qualifies_the_last(words[first:stop], tags[first:stop]))
        reaches_on = reaches_on or framing[number]
    starts = [number for number, is_tied in enumerate(tied) if not is_tied]
    return [
        Clause(first, stop, (extents[low][0], extents[high - 1][1]))
        for low, high in pairwise([*starts, len(extents)])
        for first, stop in extents[low:high]
    ]


def _qualifies_the_last(words: list[str], tags: list[str]) -> bool:
    """Such as "if you like salt", "they said" or "but I don't"."""
    has_noun = not NOUNS.isdisjoint(tags)
    is_brief = len(words) <= _BRIEF_CLAUSE
    if "if" in words[:3] or "unless" in words[:3]:
        return True
    if not cues.FRAMES.isdisjoint(words):
        return is_brief or not has_noun
    return is_brief and not has_noun and not cues.NEGATIONS.isdisjoint(words)


def _edges(words: list[str], tags: list[str]) -> list[int]:
    """A clause ends at a contrast, and at a comma or "and" that has a verb before it and a new subject after."""
    edges = [0]
    complete = False
    for at in range(1, len(words)):
        complete = complete or tags[at - 1] in VERBS
        if words[at] not in _MAY_OPEN and tags[at] != "CCONJ":
            continue
        if words[at] in cues.CONTRASTS:
            opens = _is_contrast(words, tags, at)
        else:
            # "Great food, ..." needs no verb.
            if words[at] == "," and tags[at - 1] == "NOUN" and "ADJ" in tags[max(edges[-1], at - 3) : at]:
                complete = True
            opens = complete and (words[at] in _JOINS or tags[at] == "CCONJ") and _subject_follows(tags, at + 1)
            opens = opens and words[at + 1] not in ("which", "who")
        # ", but" is one edge.
        if opens and not (edges[-1] == at - 1 and tags[at - 1] == "PUNCT"):
            edges.append(at)
            complete = False
    return [*edges, len(words)]


def _is_contrast(words: list[str], tags: list[str], at: int) -> bool:
    if words[at] == "but" and words[at - 1] in cues.BEFORE_EXCEPTING_BUT:
        return _subject_follows(tags, at + 1)
    if words[at] in ("yet", "however", "though") and tags[at] == "ADV" and not _subject_follows(tags, at + 1):
        return False  # "not yet clean"
    # With no noun or subject after it, the rest is still about the same thing: "small but tasty", "good -- not".
    ahead = tags[at + 1 : at + 1 + _LOOK_AHEAD]
    after_adverbs = [tag for tag in ahead if tag not in ("ADV", "PART")]
    if tags[at - 1] == "ADJ" and after_adverbs[:1] == ["ADJ"] and not _subject_follows(tags, at + 1):
        return len(after_adverbs) > 1 and after_adverbs[1] in NOUNS
    return not _SUBJECTS.isdisjoint(ahead)


def _subject_follows(tags: list[str], at: int) -> bool:
    has_subject = False
    for tag in tags[at : at + _LOOK_AHEAD]:
        if tag in VERBS:
            return has_subject
        if tag == "PUNCT" and has_subject:
            return False
        has_subject = has_subject or tag in _SUBJECTS
    return False
