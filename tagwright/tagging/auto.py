"""`lang="auto"`: each text goes to the bundled model for its language."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import groupby

from tagwright.decoding.lattice import Lattice
from tagwright.document import Sentence
from tagwright.tagging.entities import Labels
from tagwright.tagging.segmenter import flag_all_but, segment
from tagwright.tagging.tagger import Prediction, ScoredPath, Tagger
from tagwright.text.detect import language_of
from tagwright.text.languages import AUTO

_FALLBACK = "en"


class AutoTagger(Tagger):
    """Text in a language with no model goes to the English one, which flags it."""

    def __init__(self, name: str, load: Callable[[str], Tagger], languages: Collection[str]) -> None:
        """`load` gives the tagger for one of `languages`, and is called only when that language is met."""
        self._tagger = cache(load)
        self._languages = languages
        english = self._tagger(_FALLBACK)
        super().__init__(name, english.task, english.card, english.scorer, None, None)
        self.lang = AUTO

    def segment(self, texts: Sequence[str]) -> list[list[Sentence]]:
        split: list[list[Sentence]] = [[] for _ in texts]
        for lang, numbers in _grouped(map(self._language_of, texts)).items():
            tagger = self._tagger(lang)
            found = tagger.segment([texts[number] for number in numbers])
            if tagger.card.languages:  # it would read them all, but each sentence is to name its own
                flag_all_but(lang, found)
            for number, sentences in zip(numbers, found, strict=True):
                split[number] = self._rerouted(texts[number], sentences, lang)
        return split

    def annotate(
        self, sentences: list[Sentence], confidence: bool = False, *, labels: Labels = None, lemmas: bool = False
    ) -> None:
        """Only English sentences get lemmas."""
        for lang, numbers in _grouped(sentence.language or _FALLBACK for sentence in sentences).items():
            part = [sentences[number] for number in numbers]
            self._tagger(lang).annotate(part, confidence, labels=labels, lemmas=lemmas and lang == "en")

    def predict(
        self, sentences: Iterable[Sequence[str]], confidence: bool = False, *, labels: Labels = None
    ) -> Prediction:
        given = list(sentences)
        tags: list[list[str]] = [[] for _ in given]
        confidences: list[list[float]] = [[] for _ in given]
        escalated = [False] * len(given)
        for lang, numbers in _grouped(map(self._language_of_words, given)).items():
            part = self._tagger(lang).predict([given[number] for number in numbers], confidence, labels=labels)
            for place, number in enumerate(numbers):
                tags[number] = part.tags[place]
                escalated[number] = part.escalated[place]
                confidences[number] = part.confidences[place] if part.confidences else []
        return Prediction(tags, confidences if confidence else None, escalated)

    def tagger_for(self, sentence: Sentence) -> Tagger:
        return self._tagger(sentence.language or _FALLBACK)

    def lattice(self, words: Sequence[str]) -> Lattice:
        """Over the labels of the model for the words' language."""
        return self._tagger(self._language_of_words(words)).lattice(words)

    def n_best(self, words: Sequence[str], count: int = 5) -> list[ScoredPath]:
        return self._tagger(self._language_of_words(words)).n_best(words, count)

    def _language_of(self, text: str) -> str:
        lang = language_of(text, _FALLBACK)
        return lang if lang in self._languages else _FALLBACK

    def _language_of_words(self, words: Sequence[str]) -> str:
        return self._language_of(" ".join(map(str, words)))

    def _rerouted(self, text: str, sentences: list[Sentence], lang: str) -> list[Sentence]:
        """With each run of sentences in another language that has a model split again, by that language's rules."""
        routed = []
        for other, group in groupby(sentences, lambda sentence: sentence.other_language):
            run = list(group)
            if other is None or other not in self._languages:
                for sentence in run:
                    sentence.language = lang
                routed += run
                continue
            origin = run[0].starts[0]
            for sentence in segment(text[origin : run[-1].ends[-1]], other):
                sentence.starts = [origin + start for start in sentence.starts]
                sentence.ends = [origin + end for end in sentence.ends]
                sentence.language = other
                routed.append(sentence)
        return routed


def _grouped(languages: Iterable[str]) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for number, lang in enumerate(languages):
        numbers[lang].append(number)
    return numbers
