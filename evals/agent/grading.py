"""Whether an answer in free text says what it should, and nothing else. It is judged by its words, not by an LLM."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from tagwright.tagsets import ENTITY_TYPES, UPOS

# Words that frame an answer. Using one claims nothing.
FRAMING = frozenset(
    """
    a an the this that these those there here it its they them their i you s is are was were be been has have had do
    does and or but not no none of in on at to by for from with as about among across which who what only both all
    also each one two three four five once twice most more same other together
    answer question result results tool tools text passage sentence sentences file files folder document documents
    word words noun nouns verb verbs adjective adjectives name names entity entities person people organisation
    organisations organization organizations company companies place places location locations city country
    list following given provided based according found named mentioned used appear appears occur occurs count
    txt csv time times frequent common yes sure ok okay so however therefore thus additionally note respectively
    """.split()
) | {label.lower() for label in (*UPOS, *ENTITY_TYPES)}
_WORD = re.compile(r"[^\W_]+")
_DOT_IN_INITIALS = re.compile(r"(?<=\b\w)\.(?=\w\b)")
_SENTENCE_END = re.compile(r"(?<!\d)[.!?](?:\s|$)")
_LIST_SEPARATOR = re.compile(r"[,;:&\n]|\b(?:and|or)\b")


def words_of(text: str) -> list[str]:
    return _split(text.lower())


def _split(text: str) -> list[str]:
    return _WORD.findall(_DOT_IN_INITIALS.sub("", text))


@dataclass(frozen=True)
class Faults:
    missing: list[str] = field(default_factory=list)
    rivals: list[str] = field(default_factory=list)
    invented: list[str] = field(default_factory=list)

    def in_words(self) -> list[str]:
        """Empty for a right answer."""
        sentences = []
        if self.missing:
            sentences.append(f"It leaves out {_quoted(self.missing)}.")
        if self.rivals:
            sentences.append(f"It wrongly includes {_quoted(self.rivals)} from the text.")
        if self.invented:
            sentences.append(f"It invents {_quoted(self.invented)}, which the text does not have.")
        return sentences


@dataclass(frozen=True)
class AnswerKey:
    wanted: list[str]
    """The words or names that a right answer gives."""
    rivals: frozenset[str]
    """Words of the text, in lower case, that make an answer wrong."""
    asked: str
    sentences: list[str]
    """The text that the question is about."""
    ordinary_words: Container[str]
    """In lower case. One of these may start a sentence with a capital and not be taken for a name."""
    is_choice: bool = False
    """Whether the question lists the rivals, so that its own words can be wrong."""

    def faults(self, answer: str) -> Faults:
        answer = self._without_quotations(answer)
        said = dict.fromkeys(words_of(answer))
        wanted = {word for each in self.wanted for word in words_of(each)} - FRAMING
        harmless = wanted | FRAMING | {*words_of(self.asked)}
        in_text = {word for sentence in self.sentences for word in words_of(sentence)}
        rivals = self.rivals - (wanted if self.is_choice else harmless)
        claims = dict.fromkeys([*self._names(answer), *_listed_beside(wanted, answer, harmless)])
        return Faults(
            missing=[each for each in self.wanted if {*words_of(each)} & wanted - said.keys()],
            rivals=[word for word in said if word in rivals],
            invented=[word for word in claims if word.lower() not in harmless and word.lower() not in in_text],
        )

    def _without_quotations(self, answer: str) -> str:
        """Quoting a whole sentence of the text claims nothing."""
        said = {*_WORD.findall(answer.lower())}
        for sentence in (each for each in self.sentences if said.issuperset(_WORD.findall(each.lower()))):
            quotation = r"[\W_]+".join(map(re.escape, _WORD.findall(sentence)))
            answer = re.sub(rf"(?<![^\W_]){quotation}(?![^\W_])", " ", answer, flags=re.IGNORECASE)
        return answer

    def _names(self, answer: str) -> Iterator[str]:
        """The words that their capitals show to be names."""
        for sentence in _SENTENCE_END.split(answer):
            for line in sentence.splitlines():
                for number, word in enumerate(_plain_words(line)):
                    if not word.islower() and (number > 0 or word.lower() not in self.ordinary_words):
                        yield word


def _listed_beside(wanted: set[str], answer: str, harmless: set[str]) -> Iterator[str]:
    """Single words in a list that also holds a wanted one, as "unicorn" in "cat, dog and unicorn"."""
    for sentence in _SENTENCE_END.split(answer):
        items = [words for item in _LIST_SEPARATOR.split(sentence) if (words := _plain_words(item))]
        holds_wanted = [any(word.lower() in wanted for word in words) for words in items]
        for number, words in enumerate(items):
            content = [word for word in words if word.lower() not in harmless]
            neighbours = holds_wanted[max(0, number - 1) : number + 2]
            if content == words[-1:] and any(neighbours) and not holds_wanted[number]:
                yield content[0]


def _plain_words(text: str) -> list[str]:
    """Less counts, offsets and the numbers of a list."""
    return [word for word in _split(text) if word.isalpha()]


def _quoted(words: Iterable[str]) -> str:
    return ", ".join(f"“{word}”" for word in words)
