"""The rule of `lang="auto"`: each text goes to the bundled model for its language."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import groupby

from tagwright.document import Sentence
from tagwright.tagging.segmenter import flag_all_but, segment
from tagwright.tagging.tagger import Tagger
from tagwright.text.detect import language_of

_FALLBACK = "en"


class ByLanguage:
    """Text in a language with no model goes to the English one, which flags it."""

    def __init__(self, load: Callable[[str], Tagger], languages: Collection[str]) -> None:
        """`load` gives the tagger for one of `languages`, and is called only when that language is met."""
        self._tagger = cache(load)
        self._languages = languages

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

    def choose(self, sentences: list[list[str]], languages: Sequence[str | None]) -> list[Tagger]:
        return [
            self._tagger(lang or self._language_of(" ".join(map(str, words))))
            for words, lang in zip(sentences, languages, strict=True)
        ]

    def members(self) -> list[Tagger]:
        return [self._tagger(_FALLBACK)]

    def escalates_to(self, tagger: Tagger) -> bool:
        return False

    def _language_of(self, text: str) -> str:
        lang = language_of(text, _FALLBACK)
        return lang if lang in self._languages else _FALLBACK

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
