"""Matching the words that a model wrote to the words that it was given."""

import re
from difflib import SequenceMatcher

from tagwright.text.normalise import normalise

_SPELLINGS = {"``": '"', "''": '"', "-lrb-": "(", "-rrb-": ")"}
_BARE = re.compile(r"\w(?:.*\w)?", re.DOTALL)


def bare_edges(word: str) -> tuple[int, int]:
    """Where a word starts and ends without its outer punctuation and possessive, on which tokenisers differ."""
    bare = _BARE.search(word)
    if bare is None:
        return 0, len(word)
    return bare.start(), bare.end() - 2 * bare[0].endswith(("'s", "’s"))


def fold(word: str) -> str:
    """What stays the same when a model copies a word carelessly."""
    plain = "".join(normalise(word).casefold().split())
    return _SPELLINGS.get(plain, plain)


def align(words: list[str], written: list[str]) -> list[int | None]:
    """For each word, the written word that stands for it, or None. A dropped word shifts nothing."""
    # The rest of a reply this long is a model that repeats itself.
    ours, theirs = [fold(word) for word in words], [fold(word) for word in written[: 3 * len(words) + 50]]
    matches: list[int | None] = [None] * len(words)
    for kind, first, stop, their_first, their_stop in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if kind == "equal":
            matches[first:stop] = range(their_first, their_stop)
        elif kind == "replace":
            found = _regrouped(ours[first:stop], theirs[their_first:their_stop])
            matches[first:stop] = [None if index is None else their_first + index for index in found]
    return matches


def _regrouped(ours: list[str], theirs: list[str]) -> list[int | None]:
    """Within a stretch that differs: words merged or split match where they start together, misspelt ones in turn."""
    if "".join(ours) != "".join(theirs) and len(ours) == len(theirs):
        alike = (SequenceMatcher(None, a[:40], b[:40]).ratio() >= 0.6 for a, b in zip(ours, theirs, strict=True))
        return [index if close else None for index, close in enumerate(alike)]
    starts, position = {}, 0
    for index, word in enumerate(theirs):
        starts[position] = index
        position += len(word)
    joined, position = "".join(theirs), 0
    matches: list[int | None] = []
    for word in ours:
        at = joined.find(word, position)
        matches.append(starts.get(at))
        position = position if at < 0 else at + len(word)
    return matches
