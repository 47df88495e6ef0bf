"""What a sentence says of each of its nouns, found by rules over Universal tags.

A description must never say more than its sentence, or the opposite. So a subject gets its whole predicate, and an
adjective stands alone only in a clause known to be a plain statement. Anywhere else the clause is quoted.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from tagwright.document import Sentence
from tagwright.search import cues
from tagwright.search.clauses import NOUNS, VERBS, Clause, split_clauses
from tagwright.search.places import is_hyphen, spelling_of, whole_words
from tagwright.text.normalise import folded

# A longer clause is past what these rules can follow, and would cost time in the square of its length.
_MOST_WORDS = 80
_MODIFIERS = ("DET", "ADJ", "NUM", "ADV")
_RELATIVE = ("which", "that", "who")
_PERSONAL = ("i", "we", "you", "he", "she")
_POSSESSIVE = ("my", "our", "your", "his", "her", "its", "their", "'s", "'")
_LIST_MARKS = (",", "and", "but", "yet", "&")
_ADJECTIVE_LINKS = (*_LIST_MARKS, "-")
# With a letter for each word's tag, a pattern finds a run of them sooner than a loop does.
_LETTERS = defaultdict(lambda: ".", NOUN="n", PROPN="n", VERB="v", AUX="v", ADV="a", PART="a")
_NOUN_RUN = re.compile("n+")
_VERB_RUN = re.compile("a*(v)[av]*")


@dataclass(slots=True)
class NounMention:
    first: int
    stop: int
    """One past its last word; a compound such as "battery life" is one noun."""
    clause: Clause
    descriptions: list[str] = field(default_factory=list)
    """Such as "amazing", "not very bright" or "dies after two hours", in lower case."""
    quoted: bool = False
    """Whether its one description is its whole clause."""
    adjectives: list[str] = field(default_factory=list)
    """Those that stand before it, whether or not its clause asserts them."""
    predicate: tuple[int, int] | None = None
    """The words that its clause says of it, verb and all, if it is a subject."""


def nouns_in(text: str, sentence: Sentence) -> list[NounMention]:
    """`sentence` is one of `text`, with Universal tags."""
    letters = "".join(map(_LETTERS.__getitem__, sentence.tags))
    words = [(word if word.isascii() else folded(word)).lower() for word in sentence.plain_words or sentence.words]
    marks = words
    if "-" in words:
        marks = ["" if word == "-" and is_hyphen(text, sentence, at) else word for at, word in enumerate(words)]
    found: list[NounMention] = []
    topic: list[NounMention] = []
    reader = _ClauseReader(text, sentence, words, letters)
    for clause in split_clauses(marks, sentence.tags):
        nouns = [NounMention(*run.span(), clause) for run in _NOUN_RUN.finditer(letters, clause.first, clause.stop)]
        if nouns or topic:
            topic = reader.describe(clause, nouns, topic)
            found += nouns
    return found


class _ClauseReader:
    """Reads a sentence's clauses in turn."""

    def __init__(self, text: str, sentence: Sentence, words: list[str], letters: str) -> None:
        self._text = text
        self._sentence = sentence
        self._words = words
        self._tags = sentence.tags
        self._letters = letters
        self._quotes: dict[tuple[int, int], str] = {}

    def describe(self, clause: Clause, nouns: list[NounMention], topic: list[NounMention]) -> list[NounMention]:
        """`topic` is what "it" would mean as the clause opens. Gives what it would mean afterwards."""
        self._clause = clause
        self._first, self._stop, (first, stop) = clause
        if stop - first > _MOST_WORDS:
            self._quote(nouns)
            return []
        self._nouns = nouns
        self._ending_at = {noun.stop: noun for noun in nouns}
        self._plain_until = self._first_doubt(first, stop)
        subjects = self._give_predicates(topic)
        for noun in nouns:
            self._give_attributes(noun, self._plain_until == stop)
        return subjects or nouns[-1:] or topic

    def _first_doubt(self, first: int, stop: int) -> int:
        """The first word that may cast doubt on what stands around it or after it, or else `stop`."""
        while first < stop and (self._words[first] == "," or self._words[first] in cues.CONTRASTS):
            first += 1
        for at in range(first, stop):
            word, tag = self._words[at], self._tags[at]
            if tag in VERBS:
                # "I have had fresher fish" is about other fish.
                is_past_experience = word == "had" and not {"have", "'ve"}.isdisjoint(self._words[first:at][-2:])
                plain = (word in cues.FACTUAL_VERBS and not is_past_experience) or word in cues.JUDGING_VERBS
            elif tag == "ADV":
                # One before an adjective stays with it.
                plain = word in cues.PLAIN_ADVERBS or (self._tag(at + 1) == "ADJ" and word not in cues.DOUBTS)
            elif word in cues.CONTRASTS:
                plain = self._tag(at - 1) == "ADJ"
            else:
                plain = word not in cues.DOUBTS and word not in cues.FRAMES
            if not plain:
                return at
        return stop

    def _tag(self, at: int) -> str:
        return self._tags[at] if self._first <= at < self._stop else ""

    def _give_predicates(self, topic: list[NounMention]) -> list[NounMention]:
        """Gives the subjects of the last verb."""
        latest: list[NounMention] = []
        waiting: list[NounMention] = []  # a subject whose own verb comes after a relative clause
        for number, (start, verb) in enumerate(self._verbs()):
            subjects, relative = self._subjects(start, latest or topic, opens=number == 0)
            if waiting and not relative and self._tag(start - 1) != "CCONJ":
                subjects, waiting = waiting, []
            elif relative and number == 0:
                waiting = self._heads(self._antecedent(start)[0].stop)
            if subjects:
                self._give_predicate(subjects, start, verb)
                latest = subjects
        for noun in self._nouns:
            # "Service very slow", "found the room dirty"
            after = self._skip(noun.stop, ("ADV", "PART", "PUNCT"))
            if not noun.descriptions and self._tag(after) == "ADJ" and not self._precedes_noun(after):
                self._give_predicate([noun], noun.stop, None)
        return latest

    def _verbs(self) -> list[tuple[int, int]]:
        """For each group of verbs, where it starts with its adverbs, and its first verb."""
        groups = []
        for run in _VERB_RUN.finditer(self._letters, self._first, self._stop):
            start, verb, stop = run.start(), run.start(1), run.end()
            if "to" not in self._words[start:verb] and self._tag(start - 1) not in ("DET", "ADP"):
                groups.append((start, verb))
            # "The pasta we ordered was cold" has two groups in a row.
            for at in range(verb + 1, stop):
                if self._words[at] in cues.COPULAS:
                    groups.append((at, at))
        return groups

    def _subjects(self, start: int, topic: list[NounMention], opens: bool) -> tuple[list[NounMention], bool]:
        """Those of the verbs at `start`, and whether these verbs open a relative clause."""
        before = start - 1
        word = self._words[before] if self._tag(before) else ""
        if word in _RELATIVE or word in _PERSONAL:
            antecedent = self._antecedent(start)
            return (antecedent if word in _RELATIVE else []), bool(antecedent)
        if word in ("it", "they"):
            antecedent = self._antecedent(start)
            if antecedent and self._tag(before - 1) in NOUNS:
                return [], True  # "the soup they serve"
            return topic[-1:] if word == "it" else topic, False
        if opens and self._is_bare(start):
            return topic, False  # "..., but tasted of nothing"
        while self._tag(before) == "PUNCT" and opens:
            before -= 1
        return self._heads(before + 1), False

    def _is_bare(self, start: int) -> bool:
        first = self._first
        return first > 0 and all(tag in ("CCONJ", "PUNCT") for tag in self._tags[first:start])

    def _antecedent(self, start: int) -> list[NounMention]:
        at = start - 1
        while self._tag(at) in ("PRON", "SCONJ", "PUNCT"):
            at -= 1
        return [self._ending_at[at + 1]] if at + 1 in self._ending_at else []

    def _heads(self, stop: int) -> list[NounMention]:
        """The nouns that head the phrase ending at `stop`: "staff" in "the staff at the bar", and all of a list."""
        heads: list[NounMention] = []
        while noun := self._ending_at.get(stop):
            start = self._phrase_start(noun)
            link = self._tag(start - 1)
            if link == "ADP" and start - 1 in self._ending_at and self._words[start - 2] not in cues.DOUBTS:
                heads, stop = [], start - 1
            elif link == "ADP" and self._tag(start - 2) == "VERB" and start - 2 in self._ending_at:
                heads, stop = [], start - 2  # "the soup served at lunch"
            elif link == "CCONJ" or (link == "PUNCT" and heads and len(heads) < 8):
                heads.insert(0, noun)
                stop = start - 2 if self._tag(start - 2) == "PUNCT" else start - 1
            else:
                return [noun, *heads]
        return heads

    def _phrase_start(self, noun: NounMention) -> int:
        start = noun.first
        while start > self._first:
            word, tag = self._words[start - 1], self._tags[start - 1]
            is_owner = word in _POSSESSIVE or (tag in NOUNS and self._words[start] in _POSSESSIVE)
            links_adjectives = word in _ADJECTIVE_LINKS and self._tag(start - 2) == self._tags[start] == "ADJ"
            if not (tag in _MODIFIERS or is_owner or links_adjectives):
                break
            start -= 1
        return start

    def _skip(self, at: int, tags: tuple[str, ...]) -> int:
        while self._tag(at) in tags:
            at += 1
        return at

    def _precedes_noun(self, at: int) -> bool:
        return self._tag(self._skip(at, ("ADJ", "ADV", "CCONJ", "PUNCT"))) in NOUNS

    def _give_predicate(self, subjects: list[NounMention], start: int, verb: int | None) -> None:
        first, stop = self._clause.scope
        is_question = "?" in self._words[start : self._stop]
        if (first, stop) != self._clause[:2] or is_question or self._plain_until < start:
            self._quote(subjects)
            return
        descriptions = self._predicate(start, verb)
        for noun in subjects:
            if noun.clause != self._clause:
                noun.descriptions += descriptions
            elif not noun.quoted:
                # An earlier verb, as in "the soup served at lunch was cold", was not the main one.
                noun.descriptions = list(descriptions)
                noun.predicate = (start, self._stop)

    def _predicate(self, start: int, verb: int | None) -> list[str]:
        """All that follows, less a plain "is". Only a bare list of adjectives is divided."""
        start, stop = self._trimmed(start, self._stop)
        if verb == start and self._words[verb] in cues.COPULAS and start + 1 < stop:
            start += 1
        if self._is_adjective_list(start, stop):
            items = groupby(range(start, stop), lambda at: self._words[at] in _LIST_MARKS)
            runs = [list(run) for is_mark, run in items if not is_mark]
            return [self._slice(run[0], run[-1] + 1) for run in runs]
        said = self._slice(start, stop)
        if self._words[start] in ("n't", "nt"):
            return ["not" + said[len(self._sentence.words[start]) :]]
        return [said]

    def _is_adjective_list(self, start: int, stop: int) -> bool:
        for at in range(start, stop):
            word, tag = self._words[at], self._tags[at]
            is_mark = word in _LIST_MARKS and at > start and self._tags[at - 1] in ("ADJ", "PUNCT")
            is_adjective = tag == "ADJ" and word not in cues.DOUBTS
            if not (is_mark or is_adjective or (tag == "ADV" and word in cues.PLAIN_ADVERBS)):
                return False
        return self._tags[stop - 1] == "ADJ"

    def _give_attributes(self, noun: NounMention, plain: bool) -> None:
        """Its adjectives, and the verdict of a verb whose object it is."""
        start = self._phrase_start(noun)
        for at in range(start, noun.first):
            if self._tags[at] == "ADJ":
                noun.adjectives.append(self._with_adverbs(at))
            elif self._tags[at] in NOUNS:
                noun.adjectives.clear()  # in "the new phone's screen", the screen is not said to be new
        before = self._tag(start - 1)
        if self._nouns[0].first >= start and not noun.descriptions and self._is_cause_of_feeling(start):
            self._quote([noun])
        elif not plain:
            lead = self._words[max(self._first, start - 2) : noun.first]
            is_inverted = before == "AUX" and self._tag(noun.stop) in ("ADJ", "ADV", "VERB")
            if noun.adjectives or before == "VERB" or is_inverted or not cues.NEGATIONS.isdisjoint(lead):
                self._quote([noun])
        elif not noun.quoted:
            is_judged = before == "VERB" and self._words[start - 1] in cues.JUDGING_VERBS
            verdicts = [self._with_adverbs(start - 1)] if is_judged else []
            noun.descriptions[:0] = verdicts + noun.adjectives

    def _is_cause_of_feeling(self, start: int) -> bool:
        """As in "I am not happy with the battery", where the predicate has no earlier noun to go to."""
        return self._words[start - 1] in ("with", "by", "about") and self._tag(start - 2) in ("ADJ", "VERB")

    def _with_adverbs(self, at: int) -> str:
        start = at
        while self._tag(start - 1) == "ADV":
            start -= 1
        return self._slice(*whole_words(self._text, self._sentence, start, at + 1))

    def _quote(self, nouns: list[NounMention]) -> None:
        scope = self._clause.scope
        for noun in nouns:
            if scope not in self._quotes:
                self._quotes[scope] = self._slice(*self._trimmed(*scope))
            if noun.clause == self._clause:
                noun.descriptions = [self._quotes[scope]]
                noun.quoted = True
            elif self._quotes[scope] not in noun.descriptions[-1:]:
                noun.descriptions.append(self._quotes[scope])

    def _trimmed(self, start: int, stop: int) -> tuple[int, int]:
        """Without the conjunction and the marks that part it from its neighbours."""
        while stop - start > 1 and self._words[start] in (",", ";", ":", "-", "--", "—", "and", "but"):
            start += 1
        while stop - start > 1 and not self._words[stop - 1].strip(".,;:!…-—"):
            stop -= 1
        return start, stop

    def _slice(self, start: int, stop: int) -> str:
        return spelling_of(self._text, self._sentence, start, stop).lower()
