"""What a sentence says of each of its nouns, found by rules over Universal tags."""

from dataclasses import dataclass, field
from itertools import pairwise

from tagwright.text.normalise import normalise

_NOUNS = ("NOUN", "PROPN")
_NEGATIONS = {"not", "n't", "nt", "never", "no", "hardly", "barely", "neither", "nor"}
_CONTRASTS = set("but although though however yet while whereas except despite ; -- — ( )".split())
_LINKING = set(
    "is are was were be been being am 's 're seem seems seemed look looks looked feel feels felt "
    "taste tastes tasted smell smells smelled sound sounds sounded get gets got become becomes "
    "became stay stays stayed remain remains remained".split()
)
# Verbs that pass a verdict on their object, and on their subject.
_JUDGING = set(
    "love loves loved like likes liked enjoy enjoys enjoyed adore adored recommend recommends "
    "recommended hate hates hated dislike disliked avoid skip".split()
)
_JUDGED = set(
    "sucks sucked rocks rocked shines disappoints disappointed fails failed broke died stinks works worked".split()
)


@dataclass(slots=True)
class DescribedNoun:
    first: int
    stop: int
    """One past its last word; a compound such as "battery life" is one noun."""
    clause: tuple[int, int]
    descriptions: list[str] = field(default_factory=list)
    """Such as "amazing" or "not very bright", in lower case."""


def describe_nouns(words: list[str], tags: list[str]) -> list[DescribedNoun]:
    lower = [normalise(word).lower() for word in words]
    found: list[DescribedNoun] = []
    for first, stop in pairwise(_clause_edges(lower, tags)):
        clause = _Clause(lower, tags, first, stop, found[-1:])
        found += clause.nouns
        clause.attach()
    return found


def _clause_edges(words: list[str], tags: list[str]) -> list[int]:
    """A clause ends at a contrast, and at a comma or "and" that has a verb before it and a new subject after."""
    edges, has_verb = [0], False
    for at in range(1, len(words)):
        has_verb |= tags[at - 1] in ("VERB", "AUX")
        if words[at] in _CONTRASTS:
            # "small but tasty" stays together.
            opens = not (tags[at - 1] == "ADJ" and _predicate_only(words, tags, at + 1))
        else:
            has_verb |= tags[at - 1] == "NOUN" and "ADJ" in tags[max(edges[-1], at - 3) : at] and words[at] == ","
            opens = (
                has_verb
                and (words[at] in (",", ":", "-", "because", "so") or tags[at] == "CCONJ")
                and _subject_follows(tags, at + 1)
            )
        if opens:
            edges.append(at)
            has_verb = False
    return [*edges, len(words)]


def _predicate_only(words: list[str], tags: list[str], at: int) -> bool:
    while at < len(tags) and (tags[at] == "ADV" or words[at] in _NEGATIONS):
        at += 1
    return tags[at : at + 1] == ["ADJ"]


def _subject_follows(tags: list[str], at: int) -> bool:
    has_subject = False
    for tag in tags[at : at + 10]:
        if tag in ("VERB", "AUX") or (tag == "PUNCT" and has_subject):
            return has_subject and tag != "PUNCT"
        has_subject |= tag in (*_NOUNS, "PRON")
    return False


class _Clause:
    def __init__(self, words: list[str], tags: list[str], first: int, stop: int, earlier: list[DescribedNoun]) -> None:
        self._words, self._tags, self._first, self._stop, self._earlier = words, tags, first, stop, earlier
        self.nouns: list[DescribedNoun] = []
        for at in range(first, stop):
            if tags[at] in _NOUNS and self.nouns and self.nouns[-1].stop == at:
                self.nouns[-1].stop += 1
            elif tags[at] in _NOUNS:
                self.nouns.append(DescribedNoun(at, at + 1, (first, stop)))

    def attach(self) -> None:
        words, tags = self._words, self._tags
        starting = {noun.first: noun for noun in self.nouns}
        subjects: list[DescribedNoun] = []  # of the latest verb
        waiting: list[DescribedNoun] = []  # heads since that verb, which the next one may take as its subjects
        pending: list[str] = []  # adjectives and verdicts that wait for their noun
        linked, governed, at = False, False, self._first
        while at < self._stop:
            word, tag = words[at], tags[at]
            if noun := starting.get(at):
                noun.descriptions += pending
                if linked and not governed:  # "the pasta was a disaster"
                    self._give(subjects, [" ".join([*self._modifiers(at), *pending, *words[at : noun.stop]])])
                if not governed:
                    waiting = [*waiting, noun] if self._is_listed(waiting, at) else [noun]
                pending, linked, at = [], False, noun.stop - 1
            elif tag == "ADJ" or (tag == "VERB" and linked and word.endswith("ed") and word not in _LINKING):
                description = " ".join([*self._modifiers(at), word])
                if self._comes_before_noun(at):
                    pending.append(description)
                else:
                    self._give(subjects if linked or not waiting else waiting, [description])
            elif tag in ("VERB", "AUX"):
                subjects, waiting, governed = waiting or subjects, [], False
                linked = word in _LINKING
                verdict = [" ".join([*self._modifiers(at), word])]
                pending = verdict if word in _JUDGING else []
                if word in _JUDGED:
                    self._give(subjects, verdict)
            elif tag == "PRON" and tags[at + 1 : at + 2] in (["AUX"], ["VERB"], ["ADV"]):
                if word in ("which", "that", "who"):
                    waiting = [noun for noun in self.nouns if noun.stop <= at][-1:]
                else:
                    subjects, waiting = (
                        [],
                        (waiting or subjects or self._earlier) if word in ("it", "they") else [],
                    )
            elif tag == "ADP" or word == ",":
                governed = tag == "ADP"
            at += 1

    def _is_listed(self, heads: list[DescribedNoun], at: int) -> bool:
        between = self._tags[heads[-1].stop : at] if heads else ["X"]
        return set(between) <= {"CCONJ", "PUNCT", "DET", "ADJ", "PRON"} and between[0] in ("CCONJ", "PUNCT")

    def _comes_before_noun(self, at: int) -> bool:
        after = at + 1
        while after < min(self._stop, at + 8) and (
            self._tags[after] in ("ADJ", "ADV")
            or (self._tags[after] in ("CCONJ", "PUNCT") and self._tags[after + 1 : after + 2] == ["ADJ"])
        ):
            after += 1
        return after < self._stop and self._tags[after] in _NOUNS

    def _modifiers(self, at: int) -> list[str]:
        """The adverbs just before a word, and a negation that reaches it across verbs and articles."""
        words, tags, start = self._words, self._tags, at
        while (
            start > max(self._first, at - 3)
            and tags[start - 1] == "ADV"
            and words[start - 1] not in _NEGATIONS | _CONTRASTS
        ):
            start -= 1
        reach = start - 1
        while (
            reach > max(self._first, at - 6)
            and words[reach] not in _NEGATIONS
            and (
                tags[reach] in ("DET", "ADV", "AUX")
                or words[reach] in _LINKING
                or words[reach] == "or"
                or words[reach + 1] == "or"
            )
        ):
            reach -= 1
        negated = reach >= self._first and words[reach] in _NEGATIONS and words[reach + 1] != "only"
        return ["not"] * negated + [word for word in words[start:at] if word != "only"]

    @staticmethod
    def _give(nouns: list[DescribedNoun], descriptions: list[str]) -> None:
        for noun in nouns:
            noun.descriptions += descriptions
