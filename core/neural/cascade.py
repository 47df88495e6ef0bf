"""A light model tags everything, and the sentences that it is unsure of go to a heavy one."""

from collections.abc import Iterable, Sequence

from tagwright.card import Card
from tagwright.compiled import Array
from tagwright.lattice import Lattice
from tagwright.tagger import Prediction, Tagger


def doubt(confidences: list[float]) -> float:
    """The errors to expect, for each unit of the heavy model's work; a sentence costs it two pieces more."""
    return (len(confidences) - sum(confidences)) / (len(confidences) + 2)


class Cascade(Tagger):
    def __init__(self, name: str, card: Card, light: Tagger, heavy: Tagger, threshold: float) -> None:
        if light.labels != heavy.labels:
            raise ValueError("the two models of a cascade must have the same labels")
        super().__init__(name, light.task, card, light.scorer, None, None)
        self.light, self.heavy, self.threshold = light, heavy, threshold

    def predict(self, sentences: Iterable[Sequence[str]], confidence: bool = False) -> Prediction:
        sentences = list(sentences)
        first = self.light.predict(sentences, confidence=True)
        confidences = first.confidences or []
        escalated = [doubt(each) > self.threshold for each in confidences]
        unsure = [at for at, passed_on in enumerate(escalated) if passed_on]
        second = self.heavy.predict([sentences[at] for at in unsure], confidence)
        for place, at in enumerate(unsure):
            first.tags[at] = second.tags[place]
            if second.confidences:
                confidences[at] = second.confidences[place]
        return Prediction(first.tags, confidences if confidence else None, escalated)

    def lattice(self, words: Sequence[str]) -> Lattice:
        (confidences,) = self.light.predict([words], confidence=True).confidences or [[]]
        return (self.heavy if doubt(confidences) > self.threshold else self.light).lattice(words)

    def trained_on(self, sentences: list[list[str]]) -> Array | None:
        light, heavy = self.light.trained_on(sentences), self.heavy.trained_on(sentences)
        return None if light is None or heavy is None else light | heavy
