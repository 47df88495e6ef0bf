"""Much text names nothing. A CRF sets aside the sentences that surely hold no name, and the encoder reads the rest."""

from collections.abc import Iterable, Sequence

from tagwright.spans import spans_to_tags, tags_to_spans
from tagwright.tagging.entities import Labels
from tagwright.tagging.tagger import Prediction, Tagger


class Screened(Tagger):
    def __init__(self, main: Tagger, screen: Tagger, most_doubt: float, beam: int | None) -> None:
        """`most_doubt` is how many words of a sentence that is set aside the screen may expect to be in names."""
        super().__init__(main.name, main.task, main.card, main.scorer, main.folder, beam)
        self.main = main
        self.screen = screen
        self._most_doubt = most_doubt

    def predict(
        self, sentences: Iterable[Sequence[str]], confidence: bool = False, *, labels: Labels = None
    ) -> Prediction:
        sentences = list(sentences)
        first, nameless = self._screened(sentences)
        further = set(self.chosen_types(labels)) & set(self.card.tasks[self.task].on_request)
        # The screen knows nothing of the further types.
        wanted = [at for at in range(len(sentences)) if further or not nameless[at]]
        found = self.main.predict([sentences[at] for at in wanted], confidence, labels=labels)
        confidences = first.confidences or []
        for place, at in enumerate(wanted):
            tags = found.tags[place]
            if nameless[at]:  # asking for more types never changes the usual ones
                tags = spans_to_tags([span for span in tags_to_spans(tags) if span.label in further], len(tags))
            first.tags[at] = tags
            if found.confidences:
                confidences[at] = found.confidences[place]
        return Prediction(first.tags, confidences if confidence else None, first.escalated)

    def decider(self, words: Sequence[str]) -> Tagger:
        (is_nameless,) = self._screened([words])[1]
        return self.screen if is_nameless else self.main

    def _screened(self, sentences: list[Sequence[str]]) -> tuple[Prediction, list[bool]]:
        """The screen's tags, and whether it sets each sentence aside."""
        first = self.screen.predict(sentences, confidence=True)
        return first, [
            len(tags) - sum(confidences) < self._most_doubt and tags.count("O") == len(tags)
            for tags, confidences in zip(first.tags, first.confidences or (), strict=True)
        ]
