"""Types that are learnt from a few marked sentences, and the sentences that are most worth marking next."""

from tagwright.collection.tagging import Tagging
from tagwright.document import Document, Sentence
from tagwright.errors import TagwrightError
from tagwright.search.places import is_searchable, one_line
from tagwright.training.few_shot.lesson import learn_marked, unsure_sentences
from tagwright.training.few_shot.marked import write_marked

_UNSURE_SHOWN = 5
_MOST_CANDIDATES, _CANDIDATES_KEPT = 10_000, 100
# A longer sentence costs too much to mark, and to show.
_LONGEST_SENTENCE = 400


class Doubts:
    def __init__(self, examples: tuple[str, ...], lang: str) -> None:
        if lang != "en":
            raise TagwrightError(f"teach learns only English, and lang is {lang}. Leave out one of the two.")
        self.lesson = learn_marked(examples)
        tagger = self.lesson.tagger
        self.tagging = Tagging(tagger, tagger.chosen_types(None), confidence=True, examples=examples)
        self._candidates: list[tuple[str, Sentence]] = []

    def add(self, documents: list[Document]) -> None:
        for document in documents:
            for sentence in filter(is_searchable, document.sentences):
                if sentence.ends[-1] - sentence.starts[0] <= _LONGEST_SENTENCE:
                    self._candidates.append((document.text, sentence))
        if len(self._candidates) > _MOST_CANDIDATES:
            self._candidates = self._least_sure(_CANDIDATES_KEPT)

    def marked(self) -> list[str]:
        """Each with the model's guesses."""
        marked = []
        for text, sentence in self._least_sure(_UNSURE_SHOWN):
            origin = sentence.starts[0]
            guesses = self.lesson.tagger.entities(text, [sentence])
            marks = [(guess.start - origin, guess.end - origin, guess.label) for guess in guesses]
            marked.append(one_line(write_marked(text[origin : sentence.ends[-1]], marks)))
        return marked

    def _least_sure(self, count: int) -> list[tuple[str, Sentence]]:
        words = [sentence.words for _, sentence in self._candidates]
        confidences = [sentence.confidences or [] for _, sentence in self._candidates]
        return [self._candidates[number] for number in unsure_sentences(self.lesson, words, confidences, count)]
