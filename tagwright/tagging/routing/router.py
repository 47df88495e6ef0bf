"""A tagger that has no weights of its own. Its rule chooses, for each sentence, the tagger that answers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Protocol

from tagwright.decoding.compiled import Array
from tagwright.document import Sentence
from tagwright.models.card import Card
from tagwright.models.catalogue import find_bundled
from tagwright.models.scorer import Scorer, one_encoder_pass
from tagwright.tagging.batches import word_batches
from tagwright.tagging.entities import Calibration, Labels
from tagwright.tagging.tagger import Prediction, Tagger

# A network's scores are kept for this many words, between choosing and tagging.
_BATCH_WORDS = 50_000


class Rule(Protocol):
    def segment(self, texts: Sequence[str]) -> list[list[Sentence]]: ...

    def choose(self, sentences: list[list[str]], languages: Sequence[str | None]) -> list[Tagger]:
        """A tagger for each sentence, whatever the other sentences are. `languages` are those that `segment` gave."""

    def members(self) -> list[Tagger]:
        """Those that English text can reach, the first being the usual one."""

    def escalates_to(self, tagger: Tagger) -> bool:
        """Whether this is the slowest, which gets only the sentences that all the others are unsure of."""


class Router(Tagger):
    def __init__(self, name: str, task: str, card: Card, rule: Rule, beam: int | None) -> None:
        self._describe(name, task, card, None, beam)
        self.rule = rule

    @cached_property
    def scorer(self) -> Scorer:  # type: ignore[override]
        return self.rule.members()[0].scorer

    def segment(self, texts: Sequence[str]) -> list[list[Sentence]]:
        return self.rule.segment(texts)

    def annotate(
        self, sentences: list[Sentence], confidence: bool = False, *, labels: Labels = None, lemmas: bool = False
    ) -> None:
        """Only English sentences get lemmas."""
        types = self.chosen_types(labels)
        first = 0
        for batch in word_batches([sentence.plain_words or sentence.words for sentence in sentences], _BATCH_WORDS):
            owners = sentences[first : first + len(batch)]
            first += len(batch)
            with one_encoder_pass():
                for member, numbers in self._routes(batch, [sentence.language for sentence in owners]).items():
                    part = [owners[number] for number in numbers]
                    with_lemmas = lemmas and member.lang == "en"
                    member.annotate(part, confidence, labels=_learnt_by(member, types), lemmas=with_lemmas)
                    if self.rule.escalates_to(member):
                        for sentence in part:
                            sentence.escalated = True

    def predict(
        self, sentences: Iterable[Sequence[str]], confidence: bool = False, *, labels: Labels = None
    ) -> Prediction:
        types = self.chosen_types(labels)
        given = list(sentences)
        tags: list[list[str]] = [[]] * len(given)
        confidences: list[list[float]] = [[]] * len(given)
        escalated = [False] * len(given)
        first = 0
        for batch in word_batches(given, _BATCH_WORDS):
            with one_encoder_pass():
                for member, numbers in self._routes(batch, [None] * len(batch)).items():
                    words = [batch[number] for number in numbers]
                    part = member.predict(words, confidence, labels=_learnt_by(member, types))
                    is_slowest = self.rule.escalates_to(member)
                    for place, number in enumerate(numbers):
                        tags[first + number] = part.tags[place]
                        escalated[first + number] = is_slowest or part.escalated[place]
                        if part.confidences:
                            confidences[first + number] = part.confidences[place]
            first += len(batch)
        return Prediction(tags, confidences if confidence else None, escalated)

    def decider(self, words: list[str], language: str | None = None) -> Tagger:
        return self.rule.choose([words], [language])[0].decider(words, language)

    def trained_on(self, sentences: list[list[str]]) -> Array | None:
        learnt = None
        for member in self.rule.members():
            own = member.trained_on(sentences)
            if own is None:
                return None
            learnt = own if learnt is None else learnt | own
        return learnt

    def _calibration(self, sentence: Sentence) -> Calibration | None:
        return _calibration_of(sentence.model, self.task, sentence.language or self.card.language)

    def _routes(self, sentences: list[list[str]], languages: Sequence[str | None]) -> dict[Tagger, list[int]]:
        numbers = defaultdict(list)
        for number, member in enumerate(self.rule.choose(sentences, languages)):
            numbers[member].append(number)
        return numbers


def _learnt_by(member: Tagger, types: Sequence[str]) -> Labels:
    """A model of another language may lack the further types."""
    return [name for name in types if name in member.entity_types] or None


@cache
def _calibration_of(model: str, task: str, lang: str) -> Calibration | None:
    """From the card alone, so that tags that were kept need no weights."""
    return find_bundled(model, task, lang)[1].tasks[task].entity_calibration
