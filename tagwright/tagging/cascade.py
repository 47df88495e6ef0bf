"""A light model tags everything, and the sentences that it is unsure of go to a heavy one."""

from collections.abc import Iterable, Sequence

from tagwright.decoding.compiled import Array
from tagwright.models.card import Card
from tagwright.tagging.entities import Labels
from tagwright.tagging.tagger import Prediction, Tagger

# Where the second opinion differs, the light model is wrong about this often beyond what its confidence says.
_DISAGREEMENT = 0.5


def doubts(light: Tagger, second: Tagger, sentences: Sequence[Sequence[str]]) -> tuple[Prediction, list[float]]:
    """The light model's tags, and for each sentence the errors to expect for each unit of the heavy model's work."""
    first = light.predict(sentences, confidence=True)
    errors = [
        len(tags) - sum(confidences) + _DISAGREEMENT * sum(map(str.__ne__, tags, others))
        for tags, confidences, others in zip(
            first.tags, first.confidences or (), second.tag_words(sentences), strict=True
        )
    ]
    # A sentence costs the heavy model two pieces more than its words.
    return first, [count / (len(words) + 2) for count, words in zip(errors, sentences, strict=True)]


class Cascade(Tagger):
    def __init__(self, name: str, card: Card, light: Tagger, second: Tagger, heavy: Tagger, threshold: float) -> None:
        if light.labels != heavy.labels:
            raise ValueError("the models of a cascade must have the same labels")
        super().__init__(name, light.task, card, light.scorer, None, None)
        self.light = light
        self.second = second
        self.heavy = heavy
        self.threshold = threshold

    def predict(
        self, sentences: Iterable[Sequence[str]], confidence: bool = False, *, labels: Labels = None
    ) -> Prediction:
        sentences = list(sentences)
        first, doubted = doubts(self.light, self.second, sentences)
        if set(self.chosen_types(labels)) & set(self.card.tasks[self.task].on_request):
            # Which sentences are passed on must not depend on the types asked for.
            first = self.light.predict(sentences, confidence=True, labels=labels)
        confidences = first.confidences or []
        escalated = [doubt > self.threshold for doubt in doubted]
        unsure = [at for at, passed_on in enumerate(escalated) if passed_on]
        better = self.heavy.predict([sentences[at] for at in unsure], confidence, labels=labels)
        for place, at in enumerate(unsure):
            first.tags[at] = better.tags[place]
            if better.confidences:
                confidences[at] = better.confidences[place]
        return Prediction(first.tags, confidences if confidence else None, escalated)

    def decider(self, words: Sequence[str]) -> Tagger:
        (doubt,) = doubts(self.light, self.second, [words])[1]
        return self.heavy if doubt > self.threshold else self.light.decider(words)

    def trained_on(self, sentences: list[list[str]]) -> Array | None:
        light, heavy = self.light.trained_on(sentences), self.heavy.trained_on(sentences)
        return None if light is None or heavy is None else light | heavy
