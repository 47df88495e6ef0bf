"""Tagging each distinct sentence of a run once. Logs, mail threads and templates are full of repeats."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

from tagwright.document import Sentence

_MOST_WORDS = 300_000
_WORDS_PER_ENTRY = 10  # what an entry costs in memory even when its sentence is short


class _Result(NamedTuple):
    """What a tagger fills in."""

    tags: list[str]
    confidences: list[float] | None
    lemmas: list[str] | None
    unknown_script: str | None
    model: str | None
    escalated: bool


class Repeats:
    """The results of recent sentences, by hash. It starts again when it is full, and threads may share it."""

    def __init__(self) -> None:
        self._known: dict[bytes, _Result] = {}
        self._words = 0

    def annotate(self, sentences: list[Sentence], annotate: Callable[[list[Sentence]], None], way: bytes = b"") -> None:
        """Gives `annotate` only the new ones. `way` must differ for any other `annotate`."""
        if self._words > _MOST_WORDS:
            self._known, self._words = {}, 0
        known = self._known
        keys = [_key(sentence, way) for sentence in sentences]
        new = {key: sentence for key, sentence in zip(keys, sentences, strict=True) if key not in known}
        annotate(list(new.values()))
        for key, each in new.items():
            known[key] = _Result(
                each.tags, each.confidences, each.lemmas, each.unknown_script, each.model, each.escalated
            )
            self._words += len(each.tags) + _WORDS_PER_ENTRY
        for key, sentence in zip(keys, sentences, strict=True):
            _fill(sentence, known[key])


def _key(sentence: Sentence, way: bytes) -> bytes:
    facts = ascii((sentence.words, sentence.plain_words, sentence.language, sentence.other_language))
    return hashlib.sha256(way + facts.encode()).digest()


def _fill(sentence: Sentence, result: _Result) -> None:
    """With lists of its own, which its reader may change."""
    sentence.tags = result.tags.copy()
    sentence.confidences = result.confidences and result.confidences.copy()
    sentence.lemmas = result.lemmas and result.lemmas.copy()
    sentence.unknown_script = result.unknown_script
    sentence.model = result.model
    sentence.escalated = result.escalated
